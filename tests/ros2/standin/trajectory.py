"""joint_trajectory_controller, by the rules of its Jazzy and Humble sources."""

from collections import deque

import numpy as np
from control_msgs.action import FollowJointTrajectory

from tests.ros2.standin.serving import Server, seconds


class TrajectoryController(Server):
    """It checks neither the joints' limits nor where a goal starts, and runs on when its client has died."""

    def __init__(self, cell, arm):
        super().__init__(cell, FollowJointTrajectory, f"{arm.name}/joint_trajectory_controller/follow_joint_trajectory")
        self.arm, self.names = arm, list(arm.names)
        self.command = arm.q.copy()
        self._path = self._request = None
        self._arrived = deque()
        self.stamps = []

    def accepts(self, request):
        trajectory, count = request.trajectory, len(self.names)
        points, stamp = trajectory.points, seconds(trajectory.header.stamp)
        times = [seconds(point.time_from_start) for point in points]
        return bool(
            points
            and sorted(trajectory.joint_names) == sorted(self.names)
            and all(len(it.positions) == count and len(it.velocities) in (0, count) and not it.effort for it in points)
            and (np.diff(times) > 0).all()
            and (self.cell.options.humble or not (np.abs(points[-1].velocities) > np.finfo(np.float32).eps).any())
            and not (stamp and stamp + times[-1] < self.cell.time)
        )

    def begin(self, request):
        self.end(
            "canceled" if self.cell.options.humble else "abort", error_code=-1, error_string="Preempted by a goal."
        )
        stamp = seconds(request.trajectory.header.stamp)
        self.stamps.append(stamp)
        # A real controller is never late. If this process is, the goal waits until the world has caught up with it.
        self._arrived.append((min(stamp, self.cell.wall) if stamp else self.cell.wall, request))

    def hold(self):
        self._arrived.clear()
        self._path, self.command = None, self.arm.q.copy()

    def update(self, now):
        while self._arrived and self._arrived[0][0] <= now:
            self._take(self._arrived.popleft()[1], now)
        if self._path is None:
            return
        times = self._path[0]
        self.command, request = self._sample(now), self._request
        error, judged = np.abs(self.command - self.arm.q), not self._arrived
        if judged and now < times[-1] and (error > self._limits(request.path_tolerance)).any():
            self.end("abort", error_code=-4, error_string="The path tolerance was violated.")
            self.hold()
        elif judged and now >= times[-1]:
            if (error <= self._limits(request.goal_tolerance)).all():
                self.end("succeed")
                self._path = None
            elif 0 < seconds(request.goal_time_tolerance) < now - times[-1]:
                self.end("abort", error_code=-5, error_string="The goal time was exceeded.")
                self.hold()

    def _limits(self, tolerances):
        """The defaults check nothing, and one strange name brings all of them back."""
        given = {it.name: it.position for it in tolerances if it.position > 0}
        return np.array([given.get(name, np.inf) if set(given) <= set(self.names) else np.inf for name in self.names])

    def _take(self, request, now):
        trajectory = request.trajectory
        order = [trajectory.joint_names.index(name) for name in self.names]
        times = (seconds(trajectory.header.stamp) or now) + np.array(
            [seconds(p.time_from_start) for p in trajectory.points]
        )
        positions = np.array([point.positions for point in trajectory.points])[:, order]
        velocities = np.array([point.velocities or [0.0] * len(order) for point in trajectory.points])[:, order]
        if times[0] > now:  # until the first point it steers from the measured state, not from its last command
            times = np.append(now, times)
            positions, velocities = np.vstack([self.arm.q, positions]), np.vstack([self.arm.velocities, velocities])
        self._path, self._request = (times, positions, velocities), request

    def _sample(self, now):
        times, positions, velocities = self._path
        if now >= times[-1]:
            return positions[-1]
        i = times.searchsorted(now, "right") - 1
        span = times[i + 1] - times[i]
        s = (now - times[i]) / span
        return (
            (2 * s**3 - 3 * s**2 + 1) * positions[i]
            + (s**3 - 2 * s**2 + s) * span * velocities[i]
            + (3 * s**2 - 2 * s**3) * positions[i + 1]
            + (s**3 - s**2) * span * velocities[i + 1]
        )
