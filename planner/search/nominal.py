"""A skill's waypoints as a dense path, joined wherever the object that it moves now is."""

import functools
import itertools
from dataclasses import dataclass, replace

import numpy as np

from planner.model.pose import Array, Pose, interpolate, invert, separation
from planner.model.scene import ObjectJoint
from planner.model.skill import Skill, Waypoint

STEP_METRES = 0.025
STEP_RADIANS = 0.12


@dataclass(frozen=True, eq=False)
class Hinge:
    """The joint of the object that a skill moves, as seen from the start of the skill's path."""

    joint: ObjectJoint
    start_tform_shut: Pose
    travel: float
    """Where it is now, from 0 to 1."""

    def carry(self, travel: Array | float) -> Pose:
        """What moves a pose that is fixed to the shut object to where it is at this travel."""
        return self.start_tform_shut @ self.joint.motion(travel * self.joint.limit) @ invert(self.start_tform_shut)


@dataclass(frozen=True, eq=False)
class Nominal:
    """Samples of the path, near enough together to be joined by straight lines in joint space."""

    poses: Pose
    times: Array
    travel: Array
    base: Array | None
    stops: tuple[tuple[int, Waypoint], ...]
    """The waypoints at which the robot rests, to grip, to change its force or to end, each with its sample."""


def nominal(skill: Skill, hinge: Hinge | None) -> Nominal:
    return _plain(skill) if hinge is None else _densify(_joined(skill.path, hinge), hinge)


@functools.lru_cache(maxsize=256)
def _plain(skill: Skill) -> Nominal:
    return _densify(skill.path, None)


def _between(first: Waypoint, second: Waypoint, fraction: Array, hinge: Hinge | None) -> Pose:
    """While the joint moves, the tool is interpolated on the moving object, so that it follows an arc or a screw."""
    if hinge is None or first.travel is None or second.travel is None or first.travel == second.travel:
        return interpolate(first.start_tform_tool, second.start_tform_tool, fraction)
    on_shut = interpolate(
        invert(hinge.carry(first.travel)) @ first.start_tform_tool,
        invert(hinge.carry(second.travel)) @ second.start_tform_tool,
        fraction,
    )
    return hinge.carry(first.travel + fraction * (second.travel - first.travel)) @ on_shut


def _joined(path: tuple[Waypoint, ...], hinge: Hinge) -> tuple[Waypoint, ...]:
    """Drop the travel that is already done, and shift the waypoints before it to where the path is joined."""
    travel = np.array([waypoint.travel or 0.0 for waypoint in path])
    moving = np.flatnonzero(np.diff(travel))
    if abs(hinge.travel - travel[0]) < 1e-4:
        return path
    if not len(moving):
        return tuple(replace(waypoint, travel=hinge.travel) for waypoint in path)
    fractions = (hinge.travel - travel[moving]) / np.diff(travel)[moving]
    which = int(np.argmax(fractions < 1)) if (fractions < 1).any() else len(moving) - 1
    sets_off, passed, ahead = path[moving[0]], path[moving[which]], path[moving[which] + 1]
    fraction = min(fractions[which], 0.999)
    shift = _between(passed, ahead, np.array(fraction), hinge) @ invert(sets_off.start_tform_tool)
    walked = np.zeros(3)
    if passed.base and ahead.base and sets_off.base:
        walked = np.subtract(passed.base, sets_off.base) + fraction * np.subtract(ahead.base, passed.base)
    saved = passed.time + fraction * (ahead.time - passed.time) - sets_off.time
    prelude = [
        replace(
            waypoint,
            start_tform_tool=shift @ waypoint.start_tform_tool,
            travel=hinge.travel,
            base=waypoint.base and tuple(waypoint.base + walked),
        )
        for waypoint in path[: moving[0] + 1]
    ]
    return (*prelude, *(replace(waypoint, time=waypoint.time - saved) for waypoint in path[moving[which] + 1 :]))


def _densify(path: tuple[Waypoint, ...], hinge: Hinge | None) -> Nominal:
    poses, places, samples = [path[0].start_tform_tool[None]], [np.zeros(1)], [0]
    for number, (first, second) in enumerate(itertools.pairwise(path)):
        metres, radians = separation(first.start_tform_tool, second.start_tform_tool)
        walked = np.linalg.norm(np.subtract(first.base, second.base)) if first.base and second.base else 0.0
        stride = STEP_METRES * (3 if walked else 1)
        count = max(int(np.ceil(max(metres / stride, radians / STEP_RADIANS, walked / stride))), 1)
        fractions = np.arange(1, count + 1) / count
        poses.append(_between(first, second, fractions, hinge))
        places.append(number + fractions)
        samples.append(samples[-1] + count)
    place = np.concatenate(places)

    def spread(values: Array) -> Array:
        return np.interp(place, np.arange(len(path)), values)

    bases = np.array([waypoint.base or (0.0, 0.0, 0.0) for waypoint in path])
    return Nominal(
        poses=np.concatenate(poses),
        times=spread(np.array([waypoint.time for waypoint in path])),
        travel=spread(np.array([waypoint.travel or 0.0 for waypoint in path])),
        base=np.stack([spread(column) for column in bases.T], -1) if path[0].base else None,
        stops=tuple(
            (sample, waypoint)
            for sample, waypoint, following in zip(samples, path, (*path[1:], None), strict=True)
            if following is None or waypoint.take or waypoint.release or (sample and following.force != waypoint.force)
        ),
    )
