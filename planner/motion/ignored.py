"""Works out which links need not be checked against each other, for a robot with no SRDF."""

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from planner.model.robot import Robot
from planner.model.state import WorldState

if TYPE_CHECKING:
    from planner.motion.workspace import Workspace

SAMPLES = 256
ALWAYS = 0.95


def work_out_ignored(empty: "Workspace") -> NDArray[np.bool_]:
    """Ignore neighbours, links of one hand, links that nearly always overlap, and those that do with the arms at home.

    Links that merely never met in a sample stay checked. `empty` has no objects, and a throwaway copy of the robot.
    """
    robot, packed = empty.robot, empty.packed
    packed.ignore(_neighbours(robot))
    packed.ignore([pair for hand in robot.hands.values() for pair in combinations(hand, 2)])
    lower, upper = np.array([(j.lower, j.upper) for j in robot.variables]).reshape(-1, 2).T
    rest = np.clip(0.0, lower, upper)
    for arm in robot.arms.values():
        rest[robot.indices(arm.joints)] = arm.home
    state, joints = WorldState(robot, {}, rest, {}), tuple(robot.variable_index)
    known, overlapping = packed.ignored.copy(), []
    while not (found := empty.space(state, joints, margin=0).contacts(rest[None])).free[0]:
        overlapping.append(pair := found.pair[0])
        packed.ignored[pair, pair[::-1]] = True
    ranges = np.maximum(lower, rest - np.pi), np.minimum(upper, rest + np.pi)
    samples = np.random.default_rng(0).uniform(*ranges, (SAMPLES, len(rest)))
    for pair in overlapping:
        packed.ignored[:] = True
        packed.ignored[pair, pair[::-1]] = False
        always = empty.space(state, joints, margin=0).contacts(samples).free.mean() <= 1 - ALWAYS
        at_home = bool(robot.arms) and len(set(packed.links["arm"][pair]) - {-1}) < 2
        known[pair, pair[::-1]] = always or at_home
    return known


def _neighbours(robot: Robot) -> list[tuple[str, str]]:
    """Each link, and the nearest of its ancestors that has a shape."""
    shaped = {link.name for link in robot.links if link.collisions}
    above: dict[str, str] = {}
    for joint in robot.joints:
        above[joint.child] = joint.parent if joint.parent in shaped else above.get(joint.parent, joint.parent)
    return list(above.items())
