"""From paths to trajectories."""

from collections.abc import Sequence

from planner.model.pose import Array
from planner.model.robot import Robot
from planner.model.trajectory import Trajectory


def time_path(robot: Robot, joints: Sequence[str], path: Array, *, durations: Array | None = None) -> Trajectory:
    """Time the path (M, nq) from rest to rest, within speed and acceleration limits. Nothing is checked for hits."""
    raise NotImplementedError
