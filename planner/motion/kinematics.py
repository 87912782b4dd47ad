"""Kinematics of one arm."""

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array, Pose
from planner.model.robot import Robot
from planner.motion.kernels import ik as kernels
from planner.motion.kernels.solver import solver_bytes
from planner.motion.packed import pack, pose_stack

SEEDS = 2**63


def _solver(robot: Robot, arm: str) -> tuple[NDArray[np.uint8], int, int]:
    packed, joints = pack(robot), robot.arms[arm].joints
    memory = np.empty(packed.bytes + solver_bytes(len(joints)), np.uint8)
    return memory, packed.group(joints).address, packed.tools[arm]


def _for_each(robot: Robot, q: Array, shape: tuple[int, ...]) -> Array:
    """A configuration of its own for each pose."""
    packed = pack(robot)
    rows = np.empty((*shape, packed.size))
    rows[...] = packed.rows(q)
    return rows


def ik(
    robot: Robot, arm: str, world_tform_tool: Pose, q: Array, *, seed: int, restarts: int
) -> tuple[Array, NDArray[np.bool_], Array]:
    """See `Workspace.ik`."""
    poses = pose_stack(world_tform_tool).reshape(-1, 4, 4)
    count = len(poses)
    rows, solved, quality = _for_each(robot, q, (count,)), np.zeros(count, bool), np.zeros(count)
    if count:
        kernels.solve_poses(*_solver(robot, arm), poses, rows, int(seed) % SEEDS, int(restarts), solved, quality)
    return rows, solved, quality


def follow(robot: Robot, arm: str, world_tform_tool: Pose, q: Array) -> tuple[Array, NDArray[np.bool_]]:
    """See `Workspace.follow`."""
    poses = pose_stack(world_tform_tool)
    count, samples, _, _ = poses.shape
    rows, solved = _for_each(robot, q[:, None] if q.ndim == 2 else q, (count, samples)), np.ones(count, bool)
    if rows.size:
        kernels.follow_poses(*_solver(robot, arm), poses, rows, solved)
    return rows, solved


def servo(robot: Robot, arm: str, q: Array, world_tform_tool: Pose) -> Array:
    """A configuration near `q`, within limits, whose tool is at the pose or as near to it as local steps get.

    Near a singularity, or for a pose out of reach, it may be far from `q`: the caller limits speed.
    """
    return follow(robot, arm, world_tform_tool[None, None], q)[0][0, 0]
