"""Projects configurations onto those that keep carried things upright."""

import math
from typing import Any

from planner.motion.kernels.edges import pick
from planner.motion.kernels.frames import move_frames
from planner.motion.kernels.lanes import clip, in_lane, maximum, sqrt
from planner.motion.kernels.records import Frame, Mover, Variable, World
from planner.motion.kernels.tracing import Doubles, entry, inner, traced
from planner.motion.kernels.vectors import rotate

ITERATIONS = 12
AIM = 0.4
"""The share of the allowed tilt that projection aims for, which leaves room for the edges between projected points."""


@traced
def _load(w: World, j: Any, value: Any) -> None:
    w.q[j], w.dq[j] = value, 0.0


@traced
def _lean(mover: Mover) -> Any:
    """The level axis about which to right it, and its tilt as a chord."""
    up = in_lane(rotate(mover.frame.pose, mover.part.frame_tform_body[2]), mover.body * 0)
    level = sqrt(up[0] * up[0] + up[1] * up[1]) + 1e-9
    return up[1] / level, -up[0] / level, sqrt(maximum(level * level + (1.0 - up[2]) * (1.0 - up[2]), 0.0))


@traced
def _gain(frame: Frame, x: Any, y: Any) -> Any:
    axis = in_lane(frame.pose[2], frame.parent * 0)
    return (axis[0] * x + axis[1] * y) * frame.multiplier * (1 - frame.slides)


@traced
def _limited(variable: Variable, value: Any) -> Any:
    return clip(value, variable.lower, variable.upper)


@inner
def level(w: World, q: Doubles) -> bool:
    """Move `q` by Newton steps until everything that must stay upright is well within its tilt."""
    for _ in range(ITERATIONS):
        for j in range(w.size):
            _load(w, j, q[j])
        move_frames(w)
        done = True
        for k in range(w.mover_count):
            mover = w.movers[k]
            if mover.upright <= -1:
                continue
            x, y, tilt = _lean(mover)
            aim = AIM * math.sqrt(2 - 2 * mover.upright)
            if tilt <= 1.25 * aim:
                continue
            done, square, index = False, 0.01, mover.part.frame
            while index:
                square += _gain(w.frames[index], x, y) ** 2
                index = w.frames[index].parent
            step, index = min(tilt - 0.5 * aim, 0.7) / square, mover.part.frame
            while index:
                frame = w.frames[index]
                j, index = frame.variable, frame.parent
                q[j] = _limited(w.group.variables[j], q[j] + step * _gain(frame, x, y))
        if done:
            return True
    return False


@entry
def project_upright(world: int, q: Any) -> bool:
    """`level`, on a full configuration."""
    w, full = World(world), Doubles(q)
    pick(w, full, w.ends)
    done = level(w, w.ends)
    for j in range(w.size):
        full[w.group.variables[j].index] = w.ends[j]
    return done
