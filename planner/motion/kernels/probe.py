"""The one collision check: sixteen straight pieces of motion at once, each found free, hit, or unsure.

Distance from a convex shape is a convex function of position. So a sphere whose centre is `gap` from a shape, and
moves at `velocity`, stays at least `|gap| - |velocity along gap| - sag` from it over the whole piece. That one test
culls branches, and proves leaves free. Where the spheres that cover a leaf leave doubt, its true shape decides.
"""

from typing import Any

import numpy as np

from planner.motion.kernels.convex import HIT, UNSURE, judge
from planner.motion.kernels.lanes import LANES, clip, greatest, least, maximum, sqrt, where
from planner.motion.kernels.records import (
    BRANCH,
    CYLINDER,
    EACH_LANE,
    FIRST_HIT,
    MARGIN,
    ROBOT,
    SKIP,
    TRIANGLE,
    Boxes,
    Encounter,
    Mover,
    MoverPair,
    Node,
    Part,
    World,
)
from planner.motion.kernels.tracing import inlined, inner, lowest_bit, traced
from planner.motion.kernels.vectors import between, compose, cross, rotate, unrotate

VERDICT = 5
"""Integers for each candidate: the highest rank hit, the two bodies, the sample, and whether the robot is hit."""


@traced
def _near(gap: Any, velocity: Any, distance: Any) -> Any:
    """Lanes that are not proved to keep this distance."""
    square = gap @ gap
    worst = square - abs(gap @ velocity)
    return ~(worst * abs(worst) > distance * distance * square)


@traced
def _box_gap(point: Any, node: Node) -> Any:
    return point - clip(point, -node.half, node.half)


@traced
def _cylinder_gap(point: Any, node: Node) -> Any:
    outside = maximum(1.0 - node.half[0] / sqrt(point[:2] @ point[:2] + 1e-30), 0.0)
    return np.array([*(point[:2] * outside), _box_gap(point, node)[2]])


@traced
def _sphere_motion(encounter: Encounter, sphere: Node, node: Node) -> Any:
    arm = rotate(encounter.pose, sphere.centre)
    return arm + (encounter.pose[3] - node.centre), encounter.velocity + cross(encounter.spin, arm)


@traced
def _sphere_verdict(encounter: Encounter, gap: Any, velocity: Any, sphere: Node, node: Node) -> Any:
    inside = encounter.margin + (sphere.radius + node.radius)
    return _near(gap, velocity, encounter.slack + (sphere.bound + node.radius)), gap @ gap <= inside * abs(inside)


@inlined
def _test(encounter: Encounter, sphere: Node, node: Node) -> Any:
    """Lanes where the bounding sphere may come near the node, and those where the sphere inside it does."""
    point, velocity = _sphere_motion(encounter, sphere, node)
    if node.turned:
        point, velocity = unrotate(node.axes, point), unrotate(node.axes, velocity)
    gap = _cylinder_gap(point, node) if node.kind == CYLINDER else _box_gap(point, node)
    return _sphere_verdict(encounter, gap, velocity, sphere, node)


@inner
def _note(w: World, first: int, second: int, lanes: int) -> None:
    """Record a hit, and end the lanes that it makes pointless."""
    if w.mode == FIRST_HIT:
        w.first, w.second, w.live, w.unsure = first, second, 0, lanes
    elif w.mode == EACH_LANE:
        w.live &= ~lanes
    else:
        rank = w.parts[second].rank
        while lanes:
            row, sample = divmod(w.first_sample + lowest_bit(lanes), w.samples)
            lanes &= lanes - 1
            verdict = w.verdicts + VERDICT * row
            if rank == ROBOT:
                verdict[4] = 1
            else:
                w.hit_objects[row * w.object_count + second] = 1
            if rank > verdict[0] or (rank == verdict[0] and sample < verdict[3]):
                verdict[0], verdict[1], verdict[2], verdict[3] = rank, first, second, sample


@inner
def _judge_leaves(w: World, a: Node, b: Node, near: int) -> int:
    """Lanes, of those that are near, in which two leaves hit."""
    encounter = w.encounter
    doubt = hit = 0
    for i in range(a.first, a.first + a.count):
        close, inside = _test(encounter, a[i], b)
        doubt, hit = doubt | close, hit | inside
    hit = 0 if b.kind == TRIANGLE else hit & near
    doubt &= near & ~hit
    if hit and w.mode == FIRST_HIT:
        return hit
    while doubt:
        lane = lowest_bit(doubt)
        doubt &= doubt - 1
        verdict = judge(encounter, lane, a, b)
        if verdict == UNSURE:
            w.unsure |= 1 << lane
        elif verdict == HIT:
            hit |= 1 << lane
            if w.mode == FIRST_HIT:
                break
    return hit


@inner
def _descend(w: World, first: int, second: int, live: int) -> None:
    """Check two bodies' trees against each other, given `w.encounter`."""
    encounter, stack = w.encounter, w.node_stack
    a, b, top = w.parts[first].tree, w.parts[second].tree, 0
    while True:
        near, inside = _test(encounter, a, b)
        near &= live
        if near:
            if b.kind == BRANCH and (a.kind != BRANCH or b.bound > a.bound):
                for i in range(b.first, b.first + b.count):
                    stack[top].first, stack[top].second = a, b[i]
                    top += 1
            elif a.kind == BRANCH:
                for i in range(a.first, a.first + a.count):
                    stack[top].first, stack[top].second = a[i], b
                    top += 1
            else:
                before = w.unsure
                if a.radius == a.bound and b.kind != TRIANGLE:
                    hit = inside & near
                    w.unsure |= near
                else:
                    hit = _judge_leaves(w, a, b, near)
                if w.unsure != before:
                    w.first, w.second = first, second
                if hit:
                    _note(w, first, second, hit)
                    live &= w.live & ~hit
        if top == 0 or live == 0:
            return
        top -= 1
        a, b = stack[top].first, stack[top].second


