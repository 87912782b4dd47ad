"""The robot from one boot to the next. Its caller holds the lock."""

import time
import uuid
from dataclasses import replace

import numpy as np
from bosdyn.api.arm_command_pb2 import NamedArmPositionsCommand
from bosdyn.api.basic_command_pb2 import RobotCommandFeedbackStatus as Status
from bosdyn.api.robot_command_pb2 import RobotCommandFeedback, RobotCommandResponse
from bosdyn.api.robot_state_pb2 import ManipulatorState

from drivers.sim.world import World
from planner.model.pose import pose
from tests.spot.standin import TABLET
from tests.spot.standin.doorway import PERIOD
from tests.spot.standin.leases import RESOURCES, Leases
from tests.spot.standin.limbs import READY, STOWED, Invalid, Limbs, seconds

Answer = RobotCommandResponse
MOST_DISTANT = 5.0
SLOW = 0.4
"""Seconds that powering on, standing up and sitting down each take."""
UNSTABLE = 500.0
"""Newtons a metre past which the arm shakes."""


class Spot:
    def __init__(
        self,
        project,
        *,
        skew=1000.0,
        standing=True,
        tablet=False,
        estop=True,
        joints=None,
        yaw=2.2,
        blind=False,
    ):
        q, state = project.state.q.copy(), project.state
        q[project.robot.indices(joints or {})] = list((joints or {}).values())
        self.project, self.skew, self.rng = project, skew, np.random.default_rng(0)
        self.world = World(replace(project, state=state.at(q)))
        self.frames = {"vision": pose((3.1, -7.4, -0.17), (0, 0, yaw)), "odom": pose((-1.3, 0.6, 0.4), (0, 0, -0.9))}
        """`frame_tform_world`. The robot booted somewhere else."""
        self.limbs, self.leases = Limbs(self.world, self.clock, self.frames), Leases()
        self.clock_id, self.trips, self.tokens = uuid.uuid4().hex, {}, set()
        self.powered, self.posture = standing, "standing" if standing else "sitting"
        self.tablet, self.estop_held, self.blind = tablet, estop, blind
        if tablet:
            self.leases.grant(TABLET)
        self.battery, self.system_faults, self.seen = 80.0, {}, {}
        self.estopped = self.fallen = self.dropped = self.refusing = self.shaking = self.stalled = False
        self.halted = self.offline = self.before_5_2 = False
        self.frozen = self.missing_joint = self.door = None
        self.delay = 0.0
        self.carry = ManipulatorState.CARRY_STATE_NOT_CARRIABLE
        self.commands, self.count = dict.fromkeys(RESOURCES, (0, "")), 0
        """The id and the kind of what each part of the robot is doing."""
        self.log, self.pressed = [], []
        self.moved_at = self.expires = 0.0
        self._due, self._origin = [], time.monotonic()

    @property
    def hand(self):
        return self.world.hands[self.limbs.name]

    def clock(self):
        return time.time() + self.skew

    def note(self, what):
        self.log.append((time.monotonic(), what))

    def later(self, **changes):
        self._due.append((max([self.world.time, *(when for when, _ in self._due)]) + SLOW, changes))

    def catch_up(self):
        """The world runs by the wall clock, however late this is called."""
        world = self.world
        while (behind := time.monotonic() - self._origin - world.time) >= 0.008:
            if self.door and self.door.steering and not self.halted:
                if behind < PERIOD:
                    break
                self.door.pushing.steer(PERIOD)
            world.advance(min(behind, PERIOD))
            if np.abs(world.velocities[[*self.limbs.arm, *self.limbs.base]]).max() > 0.05:
                self.moved_at = self._origin + world.time
            if self.limbs.stiffness:
                self.pressed.append(world.forces[self.limbs.name].tolist())
        while self._due and self._due[0][0] <= world.time:
            vars(self).update(self._due.pop(0)[1])
        if self.tablet:
            self.leases.retained = time.monotonic()
        if self.hand.held is None:
            self.carry = ManipulatorState.CARRY_STATE_NOT_CARRIABLE
        was, self.halted = self.halted, self.leases.due("halt_robot")
        if self.halted and not was:  # the door skill is only suspended, and goes on if nothing replaces it
            self.note("keepalive halt")
            self.limbs.halt()
        if self.powered and not self._due and self.leases.due("controlled_motors_off"):
            self.note("keepalive motors off")
            self.sit(off=True)

    def halt(self):
        if self.door:
            self.door.overridden = True
        self.limbs.halt()

    def sit(self, off=False):
        self.halt()
        self.posture = "moving"
        self.later(posture="sitting", **({"powered": False} if off else {}))

    def cut(self):
        self.halt()
        self.dropped |= self.posture != "sitting"
        self.powered, self.posture, self._due = False, "sitting", []

    def refusal(self, clock_identifier):
        if clock_identifier is not None and not clock_identifier.startswith(self.clock_id):
            return Answer.STATUS_NO_TIMESYNC
        if not self.powered:
            return Answer.STATUS_NOT_POWERED_ON
        return Answer.STATUS_BEHAVIOR_FAULT if self.fallen else None

    def obey(self, command):
        """Gives a status. Raises `Invalid`."""
        if self.halted:
            raise Invalid("A keepalive policy holds the robot")
        if command.HasField("full_body_command"):
            kind = command.full_body_command.WhichOneof("command")
            if kind not in ("stop_request", "safe_power_off_request"):
                return Answer.STATUS_UNSUPPORTED
            self.halt() if kind == "stop_request" else self.sit(off=True)
            return self.begin(dict.fromkeys(("mobility", "arm"), kind))
        parts, limbs = command.synchronized_command, self.limbs
        legs, arm, fingers = parts.mobility_command, parts.arm_command, parts.gripper_command
        kinds = {name: it.WhichOneof("command") for name, it in zip(RESOURCES, (legs, arm, fingers), strict=True)}
        kinds = {name: kind for name, kind in kinds.items() if kind}
        if not kinds:
            raise Invalid("The command is empty")
        if self.refusing:
            raise Invalid("The robot was told to refuse this")
        if status := self._unfit(legs, arm, kinds):
            return status
        if self.door and not self.door.overridden:
            self.halt()
        arm_path, base_path, stiffness = limbs.arm_path, limbs.base_path, limbs.stiffness
        if kinds.get("arm") == "arm_joint_move_command":
            arm_path, stiffness = limbs.plan_joints(arm.arm_joint_move_command.trajectory), None
        elif kinds.get("arm") == "named_arm_position_command":
            named = arm.named_arm_position_command.position
            self.stalled = named == NamedArmPositionsCommand.POSITIONS_STOW and self.hand.held is not None
            goal = STOWED if named == NamedArmPositionsCommand.POSITIONS_STOW else READY
            arm_path, stiffness = limbs.braking(limbs.arm, 0.1) if self.stalled else limbs.plan_named(goal), None
        elif "arm" in kinds:
            spring = arm.arm_impedance_command
            arm_path, stiffness = limbs.plan_spring(spring), spring.diagonal_stiffness_matrix.values[0]
            if self.shaking or stiffness > UNSTABLE:
                self.shaking, arm_path, stiffness = True, limbs.braking(limbs.arm, 0.1), None
        if kinds.get("mobility") == "se2_trajectory_request":
            base_path, self.expires = limbs.plan_walk(legs), seconds(legs.se2_trajectory_request.end_time)
        elif "mobility" in kinds:
            base_path = limbs.braking(limbs.base, 0.2)
        limbs.arm_path, limbs.base_path, limbs.stiffness = arm_path, base_path, stiffness
        if kinds.get("mobility") == "stand_request" and self.posture != "standing":
            self.posture = "moving"
            self.later(posture="standing")
        elif kinds.get("mobility") == "sit_request":
            self.sit()
        if "gripper" in kinds:
            self._grip(fingers.claw_gripper_command.trajectory.points[-1].point)
        limbs.follow()
        return self.begin(kinds)

    def begin(self, kinds):
        self.count += 1
        self.commands |= {name: (self.count, kind) for name, kind in kinds.items()}
        self.note(" ".join(f"{name}:{kind}" for name, kind in kinds.items()))
        return Answer.STATUS_OK

    def feedback(self, number):
        feedback = RobotCommandFeedback()
        told = feedback.synchronized_feedback
        parts = (told.mobility_command_feedback, told.arm_command_feedback, told.gripper_command_feedback)
        for name, part in zip(RESOURCES, parts, strict=True):
            part.status = (
                Status.STATUS_PROCESSING if self.commands[name][0] == number else Status.STATUS_COMMAND_OVERRIDDEN
            )
        if self.commands["mobility"] == (number, "se2_trajectory_request"):
            walk = told.mobility_command_feedback.se2_trajectory_feedback
            over = self.world.time >= self.limbs.base_path.times[-1]
            walk.status = walk.STATUS_STOPPED if over else walk.STATUS_IN_PROGRESS  # blocked or not
            if over:
                walk.final_goal_status = (
                    walk.FINAL_GOAL_STATUS_BLOCKED if self.limbs.blocked else walk.FINAL_GOAL_STATUS_ACHIEVABLE
                )
            if self.clock() > self.expires:
                told.mobility_command_feedback.status = Status.STATUS_COMMAND_TIMED_OUT
        if self.commands["arm"] == (number, "named_arm_position_command"):
            named = told.arm_command_feedback.named_arm_position_feedback
            over = named.STATUS_STALLED_HOLDING_ITEM if self.stalled else named.STATUS_COMPLETE
            named.status = over if self.world.time > self.limbs.arm_path.times[-1] + 0.1 else named.STATUS_IN_PROGRESS
        if self.shaking:
            spring = told.arm_command_feedback.arm_impedance_feedback
            spring.status = spring.STATUS_TRAJECTORY_CANCELLED
        if self.commands["gripper"][0] == number:
            claw = told.gripper_command_feedback.claw_gripper_feedback
            still = claw.STATUS_APPLYING_FORCE if self.hand.held else claw.STATUS_AT_GOAL
            claw.status = claw.STATUS_IN_PROGRESS if self.hand.busy else still
        return feedback

    def _unfit(self, legs, arm, kinds):
        known = ("se2_trajectory_request", "stand_request", "sit_request", "stop_request", "claw_gripper_command")
        if set(kinds.values()) - {
            *known,
            "arm_joint_move_command",
            "arm_impedance_command",
            "named_arm_position_command",
        }:
            return Answer.STATUS_UNSUPPORTED
        if kinds.get("arm") == "arm_impedance_command" and arm.arm_impedance_command.root_frame_name not in (
            "body",
            *self.frames,
        ):
            return Answer.STATUS_UNKNOWN_FRAME
        if kinds.get("mobility") == "se2_trajectory_request":
            walk = legs.se2_trajectory_request
            if walk.se2_frame_name not in self.frames:
                return Answer.STATUS_UNKNOWN_FRAME
            if (left := seconds(walk.end_time) - self.clock()) <= 0:
                return Answer.STATUS_EXPIRED
            if left > MOST_DISTANT:
                return Answer.STATUS_TOO_DISTANT
        return None

    def _grip(self, position):
        servo, gripper = self.world.servo, self.limbs.model.gripper
        self.hand.grip(position > -0.01)
        if self.hand.busy:
            servo.target[servo.index[gripper.joint]] = position
