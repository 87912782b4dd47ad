"""Says why a goal cannot be reached, by following what it lacks back through the skills that could give it."""

import functools
import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence, Set

from planner.model.facts import Action, Fact, Literal
from planner.model.pddl import And, Atom, Formula, Or, conjunction
from planner.symbolic.extension import Extension
from planner.symbolic.logic import NEVER, Logic
from planner.symbolic.results import Cause, Obstacle
from planner.symbolic.witness import Binding, Prover, Witness, priced, real_condition, total

Achievable = Callable[[Sequence[Literal], bool], bool]
"""Whether a plan may make these literals hold together. If the flag is set, none may be merely assumed."""

_MAX_PRODUCERS = 2_000
_MAX_PROBES = 500

# How far-fetched it is to blame a literal: one that skills or the operator change, a fixed one, a false equality.
_CHANGING, _FIXED, _ABSURD = 1.0, 20.0, 1e4


class Inquiry:
    def __init__(
        self,
        logic: Logic,
        true: Set[Fact],
        unknown: Set[Fact],
        free: Set[str],
        extensions: Sequence[Extension],
        achievable: Achievable,
    ) -> None:
        self._logic, self._true, self._unknown, self._free = logic, true, unknown, free
        self._extensions, self._achievable = extensions, achievable
        self._probes = 0
        self._for_goal, self._for_step = (
            Prover(logic.universe, functools.cache(functools.partial(self._price, surely=surely)), _ABSURD)
            for surely in (True, False)
        )

    def obstacle(self, goal: Formula) -> Obstacle:
        """Tries the likeliest ways to the goal first, and stops at the first root cause."""
        found = Obstacle(Cause.NEVER, ())
        order, seen = itertools.count(), set()
        waiting: list[tuple[float, int, tuple[Action, ...], Literal, Witness]] = []
        if (needs := self._for_goal.witness(goal, {})) is not None:
            waiting.append((0, next(order), (), NEVER, needs))
        while waiting:
            distance, _, chain, purpose, needs = heapq.heappop(waiting)
            if not (lacking := priced(needs)):
                conflict = _conflict(list(needs), self._achievable, surely=not chain)
                if conflict or not chain:
                    return Obstacle(Cause.CONFLICT, conflict or tuple(needs), chain)
                if costs := _unvalued_costs(self._logic, chain[-1]):
                    return Obstacle(Cause.NO_COST, costs, chain)
                found = Obstacle(Cause.RULED_OUT, (purpose,), chain)
                lacking = priced(self._for_step.witness(self._added_condition(chain[-1]), {}) or {})
                if not lacking or not all(map(self._ways, lacking)):
                    return found
            for literal in lacking:
                if literal in seen:
                    continue
                seen.add(literal)
                if not (ways := self._ways(literal)):
                    cause = Cause.UNKNOWN if literal.fact in self._unknown else Cause.NO_PRODUCER
                    return Obstacle(cause, (literal,), chain)
                if found.cause is not Cause.RULED_OUT:
                    found = Obstacle(Cause.CIRCULAR, (literal,), chain)
                for action, needs in ways:
                    if not needs.get(literal):
                        heapq.heappush(
                            waiting, (distance + total(needs), next(order), (*chain, action), literal, needs)
                        )
        return found

    def _price(self, literal: Literal, surely: bool) -> float:
        """Nothing, for a literal that some plan can make hold."""
        fact = literal.fact
        if not surely if fact in self._unknown else (fact in self._true) == literal.value:
            return 0
        if fact.predicate in self._logic.domain.predicates and fact.predicate not in self._logic.universe.changed:
            return _CHANGING if fact.predicate in self._free or fact in self._unknown else _FIXED
        self._probes += 1
        return 0 if self._probes <= _MAX_PROBES and self._achievable([literal], surely) else _CHANGING

    def _ways(self, literal: Literal) -> list[tuple[Action, Witness]]:
        """The actions that give a literal, each with what the domain asks of it."""
        producers = list(itertools.islice(_producers(self._logic, literal), _MAX_PRODUCERS))
        for extension in self._extensions:
            producers += [
                (by, *self._logic.condition(by)) for by, gives in extension.effects.items() if literal in gives
            ]
        ways = [(action, self._for_step.witness(formula, binding)) for action, formula, binding in producers]
        return [(action, needs) for action, needs in ways if needs is not None and total(needs) < _ABSURD]

    def _added_condition(self, action: Action) -> Formula:
        dnfs = [dnf for extension in self._extensions for dnf in extension.conditions.get(action, ())]
        return And(tuple(Or(tuple(map(conjunction, dnf))) for dnf in dnfs))


def _producers(logic: Logic, literal: Literal) -> Iterator[tuple[Action, Formula, Binding]]:
    """The actions that have a literal as an effect, each with all that it needs to have that effect."""
    for schema in logic.domain.actions.values():
        for effect in schema.effects:
            if (effect.atom.predicate, effect.value) != (literal.fact.predicate, literal.value):
                continue
            parameters = (*schema.parameters, *effect.parameters)
            pairs = zip(effect.atom.args, literal.fact.args, strict=True)
            fixed = {term: name for term, name in pairs if term.startswith("?")}
            named = [parameter for parameter in parameters if parameter.name in fixed]
            if effect.atom.bound(fixed) == literal.fact and logic.universe.fits(named, [fixed[p.name] for p in named]):
                needs = And((schema.precondition, real_condition(effect)))
                for binding in logic.universe.bindings([p for p in parameters if p.name not in fixed], fixed):
                    yield Action(schema.name, tuple(binding[p.name] for p in schema.parameters)), needs, binding


def _unvalued_costs(logic: Logic, action: Action) -> tuple[Literal, ...]:
    outcomes = logic.domain.actions[action.skill].outcomes if logic.problem.minimize_cost else ()
    binding = logic.condition(action)[1]
    costs = {cost.bound(binding) for outcome in outcomes for cost in outcome.costs if isinstance(cost, Atom)}
    return tuple(map(Literal, sorted(costs - logic.problem.values.keys())))


def _conflict(literals: list[Literal], achievable: Achievable, surely: bool) -> tuple[Literal, ...]:
    """Some of the literals that cannot hold together, with none to spare; empty if they all can."""
    if achievable(literals, surely):
        return ()
    for literal in list(literals):
        if not achievable(rest := [other for other in literals if other != literal], surely):
            literals = rest
    return tuple(literals)
