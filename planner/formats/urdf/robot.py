"""One URDF as a `Robot`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.elements import Element, parse_xml
from planner.formats.report import Report
from planner.formats.urdf.joints import followed, read_joint, tree
from planner.formats.urdf.links import LinkReader
from planner.formats.urdf.macros import expand, uses_xacro
from planner.formats.urdf.packages import Packages
from planner.formats.urdf.slips import warn_of_slips
from planner.formats.urdf.srdf import ignored_pairs
from planner.model.diagnostics import InputError
from planner.model.robot import Joint, JointKind, Robot


@dataclass(frozen=True)
class RobotFile:
    """`joints` says where each joint is defined."""

    robot: Robot
    joints: Mapping[str, Element]

    def warn_of_speeds(self, report: Report, given: frozenset[str] = frozenset()) -> None:
        """`given` are the joints whose speed limits come from elsewhere."""
        for joint in self.robot.variables:
            if math.isinf(joint.velocity) and joint.name not in given:
                element = self.joints[joint.name]
                hint = "a real robot needs one, as <limit velocity=\"...\"/> or in its arm's 'speeds'"
                report.warn(element.file, element.line, f"{element} has no speed limit; {hint}")


def read_robot(urdf: Path, srdf: Path | None = None, *, trusted: bool = False) -> Robot:
    """The robot as its files give it, with no arms declared. Only a `trusted` xacro file is expanded."""
    assets = Assets(Report(), trusted)
    with assets.report.gathering():
        robot = read_robot_file(Path(urdf), Path(srdf) if srdf else None, assets).robot
    assets.report.finish()
    return robot


def read_robot_file(
    urdf: Path,
    srdf: Path | None,
    assets: Assets,
    folders: Mapping[str, Path] | None = None,
    arguments: Mapping[str, str] | None = None,
) -> RobotFile:
    """`folders` are those of ROS packages, and `arguments` are xacro's. Raises `InputError` if no tree can be made;
    lesser problems go to the report."""
    report, packages = assets.report, Packages(urdf, folders or {})
    root = _root(urdf, packages, arguments or {}, assets)
    warn_of_slips(root, report)
    link_elements, joint_elements = _by_name(root, "link", report), _by_name(root, "joint", report)
    reader = LinkReader(root, packages, assets)
    links = {name: reader.link(element) for name, element in link_elements.items()}
    ignored = None
    if srdf:
        with report.gathering():
            ignored = ignored_pairs(_root(srdf, packages, arguments or {}, assets), links, report)
    joints: dict[str, Joint] = {}
    for name, element in joint_elements.items():
        with report.gathering():
            joints[name] = read_joint(element, links, report)
    if len(joints) < len(joint_elements):
        raise InputError(())
    errors = report.errors
    for name, joint in joints.items():
        with report.gathering():
            joints[name] = followed(joint, joints, joint_elements[name])
    first, ordered = tree(root, link_elements, joints, joint_elements)
    if report.errors > errors:
        raise InputError(())
    name = root.attributes.get("name") or urdf.stem
    robot = Robot(name, (links[first], *(links[joint.child] for joint in ordered)), tuple(ordered), ignored)
    _warn_of_shapes(robot, link_elements, report)
    return RobotFile(robot, joint_elements)


def rigid_bodies(robot: Robot) -> dict[str, str]:
    """For each link, the first of the links that fixed joints join it to."""
    first = {robot.links[0].name: robot.links[0].name}
    for joint in robot.joints:
        first[joint.child] = first[joint.parent] if joint.kind is JointKind.FIXED else joint.child
    return first


def _warn_of_shapes(robot: Robot, elements: Mapping[str, Element], report: Report) -> None:
    """A bare frame, such as a tool's, needs no shape. A link that is drawn does, and so does each moving body."""
    bodies = rigid_bodies(robot)
    solid = {robot.links[0].name} | {bodies[name] for name, element in elements.items() if element.all("collision")}
    for name, element in elements.items():
        if not element.all("collision") and (element.all("visual") or (bodies[name] == name and name not in solid)):
            report.warn(element.file, element.line, f"{element} has no <collision> shape, so its collisions go unseen")


def _root(path: Path, packages: Packages, arguments: Mapping[str, str], assets: Assets) -> Element:
    root = parse_xml(assets.report.read_bytes(path, limits.XML_BYTES), path)
    if path.suffix == ".xacro" or uses_xacro(root):
        root = expand(path, packages, arguments, assets)
        if not root.children:
            raise root.refusal("this file only defines macros; name the xacro file that uses them")
    if root.tag != "robot":
        raise root.refusal(f"the outermost element must be <robot>, not <{root.tag}>")
    return root


def _by_name(robot: Element, tag: str, report: Report) -> dict[str, Element]:
    found: dict[str, Element] = {}
    if len(elements := robot.all(tag)) > limits.LINKS:
        raise robot.refusal(f"the robot has {len(elements):,} {tag}s; the limit is {limits.LINKS:,}")
    for element in elements:
        with report.gathering():
            if (first := found.setdefault(element.text("name"), element)) is not element:
                elsewhere = f" of {first.file}" * (first.file != element.file)
                hint = "; is it in a macro that is used twice?" * (not elsewhere and first.line == element.line)
                raise element.refusal(f"{element} is already defined, on line {first.line}{elsewhere}{hint}")
    return found
