"""Closed-loop control by chunks of actions, for the `learned` and `external` policies.

Whatever chooses the actions runs on another thread, so it can hang without delaying Stop. Its targets are checked
against the skill's volume and the scene before the robot moves, and are pursued within the joints' limits.
"""

import math
import time
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

import numpy as np

from drivers.background import detached
from drivers.execution import Execution, Periods, Wait
from drivers.guard import Guard
from drivers.jobs import Cause, Ended, Outcome
from drivers.policies.motion import grip
from drivers.policies.obstacles import Obstacles
from drivers.policies.pursuit import Pursuit
from planner.model.plan import Grip
from planner.model.pose import Array, Pose, invert, pose, rpy_of
from planner.motion.kinematics import servo

T = TypeVar("T")

READY_WITHIN = 60.0
"""Seconds of wall time in which a policy must have loaded. `options.ready_within` overrides it."""
ANSWER_WITHIN = 3.0
"""And in which it must answer an observation. `options.answer_within` overrides it."""
MOST_MOVES = 200
PRESSING = 0.03
"""Metres by which a target may lie outside the volume, since a spring presses from beyond the surface."""


@dataclass(frozen=True, eq=False)
class Observation:
    """Poses and the force are in the skill's frame."""

    time: float
    """Seconds since the policy began, were it all at full speed."""
    hand: Pose
    base: Array | None
    """x, y and yaw."""
    travel: float | None
    """Of the object that the skill moves, from 0 to 1."""
    holding: bool | None
    force: Array | None
    joints: Mapping[str, float]
    """The arm's."""
    objects: Mapping[str, Pose]
    """Those that the step relies on."""


@dataclass(frozen=True, eq=False)
class Move:
    """One action: where to be, in the skill's frame. What is left out stays as it is."""

    hand: Pose | None = None
    base: Array | None = None
    joints: Mapping[str, float] = field(default_factory=dict)
    close: bool | None = None
    """On arriving, close the fingers or open them. If that changes them, the rest of the chunk is dropped."""


@dataclass(frozen=True)
class Chunk:
    moves: tuple[Move, ...] = ()
    done: bool = False
    """The policy ends when these moves have been made."""


class Chooser(Protocol):
    """`open` and `choose` may block, and may raise `Ended`. `close` comes from another thread, and may not."""

    def open(self) -> None: ...

    def choose(self, observation: Observation) -> Chunk: ...

    def close(self) -> None: ...


