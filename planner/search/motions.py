"""Motions last: the free paths that join endpoints, and the timing of every leg."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from planner.model.facts import Action
from planner.model.plan import Envelope, Motion, Phase, Step
from planner.model.pose import Array, invert
from planner.model.region import Region
from planner.model.robot import JointKind
from planner.model.state import WorldState
from planner.model.trajectory import Trajectory
from planner.motion import Collision, Space
from planner.search.context import Context
from planner.search.job import Job, owner
from planner.search.legs import Leg, progress
from planner.search.stages import Endpoint
from planner.search.staging import at_home, bodies_of, joints_of, place_base, upright_loads

BUDGET = 2000
"""Samples for one path, at the first level of effort."""
START_TOLERANCE = np.outer([0.01] * 3 + [0.05] * 3, [-1.0, 1.0])
ALREADY_THERE = 1e-6
STOWED = 0.003
"""Radians from home within which an arm needs no stowing."""
REFIT = 0.25
"""Radians or metres by which the ends of an earlier motion may have shifted, for it to be bent and kept."""


@dataclass(frozen=True, eq=False)
class NoPath(Exception):
    """A stage's motion was not found. It is raised only within this module, and returned from it."""

    state: WorldState
    goal: Array
    arm: str | None
    """None for the base."""
    blockers: frozenset[str] = frozenset()
    """Objects without which there is a path."""
    collision: Collision | None = None
    arms: tuple[str, ...] = ()
    """Other arms, without which there is a path."""
    action: Action | None = None


def free_motion(
    context: Context,
    state: WorldState,
    arm: str | None,
    goal: Array,
    level: int = 1,
    planner: str | None = None,
    earlier: Sequence[Motion] = (),
) -> Motion | NoPath:
    """A certified motion of one arm, or of the base, with the project's margin. Any of `earlier` is tried first."""
    robot, project, joints = state.robot, context.project, joints_of(state.robot, arm)
    space, target, moving = context.free_space(state, joints), state.q.copy(), robot.indices(joints)
    target[moving] = goal[moving]
    upright = upright_loads(state, arm)
    planner = context.request.motion_planner or planner or project.motion_planner

    def search(space: Space) -> Array | None:
        context.check()
        budget = BUDGET * level
        return space.plan(state.q, target[None], seed=context.seed(), budget=budget, upright=upright, planner=planner)

    for motion in earlier:
        if motion.trajectory.joints == tuple(joints) and (
            fitted := _refitted(space, motion.trajectory, target, upright)
        ):
            return Motion(state, fitted, project.margin, project.touch)
    path, blockers, standing = search(space), set[str](), set[str]()
    if path is None and (standing := {name for name in context.clearable if not state.carrier(name)}):
        path = search(context.free_space(state, joints, standing))
        blockers = set() if path is None else space.sweep(path)
    for name in sorted(blockers):  # That path ignored them all, so it may cross some that it need not.
        if len(blockers) > 1 and search(context.free_space(state, joints, blockers - {name})) is not None:
            blockers.remove(name)
    if path is not None and not blockers and (trajectory := space.timed(path, upright=upright)) is not None:
        return Motion(state, trajectory, project.margin, project.touch)
    collision = space.certify(np.array([state.q, target]) if path is None else path)
    others = tuple(other for other in robot.arms if arm and other != arm)
    # Where clearing objects would do, the other arms are blamed only if parking them would do as well.
    without = {name for other in others for name in bodies_of(state, other)} | (set() if blockers else standing)
    crowded = others and search(context.free_space(state, joints, without)) is not None
    return NoPath(state, target, arm, frozenset(blockers), collision, others if crowded else ())


def _refitted(space: Space, old: Trajectory, target: Array, upright: Sequence[tuple[str, float]]) -> Trajectory | None:
    """An earlier trajectory, as it is or bent to ends that have shifted a little, so that it stays as previewed."""
    shift = np.array([space.state.q, target]) - old.positions[[0, -1]]
    moving = space.state.robot.indices(old.joints)
    if np.abs(shift[:, moving]).max() > REFIT:
        return None
    if np.abs(shift).max() < ALREADY_THERE:
        return old if space.certify(old.positions, upright=upright) is None else None
    share = progress(old.positions)[:, None]
    path = old.positions + (1 - share) * shift[0] + share * shift[1]
    limits = np.array([(joint.lower, joint.upper) for joint in space.state.robot.variables])
    return space.timed(np.clip(path, limits[:, 0], limits[:, 1]), upright=upright)