@traced
def _place(w: World, mover: Mover) -> Any:
    """Move its bounding sphere, and return the corners of a box around all that the sphere sweeps."""
    frame = mover.frame
    arm = rotate(frame.pose, mover.centre_in_frame)
    centre, velocity = frame.pose[3] + arm, frame.velocity + cross(frame.spin, arm)
    sag = 0.5 * (frame.top_acceleration + (frame.top_spin_change + frame.top_spin * frame.top_spin) * mover.extent)
    reach = abs(velocity) + (sag + w.margin + mover.bound)
    mover.centre, mover.velocity, mover.sag, mover.posed = centre, velocity, sag, 0
    return np.array([least(side) for side in centre - reach]), np.array([greatest(side) for side in centre + reach])


@traced
def _overlaps(boxes: Boxes, low: Any, high: Any) -> Any:
    sides = [(boxes.low[i] <= high[i]) & (boxes.high[i] >= low[i]) for i in range(3)]
    return sides[0] & sides[1] & sides[2]


def _margin(w: World, rule: Any) -> Any:
    return where(rule >= MARGIN, w.margin, 0.0)


@traced
def _near_still(w: World, mover: Mover, part: Part, rule: Any) -> Any:
    pose, root = part.world_tform_root, part.tree
    gap = _box_gap(unrotate(pose, mover.centre - pose[3]), root)
    return _near(gap, unrotate(pose, mover.velocity), mover.sag + _margin(w, rule) + (mover.bound + root.radius))


@traced
def _near_mover(w: World, a: Mover, b: Mover, rule: Any) -> Any:
    return _near(a.centre - b.centre, a.velocity - b.velocity, a.sag + b.sag + _margin(w, rule) + (a.bound + b.bound))


@inlined
def pose_mover(mover: Mover) -> None:
    if not mover.posed:
        mover.pose, mover.posed = compose(mover.frame.pose, mover.part.frame_tform_body), 1


def _velocity_at(mover: Mover, point: Any) -> Any:
    return mover.velocity + cross(mover.frame.spin, point - mover.centre)


def _meet(w: World, mover: Mover, other_pose: Any, velocity: Any, spin: Any, margin: Any, sag: Any) -> None:
    encounter, pose = w.encounter, between(other_pose, mover.pose)
    encounter.velocity, encounter.spin = unrotate(other_pose, velocity), unrotate(other_pose, spin)
    encounter.pose, encounter.margin, encounter.slack = pose, margin, margin + sag


@traced
def _meet_still(w: World, mover: Mover, part: Part, rule: Any) -> None:
    velocity = _velocity_at(mover, mover.pose[3])
    _meet(w, mover, part.frame_tform_body, velocity, mover.frame.spin, _margin(w, rule), mover.sag)


@traced
def _meet_mover(w: World, pair: MoverPair, rule: Any) -> None:
    """Only the joints between the two bend the one's path as the other sees it."""
    a, b = pair.first, pair.second
    turn, slide, length = (
        getattr(a.frame, name) + getattr(b.frame, name) - 2.0 * getattr(pair.common, name)
        for name in ("turn_sum", "slide_sum", "length_sum")
    )
    sag = turn * (0.5 * turn * (length + a.extent) + slide)
    velocity = _velocity_at(a, a.pose[3]) - _velocity_at(b, a.pose[3])
    _meet(w, a, b.pose, velocity, a.frame.spin - b.frame.spin, _margin(w, rule), sag)


@traced
def _tilt(mover: Mover) -> Any:
    """Lanes in which it may be, and in which it is, tilted too far."""
    frame = mover.frame
    up = rotate(frame.pose, mover.part.frame_tform_body[2])
    fall = abs(cross(frame.spin, up)[2]) + 0.5 * (frame.top_spin_change + frame.top_spin * frame.top_spin)
    return up[2] - fall < mover.upright, up[2] < mover.upright


@inner
def probe(w: World, live: int) -> None:
    """Check these lanes of the frames as they stand. Sets `w.live` and `w.unsure`."""
    w.live, w.unsure = live, 0
    for k in range(w.mover_count):
        mover = w.movers[k]
        if mover.upright > -1:
            near, hit = _tilt(mover)
            if near & w.live:
                w.unsure, w.first, w.second = w.unsure | near, mover.body, mover.body
            if hit & w.live:
                _note(w, mover.body, mover.body, hit & w.live)
        low, high = _place(w, mover)
        for base in range(0, w.part_count, LANES):
            candidates = _overlaps(w.boxes[base >> 4], low, high)
            while candidates and w.live:
                body = base + lowest_bit(candidates)
                candidates &= candidates - 1
                rule = mover.rules[body]
                near = _near_still(w, mover, w.parts[body], rule) & w.live if rule != SKIP else 0
                if near:
                    pose_mover(mover)
                    _meet_still(w, mover, w.parts[body], rule)
                    _descend(w, mover.body, body, near)
        if not w.live:
            return
    for k in range(w.pair_count):
        pair = w.pairs[k]
        a, b = pair.first, pair.second
        rule = a.rules[b.body]
        near = _near_mover(w, a, b, rule) & w.live
        if near and rule != SKIP:
            pose_mover(a)
            pose_mover(b)
            _meet_mover(w, pair, rule)
            _descend(w, a.body, b.body, near)
