"""Reads an action's effect as a list of outcomes, each a flat list of conditional effects."""

from dataclasses import replace

from planner.formats.pddl.syntax import Group, Node, Word, quoted
from planner.formats.pddl.vocabulary import Scope, Vocabulary
from planner.model.pddl import TRUE, And, Effect, Formula, OutcomeSchema, Parameter

MAX_OUTCOMES = 256
TOTAL_COST = "total-cost"

_ROUNDING = 1e-6
_USAGE = {
    "not": "(not (PREDICATE ARGUMENT ...))",
    "when": "(when CONDITION EFFECT)",
    "forall": "(forall (?x - TYPE) EFFECT)",
    "probabilistic": "(probabilistic PROBABILITY EFFECT ...)",
}


def read_outcomes(words: Vocabulary, node: Node, scope: Scope) -> tuple[OutcomeSchema, ...]:
    """Likeliest first; of two that are as likely, the one written first."""
    return tuple(sorted(_outcomes(words, node, scope, TRUE, ()), key=lambda outcome: -round(outcome.probability, 12)))


def _outcomes(
    words: Vocabulary, node: Node, scope: Scope, condition: Formula, variables: tuple[Parameter, ...]
) -> list[OutcomeSchema]:
    source = words.source
    match node:
        case Group([]):
            pass
        case Group([Word("and"), *parts]):
            return _together(words, node, [_outcomes(words, part, scope, condition, variables) for part in parts])
        case Group([Word("when"), premise, part]):
            inner = words.formula(premise, scope)
            return _outcomes(words, part, scope, inner if condition == TRUE else And((condition, inner)), variables)
        case Group([Word("forall"), Group() as declared, part]):
            more, scope = words.quantify(declared, scope)
            return _outcomes(words, part, scope, condition, variables + more)
        case Group([Word("probabilistic"), *parts]) if parts and len(parts) % 2 == 0:
            if variables:
                source.error(node, "'probabilistic' inside 'forall' is not supported; put the 'forall' inside it")
            chances = [words.number(part, "a probability", 1) for part in parts[::2]]
            branches = [_outcomes(words, part, scope, condition, variables) for part in parts[1::2]]
            return _one_of(words, node, chances, branches)
        case Group([Word("increase"), Group([Word("total-cost")]), amount]):
            if variables or condition != TRUE:
                source.error(node, "a cost inside 'when' or 'forall' is not supported")
            if isinstance(amount, Word):
                return [OutcomeSchema(costs=(words.number(amount, "a cost"),))]
            functions = {name: function for name, function in words.domain.functions.items() if name != TOTAL_COST}
            return [OutcomeSchema(costs=(words.atom(amount, scope, functions, "function"),))]
        case Group([Word("increase" | "decrease" | "assign" | "scale-up" | "scale-down"), Group(), _]):
            source.error(node, f"{quoted(node)}: the only numeric effect supported is (increase (total-cost) COST)")
        case Group([Word("not"), part]):
            return [OutcomeSchema(effects=(Effect(words.basic_atom(part, scope), False, condition, variables),))]
        case Group([Word(word), *_]) if word in _USAGE:
            source.error(node, f"expected {_USAGE[word]}")
        case Group([Word("or" | "exists" | "imply" | "oneof" | "=" as word), *_]):
            source.error(node, f"'{word}' cannot be an effect; use 'when' for a condition, 'probabilistic' for chance")
        case _:
            return [OutcomeSchema(effects=(Effect(words.basic_atom(node, scope), True, condition, variables),))]
    return [OutcomeSchema()]


def _together(words: Vocabulary, node: Node, parts: list[list[OutcomeSchema]]) -> list[OutcomeSchema]:
    """The outcomes of effects that all happen, independently."""
    joint: list[tuple[float, list[Effect], list]] = [(1.0, [], [])]
    for part in parts:
        _check_count(words, node, len(joint) * len(part))
        if len(part) == 1:
            for _, effects, costs in joint:
                effects += part[0].effects
                costs += part[0].costs
        else:
            joint = [
                (chance * other.probability, [*effects, *other.effects], [*costs, *other.costs])
                for chance, effects, costs in joint
                for other in part
            ]
    return [OutcomeSchema(chance, tuple(effects), tuple(costs)) for chance, effects, costs in joint]


def _one_of(
    words: Vocabulary, node: Node, chances: list[float], branches: list[list[OutcomeSchema]]
) -> list[OutcomeSchema]:
    """With the chance that is left over, nothing happens."""
    total = sum(chances)
    if total > 1 + _ROUNDING:
        words.source.error(node, f"these probabilities sum to {total:g}, which is more than 1")
    elif total < 1 - _ROUNDING:
        chances, branches, total = [*chances, round(1 - total, 12)], [*branches, [OutcomeSchema()]], 1
    outcomes = [
        replace(outcome, probability=outcome.probability * chance / total)
        for chance, branch in zip(chances, branches, strict=True)
        for outcome in branch
        if chance
    ]
    _check_count(words, node, len(outcomes))
    return outcomes


def _check_count(words: Vocabulary, node: Node, count: int) -> None:
    if count > MAX_OUTCOMES:
        words.source.fail(node, f"this effect has more outcomes than the limit of {MAX_OUTCOMES}")
