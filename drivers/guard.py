"""The checks that can refuse a job or halt it. Each raises `Ended`."""

import numpy as np

from drivers.distance import distance_to
from drivers.execution import Execution
from drivers.interface import Measurement, Tolerances
from drivers.jobs import Cause, Ended, Outcome
from drivers.walking import blocked
from planner.model.pose import Array
from planner.model.skill import PolicyKind

SPIKE = 0.06
"""Seconds for which a force may pass its limit, as at first contact. Twice the limit halts at once."""
SLIP = 0.25
"""Seconds for which a gripper may feel nothing before its object counts as lost."""


def trouble(measurement: Measurement, tolerances: Tolerances) -> Ended | None:
    """Why the robot cannot be driven, if it cannot."""
    if measurement.fault is not None:
        return Ended.by(measurement.fault)
    return stale(measurement, tolerances)


def stale(measurement: Measurement, tolerances: Tolerances) -> Ended | None:
    if not measurement.age <= tolerances.age:
        return Ended(Outcome.HALTED, Cause.STALE, f"The robot's state is {measurement.age:.1f} s old.")
    if not (np.isfinite(measurement.q).all() and np.isfinite(measurement.velocities).all()):
        return Ended(Outcome.HALTED, Cause.STALE, "The robot's state holds values that are not numbers.")
    return None


class Polyline:
    def __init__(self, points: Array) -> None:
        self.starts = points
        self.legs = np.diff(points, axis=0, append=points[-1:])
        self.squares = np.maximum((self.legs**2).sum(1), 1e-18)

    def distance(self, point: Array) -> float:
        offsets = point - self.starts
        along = np.clip((offsets * self.legs).sum(1) / self.squares, 0, 1)
        return float(np.sqrt(((offsets - along[:, None] * self.legs) ** 2).sum(1).min()))


