"""The control loop, and what a test may do to the cell."""

import time
from collections import Counter
from dataclasses import dataclass

import numpy as np
from builtin_interfaces.msg import Time

from drivers.sim.world import World
from planner.formats.pddl import parse_fact
from planner.model.pose import pose
from planner.model.scene import WORLD
from planner.model.state import Placement
from planner.model.trajectory import Trajectory
from tests.ros2.standin.arm import Arm
from tests.ros2.standin.lab import Camera, Twister

CYCLE = 0.02
STIFFNESS = 2000.0
"""Newtons a metre. It is the cabinet's, always on, and nothing in ROS can change it."""


@dataclass(frozen=True)
class Options:
    skew: float = 30.0
    """Seconds by which the cell's clock is ahead."""
    lag: float = 0.1
    """Seconds by which the stack's smoothing trails a command."""
    open_loop: bool = True
    stiff: bool = False
    humble: bool = False
    knuckle: bool = False
    prefix: str = ""
    """Of every arm's joints, in place of the arm's name."""
    drift: float = 0.0
    """Newtons of error along each of the world's axes."""


class Cell:
    def __init__(self, node, executor, project, options):
        self.node, self.executor, self.options, self.robot = node, executor, options, project.robot
        self.world, self.counts = World(project), Counter()
        self.q, self.velocities = self.world.q, self.world.velocities
        self.arms = {name: Arm(self, name) for name in self.robot.arms}
        self.camera, self.twister = Camera(self), Twister(self)
        self._offset = time.time() - time.monotonic() + options.skew
        self.time = self.wall
        self._moved = time.monotonic()

    @property
    def wall(self):
        """The cell's clock. `time` is how far the world has got."""
        return time.monotonic() + self._offset

    def catch_up(self):
        """Gives the seconds until the next cycle."""
        if self.time + CYCLE <= self.wall:
            for _ in range(min(int((self.wall - self.time) / CYCLE), 10)):
                self._cycle()
            stamp = Time(sec=int(self.time), nanosec=int(self.time % 1 * 1e9))
            link_poses = self.robot.link_poses(self.q)
            for name, arm in self.arms.items():
                arm.publish(stamp, link_poses[self.robot.link_index[f"{name}_hand"]])
            self.camera.update(self.time, stamp)
        return max(self.time + CYCLE - self.wall, 0.0)

    def _cycle(self):
        positions, velocities = np.array([self.q, self.q]), np.zeros((2, len(self.q)))
        self.twister.update(self.time)
        for arm in self.arms.values():
            positions[0, arm.columns] = arm.sent
            arm.write(self.time, CYCLE)
            positions[1, arm.columns], velocities[:, arm.columns] = arm.sent, arm.rate
        joints = tuple(joint for arm in self.robot.arms.values() for joint in arm.joints)
        stiffness = {} if self.options.stiff else dict.fromkeys(self.arms, STIFFNESS)
        self.world.follow(Trajectory(joints, np.array([0, CYCLE * 1.001]), positions, velocities), None, stiffness)
        self.world.advance(CYCLE)
        self.time += CYCLE
        self.q, self.velocities = self.world.q, self.world.velocities
        for arm in self.arms.values():
            arm.read(self.time)
        if np.abs(velocities).max() > 0.01:
            self._moved = self.time - self._offset

    # What follows is called by tests.

    def truth(self):
        """`moved` is when an arm was last moving, on the machine's monotonic clock."""
        return {
            "q": self.q.tolist(),
            "moved": self._moved,
            "still_for": self.time - self._offset - self._moved,
            "counts": self.counts,
            "requests": self.twister.requests,
            "held": {name: hand.held for name, hand in self.world.hands.items()},
            "forces": {name: force.tolist() for name, force in self.world.forces.items()},
            "sessions": [arm.state.session_state for arm in self.arms.values()],
        }

    def stamps(self, arm):
        return self.arms[arm].controller.stamps

    def holds(self, text):
        project = self.world.project
        return bool(self.world.truth(parse_fact(text, project.domain, project.problem)))

    def set(self, path, value):
        """Such as `left.state.safety_state`, or `camera.blind`."""
        first, *middle, last = path.split(".")
        owner = self.arms.get(first) or getattr(self, first)
        for name in middle:
            owner = getattr(owner, name)
        setattr(owner, last, value)

    def mend(self, arm, path, value):
        """As after a relaunch, the controller holds where the arm is."""
        self.set(path, value)
        self.arms[arm].controller.hold()

    def step_clock(self, seconds):
        self._offset += seconds
        self.time += seconds

    def place(self, name, xyz, rpy):
        self.world.arrange(self.world.state().placed(name, Placement(WORLD, pose(xyz, rpy))))

    def mount_camera(self, frame, xyz, rpy):
        self.camera.frame, self.camera.world_tform_frame = frame, pose(xyz, rpy)
