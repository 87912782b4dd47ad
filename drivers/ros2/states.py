"""Joint states by name, and the clock of whoever stamps them."""

import math
import time
from collections import deque
from typing import Any

import numpy as np

from drivers.ros2.link import Link, ros_type, seconds_of
from planner.model.pose import Array

WINDOW = 3.0
"""Seconds of messages from which a clock is judged."""


class Clock:
    """Another machine's clock, from its stamps. The message that was quickest to arrive gives the offset.

    So it never runs ahead of the true one, and it needs no synchronisation between the machines.
    """

    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()
        """Times of hearing, with falling offsets: the greatest in the window is the first."""

    def hear(self, stamp: float, now: float) -> None:
        while self._offsets and self._offsets[-1][1] <= stamp - now:
            self._offsets.pop()
        self._offsets.append((now, stamp - now))
        while self._offsets[0][0] < now - WINDOW:
            self._offsets.popleft()

    @property
    def offset(self) -> float:
        """What to add to `time.monotonic()`."""
        return self._offsets[0][1]

    @property
    def skew(self) -> float:
        """Seconds by which it is ahead of this machine's calendar clock."""
        return self.offset + time.monotonic() - time.time()


class JointStates:
    """The newest values of some joints, in the order of `names`. A message must have all of them, or none."""

    def __init__(self, link: Link, topic: str, names: tuple[str, ...]) -> None:
        self.topic, self.names, self.clock = link.full(topic), names, Clock()
        self.q: Array = np.zeros(len(names))
        self.velocities: Array = np.zeros(len(names))
        self.taken = -math.inf
        """When the values were read from the robot, on `time.monotonic()`."""
        self._stamp: float | None = None
        self._flaw = ""
        self._others: dict[str, None] = {}
        link.listen(topic, ros_type("sensor_msgs/msg/JointState"), self._hear)

    @property
    def heard(self) -> bool:
        return self._stamp is not None

    @property
    def lack(self) -> str:
        """Why there are no fresh values."""
        if self._flaw:
            return f"{self.topic} {self._flaw}"
        if self.heard:
            return f"{self.topic} has given nothing new for {time.monotonic() - self.taken:.1f} s"
        if self._others:
            return f"{self.topic} lacks {', '.join(self.names)}; it has {', '.join(self._others)}"
        return f"nothing is heard on {self.topic}"

    def _hear(self, message: Any, now: float) -> None:
        places = {name: i for i, name in enumerate(message.name)}
        missing = [name for name in self.names if name not in places]
        if len(missing) == len(self.names):
            self._others |= dict.fromkeys(places)
            return
        if missing or len(message.position) != len(message.name):
            self._flaw = f"lacks {', '.join(missing) or 'a position for each name'}"
            return
        order, stamp = [places[name] for name in self.names], seconds_of(message.header.stamp)
        q = np.array(message.position)[order]
        self._flaw = "has no time stamps" if not stamp else "" if np.isfinite(q).all() else "has positions that are NaN"
        if self._flaw or stamp == self._stamp:
            return
        given = np.array(message.velocity)[order] if len(message.velocity) == len(message.name) else np.nan
        worked_out = np.zeros(len(q)) if self._stamp is None else (q - self.q) / (stamp - self._stamp)
        self.clock.hear(stamp, now)
        self.q, self.velocities = q, np.where(np.isfinite(given), given, worked_out)
        self._stamp, self.taken = stamp, stamp - self.clock.offset
