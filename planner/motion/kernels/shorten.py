"""Shortens a free path, keeping it proved."""

from planner.motion.kernels.configurations import copy, distance, mix, uniform
from planner.motion.kernels.edges import is_free
from planner.motion.kernels.records import World
from planner.motion.kernels.tracing import Doubles, inner

SPARE_ROWS = 64


@inner
def _drop_waypoints(w: World, path: Doubles, count: int) -> int:
    """From each waypoint go straight to a far one."""
    size, kept, at = w.size, 0, 0
    while at < count - 1:
        to = count - 1 if at > 0 or count == 2 else count - 2  # the direct edge has been tried
        while to > at + 1 and not is_free(w, path + at * size, path + to * size):
            to -= 1 + (to - at) // 4
        kept, at = kept + 1, to
        copy(w, path + to * size, path + kept * size)
    return kept + 1


@inner
def _pull(w: World, a: Doubles, b: Doubles, c: Doubles, trial: Doubles, mode: int) -> None:
    size = w.size
    first, second = distance(w, a, b), distance(w, b, c)
    mix(w, a, c, first / (first + second + 1e-12), trial)
    if mode == 0:
        mix(w, b, trial, w.tune[7], trial)
    else:
        for j in range(size):
            trial[j] = b[j] + (trial[j] - b[j]) * (uniform(w) < w.tune[8])
    if first + second - distance(w, a, trial) - distance(w, trial, c) > w.tune[9]:
        if is_free(w, trial, c) and is_free(w, a, trial):
            copy(w, trial, b)


@inner
def _cut(w: World, path: Doubles, count: int, i: int, share: float, room: int) -> int:
    size = w.size
    a, b, c = path + (i - 1) * size, path + i * size, path + (i + 1) * size
    p, r = w.ends, w.ends + size
    mix(w, b, a, share, p)
    mix(w, b, c, share, r)
    if count < room and distance(w, p, b) + distance(w, b, r) - distance(w, p, r) > w.tune[9] and is_free(w, p, r):
        for k in range(count, i + 1, -1):
            copy(w, path + (k - 1) * size, path + k * size)
        copy(w, p, b)
        copy(w, r, c)
        return count + 1
    return count


@inner
def shorten(w: World, path: Doubles, count: int) -> int:
    """Returns the new number of rows. `path` must have `SPARE_ROWS` to spare."""
    size, room = w.size, count + SPARE_ROWS
    for step in range(16, 48):
        op = int(w.tune[step])
        if op == 1:
            count = _drop_waypoints(w, path, count)
        elif op == 2 or op == 3:
            for i in range(1, count - 1):
                _pull(w, path + (i - 1) * size, path + i * size, path + (i + 1) * size, w.ends, op - 2)
        elif op == 4:
            for i in range(count - 2, 0, -1):
                count = _cut(w, path, count, i, w.tune[step] - 4, room)
    return count