def executed(run: Execution, count: int) -> int:
    """How many actions of a chunk are made before the policy is asked again: half, or `options.execute`."""
    return max(1, min(count, int(run.option("execute", max(count // 2, 1)))))


def bad_action(message: str) -> Ended:
    return Ended(Outcome.HALTED, Cause.BAD_ACTION, message)


def observe(run: Execution) -> Observation:
    state, robot, hand = run.state, run.robot, run.hand(run.arm)
    frame_tform_world = invert(run.world_tform_frame)
    base = travel = None
    if robot.base:
        x, y, yaw = state.q[robot.indices(robot.base.joints)]
        frame_tform_base = frame_tform_world @ pose((x, y, 0), (0, 0, yaw))
        base = np.append(frame_tform_base[:2, 3], rpy_of(frame_tform_base)[2])
    skill = run.project.skills[run.step.action.skill]
    if skill.moves:
        travel = state.travel(skill.bind(run.step.action, skill.moves))
    return Observation(
        run.elapsed,
        frame_tform_world @ state.pose(run.arm),
        base,
        travel,
        hand.holding,
        None if hand.force is None else frame_tform_world[:3, :3] @ hand.force,
        {name: float(state.q[robot.variable_index[name]]) for name in robot.arms[run.arm].joints},
        {name: frame_tform_world @ state.pose(name) for name in run.step.objects},
    )


def steer(run: Execution, guard: Guard, chooser: Chooser) -> Periods:
    try:
        yield from Steering(run, guard, chooser).play()
    finally:
        chooser.close()


class Steering:
    def __init__(self, run: Execution, guard: Guard, chooser: Chooser) -> None:
        self.run, self.guard, self.chooser = run, guard, chooser
        self.name, arm, base = run.step.action.skill, run.robot.arms[run.arm], run.robot.base
        moved = {joint for motion in run.motions for joint in motion.trajectory.joints}
        self.walks = base is not None and bool(moved & set(base.joints))
        """The base is the policy's to move only if the skill's nominal motion moves it."""
        self.pursuit = Pursuit(run, arm.joints + (base.joints if base and self.walks else ()))
        self.closed = run.arm in run.gripped
        if arm.gripper:
            fingers = run.measurement.q[run.robot.variable_index[arm.gripper.joint]]
            self.closed |= abs(fingers - arm.gripper.closed) < abs(fingers - arm.gripper.open)

    def play(self) -> Periods:
        run = self.run
        obstacles = yield from self._ask(self._prepare, run.option("ready_within", READY_WITHIN), "load")
        run.elapsed = 0.0
        while True:
            while run.speed == 0:
                yield from self._period()
            asked, choose = run.elapsed, partial(self.chooser.choose, observe(run))
            chunk = yield from self._ask(choose, run.option("answer_within", ANSWER_WITHIN), "answer")
            if len(chunk.moves) > MOST_MOVES:
                raise bad_action(f"'{self.name}' gave {len(chunk.moves)} actions at once; the most is {MOST_MOVES}.")
            turn = next((i for i, move in enumerate(chunk.moves) if move.close is (not self.closed)), None)
            moves = chunk.moves if turn is None else chunk.moves[: turn + 1]
            if moves:
                targets = self._targets(moves)
                obstacles.check(np.vstack([run.measurement.q, targets]))
                self.pursuit.aim(asked + np.arange(1, len(moves) + 1) / run.policy.rate, targets)
            if turn is None and not chunk.done:
                yield from self._period()
                while run.elapsed < asked + executed(run, len(moves)) / run.policy.rate - 1e-6:
                    yield from self._period()
                continue
            yield from self._arrive()
            if turn is not None:
                yield from self._grip()
            if chunk.done and len(moves) == len(chunk.moves):
                self.pursuit.let_go()
                return

    def _prepare(self) -> Obstacles:
        self.chooser.open()
        return Obstacles(self.run, self.pursuit.joints)

    def _period(self, wait: Wait = Wait.PERIOD) -> Periods:
        self.pursuit.stream()
        self.run.reached(min(self.run.elapsed, 0.99 * self.run.duration))
        yield wait

    def _ask(self, function: Callable[[], T], seconds: float, verb: str) -> Generator[Wait, None, T]:
        """Meanwhile the robot goes on with the chunk that it has, and comes to rest at its end."""
        answer = detached(function, f"policy {self.name}")
        answer.add_done_callback(lambda _: self.run.wake())
        deadline, streamed = time.monotonic() + seconds, None
        while True:
            # Always one segment for each moment of the driver's time, so that a headless run repeats exactly.
            if streamed != (now := self.run.driver.now()):
                self.pursuit.stream()
                streamed = now
            yield Wait.ANSWER
            if answer.done():
                if (error := answer.exception()) and not isinstance(error, Ended):
                    raise Ended(Outcome.HALTED, Cause.CRASHED, f"'{self.name}' crashed: {error}")
                return answer.result()
            if time.monotonic() > deadline:
                raise Ended(Outcome.HALTED, Cause.HUNG, f"'{self.name}' did not {verb} within {seconds:g} s.")

    def _targets(self, moves: tuple[Move, ...]) -> Array:
        run, robot, q = self.run, self.run.robot, self.pursuit.q
        targets = []
        for move in moves:
            numbers = [part for part in (move.hand, move.base, list(move.joints.values())) if part is not None]
            if not all(np.isfinite(part).all() for part in numbers):
                raise bad_action(f"'{self.name}' gave an action that is not a number.")
            if unknown := sorted(set(move.joints) - set(robot.arms[run.arm].joints)):
                known = ", ".join(robot.arms[run.arm].joints)
                raise bad_action(f"'{self.name}' named the joint '{unknown[0]}'; its arm's are {known}.")
            q = q.copy()
            if move.base is not None and robot.base and self.walks:
                world_tform_base = run.world_tform_frame @ pose((*move.base[:2], 0), (0, 0, move.base[2]))
                x, y, yaw = robot.indices(robot.base.joints)
                q[[x, y]] = world_tform_base[:2, 3]
                q[yaw] += math.remainder(rpy_of(world_tform_base)[2] - q[yaw], math.tau)
            q[robot.indices(move.joints)] = list(move.joints.values())
            if move.hand is not None:
                q = servo(robot, run.arm, q, run.world_tform_frame @ move.hand)
            q = np.clip(q + run.joints.whole_turns(self.pursuit.q, q), run.joints.lower, run.joints.upper)
            self.guard.check_place(q, "was about to leave", PRESSING)
            targets.append(q)
        return np.array(targets)

    def _arrive(self) -> Periods:
        run = self.run
        while not self.pursuit.arrived:
            yield from self._period()
        deadline = run.measurement.time + run.driver.tolerances.settling
        while run.joints.moving(run.measurement) is not None and run.measurement.time < deadline:
            yield from self._period()

    def _grip(self) -> Periods:
        """What it takes or releases is what the nominal motion does."""
        run, self.closed = self.run, not self.closed
        planned = (m.grip for m in run.motions if m.grip and m.grip.arm == run.arm and m.grip.close == self.closed)
        for wait in grip(run, next(planned, Grip(run.arm, self.closed))):
            yield from self._period(wait)
