"""One arm's joint_trajectory_controller."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivers.interface import DriverError, Fault, FaultKind, Segment
from drivers.joints import Joints
from drivers.ros2.action import Action, Goal, Status
from drivers.ros2.cabinet import Cabinet
from drivers.ros2.curves import SPACING, Curve, braking, joined
from drivers.ros2.link import Link, ros_type, set_seconds
from drivers.ros2.settings import ArmSettings
from drivers.ros2.states import JointStates
from planner.model.pose import Array, translation
from planner.motion.kinematics import servo

FOLLOW = "control_msgs/action/FollowJointTrajectory"
VIOLATED = {-4: "strayed from its path", -5: "did not arrive"}
"""By the result's error code."""
UNCHECKED = -1.0
YIELDED = 0.5
"""Radians by which a joint that yields may be from its spring's rest point."""
REMEMBERED = 1.0
"""Seconds after its end for which a command is taken to be the controller's still. Later, another may have moved it."""
SLEW = 0.002
"""During a motion the controller's clock is followed by this many seconds a second."""
OVERSPEED = 1.02
REPLACED = 200
"""Goals that are still listened for after they were replaced."""


class ArmController:
    def __init__(self, link: Link, name: str, settings: ArmSettings, joints: Joints) -> None:
        self.name, self.settings, self._joints = name, settings, joints
        self.own = joints.robot.arms[name].joints
        self.columns = joints.robot.indices(self.own)
        self.states = JointStates(link, settings.joint_states, settings.joints or self.own)
        self.cabinet = Cabinet(link, name, settings.state) if settings.state else None
        self.action = Action(link, settings.trajectory, ros_type(FOLLOW))
        self._point = ros_type("trajectory_msgs/msg/JointTrajectoryPoint")
        self._tolerance = ros_type("control_msgs/msg/JointTolerance")
        self._goals: list[Goal] = []
        """Those whose end is still to be judged. The last is the one in force."""
        self._brake: Goal | None = None
        self._curve: Curve | None = None
        self._offset = 0.0
        self._yielding = False
        self._deflection = np.zeros(len(self.own))
        self._fault: Fault | None = None

    @property
    def yields(self) -> bool | None:
        """None where only the operator can tell."""
        return self.cabinet.yields if self.cabinet else self.settings.impedance

    @property
    def commanded(self) -> Curve | None:
        return self._curve if self._curve and time.monotonic() < self._curve.times[-1] + REMEMBERED else None

    @property
    def moving(self) -> bool:
        return self._curve is not None and time.monotonic() < self._curve.times[-1]

    @property
    def stopping(self) -> bool:
        return bool(self.action.cancelling or (self._brake and self._brake.status is Status.SENT))

    def deflected(self, q: Array, force: Array | None) -> Array:
        """This arm's true joints. An arm in open loop reports its spring's rest point, so the force has to tell how far
        the spring is stretched. Without that, neither a stop nor the end of a segment would unload it."""
        stiffness, robot = self.settings.open_loop_stiffness, self._joints.robot
        self._deflection = np.zeros(len(self.own))
        sprung = self._yielding and self.commanded and (self.cabinet is None or self.cabinet.cartesian)
        if stiffness and sprung and force is not None and force.any():
            world_tform_tool = translation(force / stiffness) @ robot.tool_pose(self.name, q)
            self._deflection = (servo(robot, self.name, q, world_tform_tool) - q)[self.columns]
        return self.states.q + self._deflection

    def shape(self, segment: Segment, now: float) -> Curve | None:
        """This arm's part of a segment from now on, if any. Raises `DriverError` for what it must not be sent."""
        trajectory, joints, columns = segment.trajectory, self._joints, self.columns
        moved = np.isin(self.own, trajectory.joints)
        if not moved.any():
            return None
        if self.name in segment.stiffness and self.yields is False:
            raise DriverError(FaultKind.REJECTED, f"'{self.name}' is stiff, and this skill needs it in impedance mode.")
        measured = self.states.q
        commanded = self.commanded or Curve(np.array([now]), measured[None], np.zeros((1, len(columns))))
        positions = np.where(moved, trajectory.positions[:, columns], commanded.positions[-1])
        velocities = trajectory.velocities[:, columns] * moved
        lower, upper = np.minimum(joints.lower[columns], measured), np.maximum(joints.upper[columns], measured)
        self._refuse((positions < lower - 1e-6) | (positions > upper + 1e-6), "a position beyond its limits")
        jump = np.abs(positions[0] - [commanded.at(segment.start)[0], measured]).min(0, keepdims=True)
        reach = YIELDED if segment.stiffness else joints.tolerances.tracking[0]
        self._refuse(jump > reach, "a motion that starts away from where it is")
        wanted = Curve(segment.start + trajectory.times, positions, velocities)
        curve = joined(wanted, now, *commanded.at(now), joints.acceleration[columns])
        speeds = np.vstack([curve.velocities, np.diff(curve.positions, axis=0) / SPACING])
        self._refuse(np.abs(speeds) > OVERSPEED * joints.speed[columns], "a speed beyond its limit")
        return curve

    def follow(self, curve: Curve, yielding: bool) -> None:
        self._goals.append(self._send(curve, yielding))
        self._brake, self._yielding = None, yielding

    def stop(self, sound: bool) -> None:
        """Brake along the way that it is going. A cancel would hold at once, so it is kept for when that cannot be."""
        now, ours = time.monotonic(), self._fault is None and self.commanded
        if sound and ours:
            q, acceleration = self.states.q + self._deflection, self._joints.acceleration[self.columns]
            curve = braking(ours, now, q, self.states.velocities, acceleration)
            self._brake = self._send(curve, yielding=True)
        else:
            self._cancel()
        self._goals, self._fault = [], None

    def forget(self) -> None:
        """Something else is about to move the arm."""
        self._goals, self._brake, self._curve = [], None, None

    def fault(self) -> Fault | None:
        """What has become of the goals. It lasts until `stop`."""
        patience = self._joints.tolerances.age
        if self._brake and (self._brake.status is Status.REJECTED or self._brake.unanswered(patience)):
            self._cancel()
        for goal in self._goals:
            self._fault = self._fault or self._judge(goal, patience)
        self._goals[:-1] = [goal for goal in self._goals[:-1] if goal.open][-REPLACED:]
        if self._fault is None and self.moving and abs(jump := self.states.clock.offset - self._offset) > patience:
            self._fault = Fault(FaultKind.HARDWARE, f"The clock of '{self.name}' jumped by {jump:+.1f} s in a motion.")
        return self._fault

    def _refuse(self, wrong: NDArray[np.bool_], what: str) -> None:
        if wrong.any():
            raise DriverError(FaultKind.REJECTED, f"Joint '{self.own[wrong.any(0).argmax()]}' was given {what}.")

    def _judge(self, goal: Goal, patience: float) -> Fault | None:
        who = f"The controller of '{self.name}'"
        if goal.unanswered(patience):
            return Fault(FaultKind.LINK, f"{who} does not answer on {self.action.name}.")
        if goal.status is Status.REJECTED:
            why = f"It may be inactive, or its joints may not be {', '.join(self.states.names)}; its log says why."
            return Fault(FaultKind.REJECTED, f"{who} rejected the motion. {why}")
        if goal.status is Status.ABORTED and goal.result.error_code in VIOLATED:
            return Fault(FaultKind.REJECTED, f"{who} gave up, since the arm {VIOLATED[goal.result.error_code]}.")
        # A goal that we have replaced ends as aborted on Jazzy, and as cancelled on Humble.
        if goal is self._goals[-1] and not goal.open and goal.status is not Status.SUCCEEDED:
            said = f': "{goal.result.error_string}"' if goal.result.error_string else "."
            return Fault(FaultKind.LEASE, f"Another program has taken or stopped the controller of '{self.name}'{said}")
        return None

    def _cancel(self) -> None:
        self.action.cancel()
        for goal in (*self._goals, self._brake):
            if goal and goal.status is Status.SENT:
                goal.unwanted = True
        self._brake = self._curve = None

    def _send(self, curve: Curve, yielding: bool) -> Goal:
        """The stamp is never in the future: until then, the controller would steer from the measured position."""
        start, offset = float(curve.times[0]), self.states.clock.offset
        if self._curve is not None and self.moving:
            most = SLEW * abs(start - self._curve.times[0])
            offset = float(np.clip(offset, self._offset - most, self._offset + most))
        content = self.action.kind.Goal()
        content.trajectory.joint_names = list(self.states.names)
        set_seconds(content.trajectory.header.stamp, start + offset)
        positions = np.clip(curve.positions, self._joints.lower[self.columns], self._joints.upper[self.columns])
        for moment, position, velocity in zip(curve.times, positions.tolist(), curve.velocities.tolist(), strict=True):
            point = self._point(positions=position, velocities=velocity)
            set_seconds(point.time_from_start, float(moment) - start)
            content.trajectory.points.append(point)
        # Wider than the guard's, which gives the better message. These are for when the console is gone.
        tolerances = self._joints.tolerances
        path = max(1.5 * tolerances.tracking[0], YIELDED if yielding else 0.0)
        content.path_tolerance = self._within(path)
        content.goal_tolerance = self._within(path if yielding else 3 * tolerances.arrival[0])
        set_seconds(content.goal_time_tolerance, tolerances.settling + 0.5)
        self._curve, self._offset = curve, offset
        return self.action.send(content)

    def _within(self, radians: float) -> list[Any]:
        return [
            self._tolerance(name=name, position=radians, velocity=UNCHECKED, acceleration=UNCHECKED)
            for name in self.states.names
        ]
