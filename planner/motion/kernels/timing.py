"""Times a path of straight legs with parabolic blends, as fast as each joint's speed and acceleration allow.

The path is cut into short steps of a parameter s, and `rate` is the square of ds/dt. Within a step the rate, the
tangent and so each joint's acceleration are linear in s, so limits that hold at both ends hold throughout. One pass
backwards and one forwards then give the fastest such timing.
"""

import math
from typing import Any

from planner.motion.kernels.tracing import Double, Doubles, Int, Ints, Struct, entry, inner

STEP = 0.04
"""The longest step, in radians or metres."""
PERIOD = 0.02
"""The most seconds between samples."""
BRIEFEST = 2e-4
"""The fewest, except around a stop."""
SHORTEST = 1e-7
SHARPEST = -0.7
"""The cosine of the sharpest corner that is blended."""
BEND_SHARE = 0.9
"""The most of a joint's acceleration that following a blend may use."""
FEWEST_STEPS = 4


class Step(Struct):
    """A stretch of the leg after waypoint `corner` or, if `cut` is above zero, of the blend around it."""

    corner: Int
    cut: Double
    start: Double
    """Along the leg, or from where the blend begins."""
    length: Double
    rate: Double
    """At its start."""
    seconds: Double


def most_steps(waypoints: int, length: float) -> int:
    return int(length / STEP) + 2 * (FEWEST_STEPS + 1) * waypoints + 1


@entry
def measure_legs(points: Any, rows: Any, tangents: Any, lengths: Any) -> Any:
    """Drop repeated points, and note the rows kept. Returns their number, and the path's length."""
    (total, size), p, u = points.shape, Doubles(points), Doubles(tangents)
    count, whole, kept = 1, 0.0, Ints(rows)
    kept[0] = 0
    for i in range(1, total):
        square = 0.0
        for j in range(size):
            u[(count - 1) * size + j] = p[i * size + j] - p[kept[count - 1] * size + j]
            square += u[(count - 1) * size + j] ** 2
        length = math.sqrt(square)
        if length < SHORTEST:
            continue
        for j in range(size):
            u[(count - 1) * size + j] /= length
        Doubles(lengths)[count - 1], kept[count], count, whole = length, i, count + 1, whole + length
    return count, whole


@inner
def _slopes(step: Step, u: Doubles, size: int, j: int, s: float) -> Any:
    """Joint j's offset from the step's corner, and its first two derivatives, at s."""
    after = u[step.corner * size + j]
    if step.cut == 0:
        return after * s, after, 0.0
    before = u[(step.corner - 1) * size + j]
    bend = (after - before) / (2 * step.cut)
    return before * (s - step.cut) + 0.5 * bend * s * s, before + bend * s, bend


@inner
def _cut_up(steps: Step, at: int, corner: int, cut: float, start: float, length: float) -> int:
    count = max(FEWEST_STEPS, math.ceil(length / STEP)) if length > SHORTEST / 4 else 0
    for i in range(count):
        step = steps[at + i]
        step.corner, step.cut, step.start, step.length = corner, cut, start + i * length / count, length / count
        steps[at + i + 1].rate = math.inf
    return at + count


@inner
def _reachable(step: Step, u: Doubles, size: int, limits: Doubles, rate: float) -> Any:
    """The highest rate anywhere on the step, and the highest at one end given this rate at the other."""
    top = reached = math.inf
    for j in range(size):
        _, first, bend = _slopes(step, u, size, j, step.start)
        slope, bend, most = max(abs(first), abs(first + bend * step.length)), abs(bend), limits[size + j]
        top = min(top, (limits[j] / slope) ** 2, BEND_SHARE * most / bend)
        reached = min(reached, (rate * slope + 2 * step.length * most) / (slope + 2 * step.length * bend))
    return top, reached


