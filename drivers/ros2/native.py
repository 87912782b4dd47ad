"""A lab's own action or service, as a native skill."""

import math
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from drivers.interface import Progress, SkillStatus
from drivers.ros2.action import Action, Goal, Status
from drivers.ros2.link import Link, ros_type
from drivers.ros2.settings import SkillSettings

TRIGGER = "std_srvs/srv/Trigger"
FIELD = re.compile(r"(?P<sequence>sequence<)?(?P<kind>[\w/]+)(<\d+>)?(\[(?P<size>\d+)\])?")
"""A field's type as ROS writes it, such as `double[7]` or `sequence<geometry_msgs/Pose>`."""
REPEATS, REPEAT_AFTER = 20, 0.1
"""How many times `stop` is called while a skill goes on, and how many seconds after each answer."""


def request_of(settings: SkillSettings, options: Mapping[str, Any], bind: Callable[[str], str]) -> Any:
    """The goal or request, with the policy's options over the settings' fields. Raises `ValueError`."""
    kind = ros_type(settings.type)
    return _filled(kind.Goal() if settings.action else kind.Request(), {**settings.fields, **options}, bind)


def _filled(message: Any, fields: Mapping[str, Any], bind: Callable[[str], str]) -> Any:
    kinds = message.get_fields_and_field_types()
    for key, value in fields.items():
        if key not in kinds:
            raise ValueError(f"{type(message).__name__} has no field '{key}'; it has: {', '.join(kinds) or 'none'}")
        parts = FIELD.match(kinds[key])
        assert parts is not None
        many = isinstance(value, list | tuple)
        if many != bool(parts["sequence"] or parts["size"]) or (parts["size"] and len(value) != int(parts["size"])):
            raise ValueError(f"the field '{key}' is a {kinds[key]}, which {value!r} is not")
        items = [_value(key, parts["kind"], item, bind) for item in (value if many else [value])]
        setattr(message, key, items if many else items[0])
    return message


def _value(key: str, kind: str, value: Any, bind: Callable[[str], str]) -> Any:
    """Checked here, since ROS's setters may not check, and its serialiser then aborts the process."""
    if "/" in kind and isinstance(value, Mapping):
        return _filled(ros_type(kind.replace("/", "/msg/"))(), value, bind)
    if kind.endswith("string") and isinstance(value, str):
        return bind(value) if value.startswith("?") else value
    if kind in ("float", "double") and type(value) in (int, float):
        return float(value)
    if kind == "boolean" and type(value) is bool:
        return value
    if kind.startswith(("int", "uint")) and type(value) is int and np.iinfo(kind).min <= value <= np.iinfo(kind).max:
        return value
    raise ValueError(f"the field '{key}' is a {kind}, which {value!r} is not")


class NativeSkill:
    """It has failed if its action is not successful, or if its answer has a `success` field that is false."""

    def __init__(self, link: Link, name: str, settings: SkillSettings, patience: float) -> None:
        self.name, self.settings, self._patience = name, settings, patience
        kind = ros_type(settings.type)
        self._action = Action(link, settings.action, kind) if settings.action else None
        self._service = link.caller(settings.service, kind) if settings.service else None
        server = self._action or self._service
        assert server is not None
        self.server = server
        self.stopper = link.caller(settings.stop, ros_type(TRIGGER)) if settings.stop else None
        self._goal, self._fraction = Goal(status=Status.FORGOTTEN), 0.0
        self._repeats, self._repeat_at = 0, math.inf
        if self._action:
            link.listen(f"{settings.action}/_action/feedback", kind.Impl.FeedbackMessage, self._hear)

    @property
    def stoppable(self) -> bool:
        return bool(self._action or self.stopper)

    @property
    def running(self) -> bool:
        return self._goal.open

    @property
    def defiant(self) -> bool:
        """Whether it was stopped, and has not ended."""
        return self.running and self._goal.unwanted

    def start(self, request: Any) -> None:
        self._fraction = 0.0
        if self._action:
            self._goal = self._action.send(request)
        elif self._service:
            goal = self._goal = Goal(status=Status.ACCEPTED)

            def answered(response: Any) -> None:
                goal.status, goal.result = Status.SUCCEEDED, response

            self._service.call(request, answered)

    def stop(self) -> None:
        if not self.running:
            return
        if self._action:
            self._action.cancel(self._goal)
        self._goal.unwanted, self._repeats, self._repeat_at = True, REPEATS, -math.inf
        self.insist()

    def insist(self) -> None:
        """Called after each poll. Nothing orders two services, so a stop may arrive before the request that it ends."""

        def answered(_: Any) -> None:
            self._repeat_at = time.monotonic() + REPEAT_AFTER

        if self.stopper and self.defiant and self._repeats and time.monotonic() > self._repeat_at:
            self._repeats, self._repeat_at = self._repeats - 1, math.inf
            self.stopper.call(self.stopper.kind.Request(), answered)

    def status(self) -> SkillStatus:
        goal = self._goal
        if goal.unanswered(self._patience) or (goal.open and not self.server.ready):
            return self._failed(f"does not answer on {self.server.name}.")
        if goal.open:
            return SkillStatus(Progress.RUNNING, self._fraction)
        if goal.status is Status.SUCCEEDED and getattr(goal.result, "success", True):
            return SkillStatus(Progress.DONE, 1.0)
        said = getattr(goal.result, "message", "") or getattr(goal.result, "error_string", "")
        verb = {Status.REJECTED: "was rejected", Status.CANCELED: "was cancelled"}.get(goal.status, "failed")
        return self._failed(f"{verb}: {said}" if said else f"{verb}.")

    def _failed(self, how: str) -> SkillStatus:
        return SkillStatus(Progress.FAILED, self._fraction, f"The native skill '{self.name}' {how}")

    def _hear(self, message: Any, _: float) -> None:
        progress = getattr(message.feedback, "progress", None)
        if bytes(message.goal_id.uuid) == self._goal.id and isinstance(progress, float) and 0 <= progress <= 1:
            self._fraction = progress
