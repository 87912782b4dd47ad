"""Proofs that straight edges and whole paths are free. Configurations here hold the group's variables alone."""

from typing import Any

from planner.motion.kernels.frames import move_frames
from planner.motion.kernels.lanes import ALL_LANES, LANES, chosen, in_lane, lane_numbers, where
from planner.motion.kernels.probe import probe
from planner.motion.kernels.records import FIRST_HIT, STACK, World
from planner.motion.kernels.tracing import Doubles, Floats, count_bits, inner, lowest_bit, traced

FINEST = 2e-6
"""A piece this short, in radians or metres, that is still not proved free is touching."""


@traced
def _cut_evenly(w: World) -> None:
    w.start, w.width = lane_numbers(w) * (1 / LANES), 1 / LANES


@traced
def _spread(w: World, j: Any, a: Any, b: Any) -> None:
    half = w.width * 0.5
    w.q[j], w.dq[j] = a + (w.start + half) * (b - a), half * (b - a)


@traced
def _piece(w: World, lane: Any) -> Any:
    return in_lane(w.start, lane), in_lane(w.width, lane)


@traced
def _set_piece(w: World, lanes: Any, start: Any, width: Any) -> None:
    w.start, w.width = where(chosen(lanes), start, w.start), where(chosen(lanes), width, w.width)


@inner
def is_free(w: World, a: Doubles, b: Doubles) -> bool:
    """Whether the edge is proved free. If not, `w.hit_at`, `w.first` and `w.second` say where, and between what.

    The edge is cut into sixteen pieces, and those that stay unsure are cut again.
    """
    w.mode = FIRST_HIT
    stack, top, live, span = w.edge_stack, 0, ALL_LANES, 0.0
    for j in range(w.size):
        span = max(span, abs(b[j] - a[j]))
    _cut_evenly(w)
    while live:
        for j in range(w.size):
            _spread(w, j, a[j], b[j])
        move_frames(w)
        probe(w, live)
        unsure = w.unsure & live
        parts = max(2, LANES // max(count_bits(unsure), 1))
        while unsure:
            start, width = _piece(w, lowest_bit(unsure))
            unsure &= unsure - 1
            if not w.live or width * span < FINEST or top > STACK - LANES:
                w.hit_at = start + width / 2
                return False
            for i in range(parts):
                stack[2 * top], stack[2 * top + 1] = start + i * width / parts, width / parts
                top += 1
        live = 0
        while top and live != ALL_LANES:
            top -= 1
            _set_piece(w, ALL_LANES & ~live, stack[2 * top], stack[2 * top + 1])
            live = 2 * live + 1
    return True


@inner
def pick(w: World, full: Doubles, out: Doubles) -> None:
    """The group's variables out of a full configuration."""
    for j in range(w.size):
        out[j] = full[w.group.variables[j].index]


@inner
def load_pieces(w: World, starts: Doubles, ends: Doubles, count: int) -> int:
    """Move the frames along a piece in each lane, between rows of full configurations. Returns the lanes in use."""
    stride, count = w.group.full_size, min(count, LANES)
    for j in range(w.size):
        q, dq, index = Floats(w.q + j), Floats(w.dq + j), w.group.variables[j].index
        for lane in range(LANES):
            at = min(lane, count - 1) * stride + index
            q[lane], dq[lane] = 0.5 * (ends[at] + starts[at]), 0.5 * (ends[at] - starts[at])
    move_frames(w)
    return (1 << count) - 1
