"""What actions need and do, straight from the lifted model. A fact is true, unknown, or else false."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from planner.model.facts import Action, Fact, Literal
from planner.model.pddl import EQUALS, And, Atom, Domain, Formula, Problem
from planner.symbolic.witness import Binding, Prover, Universe, Witness, bind, priced, real_condition

NOTHING: frozenset[Fact] = frozenset()
NEVER = Literal(Fact("or"))
"""PDDL's empty disjunction: what a condition lacks when no facts could make it true."""

# What it takes to come by a literal that is not known to hold.
_TO_CONFIRM, _TO_ACHIEVE, _FIXED, _ABSURD = 1.0, 1e3, 1e6, 1e9
_MAX_GUESSES = 1_000


@dataclass(frozen=True)
class Outcome:
    probability: float
    effects: tuple[Literal, ...]

    def applied_to(self, true: Set[Fact]) -> frozenset[Fact]:
        deleted = [fact for fact, value in self.effects if not value]
        return frozenset(true).difference(deleted).union(fact for fact, value in self.effects if value)


@dataclass(frozen=True)
class Flaw:
    """Step number `step`, from 0, lacks `unmet`. Where the plan ends short of the goal, `action` is None."""

    step: int
    action: Action | None
    unmet: tuple[Literal, ...]

    def __str__(self) -> str:
        needs = " and ".join(map(str, self.unmet))
        if self.action is None:
            return f"the plan ends without {needs}, which the goal needs"
        return f"step {self.step + 1}, {self.action}, needs {needs}"


class Link(NamedTuple):
    """Step `producer` (None: the start) gives `literal`, which step `consumer` (None: the goal) needs."""

    producer: int | None
    literal: Literal
    consumer: int | None


class _GroundEffect(NamedTuple):
    literal: Literal
    condition: And
    binding: Binding


