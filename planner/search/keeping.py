"""Reusing an earlier plan."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planner.model.plan import Step
from planner.model.pose import separation
from planner.model.request import PlanRequest
from planner.model.state import WorldState
from planner.search.context import Context
from planner.search.endpoints import Endpoint
from planner.search.refinement import Memory, stages_of
from planner.symbolic import Logic

SHIFT = 0.03
"""Metres that a blocker may have moved, before it is worth finding out whether it still blocks."""


def still_valid(logic: Logic, request: PlanRequest) -> tuple[Step, ...]:
    """The earlier plan's steps that still lead to the goal, less any at either end that are no longer needed."""
    steps = request.keep.steps if request.keep else ()
    for first in range(len(steps)):
        actions = [step.action for step in steps[first:]]
        if logic.first_flaw(actions, request.true, request.unknown, request.goal) is None:
            while len(actions) > 1 and not logic.first_flaw(actions[:-1], request.true, request.unknown, request.goal):
                actions.pop()
            return steps[first : first + len(actions)]
    return ()


def still_clears(steps: Sequence[Step], state: WorldState) -> bool:
    """Whether the steps clear blockers, all of which are still where they were."""
    first = {name: step for step in reversed(steps) for name in step.clears if name in step.before.scene}
    return bool(first) and all(
        name in state.scene and max(separation(step.before.pose(name), state.pose(name))) < SHIFT
        for name, step in first.items()
    )


def has_idle_step(logic: Logic, steps: Sequence[Step], request: PlanRequest) -> bool:
    """Whether a skill is left whose effects would all hold before it starts."""
    true = request.true
    for step in steps:
        if step.arm and all(fact not in request.unknown and (fact in true) == value for fact, value in step.effects):
            return True
        true = logic.apply(step.action, true)
    return False


def recall(context: Context, memory: Memory, start: WorldState) -> None:
    """Offer an earlier plan's choices to the search. If nothing has moved, offer its steps whole."""
    request = context.request
    steps = request.keep.steps if request.keep else ()
    memory.remember(steps)
    if not steps or not _same(steps[0].before, start) or request.motion_planner:
        return
    constrained = {pin.action for pin in request.pins} | {ban.action for ban in request.bans}
    for stage in stages_of(context.project, [step.action for step in steps]):
        if not constrained.isdisjoint(stage.actions):
            break
        own = steps[stage.first : stage.first + len(stage.actions)]
        own = (replace(own[0], before=start), *own[1:])
        endpoint = Endpoint(stage, start, own[-1].after, own[0].after, choice=own[-1].choice, steps=own)
        memory.endpoints[stage.actions, start] = endpoint
        start = endpoint.after


def _same(first: WorldState, second: WorldState) -> bool:
    return (
        first.scene is second.scene
        and np.array_equal(first.q, second.q)
        and all(
            (old := first.placements[name]) is new
            or (
                (old.parent, old.joint) == (new.parent, new.joint)
                and np.array_equal(old.parent_tform_object, new.parent_tform_object)
            )
            for name, new in second.placements.items()
        )
    )
