"""Leaving contact: how a robot that was stopped part way through a skill gets back into free space."""

import itertools

import numpy as np

from planner.model.plan import Grip, Motion, Phase
from planner.model.pose import Array, translation
from planner.model.state import WorldState
from planner.search.context import Context
from planner.search.legs import grip_leg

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


def eased(
    context: Context, state: WorldState, joints: tuple[str, ...], path: Array, drag: float = DRAG
) -> Motion | str:
    """A motion with no margin, in which what touches at the start must come apart within `drag`, and stay apart."""
    workspace, always = context.workspace, context.project.touch
    pairs = contacts_now(context, state, joints)
    if pairs:
        touching = ~workspace.space(state, joints, margin=0, touch=always).contacts(path).free
        origins = state.robot.link_poses(path)[..., :3, 3]
        moved = np.linalg.norm(origins - origins[0], axis=-1).max(1)
        if touching[-1] or (np.diff(touching.astype(int)) > 0).any() or (moved[touching] > drag).any():
            return f"it would press {pairs[0][0]} into {pairs[0][1]}"
    touch = always.union(map(frozenset, pairs))
    space = workspace.space(state, joints, margin=0, touch=touch)
    if (trajectory := space.timed(path)) is not None:
        return Motion(state, trajectory, 0.0, touch)
    hit = space.certify(path)
    return f"{hit.first} would hit {hit.second}" if hit else "no certified motion was found"


def straight(context: Context, state: WorldState, arm: str, by: Array) -> Array | None:
    """The joint path that moves a hand along a line, if it is in reach."""
    fractions = np.linspace(0, 1, int(np.linalg.norm(by) / SPACING) + 2)
    poses = translation(np.outer(fractions, by)) @ state.pose(arm)
    paths, solved = context.workspace.follow(arm, poses[None], state.q[None])
    paths[0, 0] = state.q
    return paths[0] if solved[0] else None


def is_free(context: Context, state: WorldState, joints: tuple[str, ...]) -> bool:
    return bool(context.free_space(state, joints).contacts(state.q[None]).free[0])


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
        if path is not None and is_free(context, state.at(path[-1]), joints):
            motion = eased(context, state, joints, path, np.inf if lifts_load and direction is UP else DRAG)
            if isinstance(motion, Motion):
                return motion
    return None


def _step_away(context: Context, state: WorldState, joints: tuple[str, ...]) -> Motion | None:
    for distance, bearing in itertools.product(DISTANCES, np.arange(8) * np.pi / 4):
        path = np.repeat(state.q[None], 8, 0)
        step = distance * np.array([np.cos(bearing), np.sin(bearing)])
        path[:, state.robot.indices(joints[:2])] += np.outer(np.linspace(0, 1, len(path)), step)
        if is_free(context, state.at(path[-1]), joints):
            motion = eased(context, state, joints, path)
            if isinstance(motion, Motion):
                return motion
    return None


def fingers(context: Context, state: WorldState, grip: Grip) -> Motion | str:
    """Open or shut a hand. It may touch whatever is between its fingers, or next to them, but nothing fixed."""
    loose = (frozenset((grip.arm, name)) for name, thing in state.scene.items() if not thing.fixed)
    gripper = state.robot.arms[grip.arm].gripper
    touching = contacts_now(context, state, (gripper.joint,)) if gripper else ()
    leg = grip_leg(Phase.HEAD, state, grip, context.project.touch.union(loose, map(frozenset, touching)))
    if (motion := leg.timed(context.workspace)) is not None:
        return motion
    hit = leg.space(context.workspace).certify(leg.path)
    return f"{hit.first} would hit {hit.second}" if hit else "no certified motion was found"


def escape(context: Context, state: WorldState) -> tuple[tuple[Motion, ...], WorldState] | tuple[str, str]:
    """The motions that open empty hands and leave contact, and the state after them; or two bodies that are stuck."""
    robot, motions = state.robot, list[Motion]()

    def make(motion: Motion | str | None) -> bool:
        nonlocal state
        if isinstance(motion, Motion):
            motions.append(motion)
            state = state.at(motion.trajectory.positions[-1])
        return isinstance(motion, Motion)

    groups = {name: arm.joints for name, arm in robot.arms.items()} | ({"": robot.base.joints} if robot.base else {})
    for name, arm in robot.arms.items():
        if arm.gripper and state.held_by(name) is None:
            shut = abs(state.q[robot.variable_index[arm.gripper.joint]] - arm.gripper.open)
            if shut > 0.05 * abs(arm.gripper.open - arm.gripper.closed):
                make(fingers(context, state, Grip(name, close=False)))
    for _ in range(len(groups) + 1):
        if not (stuck := [name for name, joints in groups.items() if not is_free(context, state, joints)]):
            return tuple(motions), state
        if not any(
            make(back_out(context, state, name) if name else _step_away(context, state, groups[name])) for name in stuck
        ):
            break
    first, second = context.free_space(state, groups[stuck[0]]).contacts(state.q[None]).pair[0]
    return context.workspace.bodies[first], context.workspace.bodies[second]
