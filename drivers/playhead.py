"""Playing a trajectory at a speed that may change, without leaving its path or its acceleration limits.

With the trajectory p played at the rate s, a joint accelerates by p'' s^2 + p' s'. Keeping the rate is always within
limits, since the trajectory is. The greatest change of rate that is within them is a concave function of s^2, so the
chord between its values at s = 0 and at s = 1 is a safe bound, and those two are worked out once for each sample.
"""

from bisect import bisect_right

import numpy as np

from planner.model.pose import Array
from planner.model.trajectory import Trajectory

STEP = 0.01
"""Seconds between the samples of a segment."""
QUICKEST = 5.0
"""The rate changes by no more than this a second."""


def eased(joints: tuple[str, ...], start: Array, goal: Array, seconds: float) -> Trajectory:
    """Straight, from rest to rest. Its greatest acceleration is 6 times the distance over the square of the time."""
    part, gap = np.linspace(0, 1, 51)[:, None], goal - start
    positions, velocities = start + gap * part**2 * (3 - 2 * part), gap * 6 * part * (1 - part) / seconds
    return Trajectory(joints, part[:, 0] * seconds, positions, velocities)


class Playhead:
    """`place` is the trajectory's own time, and `rate` is how fast that passes."""

    def __init__(self, trajectory: Trajectory, acceleration: Array) -> None:
        self.trajectory = trajectory
        self.place = self.rate = 0.0
        self._ahead: tuple[Array, Array, Array] | None = None
        self._times = trajectory.times.tolist()
        velocities = trajectory.velocities
        speed = np.maximum(np.maximum(np.abs(velocities[1:]), np.abs(velocities[:-1])), 1e-9)
        gain = np.sign(velocities[1:] + velocities[:-1]) * np.diff(velocities, axis=0)
        gain /= np.diff(trajectory.times)[:, None]

        def bound(spare: Array) -> list[float]:
            # A step can cross into the next sample, so each takes the lower bound of the two.
            each = np.append(np.clip((spare / speed).min(1), 0, QUICKEST), QUICKEST)
            return np.minimum(each, np.append(each[1:], QUICKEST)).tolist()

        self._from_rest = bound(np.broadcast_to(acceleration, speed.shape))
        self._slowing, self._quickening = bound(acceleration + gain), bound(acceleration - gain)

    @property
    def finished(self) -> bool:
        return self.place >= self._times[-1]

    def advance(self, now: float) -> None:
        """Move to where the last segment is by now, which is into its braking if this call is late."""
        if self._ahead is not None:
            times, places, rates = self._ahead
            self.place, self.rate = float(np.interp(now, times, places)), float(np.interp(now, times, rates))

    def ahead(self, now: float, wanted: float, horizon: float) -> tuple[Array, Array, Array]:
        """Times, positions and velocities that make for the wanted rate until the horizon, and then brake to rest."""
        place, end = self.place, self._times[-1]
        rate = wanted if place == 0 else self.rate  # at its start the trajectory is at rest, whatever the rate
        places, rates = [place], [rate]
        cruise = max(round(horizon / STEP), 1)
        while len(places) <= cruise or (rate > 0 and place < end):
            goal = wanted if len(places) <= cruise else 0.0
            before = rate
            if goal != rate:
                i = bisect_right(self._times, place) - 1
                at_full = (self._quickening if goal > rate else self._slowing)[i]
                change = STEP * (self._from_rest[i] + (at_full - self._from_rest[i]) * rate**2)
                rate = min(rate + change, goal) if goal > rate else max(rate - change, goal)
            place = min(place + STEP * (before + rate) / 2, end)
            places.append(place)
            rates.append(rate)
        times = np.arange(len(places), dtype=float) * STEP
        self._ahead = now + times, np.array(places), np.array(rates)
        return times, self.trajectory.at(places), self.trajectory.velocity_at(places) * np.array(rates)[:, None]
