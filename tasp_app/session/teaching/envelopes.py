"""Where a taught skill may start, end and sweep, from how its demonstrations differ."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from planner.model.pose import Array, Pose, apply, invert, rpy_of, translation
from planner.model.region import Region
from planner.model.scene import Travel
from planner.model.shapes import Box, Geom
from planner.model.skill import END_BOUNDS
from tasp_app.session.teaching.rehearsal import Rehearsal
from tasp_app.session.teaching.thinning import features
from tasp_app.session.teaching.track import Track

STANCE = np.outer([0.04, 0.04, 0.06], [-1.0, 1.0])
"""Added to the stances that were shown."""
SPACING = 0.02
WASTE = 1.15
"""Two boxes become one if that is at most this many times as big as both together."""
PIECE = 6
"""Points in each box before any are joined."""


def _resampled(track: Track, count: int = 50) -> Array:
    """The tool's position and attitude in the frame, at equal steps of distance."""
    points = features(track.poses)
    covered = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    return np.column_stack([np.interp(np.linspace(0, covered[-1], count), covered, axis) for axis in points.T])


def most_typical(tracks: Sequence[Track]) -> int:
    """The one nearest to all the others. An average of them might pass through what each went round."""
    lines = np.array([_resampled(track) for track in tracks])
    return int(np.linalg.norm(lines[:, None] - lines, axis=-1).sum((1, 2)).argmin())


def start_region(typical: Rehearsal, shown: Sequence[Rehearsal]) -> Region:
    """A sample of it displaces the whole path. So it allows only what was shown at every place that matters: each grip,
    or with none the first and last contact, or with none of those the two ends."""
    by_contact = all(one.contacts for one in shown)

    def anchors(one: Rehearsal) -> Pose:
        track = one.track
        return (
            track.poses[track.grips] if track.grips else np.array(one.contacts) if by_contact else track.poses[[0, -1]]
        )

    track, own, all_anchors = typical.track, anchors(typical), np.array([anchors(one) for one in shown])
    offsets = np.concatenate([all_anchors[..., :3, 3] - own[:, :3, 3], rpy_of(all_anchors @ invert(own))], -1)
    bounds = np.column_stack([offsets.min(0).max(0), offsets.max(0).min(0)])
    if len(own) > 1 or track.moves:  # A turn about one of these places would move the path off the others.
        bounds[3:] = 0
    if track.moves and (joint := track.state.scene[track.moves].joint) and joint.kind is not Travel.SLIDE:
        axis = (invert(track.world_tform_frame) @ track.state.shut_pose(track.moves))[:3, :3] @ joint.axis
        bounds[:3] *= np.abs(axis)[:, None] > 0.999  # Only along the axis does a shifted arc still fit the hinge.
    return Region(translation(own[0, :3, 3].round(4)), bounds.round(3) + 0.0)


def end_bounds(typical: Track, tracks: Sequence[Track]) -> Array:
    """The usual tolerance, widened to take in where each demonstration ended."""
    ends = np.array([track.poses[-1] for track in tracks]) @ typical.tool_tform_hand
    off = invert(typical.poses[-1] @ typical.tool_tform_hand) @ ends
    offsets = np.concatenate([off[:, :3, 3], rpy_of(off)], -1)
    return (END_BOUNDS + np.column_stack([offsets.min(0), offsets.max(0)])).round(3)


def stance_bounds(typical: Track, tracks: Sequence[Track]) -> Array | None:
    if typical.stance is None:
        return None
    offsets = np.array([track.stance - typical.stance for track in tracks if track.stance is not None])
    offsets[:, 2] = (offsets[:, 2] + np.pi) % (2 * np.pi) - np.pi
    bounds = STANCE + np.column_stack([offsets.min(0), offsets.max(0)])
    return (bounds if typical.points[0].base else bounds + typical.stance[:, None]).round(3)


def swept(typical: Track, tracks: Sequence[Track], start: Region, slack: float) -> tuple[Geom, ...]:
    """Boxes in the frame around the hand: in each of `tracks`, and on the typical one from anywhere in `start`."""
    own = _dense(typical.poses[:, :3, 3])
    corners = np.array(np.meshgrid(*[[0.0, 0.5, 1.0]] * 6)).reshape(6, -1).T
    shifts = np.unique(start.at(corners) @ invert(start.frame_tform_origin), axis=0)
    clouds = [apply(shifts, own[i : i + PIECE + 1]).reshape(-1, 3) for i in range(0, max(len(own) - 1, 1), PIECE)]
    for points in (*(_dense(track.poses[:, :3, 3]) for track in tracks), _joined_later(typical, shifts)):
        nearest = np.linalg.norm(points[:, None] - own[::PIECE][: len(clouds)], axis=-1).argmin(1)
        clouds = [np.concatenate([cloud, points[nearest == i]]) for i, cloud in enumerate(clouds)]
    # The path steers a load, which another grasp holds from another side.
    slack += float(np.linalg.norm(typical.tool_tform_hand[:3, 3]))
    boxes: list[Array] = []
    for cloud in clouds:
        box = np.array([cloud.min(0) - slack, cloud.max(0) + slack])
        while boxes and _size(both := _around(boxes[-1], box)) <= WASTE * _union(boxes[-1], box):
            box, boxes = both, boxes[:-1]
        boxes.append(box)
    return tuple(
        Geom(Box(tuple(np.ceil(np.ptp(box, axis=0) * 1000 + 1) / 1000)), translation(box.mean(0).round(3)))
        for box in boxes
    )


def _dense(points: Array) -> Array:
    legs = (np.linspace(a, b, int(np.linalg.norm(b - a) / SPACING) + 2)[1:] for a, b in pairwise(points))
    return np.concatenate([points[:1], *legs])


def _joined_later(track: Track, shifts: Pose) -> Array:
    """Where the way in lies if the joint is part of the way already: the planner carries it along with the hand."""
    moving = np.flatnonzero(np.diff([point.travel or 0.0 for point in track.points]))
    if not len(moving):
        return np.zeros((0, 3))
    carried = track.poses[moving[0] : moving[-1] + 2] @ invert(track.poses[moving[0]])
    ways = apply(carried, _dense(track.poses[: moving[0] + 1, :3, 3]))
    points = np.concatenate([_dense(line) for line in ways.swapaxes(0, 1)])
    return apply(shifts[[0, -1]], points).reshape(-1, 3)


def _size(box: Array) -> float:
    return float(np.prod(np.maximum(box[1] - box[0], 0)))


def _around(first: Array, second: Array) -> Array:
    return np.array([np.minimum(first[0], second[0]), np.maximum(first[1], second[1])])


def _union(first: Array, second: Array) -> float:
    shared = np.array([np.maximum(first[0], second[0]), np.minimum(first[1], second[1])])
    return _size(first) + _size(second) - _size(shared)
