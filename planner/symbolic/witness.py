"""Evaluates a formula by finding a witness: a set of basic literals that together make it true, or false.

One evaluation serves every question, by the price put on each literal. If only what is known can be bought, there
is a witness exactly when the formula is known to hold. If anything can, the cheapest witness shows what is lacking.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from planner.model.facts import Fact, Literal
from planner.model.pddl import (
    EQUALS,
    And,
    Atom,
    Domain,
    Effect,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Problem,
    atoms,
    objects_for,
)

Binding = Mapping[str, str]
Witness = dict[Literal, float]
"""Literals, in the formula's order, with their prices."""


def conjuncts(formula: Formula, value: bool = True) -> Iterator[tuple[Formula, bool]]:
    """The parts that must all have their value for `formula` to have `value`."""
    if isinstance(formula, Not):
        yield from conjuncts(formula.part, not value)
    elif isinstance(formula, And | Or) and isinstance(formula, And) == value:
        for part in formula.parts:
            yield from conjuncts(part, value)
    else:
        yield formula, value


def real_condition(effect: Effect) -> And:
    """An effect's condition, less any test that a fact to delete is true: it ends up false either way."""
    parts = [part if value else Not(part) for part, value in conjuncts(effect.condition)]
    return And(tuple(part for part in parts if effect.value or part != effect.atom))


class Universe:
    """A problem's objects by type, and what follows from the shape of its domain."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self.domain = domain
        self.problem = problem
        self.stratum = {name: index for index, names in enumerate(domain.strata) for name in names}
        self.recursive = {
            name
            for name, rules in domain.derived.items()
            for rule in rules
            for atom, _ in atoms(rule.body)
            if self.stratum.get(atom.predicate) == self.stratum[name]
        }
        self.changed = {
            effect.atom.predicate
            for action in domain.actions.values()
            for outcome in action.outcomes
            for effect in outcome.effects
        }
        self._objects: dict[tuple[str, ...], dict[str, None]] = {}

    def objects(self, parameter: Parameter) -> dict[str, None]:
        """An ordered set."""
        if parameter.types not in self._objects:
            self._objects[parameter.types] = dict.fromkeys(objects_for(parameter, self.domain, self.problem))
        return self._objects[parameter.types]

    def fits(self, parameters: Sequence[Parameter], args: Sequence[str]) -> bool:
        return len(args) == len(parameters) and all(
            arg in self.objects(parameter) for parameter, arg in zip(parameters, args, strict=True)
        )

    def tuples(self, parameters: Sequence[Parameter]) -> Iterator[tuple[str, ...]]:
        return itertools.product(*map(self.objects, parameters))

    def bindings(self, parameters: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
        return ({**outer, **bind(parameters, args)} for args in self.tuples(parameters))

    def definitions(self, fact: Fact) -> list[tuple[Formula, Binding]]:
        """The bodies of the rules that can derive a fact."""
        rules = self.domain.derived[fact.predicate]
        return [
            (rule.body, bind(rule.parameters, fact.args)) for rule in rules if self.fits(rule.parameters, fact.args)
        ]

    def parts(self, formula: Formula, binding: Binding) -> Iterable[tuple[Formula, Binding]]:
        """What a connective joins, or the instances of a quantifier."""
        if isinstance(formula, And | Or):
            return ((part, binding) for part in formula.parts)
        if isinstance(formula, Atom):
            return ()
        if isinstance(formula, Not):
            return [(formula.part, binding)]
        return ((formula.part, inner) for inner in self.bindings(formula.parameters, binding))


def bind(parameters: Sequence[Parameter], args: Sequence[str]) -> dict[str, str]:
    return {parameter.name: arg for parameter, arg in zip(parameters, args, strict=True)}


def total(witness: Witness | None) -> float:
    return math.inf if witness is None else sum(witness.values())


def priced(witness: Witness) -> tuple[Literal, ...]:
    """The literals of a witness that are not free."""
    return tuple(literal for literal, price in witness.items() if price)


class Prover:
    """Finds cheap witnesses. `price` is infinite for a literal that may not be used.

    An equality that holds needs no literal. One that fails is a literal over `EQUALS`, at the price `absurd`.
    """

    def __init__(self, universe: Universe, price: Callable[[Literal], float], absurd: float = math.inf) -> None:
        self._universe = universe
        self._price = price
        self._absurd = absurd
        self._derived: dict[Literal, Witness | None] = {}
        self._unsettled: dict[int, list[Literal]] = {}

    def witness(self, formula: Formula, binding: Binding, value: bool = True) -> Witness | None:
        if isinstance(formula, Not):
            return self.witness(formula.part, binding, not value)
        if not isinstance(formula, Atom):
            return self._join(self._universe.parts(formula, binding), value, isinstance(formula, Or | Exists) == value)
        literal = Literal(formula.bound(binding), value)
        if formula.predicate in self._universe.stratum:
            return self._derive(literal)
        if formula.predicate != EQUALS:
            price = self._price(literal)
        elif (literal.fact.args[0] == literal.fact.args[1]) == value:
            return {}
        else:
            price = self._absurd
        return {literal: price} if price < math.inf else None

    def _join(self, parts: Iterable[tuple[Formula, Binding]], value: bool, one_will_do: bool) -> Witness | None:
        best: Witness | None = None if one_will_do else {}
        for part, binding in parts:
            found = self.witness(part, binding, value)
            if one_will_do:
                best = min(best, found, key=total)
                if total(best) == 0:
                    break
            elif found is None or best is None:
                return None
            else:
                best |= found
        return best

    def _derive(self, literal: Literal) -> Witness | None:
        """A derived fact starts as false, and its stratum is swept until no witness changes."""
        if literal in self._derived:
            return self._derived[literal]
        self._derived[literal] = None if literal.value else {}
        stratum = self._universe.stratum[literal.fact.predicate]
        if stratum in self._unsettled:
            self._unsettled[stratum].append(literal)
            return self._derived[literal]
        members = self._unsettled[stratum] = [literal]
        changed = sum(map(self._improve, members))  # The list grows as it is walked.
        while changed and literal.fact.predicate in self._universe.recursive:
            known = len(members)
            changed = sum(map(self._improve, reversed(members))) + len(members) - known
        del self._unsettled[stratum]
        return self._derived[literal]

    def _improve(self, literal: Literal) -> bool:
        old = self._derived[literal]
        new = self._join(self._universe.definitions(literal.fact), literal.value, literal.value)
        if literal.value:
            new = min(old, new, key=total)
        elif old is None or new is None:
            new = None
        else:
            new = old | new  # Witnesses against a fact only grow, so that the sweeps end.
        self._derived[literal] = new
        return new != old
