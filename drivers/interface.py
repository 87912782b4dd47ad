"""What a robot, real or simulated, must offer in order to be driven.

One thread makes every call but `interrupt`, so a driver needs no locks of its own. Only `connect`, `close` and `wait`
may block: every other call returns within milliseconds, or Stop would be late. A call that cannot be carried out raises
`DriverError`.
"""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from planner.model.facts import Action, Fact
from planner.model.plan import Grip, Step
from planner.model.pose import Array, Pose
from planner.model.project import Project
from planner.model.trajectory import Trajectory


class Capability(StrEnum):
    TRAJECTORY = "trajectory"
    GRIPPER = "gripper"
    BASE = "base"
    COMPLIANCE = "compliance"
    FORCE = "force"
    """The force at each tool is measured."""


@dataclass(frozen=True)
class Capabilities:
    """What a driver offers, or what a step needs."""

    kinds: frozenset[Capability] = frozenset()
    native: frozenset[str] = frozenset()
    """The robot's own names for the skills that are built into it."""

    def lacking(self, needed: "Capabilities") -> tuple[str, ...]:
        """What is needed and not offered, in words."""
        kinds = sorted(kind.value for kind in needed.kinds - self.kinds)
        return (*kinds, *(f"the native skill '{name}'" for name in sorted(needed.native - self.native)))


@dataclass(frozen=True)
class Check:
    """One line of the preflight list. `passed` is None where only the operator can tell."""

    name: str
    passed: bool | None
    detail: str = ""


class FaultKind(StrEnum):
    LINK = "link"
    LEASE = "lease"
    ESTOP = "estop"
    HARDWARE = "hardware"
    REJECTED = "rejected"
    """The robot refused or abandoned a command."""


@dataclass(frozen=True)
class Fault:
    """`message` is a sentence for the operator, and names the arm or the lease's owner where there is one."""

    kind: FaultKind
    message: str


class DriverError(Exception):
    """A call that the robot could not carry out."""

    def __init__(self, kind: FaultKind, message: str) -> None:
        super().__init__(kind, message)
        self.fault = Fault(kind, message)

    def __str__(self) -> str:
        return self.fault.message


@dataclass(frozen=True, eq=False)
class Hand:
    force: Array | None = None
    """Newtons that the world exerts on the hand and what it holds, along the world's axes, less their weight."""
    holding: bool | None = None
    """Whether the fingers are shut on something, a handle included. None if the gripper cannot tell."""
    busy: bool = False
    """True from a call of `grip` until the fingers have come to rest."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """The newest that is known. The driver does not change its arrays afterwards."""

    time: float
    """On the driver's clock."""
    age: float
    """Seconds since the oldest of the joint values was read from the robot."""
    q: Array
    velocities: Array
    """Both have a value for every variable of the robot. Legs that move only for show are never judged."""
    hands: Mapping[str, Hand] = field(default_factory=dict)
    """By arm."""
    poses: Mapping[str, Pose] = field(default_factory=dict)
    """`world_tform_object` for whatever perception sees now."""
    joints: Mapping[str, float] = field(default_factory=dict)
    """Joint values of the doors, drawers and lids that perception sees, and that are still on their joints."""
    fault: Fault | None = None
    """Set for as long as the robot cannot be driven. The other fields are then the last that were known."""
    amounts: Mapping[str, Array] = field(default_factory=dict)
    """For display only: how much of each quantity, such as ink, lies on each cell of its patch."""


@dataclass(frozen=True, eq=False)
class Segment:
    """The next fraction of a second of motion. It replaces whatever is left of the segment before it.

    The trajectory starts where the last segment is at `start`, usually moving. It always ends at rest and unloaded, so
    a robot whose sender has died comes to a halt on its path. Only `trajectory.joints` are commanded, which may
    include the base's, and never a gripper's. Every other joint keeps its last target.
    """

    start: float
    """The driver's time at which the trajectory's time is 0."""
    trajectory: Trajectory
    stiffness: Mapping[str, float] = field(default_factory=dict)
    """Newtons a metre at the tool, for each arm that is to yield: its positions are then the rest point of a spring,
    and a policy presses by putting that point beyond a surface. Every other arm is stiff."""

    def __post_init__(self) -> None:
        if not (np.isfinite(self.trajectory.positions).all() and np.isfinite(self.trajectory.velocities).all()):
            raise DriverError(FaultKind.REJECTED, "The motion holds values that are not numbers.")


