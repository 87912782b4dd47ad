"""What the driver thread is asked to do, and what it reports."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TypeAlias

from drivers.interface import Fault, Measurement, Segment
from drivers.merge import merge
from planner.model.facts import Action
from planner.model.plan import Grip, Phase, Step
from planner.model.state import WorldState


@dataclass(frozen=True, eq=False)
class Job:
    """One phase of a step. For a replanned tail, pass `dataclasses.replace(step, tail=...)`."""

    step: Step
    phase: Phase
    state: WorldState
    """What is believed at dispatch."""


class Outcome(StrEnum):
    DONE = "done"
    """The motion ran to its end. Whether the skill had its effects is for the supervisor to observe."""
    REFUSED = "refused"
    """Nothing was commanded."""
    FAILED = "failed"
    """The skill did not work, and the robot is sound."""
    STOPPED = "stopped"
    """By the operator."""
    HALTED = "halted"
    """By a guard, or by a fault."""


class Cause(StrEnum):
    LATCHED = "latched"
    BUSY = "busy"
    NOT_CONNECTED = "not_connected"
    UNSUPPORTED = "unsupported"
    UNTRUSTED = "untrusted"
    WRONG_START = "wrong_start"
    NOT_ARRIVED = "not_arrived"
    GRIP = "grip"
    SKILL = "skill"
    STOP = "stop"
    TRACKING = "tracking"
    STALE = "stale"
    LINK = "link"
    LEASE = "lease"
    ESTOP = "estop"
    HARDWARE = "hardware"
    REJECTED = "rejected"
    HEARTBEAT = "heartbeat"
    VOLUME = "volume"
    FORCE = "force"
    BAD_ACTION = "bad_action"
    HUNG = "hung"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    INTERNAL = "internal"


class Ended(Exception):
    """Raised inside the driver thread to end a job early."""

    def __init__(self, outcome: Outcome, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.outcome, self.cause, self.message = outcome, cause, message

    @classmethod
    def by(cls, fault: Fault) -> "Ended":
        return cls(Outcome.HALTED, Cause(fault.kind.value), fault.message)

    @classmethod
    def unexpectedly(cls, error: Exception) -> "Ended":
        return cls(Outcome.HALTED, Cause.INTERNAL, f"Halted by an internal error: {error!r}.")


@dataclass(frozen=True, eq=False)
class JobResult:
    """Every outcome but `DONE` and `REFUSED` latches the thread, and comes once the robot is still or cannot be."""

    job: Job
    outcome: Outcome
    cause: Cause | None
    message: str
    """A sentence; empty when done."""
    state: WorldState
    """The job's state, with what was gripped, released and measured since."""
    fraction: float = 0.0
    started: bool = False
    """Whether the phase began. If not, the world is as it was."""


class Mode(StrEnum):
    DISCONNECTED = "disconnected"
    IDLE = "idle"
    RUNNING = "running"
    PAUSING = "pausing"
    PAUSED = "paused"
    STOPPING = "stopping"
    STOPPED = "stopped"
    """Latched, and measured to be still."""
    ALARM = "alarm"
    """Latched, and still moving, or out of touch so that nobody can tell. It turns to `STOPPED` once seen still."""


@dataclass(frozen=True)
class ModeChanged:
    mode: Mode
    cause: Cause | None = None
    message: str = ""


@dataclass(frozen=True, eq=False)
class Measured:
    """Each period. During a job it has the job's state so far, and how far along the job is, from 0 to 1."""

    measurement: Measurement
    job: Job | None = None
    believed: WorldState | None = None
    """The job's state, with what it has gripped and released."""
    fraction: float = 0.0

    @cached_property
    def state(self) -> WorldState | None:
        return self.believed and merge(self.believed, self.measurement)


@dataclass(frozen=True)
class Native:
    name: str
    action: Action


@dataclass(frozen=True)
class Halt:
    """The driver's `stop`."""


@dataclass(frozen=True, eq=False)
class Commanded:
    """Everything that is sent to the driver, as it is sent."""

    time: float
    command: Segment | Grip | Native | Halt
    job: Job | None = None


Report: TypeAlias = ModeChanged | Measured | Commanded | JobResult
