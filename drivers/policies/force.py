"""The `force` policy: the nominal motion, with admittance along the direction of the force.

The arm is a spring, and an integrator moves its rest point into the surface until the measured force is the wanted
one. That needs no force mode in the robot, and no exact knowledge of where the surface is.
"""

import numpy as np

from drivers.execution import Execution, Periods, Wait
from drivers.guard import Guard
from drivers.jobs import Cause, Ended, Outcome
from drivers.policies.motion import Follower
from planner.model.plan import Motion
from planner.model.pose import Array, translation
from planner.motion.kinematics import servo

GAIN = 5.0
"""The part of the force's error that is made good in a second. `options.gain` overrides it."""
CREEP = 0.04
"""Metres a second at which the rest point may move; a low speed setting cuts it to a quarter."""
PRESSED = 0.05
"""The motion starts once the force is within this fraction of the wanted one."""
PATIENCE = 8.0
"""Seconds in which it must be."""


def force(run: Execution, guard: Guard) -> Periods:
    return Presser(run, guard.corridor).play()


class Presser(Follower):
    def __init__(self, run: Execution, corridor: float) -> None:
        super().__init__(run, run.spring)
        self.corridor = corridor
        self.gain = run.option("gain", GAIN)
        self.newtons, self.direction = 0.0, np.zeros(3)
        self.offset = np.zeros(3)
        """From the path to the rest point, along the world's axes."""
        self.time = run.measurement.time

    def prepare(self, motion: Motion) -> Periods:
        """Press, or ease off, before moving: the whole of a stroke is then made with the right force."""
        run, wanted = self.run, np.array(motion.force or (0.0, 0.0, 0.0))
        if np.allclose(wanted, self.newtons * self.direction):
            return
        self.newtons = float(np.linalg.norm(wanted))
        self.direction = wanted / max(self.newtons, 1e-9)
        waited = 0.0
        while abs(self._error()) > PRESSED * self.newtons or self._aside().any():
            if waited > PATIENCE:
                message = f"'{run.step.action.skill}' could not settle at {self.newtons:.0f} N."
                raise Ended(Outcome.FAILED, Cause.SKILL, message)
            waited += run.driver.period * (run.speed > 0)
            self.hold()
            yield Wait.PERIOD

    def shift(self) -> Array:
        run, stiffness = self.run, self.run.policy.stiffness
        seconds, self.time = min(run.measurement.time - self.time, 2 * run.driver.period), run.measurement.time
        if run.speed > 0 or not run.resting:
            reach, aside = CREEP * max(run.speed, 0.25) * seconds, self._aside()
            self.offset = self.offset - aside * min(reach / max(float(np.linalg.norm(aside)), 1e-12), 1.0)
            self.offset += self.direction * np.clip(self.gain * self._error() / stiffness * seconds, -reach, reach)
        if self.newtons and self.offset @ self.direction > self.newtons / stiffness + 0.6 * self.corridor:
            raise Ended(Outcome.FAILED, Cause.SKILL, f"'{run.step.action.skill}' found no surface to press on.")
        if not self.offset.any():
            return np.zeros(len(self.nominal))
        world_tform_rest = translation(self.offset) @ run.robot.tool_pose(run.arm, self.nominal)
        return servo(run.robot, run.arm, self.nominal, world_tform_rest) - self.nominal

    def _error(self) -> float:
        felt = self.run.hand(self.run.arm).force
        if felt is None:
            raise Ended(Outcome.HALTED, Cause.STALE, f"The force on '{self.run.arm}' is no longer measured.")
        return self.newtons + float(felt @ self.direction)

    def _aside(self) -> Array:
        """The part of the offset that is left from pressing in another direction."""
        aside = self.offset - self.direction * (self.offset @ self.direction)
        return aside if np.abs(aside).max() > 1e-9 else np.zeros(3)
