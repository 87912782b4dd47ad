"""Legs that trot for show under a gliding base."""

import math

import numpy as np

from planner.model.pose import Array, apply, invert
from planner.model.robot import Base, Robot

PERIOD = 0.6
"""Seconds of one stride."""
LIFT = 0.06
FULL_SPEED = 0.2
"""Metres a second of a foot over the ground, from which it is lifted fully."""
STANDING = 0.02
"""Below this speed the legs are exactly at rest."""


class Gait:
    def __init__(self, robot: Robot, base: Base, q: Array) -> None:
        self._base = robot.indices(base.joints)
        self.columns = robot.indices(name for leg in base.legs for name in leg)
        """Where the legs' joints are in a configuration."""
        nudged = np.vstack([q, q + 1e-6 * np.eye(len(q))[self.columns]])
        links = robot.link_poses(nudged)
        base_tform_links = invert(links[:, robot.link_index[base.link], None]) @ links
        feet = np.stack([_foot(robot, leg, base_tform_links) for leg in base.legs], 1)
        self._feet = feet[0]
        self._bends = np.linalg.pinv((feet[1:] - feet[0]).reshape(len(self.columns), -1).T / 1e-6, rcond=1e-3)
        self._phases = np.where(self._feet[:, 0] * self._feet[:, 1] > 0, 0, math.pi)

    def bend(self, time: float, q: Array, velocities: Array) -> Array | float:
        """How far each of the legs' joints is from standing."""
        x, y, turn = velocities[self._base].tolist()
        if math.hypot(x, y, turn) < STANDING:
            return 0.0
        cosine, sine = math.cos(q[self._base[2]]), math.sin(q[self._base[2]])
        ground = (cosine * x + sine * y, cosine * y - sine * x) + turn * self._feet[:, 1::-1] * (-1, 1)
        phase = 2 * math.pi * time / PERIOD + self._phases
        lift = LIFT * np.minimum(np.hypot(*ground.T) / FULL_SPEED, 1) * np.maximum(np.sin(phase), 0)
        swing = -ground * (np.cos(phase) * PERIOD / 4)[:, None]
        return self._bends @ np.column_stack([swing, lift]).ravel()


def _foot(robot: Robot, leg: tuple[str, ...], base_tform_links: Array) -> Array:
    """The point of the leg's last link that is furthest from its joint, for each set of link poses."""
    index = robot.link_index[robot.moved_by(leg[-1:])[-1]]
    centres = [geom.body_tform_geom[:3, 3] for geom in robot.links[index].collisions]
    return apply(base_tform_links[:, index], [max(centres, key=np.linalg.norm, default=np.zeros(3))])[:, 0]
