"""Getting the rest of the robot ready for a skill: the base's stance, a holding arm, and arms that are idle."""

from collections.abc import Mapping
from enum import Enum, auto

import numpy as np

from planner.model.pose import Array, invert
from planner.model.robot import Robot
from planner.model.skill import Beside, Hold
from planner.model.state import WorldState
from planner.model.trace import Verdict
from planner.search.context import Context
from planner.search.job import Job, owner
from planner.search.sampling import facing, from_regions, random_joints
from planner.search.tally import Tally

HOLD_SAMPLES = 16
ASIDE_SAMPLES = 16
IN_PLACE = (0.004, 0.03)
"""Metres and radians from its regions within which a held object need not be moved."""

Staging = tuple[tuple[str, Array], ...]


class Parking(Enum):
    """Where an arm that is in the way goes."""

    HOME = auto()
    ASIDE = auto()
    """To a sampled pose, far from the work: for when home is blocked, or is in the way itself."""


def joints_of(robot: Robot, arm: str | None) -> tuple[str, ...]:
    """An arm's, or for None the base's."""
    return robot.arms[arm].joints if arm else robot.base.joints if robot.base else ()


def bodies_of(state: WorldState, arm: str) -> tuple[str, ...]:
    """The links and objects that move with an arm."""
    return (*state.robot.moved_by(state.robot.arms[arm].joints), *state.riders(arm))


def at_home(state: WorldState, arm: str) -> Array:
    q, chain = state.q.copy(), state.robot.arms[arm]
    q[state.robot.indices(chain.joints)] = chain.home
    return q


def stowed(state: WorldState) -> WorldState:
    for arm in state.robot.arms:
        state = state.at(at_home(state, arm))
    return state


def upright_loads(state: WorldState, arm: str | None) -> list[tuple[str, float]]:
    """What the arm carries that must stay upright, each with its largest tilt."""
    tilts = ((name, state.scene[name].max_tilt) for name in (state.riders(arm) if arm else ()))
    return [(name, tilt) for name, tilt in tilts if tilt is not None]


def place_base(state: WorldState, q: Array, source: Array) -> Array:
    """`q` with its base where `source` has it."""
    q = q.copy()
    if state.robot.base:
        base = state.robot.indices(state.robot.base.joints)
        q[base] = source[base]
    return q


def check_stances(context: Context, walk: Job, q: Array, tally: Tally) -> None:
    """The walk must be able to end at each of these base poses, with the arms stowed."""
    robot, rows, start = walk.state.robot, np.arange(len(q)), walk.skill.start
    if robot.base is None or not isinstance(start, Beside):
        return
    base = robot.indices(robot.base.joints)
    position = q[:, base[:2]]
    limits = np.array([(robot.variables[i].lower, robot.variables[i].upper) for i in base[:2]])
    outside = ((position < limits[:, 0]) | (position > limits[:, 1])).any(1)
    far = np.linalg.norm(position - walk.world_tform_frame[:2, 3], axis=1) > start.within
    tally.reject(rows[outside | far], Verdict.OUT_OF_REACH)
    for ban in context.request.bans:
        if ban.action == walk.action:
            tally.reject(rows[np.linalg.norm(position - ban.position[:2], axis=1) <= ban.radius], Verdict.BANNED)
    tally.collide(rows, context.free_space(walk.state, robot.base.joints).contacts(q), Verdict.ROBOT_HITS)


def walk_alone(context: Context, walk: Job, count: int) -> tuple[Tally, Array | None]:
    """For a walk that no skill follows: the free stance that is nearest to where the base is."""
    state, robot, start = walk.state, walk.state.robot, walk.skill.start
    if robot.base is None or not isinstance(start, Beside):
        return Tally(context, np.zeros((0, 4, 4)), np.zeros((0, len(state.q)))), None
    base, q = robot.indices(robot.base.joints), np.repeat(state.q[None], count, 0)
    q[:, base] = facing(np.tile(walk.world_tform_frame[:3, 3], (count, 1)), 0, 0.9 * start.within, context.rng)
    for pin in context.request.pins:
        if pin.action == walk.action:
            q = place_base(state, state.q, pin.q)[None]
    tally = Tally(context, robot.link_poses(q)[:, robot.link_index[robot.base.link]], q)
    tally.examined[:] = True
    check_stances(context, walk, q, tally)
    if not tally.clean.any():
        return tally, None
    walked = np.linalg.norm(q[:, base[:2]] - state.q[base[:2]], axis=1) + context.rng.random(len(q))
    best = int(np.argmin(np.where(tally.clean, walked, np.inf)))
    tally.verdicts[best] = Verdict.CHOSEN
    return tally, q[best]


