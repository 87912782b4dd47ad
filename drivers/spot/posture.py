"""Power, standing, sitting and stowing. Only the operator asks for these."""

import threading
import time
from collections.abc import Callable

from bosdyn.api import power_pb2
from bosdyn.api.robot_state_pb2 import BehaviorState, PowerState
from bosdyn.client.robot_command import RobotCommandBuilder

from drivers.interface import DriverError, FaultKind
from drivers.spot.connection import Connection
from drivers.spot.errors import explained
from drivers.spot.link import TIMEOUT

WITHIN = 30.0
"""Seconds that each stage may take."""


class Posture:
    """Each method blocks, and raises `DriverError`. None ever cuts the power of a robot that stands."""

    def __init__(self, spot: Connection) -> None:
        self._spot, self._link = spot, spot.link
        self._cancelled, self._sending = threading.Event(), threading.Lock()

    def cancel(self) -> None:
        """No command is sent after this returns, so a stop that follows it is the last."""
        with self._sending:
            self._cancelled.set()

    def stand(self) -> None:
        if not self._spot.reading.powered:
            self._power_on()
        self._command(RobotCommandBuilder.synchro_stand_command(), "to stand")
        self._until(lambda: self._spot.reading.standing, "stand")

    def sit(self) -> None:
        if self._spot.reading.powered:
            self._command(RobotCommandBuilder.synchro_sit_command(), "to sit")
            self._until(lambda: self._spot.reading.state.behavior_state.state == BehaviorState.STATE_NOT_READY, "sit")

    def unstow(self) -> None:
        """A stowed arm nests more tightly than the planner's model allows, so the robot takes it out by itself."""
        self._place_arm(RobotCommandBuilder.arm_ready_command(), "unstow its arm")

    def stow(self) -> None:
        self._place_arm(RobotCommandBuilder.arm_stow_command(), "stow its arm")

    def power_off(self) -> None:
        """The robot sits first."""
        if self._spot.reading.powered:
            self._command(RobotCommandBuilder.safe_power_off_command(), "to power off")
        off = PowerState.MOTOR_POWER_STATE_OFF
        self._until(lambda: self._spot.reading.state.power_state.motor_power_state == off, "power off")

    def clear_faults(self) -> None:
        for fault in self._spot.reading.state.behavior_fault_state.faults:
            with explained("to clear its fault"):
                self._link.command.clear_behavior_fault(fault.behavior_fault_id, timeout=TIMEOUT)
        self._until(lambda: not self._spot.reading.state.behavior_fault_state.faults, "clear its faults")

    def _power_on(self) -> None:
        power = self._link.power

        def on() -> bool:
            status = power.power_command_feedback(number, timeout=TIMEOUT)
            if status not in (power_pb2.STATUS_IN_PROGRESS, power_pb2.STATUS_SUCCESS):
                raise DriverError(
                    FaultKind.REJECTED, f"Spot did not power on: {power_pb2.PowerCommandStatus.Name(status)}."
                )
            return self._spot.reading.powered

        self._heed()
        with explained("to power on"):
            request = power_pb2.PowerCommandRequest.REQUEST_ON_MOTORS
            number = power.power_command(request, timeout=TIMEOUT).power_command_id
            self._until(on, "power on")

    def _place_arm(self, command: object, verb: str) -> None:
        def placed() -> bool:
            answer = self._link.command.robot_command_feedback(number, timeout=TIMEOUT)
            told = answer.feedback.synchronized_feedback.arm_command_feedback.named_arm_position_feedback
            if told.status == told.STATUS_STALLED_HOLDING_ITEM:
                raise DriverError(FaultKind.REJECTED, f"Spot will not {verb} while it holds something.")
            return bool(told.status == told.STATUS_COMPLETE)

        if not self._spot.reading.standing:
            raise DriverError(FaultKind.REJECTED, "Spot is not standing.")
        number = self._command(command, f"to {verb}")
        try:
            with explained(f"to {verb}"):
                self._until(placed, verb)
        except DriverError:  # left alone, it would go on whenever the way cleared
            self._command(RobotCommandBuilder.arm_joint_freeze_command(), "to hold its arm")
            raise

    def _command(self, command: object, doing: str) -> int:
        with explained(doing):
            with self._sending:
                self._heed()
                call = self._link.command.robot_command_async(command, timeout=TIMEOUT)
            return int(call.result())

    def _until(self, done: Callable[[], bool], verb: str) -> None:
        deadline = time.monotonic() + WITHIN
        while not done():
            self._cancelled.wait(0.1)
            self._heed()
            if time.monotonic() > deadline:
                raise DriverError(FaultKind.HARDWARE, f"Spot did not {verb} within {WITHIN:g} s.")

    def _heed(self) -> None:
        if self._cancelled.is_set():
            raise DriverError(FaultKind.REJECTED, "It was stopped.")
