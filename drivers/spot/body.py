"""How the project's model of the robot maps onto Spot."""

import math

import numpy as np

from drivers.interface import DriverError, FaultKind
from drivers.spot.geometry import heading
from drivers.spot.reading import Reading
from planner.model.diagnostics import bad
from planner.model.pose import Array, Pose, invert
from planner.model.project import Project

ARM = ("sh0", "sh1", "el0", "el1", "wr0", "wr1")
FINGER = "f1x"


class Body:
    """The arm's joints are taken in order, and must have the maker's zeros and axes. Legs are matched by name."""

    def __init__(self, project: Project) -> None:
        self.robot = robot = project.robot
        arm = next(iter(robot.arms.values()), None)
        if robot.base is None or arm is None or len(robot.arms) > 1 or len(arm.joints) != len(ARM) or not arm.gripper:
            message = "the spot driver needs a robot with a mobile base, and one arm of six joints with a gripper"
            raise bad(project.name, message)
        self.name, self.gripper = arm.name, arm.gripper
        self.arm_joints, self.base_joints = arm.joints, robot.base.joints
        self.arm, self.base = robot.indices(arm.joints), robot.indices(robot.base.joints)
        self.finger = robot.variable_index[arm.gripper.joint]
        self._needed = dict(zip((f"arm0.{name}" for name in (*ARM, FINGER)), (*self.arm, self.finger), strict=True))
        legs = [name for leg in robot.base.legs for name in leg]
        self._shown = {name.replace("_", "."): robot.variable_index[name] for name in legs}
        first, last = robot.variables[self.arm[0]], robot.variables[self.arm[-1]]
        self._links = [robot.link_index[name] for name in (first.parent, last.child, arm.tool)]
        world_tform_body, world_tform_wrist, world_tform_tool = robot.link_poses(project.state.q)[self._links]
        self.height = float(world_tform_body[2, 3])
        self.wrist_tform_tool = invert(world_tform_wrist) @ world_tform_tool

    def body_tform_wrist(self, q: Array) -> Pose:
        poses = self.robot.link_poses(q)
        return invert(poses[..., self._links[0], :, :]) @ poses[..., self._links[1], :, :]

    def require_joints(self, reading: Reading) -> None:
        if missing := [name for name in self._needed if name not in reading.joints]:
            raise DriverError(FaultKind.HARDWARE, f"Spot's state lacks the joint {', '.join(missing)}.")

    def configuration(self, reading: Reading, world_tform_fixed: Pose, last: Array) -> tuple[Array, Array]:
        """Positions and velocities. The base's yaw goes on from its last value, and never jumps by a turn."""
        self.require_joints(reading)
        q, velocities = np.nan_to_num(last), np.zeros(len(last))
        for name, column in (self._needed | self._shown).items():
            q[column], velocities[column] = reading.joints.get(name, (q[column], 0.0))
        world_tform_body, yaw = world_tform_fixed @ reading.fixed_tform_body, q[self.base[2]]
        q[self.base] = *world_tform_body[:2, 3], yaw + math.remainder(heading(world_tform_body) - yaw, math.tau)
        velocities[self.base] = world_tform_fixed[:3, :3] @ reading.velocity
        return q, velocities
