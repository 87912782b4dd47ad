"""The plan refinement graph: refine a node's symbolic plan, learn from its failure, and try again in a child."""

import heapq
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from planner.model.facts import Action, Fact, Literal
from planner.model.plan import Step
from planner.model.state import WorldState
from planner.model.trace import NodeClosed, NodeOpened, NodeOutcome
from planner.search.context import Context
from planner.search.explanations import describe
from planner.search.failures import Failure
from planner.search.lessons import Lesson, Since, lesson_from, moved, taught
from planner.search.refinement import Memory, Refinement
from planner.symbolic import Decision, Status, Task

TOP_LEVEL = 8
"""A node's budget doubles at each visit, up to this many times the first."""
DOUBT = 1.3
"""How much each step that was given up on, with nothing in its way, puts a node off. A revisit counts as 2."""
PATH_DOUBT = 3.0
"""The same for an arm's path that was not found. That is more often bad luck than a fact, so a revisit comes first."""
ATTEMPTS = 2000
"""Batches and paths in all, for each unit of effort."""
EXPANSIONS = 200_000
POLICY_EXPANSIONS = 5000
"""For one symbolic search, and for one policy, for each unit of effort."""


class Situation(NamedTuple):
    """Where a search starts. A branch of a plan starts with what was learned on the way to it."""

    state: WorldState
    true: frozenset[Fact]
    unknown: frozenset[Fact]
    since: Since
    lessons: tuple[Lesson, ...] = ()


@dataclass(eq=False)
class Node:
    id: int
    lessons: tuple[Lesson, ...]
    task: Task
    status: Status = Status.SOLVED
    actions: tuple[Action, ...] = ()
    outcomes: Mapping[int, int] = field(default_factory=dict)
    """For each step that counts on luck, which outcome."""
    causes: tuple[Failure, ...] = ()
    """The failures that it and its ancestors were opened to get round."""


class Solution(NamedTuple):
    steps: tuple[Step, ...]
    node: Node


