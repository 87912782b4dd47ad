"""What the watchdog's process does for this driver. It leaves the grippers alone, since a cancel ends their squeeze."""

from collections.abc import Callable, Mapping
from typing import Any

from drivers.ros2.action import Action
from drivers.ros2.arm import FOLLOW
from drivers.ros2.link import Link, ros_type
from drivers.ros2.native import TRIGGER
from drivers.ros2.settings import Settings

ANSWER_WITHIN = 0.5


def canceller(given: Mapping[str, Any]) -> Callable[[], None]:
    settings = Settings.model_validate(given)
    link, skills = Link("watchdog", settings.namespace, settings.domain_id), settings.skills.values()
    actions = [Action(link, skill.action, ros_type(skill.type)) for skill in skills if skill.action]
    actions += [Action(link, arm.trajectory, ros_type(FOLLOW)) for arm in settings.arms.values()]
    stoppers = [link.caller(skill.stop, ros_type(TRIGGER)) for skill in skills if skill.stop]
    if not link.until(lambda: all(caller.ready for caller in link.callers), settings.connect_within):
        raise TimeoutError(f"it cannot reach {next((it.name for it in link.callers if not it.ready), 'the robot')}.")

    def cancel() -> None:
        answers: list[Any] = []
        for stopper in stoppers:
            stopper.call(stopper.kind.Request(), answers.append)
        for action in actions:
            action.cancelling = 0
            action.cancel()
        if not link.until(
            lambda: len(answers) == len(stoppers) and all(action.cancelling <= 0 for action in actions), ANSWER_WITHIN
        ):
            raise TimeoutError("not every controller has answered.")

    return cancel
