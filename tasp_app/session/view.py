"""Everything that a console shows, folded from events alone, so that live and replay are one code path."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto

from planner.model.diagnostics import Diagnostic
from planner.model.facts import Action
from planner.model.pose import Array
from planner.model.project import Project
from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session.belief import Belief
from tasp_app.session.narration import narrate
from tasp_app.session.tree import SearchTree
from tasp_app.session.values import (
    Activity,
    Attempt,
    Cause,
    Change,
    Link,
    Mode,
    Offer,
    PlannedStep,
    Question,
    Settings,
    Severity,
    Signals,
    StepStatus,
)

KEPT_SIGNALS = 6000
KEPT_LINES = 5000


class Part(Flag):
    """What an event changed, so that only the panels that show it redraw."""

    PROJECT = auto()
    """`project`, `diagnostics`, `untrusted`."""
    BELIEF = auto()
    EDITS = auto()
    SETTINGS = auto()
    SEARCH = auto()
    """`search`, `starts`, `search_progress`."""
    PLAN = auto()
    """`steps`, `changes`, `flaw`, `replans`, `attempts`, `marks`."""
    PROMPT = auto()
    """`offer`, `shorter`, `voided`, `question`."""
    STATUS = auto()
    """`mode`, `activity`, `why`, `cause`, `alarm`, `paused`, `link`, `busy`, `recording`."""
    MEASURED = auto()
    """`measured`, `amounts`, `signals`."""
    LOG = auto()


@dataclass(frozen=True)
class LogLine:
    number: int
    """Of the event that it tells of."""
    time: float
    text: str
    severity: Severity


@dataclass(eq=False)
class View:
    """Each reader keeps a view of its own, and calls `apply` with every event in order, on one thread."""

    replay: bool = False
    number: int = -1
    time: float = 0.0
    """Of the last event. A fact's age is this less its own time."""

    project: Project | None = None
    hashes: Mapping[str, str] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()
    """Why the last opening failed, or else the project's warnings."""
    untrusted: tuple[str, ...] = ()
    belief: Belief | None = None
    edits: e.EditsChanged = field(default_factory=e.EditsChanged)
    settings: Settings = field(default_factory=Settings)

    search: SearchTree | None = None
    """A new value for each search."""
    starts: e.StartsSampled | None = None
    search_progress: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=KEPT_SIGNALS))
    """Times, each with the samples that the search had drawn by then."""

    steps: tuple[PlannedStep, ...] = ()
    changes: tuple[tuple[Change, Action], ...] = ()
    flaw: str = ""
    replans: int = 0
    attempts: list[Attempt] = field(default_factory=list)
    marks: list[tuple[float, e.Commanded]] = field(default_factory=list)
    """When each phase began."""

    offer: Offer | None = None
    shorter: Offer | None = None
    voided: str = ""
    """Why the last offer became void, until one is approved or there is a new connection."""
    question: Question | None = None

    activity: Activity = Activity.IDLE
    why: str = ""
    cause: Cause | None = None
    alarm: bool = False
    paused: bool = False
    link: Link | None = None
    busy: str = ""
    recording: e.RecordingChanged | None = None

    measured: WorldState | None = None
    amounts: Mapping[str, Array] = field(default_factory=dict)
    signals: deque[tuple[float, Signals]] = field(default_factory=lambda: deque(maxlen=KEPT_SIGNALS))
    log: deque[LogLine] = field(default_factory=lambda: deque(maxlen=KEPT_LINES))

    @property
    def mode(self) -> Mode:
        if self.replay:
            return Mode.REPLAY
        return Mode.SIMULATION if self.link is None or self.link.simulated else Mode.REAL

    @property
    def planning(self) -> bool:
        return self.search is not None and self.search.result is None

    @property
    def no_plan(self) -> bool:
        """Whether the last search has ended without one."""
        return self.search is not None and self.search.result is not None and self.search.result.plan is None

    @property
    def at_rest(self) -> bool:
        """Whether nothing more will happen until somebody acts."""
        working = self.planning or self.activity in (Activity.CHECKING, Activity.MOVING, Activity.STOPPING)
        return not working or self.alarm

    @property
    def state(self) -> WorldState | None:
        """What to draw: the measured state, or the believed one until there is a measurement of it."""
        return self.measured or (self.belief.state if self.belief else None)

    @property
    def current(self) -> int | None:
        """The first row that is not done."""
        done = (StepStatus.DONE, StepStatus.BY_HAND)
        return next((index for index, row in enumerate(self.steps) if row.status not in done), None)

    def snapshot(self) -> "View":
        """A copy that later events leave alone, but for the tree of a search that is still running."""
        copy = replace(self)
        vars(copy).update({name: it.copy() for name, it in vars(self).items() if isinstance(it, list | deque)})
        return copy

    def apply(self, event: e.Event) -> Part:
        self.number, self.time = event.number, event.time
        changed = self._fold(event.body)
        if line := narrate(event.body):
            self.log.append(LogLine(event.number, event.time, line.text, line.severity))
            changed |= Part.LOG
        return changed

    def _fold(self, body: e.Body) -> Part:
        match body:
            case e.Opened(project, belief, hashes):
                kept = View(self.replay, self.number, self.time, settings=self.settings, busy=self.busy, log=self.log)
                vars(self).update(vars(kept))
                self.project, self.belief, self.hashes, self.diagnostics = project, belief, hashes, project.warnings
                return ~Part(0)
            case e.OpenFailed():
                self.diagnostics = body.diagnostics
                return Part.PROJECT
            case e.TrustChanged():
                self.untrusted = body.untrusted
                return Part.PROJECT
            case e.BeliefChanged(project, belief):
                self.belief = belief
                if project is self.project:
                    return Part.BELIEF
                self.project, self.measured = project, None
                return Part.BELIEF | Part.PROJECT | Part.MEASURED
            case e.EditsChanged():
                self.edits = body
                return Part.EDITS
            case e.SettingsChanged():
                self.settings = body.settings
                return Part.SETTINGS
            case e.Measured():
                self.measured, self.amounts = body.state, body.amounts
                self.signals.append((self.time, body.signals))
                return Part.MEASURED
        return self._fold_search(body) or self._fold_plan(body) or self._fold_prompt(body) or self._fold_status(body)

    def _fold_search(self, body: e.Body) -> Part:
        match body:
            case e.SearchStarted(seed, effort):
                self.search, self.starts = SearchTree(seed, effort), None
                self.search_progress.append((self.time, 0))
            case e.SearchAdvanced() if self.search:
                for event in body.events:
                    self.search.add(event)
                self.search_progress.append((self.time, self.search.samples))
                return Part.SEARCH
            case e.SearchPaused() if self.search:
                self.search.paused = body.why
            case e.SearchEnded() if self.search:
                self.search.result, self.search.paused = body.result, ""
            case e.StartsSampled():
                self.starts = body
            case _:
                return Part(0)
        return Part.SEARCH | Part.STATUS

    def _fold_plan(self, body: e.Body) -> Part:
        match body:
            case e.PlanChanged():
                self.steps, self.changes, self.flaw = body.steps, body.changes, ""
            case e.Replanned():
                self.replans += 1
            case e.PlanFlawed():
                self.flaw = body.flaw
            case e.StepChanged(index, status, phase, note):
                row = replace(self.steps[index], status=status, phase=phase, note=note)
                self.steps = (*self.steps[:index], row, *self.steps[index + 1 :])
            case e.AttemptChanged(index, attempt):
                self.attempts[index : index + 1] = [attempt]
            case e.Commanded():
                self.marks.append((self.time, body))
            case _:
                return Part(0)
        return Part.PLAN

    def _fold_prompt(self, body: e.Body) -> Part:
        match body:
            case e.Offered(offer) if offer.shorter:
                self.shorter = offer
            case e.Offered(offer):
                self.offer, self.shorter = offer, None
            case e.Approved():
                self.offer, self.shorter, self.voided = None, None, ""
            case e.Voided():
                self.offer, self.shorter, self.voided = None, None, body.reason
            case e.Asked():
                self.question = body.question
            case e.Answered():
                self.question = None
            case _:
                return Part(0)
        return Part.PROMPT

    def _fold_status(self, body: e.Body) -> Part:
        match body:
            case e.ActivityChanged():
                self.activity, self.why, self.cause, self.alarm = body.activity, body.why, body.cause, body.alarm
            case e.PauseChanged():
                self.paused = body.paused
            case e.LinkChanged(link):
                if link.connected and not (self.link and self.link.id == link.id):
                    self.voided = ""
                self.link = link
            case e.Busy():
                self.busy = body.text
            case e.RecordingChanged():
                self.recording = body
            case _:
                return Part(0)
        return Part.STATUS
