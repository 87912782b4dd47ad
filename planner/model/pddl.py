"""A PDDL domain and problem. Names are lower case, variables start with "?", and str() of a formula is PDDL."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from planner.model.facts import Fact, Literal

ROOT_TYPE = "object"
EQUALS = "="


def _form(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"


@dataclass(frozen=True)
class Parameter:
    """A variable, such as "?obj", that stands for an object of any one of `types`."""

    name: str
    types: tuple[str, ...] = (ROOT_TYPE,)

    def __str__(self) -> str:
        return f"{self.name} - {self.types[0] if len(self.types) == 1 else _form('either', *self.types)}"


@dataclass(frozen=True)
class Atom:
    """A predicate, `EQUALS` or a cost function, applied to variables and objects."""

    predicate: str
    args: tuple[str, ...] = ()

    def bound(self, binding: Mapping[str, str]) -> Fact:
        return Fact(self.predicate, tuple([binding.get(arg, arg) for arg in self.args]))

    def __str__(self) -> str:
        return _form(self.predicate, *self.args)


@dataclass(frozen=True)
class Not:
    part: Formula

    def __str__(self) -> str:
        return _form("not", self.part)


@dataclass(frozen=True)
class And:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form("and", *self.parts)


@dataclass(frozen=True)
class Or:
    """A disjunction. `(imply a b)` is read as `(or (not a) b)`."""

    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form("or", *self.parts)


@dataclass(frozen=True)
class Exists:
    parameters: tuple[Parameter, ...]
    part: Formula

    def __str__(self) -> str:
        return _form("exists", _form(*self.parameters), self.part)


@dataclass(frozen=True)
class ForAll:
    parameters: tuple[Parameter, ...]
    part: Formula

    def __str__(self) -> str:
        return _form("forall", _form(*self.parameters), self.part)


Formula = Atom | Not | And | Or | Exists | ForAll
TRUE = And()


def conjunction(literals: Iterable[Literal]) -> Formula:
    """The formula that says that all of `literals` hold."""
    return And(tuple(Atom(*fact) if value else Not(Atom(*fact)) for fact, value in literals))


def atoms(formula: Formula, value: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Every atom of a formula, and whether it stands under an even number of negations."""
    if isinstance(formula, Atom):
        yield formula, value
    elif isinstance(formula, And | Or):
        for part in formula.parts:
            yield from atoms(part, value)
    else:
        yield from atoms(formula.part, value != isinstance(formula, Not))


def substituted(formula: Formula, binding: Mapping[str, str]) -> Formula:
    """With objects in place of the free variables that the binding has."""
    match formula:
        case Atom():
            return Atom(*formula.bound(binding))
        case Not(part):
            return Not(substituted(part, binding))
        case And(parts) | Or(parts):
            return type(formula)(tuple(substituted(part, binding) for part in parts))
    free = {name: value for name, value in binding.items() if name not in {it.name for it in formula.parameters}}
    return replace(formula, part=substituted(formula.part, free))


@dataclass(frozen=True)
class Effect:
    """For all `parameters`, when `condition` held before the action, `atom` takes `value`. Adding wins."""

    atom: Atom
    value: bool = True
    condition: Formula = TRUE
    parameters: tuple[Parameter, ...] = ()


@dataclass(frozen=True)
class OutcomeSchema:
    """One way that an action can end. Its cost is the sum of `costs`: numbers, and values of cost functions."""

    probability: float = 1.0
    effects: tuple[Effect, ...] = ()
    costs: tuple[float | Atom, ...] = ()


@dataclass(frozen=True)
class Predicate:
    """The signature of a predicate or of a cost function."""

    name: str
    parameters: tuple[Parameter, ...] = ()
    line: int = 0


@dataclass(frozen=True)
class ActionSchema:
    """`outcomes` come likeliest first and their probabilities sum to 1; a deterministic action has one."""

    name: str
    parameters: tuple[Parameter, ...]
    precondition: Formula
    outcomes: tuple[OutcomeSchema, ...]
    line: int = 0

    @property
    def effects(self) -> tuple[Effect, ...]:
        """The effects of all the outcomes."""
        return tuple(dict.fromkeys(effect for outcome in self.outcomes for effect in outcome.effects))


@dataclass(frozen=True)
class Rule:
    """A derived predicate holds wherever the `body` of one of its rules does."""

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Formula
    line: int = 0


@dataclass(frozen=True)
class Domain:
    """`types` maps each type to its parents, and `constants` each constant to its types.

    `predicates` has the derived ones too. `derived` gives their rules, and `strata` the order in which to work
    them out: a rule negates only predicates of earlier strata.
    """

    name: str
    types: Mapping[str, tuple[str, ...]]
    constants: Mapping[str, tuple[str, ...]]
    predicates: Mapping[str, Predicate]
    actions: Mapping[str, ActionSchema]
    derived: Mapping[str, tuple[Rule, ...]] = field(default_factory=dict)
    strata: tuple[tuple[str, ...], ...] = ()
    functions: Mapping[str, Predicate] = field(default_factory=dict)
    file: str = "domain.pddl"

    @property
    def has_chance(self) -> bool:
        return any(len(action.outcomes) > 1 for action in self.actions.values())

    def supertypes(self, types: Iterable[str]) -> frozenset[str]:
        """These types and all that lie above them."""
        found, waiting = {ROOT_TYPE}, list(types)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting.extend(self.types.get(name, ()))
        return frozenset(found)


@dataclass(frozen=True)
class Problem:
    """`objects` maps each object to its types, and leaves out the domain's constants.

    `values` are those of the cost functions. Unless `minimize_cost` is set, by a `:metric`, each step costs 1.
    A fact that is in neither `init` nor `unknown` is false at the start.
    """

    name: str
    objects: Mapping[str, tuple[str, ...]]
    init: frozenset[Fact]
    goal: Formula
    values: Mapping[Fact, float] = field(default_factory=dict)
    minimize_cost: bool = False
    file: str = "problem.pddl"
    unknown: frozenset[Fact] = frozenset()


def all_objects(domain: Domain, problem: Problem) -> dict[str, tuple[str, ...]]:
    """Constants, then objects, each with its types."""
    return {**domain.constants, **problem.objects}


def objects_for(parameter: Parameter, domain: Domain, problem: Problem) -> tuple[str, ...]:
    """The constants and objects that fit a parameter, in the order of their declaration."""
    objects = all_objects(domain, problem)
    fitting = {types for types in set(objects.values()) if not domain.supertypes(types).isdisjoint(parameter.types)}
    return tuple(name for name, types in objects.items() if types in fitting)


def groundings(parameters: Iterable[Parameter], domain: Domain, problem: Problem) -> Iterator[tuple[str, ...]]:
    """Every well-typed choice of arguments."""
    return itertools.product(*(objects_for(parameter, domain, problem) for parameter in parameters))
