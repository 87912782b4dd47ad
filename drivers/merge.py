"""From a measurement to a belief."""

import math
from collections.abc import Iterable

import numpy as np

from drivers.distance import distance_to
from drivers.interface import Hand, Measurement
from planner.model.pose import Pose, invert, rotation_vector_of, separation
from planner.model.scene import WORLD, Travel
from planner.model.spatial import On
from planner.model.state import Placement, WorldState

UNMOVED = (2e-4, 1e-3)
"""Metres and radians within which a sighting leaves a placement as it is."""
REACH = 0.04
"""Metres from the tool's origin within which an object can be what the fingers hold."""
ADRIFT = 0.02
"""Metres from its joint or its parent beyond which an object has left it."""


def merge(believed: WorldState, measurement: Measurement) -> WorldState:
    """What is measured replaces what was believed, and the rest stays, riding on its parent.

    An object that is on its joint is never held, even with the fingers shut on it. Sightings of NaN are ignored.
    """
    state = believed.at(measurement.q)
    poses = {name: pose for name, pose in measurement.poses.items() if np.isfinite(pose).all()}
    joints = {name: value for name, value in measurement.joints.items() if math.isfinite(value)}
    seen = poses.keys() | joints.keys()
    for name in sorted(filter(seen.__contains__, state.placements), key=lambda name: _depth(believed, name)):
        state = _sighted(state, name, poses.get(name), joints.get(name))
    for arm in state.robot.arms:
        state = _felt(state, arm, measurement.hands.get(arm, Hand()), seen)
    return state


def set_down(state: WorldState, name: str) -> WorldState:
    """The object stays where it is, and from now on rides on the surface that it stands on, if any."""
    loose = state.attached(name, WORLD)
    support = next((other for other in _others(state, name) if On().holds(loose, (name, other))), None)
    return loose.attached(name, support) if support else loose


def within_reach(state: WorldState, arm: str) -> str | None:
    """The movable or jointed object that shut fingers would hold."""
    return _nearest(state, (name for name in state.placements if not state.scene[name].fixed), state.pose(arm))


def _depth(state: WorldState, name: str) -> int:
    return 1 + _depth(state, state.placements[name].parent) if name in state.placements else 0


def _others(state: WorldState, name: str) -> list[str]:
    """What could be this object's parent."""
    own = {name, *state.riders(name)}
    return [other for other in state.placements if other not in own]


def _sighted(state: WorldState, name: str, world_tform_object: Pose | None, value: float | None) -> WorldState:
    placement, joint = state.placements[name], state.scene[name].joint
    if joint is not None and value is None and placement.joint is not None and world_tform_object is not None:
        value = _joint_value(state, name, world_tform_object, placement.joint)
    if joint is not None and value is not None:
        if world_tform_object is None:
            world_tform_object = (state if placement.joint is None else state.turned(name, value)).pose(name)
        if joint.lets_go_at is None or value < joint.lets_go_at:
            world_tform_shut = world_tform_object @ invert(joint.motion(value))
            if placement.joint is not None and _unmoved(state.shut_pose(name), world_tform_shut):
                return state.turned(name, value)
            parent = placement.parent
            if placement.joint is None:
                parent = _nearest(state, _others(state, name), world_tform_shut) or WORLD
            return state.placed(name, Placement(parent, invert(state.pose(parent)) @ world_tform_shut, value))
    if world_tform_object is None or (placement.joint is None and _unmoved(state.pose(name), world_tform_object)):
        return state
    moved = state.attached(name, placement.parent).moved(name, world_tform_object)
    if placement.parent in state.robot.arms or not state.scene[name].movable:
        return moved
    return set_down(moved, name) if separation(state.pose(name), world_tform_object)[0] > ADRIFT else moved


def _unmoved(first: Pose, second: Pose) -> bool:
    metres, radians = separation(first, second)
    return bool(metres <= UNMOVED[0] and radians <= UNMOVED[1])


def _joint_value(state: WorldState, name: str, world_tform_object: Pose, near: float) -> float | None:
    """The value nearest to `near` that explains the pose, or None if the object has come off its joint."""
    joint = state.scene[name].joint
    assert joint is not None
    shut_tform_object = invert(state.shut_pose(name)) @ world_tform_object
    if joint.kind is Travel.SLIDE:
        value = float(shut_tform_object[:3, 3] @ joint.axis)
    else:
        value = near + math.remainder(float(rotation_vector_of(shut_tform_object) @ joint.axis) - near, math.tau)
    adrift = separation(joint.motion(value), shut_tform_object)[0] > ADRIFT
    return None if adrift and joint.lets_go_at is not None else value


def _distance(state: WorldState, name: str, world_tform_point: Pose) -> float:
    return distance_to(state.scene[name].geoms, (invert(state.pose(name)) @ world_tform_point)[:3, 3])


def _nearest(state: WorldState, names: Iterable[str], world_tform_point: Pose) -> str | None:
    distance, name = min(((_distance(state, name, world_tform_point), name) for name in names), default=(np.inf, ""))
    return name if distance <= REACH else None


def _felt(state: WorldState, arm: str, hand: Hand, seen: set[str]) -> WorldState:
    if hand.busy:
        return state
    held = state.held_by(arm)
    if held is not None:
        seen_elsewhere = held in seen and _distance(state, held, state.pose(arm)) > 3 * REACH
        return set_down(state, held) if hand.holding is False or seen_elsewhere else state
    if hand.holding:
        name = within_reach(state, arm)
        if name and state.placements[name].joint is None and state.placements[name].parent not in state.robot.arms:
            return state.attached(name, arm)
    return state
