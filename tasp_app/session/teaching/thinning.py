"""From thousands of measurements to the few waypoints that describe them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from planner.model.pose import Array, Pose, interpolate, pose, rpy_of, separation
from planner.model.skill import Waypoint

TOLERANCE = 0.002
"""Metres by which the thinned path may miss a measurement."""
LEVER = 0.1
"""Metres that a radian of turn, or the whole of a joint's travel, counts as."""
RESTING = 0.003
"""Metres a second, below which time does not count."""
SHORTEST = 0.02
"""Seconds between two waypoints."""
TRAVEL_NOISE = 0.01


def thinned(points: Sequence[Waypoint], *, keep_pauses: bool = False) -> tuple[Waypoint, ...]:
    """Grips and changes of force stay. Times start at 0."""
    poses = np.array([point.start_tform_tool for point in points])
    others = np.array([(LEVER * (point.travel or 0), *(point.base or (0, 0, 0))) for point in points])
    times = np.array([point.time for point in points])
    if keep_pauses:  # Time is then one more axis, so that a change of pace is a corner.
        others = np.column_stack([others, times * LEVER / 10])
    else:
        times = _without_pauses(times, poses, others)
    fixed = {0, len(points) - 1}
    fixed.update(i for i, point in enumerate(points) if point.take or point.release)
    fixed.update(i for i, (point, following) in enumerate(pairwise(points)) if point.force != following.force)
    kept = _corners(poses, others, fixed)
    path = [replace(points[kept[0]], time=0.0)]
    for before, index in pairwise(kept):
        point, last = points[index], path[-1]
        if point.travel is not None and last.travel is not None and abs(point.travel - last.travel) < TRAVEL_NOISE:
            point = replace(point, travel=last.travel)
        gap = _distance(poses[before], poses[index], others[before] - others[index])
        if gap < TOLERANCE and not (_grips(point) and _grips(last)) and point.force == last.force:
            path[-1] = replace(point, time=last.time, travel=last.travel) if _grips(point) else last
        else:
            path.append(replace(point, time=round(last.time + max(times[index] - times[before], SHORTEST), 2)))
    return tuple(path)


def rounded(point: Waypoint, origin_tform_frame: Pose) -> Waypoint:
    """From this origin, and to the digits that a measurement has."""
    at = origin_tform_frame @ point.start_tform_tool
    return replace(
        point,
        start_tform_tool=pose(at[:3, 3].round(4), rpy_of(at).round(3)),
        travel=point.travel and round(point.travel, 3),
        base=point.base and tuple(np.round(point.base, 3).tolist()),
    )


def features(poses: Pose) -> Array:
    """A row for each pose, between which distances are roughly in metres."""
    return np.column_stack([poses[:, :3, 3], poses[:, :3, :3].reshape(-1, 9) * LEVER / np.sqrt(2)])


def _grips(point: Waypoint) -> bool:
    return bool(point.take or point.release)


def _distance(first: Array, second: Array, others: Array) -> Array:
    metres, radians = separation(first, second)
    return np.maximum(np.maximum(metres, radians * LEVER), np.linalg.norm(others, axis=-1))


def _without_pauses(times: Array, poses: Array, others: Array) -> Array:
    """The clock runs only from one real displacement to the next, so neither a wait nor a sensor's noise counts."""
    clock, anchor = np.zeros(len(times)), 0
    for index in range(1, len(times)):
        clock[index] = clock[index - 1]
        if _distance(poses[anchor], poses[index], others[anchor] - others[index]) > TOLERANCE / 2:
            step = times[index] - times[index - 1]
            clock[index] += min(times[index] - times[anchor], max(TOLERANCE / 2 / RESTING, min(step, 0.5)))
            anchor = index
    return clock


def _corners(poses: Array, others: Array, fixed: Iterable[int]) -> list[int]:
    """Douglas and Peucker's splitting, with each sample judged against the nearest point of its leg."""
    rows = np.column_stack([features(poses), others])
    kept, legs = set(fixed), list(pairwise(sorted(set(fixed))))
    while legs:
        first, last = legs.pop()
        inner, chord = slice(first + 1, last), rows[last] - rows[first]
        if last - first < 2:
            continue
        along = np.clip((rows[inner] - rows[first]) @ chord / max(chord @ chord, 1e-12), 0, 1)
        on_leg = others[first] + along[:, None] * (others[last] - others[first])
        errors = _distance(interpolate(poses[first], poses[last], along), poses[inner], on_leg - others[inner])
        if errors.max() > TOLERANCE:
            kept.add(corner := first + 1 + int(errors.argmax()))
            legs += [(first, corner), (corner, last)]
    return sorted(kept)
