"""Refining one symbolic plan: endpoints for every step, then motions, jumping back to whichever step is to blame."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from planner.model.facts import Action
from planner.model.plan import BASE, Choice, Motion, Step
from planner.model.pose import IDENTITY, Pose
from planner.model.skill import Resting
from planner.model.state import WorldState
from planner.model.trace import Attempted, Backjumped, Samples, Verdict, Work
from planner.search.context import Context
from planner.search.endpoints import BATCH, Effort, find_endpoint
from planner.search.failures import Failure, arms_hit, parked_after
from planner.search.job import Job, ancestors, changed_by, owner
from planner.search.motions import NoPath, connect
from planner.search.reuse import reused
from planner.search.sampling import Outlook
from planner.search.stages import Endpoint, Stage, stages_of
from planner.search.staging import Parking

BATCHES = 3
"""Batches of samples that a stage gets before it fails, at the first level of effort."""
REMEMBERED = 8
"""Motions of one action that are tried again before a new one is planned."""
JUMPS = 4
"""Times that one stage's failure may send the search back, at the first level of effort."""


@dataclass
class Memory:
    """What the nodes of one search hand on to each other."""

    endpoints: dict[tuple[tuple[Action, ...], WorldState], Endpoint] = field(default_factory=dict)
    hints: dict[Action, tuple[Choice, ...]] = field(default_factory=dict)
    motions: dict[Action, tuple[Motion, ...]] = field(default_factory=dict)

    kept: dict[Action, Step] = field(default_factory=dict)
    """The steps of an earlier plan, each until it is blamed for a failure."""

    def recall(self, steps: Sequence[Step]) -> None:
        self.remember(steps)
        self.kept = {step.action: step for step in reversed(steps)}

    def remember(self, steps: Sequence[Step]) -> None:
        for step in reversed(steps):
            self.motions[step.action] = (step.head + step.policy + self.motions.get(step.action, ()))[:REMEMBERED]
            if step.choice:
                self.hints[step.action] = (step.choice,)