@entry
def time_steps(tangents: Any, lengths: Any, count: int, deviations: Any, limits: Any, memory: Any) -> Any:
    """Returns the number of steps and of samples. `limits` is speeds, then accelerations.

    The blend at a waypoint passes within its entry of `deviations`; where that is zero, the motion stops.
    """
    u, size, legs, steps = Doubles(tangents), tangents.shape[1], Doubles(lengths), Step(memory)
    total, cut, steps[0].rate = 0, 0.0, 0.0
    for i in range(count - 1):
        next_cut, straight = 0.0, False
        if i < count - 2:
            square = 0.0
            for j in range(size):
                square += (u[(i + 1) * size + j] - u[i * size + j]) ** 2
            straight = square < 1e-18
            if not straight and 1 - square / 2 > SHARPEST:
                next_cut = min(legs[i] / 2, legs[i + 1] / 2, 4 * Doubles(deviations)[i + 1] / math.sqrt(square))
        total = _cut_up(steps, total, i, 0.0, cut, legs[i] - cut - next_cut)
        if next_cut > 0:
            total = _cut_up(steps, total, i + 1, next_cut, 0.0, 2 * next_cut)
        elif not straight:
            steps[total].rate = 0.0
        cut = next_cut
    for i in range(total - 1, -1, -1):
        top, reached = _reachable(steps[i], u, size, Doubles(limits), steps[i + 1].rate)
        steps[i].rate, steps[i + 1].rate = min(steps[i].rate, top, reached), min(steps[i + 1].rate, top)
    samples = 1
    for i in range(total):
        step, following = steps[i], steps[i + 1]
        following.rate = min(following.rate, _reachable(step, u, size, Doubles(limits), step.rate)[1])
        step.seconds = 2 * step.length / (math.sqrt(step.rate) + math.sqrt(following.rate))
        samples += math.ceil(step.seconds / PERIOD)
    return total, samples


@entry
def sample_steps(
    memory: Any, total: int, points: Any, rows: Any, tangents: Any, columns: Any, out: Any, corners: Any
) -> int:
    """Fill `out`, which has a row for each sample: time, position and velocity. Returns the number of samples.

    The first columns of `points` go to `columns` of the position. Samples fall on every stop, and on the ends of
    legs and blends. `corners` gets the blend that the leg after each sample is in, or -1.
    """
    steps, u, size, width = Step(memory), Doubles(tangents), tangents.shape[1], out.shape[1]
    count, clock, last = 0, 0.0, -math.inf
    for i in range(total):
        step = steps[i]
        speed, end_speed = math.sqrt(step.rate), math.sqrt(steps[i + 1].rate)
        begins = i == 0 or step.corner != steps[i - 1].corner or step.cut != steps[i - 1].cut
        parts = math.ceil(step.seconds / PERIOD)
        for part in range(parts):
            t = step.seconds * part / parts
            due = part == 0 and (speed == 0 or (begins and clock - last > BRIEFEST))
            if not due and clock + t + step.seconds / parts - last <= PERIOD:
                if step.cut > 0 and Ints(corners)[count - 1] < 0:
                    Ints(corners)[count - 1] = step.corner
                continue
            now = speed + (end_speed - speed) * part / parts
            s, row, last = step.start + 0.5 * (speed + now) * t, Doubles(out) + count * width, clock + t
            row[0], Ints(corners)[count], count = last, step.corner if step.cut > 0 else -1, count + 1
            for j in range(len(columns)):
                offset, slope, _ = _slopes(step, u, size, j, s)
                row[1 + Ints(columns)[j]] = Doubles(points)[Ints(rows)[step.corner] * size + j] + offset
                row[1 + width // 2 + Ints(columns)[j]] = slope * now
        clock += step.seconds
    row = Doubles(out) + count * width
    row[0] = clock
    for j in range(len(columns)):
        row[1 + Ints(columns)[j]] = Doubles(points)[(len(points) - 1) * size + j]
    return count + 1
