"""What a policy sweeps besides the robot's own path: a door that it pushes, and a black box's room to stray."""

import numpy as np

from planner.model.pose import Pose
from planner.model.shapes import Geom
from planner.model.state import WorldState
from planner.model.trace import Verdict
from planner.search.context import Context
from planner.search.job import Job
from planner.search.legs import Leg
from planner.search.tally import Rows, Tally


def _in_world(state: WorldState, name: str) -> list[Geom]:
    return [Geom(geom.shape, state.pose(name) @ geom.body_tform_geom) for geom in state.scene[name].geoms]


def check_pushed(context: Context, job: Job, leg: Leg, tally: Tally, rows: Rows) -> None:
    """The pushed object must clear the robot at each sample, and hit nothing new on its way."""
    if leg.pushed is None:
        return
    workspace, (name, values) = context.workspace, leg.pushed
    swept: list[Geom] = []
    for value in np.unique(values):
        state, path = leg.start.turned(name, float(value)), leg.path[None, values == value]
        contacts = workspace.space(state, leg.joints, margin=0, touch=leg.touch).contacts(path)
        if not contacts.free[0]:
            tally.collide(rows, contacts, Verdict.ROBOT_HITS, state.robot.tool_pose(job.arm, path), path)
            tally.reject(rows, Verdict.ROBOT_HITS)
            return
        swept += _in_world(state, name)
    its_own = {name, leg.start.placements[name].parent, *leg.start.riders(name)} & set(leg.start.scene)
    its_frame = workspace.overlapping(leg.start, _in_world(leg.start, name), its_own)
    tally.block(rows, workspace.overlapping(leg.start, swept, its_own | its_frame))


def check_corridor(context: Context, job: Job, track: Pose, tally: Tally, rows: Rows) -> None:
    """Nothing loose may stand where a black box that declares no volume is allowed to take the hand."""
    state = job.state
    loose = {name for name, thing in state.scene.items() if thing.movable} - job.expected
    if loose:
        space = context.workspace.space(state, job.joints, margin=job.skill.corridor, without=set(state.scene) - loose)
        hit = space.hand_contacts(job.arm, track).objects[0]
        tally.block(rows, (context.workspace.objects[i] for i in np.flatnonzero(hit)))
