"""One run from plan to goal, with no window. It works a `Session` through the same calls as the console does."""

import contextlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from drivers.sim.faults import Shift, parse_fault
from planner.model.diagnostics import bad
from planner.model.facts import Action
from planner.model.plan import Phase
from planner.model.project import Project
from planner.model.request import check_search
from planner.symbolic import Logic
from tasp_app.session import events as e
from tasp_app.session.belief import Belief
from tasp_app.session.rig import NO_DRIVER, SIMULATOR
from tasp_app.session.session import Session
from tasp_app.session.trust import untrusted_code
from tasp_app.session.values import Activity, Attempt, Offer, Outcome, Question
from tasp_app.session.view import View

TRIES = 5
"""At one step, in a run that recovers by itself."""
MOST_REPLANS = 100
"""In such a run. It ends one whose steps all succeed and yet undo each other."""


class Operator(Protocol):
    """Whoever is there to be asked. Each call may block."""

    def approve(self, offer: Offer) -> bool: ...

    def answer(self, question: Question) -> bool | float | None: ...

    def recover(self, why: str) -> bool:
        """The robot holds. Whether to reset it, sense again and replan."""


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
    """The operator's answers and recoveries. Approvals are not counted."""
    planning_seconds: float
    moving_seconds: float
    """On the robot's clock."""
    waiting_seconds: float
    seed: int
    recording: Path | None

    @property
    def failures(self) -> Counter[tuple[str, Phase]]:
        """The attempts that did not succeed, by skill and phase."""
        fine = (Outcome.SUCCEEDED, Outcome.BY_HAND)
        return Counter((it.action.skill, it.phase) for it in self.attempts if it.outcome not in fine)

    @property
    def false_success(self) -> bool:
        return self.status is RunStatus.GOAL_REACHED and self.goal_holds_in_sim is False


def run(
    project: Project,
    belief: Belief | None = None,
    *,
    approve_all: bool = False,
    operator: Operator | None = None,
    driver: str = SIMULATOR,
    settings: Mapping[str, Any] | None = None,
    speed: float | None = None,
    seed: int = 0,
    time_limit: float = 30.0,
    faults: Iterable[str] = (),
    open_loop: bool = False,
    record: str | Path | bool = True,
    listen: Callable[[e.Event], None] | None = None,
    warm: Session | None = None,
) -> Report:
    """Plan and execute. In the simulator, the same arguments give the same run. Bad ones raise `InputError`.

    `approve_all` approves steps, never facts, and after a skill that failed senses again and replans. It does not go
    on after a guard's trip or a lost link. It, `faults` and `open_loop` are for the simulator alone. `open_loop`
    checks only envelopes, and never recovers. Ctrl-C stops the robot, and the run is reported as halted.
    `warm` is a session to use and leave open, which saves starting a planner; make it with the same `open_loop`.
    """
    faults = tuple(faults)
    check_search(seed, time_limit)
    simulated = check_run(project, driver, settings, speed, approve_all, faults, open_loop)
    late = [fault for fault in faults if isinstance(parse_fault(fault, project), Shift)]

    with contextlib.ExitStack() as ending:
        session = warm or ending.enter_context(Session(realtime=not simulated, record=False, open_loop=open_loop))
        session.record_next(record)
        pilot = _Pilot(session, operator, approve_all, recovers=not open_loop, late_faults=late)
        for listener in filter(None, (pilot.hear, listen)):
            session.listen(listener)
            if warm:
                ending.callback(session.unlisten, listener)
        try:
            session.configure(seed=seed, time_limit=time_limit)
            session.open(project, belief=belief, driver=SIMULATOR if simulated and not settings else None)
            if settings or not simulated:
                session.connect(driver, settings)
            if speed is not None:
                session.set_speed(speed)
            for fault in faults:
                if fault not in late:
                    session.inject(fault)
            status, why = pilot.fly()
        except KeyboardInterrupt:
            session.stop()
            status, why = RunStatus.HALTED, session.wait(lambda view: view.project is None or _halted(view)).why
        return pilot.report(status, why)


def check_run(
    project: Project,
    driver: str,
    settings: Mapping[str, Any] | None,
    speed: float | None,
    approve_all: bool,
    faults: tuple[str, ...],
    open_loop: bool,
) -> bool:
    """Refuse bad arguments of `run`, and say whether it would be simulated."""
    if speed is not None and not 0.01 <= speed <= 1:
        raise bad("speed", f"give a fraction from 0.01 to 1, not {speed}")
    simulated = driver == SIMULATOR and "source" not in {**project.drivers.get(driver, {}), **(settings or {})}
    for what, given in (("approving all steps", approve_all), ("a fault", faults), ("open loop", open_loop)):
        if given and not simulated:
            raise bad(driver, f"{what} is only for the simulator")
    if code := untrusted_code(project):
        raise bad(str(project.folder), f"this project runs code ({', '.join(code)}); read it, then give --trust")
    try:
        for fault in faults:
            parse_fault(fault, project)
    except ValueError as error:
        raise bad("fault", str(error)) from None
    return simulated


def _halted(view: View) -> bool:
    return view.activity is Activity.STOPPED or view.alarm


def at_rest(view: View) -> bool:
    """Whether nothing more will happen until somebody acts."""
    working = view.planning or view.activity in (Activity.CHECKING, Activity.MOVING, Activity.STOPPING)
    return not working or view.alarm


