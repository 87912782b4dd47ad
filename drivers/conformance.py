"""A suite that any driver must pass, and that a lab can run on its own.

It calls the driver directly, with no driver thread, so that a failure is the driver's. Its motions are small and slow,
and are checked against the project's scene first.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from drivers.guard import trouble
from drivers.interface import Capability, Check, Driver, DriverError, Measurement, Progress, Segment
from drivers.joints import Joints
from drivers.merge import merge
from drivers.playhead import Playhead, eased
from planner.model.facts import Action, Fact
from planner.model.plan import Grip, Step
from planner.model.pose import Array
from planner.model.trajectory import Trajectory
from planner.motion import Workspace

STROKE, SECONDS = 0.15, 1.5
"""Radians or metres by which a joint is moved, and in how long."""
STIFFNESS = 800.0
UNKNOWN = "no-such-thing"


class Unmet(Exception):
    """A part of the contract that the driver broke."""


def check_driver(driver: Driver, *, move: bool = False) -> tuple[Check, ...]:
    """Connect, try each part of the contract, and close. A check that was not made has `passed` None.

    Only with `move` does the robot move: each arm and the base by 0.15 rad or m and back, and each empty gripper shut
    and open. Keep a real robot's emergency stop in hand. After one failure, nothing more is moved.
    """
    suite, checks = Suite(driver), [_checked("connects", driver.connect)]
    try:
        if checks[0].passed:
            checks += [_checked(name, function) for name, function in suite.standing()]
            for name, function in suite.moving():
                sound = all(check.passed is not False for check in checks)
                why = "Not tried after a failure." if move else "Not tried, since it moves the robot."
                checks.append(_checked(name, function) if move and sound else Check(name, None, why))
    finally:
        if checks[0].passed and move:
            checks.append(_checked("stops at rest", driver.stop))
        checks.append(_checked("closes, twice", suite.closes))
    return tuple(checks)


def _checked(name: str, function: Callable[[], object]) -> Check:
    try:
        function()
    except (Unmet, DriverError) as error:
        return Check(name, False, str(error))
    except Exception as error:
        return Check(name, False, f"It raised {error!r}.")
    return Check(name, True)


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unmet(otherwise)


class Suite:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.project, self.robot = driver, driver.project, driver.project.robot
        self.joints, self.never = Joints(self.robot, driver.tolerances), threading.Event()

    def standing(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "keeps time", self.keeps_time
        yield "measures", self.measures
        yield "stands still unless commanded", lambda: self.stays(self.measure().q, 0.5)
        yield "refuses what it does not know", self.refuses
        yield "connects again without moving", self.reconnects

    def moving(self) -> Iterator[tuple[str, Callable[[], None]]]:
        kinds, base = self.driver.capabilities.kinds, self.robot.base
        groups = {name: arm.joints for name, arm in self.robot.arms.items() if Capability.TRAJECTORY in kinds}
        if len(groups) > 1:
            yield "moves its arms together", partial(self.follows, sum(groups.values(), ()), {})
        if base and Capability.BASE in kinds:
            groups["the base"] = base.joints
        for name, joints in groups.items():
            yield f"{name}: follows segments", partial(self.follows, joints, {})
            yield f"{name}: comes to rest when segments cease", partial(self.interrupted, joints, stop=False)
            yield f"{name}: stops, and then moves again", partial(self.interrupted, joints, stop=True)
        for name, arm in self.robot.arms.items():
            if Capability.COMPLIANCE in kinds:
                yield f"{name}: follows segments while yielding", partial(self.follows, arm.joints, {name: STIFFNESS})
            if Capability.GRIPPER in kinds and arm.gripper:
                yield f"{name}: closes on nothing, and opens", partial(self.grips, name)

    def measure(self) -> Measurement:
        measurement = self.driver.measure()
        fault = trouble(measurement, self.driver.tolerances)
        _require(fault is None, str(fault))
        return measurement

    def watch(self, seconds: float) -> Iterator[Measurement]:
        for _ in range(round(seconds / self.driver.period)):
            self.driver.wait(self.driver.period, self.never)
            yield self.measure()

    def near(self, q: Array, target: Array, tolerance: tuple[float, float], of: str) -> None:
        gap = self.joints.gap(q, target)
        if (worst := self.joints.beyond(gap, tolerance)) is not None:
            raise Unmet(f"{self.joints.describe(worst, gap)} from {of}.")

    def stays(self, q: Array, seconds: float) -> None:
        for measurement in self.watch(seconds):
            self.near(measurement.q, q, self.driver.tolerances.arrival, "where it should stay")

    def settled(self) -> Measurement:
        still = 0.0
        for measurement in self.watch(self.driver.tolerances.settling):
            still = still + self.driver.period if self.joints.moving(measurement) is None else 0.0
            if still >= 0.2:
                return measurement
        raise Unmet(f"It was not at rest within {self.driver.tolerances.settling:g} s.")

    def keeps_time(self) -> None:
        driver, before = self.driver, self.driver.now()
        _require(0 < 2 * driver.period <= driver.horizon, "Its horizon must be at least two periods.")
        passed = list(self.watch(0.4))[-1].time - before
        _require(0.3 <= passed <= 2.0, f"Waiting for 0.4 s moved its measurements' time by {passed:.2f} s.")
        _require(driver.now() - before >= passed, "A measurement's time is ahead of `now`.")

    def measures(self) -> None:
        measurement, count = self.measure(), len(self.robot.variables)
        _require(measurement.q.shape == measurement.velocities.shape == (count,), f"It must give {count} joint values.")
        within = np.clip(measurement.q, self.joints.lower, self.joints.upper)
        self.near(measurement.q, within, self.driver.tolerances.start, "its limits")
        strangers = {*measurement.poses, *measurement.joints} - set(self.project.scene)
        strangers |= set(measurement.hands) - set(self.robot.arms)
        _require(not strangers, f"It reports what the project does not have: {', '.join(sorted(strangers))}.")
        for arm in self.robot.arms if Capability.FORCE in self.driver.capabilities.kinds else ():
            force = measurement.hands[arm].force if arm in measurement.hands else None
            _require(
                force is not None and force.shape == (3,), f"It declares force sensing, and gives no force for '{arm}'."
            )
        _require(
            all(isinstance(check, Check) for check in self.driver.preflight()), "Its preflight list is not Checks."
        )

    def refuses(self) -> None:
        _require(self.driver.observe(Fact(UNKNOWN)) is None, "It must answer None for a fact that it cannot observe.")
        state = self.project.state
        try:
            self.driver.start_native(UNKNOWN, Step(Action(UNKNOWN), state, (), (), (), state), {})
        except DriverError:
            return
        _require(self.driver.native_status().progress is Progress.FAILED, "It accepted a native skill that it lacks.")

    def reconnects(self) -> None:
        before = self.measure().q
        self.driver.connect()
        self.stays(before, 0.2)

    def closes(self) -> None:
        self.driver.close()
        self.driver.close()

    def stroke(self, joints: tuple[str, ...]) -> tuple[Array, Array]:
        """Where the robot is, and a place that is free to go to."""
        state = merge(self.project.state, self.measure())
        space = Workspace(self.robot, self.project.scene).space(state, joints, margin=0.0, touch=self.project.touch)
        rng, moved = np.random.default_rng(0), self.robot.indices(joints)
        for _ in range(100):
            goal = state.q.copy()
            goal[moved] += STROKE * rng.choice([-1, 1], len(moved)) * rng.uniform(0.5, 1, len(moved))
            inside = (self.joints.lower <= goal)[moved].all() and (goal <= self.joints.upper)[moved].all()
            if inside and space.certify(np.array([state.q, goal])) is None:
                return state.q, goal
        raise Unmet("There is no room to move here; put the robot in free space.")

    def stream(
        self, joints: tuple[str, ...], start: Array, goal: Array, stiffness: Mapping[str, float], part: float = 1.0
    ) -> Segment:
        """Stream this part of a straight motion, and give the last segment."""
        driver, trajectory = self.driver, eased(joints, start, goal, SECONDS)
        playhead = Playhead(trajectory, self.joints.acceleration)
        while True:
            now = driver.now()
            segment = Segment(now, Trajectory(joints, *playhead.ahead(now, 1.0, driver.horizon)), stiffness)
            driver.send(segment)
            (measurement,) = self.watch(driver.period)
            playhead.advance(driver.now())
            halfway = (STROKE / 2, STROKE / 2)
            self.near(measurement.q, trajectory.at(playhead.place), halfway, "where it was told to be")
            if playhead.place >= part * SECONDS:
                _require(part == 1 or self.joints.moving(measurement) is not None, "It measures no speed in motion.")
                return segment

    def go(self, joints: tuple[str, ...], goal: Array, stiffness: Mapping[str, float]) -> None:
        here = self.measure().q
        self.stream(joints, here, goal + self.joints.whole_turns(here, goal), stiffness)
        tolerance = (STROKE / 3, STROKE / 3) if stiffness else self.driver.tolerances.arrival
        self.near(self.settled().q, goal, tolerance, "its goal")

    def follows(self, joints: tuple[str, ...], stiffness: Mapping[str, float]) -> None:
        start, goal = self.stroke(joints)
        self.go(joints, goal, stiffness)
        self.go(joints, start, {})

    def interrupted(self, joints: tuple[str, ...], stop: bool) -> None:
        start, goal = self.stroke(joints)
        last = self.stream(joints, start, goal, {}, part=0.4).trajectory.positions[-1]
        if stop:  # a stop must also drop what is left of a long segment
            rest = eased(joints, last, goal, 2 * SECONDS)
            self.settled()
            self.driver.send(Segment(self.driver.now(), rest))
            last = list(self.watch(SECONDS / 2))[-1].q
            self.driver.stop()
        q = self.settled().q
        self.near(q, last, self.driver.tolerances.start, "where it should have come to rest")
        self.stays(q, 1.5 * SECONDS if stop else 0.5)
        self.go(joints, start, {})

    def grips(self, arm: str) -> None:
        gripper, hand = self.robot.arms[arm].gripper, self.measure().hands.get(arm)
        assert gripper is not None
        _require(hand is not None and not hand.holding, "The hand must be reported, and be empty, for this check.")
        for close, wanted in ((True, gripper.closed), (False, gripper.open)):
            self.driver.grip(Grip(arm, close))
            watched = self.watch(self.driver.tolerances.gripping)
            measurement = next((seen for seen in watched if not seen.hands[arm].busy), None)
            if measurement is None:
                raise Unmet("The fingers stayed busy.")
            off = abs(measurement.q[self.robot.variable_index[gripper.joint]] - wanted)
            _require(off <= 0.15 * abs(gripper.open - gripper.closed), "It was not busy until the fingers arrived.")
            _require(not measurement.hands[arm].holding, "It reports a hold on nothing.")
