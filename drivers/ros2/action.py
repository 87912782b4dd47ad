"""An action's client, over the action's three services.

rclpy's own client also reads the status topic, on which a server lists every goal that it remembers, by default for
up to 15 minutes. At 20 goals a second, that list alone would keep the driver thread busy.
"""

import time
import uuid
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any

from drivers.ros2.link import Link


class Status(IntEnum):
    """The last three are those of action_msgs/GoalStatus."""

    SENT = -2
    REJECTED = -1
    FORGOTTEN = 0
    ACCEPTED = 1
    SUCCEEDED = 4
    CANCELED = 5
    ABORTED = 6


@dataclass(eq=False)
class Goal:
    id: bytes = field(default_factory=lambda: uuid.uuid4().bytes)
    sent: float = field(default_factory=time.monotonic)
    status: Status = Status.SENT
    result: Any = None
    """Read the status first: a cancelled goal's result holds only defaults, which look like success."""
    unwanted: bool = False

    @property
    def open(self) -> bool:
        return self.status in (Status.SENT, Status.ACCEPTED)

    def unanswered(self, seconds: float) -> bool:
        return self.status is Status.SENT and time.monotonic() - self.sent > seconds


class Action:
    def __init__(self, link: Link, name: str, kind: Any) -> None:
        self.name, self.kind, self._link = link.full(name), kind, link
        self._goals = link.caller(f"{name}/_action/send_goal", kind.Impl.SendGoalService)
        self._results = link.caller(f"{name}/_action/get_result", kind.Impl.GetResultService)
        self._cancels = link.caller(f"{name}/_action/cancel_goal", kind.Impl.CancelGoalService)
        self.cancelling = 0
        """Requests to cancel that have had no answer yet."""

    @property
    def ready(self) -> bool:
        """A server that has died looks ready until its lease in DDS runs out, which can take 20 s."""
        return self._goals.ready and self._results.ready and self._cancels.ready

    @property
    def servers(self) -> int:
        return self._link.publishers(f"{self.name}/_action/status")

    def send(self, content: Any) -> Goal:
        goal, request = Goal(), self._goals.kind.Request(goal=content)
        request.goal_id.uuid = list(goal.id)
        self._goals.call(request, partial(self._answered, goal))
        return goal

    def cancel(self, goal: Goal | None = None) -> None:
        """One goal, or else every goal of every client."""
        request = self._cancels.kind.Request()
        if goal is not None:
            goal.unwanted = True
            request.goal_info.goal_id.uuid = list(goal.id)
        self.cancelling += 1
        self._cancels.call(request, self._cancelled)

    def _cancelled(self, _: Any) -> None:
        self.cancelling -= 1

    def _answered(self, goal: Goal, response: Any) -> None:
        goal.status = Status.ACCEPTED if response.accepted else Status.REJECTED
        if response.accepted:
            request = self._results.kind.Request()
            request.goal_id.uuid = list(goal.id)
            self._results.call(request, partial(self._ended, goal))
            if goal.unwanted:  # nothing orders two services, so the cancel may have arrived before the goal
                self.cancel(goal)

    def _ended(self, goal: Goal, response: Any) -> None:
        goal.status, goal.result = Status(response.status), response.result
