"""Forward kinematics: of every link at one configuration, and of a group's frames on sixteen pieces of motion."""

from typing import Any

from planner.motion.kernels.lanes import minimum
from planner.motion.kernels.records import Frame, Group, Link, Part, World
from planner.motion.kernels.tracing import Doubles, inner, traced
from planner.motion.kernels.vectors import IDENTITY, between, compose, cross, norm, slid, turned


@inner
def parent_tform_link(link: Link, q: Doubles) -> Any:
    joint = link.parent_tform_joint
    value = link.offset + link.multiplier * q[link.variable] if link.variable >= 0 else 0.0
    if value != 0:
        joint = slid(joint, value) if link.slides else turned(joint, value)
    return compose(joint, link.joint_tform_link)


@inner
def world_tform_link(links: Link, index: int, q: Doubles) -> Any:
    pose = IDENTITY
    while index > 0:
        pose = compose(parent_tform_link(links[index], q), pose)
        index = links[index].parent
    return pose


@traced
def joint_pose(link: Link, part: Part) -> Any:
    """The world pose of the frame that moves with the link and has the joint's axis as z."""
    link_tform_joint = link.joint_tform_link
    link_tform_joint[:3] = link_tform_joint[:3].T.copy()  # the origins coincide
    return compose(part.world_tform_body, link_tform_joint)


@traced
def rest(frame: Frame) -> None:
    frame.pose = IDENTITY
    frame.spin = frame.velocity = 0.0
    frame.top_spin = frame.top_spin_change = frame.top_acceleration = 0.0
    frame.turn_sum = frame.slide_sum = frame.length_sum = 0.0


@inner
def set_up_frames(w: World, group: Group, links: Part) -> None:
    """Pose the links with the group's variables at zero, and find the fixed steps between the group's frames."""
    for j in range(group.size):
        w.state[group.variables[j].index] = 0.0
    links[0].world_tform_body = IDENTITY
    for i in range(1, group.link_count):
        link = group.links[i]
        links[i].world_tform_body = compose(links[link.parent].world_tform_body, parent_tform_link(link, w.state))
    rest(w.frames[0])
    for k in range(1, group.frame_count):
        drive, frame = group.drives[k], w.frames[k]
        link = group.links[drive.link]
        step = between(frame_pose(group, links, drive.parent), frame_pose(group, links, k))
        rest(frame)
        frame.parent_tform_joint, frame.length, frame.multiplier = step, norm(step[3]), link.multiplier
        frame.parent, frame.variable, frame.slides = drive.parent, drive.variable, link.slides


@inner
def frame_pose(group: Group, links: Part, frame: int) -> Any:
    """In the world, with the group's variables at zero."""
    link = group.drives[frame].link
    return joint_pose(group.links[link], links[link])


def _carry(frame: Frame, parent: Frame, pose: Any, length: Any) -> tuple[Any, Any]:
    """The velocity, and a bound on the acceleration, that the parent gives to the frame's origin."""
    velocity = parent.velocity + cross(parent.spin, pose[3] - parent.pose[3])
    acceleration = parent.top_acceleration + (parent.top_spin_change + parent.top_spin * parent.top_spin) * length
    frame.pose, frame.length_sum = pose, parent.length_sum + length
    return velocity, acceleration


@traced
def _turn(frame: Frame, parent: Frame, q: Any, dq: Any) -> None:
    rate, pose = dq * frame.multiplier, turned(compose(parent.pose, frame.parent_tform_joint), q * frame.multiplier)
    frame.velocity, frame.top_acceleration = _carry(frame, parent, pose, frame.length)
    frame.spin = spin = parent.spin + pose[2] * rate
    frame.top_spin_change = change = parent.top_spin_change + parent.top_spin * abs(rate)
    frame.top_spin = minimum(norm(spin) + change, parent.top_spin + abs(rate))
    frame.turn_sum, frame.slide_sum = parent.turn_sum + abs(rate), parent.slide_sum


@traced
def _slide(frame: Frame, parent: Frame, q: Any, dq: Any) -> None:
    rate, value = dq * frame.multiplier, q * frame.multiplier
    pose = slid(compose(parent.pose, frame.parent_tform_joint), value)
    velocity, acceleration = _carry(frame, parent, pose, frame.length + abs(value) + abs(rate))
    frame.velocity = velocity + pose[2] * rate
    frame.top_acceleration = acceleration + 2.0 * parent.top_spin * abs(rate)
    frame.spin, frame.top_spin, frame.top_spin_change = parent.spin, parent.top_spin, parent.top_spin_change
    frame.turn_sum, frame.slide_sum = parent.turn_sum, parent.slide_sum + abs(rate)


@inner
def move_frames(w: World) -> None:
    """From `w.q` and `w.dq`."""
    frames = w.frames
    for k in range(1, w.group.frame_count):
        frame = frames[k]
        if frame.slides:
            _slide(frame, frames[frame.parent], w.q[frame.variable], w.dq[frame.variable])
        else:
            _turn(frame, frames[frame.parent], w.q[frame.variable], w.dq[frame.variable])
