"""One job in progress: all that a policy may see and do."""

from collections.abc import Callable, Generator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import TypeAlias

import numpy as np

from drivers.interface import Driver, Hand, Measurement, Segment
from drivers.jobs import Cause, Ended, Job, Native, Outcome
from drivers.joints import Joints
from drivers.merge import merge
from drivers.needs import policy_of
from drivers.playhead import STEP
from planner.model.plan import Grip, Phase
from planner.model.pose import Array, Pose
from planner.model.skill import Policy
from planner.model.state import WorldState
from planner.model.trajectory import Trajectory

UNLOADING = 0.4
"""Seconds over which the end of a segment lets a spring go slack."""


class Wait(Enum):
    PERIOD = auto()
    ANSWER = auto()
    """For something outside the driver, which calls `Execution.wake`. A headless simulation stands still for it."""


Periods: TypeAlias = Generator[Wait, None, None]
"""A policy is a generator that yields once a period, and never blocks. Between two, Stop and the guard have a turn."""


class Execution:
    """The driver thread keeps `measurement` and `speed` current. A paused job has a speed of 0."""

    def __init__(
        self,
        driver: Driver,
        joints: Joints,
        job: Job,
        measurement: Measurement,
        command: Callable[[Segment | Grip | Native], None],
        wake: Callable[[], None],
    ) -> None:
        self.driver, self.joints, self.job, self.measurement = driver, joints, job, measurement
        self.command, self.wake = command, wake
        self.project, self.robot, self.step = driver.project, driver.project.robot, job.step
        self.motions = job.step.motions(job.phase)
        self.duration = job.step.duration(job.phase)
        self.in_policy = job.phase is Phase.POLICY
        self.policy = policy_of(self.project, job.step) if self.in_policy else Policy()
        self.believed = merge(job.state, measurement)
        self.gripped = {arm: name for arm in self.robot.arms if (name := self.believed.held_by(arm))}
        """What each hand should have between its fingers, a handle included."""
        self.started = False
        self.speed = 0.0
        self.fraction = 0.0
        self.elapsed = 0.0
        """Seconds that the job has run, were it all at full speed."""
        self.resting = True
        """Whether the commands are at rest, so that a pause has taken hold."""
        self.segment: Segment | None = None
        self.target = measurement.q.copy()
        """Where each joint had been told to be at the time of the measurement."""

    @property
    def state(self) -> WorldState:
        return merge(self.believed, self.measurement)

    @property
    def arm(self) -> str:
        assert self.step.arm is not None
        return self.step.arm

    @property
    def spring(self) -> dict[str, float]:
        """The stiffness that the skill asks of its arm."""
        return {self.step.arm: self.policy.stiffness} if self.step.arm else {}

    @cached_property
    def world_tform_frame(self) -> Pose:
        """The skill's frame as the policy began, with the object that it moves taken as shut."""
        envelope = self.step.start_envelope
        if envelope is not None:
            return envelope.world_tform_frame(self.believed)
        return self.believed.pose("world")

    def option(self, name: str, default: float) -> float:
        """One of the policy's options that must be a number above zero."""
        value = self.policy.options.get(name, default)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < np.inf:
            message = f"The option '{name}' of '{self.step.action.skill}' must be a number above 0, not {value!r}."
            raise Ended(Outcome.FAILED, Cause.UNSUPPORTED, message)
        return value

    def hand(self, arm: str) -> Hand:
        return self.measurement.hands.get(arm, Hand())

    def update(self, measurement: Measurement) -> None:
        self.elapsed += (measurement.time - self.measurement.time) * self.speed
        self.measurement = measurement
        if self.segment is not None:
            trajectory = self.segment.trajectory
            moved = self.robot.indices(trajectory.joints)
            self.target[moved] = trajectory.at(measurement.time - measurement.age - self.segment.start)[moved]

    def reached(self, seconds: float) -> None:
        """Note that the job is this far through its nominal motions."""
        self.fraction = max(self.fraction, min(seconds / max(self.duration, 1e-9), 1.0))

    def deflection(self, stiffness: Mapping[str, float]) -> Array:
        """How far the arms that yield are from their springs' rest points; zero for every other joint."""
        yielding = np.zeros(len(self.target))
        for arm in stiffness:
            yielding[self.robot.indices(self.robot.arms[arm].joints)] = 1
        return self.joints.gap(self.measurement.q, self.target) * yielding

    def stream(self, start: float, trajectory: Trajectory, stiffness: Mapping[str, float]) -> None:
        """Send samples `STEP` apart that end at rest. Past the horizon, springs are made to go slack."""
        if stiffness:
            trajectory = _unloaded(trajectory, self.deflection(stiffness), self.driver.horizon)
        self.segment = Segment(start, trajectory, stiffness)
        self.command(self.segment)

    def hold(self, joints: tuple[str, ...], q: Array, stiffness: Mapping[str, float]) -> None:
        still = Trajectory(joints, np.array([0.0, STEP]), np.array([q, q]), np.zeros((2, len(q))))
        self.stream(self.driver.now(), still, stiffness)


def _unloaded(trajectory: Trajectory, deflection: Array, horizon: float) -> Trajectory:
    count = max(len(trajectory.times), round((horizon + UNLOADING) / STEP) + 1)
    rows = np.minimum(np.arange(count), len(trajectory.times) - 1)
    times = np.arange(count, dtype=float) * STEP
    span = times[-1] - horizon
    part = np.maximum((times[:, None] - horizon) / span, 0)
    return Trajectory(
        trajectory.joints,
        times,
        trajectory.positions[rows] + deflection * part**2 * (3 - 2 * part),
        trajectory.velocities[rows] + deflection * 6 * part * (1 - part) / span,
    )
