"""One skill by itself, with no window: where it can start, and whether it works in the simulator."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from planner.formats.pddl import parse_plan
from planner.formats.report import choices, quoted
from planner.model.diagnostics import bad
from planner.model.facts import Action
from planner.model.pddl import Formula, groundings, substituted
from planner.model.plan import Step
from planner.model.project import Project
from planner.model.request import check_search
from planner.model.trace import Samples
from planner.model.words import folded
from planner.symbolic import Logic
from tasp_app.session.belief import Belief, Source
from tasp_app.session.direct import planner_for
from tasp_app.session.events import Event
from tasp_app.session.pilot import Operator, not_ready, rested
from tasp_app.session.session import Session
from tasp_app.session.teaching.aim import aim_of
from tasp_app.session.trust import require_trust
from tasp_app.session.values import Outcome, Severity
from tasp_app.session.view import View

MOST_STARTS = 100_000
MOST_CHOICES = 10_000
"""Of arguments, that are looked through for a skill named without any."""


@dataclass(frozen=True)
class Tryout:
    action: Action
    worked: bool
    """Whether its effects were observed."""
    explanation: str
    assumed: tuple[Action, ...] = ()
    """The steps that had to come first. The simulator starts where their plan ends."""
    recording: Path | None = None


def try_skill(
    project: Project,
    action: Action | str,
    belief: Belief | None = None,
    *,
    seed: int = 0,
    time_limit: float = 30.0,
    operator: Operator | None = None,
    record: str | Path | bool = True,
    listen: Callable[[Event], None] | None = None,
) -> Tryout:
    """Run one action once in the simulator, with its head and tail and under the usual supervision.

    `action` is `(skill arg ...)`, or a skill's name for arguments that fit. The belief's facts are made true in
    the simulator too. An `operator` is asked only what the simulator cannot observe.
    """
    check_search(seed, time_limit)
    action, belief, assumed = _set_up(project, action, belief, seed, time_limit)
    with Session(realtime=False, record=record) as session:
        if listen:
            session.listen(listen)
        session.configure(seed=seed, time_limit=time_limit)
        session.open(replace(project, problem=replace(project.problem, init=belief.stated(project))), belief=belief)
        if trouble := not_ready(rested(session)):
            return Tryout(action, False, trouble, assumed)
        session.try_skill(action)
        while (view := rested(session)).question or (view.offer and _goes_on(view.offer.step.action, action, view)):
            if view.question:
                session.answer(view.question.id, operator.answer(view.question) if operator else None)
            elif view.offer:
                session.approve(view.offer.id)
    attempt = view.attempts[0] if view.attempts else None
    worked = attempt is not None and attempt.outcome is Outcome.SUCCEEDED
    warnings = (line.text for line in reversed(view.log) if line.severity is not Severity.INFO)
    why = (attempt and attempt.explanation) or view.why or next(warnings, f"{action} did not start.")
    return Tryout(action, worked, why, assumed, Path(view.recording.path) if view.recording else None)


def sample_starts(
    project: Project, action: Action | str, belief: Belief | None = None, *, count: int = 256, seed: int = 0
) -> tuple[Action, Samples]:
    """Samples of an action's start envelope, each with its verdict, in the state that `try_skill` would start from."""
    check_search(seed)
    if not 0 < count <= MOST_STARTS:
        raise bad("count", f"give a number from 1 to {MOST_STARTS:,}, not {count}")
    action, belief, _ = _set_up(project, action, belief, seed, 30.0)
    return action, planner_for(project).starts(action, belief.state, count, seed)


def _goes_on(offered: Action, action: Action, view: View) -> bool:
    return offered == action and all(attempt.outcome is None for attempt in view.attempts)


def _set_up(
    project: Project, text: Action | str, belief: Belief | None, seed: int, time_limit: float
) -> tuple[Action, Belief, tuple[Action, ...]]:
    """The action, and the belief after whatever steps must come before it."""
    require_trust(project)
    now, logic = belief or Belief.initial(project), Logic(project.domain, project.problem)
    planner = planner_for(project)
    assumed: list[Action] = []

    def steps_to(goal: Formula, actions: tuple[Action, ...] | None = None) -> Sequence[Step]:
        request = replace(now.request(), goal=goal, actions=actions, seed=seed, time_limit=time_limit)
        plan = planner.plan(request).plan
        return plan.steps if plan else ()

    def assume(steps: Sequence[Step]) -> None:
        nonlocal now
        for step in steps:
            true = logic.apply(step.action, now.true)
            changes = [(fact, fact in true) for fact in true ^ now.true]
            now = replace(now, state=step.after).told(changes, Source.ASSUMED)
            assumed.append(step.action)

    action, exact = _action(str(text), project, logic, now)
    steps = steps_to(aim_of(action, project, logic, now), (action,))
    if not steps:  # A plan that includes it also clears what is in its way, and walks to where it can start.
        steps = steps_to(now.goal)
        if not exact:
            action = next((step.action for step in steps if step.action.skill == action.skill), action)
    aim = aim_of(action, project, logic, now)
    if action not in (step.action for step in steps):
        steps = steps_to(aim)
    if action not in (step.action for step in steps):
        steps = steps_to(substituted(*logic.condition(action)))
        worked = max((index + 1 for index, step in enumerate(steps) if step.arm), default=0)
        assume(steps[:worked])
        steps = steps_to(aim, (*(step.action for step in steps[worked:]), action)) or steps[worked:]
    assume(list(itertools.takewhile(lambda step: step.action != action, steps)))
    return action, now, tuple(assumed)


def _action(text: str, project: Project, logic: Logic, belief: Belief) -> tuple[Action, bool]:
    """And whether its arguments were given."""
    domain, problem, name = project.domain, project.problem, folded(text.strip())
    if name.startswith("(") or " " in name:
        found = parse_plan(name if name.startswith("(") else f"({name})", domain, problem, "action")
        if len(found) != 1:
            raise bad("action", "give one action, as '(skill object ...)'")
        return found[0], True
    if name not in domain.actions:
        raise bad("action", f"there is no skill {quoted(name)}; {choices(name, domain.actions, 'skills')}")
    fitting = groundings(domain.actions[name].parameters, domain, problem)
    candidates = [Action(name, args) for args in itertools.islice(fitting, MOST_CHOICES)]
    if not candidates:
        raise bad("action", f"the problem has no objects of the types that {quoted(name)} takes")
    return min(candidates, key=lambda it: (-len(set(it.args)), len(logic.unmet(it, belief.true)))), False
