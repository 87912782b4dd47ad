"""Questions about given configurations and paths. Configurations here are full ones."""

from typing import Any

from planner.motion.kernels.configurations import filled
from planner.motion.kernels.edges import is_free, load_pieces, pick
from planner.motion.kernels.frames import frame_pose
from planner.motion.kernels.lanes import LANES, chosen, in_lane, where
from planner.motion.kernels.probe import VERDICT, probe
from planner.motion.kernels.records import EACH_LANE, EVERY_PAIR, SKIP, Frame, World
from planner.motion.kernels.tracing import Bytes, Doubles, Floats, Ints, entry, inner, lowest_bit, traced
from planner.motion.kernels.vectors import between, compose, read_pose

FARTHEST = 4.0
"""Metres, beyond which clearance is not measured."""
HALVINGS = 17


@traced
def put_pose(frame: Frame, lane: Any, pose: Any) -> None:
    for i, value in enumerate(pose.flat):
        (Floats(frame) + lane)[LANES * i] = value


@entry
def find_contacts(world: int, rows: Any, samples: int, floating: bool, objects: Any, verdicts: Any) -> None:
    """Judge candidates of `samples` rows each: configurations or, if `floating`, poses of the group's only link."""
    w, data, total = World(world), Doubles(rows), len(verdicts) * samples
    w.mode, w.samples, w.hit_objects, w.verdicts = EVERY_PAIR, samples, Bytes(objects), Ints(verdicts)
    for i in range(verdicts.size):
        w.verdicts[i] = -1 if i % VERDICT < 4 else 0
    for first in range(0, total, LANES):
        w.first_sample, count = first, min(LANES, total - first)
        if floating:
            links = w.parts + w.object_count
            link_tform_frame = between(links[w.group.drives[1].link].world_tform_body, frame_pose(w.group, links, 1))
            for lane in range(LANES):
                put_pose(w.frames[1], lane, compose(read_pose(data, first + min(lane, count - 1)), link_tform_frame))
        else:
            load_pieces(w, data + first * w.group.full_size, data + first * w.group.full_size, count)
        probe(w, (1 << count) - 1)


@traced
def _raise(lanes: Any, bits: Any, step: Any) -> Any:
    return where(chosen(bits), lanes + step, lanes)


@traced
def _lane(lanes: Any, lane: Any) -> Any:
    return in_lane(lanes, lane)


@entry
def find_clearance(world: int, rows: Any, out: Any) -> None:
    """The widest margin that each configuration keeps, by bisection."""
    w = World(world)
    margin, w.mode = w.margin, EACH_LANE
    for first in range(0, len(out), LANES):
        q = Doubles(rows) + first * w.group.full_size
        live, kept, step = load_pieces(w, q, q, len(out) - first), filled(w, 0.0), FARTHEST
        for _ in range(HALVINGS):
            step /= 2
            w.margin = _raise(kept, live, step)
            probe(w, live)
            kept = _raise(kept, w.live, step)
        for lane in range(min(LANES, len(out) - first)):
            Doubles(out)[first + lane] = max(_lane(kept, lane) - step, 0.0)
    w.margin = margin


@entry
def first_hit(world: int, path: Any, leg: int, mute: bool) -> Any:
    """The first leg from `leg` on that is not proved free, how far along it, and the two bodies; or -1 for the leg.

    With `mute`, that pair is never checked again in this world.
    """
    w, stride, legs = World(world), path.shape[1], max(len(path) - 1, 1)
    step = stride if len(path) > 1 else 0
    for first in range(leg, legs, LANES):
        rows = Doubles(path) + first * stride
        doubt = (1 << min(LANES, legs - first)) - 1
        if legs > 3:
            w.mode = EACH_LANE
            probe(w, load_pieces(w, rows, rows + step, legs - first))
            doubt &= w.unsure | ~w.live
        while doubt:
            lane = lowest_bit(doubt)
            doubt &= doubt - 1
            pick(w, rows + lane * stride, w.ends)
            pick(w, rows + (lane * stride + step), w.ends + w.size)
            if not is_free(w, w.ends, w.ends + w.size):
                if mute:
                    _mute(w)
                return first + lane, w.hit_at, w.first, w.second
    return -1, 0.0, -1, -1


@inner
def _mute(w: World) -> None:
    for k in range(w.mover_count):
        if w.movers[k].body == w.first:
            w.movers[k].rules[w.second] = SKIP
