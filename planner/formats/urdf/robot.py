"""One URDF as a `Robot`."""

from pathlib import Path

from planner.formats import limits
from planner.formats.elements import Element, parse_xml
from planner.formats.report import Report
from planner.formats.urdf.joints import followed, read_joint, tree
from planner.formats.urdf.links import LinkReader
from planner.formats.urdf.srdf import ignored_pairs
from planner.model.diagnostics import InputError
from planner.model.robot import Joint, Robot


def read_robot(urdf: Path, srdf: Path | None = None) -> Robot:
    """The robot as its files give it, with no arms declared. Raises `InputError`."""
    report = Report()
    with report.gathering():
        robot = robot_from(_root(Path(urdf), report), _root(Path(srdf), report) if srdf else None, report)
    report.finish()
    return robot


def _root(path: Path, report: Report) -> Element:
    root = parse_xml(report.read_bytes(path, limits.XML_BYTES), path)
    if root.tag != "robot":
        raise root.refusal(f"the outermost element must be <robot>, not <{root.tag}>")
    return root


def robot_from(urdf: Element, srdf: Element | None, report: Report) -> Robot:
    link_elements, joint_elements = _by_name(urdf, "link", report), _by_name(urdf, "joint", report)
    reader = LinkReader(urdf, report)
    links = {name: reader.link(element) for name, element in link_elements.items()}
    ignored = ignored_pairs(srdf, links, report) if srdf else None
    joints: dict[str, Joint] = {}
    for name, element in joint_elements.items():
        with report.gathering():
            joints[name] = read_joint(element, links, report)
    if len(joints) < len(joint_elements):
        raise InputError(())
    for name, joint in joints.items():
        with report.gathering():
            joints[name] = followed(joint, joints, joint_elements[name])
    root, ordered = tree(urdf, link_elements, joints, joint_elements)
    name = urdf.attributes.get("name") or Path(urdf.file).stem
    return Robot(name, (links[root], *(links[joint.child] for joint in ordered)), tuple(ordered), ignored)


def _by_name(robot: Element, tag: str, report: Report) -> dict[str, Element]:
    found: dict[str, Element] = {}
    if len(elements := robot.all(tag)) > limits.LINKS:
        raise robot.refusal(f"the robot has {len(elements):,} {tag}s; the limit is {limits.LINKS:,}")
    for element in elements:
        with report.gathering():
            if (first := found.setdefault(element.text("name"), element)) is not element:
                raise element.refusal(f"{element} is already defined, on line {first.line}")
    return found
