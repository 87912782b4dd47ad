"""Policies for actions with chance outcomes.

LAO* runs several times over one growing graph, trusting the heuristic less each time. The first run is quick, each
later one can only improve the policy, and the last, which uses no estimates, proves it optimal.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from planner.model.facts import Action, Fact, Literal
from planner.symbolic.allowance import Allowance
from planner.symbolic.kernels import lao
from planner.symbolic.kernels.best_first import EXPANDED, FOUND, FULL, STORED, WORK
from planner.symbolic.logic import Outcome
from planner.symbolic.query import Query
from planner.symbolic.results import Branch, Decision, Leaf, PolicyResult, Status
from planner.symbolic.searching import MAX_SEARCH_BYTES, SLICE, doubled, room_for, table_for

MAX_TREE_STATES = 20_000

_WEIGHTS = (10.0, 5.0, 3.5, 2.5, 2.0, 1.5, 1.0, 0.0)
_PENALTY = 1_000.0
"""Ending short of the goal costs this many times as much as a plan in which all goes well."""
_WORK_PER_EXPANSION = 20_000
"""The budget bounds updates of old states too, since a loop with no way out takes many of those."""

Choices = Mapping[int, list[tuple[int, int]] | Leaf]
"""For each state of a policy, the operator and the next state of each outcome."""


def find_policy(query: Query, true: frozenset[Fact], allowance: Allowance, horizon: int) -> PolicyResult:
    program, start = query.linked.program, query.encode(true)
    status, plan = query.searcher.find(start, allowance)
    if status is not Status.SOLVED:
        return PolicyResult(status, expansions=allowance.expansions)
    solver = _Solver(query, start, _PENALTY * max(query.searcher.cost(plan), program.costs.max()), allowance)
    best, choices, optimal = solver.penalty, None, False
    for weight in _WEIGHTS:
        if (status := solver.run(weight)) is not Status.SOLVED:
            break
        optimal = weight == 0
        if (value := solver.graph.nodes["value"][0]) < best * (1 - lao.TOLERANCE) or not plan:
            best, choices = value, solver.choices()
    expansions = allowance.expansions + int(solver.graph.counts[EXPANDED])
    if status is Status.CANCELLED or choices is None:
        return PolicyResult(status if status is Status.CANCELLED else Status.OUT_OF_BUDGET, expansions=expansions)
    root, cost, success = _unroll(_steps(query, choices, true), horizon)
    return PolicyResult(Status.SOLVED, root, cost, success, optimal, expansions)


class _Solver:
    def __init__(self, query: Query, start: np.ndarray, penalty: float, allowance: Allowance) -> None:
        network, operators = query.linked.network, query.linked.operators
        self._program, self.penalty, self._allowance = query.linked.program, penalty, allowance
        rows = room_for(len(operators))
        states = np.empty((rows, len(start)), np.uint64)
        states[0] = start
        self.graph = lao.Graph(
            states,
            table_for(states, 0),
            np.empty(rows, lao.NODE),
            np.empty(4 * rows, lao.EDGE),
            np.zeros(lao.SWEEPS + 1, np.int64),
            np.array(network.probabilities)[operators],
            np.diff(network.action_operators)[np.array(network.operator_actions)[operators]].astype(np.int64),
        )

    def run(self, weight: float) -> Status:
        counts, allowance = self.graph.counts, self._allowance
        nodes = self.graph.nodes[: counts[STORED]]
        live = np.isfinite(nodes["estimate"]) & (nodes["choice"] != lao.AT_GOAL)
        nodes["value"][live] = np.minimum(weight * nodes["estimate"][live], self.penalty / 2)
        nodes["choice"][live] = lao.UNDECIDED
        expansions = allowance.budget - allowance.expansions
        while not allowance.is_cancelled():
            graph = self.graph
            end = lao.converge(self._program, graph, weight, self.penalty, expansions, int(counts[WORK]) + SLICE)
            if end == FOUND:
                return Status.SOLVED
            if end == FULL and 2 * sum(array.nbytes for array in graph) <= MAX_SEARCH_BYTES:
                states = doubled(graph.states)
                table = table_for(states, counts[STORED])
                self.graph = lao.Graph(states, table, doubled(graph.nodes), doubled(graph.edges), *graph[4:])
            elif end == FULL or counts[EXPANDED] >= expansions or counts[WORK] > expansions * _WORK_PER_EXPANSION:
                return Status.OUT_OF_BUDGET
        return Status.CANCELLED

    def choices(self) -> Choices:
        graph = self.graph
        choices: dict[int, list[tuple[int, int]] | Leaf] = {}
        for row in np.flatnonzero(graph.nodes["sweep"][: graph.counts[STORED]] == graph.counts[lao.SWEEPS]).tolist():
            if (first := graph.nodes["choice"][row]) < 0:
                choices[row] = Leaf.GOAL if first == lao.AT_GOAL else Leaf.DEAD_END
            else:
                choices[row] = graph.edges[first : first + graph.outcomes[graph.edges["operator"][first]]].tolist()
        return choices


class _Step(NamedTuple):
    action: Action
    assumed: tuple[Literal, ...]
    cost: float
    outcomes: list[tuple[Outcome, int]]
    """Each with the number of the step that follows it."""


def _steps(query: Query, choices: Choices, true: frozenset[Fact]) -> list[_Step | Leaf]:
    """The policy over whole states, from step 0. The kernel's states lack the facts that do not bear on the goal."""
    logic, network = query.logic, query.linked.network
    row = 0
    while not isinstance(edges := choices[row], Leaf) and not isinstance(flip := query.meaning(edges[0][0]), Action):
        row, true = edges[0][1], true if flip is None else true | {flip.fact}
    situations = [(row, true, query.unknown)]
    numbers = {situations[0]: 0}
    steps: list[_Step | Leaf] = []
    for row, true, assumed in situations:  # The list grows as it is walked.
        edges = choices[row]
        if isinstance(edges, Leaf) or len(steps) >= MAX_TREE_STATES:
            steps.append(edges if isinstance(edges, Leaf) else Leaf.HORIZON)
            continue
        action = query.meaning(edges[0][0])
        assert isinstance(action, Action)  # The prelude is over.
        outcomes = []
        for outcome, alike in logic.grouped_outcomes(action, true):
            after = (edges[alike[0]][1], outcome.applied_to(true), assumed - {fact for fact, _ in outcome.effects})
            if numbers.setdefault(after, len(situations)) == len(situations):
                situations.append(after)
            outcomes.append((outcome, numbers[after]))
        operators = [query.linked.operators[operator] for operator, _ in edges]
        cost = sum(network.probabilities[operator] * network.costs[operator] for operator in operators)
        steps.append(_Step(action, logic.relies_on(action, true, assumed) if assumed else (), cost, outcomes))
    return steps


