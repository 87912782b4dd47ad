"""The `robot` section: URDFs joined into one tree, with its arms, its base and its start."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from planner.formats.assets import Assets
from planner.formats.place import Place
from planner.formats.project.arms import ArmSection, check_value, default_start, with_arms
from planner.formats.project.folders import existing_file, local_name
from planner.formats.report import is_folder, quoted
from planner.formats.sections import Name, NotNegative, Number, Posed, Positive, Range, Section, Text, Triple
from planner.formats.urdf.robot import RobotFile, read_robot_file, rigid_bodies
from planner.model.diagnostics import InputError
from planner.model.pose import IDENTITY, Array, translation
from planner.model.robot import Base, Joint, JointKind, Link, Robot
from planner.model.scene import WORLD

BASE_JOINTS = ("base_x", "base_y", "base_yaw")


class PartSection(Posed):
    """One URDF, and where its root link is mounted."""

    urdf: Text
    """A URDF or xacro file, or bundled:NAME."""
    srdf: Text | None = None
    prefix: str = ""
    """Put before the name of each link and joint."""
    parent: Text | None = None
    """A link of an earlier part. By default the world, or the mobile base."""
    packages: dict[str, Text] = Field(default_factory=dict)
    """The folder of each ROS package that is not found by itself."""
    args: dict[str, Annotated[str, Field(json_schema_extra={"type": ["string", "number", "boolean"]})]] = Field(
        default_factory=dict
    )
    """xacro's arguments."""


class FloorSection(Section):
    x: Range
    y: Range


class BaseSection(Section):
    """A mobile base, which can move in any direction."""

    bounds: FloorSection
    """Where its centre may go."""
    height: NotNegative = 0.0
    """Of the root link."""
    start: Triple = (0.0, 0.0, 0.0)
    """x, y and yaw."""
    speed: Positive = 0.5
    turn_speed: Positive = 0.5
    acceleration: Positive = 0.6
    turn_acceleration: Positive = 1.0
    legs: tuple[tuple[Text, ...], ...] = ()
    """Each leg's joints, which move only for show."""


class RobotSection(Section):
    parts: Annotated[tuple[PartSection, ...], Field(min_length=1, max_length=32)]
    base: BaseSection | None = None
    arms: dict[Name, ArmSection] = Field(default_factory=dict)
    start: dict[str, Number] = Field(default_factory=dict)
    """Joints that start elsewhere than at home, open or zero."""


def read_robot_section(at: Place, assets: Assets) -> tuple[Robot, Array] | None:
    """The robot and its start, unless an error leaves its names in doubt."""
    if (section := at.parse(RobotSection, {})) is None:
        return None
    files = []
    for index, part in enumerate(section.parts):
        with at.report.gathering():
            files.append(_read_part(part, at["parts"][index], assets))
    if len(files) < len(section.parts):
        return None
    with at.report.gathering():
        robot = with_arms(_assembled(section, files, at), section.arms, at["arms"])
        limited = [joint.name for joint in robot.variables if math.isfinite(joint.velocity)]
        for part, file in zip(section.parts, files, strict=True):
            given = frozenset(name.removeprefix(part.prefix) for name in limited if name.startswith(part.prefix))
            file.warn_of_speeds(at.report, given)
        return robot, _start(robot, section, at)
    return None


def _read_part(part: PartSection, at: Place, assets: Assets) -> RobotFile:
    folders = {name: (at.file.parent / local_name(folder)).resolve() for name, folder in part.packages.items()}
    for name, folder in folders.items():
        if not is_folder(folder):
            raise at["packages"][name].refusal(f"there is no folder {folder}")
    urdf = existing_file(part.urdf, at["urdf"])
    srdf = existing_file(part.srdf, at["srdf"]) if part.srdf else None
    return read_robot_file(urdf, srdf, assets, folders, part.args)