def not_ready(view: View) -> str:
    """Why the robot is not connected, if it is not. Bad input raises `InputError`."""
    if view.project is None:
        raise bad("project", "; ".join(map(str, view.diagnostics)))
    if view.recording and view.recording.problem:
        raise bad("record", view.recording.problem)
    assert view.link is not None
    if view.link.connected:
        return ""
    failed = view.link.preflight[0] if view.link.preflight else None
    if failed and failed.name == NO_DRIVER:
        raise bad(view.link.driver, failed.detail)
    return f"Not connected to {view.link.driver}: {failed.detail if failed else view.why}"


class _Pilot:
    def __init__(
        self, session: Session, operator: Operator | None, approve_all: bool, recovers: bool, late_faults: list[str]
    ) -> None:
        self._session, self._operator, self._approve_all, self._recovers = session, operator, approve_all, recovers
        self._late_faults = late_faults
        self._interventions = self._holds = 0
        self._unanswered = self._planned = False
        self._seconds: dict[Activity | None, float] = defaultdict(float)
        self._since = Activity.IDLE, 0.0

    def hear(self, event: e.Event) -> None:
        match event.body:
            case e.ActivityChanged(activity):
                self._seconds[self._since[0]] += event.time - self._since[1]
                self._since = activity, event.time
            case e.Refitted(seconds):
                self._seconds[None] += seconds
            case e.SearchEnded(result):
                self._seconds[None] += result.seconds
                self._planned |= bool(result.plan and result.plan.steps)

    def fly(self) -> tuple[RunStatus, str]:
        session = self._session
        if trouble := not_ready(session.wait(at_rest)):
            return RunStatus.HALTED, trouble
        session.plan()
        view = session.wait(at_rest)
        if view.activity is Activity.IDLE and self._recovers and not self._goal_holds_anyway(view):
            return RunStatus.NO_PLAN, view.why
        while (view := session.wait(at_rest)).activity is not Activity.DONE:
            if ending := self._act(view):
                return RunStatus.HALTED if self._planned or not _no_plan(view) else RunStatus.NO_PLAN, ending
        return (
            RunStatus.GOAL_REACHED,
            "The goal was observed to hold." if self._recovers else "The plan ran to its end.",
        )

    def report(self, status: RunStatus, why: str) -> Report:
        holds, view, seconds = self._session.holds_in_sim(), self._session.wait(lambda _: True), self._seconds
        return Report(
            status,
            why,
            holds,
            tuple(view.attempts),
            view.replans,
            self._interventions,
            seconds[None],
            seconds[Activity.MOVING],
            seconds[Activity.WAITING] + seconds[Activity.ASKING],
            view.settings.seed,
            Path(view.recording.path) if view.recording else None,
        )

    def _goal_holds_anyway(self, view: View) -> bool:
        """With no plan from the belief, look whether the goal needs one."""
        assert view.project and view.belief
        logic, goal = Logic(view.project.domain, view.project.problem), view.belief.goal
        self._session.sense(logic.reads(goal))
        belief = self._session.wait(at_rest).belief
        if holds := bool(belief and logic.holds(goal, belief.true, belief.unknown)):
            self._session.plan()
        return holds

    def _act(self, view: View) -> str:
        """Do what an operator would. Gives why the run ends, if it does."""
        if view.question:
            answer = self._operator.answer(view.question) if self._operator else None
            self._interventions += answer is not None
            self._unanswered = answer is None
            self._session.answer(view.question.id, answer)
            return ""
        return self._decide(view, view.offer) if view.offer else self._recover(view)

    def _decide(self, view: View, offer: Offer) -> str:
        session = self._session
        if view.recording and view.recording.problem:
            return view.recording.problem
        if self._approve_all and view.replans > MOST_REPLANS:
            return f"The goal was not reached in {MOST_REPLANS} plans."
        if self._approve_all and offer.phases[0] is Phase.HEAD and (spent := _spent(view, offer.step.action)):
            return spent
        while self._late_faults:
            session.inject(self._late_faults.pop(0))
        if self._approve_all or (self._operator and self._operator.approve(offer)):
            session.approve(offer.id)
            self._holds = 0
            return ""
        session.decline(offer.id)
        return f"{offer.step.action} was not approved."

    def _recover(self, view: View) -> str:
        self._holds += 1
        if not self._recovers or view.alarm or _no_plan(view):
            return view.why
        if self._approve_all:
            if view.cause or self._unanswered or self._holds > TRIES:
                return view.why
            if view.attempts and (spent := _spent(view, view.attempts[-1].action)):
                return spent
        elif self._operator and self._operator.recover(view.why):
            self._interventions += 1
        else:
            return view.why
        self._session.reset()
        self._session.wait(at_rest)
        self._session.replan()
        return ""


def _no_plan(view: View) -> bool:
    result = view.search.result if view.search else None
    return result is not None and result.plan is None


def _spent(view: View, action: Action) -> str:
    """Why this step is given up, if its tries are spent."""
    tries = (attempt for attempt in reversed(view.attempts) if attempt.action == action)
    failed = list(itertools.takewhile(lambda attempt: attempt.outcome is not Outcome.SUCCEEDED, tries))
    return f"{failed[0].explanation} That was the last of {TRIES} tries." if len(failed) >= TRIES else ""
