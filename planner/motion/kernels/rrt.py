"""RRT-Connect (Kuffner and LaValle), with balanced trees, a dynamic domain, and every edge proved as it is added."""

import math
from typing import Any

from planner.motion.kernels.configurations import copy, distance, filled, mix, uniform
from planner.motion.kernels.edges import is_free
from planner.motion.kernels.lanes import INT, LANES, bits_of, in_lane, least, where
from planner.motion.kernels.records import World
from planner.motion.kernels.tracing import (
    Doubles,
    Floats,
    Int,
    Ints,
    Struct,
    Wides,
    after,
    inner,
    lowest_bit,
    traced,
)
from planner.motion.kernels.upright import level

STEP, UPRIGHT_STEP = 1.4, 0.5
SHORTEST_STRIDE = 0.1
DOMAIN = 0.3
"""A node that has failed to grow takes only samples within this share of the space's diagonal."""
NOWHERE = 1e15


class Tree(Struct):
    count: Int
    capacity: Int
    nodes: Doubles
    blocks: Wides
    """The nodes again, sixteen to a block, with a row of lanes for each variable."""
    parents: Ints
    strides: Doubles
    """The share of a full step that each node takes. It shrinks where steps keep failing."""
    domains: Doubles
    """How far from each node samples are still accepted."""


def tree_bytes(size: int, capacity: int) -> int:
    return (capacity + LANES) * (12 * size + 24) + 64 * 6


@inner
def plant(w: World, tree: Tree, capacity: int) -> int:
    """Make an empty tree, and return the address beyond it."""
    tree.count, tree.capacity = 0, capacity
    tree.nodes = Doubles(after(tree, 1))
    tree.domains = tree.nodes + capacity * w.size
    tree.strides = tree.domains + capacity
    tree.parents = Ints(tree.strides + capacity)
    tree.blocks = Wides(after(tree.parents, capacity))
    return after(tree.blocks, (capacity // LANES + 1) * w.size)


@inner
def add_node(w: World, tree: Tree, q: Doubles, parent: int) -> int:
    index, size = tree.count, w.size
    block = tree.blocks + (index >> 4) * size
    for j in range(size):
        if index & 15 == 0:
            block[j] = NOWHERE
        Floats(block + j)[index & 15] = tree.nodes[index * size + j] = q[j]
    tree.parents[index], tree.domains[index], tree.count = parent, math.inf, index + 1
    tree.strides[index] = 1.0
    return index


@traced
def _add_square(total: Any, lanes: Any, value: Any) -> Any:
    return total + (lanes - value) * (lanes - value)


@traced
def _keep_nearer(best: Any, blocks: Any, square: Any, block: Any) -> Any:
    return where(square < best, square, best), where(square < best, block, blocks)


@traced
def _winner(best: Any, blocks: Any) -> Any:
    lane = lowest_bit(bits_of(~(best > least(best))))
    return in_lane(blocks, lane).to(INT) * LANES + lane


@inner
def _nearest(w: World, tree: Tree, q: Doubles) -> int:
    best, blocks, size = filled(w, math.inf), filled(w, 0.0), w.size
    for block in range((tree.count + 15) >> 4):
        square = filled(w, 0.0)
        for j in range(size):
            square = _add_square(square, tree.blocks[block * size + j], q[j])
        best, blocks = _keep_nearer(best, blocks, square, block)
    return _winner(best, blocks)


@inner
def _connect(w: World, tree: Tree, target: Doubles, step: Doubles) -> int:
    """Grow the tree towards the target. Returns a node from which the edge to it is free, or -1."""
    index = _nearest(w, tree, target)
    while tree.count < tree.capacity:
        node = tree.nodes + index * w.size
        length = distance(w, node, target)
        if w.upright_count and length > UPRIGHT_STEP:
            mix(w, node, target, UPRIGHT_STEP / length, step)
            if not (level(w, step) and distance(w, step, target) < length - 0.02 and is_free(w, node, step)):
                break
            index = add_node(w, tree, step, index)
            continue
        return index if is_free(w, node, target) else -1
    return -1


@inner
def _extend(w: World, tree: Tree, sample: Doubles, diagonal: float) -> int:
    """Grow the tree one step towards the sample, which becomes the new node. Returns its index, or -1."""
    index = _nearest(w, tree, sample)
    node = tree.nodes + index * w.size
    length = distance(w, node, sample)
    if length > tree.domains[index]:
        return -1
    step = min(length, tree.strides[index] * (UPRIGHT_STEP if w.upright_count else min(STEP, diagonal / 8)))
    mix(w, node, sample, step / max(length, 1e-9), sample)
    if w.upright_count and not level(w, sample):
        return -1
    if not is_free(w, node, sample):
        tree.domains[index] = DOMAIN * diagonal
        tree.strides[index] = max(tree.strides[index] * 0.97, SHORTEST_STRIDE)
        return -1
    new = add_node(w, tree, sample, index)
    tree.strides[new] = min(tree.strides[index] * 1.5, 1.0)
    return new


@inner
def _trace(w: World, starts: Tree, start_end: int, goals: Tree, goal_end: int, path: Doubles) -> int:
    count, index = 0, start_end
    while index >= 0:
        count, index = count + 1, starts.parents[index]
    index = start_end
    for row in range(count - 1, -1, -1):
        copy(w, starts.nodes + index * w.size, path + row * w.size)
        index = starts.parents[index]
    while goal_end >= 0:
        copy(w, goals.nodes + goal_end * w.size, path + count * w.size)
        count, goal_end = count + 1, goals.parents[goal_end]
    return count


@inner
def connect_trees(w: World, starts: Tree, goals: Tree, budget: int, path: Doubles) -> int:
    """Grow the trees from their roots until they meet. Returns the number of rows in `path`, or 0."""
    size, variables = w.size, w.group.variables
    sample, step, low, high = path, path + size, path + 2 * size, path + 3 * size
    for j in range(size):
        low[j], high[j] = variables[j].lower, variables[j].upper
        low[j] = low[j] if low[j] > -math.inf else min(starts.nodes[j], goals.nodes[j]) - math.pi
        high[j] = high[j] if high[j] < math.inf else max(starts.nodes[j], goals.nodes[j]) + math.pi
    if w.upright_count:
        reached = _connect(w, goals, starts.nodes, step)
        if reached >= 0:
            return _trace(w, starts, 0, goals, reached, path)
    diagonal = distance(w, low, high)
    for _ in range(budget):
        forward = starts.count * 1.5 < goals.count
        grown, other = (starts, goals) if forward else (goals, starts)
        if grown.count == grown.capacity:
            break
        for j in range(size):
            sample[j] = low[j] + uniform(w) * (high[j] - low[j])
        new = _extend(w, grown, sample, diagonal)
        reached = _connect(w, other, sample, step) if new >= 0 else -1
        if reached >= 0:
            return _trace(w, starts, new if forward else reached, goals, reached if forward else new, path)
    return 0
