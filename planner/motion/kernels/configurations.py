"""Arithmetic on a group's configurations, and random ones."""

import math
from typing import Any

from planner.motion.kernels.lanes import lane_numbers
from planner.motion.kernels.records import World
from planner.motion.kernels.tracing import Doubles, inlined, inner, traced

TURN = 2 * math.pi


@traced
def filled(w: World, value: Any) -> Any:
    """The value in every lane."""
    return lane_numbers(w) * 0.0 + value


@traced
def uniform(w: World) -> Any:
    """The next number in [0, 1) from `w.random`, by SplitMix64."""
    w.random = bits = w.random + -0x61C8864680B583EB
    bits = (bits ^ (bits >> 30)) * -0x40A7B892E31B1A47
    bits = (bits ^ (bits >> 27)) * -0x6B2FB644ECCEEE15
    return (bits >> 40) * 2.0**-24


@inlined
def distance(w: World, a: Doubles, b: Doubles) -> float:
    square = 0.0
    for j in range(w.size):
        square += (b[j] - a[j]) * (b[j] - a[j])
    return math.sqrt(square)


@inlined
def mix(w: World, a: Doubles, b: Doubles, share: float, out: Doubles) -> None:
    for j in range(w.size):
        out[j] = a[j] + share * (b[j] - a[j])


@inlined
def copy(w: World, source: Doubles, out: Doubles) -> None:
    for j in range(w.size):
        out[j] = source[j]


@inlined
def nearest_turn(angle: float, to: float) -> float:
    """The angle, plus the whole turns that bring it nearest to another."""
    return angle + TURN * math.floor((to - angle) / TURN + 0.5)


@inner
def within_limits(w: World, q: Doubles, tolerance: float) -> bool:
    inside = True
    for j in range(w.size):
        inside &= w.group.variables[j].lower - tolerance <= q[j] <= w.group.variables[j].upper + tolerance
    return inside