class Logic:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self.domain = domain
        self.problem = problem
        self.universe = Universe(domain, problem)
        self._effects: dict[Action, list[list[_GroundEffect]]] = {}
        self._reads: dict[Action | Formula, frozenset[Fact]] = {}

    def facts(self, predicate: str) -> tuple[Fact, ...]:
        """Every well-typed fact of a predicate."""
        return tuple(
            Fact(predicate, args) for args in self.universe.tuples(self.domain.predicates[predicate].parameters)
        )

    def holds(self, formula: Formula | Action, true: Set[Fact], unknown: Set[Fact] = NOTHING) -> bool | None:
        """Whether a formula, or an action's precondition, holds; None if that hangs on an unknown fact."""
        prover = self._knowing(true, unknown)
        if prover.witness(*self.condition(formula)) is not None:
            return True
        return None if unknown and prover.witness(*self.condition(formula), False) is None else False

    def unmet(self, action: Action | Formula, true: Set[Fact], unknown: Set[Fact] = NOTHING) -> tuple[Literal, ...]:
        """The literals, false or unknown, that a precondition or a formula lacks. Empty when it is known to hold.

        Of several ways to satisfy it, this is the nearest: one that only needs facts confirmed, if there is one.
        """

        def price(literal: Literal) -> float:
            if literal.fact in unknown:
                return _TO_CONFIRM
            if (literal.fact in true) == literal.value:
                return 0
            return _TO_ACHIEVE if literal.fact.predicate in self.universe.changed else _FIXED

        witness = Prover(self.universe, price, _ABSURD).witness(*self.condition(action))
        return (NEVER,) if witness is None else priced(witness)

    def reads(self, action: Action | Formula) -> frozenset[Fact]:
        """Every basic fact that a formula, or an action's precondition and effects' conditions, can depend on."""
        if action not in self._reads:
            waiting = [self.condition(action)]
            if isinstance(action, Action):
                waiting += [(e.condition, e.binding) for effects in self._ground_effects(action) for e in effects]
            seen: set[Fact] = set()
            while waiting:
                formula, binding = waiting.pop()
                waiting += self.universe.parts(formula, binding)
                if isinstance(formula, Atom) and (fact := formula.bound(binding)) not in seen:
                    seen.add(fact)
                    waiting += self.universe.definitions(fact) if fact.predicate in self.domain.derived else ()
            not_basic = {EQUALS, *self.domain.derived}
            self._reads[action] = frozenset(fact for fact in seen if fact.predicate not in not_basic)
        return self._reads[action]

    def touches(self, action: Action) -> frozenset[Fact]:
        """Every fact that some outcome of the action can set, in some state."""
        return frozenset(effect.literal.fact for effects in self._ground_effects(action) for effect in effects)

    def outcomes(self, action: Action, true: Set[Fact]) -> tuple[Outcome, ...]:
        """The distinct ways that the action can end in this state. The first is the schema's likeliest."""
        return tuple(outcome for outcome, _ in self.grouped_outcomes(action, true))

    def grouped_outcomes(self, action: Action, true: Set[Fact]) -> list[tuple[Outcome, list[int]]]:
        """Each of `outcomes`, with the numbers of the schema's outcomes that come to the same in this state."""
        prover, schemas = self._knowing(true), self.domain.actions[action.skill].outcomes
        alike: dict[frozenset, tuple[tuple[Literal, ...], list[int]]] = {}
        for number, effects in enumerate(self._ground_effects(action)):
            values: dict[Fact, bool] = {}
            for (fact, value), condition, binding in effects:
                if not condition.parts or prover.witness(condition, binding) is not None:
                    values[fact] = value or values.get(fact, False)
            literals = tuple(map(Literal._make, values.items()))
            alike.setdefault(frozenset(literals), (literals, []))[1].append(number)
        return [
            (Outcome(math.fsum(schemas[number].probability for number in numbers), literals), numbers)
            for literals, numbers in alike.values()
        ]

    def apply(self, action: Action, true: Set[Fact], outcome: int = 0) -> frozenset[Fact]:
        """The facts that are true after `outcomes(action, true)[outcome]`. The precondition is not checked."""
        return self.outcomes(action, true)[outcome].applied_to(true)

    def relies_on(self, action: Action, true: Set[Fact], assumed: Set[Fact]) -> tuple[Literal, ...]:
        """The facts of `assumed`, as `true` has them, that decide whether the action can start and what it does."""
        prover = self._assuming(true, assumed)
        witness = dict(prover.witness(*self.condition(action)) or {})
        for effects in self._ground_effects(action):
            for _, condition, binding in effects:
                witness |= prover.witness(condition, binding) or prover.witness(condition, binding, False) or {}
        return priced(witness)

    def first_flaw(
        self, actions: Sequence[Action], true: Set[Fact], unknown: Set[Fact] = NOTHING, goal: Formula | None = None
    ) -> Flaw | None:
        """Where a plan goes wrong, if each step has its likeliest outcome; None if it reaches the goal.

        As in the search, a step may assume an unknown fact, which then keeps that value, but the goal may not. The
        flaw is the one that is met under the assumptions that get furthest.
        """
        flaws: list[Flaw] = []
        guesses = [(0, frozenset(true) - unknown, frozenset(unknown), frozenset(unknown))]
        while guesses and len(flaws) < _MAX_GUESSES:
            step, true, undecided, unset = guesses.pop()
            if step == len(actions):
                if not (unmet := self.unmet(goal or self.problem.goal, true, unset)):
                    return None
                flaws.append(Flaw(step, None, unmet))
                continue
            unmet = self.unmet(action := actions[step], true, undecided)
            if wrong := tuple(literal for literal in unmet if literal.fact not in undecided):
                flaws.append(Flaw(step, action, wrong))
            elif doubts := unmet or (undecided and self.relies_on(action, true, undecided)):
                fact, likely = doubts[0]
                for value in (not likely, likely):
                    guesses.append((step, true | {fact} if value else true, undecided - {fact}, unset))
            else:
                outcome = self.outcomes(action, true)[0]
                written = {fact for fact, _ in outcome.effects}
                guesses.append((step + 1, outcome.applied_to(true), undecided - written, unset - written))
        return max(flaws, key=lambda flaw: flaw.step)

    def links(
        self,
        actions: Sequence[Action],
        true: Set[Fact],
        goal: Formula | None = None,
        *,
        assumed: Set[Fact] = NOTHING,
        outcomes: Sequence[int] = (),
    ) -> tuple[Link, ...]:
        """The causal links of a plan, by consumer: the plan works for as long as each literal lasts over its link.

        They cover the conditions of effects that the plan needs, or must avoid. Given a choice, they do not lean on
        the `assumed` facts of the start. `outcomes` has each step's outcome as `apply` takes it, by default 0.
        """
        steps = []
        for action, outcome in zip(actions, outcomes or [0] * len(actions), strict=True):
            result, numbers = self.grouped_outcomes(action, true)[outcome]
            steps.append((action, self._ground_effects(action)[numbers[0]], self._assuming(true, assumed)))
            true, assumed = result.applied_to(true), assumed - {fact for fact, _ in result.effects}
        last = self._assuming(true, assumed).witness(goal or self.problem.goal, {})
        needed: dict[Literal, list[int | None]] = {literal: [None] for literal in last or ()}
        links: list[Link] = []
        for step, (action, effects, prover) in reversed(list(enumerate(steps))):
            given, wants = _regress(effects, needed.keys(), prover)
            links += [Link(step, literal, consumer) for literal in given for consumer in needed.pop(literal)]
            for literal in (prover.witness(*self.condition(action)) or {}) | wants:
                needed.setdefault(literal, []).append(step)
        links += [Link(None, literal, consumer) for literal, consumers in needed.items() for consumer in consumers]
        return tuple(sorted(links, key=lambda link: len(actions) if link.consumer is None else link.consumer))

    def condition(self, subject: Action | Formula) -> tuple[Formula, Binding]:
        """A formula, or an action's precondition, with the objects that its variables stand for."""
        if not isinstance(subject, Action):
            return subject, {}
        schema = self.domain.actions[subject.skill]
        return schema.precondition, bind(schema.parameters, subject.args)

    def _ground_effects(self, action: Action) -> list[list[_GroundEffect]]:
        """For each outcome, the effects that can happen in some state."""
        if action not in self._effects:
            anything, outer = Prover(self.universe, lambda _: 0), self.condition(action)[1]
            self._effects[action] = [
                [
                    _GroundEffect(Literal(effect.atom.bound(binding), effect.value), condition, binding)
                    for effect in outcome.effects
                    for condition in [real_condition(effect)]
                    for binding in self.universe.bindings(effect.parameters, outer)
                    if anything.witness(condition, binding) is not None
                ]
                for outcome in self.domain.actions[action.skill].outcomes
            ]
        return self._effects[action]

    def _knowing(self, true: Set[Fact], unknown: Set[Fact] = NOTHING) -> Prover:
        return Prover(
            self.universe, lambda it: 0 if it.fact not in unknown and (it.fact in true) == it.value else math.inf
        )

    def _assuming(self, true: Set[Fact], assumed: Set[Fact]) -> Prover:
        return Prover(self.universe, lambda it: it.fact in assumed if (it.fact in true) == it.value else math.inf)


def _regress(effects: Sequence[_GroundEffect], needed: Set[Literal], prover: Prover) -> tuple[list[Literal], Witness]:
    """Which of the literals that are needed after a step it gives, and what must hold before it to have them all."""
    given: dict[Literal, Witness] = {}
    for literal, condition, binding in effects:
        if literal in needed and (witness := prover.witness(condition, binding)) is not None:
            given.setdefault(literal, witness)
    wants = {literal: price for witness in given.values() for literal, price in witness.items()}
    for (fact, value), condition, binding in effects:
        if (threatened := Literal(fact, not value)) in needed and (value or threatened not in given):
            wants |= prover.witness(condition, binding, False) or {}
    return list(given), wants
