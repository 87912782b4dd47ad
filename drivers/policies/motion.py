"""Following certified motions: every head and tail, and the `motion` and `playback` policies.

A playback skill's object-relative path has been solved into joints and certified by the planner, so it differs from
plain motion only in that its arm yields.
"""

from collections.abc import Mapping

import numpy as np

from drivers.execution import Execution, Periods, Wait
from drivers.guard import Guard
from drivers.jobs import Cause, Ended, Outcome
from drivers.merge import set_down
from drivers.playhead import Playhead, eased
from drivers.walking import blocked
from planner.model.plan import Grip, Motion
from planner.model.pose import Array
from planner.model.trajectory import Trajectory

CLOSE_ENOUGH = 2e-3
"""Radians or metres of gap at the start of a motion that need no lead-in."""


def motion(run: Execution, guard: Guard) -> Periods:
    return Follower(run, {}).play()


def playback(run: Execution, guard: Guard) -> Periods:
    return Follower(run, run.spring).play()


class Follower:
    """Plays a job's motions in order, with the arms in `stiffness` yielding."""

    def __init__(self, run: Execution, stiffness: Mapping[str, float]) -> None:
        self.run, self.stiffness = run, stiffness
        self.joints: tuple[str, ...] = ()
        self.nominal = run.measurement.q
        """Where the path is now."""
        self._shift = np.zeros(len(self.nominal))

    def prepare(self, motion: Motion) -> Periods:
        """Whatever must happen, at rest, before a motion."""
        yield from ()

    def shift(self) -> Array:
        """What to add to the path in joint space. It is asked once a period."""
        return self._shift

    def play(self) -> Periods:
        run, before = self.run, 0.0
        for motion, following in zip(run.motions, (*run.motions[1:], None), strict=False):
            if motion.grip is not None:
                began = run.elapsed
                for wait in grip(run, motion.grip):
                    run.reached(before + min(run.elapsed - began, motion.trajectory.duration))
                    self.hold()
                    yield wait
            elif joints := run.joints.among(motion.trajectory.joints):
                self.joints = tuple(dict.fromkeys((*joints, *self._yielding())))
                yield from self._lead_in(motion.trajectory.positions[0])
                yield from self.prepare(motion)
                yield from self._follow(motion.trajectory, before)
                if following is None or following.grip or following.trajectory.joints != motion.trajectory.joints:
                    yield from self._arrive()
            before += motion.trajectory.duration
            run.reached(before)
        if self.stiffness and self.joints:
            run.hold(self.joints, self.nominal + self._shift + run.deflection(self.stiffness), {})

    def hold(self) -> None:
        """Keep a spring at its rest point, which a segment left to itself would let go."""
        if self.stiffness:
            self.joints = self.joints or self._yielding()
            self._shift = self.shift()
            self.run.hold(self.joints, self.nominal + self._shift, self.stiffness)

    def _yielding(self) -> tuple[str, ...]:
        return tuple(joint for arm in self.stiffness for joint in self.run.robot.arms[arm].joints)

    def _lead_in(self, start: Array) -> Periods:
        """Close the small gap to a motion's start gently, and not by a jump of the target."""
        run, gap = self.run, np.zeros(len(start))
        moved = run.robot.indices(self.joints)
        gap[moved] = run.joints.gap(start, self.nominal)[moved]
        if np.abs(gap).max() > CLOSE_ENOUGH:
            seconds = max(0.2, float(np.sqrt(6 * np.abs(gap) / run.joints.acceleration).max()))
            yield from self._follow(eased(self.joints, self.nominal, self.nominal + gap, seconds), None)

    def _follow(self, trajectory: Trajectory, before: float | None) -> Periods:
        run, driver = self.run, self.run.driver
        turns = run.joints.whole_turns(run.measurement.q, trajectory.positions[0])
        moved = run.robot.indices(self.joints)
        playhead = Playhead(trajectory, run.joints.acceleration)
        while True:
            now = driver.now()
            playhead.advance(now)
            self.nominal = self.nominal.copy()
            self.nominal[moved] = (trajectory.at(playhead.place) + turns)[moved]
            run.resting = playhead.finished or playhead.rate == 0
            if before is not None:
                run.reached(before + playhead.place)
            if playhead.finished:
                return
            times, positions, velocities = playhead.ahead(now, run.speed, driver.horizon)
            earlier, self._shift = self._shift, self.shift()
            shifts = earlier + (self._shift - earlier) * np.minimum(times / driver.period, 1)[:, None]
            run.stream(now, Trajectory(self.joints, times, positions + turns + shifts, velocities), self.stiffness)
            yield Wait.PERIOD

    def _arrive(self) -> Periods:
        """Arrival is judged on measured position. An arm that yields need only come to rest: the guard bounds it."""
        run, tolerances = self.run, self.run.driver.tolerances
        deadline, moved = run.measurement.time + tolerances.settling, run.robot.indices(self.joints)
        while True:
            gap = np.zeros(len(self.nominal))
            gap[moved] = run.joints.gap(run.measurement.q, self.nominal)[moved]
            gap[run.robot.indices(self._yielding())] = 0
            worst, late = run.joints.beyond(gap, tolerances.arrival), run.measurement.time > deadline
            if worst is None and (late or run.joints.moving(run.measurement) is None):
                return
            if worst is not None and late:
                message = blocked(run, worst) or f"{run.joints.describe(worst, gap)} short of its goal."
                raise Ended(Outcome.FAILED, Cause.NOT_ARRIVED, message)
            self.hold()
            yield Wait.PERIOD


def grip(run: Execution, command: Grip) -> Periods:
    """Work the fingers, and keep the belief in step with what they then hold."""
    while run.speed == 0:
        yield Wait.PERIOD
    arm, name = command.arm, command.object
    run.believed = run.state
    run.gripped.pop(arm, None)
    run.command(command)
    deadline = run.measurement.time + run.driver.tolerances.gripping
    yield Wait.PERIOD
    while run.hand(arm).busy:
        if run.measurement.time > deadline:
            raise Ended(Outcome.FAILED, Cause.GRIP, f"The fingers of '{arm}' did not come to rest.")
        yield Wait.PERIOD
    holding = run.hand(arm).holding
    if not command.close:
        if holding:
            raise Ended(Outcome.FAILED, Cause.GRIP, f"'{arm}' did not let go.")
        if held := run.believed.held_by(arm):
            state = run.believed.at(run.measurement.q)
            run.believed = state.attached(held, command.onto) if command.onto else set_down(state, held)
    elif name is not None:
        if holding is False:
            raise Ended(Outcome.FAILED, Cause.GRIP, f"'{arm}' closed on nothing, where '{name}' should be.")
        run.gripped[arm] = name
        state = run.state
        if state.placements[name].joint is None and state.scene[name].movable and state.held_by(arm) is None:
            state = state.attached(name, arm)
        run.believed = state
