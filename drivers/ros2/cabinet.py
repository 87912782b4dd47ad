"""What a KUKA cabinet says of itself, in lbr_fri_idl's LBRState. The numbers are those of FRI's enumerations."""

import math
import time
from typing import Any

from drivers.interface import Fault, FaultKind
from drivers.ros2.link import Link, ros_type

STATE = "lbr_fri_idl/msg/LBRState"
SESSIONS = dict(enumerate(("IDLE", "MONITORING_WAIT", "MONITORING_READY", "COMMANDING_WAIT", "COMMANDING_ACTIVE")))
MODES = dict(enumerate(("position control", "Cartesian impedance", "joint impedance", "no control")))
QUALITIES = dict(enumerate(("poor", "fair", "good", "excellent")))
OPERATIONS = dict(enumerate(("T1", "T2", "AUT")))
COMMANDING_ACTIVE, DRIVES_ACTIVE, CARTESIAN_IMPEDANCE, JOINT_IMPEDANCE = 4, 2, 1, 2


class Cabinet:
    def __init__(self, link: Link, arm: str, topic: str) -> None:
        self.arm, self.topic = arm, link.full(topic)
        self.state: Any = None
        self._ticked = -math.inf
        link.listen(topic, ros_type(STATE), self._hear)

    @property
    def yields(self) -> bool:
        return self.state.control_mode in (CARTESIAN_IMPEDANCE, JOINT_IMPEDANCE)

    @property
    def cartesian(self) -> bool:
        return bool(self.state.control_mode == CARTESIAN_IMPEDANCE)

    @property
    def mode(self) -> str:
        return MODES.get(self.state.control_mode, "an unknown mode")

    @property
    def summary(self) -> str:
        operation, quality = OPERATIONS.get(self.state.operation_mode), QUALITIES.get(self.state.connection_quality)
        return f"Commanding in {operation}, every {self.state.sample_time * 1000:g} ms; the connection is {quality}"

    def fault(self, stale_after: float) -> Fault | None:
        state, arm = self.state, self.arm
        if state.safety_state:
            return Fault(FaultKind.ESTOP, f"The cabinet of '{arm}' is in a safety stop. Clear it on the smartPAD.")
        if state.session_state != COMMANDING_ACTIVE:
            session = SESSIONS.get(state.session_state, "an unknown state")
            message = f"The FRI session of '{arm}' is in {session}. Start its application and its ROS launch again."
            return Fault(FaultKind.HARDWARE, message)
        if state.drive_state != DRIVES_ACTIVE:
            return Fault(FaultKind.HARDWARE, f"The drives of '{arm}' are not active.")
        if (silence := time.monotonic() - self._ticked) > stale_after:
            return Fault(FaultKind.LINK, f"The cabinet of '{arm}' has sent nothing new for {silence:.1f} s.")
        return None

    def _hear(self, state: Any, now: float) -> None:
        # When FRI's packets cease, ros2_control republishes the last values under fresh stamps. Only this one stands.
        if self.state is None or _stamp(state) != _stamp(self.state):
            self._ticked = now
        self.state = state


def _stamp(state: Any) -> tuple[int, int]:
    return state.time_stamp_sec, state.time_stamp_nano_sec
