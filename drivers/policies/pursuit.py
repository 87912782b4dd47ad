"""Pursuing targets that nobody has timed, within the joints' speed and acceleration limits."""

import math

import numpy as np

from drivers.execution import Execution
from drivers.playhead import STEP
from planner.model.pose import Array
from planner.model.trajectory import Trajectory

LOOKAHEAD = 0.25
"""Seconds. The commands make for where the targets will be this much later, which smooths the joins of chunks."""


class Pursuit:
    """`q` is the spring's rest point now. Times of targets are on the job's own clock, `Execution.elapsed`."""

    def __init__(self, run: Execution, joints: tuple[str, ...]) -> None:
        self.run, self.joints = run, joints
        self.q = run.measurement.q.copy()
        self.velocity = np.zeros(len(self.q))
        self._moved = np.isin(np.arange(len(self.q)), run.robot.indices(joints))
        self._sent: tuple[float, Trajectory] | None = None
        self._aimed = False
        self._targets = Trajectory(joints, np.zeros(1), self.q[None], self.velocity[None])
        self._lookahead = LOOKAHEAD

    @property
    def arrived(self) -> bool:
        near = np.abs((self._targets.positions[-1] - self.q) * self._moved).max() < 2e-3
        return bool(near and self.run.elapsed >= self._targets.duration)

    def aim(self, times: Array, targets: Array) -> None:
        self._targets = Trajectory(self.joints, times, targets, np.zeros_like(targets))
        self._lookahead = max(min(LOOKAHEAD, len(times) / self.run.policy.rate), 5 * STEP)
        self._aimed = True

    def stream(self) -> None:
        """Send the next segment. Until there is a target, nothing is sent."""
        if not self._aimed:
            return
        run, limits, now = self.run, self.run.joints, self.run.driver.now()
        if self._sent is not None:
            start, sent = self._sent
            self.q, self.velocity = sent.at(now - start), sent.velocity_at(now - start)
        run.resting = not self.velocity.any()
        q, velocity = self.q, self.velocity
        positions, velocities = [q], [velocity]
        steps = np.arange(max(round(run.driver.horizon / STEP), 1))
        for target in self._targets.at(run.elapsed + self._lookahead + steps * STEP * run.speed):
            gap = (target - q) * self._moved
            allowed = np.minimum(limits.speed * run.speed, np.sqrt(limits.acceleration * np.abs(gap)))
            change = _within(_within(gap * run.speed / self._lookahead, allowed) - velocity, limits.acceleration * STEP)
            q, velocity = q + (velocity + change / 2) * STEP, velocity + change
            positions.append(q)
            velocities.append(velocity)
        count = max(math.ceil(np.abs(velocity / limits.acceleration).max() / STEP), 1)
        part = np.arange(1, count + 1)[:, None] / count
        path = np.vstack([positions, q + velocity * count * STEP * (part - part**2 / 2)])
        path = np.where(self._moved, np.clip(path, limits.lower, limits.upper), path)
        speeds = np.vstack([velocities, velocity * (1 - part)])
        self._sent = now, Trajectory(self.joints, np.arange(len(path), dtype=float) * STEP, path, speeds)
        run.stream(*self._sent, run.spring)

    def let_go(self) -> None:
        """Hold, stiff and unloaded, where the arm really is."""
        self.run.resting = True
        if self._aimed:
            self.run.hold(self.joints, self.q + self.run.deflection(self.run.spring), {})


def _within(vector: Array, limits: Array) -> Array:
    """Shortened, with its direction kept, until no part is past its limit."""
    return vector / max(float((np.abs(vector) / np.maximum(limits, 1e-12)).max()), 1.0)