def connect(
    context: Context, endpoint: Endpoint, q: Array, level: int, earlier: Sequence[Motion]
) -> tuple[Step, ...] | NoPath:
    """A stage's steps, from `q`, which may differ from where its endpoints assumed by whole turns of a joint."""
    route = _Route(context, endpoint.before.at(q), level, earlier)
    steps = []
    try:
        if endpoint.stage.walk:
            steps.append(route.walk(endpoint.stage.walk, endpoint.arrived))
        if endpoint.job:
            steps.append(route.work(endpoint.job, endpoint))
    except NoPath as failure:
        return replace(failure, action=endpoint.stage.actions[len(steps)])
    return tuple(steps)


class _Route:
    """Follows the robot through one stage."""

    def __init__(self, context: Context, state: WorldState, level: int, earlier: Sequence[Motion]) -> None:
        self.context, self.state, self.level, self.earlier = context, state, level, earlier

    def go(self, arm: str | None, goal: Array, planner: str | None) -> tuple[Motion, ...]:
        robot = self.state.robot
        moving = robot.indices(joints_of(robot, arm))
        if np.abs(goal[moving] - self.state.q[moving]).max(initial=0) < ALREADY_THERE:
            return ()
        motion = free_motion(self.context, self.state, arm, goal, self.level, planner, self.earlier)
        if isinstance(motion, NoPath):
            raise motion
        self.state = self.state.at(motion.trajectory.positions[-1])
        return (motion,)

    def walk(self, action: Action, arrived: WorldState) -> Step:
        before, head = self.state, list[Motion]()
        job = Job(self.context.project, action, before)
        for arm in before.robot.arms:
            if np.abs((home := at_home(self.state, arm)) - self.state.q).max() > STOWED:
                head += self.go(arm, home, job.skill.motion_planner)
        policy = self.go(None, place_base(before, self.state.q, arrived.q), job.skill.motion_planner)
        return Step(action, before, tuple(head), policy, (), self.state, objects=job.objects)

    def work(self, job: Job, endpoint: Endpoint) -> Step:
        before, planner = self.state, job.skill.motion_planner
        motions: dict[Phase, list[Motion]] = {phase: [] for phase in Phase}
        start = endpoint.legs[0].path[0] if endpoint.legs else endpoint.after.q
        for arm, goal in (*endpoint.staged, (job.arm, start)):
            motions[Phase.HEAD] += self.go(arm, goal, planner)
        endless = np.array([joint.kind is JointKind.CONTINUOUS for joint in before.robot.variables])
        turns = endless * np.round((self.state.q - start) / (2 * np.pi)) * 2 * np.pi
        for leg in endpoint.legs:
            motions[leg.phase].append(self._timed(leg.shifted(turns) if turns.any() else leg))
        after = endpoint.after.at(endpoint.after.q + turns) if turns.any() else endpoint.after
        starts, ends = endpoint.envelopes or _envelopes(job, endpoint)
        return Step(
            job.action,
            before,
            tuple(motions[Phase.HEAD]),
            tuple(motions[Phase.POLICY]),
            tuple(motions[Phase.TAIL]),
            after,
            arm=job.arm,
            start_envelope=starts,
            end_envelope=ends,
            volume=job.volume,
            objects=job.objects,
            choice=endpoint.choice and replace(endpoint.choice, q=start + turns),
        )

    def _timed(self, leg: Leg) -> Motion:
        if (motion := leg.timed(self.context.workspace)) is None:
            raise NoPath(leg.start, leg.path[-1], leg.arm, collision=leg.certify(self.context.workspace))
        return motion


def _envelopes(job: Job, endpoint: Endpoint) -> tuple[Envelope, Envelope]:
    """Around the hand's planned poses. If the skill carries its own frame off, the end is relative to its support."""
    assert endpoint.choice is not None
    first, last = endpoint.choice.frame_tform_start @ job.start_tform_hand[[0, -1]]
    start = Envelope(job.arm, job.frame, (Region(first, START_TOLERANCE),), job.shut)
    name = owner(job.frame)
    if name not in job.taken or endpoint.after.placements[name].joint is not None:
        return start, replace(start, regions=(Region(last, job.skill.end),))
    support = job.state.placements[name].parent
    last = invert(job.state.pose(support)) @ job.world_tform_frame @ last
    return start, Envelope(job.arm, support, (Region(last, job.skill.end),))
