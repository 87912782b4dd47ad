"""Timed robot motion."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from planner.model.pose import Array


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Samples of a motion from rest to rest, at full speed; between them the robot moves straight in joint space.

    `positions` and `velocities` have a column for every variable of the robot. Only `joints` move.
    """

    joints: tuple[str, ...]
    times: Array
    """Seconds from 0, strictly rising."""
    positions: Array
    velocities: Array

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    @property
    def length(self) -> float:
        """In joint space."""
        return float(np.linalg.norm(np.diff(self.positions, axis=0), axis=1).sum())

    def at(self, time: ArrayLike) -> Array:
        """The configuration at a time or times; before the start and after the end, it rests."""
        return self._between(self.positions, time)

    def velocity_at(self, time: ArrayLike) -> Array:
        return self._between(self.velocities, time)

    def _between(self, rows: Array, time: ArrayLike) -> Array:
        place = np.asarray(np.interp(np.asarray(time, float), self.times, np.arange(len(self.times))))
        before = place.astype(int)
        after = np.minimum(before + 1, len(self.times) - 1)
        return rows[before] + (place - before)[..., None] * (rows[after] - rows[before])
