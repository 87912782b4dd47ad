"""Chance outcomes: the branches of a plan are refined one at a time, in order of probability over cost."""

import contextlib
import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from planner.model.plan import Branch, Plan
from planner.model.trace import Covered
from planner.search.context import Context, Interrupted
from planner.search.graph import Graph, Situation, Solution
from planner.search.lessons import moved

BRANCHES = 64
"""The most that are refined, for each unit of effort. The rest are planned if they come about."""


@dataclass(eq=False)
class _Chain:
    """Steps along the likeliest outcomes, and the chains that fork from them."""

    solution: Solution | None = None
    forks: list[tuple[int, Branch, "_Chain"]] = field(default_factory=list)
    done: bool = False
    """The goal holds here already."""

    def plan(self) -> Plan | None:
        if self.solution is None:
            return Plan() if self.done else None
        return Plan(
            tuple(
                replace(step, branches=tuple(replace(b, plan=rest.plan()) for at, b, rest in self.forks if at == index))
                for index, step in enumerate(self.solution.steps)
            )
        )


def with_branches(context: Context, graph_from: Callable[[Situation], Graph], first: Graph, found: Solution) -> Plan:
    """Anytime: if the search is cancelled or out of time, the plan has the branches refined so far."""
    logic, goal = first.task.logic, context.request.goal or context.project.problem.goal
    waiting: list[tuple[float, int, float, int, Graph, _Chain]] = []
    root, order, covered = _Chain(found), itertools.count(), 0.0

    def fork(chain: _Chain, start: Situation, solution: Solution, probability: float) -> float:
        """Queue a chain's forks, and give the probability of the ends that it reaches."""
        true, unknown, since, reached = start.true, start.unknown, start.since, 0.0
        for index, step in enumerate(solution.steps):
            true = true | {fact for fact, value in step.to_confirm if value}
            since, outcomes = moved(context.project, since, [step.action]), logic.outcomes(step.action, true)
            taken = next(outcome for outcome in outcomes if outcome.effects == step.effects)
            unknown = unknown - {fact for fact, _ in step.to_confirm}
            for outcome in (outcome for outcome in outcomes if outcome is not taken):
                left = unknown - {fact for fact, _ in outcome.effects}
                graph = graph_from(Situation(step.after, outcome.applied_to(true), left, since, solution.node.lessons))
                rest, chance = _Chain(done=bool(logic.holds(goal, graph.start.true, left))), outcome.probability
                actions = () if rest.done else graph.estimate()
                chain.forks.append((index, Branch(chance, outcome.effects, actions), rest))
                reached += probability * chance * rest.done
                if actions:
                    rank = -probability * chance / len(actions)
                    heapq.heappush(waiting, (rank, next(order), probability * chance, solution.node.id, graph, rest))
            true, unknown = taken.applied_to(true), unknown - {fact for fact, _ in taken.effects}
            probability *= taken.probability
        return reached + probability

    with contextlib.suppress(Interrupted):
        covered = fork(root, first.start, found, 1.0)
        context.emit(Covered(covered, 1.0, len(found.steps)))
        for _ in range(BRANCHES * context.request.effort):
            if not waiting or covered >= context.request.coverage:
                break
            rank, _, probability, parent, graph, chain = heapq.heappop(waiting)
            if solution := graph.search(graph.root(parent)):
                chain.solution = solution
                covered += fork(chain, graph.start, solution, probability)
                context.emit(Covered(covered, probability, probability / -rank))
    return root.plan() or Plan()
