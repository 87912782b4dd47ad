"""The values that events carry. Steps are counted from 0 here, and from 1 in sentences."""

from dataclasses import dataclass
from enum import StrEnum

from drivers.interface import Check, Procedure
from planner.model.facts import Action, Fact, Literal
from planner.model.plan import Phase, Step
from planner.model.request import Ban, Pin


class Mode(StrEnum):
    SIMULATION = "SIMULATION"
    REAL = "REAL ROBOT"
    REPLAY = "REPLAY"


class Activity(StrEnum):
    """The supervisor's state. The robot moves only in `MOVING`, whose `why` names a procedure if it is one."""

    IDLE = "idle"
    """There is no plan to follow, or none yet."""
    CHECKING = "checking"
    ASKING = "asking"
    WAITING = "waiting for approval"
    MOVING = "moving"
    HOLDING = "holding"
    """A step failed or was refused, and the operator chooses how to recover."""
    STOPPING = "stopping"
    STOPPED = "stopped"
    """Measured at rest, and latched until a reset."""
    DONE = "goal reached"


class Level(StrEnum):
    """How much one approval covers. Any surprise ends an approval of several steps."""

    PHASE = "every phase"
    SKILL = "every skill"
    CONTACT = "contact and black-box skills"
    BREAKPOINT = "run to a breakpoint"


@dataclass(frozen=True)
class SearchBreaks:
    """What pauses a search."""

    start: bool = False
    skills: frozenset[str] = frozenset()
    learned: bool = False
    failure: bool = False


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    time_limit: float = 30.0
    motion_planner: str | None = None
    replan_on_edit: bool = True
    """Once a plan has been asked for, each edit replans."""
    optimise: bool = False
    """While a step waits for approval, look for a shorter head."""
    search_breaks: SearchBreaks = SearchBreaks()
    pins: tuple[Pin, ...] = ()
    bans: tuple[Ban, ...] = ()
    level: Level = Level.SKILL
    breakpoints: frozenset[Action] = frozenset()
    speed: float = 1.0
    """A fraction of full speed."""


class StepStatus(StrEnum):
    PLANNED = "planned"
    NEXT = "next"
    RUNNING = "running"
    DONE = "done"
    BY_HAND = "done by hand"
    FAILED = "failed"
    STOPPED = "stopped"


@dataclass(frozen=True, eq=False)
class PlannedStep:
    """A row of the plan. `step.before` and `step.after` are its scenes, and `step.effects` what it changes."""

    step: Step
    true_before: frozenset[Fact]
    true_after: frozenset[Fact]
    needs: tuple[Literal, ...]
    """The facts that its initiation condition rests on."""
    serves: tuple[tuple[Literal, int | None], ...] = ()
    """Each of its effects with a later row that needs it, or with None for the goal."""
    status: StepStatus = StepStatus.PLANNED
    phase: Phase | None = None
    note: str = ""


class Change(StrEnum):
    KEPT = "kept"
    NEW_MOTION = "new motion"
    ADDED = "added"
    REMOVED = "removed"


@dataclass(frozen=True, eq=False)
class Offer:
    """Motion that waits for approval, with what the approval would rely on."""

    id: int
    index: int | None
    """The row of the plan, or None for a manual motion."""
    step: Step
    phases: tuple[Phase, ...]
    speed: float
    connection: int
    facts: tuple[Literal, ...] = ()
    then: tuple[Step, ...] = ()
    """Later steps that the same approval lets run, as previewed."""
    cautions: tuple[str, ...] = ()
    """Sentences to show beside Approve, such as that the skill cannot be slowed."""
    black_box: bool = False
    """Whether the policy may stray from its previewed motion."""
    seconds: float = 0.0
    """How long the offered phases take at this speed."""
    shorter: bool = False
    """Whether this is the optimiser's alternative to the step's own offer."""


@dataclass(frozen=True)
class Question:
    """Asks whether `fact` holds, or else how far the object `travel_of` is along its joint, in metres or radians."""

    id: int
    text: str
    fact: Fact | None = None
    travel_of: str | None = None


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REFUSED = "refused"
    """The initiation condition did not hold, so the policy did not start."""
    STOPPED = "stopped"
    BY_HAND = "done_by_hand"


WENT_WELL = (Outcome.SUCCEEDED, Outcome.BY_HAND)


@dataclass(frozen=True)
class Attempt:
    """One try at a step. `phase` is where it ended, and `outcome` is None while it lasts."""

    action: Action
    phase: Phase = Phase.HEAD
    policy_started: bool = False
    outcome: Outcome | None = None
    explanation: str = ""


class Cause(StrEnum):
    """Why the robot was halted."""

    OPERATOR = "operator"
    GUARD = "guard"
    LINK = "link"
    FAULT = "fault"
    """Of the robot, such as a lost lease or a pressed emergency stop."""


@dataclass(frozen=True)
class Link:
    """A connection to a driver. Its `id` is new each time."""

    id: int
    driver: str
    simulated: bool
    connected: bool
    preflight: tuple[Check, ...] = ()
    procedures: tuple[Procedure, ...] = ()


@dataclass(frozen=True)
class Signals:
    """Readings beside the measured state; None where there is none."""

    tracking: float | None = None
    """The largest difference between a joint's commanded and measured position."""
    force: float | None = None
    force_target: float | None = None
    force_limit: float | None = None
    clearance: float | None = None
    age: float = 0.0
    """Seconds since the driver was last heard from."""
    progress: float | None = None
    """Of the running phase, from 0 to 1."""
    status: tuple[tuple[str, str], ...] = ()
    """The driver's own lines, by name, such as who holds the lease and the e-stop."""


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
