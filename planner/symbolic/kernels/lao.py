"""Improved LAO* (Hansen and Zilberstein), where giving up has a finite price (Kolobov, Mausam and Weld)."""

from typing import NamedTuple

import numpy as np
from numba import int64

from planner.symbolic.kernels.best_first import EXPANDED, FOUND, FULL, PAUSED, STORED, WORK
from planner.symbolic.kernels.program import Program, routine, subroutine
from planner.symbolic.kernels.relaxation import BUCKETS, UNREACHED, explore, fired, relaxed_plan
from planner.symbolic.kernels.states import apply, intern

EDGES, SWEEPS = 3, 4
"""Places in `Graph.counts`, after those that it shares with a frontier."""
AT_GOAL, GIVE_UP, UNDECIDED = -1, -2, -3
"""What `choice` holds when it is no edge."""

NODE = np.dtype(
    {
        "names": ["estimate", "value", "choice", "first", "last", "sweep", "caller", "cursor"],
        "formats": 2 * ["f8"] + 6 * ["i8"],
    }
)
"""Edges `first` to `last` leave a state, once it is expanded. The last three fields are for the depth-first walk."""
EDGE = np.dtype([("operator", "i4"), ("child", "i4")])

TOLERANCE = 1e-9


class Graph(NamedTuple):
    """The states met so far, from row 0. The edges for one action's outcomes lie together."""

    states: np.ndarray
    table: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray
    counts: np.ndarray
    probabilities: np.ndarray
    outcomes: np.ndarray
    """For each operator, how many its action has."""


@subroutine
def _evaluate(program: Program, graph: Graph, row: int, weight: float, penalty: float) -> None:
    node = graph.nodes[row]
    graph.counts[WORK] += explore(program, graph.states[row], int64(BUCKETS))
    graph.counts[STORED] += 1
    node.first = node.last = node.sweep = -1
    if fired(program, int64(program.rule_starts[len(program.costs) - 1])):
        node.choice, node.estimate, node.value = AT_GOAL, 0.0, 0.0
    elif program.distances[program.goal] == UNREACHED:
        node.choice, node.estimate, node.value = GIVE_UP, np.inf, penalty
    else:
        node.choice, node.estimate = UNDECIDED, relaxed_plan(program)[1]
        node.value = min(weight * node.estimate, penalty / 2)


@subroutine
def _expand(program: Program, graph: Graph, row: int, weight: float, penalty: float) -> None:
    node, counts, states = graph.nodes[row], graph.counts, graph.states
    counts[EXPANDED] += 1
    counts[WORK] += explore(program, states[row], int64(0))
    node.first, known = counts[EDGES], counts[STORED]
    stored = known
    for operator in range(len(program.costs) - 1):
        if fired(program, int64(program.rule_starts[operator])):
            apply(program, operator, states[row], states[stored])
            edge = graph.edges[counts[EDGES]]
            edge.operator, edge.child = operator, intern(states, graph.table, stored)
            counts[EDGES] += 1
            stored += edge.child == stored
    node.last = counts[EDGES]
    for child in range(known, stored):
        _evaluate(program, graph, child, weight, penalty)


@subroutine
def _back_up(costs: np.ndarray, graph: Graph, row: int, penalty: float) -> bool:
    """One Bellman update; returns whether it changed anything. An action that may stay put is tried until it moves."""
    node = graph.nodes[row]
    best, choice, start = penalty, GIVE_UP, node.first
    while start < node.last:
        end = start + graph.outcomes[graph.edges[start].operator]
        value = moves = 0.0
        for i in range(start, end):
            edge = graph.edges[i]
            chance = graph.probabilities[edge.operator]
            value += chance * costs[edge.operator]
            if edge.child != row:
                value += chance * graph.nodes[edge.child].value
                moves += chance
        if moves and (value / moves < best * (1 - TOLERANCE) or (start == node.choice and value / moves <= best)):
            best, choice = value / moves, start
        start = end
    graph.counts[WORK] += 4 * (node.last - node.first + 4)
    changed = choice != node.choice or abs(best - node.value) > TOLERANCE * best
    node.value, node.choice = best, choice
    return changed


@routine
def converge(program: Program, graph: Graph, weight: float, penalty: float, expansions: int, work: int) -> int:
    """Sweeps the best policy, expanding its tips and updating on the way back, until nothing changes.

    A new state's value is `weight` times its estimate. At 0 the policy that is found is optimal.
    """
    nodes, counts = graph.nodes, graph.counts
    if counts[STORED] == 0:
        intern(graph.states, graph.table, int64(0))
        _evaluate(program, graph, int64(0), weight, penalty)
    changed = True
    while changed:
        if counts[WORK] >= work:
            return PAUSED
        counts[SWEEPS] += 1
        changed, row = False, int64(0)
        nodes[0].sweep, nodes[0].caller, nodes[0].cursor = counts[SWEEPS], -1, 0
        while row >= 0:
            node = nodes[row]
            if node.choice >= 0 and node.cursor < graph.outcomes[graph.edges[node.choice].operator]:
                child = int64(graph.edges[node.choice + node.cursor].child)
                node.cursor += 1
                if nodes[child].sweep != counts[SWEEPS]:
                    nodes[child].sweep, nodes[child].caller, nodes[child].cursor = counts[SWEEPS], row, 0
                    row = child
                continue
            if node.choice == UNDECIDED and node.first < 0:
                if counts[EXPANDED] >= expansions:
                    return PAUSED
                if max(counts[STORED] - len(nodes), counts[EDGES] - len(graph.edges)) + len(program.costs) >= 0:
                    return FULL
                _expand(program, graph, row, weight, penalty)
            if node.first >= 0:
                changed |= _back_up(program.costs, graph, row, penalty)
            row = node.caller
    return FOUND
