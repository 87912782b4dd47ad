"""Shortens a free path, keeping it proved."""

from planner.motion.kernels.configurations import copy, distance, mix, uniform
from planner.motion.kernels.edges import is_free
from planner.motion.kernels.records import World
from planner.motion.kernels.tracing import Doubles, inner

SPARE_ROWS = 64
WORTHWHILE = 0.02
"""The least gain in length, in radians or metres, that is worth a check."""


@inner
def _drop_waypoints(w: World, path: Doubles, count: int) -> int:
    """From each waypoint go straight to a far one."""
    size, kept, at = w.size, 0, 0
    while at < count - 1:
        to = count - 1
        while to > at + 1 and not is_free(w, path + at * size, path + to * size):
            to -= 1 + (to - at) // 4
        kept, at = kept + 1, to
        copy(w, path + to * size, path + kept * size)
    return kept + 1


@inner
def _straighten_joints(w: World, path: Doubles, count: int) -> None:
    """At each waypoint, put a random half of the joints on the line between its neighbours.

    A detour is seldom needed of every joint, and least often of the wrist.
    """
    size, trial = w.size, w.ends
    for i in range(1, count - 1):
        a, b, c = path + (i - 1) * size, path + i * size, path + (i + 1) * size
        first, second = distance(w, a, b), distance(w, b, c)
        mix(w, a, c, first / (first + second + 1e-12), trial)
        for j in range(size):
            trial[j] = trial[j] if uniform(w) < 0.5 else b[j]
        gain = first + second - distance(w, a, trial) - distance(w, trial, c)
        if gain > WORTHWHILE and is_free(w, trial, c) and is_free(w, a, trial):
            copy(w, trial, b)


@inner
def _cut_corners(w: World, path: Doubles, count: int, share: float, room: int) -> int:
    """Replace each corner by two points, this share of the way along its legs."""
    size, before, after = w.size, w.ends, w.ends + w.size
    for i in range(count - 2, 0, -1):
        corner = path + i * size
        mix(w, corner, path + (i - 1) * size, share, before)
        mix(w, corner, corner + size, share, after)
        gain = distance(w, before, corner) + distance(w, corner, after) - distance(w, before, after)
        if count < room and gain > WORTHWHILE and is_free(w, before, after):
            for k in range(count, i + 1, -1):
                copy(w, path + (k - 1) * size, path + k * size)
            copy(w, before, corner)
            copy(w, after, corner + size)
            count += 1
    return count


@inner
def shorten(w: World, path: Doubles, count: int) -> int:
    """Returns the new number of rows. `path` must have `SPARE_ROWS` to spare."""
    room = count + SPARE_ROWS
    for shares in ((0.5, 0.25), (0.4, 0.0)):
        count = _drop_waypoints(w, path, count)
        for _ in range(2):
            _straighten_joints(w, path, count)
        for share in shares:
            count = _cut_corners(w, path, count, share, room)
    return count