class Refinement:
    """One visit to one node. `level` multiplies every budget."""

    def __init__(
        self, context: Context, memory: Memory, node: int, start: WorldState, actions: Sequence[Action], level: int
    ) -> None:
        self.context, self.memory, self.node, self.start, self.level = context, memory, node, start, level
        self.stages = stages_of(context.project, actions)
        self.chosen: list[Endpoint] = []
        self.jumps = Counter[int]()
        self.spent: dict[int, list[Pose]] = defaultdict(list)
        self.parked: dict[int, dict[str, Parking]] = defaultdict(dict)
        """For each stage, the arms that have stood in a path."""

    def run(self) -> list[Step] | Failure:
        while True:
            failure = self._choose_endpoints() or self._plan_motions()
            if failure is None:
                return [step for endpoint in self.chosen for step in endpoint.steps]
            at = self.stages.index(failure.stage)
            culprits = self._culprits(at, failure)
            if not culprits or self.jumps[at] >= JUMPS * self.level:
                return failure
            back = culprits[self.jumps[at] % len(culprits)]
            self.jumps[at] += 1
            self.parked[at] = parked_after(failure, self.parked[at])
            self.context.emit(Backjumped(self.node, self._step(failure.stage), self._step(self.stages[back])))
            guilty = self.chosen[back]
            self.spent[back].append(guilty.choice.frame_tform_start if guilty.choice else IDENTITY)
            self.memory.endpoints.pop((guilty.stage.actions, guilty.before), None)
            self.memory.hints.pop(guilty.stage.main, None)
            self.memory.kept.pop(guilty.stage.main, None)
            del self.chosen[back:]

    def _choose_endpoints(self) -> Failure | None:
        for at in range(len(self.chosen), len(self.stages)):
            stage, before = self.stages[at], self.chosen[-1].after if self.chosen else self.start
            found = self.memory.endpoints.get((stage.actions, before)) or self._sample(at, before)
            if isinstance(found, Failure):
                return found
            self.memory.endpoints[stage.actions, before] = found
            if found.choice:
                self.memory.hints[stage.main] = (found.choice,)
            self.chosen.append(found)
        return None

    def _sample(self, at: int, before: WorldState) -> Endpoint | Failure:
        context, stage = self.context, self.stages[at]
        if (step := self.memory.kept.get(stage.main)) and (endpoint := reused(context, stage, before, step)):
            return endpoint
        failure = Failure(stage, stage.main, before)
        if stage.work and (fault := Job(context.project, stage.work, before).fault()):
            failure.fault = fault
            return failure
        outlook, hints = self._outlook(at), self.memory.hints.get(stage.main)
        near_misses: list[Choice] = []
        spent, batches = tuple(self.spent[at]), BATCHES * max(self.level // (1 + self.jumps[at]), 1)
        efforts = [Effort(len(spent) + tried, outlook, spent, park=self.parked[at]) for tried in range(batches)]
        for effort in [Effort(hints=hints, park=self.parked[at]), *efforts] if hints else efforts:
            context.check()
            started = time.perf_counter()
            if effort.tried % 2:
                parking = Parking.HOME if effort.tried % 4 == 1 else Parking.ASIDE
                effort = effort._replace(park={**dict.fromkeys(arms_hit(failure), parking), **effort.park})
            endpoint, tally, state, arm, missed = find_endpoint(context, stage, before, effort)
            if context.listen or endpoint is None:
                samples = tally.samples()
                self._report(stage, stage.main, Work.ENDPOINTS, endpoint is not None, state, arm, samples, started)
            context.attempts += 1
            if endpoint:
                return endpoint
            failure.count(samples)
            failure.blockers |= tally.blockers()
            near_misses += missed
        self.memory.hints[stage.main] = tuple(near_misses[-BATCH:])
        self._add_guesses(failure)
        return failure

    def _outlook(self, at: int) -> Outlook:
        skills = self.context.project.skills
        frames = [skills[stage.main.skill].bind(stage.main, skills[stage.main.skill].frame) for stage in self.stages]
        return Outlook(
            work=tuple(name for name in map(owner, frames[at + 1 :]) if name in self.start.scene),
            placements=tuple(
                frame
                for frame, stage in zip(frames, self.stages, strict=True)
                if isinstance(skills[stage.main.skill].start, Resting)
            ),
        )

    def _add_guesses(self, failure: Failure) -> None:
        """Blockers that no sample hits: the base's stance, and the drawer or shelf that the work rides on."""
        state, frame = failure.state, owner(Job(self.context.project, failure.action, failure.state).frame)
        if state.robot.base and failure.stage.walk is None:
            failure.blockers = {frozenset([BASE])}
        elif frame in state.placements and not failure.blockers:
            carriers = [name for name in (frame, *ancestors(state, frame)) if state.placements[name].joint is not None]
            moved = changed_by(self.context.project.skills[failure.action.skill], failure.action)
            failure.blockers = {frozenset([name]) for name in self.context.clearable.intersection(carriers) - {*moved}}

    def _plan_motions(self) -> Failure | None:
        context, q = self.context, self.start.q
        for stage, endpoint in zip(self.stages, self.chosen, strict=True):
            if not endpoint.steps or not np.array_equal(endpoint.steps[0].before.q, q):
                started = time.perf_counter()
                earlier = [motion for action in stage.actions for motion in self.memory.motions.get(action, ())]
                found = connect(context, endpoint, q, self.level, earlier)
                if isinstance(found, NoPath):
                    return self._no_path(stage, endpoint, found, started)
                endpoint.steps = found
                self.memory.remember(found)
                for step in found:
                    self._report(stage, step.action, Work.MOTION, True, step.before, step.arm, None, started)
                    started = time.perf_counter()
                    context.attempts += 1
            q = endpoint.steps[-1].after.q
        return None

    def _no_path(self, stage: Stage, endpoint: Endpoint, lost: NoPath, started: float) -> Failure:
        robot, names, hit = lost.state.robot, self.context.workspace.bodies, lost.collision
        q = hit.q if hit else lost.goal
        link = robot.arms[lost.arm].tool if lost.arm else robot.base.link if robot.base else robot.links[0].name
        samples = Samples(
            robot.link_poses(q)[None, robot.link_index[link]],
            q[None],
            np.array([Verdict.NO_PATH]),
            np.array([[names.index(hit.first), names.index(hit.second)] if hit else [-1, -1]]),
            names,
        )
        action = lost.action or stage.main
        self._report(stage, action, Work.MOTION, False, lost.state, lost.arm, samples, started)
        self.context.attempts += 1
        blockers = {lost.blockers} - {frozenset()}
        failure = Failure(
            stage, action, endpoint.before, Work.MOTION, blockers=blockers, mover=lost.arm, arms=lost.arms
        )
        failure.count(samples)
        return failure

    def _culprits(self, at: int, failure: Failure) -> list[int]:
        """The stages, latest first, whose sampled values may have caused a failure. None, if it is time to learn."""
        if failure.fault:
            return []
        changer = {
            name: index
            for index, stage in enumerate(self.stages[:at])
            for action in stage.actions
            for name in changed_by(self.context.project.skills[action.skill], action)
        }
        placements = failure.state.placements
        sampled = {name for name in changer if name == BASE or placements[name].joint is None}
        ours = {changer[name] for names in failure.blockers if names <= sampled for name in names}
        if failure.blockers and not ours:
            # Another endpoint may have a way round, if what is in the way is loose, or if an arm makes room.
            loose = failure.work is Work.MOTION and all(
                placements[name].joint is None for names in failure.blockers for name in names
            )
            return [at] if (loose or failure.arms) and self.jumps[at] < 2 * self.level else []
        job = Job(self.context.project, failure.stage.main, failure.state)
        involved = {*job.objects, job.load, *(name for pair in failure.pairs for name in pair)}
        met = {name for name, arm in job.state.robot.arms.items() if involved & {*job.state.robot.moved_by(arm.joints)}}
        involved |= {failure.state.held_by(arm) for arm in met}
        held = {changer[name] for name in sampled - {BASE} if name in involved and failure.state.carrier(name)}
        if failure.work is Work.MOTION:
            return [at, *sorted(ours | held | {max(at - 1, 0)}, reverse=True)]
        return sorted(ours, reverse=True) + sorted(held - ours, reverse=True)

    def _step(self, stage: Stage) -> int:
        return stage.first + len(stage.actions) - 1

    def _report(
        self,
        stage: Stage,
        action: Action,
        work: Work,
        succeeded: bool,
        state: WorldState,
        arm: str | None,
        samples: Samples | None,
        started: float,
    ) -> None:
        context = self.context
        if context.listen is None:
            return
        if samples is None:
            none = np.zeros(0, np.int64)
            samples = Samples(
                np.zeros((0, 4, 4)), np.zeros((0, len(state.q))), none, none.reshape(0, 2), context.workspace.bodies
            )
        step, seconds = stage.first + stage.actions.index(action), time.perf_counter() - started
        context.emit(
            Attempted(context.attempts, self.node, step, action, work, succeeded, state, arm, samples, seconds)
        )
