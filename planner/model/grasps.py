"""Grasps for boxes and cylinders. The tool's z axis points at the object, and its y axis is across the grip."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from planner.model.pose import Array, Pose, apply, invert, pose, translation
from planner.model.region import Region
from planner.model.robot import Robot
from planner.model.scene import Grasp
from planner.model.shapes import Box, Cylinder, Geom, bounds

SLACK = 0.002
"""Metres left between the open fingers and the object, and between a bare flange and the object."""
_ANY_YAW = (-math.pi, math.pi)


@dataclass(frozen=True)
class Jaws:
    """`width` is the gap between the open fingers, and `reach` how far they go past the tool."""

    width: float
    reach: float = 0.0


def jaws_of(robot: Robot) -> Jaws | None:
    """The robot's widest gripper, or None if it has only bare flanges."""
    grippers = [(arm, arm.gripper) for arm in robot.arms.values() if arm.gripper]
    if not grippers:
        return None
    arm, gripper = max(grippers, key=lambda pair: pair[1].width)
    q = np.zeros(len(robot.variables))
    q[robot.variable_index[gripper.joint]] = gripper.closed
    tool_tform_link = invert(robot.tool_pose(arm.name, q)) @ robot.link_poses(q)
    tips = [
        apply(tool_tform_link[index], geom.corners)[:, 2].max()
        for index in (robot.link_index[name] for name in robot.hands[arm.name])
        for geom in robot.links[index].collisions
    ]
    return Jaws(gripper.width, float(max(tips, default=0.0)))


def default_grasps(geoms: Sequence[Geom], robot: Robot) -> tuple[Grasp, ...]:
    """From the top and the side of the first shape, if that is a box or a cylinder."""
    return grasps_for(geoms, jaws_of(robot))


def grasps_for(geoms: Sequence[Geom], jaws: Jaws | None) -> tuple[Grasp, ...]:
    if not geoms or not isinstance(geoms[0].shape, Box | Cylinder):
        return ()
    return top_grasps(geoms[0], jaws) + side_grasps(geoms[0], jaws)


def top_grasps(
    geom: Geom, jaws: Jaws | None, *, depth: float | None = None, standoff: float | None = None
) -> tuple[Grasp, ...]:
    """From above, with the tool `depth` below the top, or for a bare flange `standoff` over it.

    By default the fingertips go 3 cm down the object, but keep 5 mm clear of what it stands on.
    """
    centre, half, is_round = _upright(geom)
    if standoff is not None or jaws is None:
        jaws, depth = None, _flange_depth(depth, standoff)
    elif depth is None:
        depth = min(0.03, max(2 * half[2] - 0.005, half[2])) - jaws.reach
    tool = pose((0, 0, half[2] - depth), (math.pi, 0, 0))
    return tuple(
        Grasp(Region(centre, _bounds(yaw=yaw), tool), thickness) for yaw, _, thickness in _sides(half, is_round, jaws)
    )


def side_grasps(
    geom: Geom,
    jaws: Jaws | None,
    *,
    height: tuple[float, float] | None = None,
    pitch: tuple[float, float] = (0.0, 0.0),
    depth: float | None = None,
    standoff: float | None = None,
) -> tuple[Grasp, ...]:
    """From any direction round a cylinder, or square to a box's faces, with the hand either way up.

    `height` is a range from the shape's centre, and `pitch` one of downward tilts. By default the tool reaches a
    cylinder's axis, or up to 3 cm into a box.
    """
    centre, half, is_round = _upright(geom)
    if standoff is not None or jaws is None:
        jaws, depth = None, _flange_depth(depth, standoff)
    height = height or (0.0, max(half[2] - 0.02, 0.0))
    grasps = []
    for yaw, to_face, thickness in _sides(half, is_round, jaws):
        back = to_face - (depth if depth is not None else to_face if is_round else min(to_face, 0.03))
        if is_round:
            origin, free = centre, _bounds(height, pitch, yaw)
        else:
            origin, free = centre @ pose(rpy=(0, 0, yaw[0])) @ translation((-back, 0, 0)), _bounds(height, pitch)
        tool = pose((-back * is_round, 0, 0), (0, math.pi / 2, 0))
        grasps += [Grasp(Region(origin, free, tool @ pose(rpy=(0, 0, roll))), thickness) for roll in (0, math.pi)]
    return tuple(grasps)


def _flange_depth(depth: float | None, standoff: float | None) -> float:
    return depth if depth is not None else -(SLACK if standoff is None else standoff)


def _upright(geom: Geom) -> tuple[Pose, Array, bool]:
    """The shape's centre, with whichever of its axes is nearest the object's z as z; its half extents along those
    axes; and whether it is round when seen from above. Any shape but an upright cylinder counts as its box."""
    low, high = bounds(geom.shape)
    centre = geom.body_tform_geom @ translation((low + high) / 2)
    up = int(np.argmax(np.abs(centre[2, :3])))
    order = [(up + 1) % 3, (up + 2) % 3, up]
    flip = math.copysign(1, centre[2, up])
    centre = centre[:, [*order, 3]] * (1, flip, flip, 1)
    return centre, ((high - low) / 2)[order], isinstance(geom.shape, Cylinder) and up == 2


def _sides(half: Array, is_round: bool, jaws: Jaws | None) -> Iterator[tuple[tuple[float, float], float, float]]:
    """Each range of yaws at which the jaws fit: with the distance to the face along x, and the thickness along y."""
    for quarter in range(1 if is_round else 4):
        yaw = math.remainder(quarter * math.pi / 2, math.tau)
        thickness = float(2 * half[1 - quarter % 2])
        if jaws is None or thickness + SLACK <= jaws.width:
            yield _ANY_YAW if is_round else (yaw, yaw), float(half[quarter % 2]), thickness if jaws else 0.0


def _bounds(
    z: tuple[float, float] = (0, 0), pitch: tuple[float, float] = (0, 0), yaw: tuple[float, float] = (0, 0)
) -> Array:
    return np.array([(0, 0), (0, 0), z, (0, 0), pitch, yaw], float)
