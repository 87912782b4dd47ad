"""One gripper, under either of control_msgs' gripper actions.

Its verdict says little. A good grasp is a stall, which the controller reports as aborted, and success comes once the
fingers are within a tolerance that may be a quarter of their travel. So a hold is judged by where they come to rest.
"""

import time

from drivers.interface import Fault, FaultKind
from drivers.ros2.action import Action, Goal, Status
from drivers.ros2.link import Link, ros_type
from drivers.ros2.settings import ArmSettings
from drivers.ros2.states import JointStates
from planner.model.robot import Arm

END = 0.03
"""Of their travel: fingers this near to an end are at it."""
CREEP, SETTLE = 0.005, 0.15
"""Fingers that move less than this part of their travel in this many seconds are at rest."""


class GripperController:
    def __init__(self, link: Link, arm: Arm, settings: ArmSettings, patience: float) -> None:
        own, model = settings.gripper, arm.gripper
        assert own is not None and model is not None
        self.arm, self.model, self._settings, self._patience = arm.name, model, own, patience
        self._open = model.open if own.open is None else own.open
        self._closed = model.closed if own.closed is None else own.closed
        self.states = JointStates(link, own.joint_states or settings.joint_states, (own.joint or model.joint,))
        self.action = Action(link, own.action, ros_type(f"control_msgs/action/{own.type}"))
        self.closing: bool | None = None
        """The last command, or None if there was none, or it was cut short."""
        self._goal: Goal | None = None
        self._rest = 0.0, 0.0
        """Where the fingers last were, and since when."""
        self._before: tuple[float, bool | None] = 0.0, None
        """Their opening and their hold when the last command was given."""

    @property
    def opening(self) -> float:
        """From 0 when shut to 1 when open."""
        return float(self.states.q[0] - self._closed) / (self._open - self._closed)

    @property
    def position(self) -> float:
        """In the project's units."""
        return self.model.closed + min(max(self.opening, 0.0), 1.0) * (self.model.open - self.model.closed)

    @property
    def velocity(self) -> float:
        return float(self.states.velocities[0]) * (self.model.open - self.model.closed) / (self._open - self._closed)

    @property
    def busy(self) -> bool:
        return self._goal is not None

    @property
    def holding(self) -> bool | None:
        opening, (was, held) = self.opening, self._before
        if not END < opening < 1 - END:
            return False
        if self.closing is None:
            return None
        if self.closing and not self.busy:
            return True
        return held if abs(opening - was) < END else False

    def grip(self, close: bool) -> None:
        content, effort = self.action.kind.Goal(), self._settings.effort
        target = float(self._closed if close else self._open)
        if self._settings.type == "GripperCommand":
            content.command.position, content.command.max_effort = target, effort or 0.0
        else:
            content.command.name, content.command.position = list(self.states.names), [target]
            content.command.effort = [effort] if effort else []
        self._before, self._rest = (self.opening, self.holding), (self.opening, time.monotonic())
        self.closing, self._goal = close, self.action.send(content)

    def stop(self) -> None:
        """A cancel ends the squeeze, so fingers that have closed on something are left to stall."""
        if self._goal is None:
            return
        was, held = self._before
        if not (self.closing and (held or (self._still and self.opening < was - END))):
            if self._goal.open:
                self.action.cancel(self._goal)
            self.closing = None
        self._goal = None

    def fault(self) -> Fault | None:
        """Also follows the fingers, so it is called after each poll. A fault lasts until `stop`."""
        if abs(self.opening - self._rest[0]) > CREEP:
            self._rest = self.opening, self.states.taken
        goal, who = self._goal, f"The gripper of '{self.arm}'"
        if goal is None:
            return None
        if goal.unanswered(self._patience):
            return Fault(FaultKind.LINK, f"{who} does not answer on {self.action.name}.")
        if goal.open:
            return None
        if goal.status is Status.SUCCEEDED or (goal.status is Status.ABORTED and goal.result.stalled):
            self._goal = None if self._still else goal
            return None
        self.closing = None
        verb = "rejected" if goal.status is Status.REJECTED else "abandoned"
        return Fault(FaultKind.REJECTED, f"{who} {verb} its command; its controller may be inactive.")

    @property
    def _still(self) -> bool:
        return self.states.taken - self._rest[1] >= SETTLE