def stage_arms(
    context: Context, job: Job, tried: int, wanted: Array | None, park: Mapping[str, Parking]
) -> Staging | Tally:
    """The moves of arms before the job's own sets off, or the samples of a holding arm if none of them would do.

    Arms are parked in the order of `park`, which may name the job's own, to let another by. `wanted` gives the poses
    of an earlier choice.
    """
    state, robot, hold = job.state, job.state.robot, job.skill.hold
    busy = {state.carrier(name) for name in job.objects} - {job.arm}
    moves: list[tuple[str, Array]] = []
    park = dict(park)
    for name, arm in robot.arms.items():
        if name != job.arm and wanted is not None and np.allclose(wanted[robot.indices(arm.joints)], arm.home):
            park.setdefault(name, Parking.HOME)
    if hold is None and [*park][-1:] == [job.arm]:  # Nothing would pass it.
        del park[job.arm]
    for name, parking in park.items():
        if name not in busy and (parked := _parked(context, job, state, name, parking)) is not None:
            moves.append((name, parked))
            state = state.at(parked)
    if hold is None or (holder := state.carrier(job.name(hold.object))) is None:
        return tuple(moves)
    if tried == 0 and wanted is None and _is_presented(job, hold, state):
        return tuple(moves)
    q = _present(context, job, hold, state, holder, tried, wanted)
    if isinstance(q, Tally):
        return q
    return tuple(moves) if np.allclose(q, state.q, atol=1e-3) else (*moves, (holder, q))


def _parked(context: Context, job: Job, state: WorldState, arm: str, parking: Parking) -> Array | None:
    """The configuration with an arm parked. None if it is there already, or if no free one is found."""
    robot, joints, home = state.robot, state.robot.arms[arm].joints, at_home(state, arm)
    if parking is Parking.HOME and np.allclose(home, state.q, atol=1e-3):
        return None
    space = context.free_space(state, joints).keeping(upright_loads(state, arm))
    if parking is Parking.HOME:
        return home if space.contacts(home[None]).free[0] else None
    moving, q = robot.indices(joints), np.repeat(state.q[None], ASIDE_SAMPLES, 0)
    anywhere = random_joints(robot, joints, context.rng, len(q))
    q[:, moving] += context.rng.random((len(q), 1)) * (anywhere - q[:, moving])
    q = np.array([row if (level := space.levelled(row)) is None else level for row in q])
    q = q[space.contacts(q).free]
    shunned = np.array([job.world_tform_frame, *(state.pose(other) for other in robot.arms if other != arm)])[:, :3, 3]
    room = np.linalg.norm(robot.tool_pose(arm, q)[:, None, :3, 3] - shunned, axis=-1).min(1)
    return q[np.argmax(room)] if len(q) else None


def _is_presented(job: Job, hold: Hold, state: WorldState) -> bool:
    frame_tform_object = invert(state.pose(job.name(hold.frame))) @ state.pose(job.name(hold.object))
    return any(np.less_equal(region.distance(frame_tform_object), IN_PLACE).all() for region in hold.regions)


def _present(
    context: Context, job: Job, hold: Hold, state: WorldState, holder: str, tried: int, wanted: Array | None
) -> Array | Tally:
    """A configuration in which the holding arm has its object within the skill's regions."""
    joints = state.robot.arms[holder].joints
    space = context.free_space(state, joints)
    if wanted is not None:
        q, indices = state.q.copy(), state.robot.indices(joints)
        q[indices] = wanted[indices]
        if _is_presented(job, hold, state.at(q)) and space.contacts(q[None]).free[0]:
            return q
    object_tform_hand = invert(state.pose(owner(job.name(hold.object)))) @ state.pose(holder)
    frame_tform_object = from_regions(hold.regions, context.rng, 4 * HOLD_SAMPLES)[0]
    hands = state.pose(job.name(hold.frame)) @ frame_tform_object @ object_tform_hand
    # The least turn from the hand's present attitude keeps the load level on a straight move.
    alike = np.einsum("nij,ij->n", hands[:, :3, :3], state.pose(holder)[:3, :3])
    hands = hands[np.argsort(-alike - tried * context.rng.random(len(hands)))[:HOLD_SAMPLES]]
    q, solved, _ = context.workspace.ik(holder, hands, state.q, seed=context.seed(), restarts=2)
    tally, rows = Tally(context, hands, q), np.arange(len(q))
    tally.examined[:] = True
    tally.reject(rows[~solved], Verdict.OUT_OF_REACH)
    tally.collide(rows, space.contacts(q), Verdict.ROBOT_HITS)
    if not tally.clean.any():
        return tally
    cost = np.linalg.norm(q - state.q, axis=1) + tried * context.rng.random(len(q)) / 2
    return q[np.argmin(np.where(tally.clean, cost, np.inf))]
