"""Says why a goal cannot be reached, by following what it lacks back through the skills that could give it."""

import functools
import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence, Set

from planner.model.facts import Action, Fact, Literal
from planner.model.pddl import EQUALS, And, Formula
from planner.symbolic.logic import NEVER, Logic
from planner.symbolic.results import Cause, Obstacle
from planner.symbolic.witness import Binding, Prover, Witness, real_condition, total

Achievable = Callable[[Sequence[Literal], bool], bool]
"""Whether a plan may make these literals hold together. If the flag is set, none may be merely assumed."""

_MAX_PRODUCERS = 2_000
_MAX_PROBES = 500

# How far-fetched it is to blame a literal: one that skills or the operator change, a fixed one, a false equality.
_CHANGING, _FIXED, _ABSURD = 1.0, 20.0, 1e4


def find_obstacle(
    logic: Logic, true: Set[Fact], unknown: Set[Fact], goal: Formula, free: Set[str], achievable: Achievable
) -> Obstacle:
    """Tries the likeliest ways to the goal first, and stops at the first root cause."""
    probes = itertools.count()

    @functools.cache
    def price(literal: Literal, surely: bool) -> float:
        fact = literal.fact
        if not surely if fact in unknown else (fact in true) == literal.value:
            return 0
        if fact.predicate not in logic.universe.changed:
            return _CHANGING if fact.predicate in free or fact in unknown else _FIXED
        return 0 if next(probes) < _MAX_PROBES and achievable([literal], surely) else _CHANGING

    for_goal, for_step = (Prover(logic.universe, functools.partial(price, surely=s), _ABSURD) for s in (True, False))
    order = itertools.count()
    waiting: list[tuple[float, int, tuple[Action, ...], Literal, Witness]] = []
    if (needs := for_goal.witness(goal, {})) is None:
        return Obstacle(Cause.NO_PRODUCER, (NEVER,))
    waiting.append((0, next(order), (), NEVER, needs))
    seen: set[Literal] = set()
    circular = None
    while waiting:
        distance, _, chain, purpose, needs = heapq.heappop(waiting)
        lacking = [literal for literal, cost in needs.items() if cost]
        if not lacking:
            if conflict := _conflict(list(needs), achievable, surely=not chain):
                return Obstacle(Cause.CONFLICT, conflict, chain)
            if not chain:
                return Obstacle(Cause.CONFLICT, tuple(needs) or (NEVER,))
            return Obstacle(Cause.RULED_OUT, (purpose,), chain)
        for literal in lacking:
            if literal in seen:
                continue
            ways = list(itertools.islice(_producers(logic, literal), _MAX_PRODUCERS))
            witnesses = [(action, w) for action, *way in ways if (w := for_step.witness(*way)) is not None]
            witnesses = [(action, witness) for action, witness in witnesses if total(witness) < _ABSURD]
            if not witnesses:
                return Obstacle(Cause.UNKNOWN if literal.fact in unknown else Cause.NO_PRODUCER, (literal,), chain)
            seen.add(literal)
            circular = Obstacle(Cause.CIRCULAR, (literal,), chain)
            for action, witness in witnesses:
                if literal not in witness or not witness[literal]:
                    heapq.heappush(
                        waiting, (distance + total(witness), next(order), (*chain, action), literal, witness)
                    )
    assert circular is not None  # The goal lacked something, and that had producers.
    return circular


def _producers(logic: Logic, literal: Literal) -> Iterator[tuple[Action, Formula, Binding]]:
    """The actions that have a literal as an effect, each with all that it needs to have that effect."""
    if literal.fact.predicate == EQUALS:
        return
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


def _conflict(literals: list[Literal], achievable: Achievable, surely: bool) -> tuple[Literal, ...]:
    """Some of the literals that cannot hold together, with none to spare; empty if they all can."""
    if achievable(literals, surely):
        return ()
    for literal in list(literals):
        if not achievable(rest := [other for other in literals if other != literal], surely):
            literals = rest
    return tuple(literals)
