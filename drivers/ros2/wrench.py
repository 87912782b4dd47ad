"""The force on one hand."""

import math
import time
from typing import Any

import numpy as np

from drivers.ros2.link import Link, ros_type
from drivers.ros2.settings import WrenchSettings
from planner.model.pose import Array, Pose


class ForceSensor:
    def __init__(self, link: Link, settings: WrenchSettings, stale_after: float) -> None:
        self.topic, self.settings, self._stale_after = link.full(settings.topic), settings, stale_after
        self._reading, self._heard = np.zeros(3), -math.inf
        self._bias = np.zeros(3)
        link.listen(settings.topic, ros_type("geometry_msgs/msg/WrenchStamped"), self._hear)

    @property
    def fresh(self) -> bool:
        return time.monotonic() - self._heard <= self._stale_after

    def force(self, world_tform_link: Pose) -> Array | None:
        return world_tform_link[:3, :3] @ self._reading - self._bias if self.fresh else None

    def tare(self, world_tform_link: Pose) -> None:
        """Take what it reads now for drift and the load's weight, unless that is so much that it must be contact."""
        force = world_tform_link[:3, :3] @ self._reading
        self._bias = force if np.linalg.norm(force) <= self.settings.tare else np.zeros(3)

    def _hear(self, message: Any, now: float) -> None:
        force = message.wrench.force
        if math.isfinite(force.x + force.y + force.z):
            self._reading, self._heard = np.array([force.x, force.y, force.z]) * (-1) ** self.settings.negate, now
