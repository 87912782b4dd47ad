"""Builds each body's tree of boxes and spheres, and covers its primitive shapes with spheres."""

import math
from typing import Any

import numpy as np

from planner.motion.kernels.lanes import precise
from planner.motion.kernels.records import BRANCH, CYLINDER, ROUNDED, TRIANGLE, Node
from planner.motion.kernels.tracing import Doubles, Ints, address_of, entry, inner, traced
from planner.motion.kernels.vectors import (
    AXES,
    ORIGIN,
    cross,
    dot,
    exact,
    minus,
    norm,
    read_pose,
    rotate,
    scaled,
    widened,
)

BUCKET = 4
COVER = 12
"""The most spheres in the cover of one shape."""
DEEPEST_BY_PLACE = 48
"""Below this depth leaves are halved by count, which bounds the stack that a search of the tree needs."""
WORDS = Node.dtype.itemsize // 8
FAR = (math.inf, math.inf, math.inf)


@traced
def half_extents(node: Node, axes: Any) -> Any:
    """Of an upright box around the node, were its axes these."""
    return precise(node.half @ abs(axes[:3]) + node.radius)


@traced
def _mix(a: Any, first: Any, b: Any, second: Any) -> Any:
    return a * first + b * second


@traced
def _corner(triangles: Doubles, index: Any) -> Any:
    return np.array([triangles[index * 3 + i] for i in range(3)])


@inner
def _set_leaf(node: Node, kind: int, centre: Any, axes: Any, half: Any, radius: float) -> None:
    node.kind, node.centre, node.axes, node.half, node.radius = kind, centre, axes, half, radius
    node.bound = (math.hypot(half[0], half[2]) if kind == CYLINDER else norm(half)) + radius
    node.turned = int(norm(half) > 0 and norm(minus(axes[0], AXES[0])) + norm(minus(axes[1], AXES[1])) > 0)
    node.first, node.count, node.apex = 0, 1, 0.0


@inner
def _set_triangle(node: Node, a: Any, b: Any, c: Any) -> None:
    """Its x axis runs along the longest side, so that the centre of its box lies in it."""
    for _ in range(2):
        if norm(minus(b, a)) < max(norm(minus(c, b)), norm(minus(a, c))):
            a, b, c = b, c, a
    length = norm(minus(b, a))
    x = scaled(minus(b, a), 1 / length) if length > 0 else AXES[0]
    along = dot(minus(c, a), x)
    y = _mix(minus(c, a), 1.0, x, -along)
    height = norm(y)
    if height < 1e-9:
        y = cross(x, AXES[0] if abs(x[0]) < 0.5 else AXES[1])
    y = scaled(y, 1 / norm(y))
    centre = _mix(_mix(a, 0.5, b, 0.5), 1.0, y, height / 2)
    _set_leaf(node, TRIANGLE, centre, (x, y, cross(x, y)), (length / 2, height / 2, 0.0), 0.0)
    node.apex = along - length / 2


