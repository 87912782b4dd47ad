"""A trial that an operator runs at the console, counted from the session's events."""

from collections import defaultdict

from tasp_app.session import events as e
from tasp_app.session.trials.values import Ending, Trial, Try
from tasp_app.session.values import Activity, Cause, Outcome
from tasp_app.session.view import View


class Tally:
    """Hears a run from its `Opened` on.

    An intervention is an answer, an edit, a Stop, a manual motion, a step marked as done, or a recovery. An approval
    is none, since every run on a robot needs those.
    """

    def __init__(self, seed: int) -> None:
        self.searches = 0
        self._seed, self._view = seed, View()
        self._interventions, self._planning = 0, 0.0
        self._seconds: dict[Activity, float] = defaultdict(float)
        self._held = False

    def hear(self, event: e.Event) -> None:
        view = self._view
        self._seconds[view.activity] += event.time - view.time
        self._interventions += self._intervenes(event.body)
        match event.body:
            case e.SearchStarted():
                self.searches += 1
                self._held = False
            case e.SearchEnded(result):
                self._planning += result.seconds
            case e.ActivityChanged(activity) if activity is not Activity.CHECKING:
                self._held = activity in (Activity.HOLDING, Activity.STOPPED)
            case e.AttemptChanged():
                self._held = False
        view.apply(event)

    def trial(self) -> Trial:
        """As it stands, before the verdict."""
        view, seconds = self._view, self._seconds
        result = view.search.result if view.search else None
        status, why = Ending.HALTED, view.why or "The operator ended the trial."
        if view.activity is Activity.DONE:
            status, why = Ending.GOAL_REACHED, "The goal was observed to hold."
        elif result and result.plan is None and not view.attempts:
            status, why = Ending.NO_PLAN, result.explanation
        return Trial(
            self._seed,
            status,
            why,
            interventions=self._interventions,
            replans=view.replans,
            steps=tuple(map(Try.of, view.attempts)),
            planning_seconds=self._planning,
            moving_seconds=seconds[Activity.MOVING],
            waiting_seconds=sum(seconds[it] for it in (Activity.WAITING, Activity.ASKING, Activity.HOLDING)),
            recording=view.recording.path if view.recording else None,
        )

    def _intervenes(self, body: e.Body) -> bool:
        view = self._view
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
                return self._held
        return False