def _unroll(steps: list[_Step | Leaf], horizon: int) -> tuple[Decision | Leaf, float, float]:
    """The tree, its expected cost and its chance of success. There is a copy of each step for each return allowed."""
    order = _postorder(steps)
    beyond: dict[int, tuple[Decision | Leaf, float, float]] = {}
    for _ in range(horizon + 1):
        built: dict[int, tuple[Decision | Leaf, float, float]] = {}
        loops = False
        for number in order:
            if isinstance(step := steps[number], Leaf):
                built[number] = (step, 0.0, float(step is Leaf.GOAL))
                continue
            branches, cost, success = [], step.cost, 0.0
            for outcome, following in step.outcomes:
                loops |= following not in built
                then, rest, chance = built.get(following) or beyond.get(following, (Leaf.HORIZON, 0.0, 0.0))
                branches.append(Branch(outcome.probability, outcome.effects, then))
                cost, success = cost + outcome.probability * rest, success + outcome.probability * chance
            built[number] = (Decision(step.action, tuple(branches), step.assumed), cost, success)
        beyond = built
        if not loops:
            break
    return beyond[0]


def _postorder(steps: list[_Step | Leaf]) -> list[int]:
    """Each step after those that follow it, except where it goes back to an earlier one."""
    order, seen, path = [], {0}, [0]
    while path:
        step = steps[path[-1]]
        following = [] if isinstance(step, Leaf) else [number for _, number in step.outcomes if number not in seen]
        if following:
            seen.add(following[0])
            path.append(following[0])
        else:
            order.append(path.pop())
    return order
