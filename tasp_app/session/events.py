"""The one stream that the console, the terminal and the recorder read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from planner.model.diagnostics import Diagnostic
from planner.model.facts import Action
from planner.model.plan import Phase, PlanResult
from planner.model.pose import Array
from planner.model.project import Project
from planner.model.state import WorldState
from planner.model.trace import Samples, SearchEvent
from tasp_app.session.belief import Belief
from tasp_app.session.values import (
    Activity,
    Attempt,
    Cause,
    Change,
    Link,
    Offer,
    PlannedStep,
    Question,
    Settings,
    Severity,
    Signals,
    StepStatus,
)


@dataclass(frozen=True, eq=False)
class Opened:
    """A project was opened or reloaded. All that was known of the one before is void."""

    project: Project
    belief: Belief
    hashes: Mapping[str, str]
    """The SHA-256 of each file that bears on a run."""


@dataclass(frozen=True)
class OpenFailed:
    """The project that was open, if any, stays open."""

    path: str
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class TrustChanged:
    untrusted: tuple[str, ...]
    """The code and commands that the project names and may not run yet. While there are any, nothing is planned."""


@dataclass(frozen=True, eq=False)
class BeliefChanged:
    """`project` is a new value only when an object was added or removed."""

    project: Project
    belief: Belief
    why: str


@dataclass(frozen=True)
class EditsChanged:
    undo: str | None = None
    """What Undo would take back."""
    redo: str | None = None
    unsaved: bool = False
    changed_on_disk: bool = False
    """The files changed, and were not reloaded because that would lose edits or interrupt a run."""


@dataclass(frozen=True)
class SettingsChanged:
    settings: Settings


@dataclass(frozen=True)
class Busy:
    """Long work, such as the first compile. An empty text ends it."""

    text: str


@dataclass(frozen=True)
class SearchStarted:
    seed: int
    effort: int


@dataclass(frozen=True, eq=False)
class SearchAdvanced:
    events: tuple[SearchEvent, ...]


@dataclass(frozen=True)
class SearchPaused:
    why: str
    """Empty when the search goes on."""


@dataclass(frozen=True, eq=False)
class SearchEnded:
    result: PlanResult


@dataclass(frozen=True, eq=False)
class StartsSampled:
    """Where one skill can start."""

    action: Action
    state: WorldState
    samples: Samples


@dataclass(frozen=True, eq=False)
class PlanChanged:
    """The steps that are done stay as the first rows."""

    steps: tuple[PlannedStep, ...]
    changes: tuple[tuple[Change, Action], ...] = ()
    """How the steps to come differ from the plan before, in order; empty for a first plan."""


@dataclass(frozen=True)
class Replanned:
    """A failure or a surprise calls for a new plan. Fitting motions to the last few millimetres is not counted."""

    why: str


@dataclass(frozen=True)
class Refitted:
    """The same steps were fitted to the measured state, with no search worth showing."""

    seconds: float


@dataclass(frozen=True)
class PlanFlawed:
    """The plan does not hold in the present belief."""

    flaw: str
    """Names the fact and the step; empty when it holds again."""


@dataclass(frozen=True)
class StepChanged:
    index: int
    status: StepStatus
    phase: Phase | None = None
    note: str = ""


@dataclass(frozen=True)
class AttemptChanged:
    """`index` counts the attempts since the project was opened."""

    index: int
    attempt: Attempt


@dataclass(frozen=True, eq=False)
class Offered:
    offer: Offer


@dataclass(frozen=True)
class Approved:
    offer: int
    standing: bool = False
    """Whether an earlier approval of several steps covered it."""


@dataclass(frozen=True)
class Voided:
    offer: int
    reason: str


@dataclass(frozen=True)
class Asked:
    question: Question


@dataclass(frozen=True)
class Answered:
    question: int
    value: bool | float | None
    """None if the operator cannot tell, or the question was withdrawn."""


@dataclass(frozen=True)
class Commanded:
    """A phase was sent to the driver under this approval."""

    offer: int
    action: Action
    phase: Phase


@dataclass(frozen=True)
class ActivityChanged:
    activity: Activity
    why: str = ""
    cause: Cause | None = None
    """Set while stopping or stopped."""
    alarm: bool = False
    """The robot has not come to rest, or cannot be heard: the hardware emergency stop is needed."""


@dataclass(frozen=True)
class PauseChanged:
    paused: bool


@dataclass(frozen=True)
class LinkChanged:
    link: Link


@dataclass(frozen=True, eq=False)
class Measured:
    """The robot as measured, with the objects as sensed or else as believed."""

    state: WorldState
    signals: Signals
    amounts: Mapping[str, Array] = field(default_factory=dict)
    """The simulator's surface quantities, by name."""


@dataclass(frozen=True)
class Demonstrating:
    """The measurements between these two marks are a demonstration."""

    on: bool


@dataclass(frozen=True)
class RecordingChanged:
    path: str
    problem: str = ""
    """Why it cannot be written. While there is one, nothing is approved."""


@dataclass(frozen=True)
class Logged:
    text: str
    severity: Severity = Severity.INFO


Body: TypeAlias = (
    Opened
    | OpenFailed
    | TrustChanged
    | BeliefChanged
    | EditsChanged
    | SettingsChanged
    | Busy
    | SearchStarted
    | SearchAdvanced
    | SearchPaused
    | SearchEnded
    | StartsSampled
    | PlanChanged
    | Replanned
    | Refitted
    | PlanFlawed
    | StepChanged
    | AttemptChanged
    | Offered
    | Approved
    | Voided
    | Asked
    | Answered
    | Commanded
    | ActivityChanged
    | PauseChanged
    | LinkChanged
    | Measured
    | Demonstrating
    | RecordingChanged
    | Logged
)


@dataclass(frozen=True, eq=False)
class Event:
    """Events are numbered from 0 with no gap. Nothing in one is changed afterwards, so any thread may read it."""

    number: int
    time: float
    """Seconds since the session began. It keeps up with a simulator that runs faster than the clock."""
    body: Body
