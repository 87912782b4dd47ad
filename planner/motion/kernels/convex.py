"""The exact test of two convex leaves, in float64: GJK (Gilbert, Johnson and Keerthi), with a proof over motion."""

import math
from typing import Any

import numpy as np

from planner.motion.kernels.lanes import clip, in_lane, maximum, precise, sqrt, where
from planner.motion.kernels.records import CYLINDER, TRIANGLE, Encounter, Node
from planner.motion.kernels.tracing import inlined, inner, traced
from planner.motion.kernels.vectors import apply, between, compose, cross, dot, minus, rotate, scaled, unrotate

FREE, UNSURE, HIT = range(3)
ITERATIONS = 64
TOUCH = 1e-7
"""Metres within which shapes count as touching."""


@traced
def _box_support(node: Node, direction: Any) -> Any:
    half = precise(node.half)
    return np.array([where(direction[i] > 0.0, half[i], -half[i]) for i in range(3)])


@traced
def _cylinder_support(node: Node, direction: Any) -> Any:
    rim = direction[:2] * (node.half[0] / sqrt(maximum(direction[:2] @ direction[:2], 1e-60)))
    return np.array([*rim, _box_support(node, direction)[2]])


@traced
def _triangle_support(node: Node, direction: Any) -> Any:
    x, y, z = _box_support(node, direction)
    base, apex = np.array([x, -abs(y), z]), np.array([precise(node.apex), abs(y), z])
    return where(apex @ direction > base @ direction, apex, base)


@inlined
def _support(node: Node, direction: Any) -> Any:
    """The leaf's farthest point in a direction, in its own axes and without its rounding."""
    if node.kind == CYLINDER:
        return _cylinder_support(node, direction)
    if node.kind == TRIANGLE:
        return _triangle_support(node, direction)
    return _box_support(node, direction)


@traced
def _on_segment(a: Any, b: Any) -> Any:
    """The point nearest to the origin."""
    side = b - a
    return a + side * clip(-(a @ side) / maximum(side @ side, 1e-60), 0.0, 1.0)


@traced
def _on_triangle(a: Any, b: Any, c: Any) -> Any:
    """The point of its plane nearest to the origin, and whether the triangle holds that point."""
    normal = cross(b - a, c - a)
    inside = normal @ normal > 1e-26
    for p, r in ((a, b), (b, c), (c, a)):
        inside = inside & (cross(p, r) @ normal >= 0.0)
    return normal * ((a @ normal) / (normal @ normal)), inside


@traced
def _encloses(a: Any, others: Any) -> Any:
    """Whether the origin is in the tetrahedron."""
    b, c, d = others
    volumes = [b @ cross(c, d), -(a @ cross(c, d)), a @ cross(b, d), -(a @ cross(b, c))]
    whole = sum(volumes[1:], volumes[0])
    inside = abs(whole) > 1e-15
    for volume in volumes:
        inside = inside & (volume * whole >= 0.0)
    return inside


@inlined
def _reduce(new: Any, old: Any, count: int) -> Any:
    """The point of the grown simplex nearest to the origin, and the corners that it lies between."""
    nearest, corners, kept = new, (new, new, new), 1
    for i in range(count):
        point = _on_segment(new, old[i])
        if dot(point, point) < dot(nearest, nearest):
            nearest, corners, kept = point, (new, old[i], new), 2
    for i in range(3 if count == 3 else count - 1):
        other = old[i + 1 if i < 2 else 0]
        point, inside = _on_triangle(new, old[i], other)
        if inside and dot(point, point) < dot(nearest, nearest):
            nearest, corners, kept = point, (new, old[i], other), 3
    return nearest, corners, kept


@traced
def _leaf_motion(encounter: Encounter, lane: Any, a: Node, b: Node) -> Any:
    """Leaf a in the frame of leaf b: its pose, velocity and spin; a first direction; and the two distances to keep."""
    body_pose, spin = in_lane(encounter.pose, lane), in_lane(encounter.spin, lane)
    a_pose, b_pose = (precise(np.vstack([node.axes, node.centre])) for node in (a, b))
    pose = between(b_pose, compose(body_pose, a_pose))
    velocity = in_lane(encounter.velocity, lane) + cross(spin, rotate(body_pose, a_pose[3]))
    direction = pose[3] - clip(pose[3], -b.half, b.half) + pose[3] * 1e-9 + np.array([0.0, 0.0, 1e-15])
    rounding = precise(a.radius) + b.radius + TOUCH
    margin, slack = in_lane(encounter.margin, lane) + rounding, in_lane(encounter.slack, lane) + rounding
    return pose, unrotate(b_pose, velocity), unrotate(b_pose, spin), direction, margin, slack


@inner
def judge(encounter: Encounter, lane: int, a: Node, b: Node) -> int:
    """HIT if the leaves are within the margin at the middle of the lane's piece; FREE if they are nowhere on it.

    A plane that parts them keeps doing so while a's points stay on its side. To first order their least height over
    it is concave in t, so the two ends decide, and the sag covers the rest.
    """
    pose, velocity, spin, nearest, margin, slack = _leaf_motion(encounter, lane, a, b)
    corners, count, lower = (nearest, nearest, nearest), 0, -math.inf
    for _ in range(ITERATIONS):
        upper = math.sqrt(dot(nearest, nearest))
        if count and upper <= margin:
            return HIT
        normal = scaled(nearest, 1 / upper)
        down = unrotate(pose, scaled(normal, -1.0))
        lowest = _support(a, down)
        point = minus(apply(pose, lowest), _support(b, normal))
        gap = dot(point, normal)
        if gap > slack:
            swing, worst = unrotate(pose, cross(normal, spin)), -math.inf
            for t in (-1.0, 1.0):
                tilted = minus(down, scaled(swing, t))
                worst = max(worst, dot(tilted, _support(a, tilted)) - t * dot(normal, velocity))
            if gap + dot(down, lowest) - worst > slack:
                return FREE
        lower = max(lower, gap)
        if count and upper - gap <= 0.1 * (gap - margin):
            break
        if count == 3 and lower <= 0 and _encloses(point, corners):
            return HIT
        nearest, corners, count = _reduce(point, corners, count)
    return UNSURE if lower > margin else HIT
