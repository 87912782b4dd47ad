"""Lays a `World` out in one block of memory: who moves, who stands where, and which pairs are checked."""

import math
from typing import Any

import numpy as np

from planner.motion.kernels.configurations import filled
from planner.motion.kernels.frames import frame_pose, set_up_frames
from planner.motion.kernels.lanes import LANES
from planner.motion.kernels.records import (
    ABSENT,
    FIXED,
    MARGIN,
    MOVABLE,
    ROBOT,
    SKIP,
    STACK,
    STILL,
    TOUCHING,
    Boxes,
    Encounter,
    Frame,
    Group,
    Mover,
    MoverPair,
    Node,
    NodePair,
    Part,
    World,
)
from planner.motion.kernels.tracing import (
    Bytes,
    Doubles,
    Floats,
    Ints,
    Wides,
    address_of,
    after,
    entry,
    inner,
    traced,
)
from planner.motion.kernels.trees import half_extents
from planner.motion.kernels.vectors import apply, between, compose, norm, read_pose

_FIXED_BYTES = World.dtype.itemsize + Encounter.dtype.itemsize + Boxes.dtype.itemsize + STACK * (16 + 8) + 64 * 16
_FRAME_BYTES, _MOVER_BYTES = Frame.dtype.itemsize + 2 * 64 + 3 * 8, Mover.dtype.itemsize
_PART_BYTES, _PAIR_BYTES = Part.dtype.itemsize + Boxes.dtype.itemsize // LANES, MoverPair.dtype.itemsize


def world_bytes(links: int, objects: int, carried: int) -> int:
    """Enough for any group, with at most this many objects carried."""
    movers, parts = links + carried, links + objects
    return (
        _FIXED_BYTES
        + links * _FRAME_BYTES
        + parts * _PART_BYTES
        + movers * (_MOVER_BYTES + parts + movers * _PAIR_BYTES)
    )


@traced
def world_in(memory: Any) -> World:
    return World(after(Bytes(memory), 0))


@traced
def widen(w: World, margin: Any, extra: Any) -> None:
    """Set the margin to this one, and so much more."""
    w.margin = margin + extra


@traced
def _set_box(boxes: Boxes, lane: Any, part: Part) -> None:
    root = part.tree
    pose = compose(part.world_tform_body, np.vstack([root.axes, root.centre]))
    part.frame_tform_body, part.world_tform_root = part.world_tform_body, pose
    centre, half = pose[3], half_extents(root, pose)
    for i, value in enumerate(np.concatenate([centre - half, centre + half])):
        (Floats(boxes) + lane)[LANES * i] = value


@traced
def _empty(boxes: Boxes) -> None:
    boxes.low, boxes.high = math.inf, -math.inf


@inner
def start_world(w: World, group: Group, q: Doubles, object_count: int) -> None:
    """All that kinematics needs."""
    w.group, w.size, w.upright_count = group, group.size, 0
    w.object_count, w.part_count = object_count, object_count + group.link_count
    w.q = Wides(after(w, 1))
    w.dq = w.q + w.size
    w.frames = Frame(after(w.dq, w.size))
    w.state = Doubles(after(w.frames, group.frame_count))
    w.ends = w.state + group.full_size
    w.parts = Part(after(w.ends, 2 * w.size))
    for i in range(group.full_size):
        w.state[i] = q[i]
    set_up_frames(w, group, w.parts + object_count)


@inner
def _place_parts(w: World, roots: Ints, fixed: Bytes, poses: Doubles, parents: Ints) -> None:
    group, parts, objects = w.group, w.parts, w.object_count
    for i in range(group.link_count):
        part, link = parts[objects + i], group.links[i]
        part.tree, part.frame, part.rank, part.arm, part.hand = (
            link.tree,
            group.link_frames[i],
            ROBOT,
            link.arm,
            link.hand,
        )
    for i in range(objects):
        part, pose, parent = parts[i], read_pose(poses, i), parents[i]
        part.tree, part.frame, part.rank, part.arm, part.hand = (
            Node(roots[i]),
            STILL,
            FIXED if fixed[i] else MOVABLE,
            -1,
            -1,
        )
        for _ in range(objects):
            if not 0 <= parent < objects:
                break
            pose, parent = compose(read_pose(poses, parent), pose), parents[parent]
        if parent >= objects:
            tool = parts[parent]
            pose = compose(tool.world_tform_body, pose)
            part.frame, part.rank, part.arm, part.hand = tool.frame, ROBOT, tool.hand, tool.hand
        part.world_tform_body = pose


