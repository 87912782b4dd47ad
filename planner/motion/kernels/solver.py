"""Steps of damped least squares towards a tool pose, with a target in each lane."""

import math
from typing import Any

import numpy as np

from planner.motion.kernels.configurations import nearest_turn, uniform
from planner.motion.kernels.frames import frame_pose, world_tform_link
from planner.motion.kernels.lanes import (
    LANES,
    chosen,
    clip,
    in_lane,
    maximum,
    minimum,
    sqrt,
    where,
)
from planner.motion.kernels.layout import start_world
from planner.motion.kernels.records import Frame, Group, World
from planner.motion.kernels.tracing import (
    Double,
    DoublePose,
    Doubles,
    FloatPose,
    Floats,
    Int,
    Ints,
    Struct,
    Wide,
    Wide3,
    after,
    inner,
    traced,
)
from planner.motion.kernels.vectors import between, compose, cross, norm, read_pose, slid, turned

METRES, RADIANS = 3e-5, 2e-4
"""A pose is reached within these."""
TURN_WEIGHT = 0.3
"""Metres of error that weigh as much as a radian."""
_LOWER = [(i, k) for i in range(6) for k in range(i + 1)]


class Column(Struct):
    """One variable's part in the solution."""

    linear: Wide3
    angular: Wide3
    before: Wide
    """Its value at the previous pose."""
    push: Wide
    """The step that it would like to take."""
    free: Wide
    """0 while it is pressed against a limit, else 1."""


class Solver(Struct):
    targets: Frame
    """Only the pose is used."""
    columns: Column
    rows: Ints
    ages: Ints
    firsts: Int
    """Lanes that started from their row's own configuration."""
    tip: Int
    tip_tform_tool: FloatPose
    world_tform_mount: DoublePose
    mount: Int
    reach: Double


def solver_bytes(size: int) -> int:
    return Solver.dtype.itemsize + Frame.dtype.itemsize + size * Column.dtype.itemsize + 16 * LANES + 4 * 64


@inner
def start_solver(w: World, group: Group, tool: int, q: Doubles) -> Solver:
    start_world(w, group, q, 0)
    s = Solver(after(w.parts, group.link_count))
    s.targets = Frame(after(s, 1))
    s.columns = Column(s.targets + 1)
    s.rows = Ints(s.columns + w.size)
    s.ages, s.tip, s.mount = s.rows + LANES, group.link_frames[tool], group.links[group.drives[1].link].parent
    s.tip_tform_tool = between(frame_pose(group, w.parts, s.tip), w.parts[tool].world_tform_body)
    s.world_tform_mount, s.reach = w.parts[s.mount].world_tform_body, norm(s.tip_tform_tool[3])
    index = s.tip
    while index:
        frame = w.frames[index]
        s.reach += math.inf if frame.slides else frame.length if frame.parent else 0.0
        index = frame.parent
    return s


@inner
def local_target(w: World, s: Solver, poses: Doubles, index: int, q: Doubles) -> Any:
    """The pose as it would be, were the arm mounted where the solver has it."""
    return compose(s.world_tform_mount, between(world_tform_link(w.group.links, s.mount, q), read_pose(poses, index)))


@traced
def _error(s: Solver, tip: Frame) -> Any:
    """The tool's origin, the weighted twist to its target, and the lanes that have arrived."""
    tool, target = compose(tip.pose, s.tip_tform_tool), s.targets.pose
    shift = target[3] - tool[3]
    turn = cross(tool[0], target[0]) + cross(tool[1], target[1]) + cross(tool[2], target[2])
    trace = tool[:3].ravel() @ target[:3].ravel()
    arrived = (shift @ shift < METRES**2) & (turn @ turn < 4 * RADIANS**2) & (trace > 1.0)
    shift = shift * minimum(0.4 / (norm(shift) + 1e-9), 1.0)
    return tool[3], np.concatenate([shift, turn * (TURN_WEIGHT / sqrt(maximum(1.0 + trace, 0.01)))]), arrived


@traced
def _clear(column: Column) -> None:
    column.linear = column.angular = 0.0


@traced
def _add_joint(column: Column, frame: Frame, tool: Any) -> None:
    axis, slides = frame.pose[2] * frame.multiplier, frame.slides > 0
    column.linear = column.linear + where(slides, axis, cross(axis, tool - frame.pose[3]))
    column.angular = column.angular + axis * where(slides, 0.0, frame.multiplier * 0.0 + TURN_WEIGHT)


@inner
def measure(w: World, s: Solver) -> Any:
    """Set the Jacobian's columns at `w.q`. Returns the twist to the targets, and the lanes that have arrived."""
    for k in range(1, w.group.frame_count):
        frame = w.frames[k]
        pose, value = compose(w.frames[frame.parent].pose, frame.parent_tform_joint), _value(w, frame)
        frame.pose = slid(pose, value) if frame.slides else turned(pose, value)
    tool, twist, arrived = _error(s, w.frames[s.tip])
    for j in range(w.size):
        _clear(s.columns[j])
    index = s.tip
    while index:
        _add_joint(s.columns[w.frames[index].variable], w.frames[index], tool)
        index = w.frames[index].parent
    return twist, arrived


