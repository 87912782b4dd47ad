"""A task set up for one goal and one set of unknown facts.

The kernels know only true and false. So an unknown fact starts as false, and a plan opens with a prelude: steps that
flip facts, then one that starts the real actions. That makes assumptions consistent, and lets the heuristic choose
them. The same prelude, with flips as the only cost, finds the smallest change that gives a plan.
"""

from array import array
from collections.abc import Sequence

import numpy as np

from planner.model.facts import Action, Fact, Literal
from planner.model.pddl import Formula
from planner.symbolic.allowance import Allowance
from planner.symbolic.conditions import Conditions, Mode
from planner.symbolic.grounding import Grounding, within_limits
from planner.symbolic.linking import link
from planner.symbolic.logic import Logic
from planner.symbolic.network import FALSE, Network
from planner.symbolic.results import Status, SymbolicResult
from planner.symbolic.searching import Searcher


class Query:
    """Takes `network` for its own. With `surely`, the goal may use an unknown fact only once a step has set it."""

    def __init__(
        self,
        logic: Logic,
        grounding: Grounding,
        network: Network,
        goal: Formula | None,
        unknown: frozenset[Fact],
        every_outcome: bool,
        surely: bool,
        flips: Sequence[Literal] | None,
    ) -> None:
        self.logic, self.unknown, self._goal = logic, unknown, goal or logic.problem.goal
        self._actions, self._fixed = grounding.action_list, grounding.fixed
        conditions = Conditions(logic.universe, grounding.static, network, unknown)
        with within_limits(logic.problem.file, 0, "the goal"):
            body = conditions.compile(self._goal, (), True, Mode.SURELY if unknown and surely else Mode.PLAIN)(())
            conditions.finish()
        for fact, settled in conditions.settled.items():
            for rule in np.array(network.head_rules)[np.array(network.head_nodes) & ~1 == network.fact(fact)]:
                network.produce(rule, (settled,))
        if flips is not None:
            network.costs = array("d", [0.0]) * len(network.costs)
        self._prelude = [
            literal for literal in (*map(Literal, sorted(unknown)), *(flips or ())) if literal.fact in network.nodes
        ]
        if self._prelude:
            self._add_prelude(network)
        self.linked = link(
            network, (FALSE,) if body is None else body, every_outcome=every_outcome, least_cost=flips is None
        )
        self.searcher = Searcher(self.linked.program)

    def _add_prelude(self, network: Network) -> None:
        started = network.variable()
        for rule in network.action_rules:
            network.require(rule, (started,))
        for fact, value in self._prelude:
            node = network.fact(fact) + (not value)
            network.action((started + 1, node ^ 1), [(1.0, float(fact not in self.unknown), {(): [node]})])
        network.action((started + 1,), [(1.0, 0.0, {(): [started]})])

    def encode(self, true: frozenset[Fact]) -> np.ndarray:
        return self.linked.encode(true - self._fixed)

    def meaning(self, operator: int) -> Action | Literal | None:
        """The action of one of the program's operators, or the flip, or None for the end of the prelude."""
        action = self.linked.network.operator_actions[self.linked.operators[operator]]
        if action < len(self._actions):
            return self._actions[action]
        flip = action - len(self._actions)
        return self._prelude[flip] if flip < len(self._prelude) else None

    def may_have_plan(self, true: frozenset[Fact], allowance: Allowance) -> bool:
        return self.searcher.find(self.encode(true), allowance)[0] is not Status.IMPOSSIBLE

    def search(self, true: frozenset[Fact], allowance: Allowance, polish: int) -> SymbolicResult:
        network = self.linked.network
        status, plan = self.searcher.find(self.encode(true), allowance, polish=polish)
        if status is not Status.SOLVED:
            return SymbolicResult(status, expansions=allowance.expansions)
        actions, outcomes, cost = [], [], 0.0
        for operator in plan:
            number = self.linked.operators[operator]
            if (action := network.operator_actions[number]) < len(self._actions):
                actions.append(self._actions[action])
                outcomes.append(number - network.action_operators[action])
                cost += network.costs[number]
            elif isinstance(flip := self.meaning(operator), Literal):
                true |= {flip.fact}
        if any(outcomes):
            outcomes = self._distinct(actions, outcomes, true)
        assumed = self._assumed(actions, outcomes, true) if self.unknown else ((),) * len(actions)
        return SymbolicResult(status, tuple(actions), assumed, tuple(outcomes), cost, allowance.expansions)

    def fewest_flips(self, true: frozenset[Fact], allowance: Allowance) -> tuple[Literal, ...] | None:
        best, bound, start = None, np.inf, self.encode(true)
        while bound > 0:
            status, plan = self.searcher.find(start, allowance, bound=bound)
            if status is not Status.SOLVED:
                break
            flips = [flip for flip in map(self.meaning, plan) if isinstance(flip, Literal)]
            best = tuple(sorted(flip for flip in flips if flip.fact not in self.unknown))
            bound = len(best) - 0.5
        return best

    def _assumed(
        self, actions: list[Action], outcomes: list[int], true: frozenset[Fact]
    ) -> tuple[tuple[Literal, ...], ...]:
        assumed: list[list[Literal]] = [[] for _ in actions]
        for producer, literal, step in self.logic.links(
            actions, true, self._goal, assumed=self.unknown, outcomes=outcomes
        ):
            if producer is None and step is not None and literal.fact in self.unknown:
                assumed[step].append(literal)
        return tuple(map(tuple, assumed))

    def _distinct(self, actions: list[Action], outcomes: list[int], true: frozenset[Fact]) -> list[int]:
        """Numbers the schemas' outcomes as `Logic.outcomes` does, where those that do the same are one."""
        numbers = []
        for action, outcome in zip(actions, outcomes, strict=True):
            numbers.append([outcome in alike for _, alike in self.logic.grouped_outcomes(action, true)].index(True))
            true = self.logic.apply(action, true, numbers[-1])
        return numbers
