"""What came of a run, counted from the session's events."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from planner.model.plan import Phase
from tasp_app.session import events as e
from tasp_app.session.values import WENT_WELL, Activity, Attempt, Cause, Outcome
from tasp_app.session.view import View


class RunStatus(StrEnum):
    GOAL_REACHED = "goal_reached"
    HALTED = "halted"
    NO_PLAN = "no_plan"


@dataclass(frozen=True)
class Report:
    status: RunStatus
    explanation: str
    goal_holds_in_sim: bool | None
    """None on a real robot."""
    attempts: tuple[Attempt, ...]
    replans: int
    interventions: int
    """The operator's answers, edits, Stops, manual motions, steps marked as done, and recoveries.

    An approval is none, since every run on a robot needs those.
    """
    planning_seconds: float
    moving_seconds: float
    """On the robot's clock."""
    waiting_seconds: float
    seed: int
    recording: Path | None

    @property
    def failures(self) -> Counter[tuple[str, Phase]]:
        """The attempts that did not succeed, by skill and phase."""
        return Counter((it.action.skill, it.phase) for it in self.attempts if it.outcome not in WENT_WELL)

    @property
    def false_success(self) -> bool:
        return self.status is RunStatus.GOAL_REACHED and self.goal_holds_in_sim is False


class Tally:
    """Hears a run from its `Opened` on. In one that `recovers_itself`, a recovery is no intervention."""

    def __init__(self, *, recovers_itself: bool = False) -> None:
        self.view = View()
        self.searches = 0
        self.planned = False
        """Whether there has been a plan with any step."""
        self._recovers_itself = recovers_itself
        self._interventions, self._planning = 0, 0.0
        self._seconds: dict[Activity, float] = defaultdict(float)
        self._held = False

    def hear(self, event: e.Event) -> None:
        view = self.view
        if view.project is None and not isinstance(event.body, e.Opened):
            return
        self._seconds[view.activity] += event.time - view.time
        self._interventions += self._intervenes(event.body)
        match event.body:
            case e.SearchStarted():
                self.searches += 1
                self._held = False
            case e.SearchEnded(result):
                self._planning += result.seconds
                self.planned |= bool(result.plan and result.plan.steps)
            case e.Refitted(seconds):
                self._planning += seconds
            case e.ActivityChanged(activity) if activity is not Activity.CHECKING:
                self._held = activity in (Activity.HOLDING, Activity.STOPPED)
            case e.AttemptChanged():
                self._held = False
        view.apply(event)

    def report(self, otherwise: str, goal_holds_in_sim: bool | None = None) -> Report:
        """As the run stands. `otherwise` says why it ended, unless that was at its goal."""
        view, seconds = self.view, self._seconds
        status, why = (
            RunStatus.NO_PLAN if view.no_plan and not (self.planned or view.cause) else RunStatus.HALTED,
            otherwise,
        )
        if view.activity is Activity.DONE:
            status, why = RunStatus.GOAL_REACHED, "The goal was observed to hold."
        return Report(
            status,
            why,
            goal_holds_in_sim,
            tuple(view.attempts),
            view.replans,
            self._interventions,
            self._planning,
            seconds[Activity.MOVING],
            sum(seconds[it] for it in (Activity.WAITING, Activity.ASKING, Activity.HOLDING)),
            view.settings.seed,
            Path(view.recording.path) if view.recording else None,
        )

    def _intervenes(self, body: e.Body) -> bool:
        view = self.view
        match body:
            case e.Answered(_, value):
                return value is not None
            case e.EditsChanged(undo, redo):
                return bool(undo or redo) and (undo, redo) != (view.edits.undo, view.edits.redo)
            case e.ActivityChanged(cause=Cause.OPERATOR):
                return view.cause is None and view.activity is not Activity.DONE
            case e.Approved():
                return view.offer is not None and view.offer.index is None
            case e.AttemptChanged(_, attempt):
                return attempt.outcome is Outcome.BY_HAND
            case e.SearchStarted():
                return self._held and not self._recovers_itself
        return False
