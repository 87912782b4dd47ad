"""Doing at a session what an operator at the console would, with or without one to ask."""

import itertools
from typing import Protocol

from planner.model.diagnostics import InputError, bad
from planner.model.facts import Action
from planner.model.plan import Phase
from planner.symbolic import Logic
from tasp_app.session.rig import NO_DRIVER
from tasp_app.session.session import Session
from tasp_app.session.values import Activity, Offer, Outcome, Question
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


def rested(session: Session) -> View:
    return session.wait(lambda view: view.at_rest)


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


class Pilot:
    def __init__(
        self, session: Session, operator: Operator | None, approve_all: bool, recovers: bool, late_faults: list[str]
    ) -> None:
        self._session, self._operator, self._approve_all, self._recovers = session, operator, approve_all, recovers
        self._late_faults = late_faults
        self._holds, self._unanswered = 0, False

    def fly(self) -> str:
        """Plan and run, until the goal is reached. Gives why the run ended short of it, if it did."""
        session = self._session
        if trouble := not_ready(rested(session)):
            return trouble
        session.plan()
        view = rested(session)
        if view.search and view.search.result and view.search.result.diagnostics:
            raise InputError(view.search.result.diagnostics)
        if view.activity is Activity.IDLE and self._recovers and not self._goal_holds_anyway(view):
            return view.why
        while (view := rested(session)).activity is not Activity.DONE:
            if ending := self._act(view):
                return ending
        return ""

    def _goal_holds_anyway(self, view: View) -> bool:
        """With no plan from the belief, look whether the goal needs one."""
        assert view.project and view.belief
        logic, goal = Logic(view.project.domain, view.project.problem), view.belief.goal
        self._session.sense(logic.reads(goal))
        belief = rested(self._session).belief
        if holds := bool(belief and logic.holds(goal, belief.true, belief.unknown)):
            self._session.plan()
        return holds

    def _act(self, view: View) -> str:
        """Do what an operator would. Gives why the run ends, if it does."""
        if view.question:
            answer = self._operator.answer(view.question) if self._operator else None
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
        if not self._recovers or view.alarm or view.no_plan:
            return view.why
        if self._approve_all:
            if view.cause or self._unanswered or self._holds > TRIES:
                return view.why
            if view.attempts and (spent := _spent(view, view.attempts[-1].action)):
                return spent
        elif not (self._operator and self._operator.recover(view.why)):
            return view.why
        self._session.reset()
        rested(self._session)
        self._session.replan()
        return ""


def _spent(view: View, action: Action) -> str:
    """Why this step is given up, if its tries are spent."""
    tries = (attempt for attempt in reversed(view.attempts) if attempt.action == action)
    failed = list(itertools.takewhile(lambda attempt: attempt.outcome is not Outcome.SUCCEEDED, tries))
    return f"{failed[0].explanation} That was the last of {TRIES} tries." if len(failed) >= TRIES else ""
