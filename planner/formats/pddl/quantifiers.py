"""Refuses quantifiers with too many instances to go through, as supervision does at each check of a condition."""

import functools
import math
from collections.abc import Iterator, Sequence

from planner.formats import limits
from planner.model.diagnostics import Diagnostic
from planner.model.pddl import And, Atom, Domain, Formula, Not, Or, Parameter, Problem, objects_for


class Quantifiers:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._objects = functools.cache(lambda types: len(objects_for(Parameter("", types), domain, problem)))

    def of_goal(self, goal: Formula) -> str:
        """What is wrong with it, or "" if nothing is."""
        return _excess(self._instances(goal), "the goal")

    def of_domain(self) -> Iterator[Diagnostic]:
        domain = self._domain
        for action in domain.actions.values():
            count = self._instances(action.precondition)
            count += sum(self._quantified(effect.parameters, effect.condition) for effect in action.effects)
            if excess := _excess(count, f"action '{action.name}'"):
                yield Diagnostic(domain.file, action.line, excess)
        for name, rules in domain.derived.items():
            for rule in rules:
                if excess := _excess(self._instances(rule.body), f"derived predicate '{name}'"):
                    yield Diagnostic(domain.file, rule.line, excess)

    def _instances(self, formula: Formula) -> int:
        match formula:
            case Atom():
                return 0
            case Not(part):
                return self._instances(part)
            case And(parts) | Or(parts):
                return sum(map(self._instances, parts))
        return self._quantified(formula.parameters, formula.part)

    def _quantified(self, parameters: Sequence[Parameter], part: Formula) -> int:
        return math.prod(self._objects(it.types) for it in parameters) * max(self._instances(part), 1)


def _excess(count: int, subject: str) -> str:
    if count <= limits.INSTANCES:
        return ""
    hint = "use narrower types or fewer variables"
    return f"{subject} has {count:,} instances of quantifiers, and the limit is {limits.INSTANCES:,}; {hint}"
