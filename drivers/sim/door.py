"""`push-door`: the simulated robot's own door opener, a black box to everything outside it.

It walks the route that the step declares with a yielding arm. It leans on the leaf for as long as the leaf lags behind
that route, waits for it, and gives up if it will not move. Only contact moves the door.
"""

import numpy as np

from drivers.interface import DriverError, FaultKind, Progress, SkillStatus
from drivers.sim.world import World
from planner.model.plan import Step
from planner.model.pose import Array
from planner.model.scene import Travel
from planner.model.trajectory import Trajectory

STIFFNESS = 600.0
LEAN = 0.08
"""Metres by which the hand's rest point may go beyond the route, into the leaf."""
LEANING = 3.0
"""The part of the leaf's lag that is added to the lean in a second."""
EASING = 0.1
"""Metres a second at which the lean is given up, once the leaf is open."""
WAITING = (0.02, 0.1)
"""Radians of lag at which the walk begins to slow, and at which it stands."""
PATIENCE = 2.0
"""Seconds that it pushes on a leaf that does not give."""
GIVE = 0.005
"""Radians that count as giving."""
HELD_BACK = 0.05
"""Metres or radians behind its route at which the base counts as blocked."""
RAMP = 0.25
"""Seconds in which the walk may go from full pace to rest."""


class PushDoor:
    def __init__(self, world: World, step: Step) -> None:
        skill, scene = world.project.skills.get(step.action.skill), step.before.scene
        self._door = skill.bind(step.action, skill.moves) if skill and skill.moves else ""
        joint = scene[self._door].joint if self._door in world.bodies.joints() else None
        self._motions = [motion for motion in step.policy if motion.grip is None]
        if joint is None or joint.kind is not Travel.HINGE or step.arm is None or not self._motions:
            raise DriverError(
                FaultKind.REJECTED, f"push-door needs an arm and a hinged object, and {step.action} moves none."
            )
        self._world, self._arm, self._axis = world, step.arm, np.array(joint.axis)
        self._joints = tuple(dict.fromkeys(name for motion in self._motions for name in motion.trajectory.joints))
        robot = step.before.robot
        self._joints += tuple(name for name in robot.arms[step.arm].joints if name not in self._joints)
        self._arm_columns = robot.indices(robot.arms[step.arm].joints)
        self._base_columns = robot.indices(robot.base.joints if robot.base else ())
        self._starts = np.cumsum([0.0, *(motion.trajectory.duration for motion in self._motions)])
        first, self._goal = self._angle(0.0), self._angle(self._starts[-1])
        self._sign = 1.0 if self._goal >= first else -1.0
        self._clock, self._pace, self._lean = 0.0, 1.0, 0.0
        self._best, self._stalled, self._opened = self._sign * world.bodies.joints()[self._door], 0.0, False
        self._target = world.q
        self._offset = world.q - self._route(0.0)
        """From the route to where the robot really started. It fades."""
        self.status = SkillStatus()

    def steer(self, seconds: float) -> None:
        """Command the next `seconds`."""
        world = self._world
        angle = self._sign * world.bodies.joints().get(self._door, self._goal)
        self._opened |= angle >= self._sign * self._goal - WAITING[0]
        lag = 0.0 if self._opened else self._sign * self._angle(self._clock) - angle
        self._stalled = self._stalled + seconds if lag > WAITING[0] and angle < self._best + GIVE else 0.0
        self._best = self._best if self._stalled else angle
        if self._stalled > PATIENCE:
            self._end(Progress.FAILED, f"'{self._door}' does not give when pushed: it is locked or blocked.")
        elif np.abs(world.q - self._target)[self._base_columns].max(initial=0) > HELD_BACK:
            self._end(Progress.FAILED, f"The way through '{self._door}' is blocked.")
        elif self._clock >= self._starts[-1] and self._opened and not self._lean:
            self._end(Progress.DONE)
        else:
            self._push(lag, seconds)

    def _end(self, progress: Progress, reason: str = "") -> None:
        self._world.stop()
        self.status = SkillStatus(progress, self.status.fraction, reason)

    def _push(self, lag: float, seconds: float) -> None:
        world = self._world
        world_tform_door, hand = world.bodies.pose(self._door), world.hands[self._arm].world_tform_tool[:3, 3]
        swing = self._sign * np.cross(world_tform_door[:3, :3] @ self._axis, hand - world_tform_door[:3, 3])
        radius = max(float(np.linalg.norm(swing)), 1e-6)
        self._lean = float(
            np.clip(self._lean + seconds * (-EASING if self._opened else LEANING * lag * radius), 0, LEAN)
        )
        at_end = not self._opened and self._angle(self._clock) == self._goal
        wanted = 0.0 if at_end else float(np.interp(lag, WAITING, (1, 0)))
        self._pace += float(np.clip(wanted - self._pace, -seconds / RAMP, seconds / RAMP))
        self._clock = min(self._clock + self._pace * seconds, self._starts[-1])
        self._offset *= max(0.0, 1 - seconds / RAMP)

        target = self._route(self._clock) + self._offset
        target[self._arm_columns] += world.servo.shifts(self._arm)[1] @ swing * (self._lean / radius)
        velocities = np.tile((target - self._target) / seconds, (2, 1))
        stroke = Trajectory(self._joints, np.array([0.0, seconds]), np.array([self._target, target]), velocities)
        world.follow(stroke, stiffness={self._arm: STIFFNESS})
        self._target, self.status = target, SkillStatus(fraction=self._clock / self._starts[-1])

    def _place(self, clock: float) -> tuple[int, float]:
        index = min(int(self._starts.searchsorted(clock, "right")), len(self._motions)) - 1
        return index, clock - self._starts[index]

    def _route(self, clock: float) -> Array:
        index, time = self._place(clock)
        return self._motions[index].trajectory.at(time)

    def _angle(self, clock: float) -> float:
        """Where the route expects the leaf to be."""
        index, time = self._place(clock)
        return self._motions[index].state_at(time).placements[self._door].joint or 0.0
