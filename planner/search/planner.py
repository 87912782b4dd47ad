"""The planner's front door."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from planner.model.diagnostics import bad
from planner.model.facts import Action
from planner.model.manual import Manual
from planner.model.plan import Motion, Plan, PlanResult, Status, Step
from planner.model.project import Project
from planner.model.request import PlanRequest
from planner.model.state import WorldState
from planner.model.trace import Samples, SearchEvent, Verdict
from planner.model.words import counted
from planner.motion import Collision, Workspace
from planner.search import touch_ups
from planner.search.chance import with_branches
from planner.search.context import Context, Interrupted
from planner.search.endpoints import Effort, find_endpoint
from planner.search.escape import escape
from planner.search.explanations import blamed, describe, offer
from planner.search.graph import TOP_LEVEL, Graph, Situation, Solution
from planner.search.job import changed_by, walks
from planner.search.keeping import has_idle_step, still_clears, still_valid
from planner.search.refinement import Memory
from planner.search.sampling import LoadFunction
from planner.search.stages import Stage
from planner.symbolic import Status as SymbolicStatus
from planner.symbolic import Task, ground

MOST_FAILURES = 2
"""In an explanation. Those in which something was hit come first."""
LIMIT_SLACK = 1e-3
"""How far past its limit a measured joint may be."""


class Planner:
    """Plans for one project. It keeps the grounded task and the packed scene, and answers one question at a time.

    `load` finds a lab's own samplers; without it, no code of the project's is run.
    """

    def __init__(self, project: Project, load: LoadFunction | None = None) -> None:
        self.project = project
        self._load = load or self._refuse
        self._workspace: Workspace | None = None
        self._shortest: tuple[object, tuple[Action, ...]] = None, ()
        """The last symbolic question and its answer, which an edit of the scene alone does not change."""

    def plan(
        self,
        request: PlanRequest,
        listen: Callable[[SearchEvent], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> PlanResult:
        """`listen` may block, which is how a search is paused and stepped."""
        context = self._context(request, listen, cancelled)
        return replace(self._plan(context), seconds=context.seconds)

    def tail(self, step: Step, measured: WorldState, seed: int = 0) -> tuple[Motion, ...] | str:
        """A step's tail from where the robot really is, or why there is none."""
        return touch_ups.tail(self._context_at(measured, seed), step, measured)

    def manual(self, state: WorldState, move: Manual) -> Step | str:
        return touch_ups.manual(self._context_at(state, 0), state, move)

    def improve(self, step: Step, seed: int = 0) -> Step | None:
        return touch_ups.improve(self._context_at(step.before, seed), step)

    def starts(self, action: Action, state: WorldState, count: int = 200, seed: int = 0) -> Samples:
        """Where one skill can start: at least `count` judged samples, if it has that many."""
        context, skills = self._context_at(state, seed), self.project.skills
        stage = Stage(0, action, None) if walks(skills[action.skill]) else Stage(0, None, action)
        if stage.work and state.robot.base:
            leading = (other for other in self._task.actions if walks(skills[other.skill]))
            stage = stage._replace(walk=next((walk for walk in leading if {*walk.args} <= {*action.args}), None))
        batches: list[Samples] = []
        while len(batches) < count and sum(len(batch.q) for batch in batches) < count:
            batches.append(find_endpoint(context, stage, state, Effort(tried=2)).tally.samples())
        poses, q, verdicts, bodies = (
            np.concatenate([getattr(batch, name) for batch in batches])
            for name in ("world_tform_tool", "q", "verdicts", "bodies")
        )
        return Samples(poses, q, np.maximum(verdicts, Verdict.SPARE), bodies, context.workspace.bodies)

    def _plan(self, context: Context) -> PlanResult:
        request, logic = context.request, self._task.logic
        if logic.holds(request.goal or self.project.problem.goal, request.true, request.unknown):
            return PlanResult(Status.ALREADY_TRUE, "The goal already holds.", Plan())
        if request.actions is not None and (
            flaw := logic.first_flaw(request.actions, request.true, request.unknown, request.goal)
        ):
            return PlanResult(Status.IMPOSSIBLE, f"That plan cannot work: {flaw}.", failed_action=flaw.action)
        prelude = self._prelude(context)
        if isinstance(prelude, PlanResult):
            return prelude
        state = prelude[-1].state_at(np.inf) if prelude else request.state
        memory = Memory()
        memory.recall(request.keep.steps if request.keep else ())

        def graph_from(situation: Situation) -> Graph:
            return Graph(context, self._task, self._movers, memory, situation)

        graph = graph_from(Situation(state, request.true - request.unknown, request.unknown, {}))
        try:
            found = self._search(context, graph)
        except Interrupted as interruption:
            if interruption.cancelled:
                return PlanResult(Status.CANCELLED, "Planning was cancelled.")
            return self._no_plan(context, graph, f"No plan was found in {request.time_limit:g} s")
        if found is None:
            return self._no_plan(context, graph, "No plan was found")
        first = replace(found.steps[0], before=request.state, head=prelude + found.steps[0].head)
        found = found._replace(steps=(first, *found.steps[1:]))
        plan = with_branches(context, graph_from, graph, found) if self.project.domain.has_chance else Plan(found.steps)
        learned = tuple(lesson.learned for lesson in found.node.lessons)
        return PlanResult(Status.SOLVED, f"Found a plan of {counted(len(plan.steps), 'step')}.", plan, learned=learned)

    def _prelude(self, context: Context) -> tuple[Motion, ...] | PlanResult:
        """The motions that bring the robot to where a search can start, or why there are none."""
        state = context.request.state
        for joint, value in zip(state.robot.variables, state.q.tolist(), strict=True):
            if not joint.lower - LIMIT_SLACK <= value <= joint.upper + LIMIT_SLACK:
                limits = f"{joint.lower:.3f} to {joint.upper:.3f}"
                return PlanResult(Status.INVALID_START, f"{joint.name} starts at {value:.3f}, outside {limits}.")
        found = escape(context, state)
        if isinstance(found, Collision):
            why = f"The robot starts with {found.first} in collision with {found.second}, and no way out was found."
            return PlanResult(Status.INVALID_START, why, objects=(found.first, found.second))
        return found

    def _search(self, context: Context, graph: Graph) -> Solution | None:
        request = context.request
        if request.actions is not None:
            node = graph.written(request.actions)
            visits = (graph.visit(node, 2**power) for power in range((TOP_LEVEL * request.effort).bit_length()))
            return next((found for found in visits if isinstance(found, Solution)), None)
        kept = still_valid(self._task.logic, request)
        kept = () if has_idle_step(self._task.logic, kept, request) else kept
        if kept and (still_clears(kept, request.state) or self._no_shorter(kept, graph)):
            found = graph.visit(graph.written([step.action for step in kept]), 1)
            if isinstance(found, Solution):
                steps = tuple(replace(new, clears=old.clears) for new, old in zip(found.steps, kept, strict=True))
                return found._replace(steps=steps)
        root = graph.root()
        self._shortest = (request.true, request.unknown, request.goal), root.actions
        return graph.search(root)

    def _no_shorter(self, kept: Sequence[Step], graph: Graph) -> bool:
        """Whether the kept steps use no more skills than a plan from nothing would."""
        question = graph.context.request.true, graph.context.request.unknown, graph.context.request.goal
        if self._shortest[0] != question:
            self._shortest = question, graph.root(announce=False).actions
        skills = sum(not walks(self.project.skills[action.skill]) for action in self._shortest[1])
        return sum(step.arm is not None for step in kept) <= skills

    def _no_plan(self, context: Context, graph: Graph, verdict: str) -> PlanResult:
        request, dead_end = context.request, graph.dead_end
        question = (graph.start.true, request.unknown, request.goal)
        fixes = (
            dead_end.task.smallest_change(*question, predicates, cancelled=context.should_stop)
            for predicates in self._changeable
            if dead_end and not context.should_stop()
        )
        fix = min(filter(None, fixes), key=len, default=())
        if dead_end and not dead_end.lessons and dead_end.status is SymbolicStatus.IMPOSSIBLE:
            obstacle = self._task.why_impossible(*question)
            why = f"No plan is possible: {obstacle}.{offer(fix)}"
            return PlanResult(Status.IMPOSSIBLE, why, failed_action=obstacle.action, objects=obstacle.objects, fix=fix)
        learned = tuple(lesson.learned for lesson in (dead_end.lessons if dead_end else graph.lessons))
        failures = sorted(graph.decisive(), key=lambda failure: not failure.pairs)[:MOST_FAILURES]
        if not failures:
            return PlanResult(Status.NOT_FOUND, f"{verdict}: the search did not get as far as a failed step.")
        why = f"{verdict}. {'. '.join(map(describe, failures))}.{offer(fix)}"
        action, objects = failures[0].action, blamed(failures[0])
        return PlanResult(Status.NOT_FOUND, why, learned=learned, failed_action=action, objects=objects, fix=fix)

    def _context(
        self,
        request: PlanRequest,
        listen: Callable[[SearchEvent], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Context:
        started, state = time.perf_counter(), request.state
        if self._workspace is None or self._workspace.scene is not state.scene:
            self._workspace = Workspace(state.robot, state.scene)
        clearable = frozenset(self._movers).intersection(state.scene)
        return Context(self.project, self._workspace, request, self._load, clearable, listen, cancelled, started)

    def _context_at(self, state: WorldState, seed: int) -> Context:
        return self._context(PlanRequest(state, frozenset(), seed=seed, time_limit=np.inf))

    @cached_property
    def _task(self) -> Task:
        project = self.project
        return ground(project.domain, project.problem, free=[*project.spatial, *project.observers])

    @cached_property
    def _movers(self) -> Mapping[str, Sequence[Action]]:
        """The actions that move each object."""
        movers = defaultdict(list)
        for action in self._task.actions:
            for name in changed_by(self.project.skills[action.skill], action):
                movers[name].append(action)
        return movers

    @cached_property
    def _changeable(self) -> tuple[list[str], list[str]]:
        """Observation predicates that no skill affects, which are the likelier to be wrong; then all of them."""
        affected = {it.atom.predicate for action in self.project.domain.actions.values() for it in action.effects}
        return [name for name in self.project.observers if name not in affected], list(self.project.observers)

    def _refuse(self, source: str) -> NoReturn:
        message = f"'{source}' is the project's own code, which runs only once its folder is trusted"
        raise bad(str(self.project.folder / "project.yaml"), message)
