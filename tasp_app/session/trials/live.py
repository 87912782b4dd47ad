"""A batch that the operator runs through the console's own session, one trial at a time."""

from collections import deque
from dataclasses import replace

from tasp_app.session import direct
from tasp_app.session import events as e
from tasp_app.session.belief import Belief
from tasp_app.session.fingerprint import fingerprint
from tasp_app.session.session import Session
from tasp_app.session.setbacks import Refused
from tasp_app.session.tally import Report, Tally
from tasp_app.session.trials.attended import checklist, unfinished
from tasp_app.session.trials.batch import check_count
from tasp_app.session.trials.store import Store, difference
from tasp_app.session.trials.values import Setup, Trial, Verdict
from tasp_app.session.values import Activity, Severity
from tasp_app.session.view import View


def require_saved(view: View) -> None:
    if view.edits.unsaved or view.edits.changed_on_disk:
        raise Refused("Trials run the project as its files have it. Save or reload it first.")


class LiveBatch:
    """It only resets the belief and asks for a plan: every motion waits for its approval, as in any run.

    Use it on the thread that folds `view`, and call `poll` there when the view changes. Its methods raise `Refused`
    or `InputError`.
    """

    def __init__(self, session: Session, view: View, count: int) -> None:
        self._session, self._view = session, view
        self._events: deque[e.Event] = deque()
        self._tally: Tally | None = None
        self._asked = self._sealed = False
        self._settings, self._seed = view.settings, view.settings.seed
        check_count(count, view.settings.seed)
        self._store = Store.by_default(self._setup(), count)
        self.summary = self._store.summary()
        session.listen(self._events.append)

    @property
    def running(self) -> bool:
        """Whether a trial has begun, and has no verdict yet."""
        return self._tally is not None

    @property
    def number(self) -> int:
        """Of the trial that is running, or else of the next, from 1."""
        return len(self.summary.rows) + 1

    def begin(self) -> None:
        """The operator has been through `checklist`."""
        if self.running or self._asked or self.summary.complete:
            return
        if changed := difference(self._store.setup, self._setup()):
            raise Refused(f"This trial would not be like the others: {changed}.")
        self.poll()
        self._asked = True
        self._session.configure(seed=self._store.missing()[0])
        self._session.start_again()

    def poll(self) -> None:
        while self._events:
            event = self._events.popleft()
            match event.body:
                case e.Logged(severity=Severity.WARNING | Severity.ERROR):
                    self._asked = False
                case e.Opened() if self._asked:
                    self._asked, self._seed, tally = False, self._store.missing()[0], Tally()
                    self._store.put(unfinished(self._report(tally)))
                    self._tally, self._sealed = tally, False
                    self._session.plan()
                case e.Opened():
                    self._sealed = True  # what follows is of another project, or another world
            if self._tally and not self._sealed:
                self._tally.hear(event)

    def judge(self, verdict: Verdict) -> None:
        """Ends the trial, and drops whatever is left of its plan."""
        self.poll()
        if self._tally is None:
            return
        if self._view.activity is Activity.MOVING:
            raise Refused("The robot is moving. Stop it, or wait for the step to end.")
        self._store.put(Trial.of(self._report(self._tally)).judged(verdict))
        self._tally, self.summary = None, self._store.summary()
        if self._view.activity is not Activity.DONE and not self._sealed:
            self._session.abort()

    def close(self) -> None:
        """A trial with no verdict stays in the batch, as unfinished."""
        self._session.unlisten(self._events.append)
        self._session.configure(seed=self._settings.seed)
        with self._store:
            if self._tally:
                self._store.put(unfinished(self._report(self._tally)))
            self._tally, self.summary = None, self._store.summary()

    def _report(self, tally: Tally) -> Report:
        return replace(tally.report(tally.view.why or "The operator ended the trial."), seed=self._seed)

    def _setup(self) -> Setup:
        view = self._view
        if view.project is None or view.link is None or not view.link.connected:
            raise Refused("Connect a robot first.")
        require_saved(view)
        project = direct.load(view.project.folder)
        self.checklist = checklist(project, Belief.initial(project))
        return Setup(
            project.name,
            fingerprint(project),
            self._settings.seed,
            view.settings.time_limit,
            driver=view.link.driver,
            speed=view.settings.speed,
            attended=True,
        )
