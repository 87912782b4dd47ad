"""From paths to trajectories."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from planner.model.pose import Array
from planner.model.robot import JointKind, Robot
from planner.model.trajectory import Trajectory
from planner.motion.kernels import timing as kernels
from planner.motion.packed import pack

TURNING_LIMITS = (1.0, 2.0)
SLIDING_LIMITS = (0.5, 1.0)
"""Speed and acceleration, in radians or metres and seconds, of a joint whose own limit is infinite."""
CLOSE_BLEND = 0.002
"""How far, in joint space, a blend may pass from its corner when it is unchecked or the motion is a recorded one."""
WIDE_BLEND, BASE_BLEND = 0.06, 0.02
"""The same for checked free motion: of arms, and of a base, which should keep the room that its path leaves."""
LONGEST = 10_000
CLOCK_SPEED = 0.2
"""Time is kept as one more joint, with this top speed. So a leg takes its duration, even one of no length."""


@lru_cache(64)
def _limits(robot: Robot, joints: tuple[str, ...], clocked: bool) -> Array:
    rows = []
    for joint in (robot.variables[i] for i in robot.indices(joints)):
        defaults = SLIDING_LIMITS if joint.kind is JointKind.PRISMATIC else TURNING_LIMITS
        given = joint.velocity, joint.acceleration
        rows.append([limit if 0 < limit < np.inf else default for limit, default in zip(given, defaults, strict=True)])
    return np.array(rows + [[CLOCK_SPEED, 1e9]] * clocked).T.copy()


def time_path(robot: Robot, joints: Sequence[str], path: Array, *, durations: Array | None = None) -> Trajectory:
    """Time the path (M, nq) from rest to rest, within speed and acceleration limits. Nothing is checked for hits.

    Variables outside `joints` keep their values in the first row. With `durations` (M - 1,), no leg is faster.
    """
    trajectory = time_checked(robot, joints, path, path[0], durations, CLOSE_BLEND, lambda positions: -1)
    assert trajectory is not None
    return trajectory


def time_checked(
    robot: Robot,
    joints: Sequence[str],
    path: Array,
    rest: Array,
    durations: Array | None,
    deviation: float,
    first_bad_leg: Callable[[Array], int],
) -> Trajectory | None:
    """Tighten each blend in which `first_bad_leg` finds a fault, down to a stop. None if the fault is in no blend."""
    packed = pack(robot)
    group, size = packed.group(joints), packed.size
    points = packed.rows(path).take(group.columns, 1)
    if durations is not None:
        if np.shape(durations) != (len(points) - 1,) or not np.all(np.greater_equal(durations, 0)):
            raise ValueError(f"a path of {len(points)} waypoints needs {len(points) - 1} durations, none negative")
        points = np.column_stack([points, np.append(0.0, np.cumsum(durations)) * CLOCK_SPEED])
    rows, tangents, lengths = np.empty(len(points), np.int64), np.empty_like(points), np.empty(len(points))
    count, length = kernels.measure_legs(points, rows, tangents, lengths) if len(points) else (0, np.nan)
    if not length < LONGEST:
        raise ValueError(f"a path needs at least one waypoint, and a length below {LONGEST}")
    limits = _limits(robot, group.joints, durations is not None)
    steps = np.empty(kernels.most_steps(count, length) * kernels.Step.dtype.itemsize, np.uint8)
    deviations = np.full(count, deviation)
    while True:
        total, samples = kernels.time_steps(tangents, lengths, count, deviations, limits, steps)
        out, corners = np.zeros((samples, 1 + 2 * size)), np.full(samples, -1)
        out[:, 1 : 1 + size] = rest
        out = out[: kernels.sample_steps(steps, total, points, rows, tangents, group.columns, out, corners)]
        positions = out[:, 1 : 1 + size].copy()
        if (leg := first_bad_leg(positions)) < 0:
            return Trajectory(group.joints, out[:, 0].copy(), positions, out[:, 1 + size :].copy())
        if (corner := corners[leg]) < 0:
            return None
        deviations[corner] = deviations[corner] / 4 if deviations[corner] > deviation / 50 else 0.0
