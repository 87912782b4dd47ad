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
        place = np.asarray(np.interp(np.asarray(time, float), self.times, np.arange(len(self.times))))
        before = place.astype(int)
        after = np.minimum(before + 1, len(self.times) - 1)
        return self.positions[before] + (place - before)[..., None] * (self.positions[after] - self.positions[before])
