"""A robot's arms and grippers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from planner.formats.place import Place
from planner.formats.report import quoted
from planner.formats.sections import MOST_RADIANS, Number, Positive, Section, Text
from planner.model.diagnostics import InputError
from planner.model.plan import BASE
from planner.model.pose import Array, apply, invert
from planner.model.robot import Arm, Gripper, JointKind, Robot
from planner.model.scene import WORLD
from planner.model.skill import HAND

RESERVED = (WORLD, HAND, BASE)
WIDEST = 1.0
"""Metres. A wider gripper was measured in other units."""


class GripperSection(Section):
    joint: Text
    open: Number
    closed: Number
    width: Positive
    """Metres between the open fingers."""


class ArmSection(Section):
    tool: Text
    """A link whose z axis points out of the hand, and whose y axis is across the grip."""
    joints: tuple[Text, ...] | None = None
    """From the shoulder outwards. By default every joint between the root and the tool."""
    home: tuple[Number, ...] | None = None
    speeds: tuple[Positive, ...] | None = None
    """In place of the URDF's limits."""
    accelerations: tuple[Positive, ...] | None = None
    gripper: GripperSection | None = None
    """With none, the arm holds things with its bare flange."""


def with_arms(robot: Robot, sections: Mapping[str, ArmSection], at: Place) -> Robot:
    arms: dict[str, Arm] = {}
    joints = {joint.name: joint for joint in robot.joints}
    for name, here in at.entries():
        with at.report.gathering():
            section = sections[name]
            if name in RESERVED:
                raise here.refusal(f"{name!r} has a meaning of its own; give the arm another name")
            arms[name] = arm = _arm(name, section, robot, here)
            for joint, speed in zip(arm.joints, section.speeds or (), strict=False):
                joints[joint] = replace(joints[joint], velocity=speed)
            for joint, acceleration in zip(arm.joints, section.accelerations or (), strict=False):
                joints[joint] = replace(joints[joint], acceleration=acceleration)
    if len(arms) < len(sections):
        raise InputError(())
    if not arms and robot.base is None:
        raise at.refusal("a robot needs an arm or a base; declare one as arms: {arm: {tool: LINK}}")
    return replace(robot, joints=tuple(joints.values()), arms=arms)


def _arm(name: str, section: ArmSection, robot: Robot, at: Place) -> Arm:
    known = [at["tool"].known(section.tool, robot.link_index, "link")]
    known += [_is_variable(joint, robot, at["joints"][i]) for i, joint in enumerate(section.joints or ())]
    if section.gripper:
        known.append(_is_variable(section.gripper.joint, robot, at["gripper"]["joint"]))
    if not all(known):
        raise InputError(())
    chain = _chain(robot, section.tool)
    joints = section.joints or chain
    if not chain:
        raise at["tool"].refusal(f"no joint moves {quoted(section.tool)}; name a link at the end of the arm")
    if joints != tuple(joint for joint in chain if joint in joints):
        raise at["joints"].refusal(f"list joints that carry the tool, once each, in this order: {', '.join(chain)}")
    for key in ("home", "speeds", "accelerations"):
        if (values := getattr(section, key)) is not None and len(values) != len(joints):
            raise at[key].refusal(f"has {len(values)} values for {len(joints)} joints: {', '.join(joints)}")
    given = zip(joints, section.home or (), strict=False)
    home = [check_value(robot, joint, value, at["home"]) for joint, value in given]
    gripper = _gripper(section.gripper, robot, chain, at["gripper"]) if section.gripper else None
    if gripper:
        _check_fingers(gripper, robot, section.tool, at)
    return Arm(name, joints, section.tool, tuple(home or default_start(robot)[robot.indices(joints)].tolist()), gripper)


def _gripper(section: GripperSection, robot: Robot, chain: tuple[str, ...], at: Place) -> Gripper:
    if section.joint in chain:
        raise at["joint"].refusal(f"{quoted(section.joint)} moves the tool itself; choose a tool link on the palm")
    if section.open == section.closed:
        raise at.refusal("open and closed must differ")
    opened, closed = (check_value(robot, section.joint, getattr(section, key), at[key]) for key in ("open", "closed"))
    return Gripper(section.joint, opened, closed, section.width)


def _check_fingers(gripper: Gripper, robot: Robot, tool: str, at: Place) -> None:
    """What a project says of a hand is easy to get wrong, and would otherwise show only as a grasp that fails."""
    if gripper.width > WIDEST:
        at["gripper"]["width"].warn(f"{gripper.width:g} m is very wide for a gripper; lengths are in metres")
    q = np.tile(default_start(robot), (2, 1))
    q[:, robot.variable_index[gripper.joint]] = gripper.open, gripper.closed
    poses = robot.link_poses(q)
    tool_tform_links = invert(poses[0, robot.link_index[tool]]) @ poses
    centres = [
        apply(tool_tform_links[:, index], np.concatenate([geom.corners for geom in geoms])).mean(1)
        for index in map(robot.link_index.__getitem__, robot.moved_by([gripper.joint]))
        if (geoms := robot.links[index].collisions)
    ]
    if len(centres) < 2:  # With one moving jaw, the shapes do not tell.
        return
    opened, closed = np.ptp(centres, axis=0)
    if abs(opened[0] - closed[0]) > 2 * abs(opened[1] - closed[1]) + 1e-3:
        at["tool"].warn(
            f"the fingers close along the x axis of {quoted(tool)}, and a tool's y axis must be across the grip"
        )
    elif opened[1] < closed[1] - 1e-3:
        at["gripper"].warn("the fingers are wider apart at 'closed' than at 'open'; are the two swapped?")
    elif np.array(centres)[:, 0, 2].max() > gripper.width / 4:
        at["tool"].warn(f"the fingers lie beyond {quoted(tool)}; a tool is between the fingertips, with z pointing out")


def _is_variable(name: str, robot: Robot, at: Place) -> bool:
    joint = next((joint for joint in robot.joints if joint.name == name), None)
    if joint and joint.mimic:
        at.error(f"{quoted(name)} only mimics {quoted(joint.mimic.joint)}; name that joint")
        return False
    return at.known(name, robot.variable_index, "moving joint")


def _chain(robot: Robot, link: str) -> tuple[str, ...]:
    """The variables that carry a link, from the root outwards, without a mobile base's."""
    names: list[str] = []
    while index := robot.link_index[link]:
        joint = robot.joints[index - 1]
        if joint.kind is not JointKind.FIXED and not (robot.base and joint.name in robot.base.joints):
            names.append(joint.mimic.joint if joint.mimic else joint.name)
        link = joint.parent
    return tuple(dict.fromkeys(reversed(names)))


def check_value(robot: Robot, name: str, value: float, at: Place) -> float:
    """The value, which must be within the joint's limits but for rounding."""
    joint = robot.variables[robot.variable_index[name]]
    within = min(max(value, joint.lower), joint.upper)
    if abs(within - value) > 1e-4:
        hint = "; angles are in radians" if joint.kind is JointKind.REVOLUTE and abs(value) > MOST_RADIANS else ""
        at.error(f"{value:g} is outside the limits of {quoted(name)}, {joint.lower:g} to {joint.upper:g}{hint}")
    return within


def default_start(robot: Robot) -> Array:
    """Arms at home, grippers open, and every other joint as near zero as it goes."""
    q = np.array([min(max(0.0, joint.lower), joint.upper) for joint in robot.variables])
    for arm in robot.arms.values():
        q[robot.indices(arm.joints)] = arm.home
        if arm.gripper:
            q[robot.variable_index[arm.gripper.joint]] = arm.gripper.open
    return q
