"""The native skill `push-door`: Spot's door service pushes a door open and walks through."""

import time
from typing import Any

import numpy as np
from bosdyn.api.basic_command_pb2 import RobotCommandFeedbackStatus as Status
from bosdyn.api.spot import door_pb2
from bosdyn.client.exceptions import LeaseUseError

from drivers.interface import DriverError, FaultKind, Progress, SkillStatus
from drivers.spot.body import Body
from drivers.spot.errors import explained, fault_of
from drivers.spot.link import TIMEOUT, Link
from drivers.spot.tenure import Tenure
from planner.model.plan import Step
from planner.model.pose import Pose, apply, invert
from planner.model.scene import Travel

NAME = "push-door"
PATIENCE = 4.0
"""Seconds for which the robot may report no headway. Left alone, it would try for ever."""
Feedback = door_pb2.DoorCommand.Feedback
STUCK = {
    Feedback.STATUS_STALLED: "Spot makes no headway with '{}': it is locked or blocked.",
    Feedback.STATUS_NOT_DETECTED: "Spot cannot find '{}'.",
}


def push_request(step: Step, body: Body, world_tform_fixed: Pose, frame: str) -> tuple[str, Any]:
    """The door's name, and a push at the point where the step's nominal motion first moves it."""
    motion = next((it for it in step.policy if it.pushed and np.ptp(it.pushed[1]) > 0), None)
    joint = step.before.scene[motion.pushed[0]].joint if motion and motion.pushed else None
    if motion is None or motion.pushed is None or joint is None or joint.kind is not Travel.HINGE:
        raise DriverError(FaultKind.REJECTED, f"{NAME} pushes a hinged object, and {step.action} moves none.")
    door, angles = motion.pushed
    touching = motion.trajectory.positions[max(int(np.argmax(angles != angles[0])) - 1, 0)]
    point, stance = body.robot.tool_pose(body.name, touching)[:3, 3], touching[body.base[:2]]
    ahead, aside = point[:2] - stance, motion.start.pose(door)[:2, 3] - stance
    request = door_pb2.OpenDoorCommandRequest()
    push, command = request.door_command.auto_push_command, door_pb2.DoorCommand
    push.frame_name, at = frame, push.push_point_in_frame
    at.x, at.y, at.z = apply(invert(world_tform_fixed), [point])[0]
    push.hinge_side = command.HINGE_SIDE_LEFT if ahead[0] * aside[1] > ahead[1] * aside[0] else command.HINGE_SIDE_RIGHT
    return door, request


class PushDoor:
    """One use of it. A failure leaves the robot trying, so it must be followed by a stop."""

    def __init__(self, link: Link, tenure: Tenure, door: str, request: Any, walk: float, timeout: float) -> None:
        """`walk` is how many metres the base is expected to go."""
        self._link, self._tenure, self._door, self._walk, self._timeout = link, tenure, door, walk, timeout
        self._status = SkillStatus()
        self._began = self._progressed = time.monotonic()
        self._id: int | None = None
        self._first: float | None = None
        with explained("to open the door"):
            link.door.open_door_async(request, timeout=timeout).add_done_callback(self._answered)

    @property
    def status(self) -> SkillStatus:
        if time.monotonic() - self._began > self._timeout:
            self.end(Progress.FAILED, f"Spot was not through '{self._door}' within {self._timeout:g} s.")
        return self._status

    def end(self, progress: Progress, reason: str = "") -> None:
        if self._status.progress is Progress.RUNNING:
            self._status = SkillStatus(progress, 1.0 if progress is Progress.DONE else self._status.fraction, reason)

    def poll(self) -> None:
        """Blocks, to ask how it is going."""
        if self._id is None or self._status.progress is not Progress.RUNNING:
            return
        request = door_pb2.OpenDoorFeedbackRequest(door_command_id=self._id)
        answer = self._link.door.open_door_feedback(request, timeout=TIMEOUT)
        told, now = answer.feedback, time.monotonic()
        if told.status == Feedback.STATUS_COMPLETED:
            self.end(Progress.DONE)
        elif answer.status != Status.STATUS_PROCESSING:
            self.end(Progress.FAILED, f"Spot gave up on '{self._door}': {Status.Status.Name(answer.status)}.")
        elif told.status in STUCK:
            if now - self._progressed > PATIENCE:
                self.end(Progress.FAILED, STUCK[told.status].format(self._door))
        elif self._status.progress is Progress.RUNNING:
            self._first = told.distance_past_threshold if self._first is None else self._first
            part = (told.distance_past_threshold - self._first) / max(self._walk, 0.1)
            self._progressed, self._status = now, SkillStatus(fraction=float(np.clip(part, 0, 0.99)))

    def _answered(self, call: Any) -> None:
        if call.cancelled():
            return
        if error := call.exception():
            if isinstance(error, LeaseUseError):
                self._tenure.refused(error.lease_use_result)
            self.end(Progress.FAILED, fault_of(error, "to open the door").message)
        elif (answer := call.result()).status != answer.STATUS_OK:  # the SDK raises nothing for these
            why = answer.message or answer.Status.Name(answer.status)
            self.end(Progress.FAILED, f"Spot refused to open '{self._door}': {why.rstrip('.')}.")
        else:
            self._id, self._progressed = answer.door_command_id, time.monotonic()
