"""One connection to everything that the settings name, and the preflight list of it."""

import time
from collections.abc import Iterator

from drivers.interface import Check, Fault, FaultKind
from drivers.joints import Joints
from drivers.ros2.action import Action
from drivers.ros2.arm import ArmController
from drivers.ros2.gripper import GripperController
from drivers.ros2.link import Link
from drivers.ros2.native import NativeSkill
from drivers.ros2.perception import Perception
from drivers.ros2.settings import Settings
from drivers.ros2.wrench import ForceSensor
from planner.model.project import Project


class Cell:
    def __init__(self, link: Link, project: Project, settings: Settings, joints: Joints) -> None:
        self.link, self._patience = link, settings.stale_after
        arms, patience = settings.arms.items(), settings.stale_after
        self.arms = {name: ArmController(link, name, own, joints) for name, own in arms}
        self.grippers = {
            name: GripperController(link, project.robot.arms[name], own, patience) for name, own in arms if own.gripper
        }
        self.sensors = {name: ForceSensor(link, own.wrench, patience) for name, own in arms if own.wrench}
        self.skills = {name: NativeSkill(link, name, own, patience) for name, own in settings.skills.items()}
        self.perception = Perception(link, project, settings)
        self.states = [(name, it.states) for parts in (self.arms, self.grippers) for name, it in parts.items()]
        self.actions: list[Action] = [it.action for parts in (self.arms, self.grippers) for it in parts.values()]

    @property
    def taken(self) -> float:
        """When the oldest of the joint values was read."""
        return min(states.taken for _, states in self.states)

    @property
    def moving(self) -> bool:
        """Whether an arm or a skill is carrying out a command of ours."""
        return any(it.moving for it in self.arms.values()) or any(it.running for it in self.skills.values())

    @property
    def stopping(self) -> bool:
        """Whether a stop has yet to be heard."""
        waiting = any(it.stopping for it in self.arms.values()) or any(it.cancelling for it in self.actions)
        return waiting or any(it.running for it in self.skills.values())

    def missing(self) -> list[str]:
        """What it cannot be driven without, and has not found."""
        cabinets = [arm.cabinet for arm in self.arms.values() if arm.cabinet]
        return [
            *dict.fromkeys(states.lack for _, states in self.states if not states.heard),
            *(f"nothing is heard on {it.topic}" for it in cabinets if it.state is None),
            *(f"nothing is heard on {it.topic}" for it in self.sensors.values() if not it.fresh),
            *self._unserved(),
        ]

    def lost(self, arm: str) -> Fault | None:
        """Why this arm's state cannot be relied on, or its cabinet takes no commands."""
        cabinet = self.arms[arm].cabinet
        said = cabinet.fault(self._patience) if cabinet else None
        if said is not None and said.kind is not FaultKind.LINK:
            return said
        for name, states in self.states:
            if name == arm and time.monotonic() - states.taken > self._patience:
                return Fault(FaultKind.LINK, f"The state of '{arm}' is lost: {states.lack}.")
        return said

    def fault(self) -> Fault | None:
        """Also follows up what was sent, so it is called after each poll."""
        for skill in self.skills.values():
            skill.insist()
        faults = [self.lost(name) for name in self.arms]
        faults += [part.fault() for parts in (self.arms, self.grippers) for part in parts.values()]
        faults += [
            Fault(FaultKind.HARDWARE, f"The force on '{name}' is no longer heard on {sensor.topic}.")
            for name, sensor in self.sensors.items()
            if not sensor.fresh
        ]
        return next(filter(None, faults), None)

    def checks(self) -> Iterator[Check]:
        twins = [f"{it.servers} servers answer to {it.name}" for it in self.actions if it.servers > 1]
        wrong = "; ".join([*self._unserved(), *twins])
        yield Check("Controllers", not wrong, wrong or f"All are found, in ROS domain {self.link.domain_id}")
        for name, arm in self.arms.items():
            if arm.cabinet:
                fault = arm.cabinet.fault(self._patience)
                yield Check(f"Cabinet of {name}", fault is None, fault.message if fault else arm.cabinet.summary)
            yield _control_mode(arm)
        for name, sensor in self.sensors.items():
            yield Check(f"Force on {name}", sensor.fresh, f"{'Heard' if sensor.fresh else 'Nothing'} on {sensor.topic}")
        skews = (f"{name} {arm.states.clock.skew:+.2f} s" for name, arm in self.arms.items())
        yield Check("Clocks", True, f"Allowed for: {', '.join(skews)}")
        yield self.perception.check()
        for name, skill in self.skills.items():
            if skill.defiant:
                yield Check(f"Skill {name}", False, "It was stopped, and has not ended, so it may still move an arm.")
            elif not skill.stoppable:
                yield Check(f"Skill {name}", None, "Its service has no `stop`, so keep the emergency stop in hand.")

    def _unserved(self) -> list[str]:
        skills = self.skills.values()
        servers = [*self.actions, *(it.server for it in skills), *(it.stopper for it in skills if it.stopper)]
        return [f"nothing serves {server.name}" for server in servers if not server.ready]


def _control_mode(arm: ArmController) -> Check:
    """A stiff arm passes, since it can still move freely. The list's line on capabilities names what it cannot do."""
    name = f"Control mode of {arm.name}"
    if arm.yields is False:
        mode = arm.cabinet.mode if arm.cabinet else "position control"
        return Check(name, True, f"In {mode}: the arm is stiff, so contact skills are refused")
    if arm.cabinet:
        return Check(name, True, f"In {arm.cabinet.mode}, at the stiffness that is set on the cabinet")
    return Check(name, None, "No topic gives it. Approve a contact skill only if the arm is in impedance mode.")
