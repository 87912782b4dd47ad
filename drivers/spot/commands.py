"""Segments and grips, as the robot's commands.

Times are this machine's wall clock: the SDK converts them to the robot's as it sends them.
"""

import math
import time
from typing import Any, NamedTuple

import numpy as np
from bosdyn.api import robot_command_pb2, trajectory_pb2
from bosdyn.api.spot.robot_command_pb2 import HINT_AUTO, MobilityParams
from bosdyn.client.frame_helpers import BODY_FRAME_NAME
from bosdyn.client.robot_command import RobotCommandBuilder

from drivers.interface import Segment
from drivers.spot.body import ARM, Body
from drivers.spot.geometry import heading, write_pose
from drivers.spot.settings import Settings
from planner.model.pose import Array, Pose, apply, invert
from planner.model.trajectory import Trajectory

MOST_POINTS = 250
"""The robot's limit for one trajectory. The SDK does not check it."""
SPACING = 0.08
"""Seconds between points. The robot plans over a window of ten, which should cover the horizon."""
LEAD = 0.15
"""Seconds from sending to the first point of a joint trajectory. The robot refuses one whose time has passed."""
GRACE = 1.0
"""Seconds after its last point at which a walk expires."""
HEADROOM = 1.5
"""The robot alters a trajectory that breaks the limits sent with it, so those are this much above the motion's own."""
CATCHING_UP = 0.15
"""Metres or radians a second that are allowed on top, so that a slow motion can still close a gap."""
TWIST, DAMPING = 60.0, (2.5, 2.5, 2.5, 1.0, 1.0, 1.0)
"""Nm/rad, and Ns/m and Nms/rad: the most that the SDK's impedance example gives as stable."""
FINGER_SPEED = 1.5
"""Radians a second."""


class Command(NamedTuple):
    proto: Any
    expires: float | None = None


def plain_stop() -> Command:
    return Command(RobotCommandBuilder.stop_command())


def halt(standing: bool, fingers: Command | None = None) -> Command:
    """The arm is frozen, since its own stop command yields to whatever it holds."""
    if not standing:
        return plain_stop()
    command = RobotCommandBuilder.arm_joint_freeze_command()
    command.synchronized_command.mobility_command.stop_request.SetInParent()
    if fingers is not None:
        command.MergeFrom(fingers.proto)
    return Command(command)