@traced
def _value(w: World, frame: Frame) -> Any:
    return w.q[frame.variable] * frame.multiplier


def _jacobian(column: Column) -> Any:
    return np.concatenate([column.linear, column.angular])


@traced
def damping(twist: Any, share: Any) -> Any:
    """The lower triangle of a 6x6 diagonal matrix that grows with the error (Sugihara)."""
    amount = (twist @ twist * 0.3 + 2e-6) * share
    return np.array([amount if i == k else amount * 0.0 for i, k in _LOWER])


@traced
def _add_column(matrix: Any, twist: Any, column: Column) -> Any:
    free = _jacobian(column) * column.free
    return matrix + np.array([free[i] * free[k] for i, k in _LOWER]), twist - free * column.push


def _factor(matrix: Any) -> tuple[Any, list[Any], list[Any]]:
    """L, the diagonal D and its inverse, where the matrix is L D L^T."""
    entries, diagonal, inverse = dict(zip(_LOWER, matrix, strict=True)), [], []
    for k in range(6):
        diagonal.append(maximum(entries[k, k], 1e-9))
        inverse.append(1.0 / diagonal[k])
        for i in range(5, k, -1):
            ratio = entries[i, k] * inverse[k]
            for m in range(k + 1, i + 1):
                entries[i, m] = entries[i, m] - ratio * entries[m, k]
            entries[i, k] = ratio
    return entries, diagonal, inverse


@traced
def _solve(matrix: Any, twist: Any) -> Any:
    lower, _, inverse = _factor(matrix)
    for i in range(6):
        for k in range(i):
            twist[i] = twist[i] - lower[i, k] * twist[k]
    for i in range(5, -1, -1):
        twist[i] = twist[i] * inverse[i]
        for k in range(i + 1, 6):
            twist[i] = twist[i] - lower[k, i] * twist[k]
    return twist


@traced
def _move(w: World, j: Any, column: Column, force: Any, lanes: Any) -> None:
    variable, pull = w.group.variables[j], _jacobian(column) @ force
    wish = w.q[j] + clip(pull + column.push, -0.8, 0.8)
    value = clip(wish, variable.lower, variable.upper)
    w.q[j] = where(chosen(lanes), value, w.q[j])
    column.free, column.push = where(abs(wish - value) > 0.0, 0.0, 1.0), 0.0


@inner
def step(w: World, s: Solver, twist: Any, lanes: int) -> None:
    matrix = damping(twist, 1.0)
    for j in range(w.size):
        matrix, twist = _add_column(matrix, twist, s.columns[j])
    force = _solve(matrix, twist)
    for j in range(w.size):
        _move(w, j, s.columns[j], force, lanes)


@traced
def add_whole_column(matrix: Any, column: Column) -> Any:
    whole = _jacobian(column)
    return matrix + np.array([whole[i] * whole[k] for i, k in _LOWER])


@traced
def manipulability(matrix: Any, lane: Any) -> Any:
    return in_lane(sqrt(np.prod(_factor(matrix)[1])), lane) / TURN_WEIGHT**3


@inner
def read_lane(w: World, lane: int, out: Doubles) -> float:
    """Write a lane's solution over the configuration it came from. Returns its nearness to limits, from 0 to 1."""
    room = 1.0
    for j in range(w.size):
        variable, value = w.group.variables[j], float(Floats(w.q + j)[lane])
        old = out[variable.index]
        if variable.wraps:
            value = nearest_turn(value, old)
        value = old if abs(value - old) < 3e-7 else value
        out[variable.index] = value = min(max(value, variable.lower), variable.upper)
        if variable.upper - variable.lower < math.inf:
            edge = min(value - variable.lower, variable.upper - value) / (
                0.15 * (variable.upper - variable.lower) + 1e-9
            )
            room *= edge * (2 - edge) if edge < 1 else 1.0
    return room


@traced
def _release(column: Column, lanes: Any) -> None:
    column.free = where(chosen(lanes), 1.0, column.free)


@inner
def seed_lane(w: World, s: Solver, lane: int, q: Doubles, random: bool) -> None:
    for j in range(w.size):
        variable = w.group.variables[j]
        value = min(max(q[variable.index], variable.lower), variable.upper)
        if random:
            low, high = max(variable.lower, value - 2 * math.pi), min(variable.upper, value + 2 * math.pi)
            value = low + (0.05 + 0.9 * uniform(w)) * (high - low)
        Floats(w.q + j)[lane] = value
        _release(s.columns[j], 1 << lane)


@inner
def reset(w: World, s: Solver) -> None:
    s.targets.pose = w.frames[0].pose
    for j in range(w.size):
        w.q[j] = 0.0
        rest_column(w, j, s.columns[j])


@traced
def rest_column(w: World, j: Any, column: Column) -> None:
    column.before, column.push, column.free = w.q[j], 0.0, 1.0
