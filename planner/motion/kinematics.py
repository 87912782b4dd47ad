"""Kinematics of one arm."""

from planner.model.pose import Array, Pose
from planner.model.robot import Robot


def jacobian(robot: Robot, arm: str, q: Array) -> Array:
    """(6, arm's joints): the tool origin's linear velocity, then the tool's angular velocity, along the world's axes."""
    raise NotImplementedError


def servo(robot: Robot, arm: str, q: Array, world_tform_tool: Pose) -> Array:
    """A configuration near `q`, within limits, whose tool is at the pose or as near to it as local steps get."""
    raise NotImplementedError
