"""Leaving contact: how a robot that was stopped part way through a skill gets back into free space."""

import itertools

import numpy as np

from planner.model.plan import Grip, Motion, Phase
from planner.model.pose import Array, translation
from planner.model.state import WorldState
from planner.motion import Collision
from planner.search.context import Context
from planner.search.legs import Leg, grip_leg, progress
from planner.search.staging import joints_of

TOUCHING = 0.002
"""Metres within which two bodies count as in contact."""
DRAG = 0.025
"""Metres within which bodies in contact must part. If they need more, they are not touching: one is inside the other,
or would pass through it. A load that is lifted may take longer, as a spoon in a pot does."""
DISTANCES = (0.03, 0.07, 0.13, 0.22)
SPACING = 0.01
UP = np.array([0.0, 0.0, 1.0])
LEVEL = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])


def contacts_now(context: Context, state: WorldState, joints: tuple[str, ...]) -> list[tuple[str, str]]:
    """The pairs that touch, the body that these joints move first."""
    pairs: list[tuple[str, str]] = []
    while True:
        touch = context.project.touch.union(map(frozenset, pairs))
        contacts = context.workspace.space(state, joints, margin=TOUCHING, touch=touch).contacts(state.q[None])
        first, second = (context.workspace.bodies[index] for index in contacts.pair[0])
        if contacts.free[0] or (first, second) in pairs:
            return pairs
        pairs.append((first, second))


def _refusal(hit: Collision | None) -> str:
    return f"{hit.first} would hit {hit.second}" if hit else "no certified motion was found"


def motion_of(context: Context, leg: Leg) -> Motion | str:
    """The leg, timed and certified, or why it cannot be."""
    return leg.timed(context.workspace) or _refusal(leg.certify(context.workspace))


def eased(
    context: Context, state: WorldState, joints: tuple[str, ...], path: Array, drag: float = DRAG
) -> Motion | str:
    """A motion with no margin, in which what touches at the start must come apart within `drag`, and stay apart."""
    workspace, always = context.workspace, context.project.touch
    pairs = contacts_now(context, state, joints)
    touch, parted = always.union(map(frozenset, pairs)), 0.0
    space, strict = (workspace.space(state, joints, margin=0, touch=allowed) for allowed in (touch, always))
    if pairs:
        touching = ~strict.contacts(path).free
        origins = state.robot.link_poses(path)[..., :3, 3]
        moved = np.linalg.norm(origins - origins[0], axis=-1).max(1)
        if touching[-1] or (np.diff(touching.astype(int)) > 0).any() or (moved[touching] > drag).any():
            return f"it would press {pairs[0][0]} into {pairs[0][1]}"
        parted = progress(path)[np.argmin(touching)]
    if (trajectory := space.timed(path)) is None:
        return _refusal(space.certify(path))
    if pairs and (hit := strict.certify(trajectory.positions[progress(trajectory.positions) >= parted])):
        return _refusal(hit)
    return Motion(state, trajectory, 0.0, touch)


def straight(context: Context, state: WorldState, arm: str, by: Array) -> Array | None:
    """The joint path that moves a hand along a line, if it is in reach."""
    fractions = np.linspace(0, 1, int(np.linalg.norm(by) / SPACING) + 2)
    poses = translation(np.outer(fractions, by)) @ state.pose(arm)
    paths, solved = context.workspace.follow(arm, poses[None], state.q[None])
    paths[0, 0] = state.q
    return paths[0] if solved[0] else None


def crowding(context: Context, state: WorldState, joints: tuple[str, ...]) -> Collision | None:
    """Two bodies that are too close for a free motion of these joints to start here."""
    contacts = context.free_space(state, joints).contacts(state.q[None])
    first, second = (context.workspace.bodies[index] for index in contacts.pair[0])
    return None if contacts.free[0] else Collision(first, second, state.q)


def back_out(context: Context, state: WorldState, arm: str) -> Motion | None:
    """The shortest straight move that leaves an arm in free space. A load is lifted; an empty hand draws back."""
    joints, back = state.robot.arms[arm].joints, -state.pose(arm)[:3, 2]
    directions = [UP, back, *LEVEL] if state.held_by(arm) else [back, UP, *LEVEL]
    pairs = contacts_now(context, state, joints)
    lifts_load = all(mover in state.scene for mover, _ in pairs)
    for _, other in pairs:
        if other in state.scene and state.carrier(other):  # Two loads part along the line between them.
            away = state.pose(state.held_by(arm) or arm)[:3, 3] - state.pose(other)[:3, 3]
            directions = [direction for direction in directions if direction @ away > np.linalg.norm(away) / 2]
    for direction, distance in itertools.product(directions, DISTANCES):
        path = straight(context, state, arm, direction * distance)
        if path is not None and not crowding(context, state.at(path[-1]), joints):
            motion = eased(context, state, joints, path, np.inf if lifts_load and direction is UP else DRAG)
            if isinstance(motion, Motion):
                return motion
    return None


def _step_away(context: Context, state: WorldState) -> Motion | None:
    joints = joints_of(state.robot, None)
    for distance, bearing in itertools.product(DISTANCES, np.arange(8) * np.pi / 4):
        path = np.repeat(state.q[None], 8, 0)
        step = distance * np.array([np.cos(bearing), np.sin(bearing)])
        path[:, state.robot.indices(joints[:2])] += np.outer(np.linspace(0, 1, len(path)), step)
        if not crowding(context, state.at(path[-1]), joints):
            motion = eased(context, state, joints, path)
            if isinstance(motion, Motion):
                return motion
    return None


def fingers(context: Context, state: WorldState, grip: Grip) -> Motion | str:
    """Open or shut a hand. It may touch whatever is between its fingers, or next to them, but nothing fixed."""
    loose = (frozenset((grip.arm, name)) for name, thing in state.scene.items() if not thing.fixed)
    gripper = state.robot.arms[grip.arm].gripper
    touching = contacts_now(context, state, (gripper.joint,)) if gripper else ()
    touch = context.project.touch.union(loose, map(frozenset, touching))
    return motion_of(context, grip_leg(Phase.HEAD, state, grip, touch))


def escape(context: Context, state: WorldState) -> tuple[Motion, ...] | Collision:
    """The motions that open empty hands and leave contact; or two bodies that are stuck."""
    robot, motions = state.robot, list[Motion]()
    for name, arm in robot.arms.items():
        if arm.gripper and state.held_by(name) is None:
            shut = abs(state.q[robot.variable_index[arm.gripper.joint]] - arm.gripper.open)
            if shut > 0.05 * abs(arm.gripper.open - arm.gripper.closed):
                opening = fingers(context, state, Grip(name, close=False))
                if isinstance(opening, Motion):
                    motions.append(opening)
                    state = opening.state_at(np.inf)
    parts = [*robot.arms, *([None] if robot.base else [])]
    most = len(motions) + len(parts)
    while stuck := {part: hit for part in parts if (hit := crowding(context, state, joints_of(robot, part)))}:
        ways = (back_out(context, state, part) if part else _step_away(context, state) for part in stuck)
        if len(motions) == most or (way := next(filter(None, ways), None)) is None:
            return next(iter(stuck.values()))
        motions.append(way)
        state = way.state_at(np.inf)
    return tuple(motions)