class Commands:
    def __init__(self, body: Body, settings: Settings) -> None:
        self._body, self._settings = body, settings
        joints = [body.robot.variables[column] for column in body.arm]
        self._lower, self._upper = np.array([(joint.lower, joint.upper) for joint in joints]).T
        self._acceleration = max((it.acceleration for it in joints if math.isfinite(it.acceleration)), default=5.0)

    def follow(self, segment: Segment, world_tform_fixed: Pose, most_force: float | None) -> Command:
        """What is left of the segment, as of now."""
        body, trajectory = self._body, segment.trajectory
        elapsed = time.monotonic() - segment.start
        began, moved = time.time() - elapsed, set(trajectory.joints)
        command, expires = robot_command_pb2.RobotCommand(), None
        parts = command.synchronized_command
        if body.name in segment.stiffness:
            self._yield(parts.arm_command, trajectory, began, segment.stiffness[body.name], most_force)
        elif moved & set(body.arm_joints):
            self._move(parts.arm_command, trajectory, began, elapsed + LEAD)
        if moved & set(body.base_joints):
            self._walk(parts.mobility_command, trajectory, began, invert(world_tform_fixed))
            expires = began + trajectory.duration + GRACE
        return Command(command, expires)

    def fingers(self, position: float) -> Command:
        """They change to force control when they meet something."""
        command = robot_command_pb2.RobotCommand()
        claw = command.synchronized_command.gripper_command.claw_gripper_command
        claw.trajectory.points.add(point=position)
        claw.maximum_open_close_velocity.value, claw.maximum_torque.value = FINGER_SPEED, self._settings.grip_torque
        return Command(command)

    def _move(self, request: Any, trajectory: Trajectory, began: float, first: float) -> None:
        times, arm = _knots(first, trajectory.duration), self._body.arm
        speeds = trajectory.velocity_at(times)[:, arm]
        speeds[-1] = 0
        positions = np.clip(trajectory.at(times)[:, arm], self._lower, self._upper)
        path = request.arm_joint_move_command.trajectory
        path.reference_time.FromNanoseconds(round(began * 1e9))
        path.maximum_velocity.value = HEADROOM * np.abs(trajectory.velocities[:, arm]).max() + CATCHING_UP
        path.maximum_acceleration.value = HEADROOM * self._acceleration
        named = [i for i, name in enumerate(self._body.arm_joints) if name in trajectory.joints]
        for seconds, position, speed in zip(times, positions, speeds, strict=True):
            point = _point(path, seconds)
            for i in named:  # a joint that is left out stays where it is
                getattr(point.position, ARM[i]).value, getattr(point.velocity, ARM[i]).value = position[i], speed[i]

    def _yield(self, request: Any, trajectory: Trajectory, began: float, stiffness: float, most: float | None) -> None:
        """In the body's frame, so the spring rests just where the joints would put the tool, however the body sits."""
        body, spring = self._body, request.arm_impedance_command
        spring.root_frame_name = BODY_FRAME_NAME
        write_pose(spring.wrist_tform_tool, body.wrist_tform_tool)
        spring.diagonal_stiffness_matrix.values.extend([min(stiffness, self._settings.max_stiffness)] * 3 + [TWIST] * 3)
        spring.diagonal_damping_matrix.values.extend(DAMPING)
        if most is not None:
            spring.max_force_mag.value = most
        path, times = spring.task_tform_desired_tool, _knots(0.0, trajectory.duration)
        path.reference_time.FromNanoseconds(round(began * 1e9))
        path.pos_interpolation = trajectory_pb2.POS_INTERP_LINEAR
        path.ang_interpolation = trajectory_pb2.ANG_INTERP_LINEAR
        body_tform_tool = body.body_tform_wrist(trajectory.at(times)) @ body.wrist_tform_tool
        for seconds, rest in zip(times, body_tform_tool, strict=True):
            write_pose(_point(path, seconds).pose, rest)

    def _walk(self, request: Any, trajectory: Trajectory, began: float, fixed_tform_world: Pose) -> None:
        base, times = self._body.base, _knots(0.0, trajectory.duration)
        places = trajectory.at(times)[:, base]
        spots, yaws = apply(fixed_tform_world, places * (1, 1, 0)), places[:, 2] + heading(fixed_tform_world)
        request.se2_trajectory_request.se2_frame_name = self._settings.frame
        path = request.se2_trajectory_request.trajectory
        path.reference_time.FromNanoseconds(round(began * 1e9))
        path.interpolation = trajectory_pb2.POS_INTERP_LINEAR
        for seconds, spot, yaw in zip(times, spots, yaws, strict=True):
            at = _point(path, seconds).pose
            at.position.x, at.position.y, at.angle = spot[0], spot[1], math.remainder(yaw, math.tau)
        velocities = trajectory.velocities[:, base]
        speed = HEADROOM * np.hypot(velocities[:, 0], velocities[:, 1]).max() + CATCHING_UP
        turning = HEADROOM * np.abs(velocities[:, 2]).max() + CATCHING_UP
        params = MobilityParams(locomotion_hint=HINT_AUTO, stairs_mode=MobilityParams.STAIRS_MODE_PROHIBITED)
        for limit, sign in ((params.vel_limit.max_vel, 1), (params.vel_limit.min_vel, -1)):
            limit.linear.x, limit.linear.y, limit.angular = sign * speed, sign * speed, sign * turning
        request.params.Pack(params)


def _knots(first: float, last: float) -> Array:
    """Evenly spaced times that end on `last`, or just `first` if that is no earlier."""
    if last - first < 1e-3:
        return np.array([max(first, last)])
    return np.linspace(first, last, min(math.ceil((last - first) / SPACING) + 1, MOST_POINTS))


def _point(path: Any, seconds: float) -> Any:
    point = path.points.add()
    point.time_since_reference.FromNanoseconds(round(seconds * 1e9))
    return point