@inner
def _add_mover(w: World, body: int, rules: Bytes) -> None:
    mover, part, objects = w.movers[w.mover_count], w.parts[body], w.object_count
    w.mover_count += 1
    part.frame_tform_body = between(frame_pose(w.group, w.parts + objects, part.frame), part.world_tform_body)
    mover.body, mover.part, mover.frame, mover.rules, mover.upright = body, part, w.frames[part.frame], rules, -2.0
    mover.centre_in_frame, mover.bound = apply(part.frame_tform_body, part.tree.centre), part.tree.bound
    mover.extent = norm(mover.centre_in_frame) + mover.bound
    for i in range(w.part_count):
        other = w.parts[i]
        if other.frame in (ABSENT, part.frame):
            skip = True
        elif body >= objects and i >= objects:
            skip = w.group.ignored[(body - objects) * w.group.link_count + i - objects] != 0
        else:
            skip = other.hand >= 0 and other.hand == part.hand
        foreign = other.rank != ROBOT or (other.arm != part.arm and min(other.arm, part.arm) >= 0)
        rules[i] = SKIP if skip else MARGIN if foreign else TOUCHING


@inner
def _pair_movers(w: World) -> None:
    w.pair_count = 0
    for i in range(w.mover_count):
        for j in range(i + 1, w.mover_count):
            first, second, pair = w.movers[i], w.movers[j], w.pairs[w.pair_count]
            if first.rules[second.body] != SKIP:
                a, b = first.part.frame, second.part.frame
                while a != b:
                    a, b = min(a, b), w.frames[max(a, b)].parent
                pair.first, pair.second, pair.common = first, second, w.frames[a]
                w.pair_count += 1


@entry
def lay_out(
    memory: Any, group: int, q: Any, margin: float, roots: Any, fixed: Any, poses: Any, parents: Any, unchecked: Any
) -> int:
    """Returns the world's address.

    Each object has a pose on its parent, which is a body or -1. `unchecked` lists pairs of bodies; a body that is
    paired with itself is left out.
    """
    w = world_in(memory)
    start_world(w, Group(group), Doubles(q), len(roots))
    w.margin = filled(w, margin)
    _place_parts(w, Ints(roots), Bytes(fixed), Doubles(poses), Ints(parents))
    parts, count, skipped = w.parts, w.part_count, Ints(unchecked)
    for i in range(0, unchecked.size, 2):
        if skipped[i] == skipped[i + 1]:
            parts[skipped[i]].frame = ABSENT
    w.boxes = Boxes(after(parts, count))
    movers = 0
    for i in range(count):
        if i % LANES == 0:
            _empty(w.boxes[i // LANES])
        if address_of(parts[i].tree) == 0:
            parts[i].frame = ABSENT
        if parts[i].frame == STILL:
            _set_box(w.boxes[i // LANES], i % LANES, parts[i])
        movers += parts[i].frame > STILL
    w.encounter = Encounter(after(w.boxes, (count + LANES - 1) // LANES))
    w.movers, w.mover_count = Mover(after(w.encounter, 1)), 0
    w.node_stack = NodePair(after(w.movers, movers))
    w.edge_stack = Floats(after(w.node_stack, STACK))
    rules = Bytes(after(w.edge_stack, 2 * STACK))
    w.pairs = MoverPair(after(rules, movers * count))
    for k in range(count):  # what is carried, then links from the tip inwards: the likeliest to hit come first
        i = k if k < w.object_count else count - 1 - k + w.object_count
        if parts[i].frame > STILL:
            _add_mover(w, i, rules + w.mover_count * count)
    for k in range(w.mover_count):
        for i in range(unchecked.size):
            if skipped[i] == w.movers[k].body:
                w.movers[k].rules[skipped[i ^ 1]] = SKIP
    _pair_movers(w)
    return address_of(w)


@entry
def keep_upright(world: int, body: int, least_height: float) -> None:
    """From now on it counts as a hit, of the body on itself, if the tip of its z axis is lower than this."""
    w = World(world)
    for k in range(w.mover_count):
        if w.movers[k].body == body:
            w.movers[k].upright = least_height
            w.upright_count += 1
