"""A candidate's joint path, cut into legs in each of which the same things are held."""

from dataclasses import dataclass, replace

import numpy as np

from planner.model.plan import Grip, Motion, Pairs, Phase
from planner.model.pose import Array, Vector, apply, invert, separation
from planner.model.scene import WORLD
from planner.model.shapes import Geom
from planner.model.skill import Waypoint
from planner.model.state import Placement, WorldState
from planner.model.trajectory import Trajectory
from planner.motion import Collision, PushingSpace, Space, Workspace
from planner.search.job import Job

SETTLE = 0.0025
"""Metres by which a load may sink into what is under it, next to a skill: it may rest there, but not pass through."""
JOINT_SLIP = 0.03
"""Metres by which a held drawer or door may end off its joint's travel, before the path counts as not following it."""
GRIP_SECONDS = 0.2
"""For a hand with no fingers."""


@dataclass(frozen=True, eq=False)
class Leg:
    """A motion before it is timed."""

    phase: Phase
    start: WorldState
    joints: tuple[str, ...]
    path: Array
    touch: Pairs
    arm: str
    durations: Array | None = None
    grip: Grip | None = None
    force: Vector | None = None
    pushed: tuple[str, Array] | None = None
    supports: Pairs = frozenset()
    """A load and what it rests on. They may touch, but are checked all the same, to within `SETTLE`."""
    trajectory: Trajectory | None = None
    """Set where an earlier plan has timed it already; `path` is then its samples."""

    @staticmethod
    def of(motion: Motion, start: WorldState, phase: Phase, job: Job) -> "Leg":
        track, details = motion.trajectory, (motion.grip, motion.force, motion.pushed, supports_of(job))
        return Leg(phase, start, track.joints, track.positions, job.touch, job.arm, None, *details, track)

    def shifted(self, turns: Array) -> "Leg":
        """With whole turns added to continuous joints. If it is timed already, it keeps that timing."""
        path = self.path + turns
        trajectory = self.trajectory and replace(self.trajectory, positions=path)
        return replace(self, start=self.start.at(self.start.q + turns), path=path, trajectory=trajectory)

    def space(self, workspace: Workspace) -> Space:
        """Of a leg that pushes nothing."""
        if "_space" not in self.__dict__:
            state = settled(self.start, self.arm)
            self.__dict__["_space"] = workspace.space(state, self.joints, margin=0, touch=self.touch)
        return self.__dict__["_space"]

    def pushing(self, workspace: Workspace) -> PushingSpace:
        if "_pushing" not in self.__dict__:
            assert self.pushed is not None
            state = settled(self.start, self.arm)
            self.__dict__["_pushing"] = PushingSpace(workspace, state, self.joints, self.touch, self.pushed[0])
        return self.__dict__["_pushing"]

    def certify(self, workspace: Workspace) -> Collision | None:
        if self.pushed:
            return self.pushing(workspace).certify(self.path, self.pushed[1])
        return self.space(workspace).certify(self.path)

    def timed(self, workspace: Workspace) -> Motion | None:
        """The certified motion; None if the path hits something between its samples."""
        trajectory, pushed = self.trajectory, self.pushed
        if trajectory is None and pushed:
            if found := self.pushing(workspace).timed(self.path, pushed[1], self.durations):
                trajectory, pushed = found[0], (pushed[0], found[1])
        elif trajectory is None and self.joints:
            trajectory = self.space(workspace).timed(self.path, durations=self.durations)
        elif trajectory is None:
            trajectory = Trajectory((), np.array([0, GRIP_SECONDS]), self.path, np.zeros_like(self.path))
        if trajectory is None:
            return None
        return Motion(self.start, trajectory, 0.0, self.touch | self.supports, self.grip, self.force, pushed)


def progress(path: Array) -> Array:
    """The share of a path's length at each of its rows."""
    covered = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
    return covered / max(covered[-1], 1e-12)


def settled(state: WorldState, arm: str) -> WorldState:
    """With the arm's load raised by `SETTLE`, so that what it rests on does not count as a hit."""
    if (load := state.held_by(arm)) is None:
        return state
    tool_tform_load = state.placements[load].parent_tform_object.copy()
    tool_tform_load[:3, 3] += SETTLE * state.pose(arm)[2, :3]
    return state.placed(load, Placement(arm, tool_tform_load))