class Progress(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class SkillStatus:
    """What the robot says of a skill. `DONE` is only its word: the supervisor still looks."""

    progress: Progress = Progress.RUNNING
    fraction: float = 0.0
    reason: str = ""


@dataclass(frozen=True)
class Procedure:
    """An operator's act that is no step of a plan, such as powering on or anchoring the scene."""

    name: str
    label: str
    moves: bool


@dataclass(frozen=True)
class Tolerances:
    """How closely a robot follows commands. A pair is for an arm's joints and then the base's, in radians or metres."""

    start: tuple[float, float] = (0.02, 0.03)
    """From where a motion was planned to start."""
    arrival: tuple[float, float] = (0.015, 0.025)
    tracking: tuple[float, float] = (0.12, 0.2)
    still: tuple[float, float] = (0.02, 0.02)
    """A second. Any slower counts as at rest."""
    age: float = 0.3
    """Seconds after which a measurement is stale."""
    settling: float = 2.0
    """Seconds in which the robot must arrive once a motion is over, or be still once it is told to stop."""
    gripping: float = 6.0
    """Seconds that the fingers may take."""


class Driver(ABC):
    real: bool = True
    """Whether it can move hardware."""
    stepped: bool = False
    """Whether time passes only inside `wait`, as in the simulator. The driver thread then paces it, if asked to."""
    period: float = 0.02
    """Seconds between one measurement and segment, and the next."""
    horizon: float = 0.1
    """Seconds that a segment runs before it starts to brake. Some periods long, so that a late one is not felt."""
    tolerances: Tolerances = Tolerances()
    procedures: tuple[Procedure, ...] = ()

    def __init__(self, project: Project, settings: Mapping[str, Any]) -> None:
        """Touches no robot. `settings` are the project's for this driver, with the caller's on top."""
        self.project = project
        self.settings = settings

    @property
    @abstractmethod
    def capabilities(self) -> Capabilities:
        """Read after each `connect`."""

    @abstractmethod
    def connect(self) -> None:
        """Moves nothing, and takes no lease from another. It is called again to mend a lost link."""

    @abstractmethod
    def close(self) -> None:
        """Leaves the robot still and holding what it holds. Safe to call twice, or without a connection."""

    def interrupt(self) -> None:  # noqa: B027
        """The one call that comes from any thread, on Stop and on closing. It must not block.

        A `connect` that moves the robot, because the operator asked it to, must then end.
        """

    def preflight(self) -> tuple[Check, ...]:
        """Whatever is particular to this robot: lease, e-stop, control mode, anchor, battery."""
        return ()

    def now(self) -> float:
        """Seconds, from any origin, never falling."""
        return time.monotonic()

    def wait(self, seconds: float, wake: threading.Event) -> None:
        """Let this much time pass. A driver that sleeps returns as soon as `wake` is set."""
        wake.wait(seconds)

    @abstractmethod
    def measure(self) -> Measurement:
        """Once connected it never raises: trouble is in `Measurement.fault`. It changes nothing in a simulator."""

    @abstractmethod
    def send(self, segment: Segment) -> None: ...

    def grip(self, grip: Grip) -> None:
        """Start to close or open the fingers. Closed fingers keep squeezing until they are opened."""
        raise DriverError(FaultKind.REJECTED, "This robot has no gripper.")

    def start_native(self, name: str, step: Step, options: Mapping[str, Any]) -> None:
        """Start a skill that is built into the robot. `step.policy` is what the planner expects it to do."""
        raise DriverError(FaultKind.REJECTED, f"This robot has no native skill '{name}'.")

    def native_status(self) -> SkillStatus:
        """Of the native skill that was started last."""
        return SkillStatus(Progress.FAILED, reason="No native skill was started.")

    def start_procedure(self, name: str) -> None:
        """Start one of `procedures`. `stop` cancels it."""
        raise DriverError(FaultKind.REJECTED, f"This robot has no procedure '{name}'.")

    def procedure_status(self) -> SkillStatus:
        """Of the procedure that was started last. While one that moves is running, the robot counts as moving."""
        return SkillStatus(Progress.DONE)

    @abstractmethod
    def stop(self) -> None:
        """Drop every segment and native skill, brake, and hold the measured position, unloaded and keeping the grip.

        Fingers that are on their way stay where they are. The latch is the driver thread's, so the next command works.
        """

    def observe(self, fact: Fact) -> bool | None:
        """Whether an observation fact holds, or None if this robot cannot tell."""
        return None

    def policy_started(self, action: Action) -> None:  # noqa: B027
        """Told once before each policy of any kind, ahead of any command."""

    def policy_running(self, action: Action, fraction: float) -> SkillStatus:
        """Told before each period of a policy of any kind: first with 0, before any command, and never falling.

        The answer ends the policy unless it is `RUNNING`. That is how a simulator injects faults: `FAILED` fails the
        skill at this point, and `DONE` reports success at once, with nothing more done or checked.
        """
        return SkillStatus()

    def policy_ended(self) -> None:  # noqa: B027
        """Told once after each policy, however it ended."""