class Guard:
    """Watches one job. Volume and time are guarded in the policy phase; force, tracking and grip in every phase."""

    def __init__(self, run: Execution) -> None:
        self.run = run
        self.name = run.step.action.skill
        self._since: dict[tuple[Cause, str], float] = {}
        skill = run.project.skills.get(self.name)
        self.corridor = skill.corridor if skill else 0.0
        self.force_limit = (skill.policy if skill else run.policy).force_limit
        self._loads: dict[str, Array] = {}
        """Outside a policy, the force that each moving hand had at the start, such as its load's weight."""
        moving = {motion.trajectory.joints for motion in run.motions}
        for name, arm in run.robot.arms.items():
            if not run.in_policy and arm.joints in moving and (force := run.hand(name).force) is not None:
                self._loads[name] = np.array(force)
        self.hand_line = self.base_line = None
        if run.in_policy and run.motions and skill and run.step.arm:
            nominal = np.concatenate([motion.trajectory.positions for motion in run.motions])
            nominal = np.concatenate([nominal[:: 1 + len(nominal) // 1000], nominal[-1:]])
            self.hand_line = Polyline(run.robot.tool_pose(run.arm, nominal)[:, :3, 3])
            if run.robot.base and run.policy.kind.black_box:
                self.floor = run.robot.indices(run.robot.base.joints[:2])
                self.base_line = Polyline(nominal[:, self.floor])

    def check_start(self) -> None:
        """Every driven joint counts, since the motion was certified with the others standing where they were."""
        run = self.run
        if run.motions:
            gap = run.joints.gap(run.measurement.q, run.motions[0].trajectory.positions[0])
            if (worst := run.joints.beyond(gap, run.driver.tolerances.start)) is not None:
                message = f"{run.joints.describe(worst, gap)} from where the motion starts."
                raise Ended(Outcome.REFUSED, Cause.WRONG_START, message)

    def check(self) -> None:
        run = self.run
        if self.hand_line is not None:
            self._check_force()
            self.check_place(run.measurement.q, "left")
        for arm, load in self._loads.items():
            if (force := run.hand(arm).force) is not None:
                self._limit_force(arm, float(min(np.linalg.norm(force), np.linalg.norm(force - load))))
        if run.policy.kind is not PolicyKind.NATIVE:
            self._check_tracking()
            self._check_grips()
        limit = run.policy.timeout or (2 * run.duration + 10 if run.policy.kind.black_box else np.inf)
        if run.elapsed > limit:
            raise Ended(Outcome.HALTED, Cause.TIMEOUT, f"'{self.name}' did not finish in {limit:.0f} s.")

    def check_place(self, q: Array, verb: str, slack: float = 0.0) -> None:
        """That the hand and the base are where the skill declares that they may be, give or take `slack`."""
        if self.hand_line is None:
            return
        run = self.run
        hand = run.robot.tool_pose(run.arm, q)[:3, 3]
        if run.step.volume:
            if (outside := distance_to(run.step.volume, hand)) > slack + 0.002:
                message = f"The hand {verb} the volume of '{self.name}', by {outside * 100:.1f} cm."
                raise Ended(Outcome.HALTED, Cause.VOLUME, message)
        else:
            self._check_corridor(f"The hand {verb}", self.hand_line.distance(hand), slack)
        if self.base_line is not None:
            allowance = run.driver.tolerances.start[1]
            self._check_corridor(f"The base {verb}", self.base_line.distance(q[self.floor]), allowance)

    def _check_corridor(self, who: str, off: float, slack: float) -> None:
        if off > self.corridor + slack:
            message = (
                f"{who} the corridor of '{self.name}': {off * 100:.1f} cm from the nominal motion, "
                f"where {self.corridor * 100:.1f} cm is allowed."
            )
            raise Ended(Outcome.HALTED, Cause.VOLUME, message)

    def _lasted(self, cause: Cause, arm: str, wrong: bool, seconds: float) -> bool:
        now = self.run.measurement.time
        if not wrong:
            self._since.pop((cause, arm), None)
        return wrong and now - self._since.setdefault((cause, arm), now) >= seconds - 1e-9

    def _stretch(self) -> float:
        """Metres between the skill's hand and its spring's rest point."""
        measured, wanted = self.run.robot.tool_pose(self.run.arm, np.array([self.run.measurement.q, self.run.target]))
        return float(np.linalg.norm(measured[:3, 3] - wanted[:3, 3]))

    def _check_force(self) -> None:
        run = self.run
        force = run.hand(run.arm).force
        if force is not None:
            newtons = float(np.linalg.norm(force))
        elif run.segment is not None and run.segment.stiffness:
            newtons = self._stretch() * run.policy.stiffness
        else:
            return
        self._limit_force(run.arm, newtons)

    def _limit_force(self, arm: str, newtons: float) -> None:
        limit = self.force_limit
        if self._lasted(Cause.FORCE, arm, newtons > limit, SPIKE) or not newtons <= 2 * limit:
            message = f"The force on '{arm}' reached {newtons:.0f} N; the limit of '{self.name}' is {limit:.0f} N."
            raise Ended(Outcome.HALTED, Cause.FORCE, message)

    def _check_tracking(self) -> None:
        run = self.run
        gap = run.joints.gap(run.measurement.q, run.target)
        if run.segment is not None and run.segment.stiffness:
            deflection = run.deflection(run.segment.stiffness)
            gap -= deflection
            allowed = run.policy.force_limit / run.policy.stiffness + self.corridor
            if np.abs(deflection).max() > run.driver.tolerances.start[0] and (stretch := self._stretch()) > allowed:
                message = f"The hand of '{run.arm}' is {stretch * 100:.1f} cm from where it was told to be."
                raise Ended(Outcome.HALTED, Cause.TRACKING, message)
        if (worst := run.joints.beyond(gap, run.driver.tolerances.tracking)) is not None:
            message = blocked(run, worst) or f"{run.joints.describe(worst, gap)} from where it was told to be."
            raise Ended(Outcome.HALTED, Cause.TRACKING, message)

    def _check_grips(self) -> None:
        for arm, name in self.run.gripped.items():
            if self._lasted(Cause.GRIP, arm, self.run.hand(arm).holding is False, SLIP):
                raise Ended(Outcome.FAILED, Cause.GRIP, f"'{arm}' lost its hold of '{name}'.")
