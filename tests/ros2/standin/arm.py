"""One arm: lbr_fri_ros2_stack's hardware interface and broadcasters, and the cabinet behind them."""

import random

import numpy as np
from geometry_msgs.msg import WrenchStamped
from lbr_fri_idl.msg import LBRState
from sensor_msgs.msg import JointState

from tests.ros2.standin.gripper import GripperController
from tests.ros2.standin.trajectory import TrajectoryController

DEAD_BAND = 2.0
"""Newtons that the stack's estimator takes off each axis."""


class Arm:
    def __init__(self, cell, name):
        self.cell, self.name, robot, node = cell, name, cell.robot, cell.node
        own = robot.arms[name].joints
        self.names = [joint.replace(name, cell.options.prefix or name) for joint in own]
        self.columns = robot.indices(own)
        joints = [robot.variables[column] for column in self.columns]
        self._lower, self._upper, self._speed = np.array([(it.lower, it.upper, it.velocity) for it in joints]).T
        self.sent = cell.q[self.columns]
        """The smoothed command, which the cabinet follows."""
        self.q, self.velocities = self.sent, np.zeros(len(own))
        self.rate = np.zeros(len(own))
        self.controller, self.gripper = TrajectoryController(cell, self), GripperController(cell, name)
        self.state = LBRState(sample_time=0.01, session_state=4, connection_quality=3, operation_mode=2, drive_state=2)
        self.state.control_mode = 0 if cell.options.stiff else 1
        self.hung = self.silent = self.numb = False
        """FRI's packets have ceased; the joint states have; the wrench has."""
        self.left_out = None
        self._joints = node.create_publisher(JointState, f"{name}/joint_states", 10)
        self._fingers = self._joints
        if cell.options.knuckle:
            self._fingers = node.create_publisher(JointState, f"{name}/gripper/joint_states", 10)
        self._wrench = node.create_publisher(WrenchStamped, f"{name}/force_torque_broadcaster/wrench", 10)
        self._state = node.create_publisher(LBRState, f"{name}/state", 1)

    def write(self, now, seconds):
        """A command beyond a limit ends the FRI session for good."""
        self.controller.update(now + seconds)
        self.gripper.update(now)
        lag = self.cell.options.lag
        step = (self.controller.command - self.sent) * (1 - np.exp(-seconds / lag) if lag else 1)
        beyond = (self.sent + step < self._lower) | (self.sent + step > self._upper)
        if self.hung or self.state.session_state != 4 or self.state.safety_state:
            step[:] = 0
        elif (beyond | (np.abs(step) > 1.001 * self._speed * seconds)).any():
            self.state.session_state, step[:] = 2, 0
        self.sent, self.rate = self.sent + step, step / seconds

    def read(self, now):
        """In open loop, the stack's default, the positions that it calls measured are its own commands."""
        if not self.hung:
            true = self.cell.q[self.columns], self.cell.velocities[self.columns]
            self.q, self.velocities = (self.sent, self.rate) if self.cell.options.open_loop else true
            self.state.time_stamp_sec, self.state.time_stamp_nano_sec = divmod(int(now * 1e9), 10**9)

    def publish(self, stamp, world_tform_flange):
        rows = [*zip(self.names, self.q, self.velocities, strict=True), ("turntable", 9.0, 9.0)]
        random.shuffle(rows)
        fingers = [(self.gripper.name, self.gripper.position, self.gripper.velocity)]
        for publisher, part in () if self.silent else ((self._joints, rows), (self._fingers, fingers)):
            names, positions, velocities = zip(*(row for row in part if row[0] != self.left_out), strict=True)
            message = JointState(name=names, position=positions, velocity=() if part is fingers else velocities)
            message.header.stamp = stamp
            publisher.publish(message)
        self._state.publish(self.state)
        if not self.numb:
            force, message = self.cell.world.forces[self.name] + self.cell.options.drift, WrenchStamped()
            force = world_tform_flange[:3, :3].T @ (force - np.clip(force, -DEAD_BAND, DEAD_BAND))
            message.header.stamp, message.header.frame_id = stamp, "lbr_link_ee"
            message.wrench.force.x, message.wrench.force.y, message.wrench.force.z = force.tolist()
            self._wrench.publish(message)
