"""URDF joints, and the tree that they make."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from planner.formats.elements import Element
from planner.formats.report import Report, choices, quoted
from planner.model.pose import Pose, pose
from planner.model.robot import Joint, JointKind, Mimic


def origin(element: Element) -> Pose:
    at = element.optional("origin")
    for key in at.attributes.keys() - {"xyz", "rpy"}:
        if key.startswith("quat"):
            raise at.refusal(f'an <origin> with {key} is not supported; give rpy="ROLL PITCH YAW"')
    return pose(at.vector("xyz", (0, 0, 0)), at.vector("rpy", (0, 0, 0)))


def read_joint(element: Element, links: Collection[str], report: Report) -> Joint:
    name, kind = element.text("name"), element.text("type")
    if kind in ("floating", "planar"):
        raise element.refusal(f"{element} is {kind}; make it fixed, and for a mobile robot give the project a 'base'")
    if kind not in list(JointKind):
        raise element.refusal(f"{element} has type {quoted(kind)}; {choices(kind, JointKind, 'types')}")
    parent, child = (_end(element, tag, links) for tag in ("parent", "child"))
    joint = Joint(name, JointKind(kind), parent, child, origin(element))
    if joint.kind is JointKind.FIXED:
        return joint
    x, y, z = element.optional("axis").vector("xyz", (1, 0, 0))
    if (length := math.hypot(x, y, z)) < 1e-9:
        raise element.optional("axis").refusal(f"the axis of {element} has no length")
    joint = replace(joint, axis=(x / length, y / length, z / length))
    for mimic in element.all("mimic")[:1]:
        follows = Mimic(mimic.text("joint"), mimic.number("multiplier", 1), mimic.number("offset", 0))
        joint = replace(joint, mimic=follows)
    return _limited(joint, element, report)


def _end(joint: Element, tag: str, links: Collection[str]) -> str:
    element = joint.required(tag)
    if (name := element.text("link")) not in links:
        raise element.refusal(f"{joint} names the {tag} link {quoted(name)}; {choices(name, links, 'links')}")
    return name


def _limited(joint: Joint, element: Element, report: Report) -> Joint:
    limit = element.optional("limit")
    # Exporters write 0 for a limit that they do not know.
    velocity, acceleration, effort = (
        value if (value := limit.number(key, 0, math.inf)) > 0 else math.inf
        for key in ("velocity", "acceleration", "effort")
    )
    joint = replace(joint, velocity=velocity, acceleration=acceleration, effort=effort)
    if joint.kind is JointKind.CONTINUOUS:
        return joint
    if not limit.attributes.keys() & {"lower", "upper"}:
        if joint.mimic:
            return joint
        other = ", or make it continuous" if joint.kind is JointKind.REVOLUTE else ""
        raise limit.refusal(f'{element} is {joint.kind}, so it needs <limit lower="..." upper="..."/>{other}')
    lower, upper = limit.number("lower", 0, math.inf), limit.number("upper", 0, math.inf)
    if lower > upper:
        raise limit.refusal(f"{element} has a lower limit, {lower:g}, above its upper limit, {upper:g}")
    if lower == upper and not joint.mimic:
        report.warn(limit.file, limit.line, f"{element} cannot move: both of its limits are {lower:g}")
    if joint.kind is JointKind.REVOLUTE and lower < -1e3 and upper > 1e3:
        return replace(joint, kind=JointKind.CONTINUOUS)
    if max(abs(lower), abs(upper)) > 1e6 and not joint.mimic:
        raise limit.refusal(f"{element} has limits of {lower:g} and {upper:g}; give its real range")
    if joint.kind is JointKind.REVOLUTE and not joint.mimic and max(-lower, upper) > 50:
        report.warn(limit.file, limit.line, f"{element} has limits of {lower:g} and {upper:g}; angles are in radians")
    return replace(joint, lower=lower, upper=upper)


def followed(joint: Joint, joints: Mapping[str, Joint], element: Element) -> Joint:
    """The joint, with a mimic of a mimic traced back to the variable that drives both."""
    mimic, chain = joint.mimic, {joint.name: None}
    while mimic:
        source = joints.get(mimic.joint)
        if source is None or source.kind is JointKind.FIXED:
            moving = [name for name, other in joints.items() if other.kind is not JointKind.FIXED]
            known = choices(mimic.joint, moving, "moving joints")
            raise element.optional("mimic").refusal(f"{element} mimics {quoted(mimic.joint)}; {known}")
        if source.name in chain:
            cycle = " -> ".join([*chain, source.name])
            raise element.optional("mimic").refusal(f"mimic joints form a cycle, {cycle}; one must move by itself")
        if source.mimic is None:
            break
        chain[source.name] = None
        mimic = Mimic(
            source.mimic.joint,
            mimic.multiplier * source.mimic.multiplier,
            mimic.multiplier * source.mimic.offset + mimic.offset,
        )
    return replace(joint, mimic=mimic)


def tree(
    robot: Element, links: Mapping[str, Element], joints: Mapping[str, Joint], elements: Mapping[str, Element]
) -> tuple[str, list[Joint]]:
    """The root link, and the joints depth first, in the file's order."""
    carrier: dict[str, str] = {}
    below = defaultdict[str, list[Joint]](list)
    for joint in joints.values():
        if (other := carrier.setdefault(joint.child, joint.name)) != joint.name:
            raise elements[joint.name].refusal(
                f"link {quoted(joint.child)} is the child of both {quoted(other)} and {quoted(joint.name)}; "
                "a URDF is a tree, so close a loop with a mimic joint"
            )
        below[joint.parent].append(joint)
    roots = [name for name in links if name not in carrier]
    if len(roots) > 1:
        raise links[roots[1]].refusal(f"no joint connects link {quoted(roots[1])} to {quoted(roots[0])}")
    ordered, waiting = [], [joint for root in roots for joint in reversed(below[root])]
    while waiting:
        ordered.append(joint := waiting.pop())
        waiting += reversed(below[joint.child])
    if cyclic := joints.keys() - {joint.name for joint in ordered}:
        first = next(name for name in joints if name in cyclic)
        raise elements[first].refusal(f"joint {quoted(first)} is in, or hangs from, a cycle; a URDF is a tree")
    if not roots:
        raise robot.refusal("the robot has no <link>")
    return roots[0], ordered
