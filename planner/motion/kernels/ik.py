"""Inverse kinematics for batches of poses, and along paths of poses."""

from typing import Any

from planner.motion.kernels.lanes import ALL_LANES, LANES, minimum, where
from planner.motion.kernels.layout import world_in
from planner.motion.kernels.queries import put_pose
from planner.motion.kernels.records import Group, Variable, World
from planner.motion.kernels.solver import (
    METRES,
    TURN_WEIGHT,
    Column,
    add_whole_column,
    damping,
    local_target,
    manipulability,
    measure,
    read_lane,
    reset,
    rest_column,
    seed_lane,
    start_solver,
    step,
)
from planner.motion.kernels.tracing import Bytes, Doubles, entry, lowest_bit, traced
from planner.motion.kernels.vectors import minus, norm

ITERATIONS, FOLLOW_ITERATIONS = 40, 12
DRIFT = 2.5
"""While following, a joint at its limit is pushed back this many radians for each metre that the tool moves."""
JUMP = 0.6
"""Radians that a joint may move between poses, beyond the turn of the tool."""


@entry
def solve_poses(
    memory: Any, group: int, tool: int, poses: Any, q: Any, seed: int, restarts: int, solved: Any, quality: Any
) -> None:
    """Overwrite each row of `q` with a solution. A lane that ends takes the next attempt of any unsolved row."""
    w, rows, done, total = world_in(memory), Doubles(q), Bytes(solved), len(q)
    s, stride = start_solver(w, Group(group), tool, rows), q.shape[1]
    reset(w, s)
    w.random, s.firsts = seed, 0
    shoulder, busy, job = w.frames[1].parent_tform_joint[3], 0, 0
    while True:
        while busy != ALL_LANES and job < total * (restarts + 1):
            row, first, lane = job % total, job < total, lowest_bit(~busy)
            job += 1
            if done[row] or Doubles(quality)[row] < 0:
                continue
            target = local_target(w, s, Doubles(poses), row, rows + row * stride)
            if not norm(minus(target[3], shoulder)) <= s.reach + METRES:
                Doubles(quality)[row] = -1.0
                continue
            put_pose(s.targets, lane, target)
            seed_lane(w, s, lane, rows + row * stride, not first)
            s.rows[lane], s.ages[lane], s.firsts = row, 0, s.firsts & ~(1 << lane) | first << lane
            busy |= 1 << lane
        if not busy:
            break
        twist, arrived = measure(w, s)
        arrived &= busy
        matrix = damping(twist, 0.0)
        for j in range(w.size if arrived else 0):
            matrix = add_whole_column(matrix, s.columns[j])
        for lane in range(LANES):
            if busy >> lane & 1:
                row = s.rows[lane]
                wanted = s.firsts >> lane & 1 or not done[row]  # the row's own start is preferred, even if slower
                s.ages[lane] += 1
                if arrived >> lane & 1 and wanted:
                    Doubles(quality)[row] = manipulability(matrix, lane) * read_lane(w, lane, rows + row * stride)
                    done[row] = 1
                if arrived >> lane & 1 or not wanted or s.ages[lane] > ITERATIONS:
                    busy &= ~(1 << lane)
        step(w, s, twist, busy)
    for row in range(total):
        Doubles(quality)[row] = max(Doubles(quality)[row], 0.0)


@traced
def _drift(w: World, j: Any, column: Column, variable: Variable, twist: Any) -> None:
    """Pushes are cubic in the distance from mid-range, so joints that are far from their limits are left alone."""
    half = minimum((variable.upper - variable.lower) * 0.5, 1e9)
    off = (w.q[j] - where(half < 1e9, variable.lower + half, half * 0.0)) / (half + 1e-9)
    column.push = off * off * off * minimum(norm(twist), 0.05) * -DRIFT


@traced
def _jumped(w: World, j: Any, column: Column, twist: Any) -> Any:
    return abs(w.q[j] - column.before) > JUMP + norm(twist[3:]) * (1.2 / TURN_WEIGHT)


@entry
def follow_poses(memory: Any, group: int, tool: int, poses: Any, q: Any, solved: Any) -> None:
    """Overwrite the arm's joints in `q` (N, K, nq), each sample continuing from the one before it."""
    w, rows, (total, samples, stride) = world_in(memory), Doubles(q), q.shape
    s = start_solver(w, Group(group), tool, rows)
    for first in range(0, total, LANES):
        count = min(LANES, total - first)
        reset(w, s)
        alive = (1 << count) - 1
        for k in range(samples):
            for lane in range(count):
                at = (first + lane) * samples + k
                if alive >> lane & 1:
                    put_pose(s.targets, lane, local_target(w, s, Doubles(poses), at, rows + at * stride))
                if k == 0:
                    seed_lane(w, s, lane, rows + at * stride, False)
            gap, arrived = measure(w, s)
            twist = gap
            for j in range(w.size):
                rest_column(w, j, s.columns[j])
                if k:
                    _drift(w, j, s.columns[j], w.group.variables[j], gap)
            for _ in range(FOLLOW_ITERATIONS if k else ITERATIONS):
                if not alive & ~arrived:
                    break
                step(w, s, twist, alive & ~arrived)
                twist, arrived = measure(w, s)
            alive &= arrived
            for j in range(w.size if k else 0):
                alive &= ~_jumped(w, j, s.columns[j], gap)
            for lane in range(count):
                out = rows + ((first + lane) * samples + k) * stride
                for j in range(w.size if k else 0):
                    out[w.group.variables[j].index] = out[w.group.variables[j].index - stride]
                read_lane(w, lane, out)
        for lane in range(count):
            Bytes(solved)[first + lane] = alive >> lane & 1
