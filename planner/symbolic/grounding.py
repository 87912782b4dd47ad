"""Finds the actions that could ever apply, if nothing were deleted, and writes them into a network."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager

from planner.model.diagnostics import bad
from planner.model.facts import Action, Fact
from planner.model.pddl import TRUE, ActionSchema, Atom, Effect, OutcomeSchema
from planner.symbolic.conditions import Conditions
from planner.symbolic.joins import Join, Relation, Row, TooLarge, picker
from planner.symbolic.network import Effects, Network
from planner.symbolic.witness import Universe, conjuncts, real_condition

MAX_GROUND_ACTIONS = 200_000
MAX_FREE_FACTS = 500_000
MAX_LITERALS = 5_000_000

_AddEffects = Callable[[Row, dict[tuple[int, ...], list[int]]], None]


@contextmanager
def within_limits(file: str, line: int, subject: str) -> Iterator[None]:
    try:
        yield
    except TooLarge as excess:
        message = f"{subject} is too large to ground: it has {excess}; use narrower types or fewer objects"
        raise bad(file, message, line) from None


class Grounding:
    """Good for any state that `covers` accepts.

    Every well-typed fact of a `free` predicate is taken as possible, and so are `seeds`. Predicates that are free or
    `varying`, or that an action changes, are part of the state. All others are fixed as in the problem.
    """

    def __init__(
        self, universe: Universe, free: Set[str], varying: Set[str] = frozenset(), seeds: Set[Fact] = frozenset()
    ) -> None:
        self.universe, self.free, self._varying, self._seeds = universe, free, varying, seeds
        domain, problem = universe.domain, universe.problem
        self.relations = {name: Relation() for name in domain.predicates if name not in domain.derived}
        fluent = {*universe.changed, *free, *varying}
        self.static = {name: relation for name, relation in self.relations.items() if name not in fluent}
        self.fixed = frozenset(fact for fact in problem.init if fact.predicate in self.static)
        for predicate, args in sorted(problem.init | seeds):
            self.relations[predicate].add(args)
        for name in self.relations.keys() & free:
            self._allow_all(name)
        self.network = Network()
        self.conditions = Conditions(universe, self.static, self.network)
        self.actions: dict[Action, int] = {}
        self._explore()
        self.action_list = tuple(self.actions)
        self._possible = {
            (name, args) for name, relation in self.relations.items() if name in fluent for args in relation.rows
        }
        self._wider: Grounding | None = None

    def covers(self, true: Set[Fact], unknown: Set[Fact], free: Set[str]) -> bool:
        return free <= self.free and not self._surprises(true, unknown)

    def widened(self, true: Set[Fact], unknown: Set[Fact], free: Set[str]) -> Grounding:
        """A grounding that covers this state too."""
        widest = self._wider or self
        if not widest.covers(true, unknown, free):
            surprises = widest._surprises(true, unknown)
            varying = {*widest._varying, *(fact.predicate for fact in surprises)}
            widest = self._wider = Grounding(self.universe, widest.free | free, varying, widest._seeds | surprises)
        return widest

    def _surprises(self, true: Set[Fact], unknown: Set[Fact]) -> set[Fact]:
        odd = (self.fixed.symmetric_difference(true) | unknown) - self._possible
        return {fact for fact in odd if fact.predicate in self.relations}

    def _allow_all(self, name: str) -> None:
        predicate = self.universe.domain.predicates[name]
        with within_limits(self.universe.domain.file, predicate.line, f"predicate '{name}'"):
            if (count := math.prod(len(self.universe.objects(p)) for p in predicate.parameters)) > MAX_FREE_FACTS:
                raise TooLarge(f"{count:,} facts that can be set by hand, and the limit is {MAX_FREE_FACTS:,}")
        for args in self.universe.tuples(predicate.parameters):
            self.relations[name].add(args)

    def _explore(self) -> None:
        domain = self.universe.domain
        schemas = [_Schema(self, schema) for schema in domain.actions.values()]
        waiting = schemas
        while waiting:
            for schema in waiting:
                with within_limits(domain.file, schema.lifted.line, f"action '{schema.lifted.name}'"):
                    schema.ground_new()
                    self.conditions.finish()
            waiting = [schema for schema in schemas if schema.has_news()]


class _Schema:
    """Grounds one action schema, each time for only the rows that use a fact found since the last time."""

    def __init__(self, grounding: Grounding, lifted: ActionSchema) -> None:
        self._grounding, self.lifted = grounding, lifted
        self._columns = [parameter.name for parameter in lifted.parameters]
        self._patterns = [
            (part, grounding.relations[part.predicate])
            for part, value in conjuncts(lifted.precondition)
            if value and isinstance(part, Atom) and part.predicate in grounding.relations
        ]
        self._joins: dict[int | None, Join] = {}
        self._sizes: list[int] | None = None
        self._seen: set[Row] = set()
        self._precondition = grounding.conditions.compile(lifted.precondition, self._columns)
        self._outcomes = [
            (outcome.probability, self._cost(outcome), [self._effect(effect) for effect in outcome.effects])
            for outcome in lifted.outcomes
        ]

    def has_news(self) -> bool:
        return self._sizes != [len(relation.rows) for _, relation in self._patterns]

    def ground_new(self) -> None:
        grounding = self._grounding
        rows = [row for row in dict.fromkeys(self._new_rows()) if row not in self._seen]
        self._seen.update(rows)
        viable = []
        for row in rows:
            if (precondition := self._precondition(row)) is not None:
                viable.append((row, precondition))
                if len(grounding.actions) + len(viable) > MAX_GROUND_ACTIONS:
                    raise TooLarge(f"ground actions past the limit of {MAX_GROUND_ACTIONS:,} for the whole task")
        network = grounding.network
        for row, precondition in viable:
            costs = [cost(row) for _, cost, _ in self._outcomes]
            if math.inf not in costs:
                grounding.actions[Action(self.lifted.name, row)] = len(grounding.actions)
                outcomes = zip(self._outcomes, costs, strict=True)
                network.action(
                    precondition, [(chance, cost, _gather(adds, row)) for (chance, _, adds), cost in outcomes]
                )
            if len(network.body_nodes) + len(network.head_nodes) > MAX_LITERALS:
                raise TooLarge(f"conditions and effects past the limit of {MAX_LITERALS:,} for the whole task")

    def _new_rows(self) -> Iterable[Row]:
        old, self._sizes = self._sizes, [len(relation.rows) for _, relation in self._patterns]
        if not all(self._sizes):
            return []
        if old is None or not all(old):
            return self._join(None).rows()
        grown = [index for index, size in enumerate(self._sizes) if size > old[index]]
        return [row for index in grown for row in self._join(index).rows(since=old[index])]

    def _join(self, first: int | None) -> Join:
        if first not in self._joins:
            self._joins[first] = Join(self._grounding.universe, (), self.lifted.parameters, self._patterns, first)
        return self._joins[first]

    def _cost(self, outcome: OutcomeSchema) -> Callable[[Row], float]:
        """Infinite where the problem gives a cost function no value, since PDDL then forbids the action."""
        problem = self._grounding.universe.problem
        if not problem.minimize_cost:
            return lambda row: 1.0
        fixed = sum(cost for cost in outcome.costs if not isinstance(cost, Atom))
        terms = [(cost.predicate, picker(cost.args, self._columns)) for cost in outcome.costs if isinstance(cost, Atom)]
        return lambda row: fixed + sum(problem.values.get(Fact(name, args(row)), math.inf) for name, args in terms)

    def _effect(self, effect: Effect) -> _AddEffects:
        grounding, predicate, value = self._grounding, effect.atom.predicate, effect.value
        columns = [*self._columns, *(parameter.name for parameter in effect.parameters)]
        pick, fact, reach = (
            picker(effect.atom.args, columns),
            grounding.network.fact,
            grounding.relations[predicate].add,
        )

        def head(row: Row) -> int:
            args = pick(row)
            if value:
                reach(args)
            return fact((predicate, args)) + (not value)

        if not effect.parameters and effect.condition == TRUE:
            return lambda row, effects: effects[()].append(head(row))
        formula = real_condition(effect)
        instances = grounding.conditions.instances(effect.parameters, self._columns, formula, True)
        condition = grounding.conditions.compile(formula, columns)

        def add(outer: Row, effects: dict[tuple[int, ...], list[int]]) -> None:
            for row in instances(outer):
                if (body := condition(row)) is not None:
                    effects.setdefault(tuple(body), []).append(head(row))

        return add


def _gather(adders: Sequence[_AddEffects], row: Row) -> Effects:
    effects: dict[tuple[int, ...], list[int]] = {(): []}
    for add in adders:
        add(row, effects)
    always = set(effects[()])
    effects[()] = [node for node in effects[()] if not (node & 1 and node - 1 in always)]
    return effects
