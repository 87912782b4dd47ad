"""One arm's commanded motion, shaped so that neither its position nor its velocity ever steps.

A trajectory controller drops the old goal the moment a new one arrives, and checks neither against the other nor
against the joints' limits. A KUKA answers a step with a fault that needs a relaunch.
"""

import math
from dataclasses import dataclass

import numpy as np

from planner.model.pose import Array

SPACING = 0.02
"""Seconds between the points of a goal. The controller joins them with cubics."""
JOINING, BRAKING = 0.2, 0.1
"""The fewest seconds in which a gap is closed, and in which a stop is made."""
LAG = 0.15
"""Seconds by which a free arm may trail its command. Any more of a gap is a load."""


@dataclass(frozen=True, eq=False)
class Curve:
    """`times` are on the driver's clock. It rests before its start and after its end."""

    times: Array
    positions: Array
    velocities: Array

    def at(self, time: float | Array) -> tuple[Array, Array]:
        positions = np.stack([np.interp(time, self.times, column) for column in self.positions.T], -1)
        return positions, np.stack([np.interp(time, self.times, it, 0, 0) for it in self.velocities.T], -1)


def joined(
    wanted: Curve, start: float, position: Array, velocity: Array, acceleration: Array, least: float = JOINING
) -> Curve:
    """A curve that starts in this state, merges into `wanted`, and ends at rest."""
    gap, slip = np.array([position, velocity]) - wanted.at(start)
    # The cubic that closes both accelerates by 6 gap / T^2 + 4 slip / T at its start, and by the like at its end.
    seconds = least
    while (np.abs(6 * gap / seconds**2 + 3 * slip / seconds) + np.abs(slip) / seconds > acceleration).any():
        seconds *= 1.1
    span = max(float(wanted.times[-1]) - start, seconds)
    elapsed = np.arange(math.ceil(span / SPACING - 1e-6) + 1, dtype=float) * SPACING
    positions, velocities = wanted.at(start + elapsed)
    part = np.minimum(elapsed / seconds, 1)[:, None]
    positions += (1 - part) ** 2 * (gap * (1 + 2 * part) + slip * seconds * part)
    velocities += (1 - part) * (slip * (1 - 3 * part) - 6 * gap * part / seconds)
    velocities[-1] = 0  # exactly, or Jazzy's controller rejects the goal
    return Curve(start + elapsed, positions, velocities)


def braking(commanded: Curve, now: float, q: Array, velocities: Array, acceleration: Array) -> Curve:
    """From the command to rest, straight ahead. An arm that is held back ends where it is measured, and so unloaded."""
    position, velocity = commanded.at(now)
    seconds = max(BRAKING, float((np.abs(velocity) / acceleration).max()) * 1.01)
    trail = (LAG + seconds / 2) * np.abs(velocities)
    end = q + np.clip(position + velocity * seconds / 2 - q, -trail, trail)
    rest = Curve(np.array([now]), end[None], np.zeros((1, len(q))))
    return joined(rest, now, position, velocity, acceleration, seconds)
