"""Keeping a step of an earlier plan as it is, if nothing that it works on has changed and its way is still clear."""

from collections.abc import Mapping

import numpy as np

from planner.model.plan import Phase, Step
from planner.model.pose import Array
from planner.model.state import Placement, WorldState
from planner.search.context import Context
from planner.search.job import Job, ancestors
from planner.search.legs import Leg, supports_of
from planner.search.stages import Endpoint, Stage
from planner.search.staging import Staging, joints_of, place_base, stowed
from planner.search.sweeps import check_legs
from planner.search.tally import Tally


def reused(context: Context, stage: Stage, before: WorldState, step: Step) -> Endpoint | None:
    """The step from its approach to its retreat, proved free again. Its free motions are planned or kept later."""
    request = context.request
    constrained = {pin.action for pin in request.pins} | {ban.action for ban in request.bans}
    if step.choice is None or step.before.scene is not before.scene or not constrained.isdisjoint(stage.actions):
        return None
    start = step.choice.q
    arrived = stowed(before.at(place_base(before, before.q, start))) if stage.walk else before
    job = Job(context.project, step.action, before.at(start))
    changed = {name: now for name, now in before.placements.items() if not _same(now, step.before.placements[name])}
    about = {*job.objects, *(name for pair in supports_of(job) for name in pair), *step.action.args} & {*before.scene}
    if (
        any(before.carrier(name) or step.before.carrier(name) for name in changed)
        or not changed.keys().isdisjoint(about.union(*(ancestors(before, name) for name in about)))
        or (staged := _staged(arrived, step)) is None
    ):
        return None

    updated: dict[int, Mapping[str, Placement]] = {}

    def now(state: WorldState) -> WorldState:
        """States that shared their placements still do, so that those are packed for the kernels once."""
        placements = updated.setdefault(id(state.placements), {**state.placements, **changed})
        return WorldState(state.robot, state.scene, state.q, placements) if changed else state

    approach = step.head[-1:] if job.first else ()
    legs = [
        Leg.of(motion, now(motion.start), phase, job)
        for phase, motions in zip(Phase, (approach, step.policy, step.tail), strict=True)
        for motion in motions
    ]
    tally, after = Tally(context, np.eye(4)[None], start[None]), now(step.after)
    if changed:
        check_legs(context, job, legs, after, tally, 0)
        if job.volume and context.workspace.overlapping(job.state, job.volume, job.expected):
            return None
    envelopes = step.start_envelope, step.end_envelope
    return (
        Endpoint(stage, before, after, arrived, staged, job, legs, step.choice, envelopes) if tally.clean[0] else None
    )


def _same(first: Placement, second: Placement) -> bool:
    return first is second or (
        (first.parent, first.joint) == (second.parent, second.joint)
        and np.array_equal(first.parent_tform_object, second.parent_tform_object)
    )


def _staged(state: WorldState, step: Step) -> Staging | None:
    """The moves of arms in the step's head that are still to make, before its own arm sets off for the start.

    None if anything that the head does not move is not where it was.
    """
    assert step.choice is not None
    robot, start, staged = state.robot, step.choice.q, list[tuple[str, Array]]()
    arms, differs = {arm.joints: name for name, arm in robot.arms.items()}, np.abs(state.q - start) > 1e-9
    for motion in reversed(step.head):
        name, joints = arms.get(motion.trajectory.joints), robot.indices(motion.trajectory.joints)
        if name and name != step.arm and differs[joints].any():
            staged.append((name, start))
            differs[joints] = False
        elif name and name == step.arm and staged and motion.margin:  # It was parked, to let another arm by.
            staged.append((name, motion.trajectory.positions[-1]))
    differs[robot.indices(joints_of(robot, step.arm))] = False
    return None if differs.any() else tuple(reversed(staged))
