"""The `predicates` and `observers` sections: how the truth of each fact is found."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from pydantic import model_validator

from planner.formats import limits
from planner.formats.place import Place
from planner.formats.project.folders import checked_function
from planner.formats.project.names import Names, Role
from planner.formats.report import quoted
from planner.formats.sections import Fraction, Nothing, OneOf, Positive, Section, Text
from planner.model.observers import FromDriver, FromFunction, FromOperator, Observer
from planner.model.pddl import Predicate
from planner.model.spatial import Empty, Holding, Near, On, Spatial, Travelled

SIGNATURES: dict[type, tuple[tuple[Role, ...], ...]] = {
    Holding: ((Role.ARM, Role.OBJECT), (Role.OBJECT,)),
    Empty: ((Role.ARM,), ()),
    On: ((Role.OBJECT, Role.OBJECT),),
    Travelled: ((Role.OBJECT,),),
    Near: ((Role.OBJECT,),),
}
OBSERVERS: dict[str, Observer] = {"driver": FromDriver(), "operator": FromOperator()}


class OnSection(Section):
    tolerance: Positive = On.tolerance


class NearSection(Section):
    within: Positive = Near.within


class TravelledSection(Section):
    """Fractions of the joint's travel."""

    at_least: Fraction = -math.inf
    at_most: Fraction = math.inf

    @model_validator(mode="after")
    def _some_range(self) -> Self:
        if not self.model_fields_set or self.at_least > self.at_most:
            raise ValueError("give at_least, at_most, or both with at_least the smaller")
        return self


class PredicateSection(OneOf):
    """The geometry that decides a predicate; or `given`, for one that only describes the task."""

    words: ClassVar[dict[str, dict[str, Any]]] = {w: {w: {}} for w in ("holding", "empty", "on", "near", "given")}
    holding: Nothing | None = None
    empty: Nothing | None = None
    on: OnSection | None = None
    travelled: TravelledSection | None = None
    near: NearSection | None = None
    given: Nothing | None = None

    def rule(self) -> Spatial | None:
        if self.on:
            return On(self.on.tolerance)
        if self.travelled:
            return Travelled(self.travelled.at_least, self.travelled.at_most)
        if self.near:
            return Near(self.near.within)
        return Holding() if self.holding else Empty() if self.empty else None


@dataclass
class Predicates:
    spatial: dict[str, Spatial] = field(default_factory=dict)
    observers: dict[str, Observer] = field(default_factory=dict)
    given: set[str] = field(default_factory=set)


def read_predicates(rules: Place, observers: Place, names: Names) -> Predicates:
    found, declared = Predicates(), dict(rules.entries())
    for name, at in declared.items():
        predicate, section = _basic(name, at, names), at.parse(PredicateSection, {})
        if predicate and section and (rule := section.rule()):
            found.spatial[name] = rule
            _check_rule(predicate, rule, at, names)
        elif predicate and section:
            found.given.add(name)
    for name, at in observers.entries():
        if name in declared:
            at.error(f"this is already under 'predicates', on line {declared[name].line}; keep one of the two")
        source: str | None = at.parse(Text)
        if _basic(name, at, names) and source:
            if source not in OBSERVERS and not (":" in source or source.endswith(".py") or _is_entry_point(source)):
                at.error(f"expected driver, operator, file.py:function or an entry point, not {quoted(source)}")
            found.observers[name] = OBSERVERS.get(source) or FromFunction(checked_function(source, at))
    if domain := names.domain:
        for name in domain.predicates:
            if name not in domain.derived and name not in declared:
                found.observers.setdefault(name, FromOperator())
    return found


def _is_entry_point(name: str) -> bool:
    from importlib.metadata import entry_points

    return bool(entry_points(group="tasp.plugins", name=name))


def _basic(name: str, at: Place, names: Names) -> Predicate | None:
    if names.domain is None or not at.known(name, names.domain.predicates, "predicate"):
        return None
    if name in names.domain.derived:
        at.error("the domain derives this predicate from others, so leave it out here")
        return None
    return names.domain.predicates[name]


def _check_rule(predicate: Predicate, rule: Spatial, at: Place, names: Names) -> None:
    signatures, parameters = SIGNATURES[type(rule)], predicate.parameters
    roles = next((roles for roles in signatures if len(roles) == len(parameters)), None)
    if roles is None:
        forms = " or ".join(f"({' '.join(role.name.lower() for role in roles)})" for roles in signatures)
        at.error(f"this rule takes {forms}, but the domain gives {quoted(predicate.name)} {len(parameters)} parameters")
        return
    for parameter, role in zip(parameters, roles, strict=True):
        names.check_parameter(parameter, role, at)
    if math.prod(len(names.arguments(parameter)) for parameter in parameters) > limits.SPATIAL_FACTS:
        at.error(f"this has more than {limits.SPATIAL_FACTS:,} facts, which is the limit; narrow its types")
    if isinstance(rule, Near) and names.robot and names.robot.base is None:
        at.error("near is measured from a mobile base, and the robot has no 'base'")
    if isinstance(rule, On | Travelled):
        key, last = "surface" if isinstance(rule, On) else "joint", parameters[-1]
        lacking = names.lacking(last.name, [last], lambda thing: getattr(thing, key))
        if lacking and len(lacking) == len(names.arguments(last)):
            at.warn(f"this is never true, since no object that fits ({last}) has a '{key}'")
