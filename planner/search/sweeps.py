"""The last checks of one candidate: all that it sweeps, with what is really held at each moment."""

from collections.abc import Sequence

import numpy as np

from planner.model.plan import Phase
from planner.model.pose import Array
from planner.model.state import WorldState
from planner.model.trace import Verdict
from planner.search.context import Context
from planner.search.job import Job
from planner.search.legs import Leg, progress
from planner.search.tally import Tally

SPACING = 0.15
"""In joint space, between the samples of a timed leg that are checked against a corridor."""


def check_legs(context: Context, job: Job, legs: Sequence[Leg], after: WorldState, tally: Tally, row: int) -> None:
    """Each leg is proved free, and both ends keep the margin of free motion."""
    workspace, robot, rows = context.workspace, after.robot, np.array([row])
    checks = [(leg.space(workspace), leg.path) for leg in legs if leg.joints and not leg.pushed]
    for state in (job.state.at(legs[0].path[0]) if legs else after, after):
        checks.append((context.free_space(state, robot.arms[job.arm].joints), state.q[None]))
    for space, path in checks:
        if hit := space.certify(path):
            q = np.concatenate([hit.q[None], path])[None]
            tally.collide(rows, space.contacts(q), Verdict.ROBOT_HITS, robot.tool_pose(job.arm, q), q)
            if tally.clean[row]:  # Too close for the proof, though not quite a hit.
                tally.reject_for(row, hit, job.arm)
    for leg in legs:
        if leg.pushed and not tally.hopeless[row] and (hit := leg.certify(workspace)):
            standing = leg.pushing(workspace).sweep(leg.path, leg.pushed[1])
            if hit.second not in standing:
                tally.reject_for(row, hit, job.arm)
            tally.block(rows, standing)
    if job.skill.policy.kind.black_box and not job.volume:
        paths = [_spaced(leg) for leg in legs if leg.phase is Phase.POLICY]
        tally.block(rows, _in_corridor(context, job, np.concatenate(paths or [after.q[None]])))


def _spaced(leg: Leg) -> Array:
    if leg.trajectory is None:
        return leg.path
    shares = np.linspace(0, 1, int(leg.trajectory.length / SPACING) + 2)
    return leg.path[np.unique(np.minimum(np.searchsorted(progress(leg.path), shares), len(leg.path) - 1))]


def _in_corridor(context: Context, job: Job, path: Array) -> list[str]:
    """The loose objects that stand where a black box that declares no volume is allowed to take the hand."""
    state = job.state
    loose = {name for name, thing in state.scene.items() if thing.movable} - job.expected
    if not loose:
        return []
    space = context.workspace.space(state, job.joints, margin=job.skill.corridor, without=set(state.scene) - loose)
    hit = space.hand_contacts(job.arm, state.robot.tool_pose(job.arm, path)[None]).objects[0]
    return [context.workspace.objects[i] for i in np.flatnonzero(hit)]