class Graph:
    """One search. After it, `dead_end` and `failure` say why there is no plan, if there is none."""

    def __init__(
        self, context: Context, task: Task, movers: Mapping[str, Sequence[Action]], memory: Memory, start: Situation
    ) -> None:
        self.context, self.task, self.movers, self.memory, self.start = context, task, movers, memory, start
        self.nodes: dict[frozenset[Lesson], Node] = {}
        self.dead_end: Node | None = None
        """The first node that had no symbolic plan."""
        self.failure: Failure | None = None
        self.lessons = start.lessons
        """Those of the node that was last worked on."""

    def search(self, root: Node) -> Solution | None:
        """Depth first along what is learned; then each node again with twice the budget, as lessons are guesses."""
        context, order = self.context, itertools.count()
        top, last_attempt = TOP_LEVEL * context.request.effort, context.attempts + ATTEMPTS * context.request.effort
        waiting = [(1.0, next(order), 1, root)] if root.status is Status.SOLVED else []
        while waiting and context.attempts < last_attempt:
            doubt, _, level, node = heapq.heappop(waiting)
            found = self.visit(node, level)
            if isinstance(found, Solution):
                return found
            child = self._learn(node, found)
            if child and child.status is Status.SOLVED:
                factor = PATH_DOUBT if found.mover else 1 if found.blockers else DOUBT
                heapq.heappush(waiting, (doubt * factor, -next(order), level, child))
            if level * 2 <= top:
                heapq.heappush(waiting, (doubt * 2, next(order), level * 2, node))
        return None

    def root(self, parent: int | None = None, *, announce: bool = True) -> Node:
        node = self._node(self.start.lessons, ())
        return self.announce(node, parent, ()) if announce else node

    def estimate(self) -> tuple[Action, ...]:
        """A quick symbolic plan, under what is already learned; empty if there is none."""
        _, true, unknown, since, lessons = self.start
        task = taught(self.task, lessons, since, self.movers)
        return task.search(true, unknown, self.context.request.goal, cancelled=self.context.should_stop).actions

    def decisive(self) -> list[Failure]:
        """The failures that together leave no plan, without those that could be got round; the earliest first."""
        if self.dead_end is None:
            return [self.failure] if self.failure else []
        _, true, unknown, since, _ = self.start
        needed = dict(zip(self.dead_end.lessons, self.dead_end.causes, strict=True))
        for lesson in reversed(self.dead_end.lessons):
            task = taught(self.task, (other for other in needed if other != lesson), since, self.movers)
            result = task.search(true, unknown, self.context.request.goal, cancelled=self.context.should_stop, polish=0)
            if result.status is Status.IMPOSSIBLE:
                del needed[lesson]
        return list(needed.values())

    def written(self, actions: Sequence[Action]) -> Node:
        """A root whose symbolic plan is given."""
        return self.announce(Node(-1, (), self.task, actions=tuple(actions)), None, ())

    def announce(self, node: Node, parent: int | None, lessons: Sequence[Lesson]) -> Node:
        node.id = next(self.context.node_ids)
        self.context.emit(NodeOpened(node.id, parent, tuple(lesson.learned for lesson in lessons), node.actions))
        if node.status is not Status.SOLVED:
            self.dead_end = self.dead_end or node
            self.context.emit(NodeClosed(node.id, NodeOutcome.NO_SYMBOLIC_PLAN))
        return node

    def visit(self, node: Node, level: int) -> Solution | Failure:
        self.lessons = node.lessons
        steps = Refinement(self.context, self.memory, node.id, self.start.state, node.actions, level).run()
        found = steps if isinstance(steps, Failure) else self._annotated(node, steps)
        if isinstance(found, Failure):
            self.failure = found
            outcome = NodeOutcome.LEARNED if found.blockers else NodeOutcome.BUDGET_SPENT
            self.context.emit(NodeClosed(node.id, outcome, describe(found)))
            return found
        self.context.emit(NodeClosed(node.id, NodeOutcome.SOLVED))
        return Solution(found, node)

    def _learn(self, node: Node, failure: Failure) -> Node | None:
        project = self.context.project
        since = moved(project, self.start.since, node.actions[: failure.stage.first])
        lesson = lesson_from(project, failure, since, self.context.clearable)
        if frozenset((*node.lessons, lesson)) in self.nodes:
            return None
        return self.announce(self._node((*node.lessons, lesson), (*node.causes, failure)), node.id, (lesson,))

    def _node(self, lessons: tuple[Lesson, ...], causes: tuple[Failure, ...]) -> Node:
        context, (_, true, unknown, since, _) = self.context, self.start
        task = taught(self.task, lessons, since, self.movers) if lessons else self.task
        node = self.nodes[frozenset(lessons)] = Node(-1, lessons, task, causes=causes)
        goal, effort = context.request.goal, context.request.effort
        if context.project.domain.has_chance:
            policy = task.policy(true, unknown, goal, budget=POLICY_EXPANSIONS * effort, cancelled=context.should_stop)
            if actions := _likeliest(policy.root):
                node.actions = actions
                if task.logic.first_flaw(actions, true, unknown, goal) is None:
                    return node
        result = task.search(true, unknown, goal, budget=EXPANSIONS * effort, cancelled=context.should_stop)
        context.check()
        node.status, node.actions, node.outcomes = result.status, result.actions, dict(enumerate(result.outcomes))
        return node

    def _annotated(self, node: Node, steps: Sequence[Step]) -> tuple[Step, ...] | Failure:
        """Give each step its symbolic side. A skill whose geometry does not bring about its effects is a failure."""
        project, logic = self.context.project, self.task.logic
        true, undecided, unconfirmed = self.start.true, self.start.unknown, set(self.start.unknown)
        blockers = {place.name for lesson in node.lessons for names in lesson.blockers for place in names}
        annotated = []
        for index, step in enumerate(steps):
            assumed: tuple[Literal, ...] = ()
            if unconfirmed:
                true |= {fact for fact, value in logic.unmet(step.action, true, undecided) if value}
                assumed = logic.relies_on(step.action, true, unconfirmed)
                undecided -= {fact for fact, _ in assumed}
            outcome = logic.outcomes(step.action, true)[node.outcomes.get(index, 0)]
            if lacking := _contradicted(self.context, step.after, outcome.effects):
                return Failure.of(step, index, f"its geometry does not bring about {lacking}")
            true, changed = outcome.applied_to(true), {fact for fact, _ in outcome.effects}
            undecided, unconfirmed = undecided - changed, unconfirmed - changed
            clears = tuple(name for name in moved(project, {}, [step.action]) if name in blockers)
            annotated.append(replace(step, effects=outcome.effects, to_confirm=assumed, clears=clears))
        goal = self.context.request.goal or project.problem.goal
        spatial = {fact for fact in logic.reads(goal) if fact.predicate in project.spatial}
        seen = {fact for fact in spatial if project.spatial[fact.predicate].holds(steps[-1].after, fact.args)}
        if unmet := logic.unmet(goal, true - spatial | seen, unconfirmed):
            return Failure.of(steps[-1], len(steps) - 1, f"the scene after it lacks {unmet[0]}")
        return tuple(annotated)


def _contradicted(context: Context, state: WorldState, effects: Sequence[Literal]) -> Literal | None:
    rules = context.project.spatial
    added = (effect for effect in effects if effect.value and effect.fact.predicate in rules)
    return next((effect for effect in added if not rules[effect.fact.predicate].holds(state, effect.fact.args)), None)


def _likeliest(tree: object) -> tuple[Action, ...]:
    actions = []
    while isinstance(tree, Decision):
        actions.append(tree.action)
        tree = tree.branches[0].then
    return tuple(actions)
