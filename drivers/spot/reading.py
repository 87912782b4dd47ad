"""One answer of the robot's state service, in our terms."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from bosdyn.api.robot_state_pb2 import BehaviorState, PowerState
from bosdyn.client import frame_helpers as frames

from drivers.interface import DriverError, FaultKind
from drivers.spot.geometry import between, vector_of
from planner.model.pose import Array, Pose


@dataclass(frozen=True, eq=False)
class Reading:
    """`fixed` is the inertial frame that the settings name. It begins wherever the robot booted."""

    taken: float
    """When the robot took it, on our monotonic clock."""
    state: Any
    """The `RobotState`."""
    joints: dict[str, tuple[float, float]]
    """Position and velocity, by the robot's own names."""
    fixed_tform_body: Pose
    floor: float
    """The height of the ground under the robot."""
    velocity: Array
    """The body's: along the fixed frame's x and y, and about its z."""
    body_tform_wrist: Pose
    force: Array
    """On the hand, along the fixed frame's axes."""

    @property
    def powered(self) -> bool:
        return bool(self.state.power_state.motor_power_state == PowerState.MOTOR_POWER_STATE_ON)

    @property
    def standing(self) -> bool:
        upright = (BehaviorState.STATE_STANDING, BehaviorState.STATE_STEPPING)
        return self.powered and self.state.behavior_state.state in upright

    @property
    def speed(self) -> float:
        """Of the body or of the arm's joints, whichever is greater."""
        arm = (velocity for name, (_, velocity) in self.joints.items() if name.startswith("arm0."))
        return float(np.abs([*self.velocity, *arm]).max())

    @property
    def holding(self) -> bool:
        return bool(self.state.manipulator_state.is_gripper_holding_item)


def read(state: Any, age: float, frame: str) -> Reading:
    kinematics, hand = state.kinematic_state, state.manipulator_state
    if not state.HasField("manipulator_state"):
        raise DriverError(FaultKind.HARDWARE, "This Spot reports no arm, and the driver needs one.")

    def find(a: str, b: str) -> Pose:
        if (found := between(kinematics.transforms_snapshot, a, b)) is None:
            raise DriverError(FaultKind.HARDWARE, f"Spot's state does not place the frame '{b}' in '{a}'.")
        return found

    fixed_tform_body, body_tform_wrist = (
        find(frame, frames.BODY_FRAME_NAME),
        find(frames.BODY_FRAME_NAME, frames.WR1_FRAME_NAME),
    )
    velocity = getattr(kinematics, f"velocity_of_body_in_{frame}")
    newer = hand.HasField("estimated_end_effector_wrench_in_end_effector")
    in_hand = (
        hand.estimated_end_effector_wrench_in_end_effector.force if newer else hand.estimated_end_effector_force_in_hand
    )
    return Reading(
        time.monotonic() - age,
        state,
        {joint.name: (joint.position.value, joint.velocity.value) for joint in kinematics.joint_states},
        fixed_tform_body,
        float(find(frame, frames.GROUND_PLANE_FRAME_NAME)[2, 3]),
        np.array([velocity.linear.x, velocity.linear.y, velocity.angular.z]),
        body_tform_wrist,
        (fixed_tform_body @ body_tform_wrist)[:3, :3] @ vector_of(in_hand),  # the hand's axes are the wrist's
    )
