"""The driver: segments become trajectory goals, and topics become measurements."""

import importlib
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np

from drivers.interface import (
    Capabilities,
    Capability,
    Check,
    Driver,
    DriverError,
    FaultKind,
    Hand,
    Measurement,
    Segment,
    SkillStatus,
    Tolerances,
)
from drivers.joints import Joints
from drivers.registry import BUNDLED, DriverUnavailable
from drivers.ros2.arm import FOLLOW
from drivers.ros2.cabinet import STATE
from drivers.ros2.cell import Cell
from drivers.ros2.link import Link, ros_type
from drivers.ros2.native import NativeSkill, request_of
from drivers.ros2.settings import Settings, misfits
from drivers.settings import Problem, Reader
from drivers.watchdog import Watchdog
from planner.model.facts import Action, Fact
from planner.model.plan import Grip, Step
from planner.model.pose import Array, Pose
from planner.model.project import Project
from planner.model.skill import PolicyKind
from planner.motion.kinematics import servo

POLL = 0.008
"""Seconds between polls while waiting."""
LISTENING = 0.3
"""Seconds of messages from which the clocks are first judged."""
PARTING = 1.0
"""Seconds for which closing waits to hear that its stop has arrived."""


class Ros2Driver(Driver):
    def __init__(self, project: Project, settings: Mapping[str, Any]) -> None:
        """Raises `InputError` if ROS is missing, or the settings are wrong."""
        super().__init__(project, settings)
        try:
            importlib.import_module("rclpy.node")
            ros_type(FOLLOW)
        except ImportError as error:
            raise DriverUnavailable("ros2", f"{BUNDLED['ros2'].missing[:-1]} ({error.name} did not load).") from error
        reader = Reader("ros2", project, settings)
        self._own = own = reader.read(Settings)
        reader.refuse(misfits(project, own) or _type_problems(project, own))
        self.period, self.horizon = own.period, max(4 * own.period, 0.2)
        self.tolerances = Tolerances(tracking=(own.tracking, own.tracking), age=own.stale_after)
        self._joints = Joints(project.robot, self.tolerances)
        self._connection: tuple[Cell, Watchdog] | None = None
        self._native: NativeSkill | None = None
        self._closing: dict[str, bool | None] = {}
        """Each gripper's last command, which outlasts a connection as the grip does."""

    @property
    def capabilities(self) -> Capabilities:
        """Compliance and force count only if every arm has them, so that a plan is refused before it starts."""
        arms = self._own.arms.values()
        offered = {
            Capability.TRAJECTORY: True,
            Capability.GRIPPER: any(arm.gripper for arm in arms),
            Capability.COMPLIANCE: self._connection and all(it.yields is not False for it in self._cell.arms.values()),
            Capability.FORCE: all(arm.wrench for arm in arms),
        }
        return Capabilities(frozenset(kind for kind, has in offered.items() if has), frozenset(self._own.skills))

    def connect(self) -> None:
        self.close()
        own, state = self._own, self.project.state
        for name in (name for name, arm in own.arms.items() if arm.open_loop_stiffness):
            servo(state.robot, name, state.q, state.pose(name))  # loaded now, since later that would delay Stop
        with ExitStack() as undo:
            link = Link("console", own.namespace, own.domain_id)
            undo.callback(link.close)
            cell = Cell(link, self.project, own, self._joints)
            if not link.until(lambda: not cell.missing(), own.connect_within):
                raise DriverError(FaultKind.LINK, f"In ROS domain {link.domain_id}, {'; '.join(cell.missing())}.")
            watchdog = Watchdog(
                "drivers.ros2.canceller:canceller",
                own.model_dump(mode="json"),
                timeout=own.watchdog_after,
                ready_within=own.connect_within + 20,
            )
            undo.pop_all()
        self._connection = cell, watchdog
        for name, gripper in cell.grippers.items():
            gripper.closing = self._closing.get(name)
        link.until(lambda: False, LISTENING)

    def close(self) -> None:
        if self._connection is None:
            return
        cell, watchdog = self._connection
        try:
            cell.link.poll()
            if cell.moving or any(it.busy for it in cell.grippers.values()):
                self.stop()
            cell.link.until(lambda: _stop_has_arrived(cell, watchdog), PARTING)
        finally:
            self._closing = {name: gripper.closing for name, gripper in cell.grippers.items()}
            self._connection = self._native = None
            watchdog.close()
            cell.link.close()

    def preflight(self) -> tuple[Check, ...]:
        return tuple(self._cell.checks())

    def wait(self, seconds: float, wake: threading.Event) -> None:
        """A goal's result can be asked for only once its acceptance is read, and must be in before the next goal."""
        deadline = self.now() + seconds
        while (left := deadline - self.now()) > 0 and not wake.wait(min(left, POLL)):
            if self._connection:
                self._cell.link.poll()

    def measure(self) -> Measurement:
        (cell, watchdog), (q, velocities) = self._connected, self._polled()
        fired, fault = watchdog.feed(resting=not cell.moving), cell.fault()
        link_poses = self.project.robot.link_poses(q)
        hands = {}
        for name, arm in cell.arms.items():
            sensor, gripper = cell.sensors.get(name), cell.grippers.get(name)
            force = sensor.force(self._of(link_poses, sensor.settings.link)) if sensor else None
            q[arm.columns] = arm.deflected(q, force)
            hands[name] = Hand(force, gripper.holding, gripper.busy) if gripper else Hand(force)
        taken = min(arm.states.taken for arm in cell.arms.values())
        poses = cell.perception.poses(taken, link_poses, (arm.states.clock.offset for arm in cell.arms.values()))
        now = self.now()
        return Measurement(
            now, now - cell.taken, q, velocities, hands, poses, cell.perception.travels(), fired or fault
        )

    def send(self, segment: Segment) -> None:
        """No arm is sent its part unless all can be. Each goal is stamped with the same moment, on its own clock."""
        cell, now = self._sound(), self.now()
        curves = [(arm, arm.shape(segment, now)) for arm in cell.arms.values()]
        for arm, curve in curves:
            if curve is not None:
                arm.follow(curve, arm.name in segment.stiffness)

    def grip(self, grip: Grip) -> None:
        if grip.arm not in self._cell.grippers:
            raise DriverError(FaultKind.REJECTED, f"'{grip.arm}' has no gripper.")
        self._sound().grippers[grip.arm].grip(grip.close)

    def start_native(self, name: str, step: Step, options: Mapping[str, Any]) -> None:
        if name not in self._own.skills:
            super().start_native(name, step, options)
        cell, bind = self._sound(), partial(self.project.skills[step.action.skill].bind, step.action)
        try:
            request = request_of(self._own.skills[name], options, bind)
        except ValueError as error:
            raise DriverError(FaultKind.REJECTED, f"The native skill '{name}' cannot start: {error}.") from None
        for arm in cell.arms.values():
            arm.forget()
        for grip in (motion.grip for motion in step.policy):
            if grip and grip.arm in cell.grippers:  # the skill works them, so what they were last told is unknown
                cell.grippers[grip.arm].closing = None
        self._native = cell.skills[name]
        self._native.start(request)

    def native_status(self) -> SkillStatus:
        return self._native.status() if self._native else super().native_status()

    def stop(self) -> None:
        cell = self._cell
        for skill in cell.skills.values():
            skill.stop()
        cell.link.poll()
        for name, arm in cell.arms.items():
            arm.stop(sound=cell.lost(name) is None and arm.fault() is None)
        for gripper in cell.grippers.values():
            gripper.stop()

    def observe(self, fact: Fact) -> bool | None:
        self._cell.link.poll()
        return self._cell.perception.fact(fact)

    def policy_started(self, action: Action) -> None:
        link_poses = self.project.robot.link_poses(self._polled()[0])
        for sensor in self._cell.sensors.values():
            sensor.tare(self._of(link_poses, sensor.settings.link))

    @property
    def _connected(self) -> tuple[Cell, Watchdog]:
        if self._connection is None:
            raise DriverError(FaultKind.LINK, "ROS is not connected.")
        return self._connection

    @property
    def _cell(self) -> Cell:
        return self._connected[0]

    def _sound(self) -> Cell:
        """For a command: it arms the watchdog, and polls, lest an arm that another has just taken be taken back."""
        cell, watchdog = self._connected
        cell.link.poll()
        if fault := watchdog.feed() or cell.fault():
            raise DriverError(fault.kind, fault.message)
        return cell

    def _polled(self) -> tuple[Array, Array]:
        cell, robot = self._cell, self.project.robot
        cell.link.poll()
        q, velocities = np.zeros(len(robot.variables)), np.zeros(len(robot.variables))
        for arm in cell.arms.values():
            q[arm.columns], velocities[arm.columns] = arm.states.q, arm.states.velocities
        for gripper in cell.grippers.values():
            column = robot.variable_index[gripper.model.joint]
            q[column], velocities[column] = gripper.position, gripper.velocity
        return q, velocities

    def _of(self, link_poses: Pose, link: str) -> Pose:
        return link_poses[self.project.robot.link_index[link]]


