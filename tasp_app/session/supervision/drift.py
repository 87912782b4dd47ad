"""Whether the world is still as a motion was planned for, and whether a motion is still as it was previewed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from drivers.interface import Tolerances
from drivers.joints import Joints
from planner.model.plan import Motion
from planner.model.pose import Array, apply, separation
from planner.model.shapes import box_corners
from planner.model.state import WorldState


class Slack(NamedTuple):
    metres: float
    radians: float
    joints: tuple[float, float]
    """For an arm's joints, and for the base's."""


FITTED = Slack(0.001, 0.01, (0.005, 0.005))
"""Within this of the planned state, a step is offered as it was planned."""
NOISE = Slack(0.005, 0.05, (0.012, 0.015))
"""Within this, an approval stands. It is half of the default margin, and less than a driver allows at a start."""
SURPRISE = Slack(0.02, 0.3, (0.1, 0.1))
"""Past this, an object or the robot is not merely off where the plan foresaw it, but somewhere else."""

FINGERS = 0.3
"""The part of their travel by which empty fingers may differ."""
CORRIDOR = 0.05
"""Metres that any link may be from its previewed path."""
SAMPLE_SECONDS, MOST_SAMPLES = 0.02, 1500


def drift(expected: WorldState, found: WorldState, slack: Slack) -> str:
    """The first difference past `slack`, in words, or nothing."""
    if expected.scene.keys() != found.scene.keys():
        return f"{', '.join(sorted(expected.scene.keys() ^ found.scene.keys()))} came or went"
    return robot_drift(expected, found, slack) or object_drift(expected, found, slack, expected.scene)


def object_drift(expected: WorldState, found: WorldState, slack: Slack, names: Iterable[str]) -> str:
    for name in filter(expected.scene.__contains__, names):
        if (carrier := found.carrier(name)) != expected.carrier(name):
            return f"{name} is carried by {carrier or 'no arm'}"
        metres, radians = separation(expected.pose(name), found.pose(name))
        if metres > slack.metres:
            return f"{name} has moved {metres * 1000:.0f} mm"
        if radians > slack.radians or _furthest(expected, found, name) > 2 * slack.metres:
            return f"{name} has turned {radians:.2f} rad"
    return ""


def _furthest(expected: WorldState, found: WorldState, name: str) -> float:
    """Metres that a corner of the object's box has moved. A small turn takes a door's edge a long way."""
    corners = box_corners(*expected.scene[name].bounds)
    return float(np.linalg.norm(apply(expected.pose(name), corners) - apply(found.pose(name), corners), axis=1).max())


def robot_drift(expected: WorldState, found: WorldState, slack: Slack) -> str:
    robot = expected.robot
    joints = Joints(robot, Tolerances())
    gap = joints.gap(found.q, expected.q)
    if (worst := joints.beyond(gap, slack.joints)) is not None:
        return f"j{joints.describe(worst, gap)[1:]} from where the motion starts"
    for name, arm in robot.arms.items():
        if arm.gripper and found.held_by(name) is None and expected.held_by(name) is None:
            index = robot.variable_index[arm.gripper.joint]
            if abs(found.q[index] - expected.q[index]) > FINGERS * abs(arm.gripper.open - arm.gripper.closed):
                return f"the fingers of {name} have moved"
    return ""


def within_corridor(previewed: Sequence[Motion], motions: Sequence[Motion]) -> bool:
    """Whether `motions` grip as previewed, and are always near one of the previewed configurations, link by link."""
    if tuple(previewed) == tuple(motions) or not motions:
        return True
    if not previewed or [m.grip for m in previewed if m.grip] != [m.grip for m in motions if m.grip]:
        return False
    track = _link_positions(previewed)
    return all(
        np.linalg.norm(track - links, axis=2).max(1).min() <= CORRIDOR for links in _link_positions(motions)[::3]
    )


def _link_positions(motions: Sequence[Motion]) -> Array:
    """Shape (samples, links, 3). Legs and fingers, which no trajectory drives, stand still."""
    robot, paths = motions[0].start.robot, [motion.trajectory for motion in motions]
    step = max(SAMPLE_SECONDS, sum(path.duration for path in paths) / MOST_SAMPLES)
    q = np.concatenate([path.at(np.arange(0, path.duration + step, step)) for path in paths])
    return robot.link_poses(q * Joints(robot, Tolerances()).driven)[:, :, :3, 3]
