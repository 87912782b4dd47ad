"""Objects' poses, their joints, and observation facts, from a lab's topics. What is not renewed is forgotten."""

import math
import time
from collections import deque
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from drivers.interface import Check
from drivers.ros2.link import Link, ros_type, seconds_of
from drivers.ros2.settings import Settings, fact_of
from planner.model.facts import Fact
from planner.model.pose import Pose, from_quat_xyzw, separation
from planner.model.project import Project

NEAR = 0.3
"""Metres from a tool within which an object may be moving with it."""
UNMOVED = (0.001, 0.005)
"""Metres and radians by which such a tool, or a camera's link, may have moved since a sighting."""


class Perception:
    def __init__(self, link: Link, project: Project, settings: Settings) -> None:
        self._project, self._settings = project, settings
        self._heard: dict[str, tuple[Any, float]] = {}
        self._topics = [*settings.poses.values(), *settings.travels.values(), *settings.facts.values()]
        self._facts = {fact_of(text): topic for text, topic in settings.facts.items()}
        self._full = {topic: link.full(topic) for topic in self._topics}
        self._flaws: dict[str, str] = {}
        self._past: deque[tuple[float, Pose]] = deque()
        """Times, and where each link was."""
        self._tools = [project.robot.link_index[arm.tool] for arm in project.robot.arms.values()]
        for kind, topics in (
            ("geometry_msgs/msg/PoseStamped", settings.poses),
            ("std_msgs/msg/Float64", settings.travels),
            ("std_msgs/msg/Bool", settings.facts),
        ):
            for topic in topics.values():
                link.listen(topic, ros_type(kind), partial(self._hear, topic))

    @property
    def silent(self) -> list[str]:
        return [self._full[topic] for topic in self._topics if self._fresh(topic) is None]

    def fact(self, fact: Fact) -> bool | None:
        message = self._fresh(self._facts.get(fact, ""))
        return None if message is None else bool(message.data)

    def travels(self) -> dict[str, float]:
        heard = {name: self._fresh(topic) for name, topic in self._settings.travels.items()}
        return {name: float(it.data) for name, it in heard.items() if it is not None and math.isfinite(it.data)}

    def poses(self, taken: float, link_poses: Pose, offsets: Iterable[float]) -> dict[str, Pose]:
        """`link_poses` are the robot's at the time `taken`. Stamps may be on our clock, or one with these offsets."""
        self._past.append((taken, link_poses))
        while len(self._past) > 1 and self._past[1][0] < taken - self._settings.forget_after:
            self._past.popleft()
        clocks, poses = [time.time() - time.monotonic(), *offsets], {}
        self._flaws = {}
        for name, topic in self._settings.poses.items():
            if (message := self._fresh(topic)) is not None:
                sighting = self._sighting(message, self._heard[topic][1], clocks)
                if isinstance(sighting, str):
                    self._flaws[self._full[topic]] = sighting
                elif sighting is not None:
                    poses[name] = sighting
        return poses

    def check(self) -> Check:
        """Silence passes, since an object may be hidden, and the operator is asked what cannot be seen."""
        if self._flaws:
            return Check("Perception", False, "; ".join(f"{topic} {flaw}" for topic, flaw in self._flaws.items()))
        if not self._topics:
            return Check("Perception", None, "No topics are set, so see that each object is where the scene has it.")
        silent = self.silent
        return Check("Perception", True, f"Nothing lately on {', '.join(silent)}" if silent else "Every topic is heard")

    def _hear(self, topic: str, message: Any, now: float) -> None:
        self._heard[topic] = message, now

    def _fresh(self, topic: str) -> Any:
        message, heard = self._heard.get(topic, (None, -math.inf))
        return message if time.monotonic() - heard <= self._settings.forget_after else None

    def _sighting(self, message: Any, heard: float, clocks: list[float]) -> Pose | str | None:
        """`world_tform_object`, or what is wrong with the message, or None if it is out of date."""
        frames, at, turn = self._settings.frames, message.pose.position, message.pose.orientation
        xyz, quat_xyzw = np.array([at.x, at.y, at.z]), np.array([turn.x, turn.y, turn.z, turn.w])
        if (frame := frames.get(message.header.frame_id)) is None:
            return f"is in the frame '{message.header.frame_id}', and `frames` has only {', '.join(frames)}"
        if not (np.isfinite(xyz).all() and abs(np.linalg.norm(quat_xyzw) - 1) < 0.01):
            return "is not a position with a unit quaternion"
        stamp = seconds_of(message.header.stamp)
        delay = min((heard + offset - stamp for offset in clocks), key=abs) if stamp else 0.0
        if abs(delay) > self._settings.forget_after:
            return f"is stamped {abs(delay):.1f} s from when it arrives, which is more than `forget_after`"
        if time.monotonic() - heard + delay > self._settings.forget_after:
            return None
        then = next((poses for taken, poses in reversed(self._past) if taken <= heard - delay), self._past[0][1])
        now, link = self._past[-1][1], self._project.robot.link_index.get(frame)
        world_tform_frame = self._project.state.pose(frame) if link is None else now[link]
        world_tform_object = world_tform_frame @ from_quat_xyzw(xyz, quat_xyzw)
        # A late sighting of what a hand carries, put beside the hand's present pose, would shift it in the grip.
        carriers = [tool for tool in self._tools if separation(then[tool], world_tform_object)[0] < NEAR]
        carriers += [] if link is None else [link]
        metres, radians = separation(then[carriers], now[carriers])
        return None if (metres > UNMOVED[0]).any() or (radians > UNMOVED[1]).any() else world_tform_object