def grip_leg(phase: Phase, state: WorldState, grip: Grip, touch: Pairs, thickness: float = 0.0) -> Leg:
    """The fingers close to a thickness, or open fully. `state` has nothing in this hand."""
    gripper, path = state.robot.arms[grip.arm].gripper, np.array([state.q, state.q])
    if gripper is None:
        return Leg(phase, state, (), path, touch, grip.arm, grip=grip)
    path[1, state.robot.variable_index[gripper.joint]] = gripper.around(thickness) if grip.close else gripper.open
    return Leg(phase, state, (gripper.joint,), path, touch, grip.arm, grip=grip)


def supports_of(job: Job) -> Pairs:
    """Each object that the job lifts or sets down, with what it rests on."""
    pairs = [(name, job.state.placements[name].parent) for name in job.taken if name != job.moves]
    pairs += [(job.name(at.release), job.name(at.onto)) for at in job.skill.path if at.release and at.onto]
    return frozenset(map(frozenset, pairs))


def unfold(job: Job, state: WorldState, path: Array, thickness: float | None) -> tuple[list[Leg], WorldState] | None:
    """The legs along a solved track, and the world after them. None if the hand does not follow the joint it moves."""
    nominal, arm, legs, at = job.nominal, job.arm, list[Leg](), 0
    state, moving = state.at(path[0]), state.robot.indices(job.joints)
    supports = supports_of(job)
    stops = [
        (Phase.HEAD, job.first, Waypoint()),
        *((Phase.POLICY, job.first + sample, waypoint) for sample, waypoint in nominal.stops),
        (Phase.TAIL, len(path) - 1, Waypoint()),
    ]
    for phase, end, waypoint in stops:
        if end > at:
            rows = np.repeat(state.q[None], end + 1 - at, 0)
            rows[:, moving] = path[at : end + 1, moving]
            leg = Leg(phase, state, state.robot.arms[arm].joints, rows, job.touch, arm, supports=supports)
            if phase is Phase.POLICY:
                leg = _in_policy(job, leg, slice(at - job.first, end + 1 - job.first), waypoint)
            legs.append(leg)
            state, at = state.at(rows[-1]), end
            if leg.pushed:
                state = state.turned(leg.pushed[0], float(leg.pushed[1][-1]))
        if waypoint.take:
            name = job.name(waypoint.take)
            gap = _thickness(state, arm, name) if thickness is None else thickness
            legs.append(grip_leg(phase, state, Grip(arm, True, name), job.touch, gap))
            state = state.at(legs[-1].path[-1]).attached(name, arm)
        elif waypoint.release:
            grip = Grip(arm, False, job.name(waypoint.release), waypoint.onto and job.name(waypoint.onto))
            if (released := _released(job, state, grip, nominal.travel[end - job.first])) is None:
                return None
            legs.append(grip_leg(phase, released, grip, job.touch))
            state = released.at(legs[-1].path[-1])
    return legs, state


def _in_policy(job: Job, leg: Leg, samples: slice, waypoint: Waypoint) -> Leg:
    durations = np.diff(job.nominal.times[samples])
    force = waypoint.force and tuple((job.world_tform_frame[:3, :3] @ waypoint.force).tolist())
    pushed = None
    if job.moves and (joint := job.state.scene[job.moves].joint) and leg.start.placements[job.moves].joint is not None:
        pushed = job.moves, job.nominal.travel[samples] * joint.limit
    return replace(leg, joints=job.joints, durations=durations if durations.any() else None, force=force, pushed=pushed)


def _released(job: Job, state: WorldState, grip: Grip, travel: float) -> WorldState | None:
    name = str(grip.object)
    joint, was = state.scene[name].joint, job.state.placements[name]
    if joint is None or was.joint is None or (joint.lets_go_at is not None and travel * joint.limit > joint.lets_go_at):
        return state.attached(name, grip.onto or WORLD)
    back = state.placed(name, replace(was, joint=travel * joint.limit if name == job.moves else was.joint))
    return back if separation(back.pose(name), state.pose(name))[0] < JOINT_SLIP else None


def _thickness(state: WorldState, arm: str, name: str) -> float:
    """Across the grip, of the object's shape that is nearest to the hand."""
    tool_tform_object = invert(state.pose(arm)) @ state.pose(name)

    def distance(geom: Geom) -> float:
        return float(np.linalg.norm((tool_tform_object @ geom.body_tform_geom)[:3, 3]))

    nearest = min(state.scene[name].geoms, key=distance, default=None)
    return 0.0 if nearest is None else float(np.ptp(apply(tool_tform_object, nearest.corners)[:, 1]))