def _assembled(section: RobotSection, files: Sequence[RobotFile], at: Place) -> Robot:
    joints = _base_joints(section.base) if section.base else []
    links = [Link(WORLD), *(Link(joint.child) for joint in joints)]
    ground = links[-1].name
    parts = [_renamed(file.robot, part.prefix) for part, file in zip(section.parts, files, strict=True)]
    for index, (part, robot) in enumerate(zip(section.parts, parts, strict=True)):
        here, root = at["parts"][index], robot.links[0].name
        if part.parent and not here["parent"].known(part.parent, [link.name for link in links], "earlier link"):
            raise InputError(())
        mounted = [Joint(f"{root}/mount", JointKind.FIXED, part.parent or ground, root, part.pose), *robot.joints]
        for what, old, new in (("link", links, robot.links), ("joint", joints, mounted)):
            if clash := {item.name for item in old} & {item.name for item in new}:
                raise here.refusal(f"there is already a {what} {quoted(min(clash))}; give this part a 'prefix'")
        links += robot.links
        joints += mounted
    robot = Robot(" + ".join(dict.fromkeys(part.name for part in parts)), tuple(links), tuple(joints))
    if section.base:
        for index, leg in enumerate(section.base.legs):
            if not all(at["base"]["legs"][index].known(name, robot.variable_index, "joint") for name in leg):
                raise InputError(())
        robot = replace(robot, base=Base(BASE_JOINTS, parts[0].links[0].name, section.base.legs))
    return replace(robot, ignored_pairs=_ignored_pairs(robot, parts, at["parts"]))


def _base_joints(base: BaseSection) -> list[Joint]:
    x, y, yaw = BASE_JOINTS
    slide, turn = (base.speed, base.acceleration), (base.turn_speed, base.turn_acceleration)
    lifted = translation((0, 0, base.height))
    return [
        Joint(x, JointKind.PRISMATIC, WORLD, f"{x}_link", IDENTITY, (1.0, 0.0, 0.0), *base.bounds.x, *slide),
        Joint(y, JointKind.PRISMATIC, f"{x}_link", f"{y}_link", IDENTITY, (0.0, 1.0, 0.0), *base.bounds.y, *slide),
        Joint(yaw, JointKind.CONTINUOUS, f"{y}_link", f"{yaw}_link", lifted, velocity=turn[0], acceleration=turn[1]),
    ]


def _renamed(robot: Robot, prefix: str) -> Robot:
    def link(name: str) -> str:
        """Many URDFs have a link named as our root is."""
        return f"{robot.name}_{name}" if prefix + name == WORLD else prefix + name

    joints = tuple(
        replace(
            joint,
            name=prefix + joint.name,
            parent=link(joint.parent),
            child=link(joint.child),
            mimic=replace(joint.mimic, joint=prefix + joint.mimic.joint) if joint.mimic else None,
        )
        for joint in robot.joints
    )
    pairs = robot.ignored_pairs and frozenset(frozenset(map(link, pair)) for pair in robot.ignored_pairs)
    return Robot(robot.name, tuple(replace(old, name=link(old.name)) for old in robot.links), joints, pairs)


def _ignored_pairs(robot: Robot, parts: Sequence[Robot], at: Place) -> frozenset[frozenset[str]] | None:
    """What the SRDFs say, and the neighbours across each mount, of which no SRDF can know."""
    lacking = [index for index, part in enumerate(parts) if part.ignored_pairs is None and part.variables]
    if lacking or all(part.ignored_pairs is None for part in parts):
        if any(part.ignored_pairs for part in parts):
            at[lacking[0]].warn("this part has no SRDF, so the pairs to ignore are worked out for the whole robot")
        return None
    body = rigid_bodies(robot)
    adjacent = {frozenset((body[joint.parent], body[joint.child])) for joint in robot.joints}
    across = {
        frozenset((first.name, second.name))
        for index, part in enumerate(parts)
        for earlier in parts[:index]
        for first in part.links
        for second in earlier.links
        if frozenset((body[first.name], body[second.name])) in adjacent
        and body[part.links[0].name] in {body[link.name] for link in earlier.links} - {WORLD}
    }
    return frozenset(across.union(*(part.ignored_pairs or () for part in parts)))


def _start(robot: Robot, section: RobotSection, at: Place) -> Array:
    q = default_start(robot)
    given = [(name, value, at["start"][name]) for name, value in section.start.items()]
    if section.base:
        given[:0] = [
            (name, value, at["base"]["start"]) for name, value in zip(BASE_JOINTS, section.base.start, strict=True)
        ]
    for name, value, here in given:
        if here.known(name, robot.variable_index, "joint"):
            q[robot.variable_index[name]] = check_value(robot, name, value, here)
    return q
