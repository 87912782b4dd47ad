"""Choosing where a step starts and ends: a batch of samples, rejected cheaply, hand before arm."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from planner.model.plan import Choice
from planner.model.pose import Array, Pose, invert, separation
from planner.model.state import WorldState
from planner.model.trace import Verdict
from planner.search.context import Context
from planner.search.job import Job
from planner.search.legs import Leg, settled, unfold
from planner.search.sampling import (
    Outlook,
    Starts,
    in_envelope,
    in_stance,
    random_joints,
    sample_stances,
    sample_starts,
    to_world,
)
from planner.search.stages import Endpoint, Stage
from planner.search.staging import Parking, check_stances, place_base, stage_arms, stowed, walk_alone
from planner.search.sweeps import check_legs
from planner.search.tally import Rows, Tally

BATCH = 64
"""Samples whose hand is checked."""
SOLVED = 16
"""Of those, the most promising, for which the arm is solved."""


class Effort(NamedTuple):
    tried: int = 0
    """Batches that this stage has already had. Later ones look wider, and choose less greedily."""
    outlook: Outlook = Outlook()
    spent: tuple[Pose, ...] = ()
    """Starts that were chosen before and blamed for a later failure. Samples unlike them are preferred."""
    hints: tuple[Choice, ...] = ()
    """If there are any, the only samples, the best first."""
    park: Mapping[str, Parking] = {}
    """The arms that first get out of the way, in order."""


class Batch(NamedTuple):
    endpoint: Endpoint | None
    tally: Tally
    state: WorldState
    arm: str | None
    near_misses: tuple[Choice, ...] = ()
    """Samples that would pass if their blockers were cleared."""


def find_endpoint(context: Context, stage: Stage, before: WorldState, effort: Effort) -> Batch:
    """Judge one batch of samples, and choose the best that passes."""
    state = stowed(before) if stage.walk else before
    if stage.work is None:
        tally, q = walk_alone(context, Job(context.project, stage.main, state), BATCH)
        return Batch(None if q is None else Endpoint(stage, before, state.at(q), state.at(q)), tally, state, None)
    job = Job(context.project, stage.work, state)
    pin = next((pin for pin in context.request.pins if pin.action == stage.work), None)
    wanted = pin.q if pin else effort.hints[0].q if effort.hints else None
    staging = stage_arms(context, job, effort.tried, wanted, effort.park)
    if isinstance(staging, Tally):
        return Batch(None, staging, state, state.carrier(job.name(job.skill.hold.object)) if job.skill.hold else None)
    if staging:
        job = Job(context.project, stage.work, state.at(staging[-1][1]))
    if pin:
        effort = effort._replace(hints=(_pinned(job, pin.q),))
    trial = Trial(context, stage, job, effort)
    found = trial.run()
    if found is None:
        return Batch(None, trial.tally, job.state, job.arm, trial.near_misses())
    legs, after, choice = found
    arrived = state.at(place_base(state, state.q, choice.q)) if stage.walk else before
    return Batch(Endpoint(stage, before, after, arrived, staging, job, legs, choice), trial.tally, job.state, job.arm)


def _pinned(job: Job, q: Array) -> Choice:
    world_tform_start = job.state.robot.tool_pose(job.arm, q) @ invert(job.start_tform_hand[0])
    return Choice(invert(job.world_tform_frame) @ world_tform_start, q)


class Trial:
    """One batch of samples for one job, on its way through the checks."""

    def __init__(self, context: Context, stage: Stage, job: Job, effort: Effort) -> None:
        self.context, self.stage, self.job, self.effort = context, stage, job, effort
        self.robot, hints = job.state.robot, effort.hints
        self.solutions: dict[int, Array] = {}
        if not hints:
            self.starts = sample_starts(job, context.rng, BATCH, effort.outlook, context.load)
            if effort.spent:
                metres, radians = separation(self.starts.frame_tform_start[:, None], np.array(effort.spent))
                self.starts.merit[:] += np.minimum(metres / 0.2 + radians / 3, 0.5).min(1)
        else:
            poses = np.array([hint.frame_tform_start for hint in hints])
            self.starts = Starts(poses, np.array([hint.thickness for hint in hints], float), np.eye(1, len(hints))[0])
        self.tracks = job.tracks(self.starts.frame_tform_start)
        self.rows = np.arange(len(self.tracks))
        self.q = np.repeat(job.state.q[None], len(self.rows), 0)
        hinted = np.array([hint.q for hint in hints])
        if hints:
            joints = self.robot.indices(self.robot.arms[job.arm].joints)
            self.q[:, joints] = hinted[:, joints]
        if stage.walk and self.robot.base:
            base = self.robot.indices(self.robot.base.joints)
            hands = self.tracks[:, job.first, :3, 3]
            self.q[:, base] = hinted[:, base] if hints else sample_stances(job, hands, context.rng)
        self.tally = Tally(context, self.tracks[:, job.first], self.q)

    def run(self) -> tuple[list[Leg], WorldState, Choice] | None:
        job, tally, workspace = self.job, self.tally, self.context.workspace
        if not len(self.rows):
            return None
        self._check_allowed()
        # Until the hand first lets go of what it came with, every sample has the same load.
        releases = [sample for sample, waypoint in job.nominal.stops if waypoint.release]
        shared = slice(job.first + releases[0] + 1 if job.load and releases else None)
        joints = job.joints
        if self.stage.walk and self.robot.base:
            joints = tuple(dict.fromkeys((*self.robot.base.joints, *joints)))
        without = (job.pushed, *job.state.riders(job.pushed)) if job.pushed else ()
        space = workspace.space(settled(job.state, job.arm), joints, margin=0, touch=job.touch, without=without)
        tracks = self.tracks[:, shared]
        tally.collide(self.rows, space.hand_contacts(job.arm, tracks), Verdict.HAND_HITS, tracks)
        if job.volume:
            tally.block(self.rows, workspace.overlapping(job.state, job.volume, job.expected))
        rows, paths, cost = self._solve(self._most_promising())
        if not len(rows):
            return None
        tally.collide(rows, space.contacts(paths[:, shared]), Verdict.ROBOT_HITS, self.tracks[rows], paths)
        for best in np.argsort(cost):
            row = rows[best]
            if tally.clean[row] and (found := self._check_in_full(row, paths[best])):
                tally.verdicts[row] = Verdict.CHOSEN
                return found
        return None

    def near_misses(self) -> tuple[Choice, ...]:
        blocked = [row for row in self.solutions if not self.tally.hopeless[row]]
        return tuple(self._choice(row) for row in {self.tally.hits[row].tobytes(): row for row in blocked}.values())

    def _choice(self, row: int) -> Choice:
        thickness = float(self.starts.thickness[row])
        return Choice(
            self.starts.frame_tform_start[row], self.solutions[row], None if np.isnan(thickness) else thickness
        )

    def _check_allowed(self) -> None:
        """The user's bans, a pin's place in the envelope, and the base's stance."""
        job, tally, context = self.job, self.tally, self.context
        for ban in context.request.bans:
            if ban.action == job.action:
                gaps = np.linalg.norm(self.tracks[:, job.first, :3, 3] - ban.position, axis=1)
                tally.reject(self.rows[gaps <= ban.radius], Verdict.BANNED)
        if self.effort.hints and not in_envelope(job, self.effort.hints[0].frame_tform_start):
            tally.reject(self.rows[:1], Verdict.OUT_OF_REACH)
        if self.robot.base is None:
            return
        if self.effort.hints or not self.stage.walk:
            standing = in_stance(job, self.q[:, self.robot.indices(self.robot.base.joints)])
            tally.reject(self.rows[~standing], Verdict.OUT_OF_REACH)
        if self.stage.walk:
            check_stances(context, Job(context.project, self.stage.walk, job.state), self.q, tally)

    def _most_promising(self) -> Rows:
        """Samples with the fewest blockers come first, so that a failure still says what to clear."""
        tally, tried = self.tally, self.effort.tried
        rows = self.rows[~tally.hopeless]
        merit = self.starts.merit[rows] + self.context.rng.random(len(rows)) * min(0.02 + 0.2 * tried, 1)
        rows = rows[np.lexsort((-merit, tally.hits[rows].sum(1)))]
        return rows[: SOLVED * (1 if tried == 0 and tally.clean.any() else 2)]

    def _solve(self, rows: Rows) -> tuple[Rows, Array, Array]:
        """The rows whose whole track is in reach, their joint paths, and how much each would cost."""
        job, tally, context = self.job, self.tally, self.context
        if not len(rows):
            return rows, np.zeros(0), np.zeros(0)
        tally.examined[rows] = True
        seeds, joints = self.q[rows], self.robot.indices(self.robot.arms[job.arm].joints)
        if not self.effort.hints and (self.effort.tried or self.stage.walk):
            seeds[::2, joints] = random_joints(
                self.robot, self.robot.arms[job.arm].joints, context.rng, len(seeds[::2])
            )
        q, solved, quality = context.workspace.ik(job.arm, self.tracks[rows, 0], seeds, seed=context.seed(), restarts=3)
        tally.reject(rows[~solved], Verdict.OUT_OF_REACH)
        rows, q, quality = rows[solved], q[solved], quality[solved]
        if not len(rows):
            return rows, q, quality
        paths, solved = context.workspace.follow(job.arm, self.tracks[rows], self._with_base_path(q))
        tally.q[rows] = np.where((solved & tally.clean[rows])[:, None], paths[:, job.first], q)
        tally.reject(rows[~solved], Verdict.PATH_OUT_OF_REACH)
        rows, paths, quality = rows[solved], paths[solved], quality[solved]
        self.solutions = dict(zip(rows.tolist(), paths[:, 0], strict=True))
        travel = np.linalg.norm(paths[:, 0, joints] - job.state.q[joints], axis=1)
        cost = travel / 4 - quality / quality.max(initial=1e-9) - 8 * self.starts.merit[rows]
        return rows, paths, cost + context.rng.random(len(rows)) * self.effort.tried

    def _with_base_path(self, q: Array) -> Array:
        """Where the policy walks, the configurations (N, K, nq) with the base filled in along the track."""
        job = self.job
        if job.nominal.base is None or self.robot.base is None:
            return q
        samples = np.clip(np.arange(self.tracks.shape[1]) - job.first, 0, len(job.nominal.base) - 1)
        walked = to_world(job, job.nominal.base[samples])
        paths = np.repeat(q[:, None], len(samples), 1)
        paths[:, :, self.robot.indices(self.robot.base.joints)] += walked - walked[0]
        return paths

    def _check_in_full(self, row: int, path: Array) -> tuple[list[Leg], WorldState, Choice] | None:
        job, tally, context, rows = self.job, self.tally, self.context, np.array([row])
        choice = self._choice(row)
        if (unfolded := unfold(job, job.state, path, choice.thickness)) is None:
            tally.reject(rows, Verdict.PATH_OUT_OF_REACH)
            return None
        legs, after = unfolded
        check_legs(context, job, legs, after, tally, row)
        return (legs, after, choice) if tally.clean[row] else None