@inner
def _cover(leaf: Node, spheres: Node) -> int:
    """Cut the leaf's box into cells and put a sphere around each. Returns how many spheres were added."""
    x, y, z = exact(leaf.half)
    radius, round_ = float(leaf.radius), leaf.kind == CYLINDER
    if round_ and z >= 0.5 * x:
        x, y, radius, round_ = 0.0, 0.0, x, False  # a capsule holds it, and its slices need no caps
    nx = ny = nz = 1
    while max(x / nx, y / ny, z / nz) > 0.4 * radius:
        longest = max(x / nx, y / ny, z / nz)
        mx, my, mz = nx + (x / nx == longest), ny + (y / ny == longest), nz + (z / nz == longest)
        if mx * my * mz > COVER:
            break
        nx, ny, nz = mx, my, mz
    count = nx * ny * nz
    if count == 1:
        return 0
    bound = math.hypot(radius, z / nz) if x == y == 0 else norm((x / nx, y / ny, z / nz))
    if leaf.kind == ROUNDED and radius > 0:
        bound = math.hypot(radius, z / (nz - 1))  # a capsule: spheres sit on both its ends
    for i in range(count):
        at = (x * ((2 * (i % nx) + 1) / nx - 1), y * ((2 * (i // nx % ny) + 1) / ny - 1), 0.0)
        height = z * (2 * i / (nz - 1) - 1) if leaf.radius > 0 else z * ((2 * (i // (nx * ny)) + 1) / nz - 1)
        side = min(x - abs(at[0]), y - abs(at[1]))
        if leaf.kind == CYLINDER:
            side = leaf.half[0] - norm(at)
        sphere = spheres[i]
        sphere.centre = _mix(leaf.centre, 1.0, rotate(leaf.axes, (at[0], at[1], height)), 1.0)
        sphere.bound, sphere.radius = bound, min(side, z - abs(height)) + leaf.radius
    leaf.first, leaf.count = (address_of(spheres) - address_of(leaf)) // (8 * WORDS), count
    return count


@inner
def _split(leaves: Node, count: int) -> int:
    """Order the leaves about their mean, along the axis on which they spread most. Returns the lower side's count."""
    low, high, mean = FAR, scaled(FAR, -1.0), ORIGIN
    for i in range(count):
        low, high = widened(low, high, exact(leaves[i].centre), ORIGIN)
        mean = _mix(mean, 1.0, leaves[i].centre, 1 / count)
    size = minus(high, low)
    axis = 0 if size[0] >= max(size[1], size[2]) else 1 if size[1] >= size[2] else 2
    below = 0
    for i in range(count):
        if leaves[i].centre[axis] < mean[axis]:
            a, b = Ints(leaves[i]), Ints(leaves[below])
            for word in range(WORDS):
                a[word], b[word] = b[word], a[word]
            below += 1
    return below if 0 < below < count else count // 2


@inner
def _grow(nodes: Node, leaf_count: int) -> int:
    """Put branches over the leaves at the start of `nodes`, root first. Returns how many nodes there are then."""
    nodes[leaf_count].first, nodes[leaf_count].count, nodes[leaf_count].apex = 0, leaf_count, 0.0
    index, end = leaf_count, leaf_count + 1
    while index < end:
        branch = nodes[index]
        first, count, depth = branch.first, branch.count, branch.apex
        leaves = nodes + first
        low, high = FAR, scaled(FAR, -1.0)
        for i in range(count):
            low, high = widened(low, high, exact(leaves[i].centre), half_extents(leaves[i], leaves[i].axes))
        _set_leaf(branch, BRANCH, _mix(low, 0.5, high, 0.5), AXES, _mix(high, 0.5, low, -0.5), 0.0)
        bound = 0.0
        for i in range(count):
            bound = max(bound, norm(minus(leaves[i].centre, branch.centre)) + leaves[i].bound)
        branch.bound, branch.first, branch.count = min(bound, branch.bound), first - index, count
        if count > BUCKET:
            below = _split(leaves, count) if depth < DEEPEST_BY_PLACE else count // 2
            nodes[end].first, nodes[end].count, nodes[end].apex = first, below, depth + 1
            nodes[end + 1].first, nodes[end + 1].count, nodes[end + 1].apex = first + below, count - below, depth + 1
            branch.first, branch.count = end - index, 2
            end += 2
        index += 1
    return end


@entry
def build_trees(table: Any, poses: Any, triangles: Any, memory: Any, roots: Any) -> int:
    """Build a tree for each body, set `roots` to their addresses or 0, and return how many nodes were used.

    `table` has, for each body, its number of primitives and whether it may move, then for each primitive its kind,
    three half extents and its rounding. `triangles` (n, 3, 3) belong to the first body.
    """
    nodes, rows, corners = Node(memory), Doubles(table), Doubles(triangles)
    used = shape = 0
    for body in range(len(roots)):
        count, moves, leaves = int(rows[0]), rows[1] > 0, nodes + used
        rows = rows + 2
        for i in range(count):
            pose = read_pose(Doubles(poses), shape + i)
            _set_leaf(leaves[i], int(rows[0]), pose[3], pose[:3], (rows[1], rows[2], rows[3]), rows[4])
            rows = rows + 5
        shape += count
        for i in range(len(triangles) if body == 0 else 0):
            _set_triangle(
                leaves[count], _corner(corners, 3 * i), _corner(corners, 3 * i + 1), _corner(corners, 3 * i + 2)
            )
            count += 1
        Ints(roots)[body] = address_of(leaves[count if count > 1 else 0]) if count else 0
        used += _grow(leaves, count) if count > 1 else count
        for i in range(count if moves else 0):
            if leaves[i].kind != TRIANGLE:
                used += _cover(leaves[i], nodes + used)
    return used
