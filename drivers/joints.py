"""The joints that are driven, and how measurements of them are judged."""

import math

import numpy as np

from drivers.interface import Measurement, Tolerances
from planner.model.pose import Array
from planner.model.robot import JointKind, Robot
from planner.motion.timing import SLIDING_LIMITS, TURNING_LIMITS


class Joints:
    """Arrays have a value for every variable of the robot. Fingers and legs are not driven, and always pass."""

    def __init__(self, robot: Robot, tolerances: Tolerances) -> None:
        self.robot, self.tolerances = robot, tolerances
        variables = robot.variables
        idle = {arm.gripper.joint for arm in robot.arms.values() if arm.gripper}
        idle |= {name for leg in robot.base.legs for name in leg} if robot.base else set()
        self.driven = np.array([joint.name not in idle for joint in variables])
        self.of_base = np.array([robot.base is not None and joint.name in robot.base.joints for joint in variables])
        self.endless = np.array([joint.kind is JointKind.CONTINUOUS for joint in variables])
        self.lower, self.upper = np.array([(joint.lower, joint.upper) for joint in variables]).T
        given = np.array([(joint.velocity, joint.acceleration) for joint in variables])
        usual = [SLIDING_LIMITS if joint.kind is JointKind.PRISMATIC else TURNING_LIMITS for joint in variables]
        self.speed, self.acceleration = np.where((given > 0) & np.isfinite(given), given, usual).T

    def among(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Those that are driven."""
        return tuple(name for name in names if self.driven[self.robot.variable_index[name]])

    def whole_turns(self, q: Array, target: Array) -> Array:
        """What to add to `target` so that no endless joint is more than half a turn from `q`."""
        return self.endless * np.round((q - target) / math.tau) * math.tau

    def gap(self, q: Array, target: Array) -> Array:
        return (q - target - self.whole_turns(q, target)) * self.driven

    def beyond(self, errors: Array, tolerance: tuple[float, float]) -> int | None:
        """The index of the joint that is furthest past its tolerance, if any is."""
        excess = np.abs(errors) * self.driven / np.where(self.of_base, tolerance[1], tolerance[0])
        worst = int(excess.argmax())
        return None if excess[worst] <= 1 else worst

    def moving(self, measurement: Measurement) -> int | None:
        return self.beyond(measurement.velocities, self.tolerances.still)

    def describe(self, index: int, errors: Array, verb: str = "is") -> str:
        """Such as `Joint 'elbow' is 0.200 rad`."""
        joint = self.robot.variables[index]
        return f"Joint '{joint.name}' {verb} {abs(errors[index]):.3f} {joint.unit}"
