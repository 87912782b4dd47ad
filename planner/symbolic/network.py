"""A ground task as Horn rules, the one form that preconditions, effects, derived facts and goals all take.

Variable v has two nodes: 2v says that it is true, and 2v + 1 that it is false. A variable is either a fact of the
state or a gate, which is true when the body of one of its rules is. The other rules belong to operators, one for
each outcome of each action: an operator's first rule says when it applies, and the rest are its conditional effects.
"""

from __future__ import annotations

import copy
from array import array
from collections.abc import Hashable, Iterable, Mapping, Sequence

FALSE, TRUE = 0, 1
STATE = -1
NO_OPERATOR = -1

Body = Sequence[int]
"""Nodes that must all hold."""
Effects = Mapping[tuple[int, ...], Sequence[int]]
"""The nodes that an outcome makes true, by their condition."""


class Network:
    """Grows only. Edges are flat arrays, so that a copy is cheap and NumPy reads them in place."""

    def __init__(self) -> None:
        self.nodes: dict[Hashable, int] = {}
        self.levels = array("i", [STATE])
        """For each variable, `STATE`, or the stratum after which a gate's negation can be read."""
        self.rule_operators = array("i")
        self.body_rules, self.body_nodes = array("i"), array("i")
        self.head_rules, self.head_nodes = array("i"), array("i")
        self.operator_actions, self.operator_rules = array("i"), array("i")
        self.probabilities, self.costs = array("d"), array("d")
        self.action_rules = array("i")
        """For each action, the rule whose body is its precondition."""
        self.action_operators = array("i", [0])
        """Where each action's operators start, and where the last one's end."""

    def copy(self) -> Network:
        twin = object.__new__(Network)
        twin.__dict__ = {name: copy.copy(value) for name, value in vars(self).items()}
        return twin

    def variable(self, level: int = STATE) -> int:
        """The true node of a new variable."""
        self.levels.append(level)
        return 2 * len(self.levels) - 2

    def fact(self, key: Hashable) -> int:
        """The true node of a fact of the state."""
        node = self.nodes.get(key)
        if node is None:
            node = self.nodes[key] = self.variable()
        return node

    def rule(self, body: Body, heads: Sequence[int], operator: int = NO_OPERATOR) -> int:
        rule = len(self.rule_operators)
        self.rule_operators.append(operator)
        self.require(rule, body or (TRUE,))
        self.produce(rule, heads)
        return rule

    def require(self, rule: int, nodes: Body) -> None:
        self.body_rules.extend([rule] * len(nodes))
        self.body_nodes.extend(nodes)

    def produce(self, rule: int, nodes: Sequence[int]) -> None:
        self.head_rules.extend([rule] * len(nodes))
        self.head_nodes.extend(nodes)

    def any_of(self, bodies: Iterable[Body]) -> Body | None:
        """A body that holds when one of `bodies` does, or None if there are none. Equal gates are shared."""
        terms = tuple(dict.fromkeys(map(tuple, bodies)))
        if () in terms:
            return ()
        if len(terms) <= 1:
            return terms[0] if terms else None
        if (gate := self.nodes.get(terms)) is None:
            gate = self.nodes[terms] = self.variable(0)
            for term in terms:
                self.rule(term, (gate,))
        return (gate,)

    def action(self, precondition: Body, outcomes: Sequence[tuple[float, float, Effects]]) -> None:
        """Each outcome is a probability, a cost and effects."""
        self.action_rules.append(len(self.rule_operators))
        if len(outcomes) > 1 or any(outcomes[0][2]):
            gate = self.variable(0)
            self.rule(precondition, (gate,))
            precondition = (gate,)
        for probability, cost, effects in outcomes:
            operator = len(self.costs)
            self.probabilities.append(probability)
            self.costs.append(cost)
            self.operator_actions.append(len(self.action_rules) - 1)
            self.operator_rules.append(self.rule(precondition, effects.get((), ()), operator))
            for condition, heads in effects.items():
                if condition:
                    self.rule((*precondition, *condition), heads, operator)
        self.action_operators.append(len(self.costs))

    def operators(self, action: int) -> range:
        return range(self.action_operators[action], self.action_operators[action + 1])
