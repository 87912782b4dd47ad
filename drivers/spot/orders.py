"""Commands on their way to the robot, and what it says of them.

Nothing here waits for an answer. The robot orders commands by the count in their leases, so a stop that overtakes a
motion on the network is still the last word.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from bosdyn.api.arm_command_pb2 import ArmImpedanceCommand, ArmJointMoveCommand
from bosdyn.api.basic_command_pb2 import RobotCommandFeedbackStatus as Status
from bosdyn.api.gripper_command_pb2 import ClawGripperCommand
from bosdyn.client.exceptions import InvalidRequestError, LeaseUseError, RpcError, UnsetStatusError
from bosdyn.client.robot_command import BehaviorFaultError, ExpiredError, NotPoweredOnError

from drivers.interface import Fault, FaultKind
from drivers.spot.commands import Command, plain_stop
from drivers.spot.errors import explained, fault_of
from drivers.spot.link import TIMEOUT, Link
from drivers.spot.tenure import Tenure

LATE = "time point before the current robot time"
"""How the robot says that a joint trajectory came too late. It has no status for that."""
ABANDONED = {
    Status.STATUS_ROBOT_FROZEN: "Spot has frozen in an unsafe state",
    Status.STATUS_INCOMPATIBLE_HARDWARE: "Spot lacks the hardware",
}


@dataclass(eq=False)
class Order:
    what: str
    build: Callable[[], Command]
    is_stop: bool = False
    id: int | None = None
    """The robot's, once it has accepted."""
    owed: bool = False
    """It is known not to have taken effect, or is harmless twice, and should be sent again."""
    finished: float = math.inf
    """For the fingers: when they were known to be at rest."""


class Orders:
    def __init__(self, link: Link, tenure: Tenure, patience: float) -> None:
        """Commands may come too late for `patience` seconds, while the last one that was taken brakes on its path."""
        self._link, self._tenure, self._patience = link, tenure, patience
        self._lock = threading.Lock()
        self.fault: Fault | None = None
        """A refusal. It lasts until the stop that it leads to."""
        self.newest: Order | None = None
        self.fingers: Order | None = None
        self._current: set[Order] = set()
        """Those that are unanswered, and that no stop has followed."""
        self._accepted: Order | None = None
        self._late_since = math.inf

    def move(self, build: Callable[[], Command]) -> None:
        self.newest = Order("the motion", build)
        self._send(self.newest)

    def grip(self, command: Command) -> None:
        self.newest, self.fingers = None, Order("the gripper's command", lambda: command)
        self._send(self.fingers)

    def stop(self, command: Command) -> None:
        """It is sent until it is accepted, or the robot is limp. Once refused, it gives way to the plainest stop."""
        self.forget()
        self.newest = Order("the stop", lambda: command, is_stop=True)
        self._send(self.newest)

    def forget(self) -> None:
        """Whatever was sent so far is over."""
        with self._lock:
            self.fault = self.newest = self.fingers = self._accepted = None
            self._current, self._late_since = set(), math.inf

    def tend(self) -> None:
        """From the thread that gives orders, so that nothing old is ever sent after something new."""
        if (order := self.newest) and order.owed and self._tenure.held:
            order.owed = False
            self._send(order)

    def poll(self) -> None:
        """Blocks, to ask how the fingers and the last accepted motion are doing."""
        fingers, motion = self.fingers, self._accepted
        if fingers and fingers.finished == math.inf and (feedback := self._feedback(fingers)):
            told, claw = feedback.gripper_command_feedback, ClawGripperCommand.Feedback
            if told.claw_gripper_feedback.status in (claw.STATUS_AT_GOAL, claw.STATUS_APPLYING_FORCE):
                fingers.finished = time.monotonic()
        if motion and (feedback := self._feedback(motion)):
            arm, legs = feedback.arm_command_feedback, feedback.mobility_command_feedback
            why = ABANDONED.get(arm.status) or ABANDONED.get(legs.status)
            if arm.arm_impedance_feedback.status == ArmImpedanceCommand.Feedback.STATUS_TRAJECTORY_CANCELLED:
                why = "the arm became unstable; lower the skill's stiffness"
            if arm.arm_joint_move_feedback.planner_status == ArmJointMoveCommand.Feedback.PLANNER_STATUS_FAILED:
                why = "its arm planner found no trajectory"
            with self._lock:
                if why and self._accepted is not None:
                    self.fault = self.fault or Fault(FaultKind.REJECTED, f"Spot gave up the motion: {why}.")
                elif self._accepted is motion and motion is not self.newest:
                    self._accepted = None

    def _feedback(self, order: Order) -> Any:
        if order.id is None:
            return None
        try:
            return self._link.command.robot_command_feedback(order.id, timeout=TIMEOUT).feedback.synchronized_feedback
        except (UnsetStatusError, InvalidRequestError):  # the robot no longer remembers it
            return None

    def _send(self, order: Order) -> None:
        with self._lock:
            self._current.add(order)
        with explained(order.what):
            command = order.build()
            call = self._link.command.robot_command_async(command.proto, command.expires, timeout=TIMEOUT)
        call.add_done_callback(partial(self._answered, order))

    def _answered(self, order: Order, call: Any) -> None:
        error = None if call.cancelled() else call.exception()
        if isinstance(error, LeaseUseError):
            self._tenure.refused(error.lease_use_result)
        with self._lock:
            if order not in self._current or call.cancelled():
                return
            self._current.remove(order)
            if error is None:
                order.id, self._late_since = call.result(), math.inf
                if order is not self.fingers and not order.is_stop:
                    self._accepted = order
            elif order.is_stop:  # whether the robot has stopped is judged by measurement
                order.owed = not isinstance(error, NotPoweredOnError | BehaviorFaultError)
                if not isinstance(error, RpcError | LeaseUseError):
                    order.build = plain_stop
            elif isinstance(error, ExpiredError) or (isinstance(error, InvalidRequestError) and LATE in str(error)):
                order.owed, self._late_since = True, min(self._late_since, time.monotonic())
                if time.monotonic() - self._late_since > self._patience:
                    message = "Commands reach Spot after their time has passed. Check the network and the clocks."
                    order.owed, self.fault = False, self.fault or Fault(FaultKind.REJECTED, message)
            elif not isinstance(error, LeaseUseError):  # one that timed out may have been accepted, and is not resent
                self.fault = self.fault or fault_of(error, order.what)
