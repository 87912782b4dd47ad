"""Cuts a network down to what can matter for one goal, and lays it out for the kernels."""

from collections.abc import Iterable

import numpy as np

from planner.model.facts import Fact
from planner.symbolic.kernels.program import Program, group, mark_relevant
from planner.symbolic.kernels.relaxation import BUCKETS
from planner.symbolic.network import STATE, Body, Network

_WEIGHT_STEPS = 7
"""The heuristic weighs an operator from 1, for the cheapest, to this much more, for the dearest."""
_LEAST_COST = 1e-3
"""A free operator costs this share of the cheapest other one, so that idle steps are never worth taking."""


class Linked:
    """`operators` and `facts` give the network's number for each of the program's operators and nodes of facts."""

    def __init__(self, network: Network, program: Program, operators: list[int], facts: list[int]) -> None:
        self.network, self.program, self.operators = network, program, operators
        self._bits = {node: bit for bit, node in enumerate(facts)}

    def encode(self, true: Iterable[Fact]) -> np.ndarray:
        """A state as words. Facts that do not matter are left out."""
        state = bytearray(8 * -(-len(self._bits) // 64))
        for node in map(self.network.nodes.get, true):
            if node in self._bits:
                bit = self._bits[node]
                state[bit >> 3] |= 1 << (bit & 7)
        return np.frombuffer(state, "<u8")


def link(network: Network, goal: Body, *, every_outcome: bool, least_cost: bool = True) -> Linked:
    """Adds the goal to `network`, as one last action. Unless `every_outcome`, an action has only its likeliest."""
    goal_node = network.variable(0)
    network.action(goal, [(1.0, 0.0, {(): [goal_node]})])
    levels, rule_operators, operator_actions, operator_rules, body_rules, body_nodes, head_rules, head_nodes = (
        np.array(column, np.intp)
        for column in (
            network.levels,
            network.rule_operators,
            network.operator_actions,
            network.operator_rules,
            network.body_rules,
            network.body_nodes,
            network.head_rules,
            network.head_nodes,
        )
    )
    owners = np.append(operator_actions, -1)
    if not every_outcome:
        owners[1:-1][operator_actions[1:] == operator_actions[:-1]] = -2
    leads, roles = np.zeros(len(rule_operators), np.bool_), np.zeros(len(rule_operators), np.uint8)
    leads[operator_rules] = True
    wanted, useful = np.zeros(2 * len(levels), np.bool_), np.zeros(len(network.action_rules), np.bool_)
    wanted[goal_node] = wanted[1] = True
    mark_relevant(body_rules, body_nodes, head_rules, head_nodes, owners[rule_operators], leads, wanted, useful, roles)

    variables = (wanted[::2] | wanted[1::2]).nonzero()[0]
    variables = variables[levels[variables].argsort(kind="stable")]
    facts = int(np.count_nonzero(levels[variables] == STATE))
    new_nodes = _renumbering((2 * variables[:, None] + (0, 1)).ravel(), len(wanted))
    rules = roles.nonzero()[0]
    rules = rules[(rule_operators[rules] < 0).argsort(kind="stable")]
    new_rules = _renumbering(rules, len(roles))
    operators = roles[operator_rules].nonzero()[0]
    rule_operators = _renumbering(operators, len(owners))[rule_operators[rules]]

    def edges(of_rules: np.ndarray, of_nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        of_rules, of_nodes = new_rules[of_rules], new_nodes[of_nodes]
        kept = (of_rules | of_nodes) >= 0
        return of_rules[kept], of_nodes[kept]

    body_rules, body_nodes = edges(body_rules, body_nodes)
    body_starts, bodies = _runs(body_rules, body_nodes, len(rules))
    head_starts, heads = _runs(*edges(head_rules, head_nodes), len(rules))
    reader_starts, readers = _runs(body_nodes, body_rules, 2 * len(variables))
    gate_negations = np.arange(2 * facts + 1, 2 * len(variables), 2, dtype=np.uint32)
    costs, weights = _costs(np.array(network.costs)[operators], least_cost)
    program = Program(
        facts,
        int(new_nodes[goal_node]),
        body_starts,
        bodies,
        head_starts,
        heads,
        reader_starts,
        readers,
        negations=gate_negations[reader_starts[gate_negations + 1] > reader_starts[gate_negations]],
        rule_operators=rule_operators,
        rule_starts=np.append(new_rules[operator_rules[operators]], np.count_nonzero(rule_operators >= 0)),
        costs=costs,
        blank=(weights[rule_operators] << 32) + (body_starts[1:] - body_starts[:-1]),
        tallies=np.empty(len(rules), np.int64),
        distances=np.empty(2 * len(variables), np.uint16),
        supporters=np.empty(2 * len(variables), np.uint32),
        marks=np.empty(len(operators), np.uint8),
        buckets=np.zeros(BUCKETS, np.uint32),
        entries=np.empty(len(heads) + len(bodies) + len(variables) + 1, np.int64),
    )
    return Linked(network, program, operators.tolist(), (2 * variables[:facts]).tolist())


def _renumbering(kept: np.ndarray, count: int) -> np.ndarray:
    """The place in `kept` of each number below `count`, or -1."""
    places = np.full(count, -1)
    places[kept] = np.arange(len(kept))
    return places


def _runs(keys: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    starts, grouped = np.zeros(count + 2, np.uint32), np.empty(len(values), np.uint32)
    group(keys, values, starts, grouped)
    return starts[:-1], grouped


def _costs(costs: np.ndarray, least_cost: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each operator's cost and weight. One more weight, of 0, is for the rules of gates."""
    low, high = costs[:-1].min(initial=np.inf), costs.max()
    weights = np.ones(len(costs) + 1, np.int64)
    if low < high:
        weights[:-2] += (_WEIGHT_STEPS * (costs[:-1] - low) / high).astype(np.int64)
    weights[-2:] = 0
    if least_cost and low == 0:
        costs[:-1] = np.maximum(costs[:-1], _LEAST_COST * costs[costs > 0].min(initial=max(high, 1)))
    return costs, weights
