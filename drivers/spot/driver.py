"""Spot behind the driver interface."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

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
    Procedure,
    Progress,
    Segment,
    SkillStatus,
    Tolerances,
)
from drivers.needs import YIELDING
from drivers.spot import door, health
from drivers.spot.body import Body
from drivers.spot.commands import Commands, halt
from drivers.spot.connection import Connection
from drivers.spot.fiducials import Tracker
from drivers.spot.posture import Posture
from drivers.spot.settings import read_settings
from planner.model.facts import Action
from planner.model.plan import Grip, Step
from planner.model.project import Project

MOST_BIAS = 15.0
"""Newtons. The force is estimated from joint torques, so up to this much is zeroed as each policy starts."""
SATURATION = 1.5
"""Of a skill's force limit: where the robot itself caps a spring's force, should the guard be late."""


class SpotDriver(Driver):
    period = 0.05
    horizon = 0.4

    def __init__(self, project: Project, settings: Mapping[str, Any]) -> None:
        super().__init__(project, {key: value for key, value in settings.items() if key != "password"})
        self._body, self._settings = Body(project), read_settings(project, settings)
        self.tolerances = Tolerances(
            start=(0.03, 0.06),
            arrival=(0.02, 0.05),
            tracking=(0.25, 0.3),
            still=(0.05, 0.05),
            age=self._settings.stale_after,
            settling=3.0,
        )
        self._commands, self._tracker = Commands(self._body, self._settings), Tracker(self._settings)
        self._connection: Connection | None = None
        self._first = True
        """Whether the operator's acts in the settings are still to be done. Each is done once."""
        self._interrupted = False
        self._last: Measurement | None = None
        self._driving, self._commanded = False, 0.0
        self._carried: str | None = None
        self._bias = np.zeros(3)
        self._most_force: float | None = None
        self._posture: Posture | None = None
        self._procedure: Check | None = None
        """How the last one is going, unless it went well."""

    @property
    def capabilities(self) -> Capabilities:
        doors = self._connection is None or self._connection.link.door is not None
        return Capabilities(frozenset(Capability), frozenset([door.NAME] if doors else []))

    def connect(self) -> None:
        settings, first, self._first = self._settings, self._first, False
        grant = self._connection.tenure.grant if self._connection else None
        if self._connection:
            self._halt_and_wait(self._connection)
            self._connection.close(give_back=False)
        self._connection = spot = Connection(self.project, settings, self._body, grant, first and settings.take_lease)
        self._driving, self._procedure, self._last = False, None, self._measured(spot)
        self.procedures = self._offered(spot)
        if first:
            self._act_on_settings(spot)

    def interrupt(self) -> None:
        self._interrupted = True
        if posture := self._posture:
            posture.cancel()

    def close(self) -> None:
        if spot := self._connection:
            stopped = self._halt_and_wait(spot)
            if stopped:
                spot.tenure.dismiss()
            if stopped and self._settings.sit_on_close and spot.tenure.held:
                with suppress(DriverError):
                    Posture(spot).sit()
            self._connection = None
            spot.close(give_back=stopped)

    def preflight(self) -> tuple[Check, ...]:
        spot, body, settings = self._spot, self._body, self._settings
        reading, link = spot.reading, spot.link
        name = link.identity.nickname or link.identity.serial_number
        timing = f"round trip {link.round_trip * 1000:.0f} ms, clock {link.skew:+.1f} s"
        in_sight = sorted(number for number, sighting in spot.sightings.items() if sighting.fresh)
        checks = [
            Check("Lease", spot.tenure.held, spot.tenure.holder),
            health.estop(spot.estop),
            Check("Link", spot.fault is None, spot.fault.message if spot.fault else f"{name}; {timing}"),
            health.posture(reading, body),
            spot.anchor.check(spot.sightings),
            Check("Fiducials", True, f"In sight: {', '.join(map(str, in_sight)) or 'none'}"),
            health.battery(reading, settings.min_battery),
            health.warnings(reading),
        ]
        with suppress(DriverError):  # a missing joint is a fault, which has a line of its own
            q, _ = body.configuration(reading, spot.anchor.world_tform_fixed, self.project.state.q)
            checks.append(health.model(reading, body, q))
        if spot.tenure.held and spot.tenure.unheard:
            checks.append(spot.tenure.unheard)
        if procedure := self._procedure:
            checks.append(procedure)
        if any(
            it.policy.kind in YIELDING and it.policy.stiffness > settings.max_stiffness
            for it in self.project.skills.values()
        ):
            checks.append(Check("Stiffness", True, f"Skills get at most {settings.max_stiffness:g} N/m"))
        return tuple(checks)

    def measure(self) -> Measurement:
        spot = self._spot
        assert self._last is not None
        pushing = spot.door is not None and spot.door.status.progress is Progress.RUNNING
        if pushing:
            self._commanded = self.now()
        watchdog = spot.tenure.feed(resting=self.now() - self._commanded > self.horizon)
        try:
            if not spot.closed:
                spot.orders.tend()
            if spot.fault:  # what is heard after a gap may be from a robot that has rebooted
                raise DriverError(spot.fault.kind, spot.fault.message)
            self._last = self._measured(spot)
        except DriverError as error:
            now = self.now()
            self._last = replace(self._last, time=now, age=self._last.age + now - self._last.time, fault=error.fault)
        fault = self._last.fault or spot.tenure.fault or watchdog
        fault = fault or health.trouble(spot.reading) or spot.orders.fault
        if fault is None and self._driving and (why := health.unready(spot.reading)):
            fault = Fault(FaultKind.HARDWARE, why)
        return replace(self._last, fault=fault)

    def send(self, segment: Segment) -> None:
        spot, most = self._ready(), self._most_force
        spot.orders.move(lambda: self._commands.follow(segment, spot.anchor.world_tform_fixed, most))

    def grip(self, grip: Grip) -> None:
        spot, gripper = self._ready(), self._body.gripper
        spot.orders.grip(self._commands.fingers(gripper.closed if grip.close else gripper.open))
        self._carried = grip.object if grip.close else None

    def start_native(self, name: str, step: Step, options: Mapping[str, Any]) -> None:
        if name not in self.capabilities.native:
            super().start_native(name, step, options)
        spot, floor = self._ready(), self._body.base[:2]
        pushed, request = door.push_request(step, self._body, spot.anchor.world_tform_fixed, self._settings.frame)
        walk = float(np.linalg.norm((step.policy[-1].trajectory.positions[-1] - step.policy[0].start.q)[floor]))
        spot.orders.forget()
        spot.door = door.PushDoor(spot.link, spot.tenure, pushed, request, walk, self._settings.door_timeout)

    def native_status(self) -> SkillStatus:
        if (pushing := self._spot.door) is None:
            return super().native_status()
        status = pushing.status
        if status.progress is not Progress.RUNNING and self._spot.orders.newest is None:
            self.stop()  # after a failure it would go on trying, and after success this holds the arm where it is
        return status

    def stop(self) -> None:
        spot = self._spot
        reading, fingers = spot.reading, None
        if posture := self._posture:
            posture.cancel()
        if spot.door:
            spot.door.end(Progress.FAILED, "It was stopped.")
        if self._last and self._busy(spot) and not reading.holding:
            fingers = self._commands.fingers(float(self._last.q[self._body.finger]))
        self._driving = False
        if spot.closed:
            raise DriverError(FaultKind.LINK, "Spot is not connected.")
        if spot.tenure.held and reading.powered:
            spot.orders.stop(halt(reading.standing, fingers))
        else:  # the robot is limp, or another's to drive
            spot.orders.forget()

    def policy_started(self, action: Action) -> None:
        force, skill = self._spot.reading.force, self.project.skills.get(action.skill)
        self._bias = force if np.linalg.norm(force) <= MOST_BIAS else np.zeros(3)
        self._most_force = SATURATION * skill.policy.force_limit if skill else None

    def policy_ended(self) -> None:
        self._most_force = None

    def start_procedure(self, name: str) -> None:
        spot = self._spot
        offered = {procedure.name: procedure for procedure in self.procedures}
        if name not in offered:
            raise DriverError(FaultKind.REJECTED, f"Spot has no procedure '{name}'; it has {', '.join(offered)}.")
        if self._posture:
            raise DriverError(FaultKind.REJECTED, "Spot is still busy with the last procedure.")
        if name == "anchor-here":
            spot.anchor.tie_here(spot.reading)
        elif name == "anchor-to-fiducial":
            spot.anchor.tie_to_tag(spot.sightings)
        else:
            self._need_lease()
            spot.orders.forget()
            self._driving, self._posture = False, Posture(spot)
            self._procedure = Check("Procedure", False, f"{offered[name].label}: under way")
            work = getattr(self._posture, name.replace("-", "_"))
            threading.Thread(
                target=self._perform, args=(offered[name], work), name="spot procedure", daemon=True
            ).start()

    def procedure_status(self) -> SkillStatus:
        if self._posture:
            return SkillStatus()
        failure = self._procedure
        return SkillStatus(Progress.FAILED, reason=failure.detail) if failure else SkillStatus(Progress.DONE)

    def _act_on_settings(self, spot: Connection) -> None:
        settings = self._settings
        self._posture = posture = Posture(spot)
        if self._interrupted:
            posture.cancel()
        try:
            for wanted, act in ((settings.stand, posture.stand), (settings.unstow, posture.unstow)):
                if wanted:
                    self._need_lease()
                    act()
        except DriverError:
            self._halt_and_wait(spot)
            raise
        finally:
            self._posture = None
        if settings.anchor_here:
            spot.anchor.tie_here(spot.reading)

    def _perform(self, procedure: Procedure, work: Callable[[], None]) -> None:
        failure = None
        try:
            work()
        except DriverError as error:
            failure = Check("Procedure", None, f"{procedure.label}: {error}")
        finally:
            self._procedure, self._posture = failure, None

    def _offered(self, spot: Connection) -> tuple[Procedure, ...]:
        tag = self._settings.anchor
        return (
            Procedure("stand", "Power on and stand", True),
            Procedure("unstow", "Unstow the arm, forwards", True),
            Procedure("stow", "Stow the arm", True),
            Procedure("sit", "Sit", True),
            Procedure("power-off", "Sit and power off", True),
            Procedure("clear-faults", "Clear faults", False),
            Procedure("anchor-here", f"Anchor: Spot is at {spot.anchor.stance}", False),
            *([] if tag is None else [Procedure("anchor-to-fiducial", f"Anchor to fiducial {tag}", False)]),
        )

    @property
    def _spot(self) -> Connection:
        if self._connection is None:
            raise DriverError(FaultKind.LINK, "Spot is not connected.")
        return self._connection

    def _need_lease(self) -> None:
        spot = self._spot
        if fault := spot.fault or spot.tenure.fault:
            raise DriverError(fault.kind, fault.message)
        if not spot.tenure.held:
            raise DriverError(FaultKind.LEASE, f"The lease is not this console's. {spot.tenure.holder}")

    def _ready(self) -> Connection:
        """Raises unless the robot may be told to move."""
        self._need_lease()
        spot = self._spot
        if fault := health.trouble(spot.reading):
            raise DriverError(fault.kind, fault.message)
        if why := health.unready(spot.reading):
            raise DriverError(FaultKind.HARDWARE, why)
        if self._posture:
            raise DriverError(FaultKind.REJECTED, "Spot is still busy with a procedure.")
        if not spot.anchor.tied:
            raise DriverError(FaultKind.REJECTED, spot.anchor.check(spot.sightings).detail)
        if fault := spot.tenure.feed(resting=False):
            raise DriverError(fault.kind, fault.message)
        self._driving, self._commanded, self._procedure = True, self.now(), None
        return spot

    def _busy(self, spot: Connection) -> bool:
        fingers = spot.orders.fingers
        return fingers is not None and spot.reading.taken < fingers.finished

    def _measured(self, spot: Connection) -> Measurement:
        busy = self._busy(spot)
        reading, world_tform_fixed = spot.reading, spot.anchor.world_tform_fixed
        last = self._last.q if self._last else self.project.state.q
        q, velocities = self._body.configuration(reading, world_tform_fixed, last)
        hand = Hand(world_tform_fixed[:3, :3] @ (reading.force - self._bias), reading.holding, busy)
        poses = self._tracker.poses(spot.sightings, world_tform_fixed) if spot.anchor.tied else {}
        if reading.holding and self._carried in poses and self.project.scene[self._carried].joint is None:
            del poses[self._carried]  # the arm knows better than a sighting that lags
        now = self.now()
        return Measurement(now, now - reading.taken, q, velocities, {self._body.name: hand}, poses)

    def _halt_and_wait(self, spot: Connection) -> bool:
        """Whether the robot is known to be doing nothing that we told it to."""
        if spot.closed:
            return False
        with suppress(DriverError):
            self.stop()
        began, still = self.now(), self.tolerances.still[0]
        while spot.tenure.held:
            spot.tenure.feed(resting=True)
            reading, stop = spot.reading, spot.orders.newest
            heard = stop is None or stop.id is not None or health.trouble(reading) is not None
            if heard and reading.taken > began and reading.speed <= still:
                break
            out_of_touch = spot.fault is not None and self.now() - reading.taken > self.tolerances.age
            if out_of_touch or self.now() - began > self.tolerances.settling:
                return False
            time.sleep(self.period)
            with suppress(DriverError):
                spot.orders.tend()
        return True
