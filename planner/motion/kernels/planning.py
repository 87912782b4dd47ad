"""From a start and goals to a short, proved path."""

import math
from typing import Any

from planner.motion.kernels.configurations import copy, distance, nearest_turn, within_limits
from planner.motion.kernels.edges import is_free, load_pieces, pick
from planner.motion.kernels.lanes import LANES
from planner.motion.kernels.layout import widen
from planner.motion.kernels.probe import probe
from planner.motion.kernels.records import EACH_LANE, World
from planner.motion.kernels.rrt import Tree, add_node, connect_trees, plant, tree_bytes
from planner.motion.kernels.shorten import SPARE_ROWS, shorten
from planner.motion.kernels.tracing import Bytes, Doubles, after, entry, inner

LIMIT_TOLERANCE = 1e-6
DIRECT_TRIES = 4
MOST_NODES = 50_000
SHORTCUT_MARGIN = 2e-5
"""Shortcuts hug obstacles. With this to spare, rounding cannot undo their proof when they are cut up differently."""


def path_rows(capacity: int) -> int:
    return 2 * capacity + SPARE_ROWS + 4


def search_bytes(size: int, capacity: int) -> int:
    return 2 * tree_bytes(size, capacity) + 8 * size * path_rows(capacity) + 128


@inner
def plant_goals(w: World, start: Doubles, rows: Doubles, count: int, goals: Tree) -> None:
    """Make a root of each goal that is free and within limits, at the turn nearest to the start."""
    stride, goal = w.group.full_size, w.ends
    for first in range(0, count, LANES):
        w.mode, block = EACH_LANE, rows + first * stride
        if count > 1:
            probe(w, load_pieces(w, block, block, count - first))
        for lane in range(min(LANES, count - first)):
            pick(w, block + lane * stride, goal)
            for j in range(w.size):
                if w.group.variables[j].wraps:
                    goal[j] = nearest_turn(goal[j], start[j])
            if (count == 1 or w.live >> lane & 1) and within_limits(w, goal, LIMIT_TOLERANCE):
                add_node(w, goals, goal, -1)


@inner
def _go_straight(w: World, start: Doubles, goals: Tree, path: Doubles) -> int:
    tried = -1.0
    for _ in range(DIRECT_TRIES):
        best, shortest = -1, math.inf
        for i in range(goals.count):
            length = distance(w, start, goals.nodes + i * w.size)
            if tried < length < shortest:
                best, shortest = i, length
        if best >= 0 and is_free(w, start, goals.nodes + best * w.size):
            copy(w, start, path)
            copy(w, goals.nodes + best * w.size, path + w.size)
            return 2
        tried = shortest
    return 0


@inner
def write_path(w: World, path: Doubles, count: int, state: Doubles, out: Doubles) -> None:
    """As full configurations."""
    stride = w.group.full_size
    for row in range(count):
        for i in range(stride):
            out[row * stride + i] = state[i]
        for j in range(w.size):
            out[row * stride + w.group.variables[j].index] = path[row * w.size + j]


@inner
def _shorten_safely(w: World, path: Doubles, count: int) -> int:
    margin = w.margin
    widen(w, margin, SHORTCUT_MARGIN)
    count = shorten(w, path, count)
    w.margin = margin
    return count


@entry
def plan(
    world: int,
    state: Any,
    start: Any,
    goal_rows: Any,
    seed: int,
    budget: int,
    capacity: int,
    memory: Any,
    out: Any,
) -> int:
    """Returns the number of rows written to `out`, or 0. Each tree has room for `capacity` nodes."""
    w = World(world)
    w.random = seed
    starts = Tree(after(Bytes(memory), 0))
    goals = Tree(plant(w, starts, capacity))
    path = Doubles(plant(w, goals, capacity))
    pick(w, Doubles(start), path)
    add_node(w, starts, path, -1)
    plant_goals(w, starts.nodes, Doubles(goal_rows), len(goal_rows), goals)
    count = _go_straight(w, starts.nodes, goals, path)
    if (
        count == 0
        and goals.count
        and budget
        and is_free(w, starts.nodes, starts.nodes)
        and is_free(w, goals.nodes, goals.nodes)
    ):
        count = connect_trees(w, starts, goals, budget, path)
        if count > 2:
            count = _shorten_safely(w, path, count)
    write_path(w, path, count, Doubles(state), Doubles(out))
    return count


@entry
def shorten_path(world: int, state: Any, rows: Any, seed: int, memory: Any, out: Any) -> int:
    """Shorten a proved path into `out`. That and `memory` need `SPARE_ROWS` more rows than it has."""
    w, path = World(world), Doubles(memory)
    w.random = seed
    for row in range(len(rows)):
        pick(w, Doubles(rows) + row * w.group.full_size, path + row * w.size)
    count = _shorten_safely(w, path, len(rows))
    write_path(w, path, count, Doubles(state), Doubles(out))
    return count
