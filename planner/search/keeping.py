"""Whether an earlier plan's order of steps still serves."""

from collections.abc import Sequence

from planner.model.plan import Step
from planner.model.pose import separation
from planner.model.request import PlanRequest
from planner.model.state import WorldState
from planner.symbolic import Logic

SHIFT = 0.03
"""Metres that a blocker may have moved, before it is worth finding out whether it still blocks."""


def still_valid(logic: Logic, request: PlanRequest) -> tuple[Step, ...]:
    """The earlier plan's steps that still lead to the goal, less any at the start that can no longer be done."""
    steps = request.keep.steps if request.keep else ()
    for first in range(len(steps)):
        actions = [step.action for step in steps[first:]]
        if logic.first_flaw(actions, request.true, request.unknown, request.goal) is None:
            return steps[first:]
    return ()


def still_clears(steps: Sequence[Step], state: WorldState) -> bool:
    """Whether the steps clear blockers, all of which are still where they were."""
    first = {name: step for step in reversed(steps) for name in step.clears if name in step.before.scene}
    return bool(first) and all(
        name in state.scene and max(separation(step.before.pose(name), state.pose(name))) < SHIFT
        for name, step in first.items()
    )


def has_idle_step(logic: Logic, steps: Sequence[Step], request: PlanRequest) -> bool:
    """Whether a skill is left whose effects would all hold before it starts, or that comes after the goal."""
    true, goal = request.true, request.goal or logic.problem.goal
    for step in steps[:-1]:
        if step.arm and all(fact not in request.unknown and (fact in true) == value for fact, value in step.effects):
            return True
        before, true = true, logic.apply(step.action, true)
        if not logic.reads(goal).isdisjoint(before ^ true) and logic.holds(goal, true, request.unknown):
            return True
    return False
