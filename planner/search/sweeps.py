"""The last checks of one candidate: all that it sweeps, with what is really held at each moment."""

from collections.abc import Sequence

import numpy as np

from planner.model.plan import Phase
from planner.model.pose import Array
from planner.model.shapes import Geom
from planner.model.state import WorldState
from planner.model.trace import Verdict
from planner.search.context import Context
from planner.search.job import Job
from planner.search.legs import Leg, progress
from planner.search.tally import Rows, Tally

SPACING = 0.15
"""In joint space, between the samples of a timed leg that are checked against a pushed door or a corridor."""


def _samples(leg: Leg) -> Rows:
    if leg.trajectory is None:
        return np.arange(len(leg.path))
    shares = np.linspace(0, 1, int(leg.trajectory.length / SPACING) + 2)
    return np.unique(np.minimum(np.searchsorted(progress(leg.path), shares), len(leg.path) - 1))


def _in_world(state: WorldState, name: str) -> list[Geom]:
    return [Geom(geom.shape, state.pose(name) @ geom.body_tform_geom) for geom in state.scene[name].geoms]


def check_legs(context: Context, job: Job, legs: Sequence[Leg], after: WorldState, tally: Tally, row: int) -> None:
    """Each leg is proved free, and both ends keep the margin of free motion."""
    robot, rows = after.robot, np.array([row])
    checks = [(leg.space(context.workspace), leg.path) for leg in legs if leg.joints]
    for state in (job.state.at(legs[0].path[0]) if legs else after, after):
        checks.append((context.free_space(state, robot.arms[job.arm].joints), state.q[None]))
    for space, path in checks:
        if hit := space.certify(path):
            q = np.concatenate([hit.q[None], path])[None]
            tally.collide(rows, space.contacts(q), Verdict.ROBOT_HITS, robot.tool_pose(job.arm, q), q)
            if tally.clean[row]:  # Too close for the proof, though not quite a hit.
                tally.reject(rows, Verdict.ROBOT_HITS)
                tally.bodies[row] = [context.workspace.bodies.index(name) for name in (hit.first, hit.second)]
    for leg in legs:
        if leg.pushed and tally.clean[row]:
            _check_pushed(context, job, leg, tally, rows)
    if job.skill.policy.kind.black_box and not job.volume:
        path = np.concatenate([after.q[None], *(leg.path[_samples(leg)] for leg in legs if leg.phase is Phase.POLICY)])
        _check_corridor(context, job, path[min(1, len(path) - 1) :], tally, rows)


def _check_pushed(context: Context, job: Job, leg: Leg, tally: Tally, rows: Rows) -> None:
    """The pushed object must clear the robot at each sample, and hit nothing new on its way."""
    if leg.pushed is None:
        return
    workspace, name, samples = context.workspace, leg.pushed[0], _samples(leg)
    values, checked = leg.pushed[1][samples], leg.path[samples]
    swept: list[Geom] = []
    for value in np.unique(values):
        state, path = leg.start.turned(name, float(value)), checked[None, values == value]
        contacts = workspace.space(state, leg.joints, margin=0, touch=leg.touch).contacts(path)
        if not contacts.free[0]:
            tally.collide(rows, contacts, Verdict.ROBOT_HITS, state.robot.tool_pose(job.arm, path), path)
            tally.reject(rows, Verdict.ROBOT_HITS)
            return
        swept += _in_world(state, name)
    its_own = {name, leg.start.placements[name].parent, *leg.start.riders(name)} & set(leg.start.scene)
    its_frame = workspace.overlapping(leg.start, _in_world(leg.start, name), its_own)
    tally.block(rows, workspace.overlapping(leg.start, swept, its_own | its_frame))


def _check_corridor(context: Context, job: Job, path: Array, tally: Tally, rows: Rows) -> None:
    """Nothing loose may stand where a black box that declares no volume is allowed to take the hand."""
    state = job.state
    loose = {name for name, thing in state.scene.items() if thing.movable} - job.expected
    if loose:
        space = context.workspace.space(state, job.joints, margin=job.skill.corridor, without=set(state.scene) - loose)
        hit = space.hand_contacts(job.arm, state.robot.tool_pose(job.arm, path)[None]).objects[0]
        tally.block(rows, (context.workspace.objects[i] for i in np.flatnonzero(hit)))
