"""Bookkeeping facts laid over a ground task, with the effects that set them and the conditions that read them."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planner.model.facts import Action, Fact, Literal
from planner.symbolic.grounding import Grounding
from planner.symbolic.network import FALSE, Network

Dnf = Sequence[Sequence[Literal]]
"""Any of the terms; all of a term's literals."""


class Extension(NamedTuple):
    true: frozenset[Fact]
    effects: Mapping[Action, Sequence[Literal]]
    conditions: Mapping[Action, Sequence[Dnf]]

    def applied_to(self, network: Network, grounding: Grounding) -> Network:
        """A copy of `network` with the additions. Actions that can never apply were not ground, and are skipped."""
        network, numbers = network.copy(), grounding.actions

        @functools.cache
        def node(literal: Literal) -> int:
            if literal.fact.predicate in grounding.universe.domain.predicates:
                raise ValueError(f"{literal.fact} belongs to the domain, so it cannot be a bookkeeping fact")
            return network.fact(literal.fact) + (not literal.value)

        for action, literals in self.effects.items():
            for operator in network.operators(numbers[action]) if action in numbers else ():
                network.produce(network.operator_rules[operator], list(map(node, literals)))
        for action, dnfs in self.conditions.items():
            for dnf in dnfs if action in numbers else ():
                body = network.any_of([tuple(map(node, term)) for term in dnf])
                network.require(network.action_rules[numbers[action]], (FALSE,) if body is None else body)
        return network