def _stop_has_arrived(cell: Cell, watchdog: Watchdog) -> bool:
    watchdog.feed()
    cell.fault()  # a brake that is rejected becomes a cancel
    return not cell.stopping


def _type_problems(project: Project, settings: Settings) -> Iterator[Problem]:
    """Types that this ROS lacks, and fields that a native skill's type lacks."""
    kinds = {f"arms.{name}.state": STATE for name, arm in settings.arms.items() if arm.state}
    for name, arm in settings.arms.items():
        if arm.gripper:
            kinds[f"arms.{name}.gripper.type"] = f"control_msgs/action/{arm.gripper.type}"
    kinds |= {f"skills.{name}.type": skill.type for name, skill in settings.skills.items()}
    for key, kind in kinds.items():
        try:
            ros_type(kind)
        except ImportError:
            yield key, f"this ROS has no {kind}; source the workspace that builds it"
            return
    for skill in project.skills.values():
        if skill.policy.kind is PolicyKind.NATIVE and (own := settings.skills.get(skill.policy.source)):
            try:
                request_of(own, skill.policy.options, partial(_parameter, skill.parameters))
            except ValueError as error:
                yield f"skills.{skill.policy.source}.fields", f"for the skill '{skill.name}', {error}"


def _parameter(parameters: tuple[str, ...], term: str) -> str:
    if term.partition("/")[0] not in parameters:
        raise ValueError(f"there is no parameter {term}; there are: {', '.join(parameters) or 'none'}")
    return term
