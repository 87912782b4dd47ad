"""The simulator as a driver: the world, its perception, its native skill and its faults."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from drivers.interface import (
    Capabilities,
    Capability,
    Check,
    Driver,
    DriverError,
    Fault,
    FaultKind,
    Hand,
    Measurement,
    Progress,
    Segment,
    SkillStatus,
)
from drivers.settings import Reader, Section
from drivers.sim.door import PushDoor
from drivers.sim.faults import Fail, Flaky, SetFact, Shift, Silent, SimFault, SkillFault
from drivers.sim.shift import shift
from drivers.sim.world import World
from planner.model.facts import Action, Fact
from planner.model.plan import Grip, Step
from planner.model.project import Project
from planner.model.state import WorldState

NATIVE = {"push-door": PushDoor}
LINK_DOWN = Fault(FaultKind.LINK, "The link to the simulated robot is down.")


class Settings(Section):
    seed: NonNegativeInt = 0
    """It fixes chance."""


class SimDriver(Driver):
    """The world starts as `project.state` and the problem's init."""

    real = False
    stepped = True
    period = 0.04
    horizon = 0.12

    def __init__(self, project: Project, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(project, settings or {})
        seed = Reader("sim", project, self.settings).read(Settings).seed
        self.world = World(project, seed)
        self._rng = np.random.default_rng([seed, 2])
        self._native: PushDoor | None = None
        self._last_heard: Measurement | None = None
        """Set while the link is down."""
        self._flaky = 0.0
        self._armed: list[SkillFault] = []
        self._drawn: list[SkillFault] = []
        """The flaky fault, if any, of the policy that started last."""

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(frozenset(Capability), frozenset(NATIVE))

    def connect(self) -> None:
        self._last_heard = None

    def close(self) -> None:
        self._halt()

    def preflight(self) -> tuple[Check, ...]:
        return (Check("Simulator", True, "No real robot will move."),)

    def now(self) -> float:
        return self.world.time

    def wait(self, seconds: float, wake: threading.Event | None = None) -> None:
        while self._native and self._native.status.progress is Progress.RUNNING and seconds > 1e-6:
            self._native.steer(self.period)
            self.world.advance(min(seconds, self.period))
            seconds -= min(seconds, self.period)
        self.world.advance(seconds)

    def measure(self) -> Measurement:
        world = self.world
        if self._last_heard is not None:
            return replace(self._last_heard, time=world.time, age=world.time - self._last_heard.time, fault=LINK_DOWN)
        return Measurement(
            world.time,
            0.0,
            world.q,
            world.velocities,
            {arm: Hand(world.forces[arm], hand.held is not None, hand.busy) for arm, hand in world.hands.items()},
            world.bodies.poses(),
            world.bodies.joints(),
            amounts=dict(world.rules.amounts),
        )

    def send(self, segment: Segment) -> None:
        self._need_link()
        self.world.follow(segment.trajectory, segment.start, segment.stiffness)

    def grip(self, grip: Grip) -> None:
        self._need_link()
        self.world.hands[grip.arm].grip(grip.close, grip.object)

    def start_native(self, name: str, step: Step, options: Mapping[str, Any]) -> None:
        self._need_link()
        if name not in NATIVE:
            super().start_native(name, step, options)
        self._native = NATIVE[name](self.world, step)

    def native_status(self) -> SkillStatus:
        self._need_link()
        return self._native.status if self._native else super().native_status()

    def stop(self) -> None:
        self._need_link()
        self._halt()

    def observe(self, fact: Fact) -> bool | None:
        known = fact.predicate in self.project.domain.predicates.keys() - self.project.physics.unmodelled
        return self.world.truth(fact) if known and self._last_heard is None else None

    def policy_started(self, action: Action) -> None:
        self._drawn = []
        if self._flaky and self._rng.random() < self._flaky:
            self._drawn = [Silent(action.skill) if self._rng.random() < 0.5 else Fail(action.skill, self._rng.random())]

    def policy_running(self, action: Action, fraction: float) -> SkillStatus:
        for faults in (self._armed, self._drawn):
            for fault in faults:
                due = fraction == 0 if isinstance(fault, Silent) else fraction >= fault.fraction
                if due and fault.skill == action.skill:
                    faults.remove(fault)
                    return self._strike(fault, fraction)
        return SkillStatus(fraction=fraction)

    def inject(self, fault: SimFault) -> None:
        """A change to the world is made at once, and a skill's fault waits for that skill. May raise `ValueError`."""
        match fault:
            case SetFact(fact, value):
                self.world.set_fact(fact, value)
            case Shift(name, metres):
                shift(self.world, name, metres, self._rng)
            case Flaky(chance):
                self._flaky = chance
            case _:
                self._armed.append(fault)

    def rearrange(self, project: Project) -> None:
        """Put the true world at `project.state`, keeping its quantities, its other facts and the faults to come."""
        self._halt()
        self.project = self.world.project = project
        self.world.arrange(project.state)

    def true_state(self) -> WorldState:
        return self.world.state()

    def truth(self, fact: Fact) -> bool:
        """Of a spatial, observation or given fact."""
        return self.world.truth(fact)

    def true_facts(self) -> frozenset[Fact]:
        return self.world.true_facts()

    def _strike(self, fault: SkillFault, fraction: float) -> SkillStatus:
        if isinstance(fault, Silent):
            return SkillStatus(Progress.DONE, 1.0)
        if isinstance(fault, Fail):
            return SkillStatus(Progress.FAILED, fraction, f"'{fault.skill}' failed at {fraction:.0%} (injected fault).")
        self._last_heard = self.measure()
        if self._native and self._native.status.progress is Progress.RUNNING:
            self._halt()  # A segment runs out by itself, and a native skill is ended by the robot's watchdog.
        return SkillStatus(fraction=fraction)

    def _halt(self) -> None:
        if self._native and self._native.status.progress is Progress.RUNNING:
            self._native.status = replace(self._native.status, progress=Progress.FAILED, reason="It was stopped.")
        self.world.stop()

    def _need_link(self) -> None:
        if self._last_heard is not None:
            raise DriverError(LINK_DOWN.kind, LINK_DOWN.message)
