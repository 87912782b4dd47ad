"""Reads a problem, and the facts, goals and plans that users write for one."""

import re
from collections.abc import Sequence
from pathlib import Path

from planner.formats.pddl.effects import TOTAL_COST
from planner.formats.pddl.quantifiers import Quantifiers
from planner.formats.pddl.syntax import Group, Node, Source, Word, contents, quoted, read_text
from planner.formats.pddl.vocabulary import Vocabulary
from planner.model.facts import Action, Fact
from planner.model.pddl import TRUE, And, Domain, Formula, Problem, all_objects

PROBLEM_SECTIONS = (":domain", ":requirements", ":objects", ":metric", ":length", ":goal", ":init")

_STEP_NUMBER = re.compile(r"[\d.]+[:.]|\[[\d.]+\]")


def read_problem(path: Path | str, domain: Domain) -> Problem:
    return parse_problem(read_text(path), domain, str(path))


def parse_problem(text: str, domain: Domain, file: str = "problem.pddl") -> Problem:
    source = Source(file)
    name, whole = source.definition(text, "problem")
    sections = source.sections(whole, PROBLEM_SECTIONS)
    for section in sections[":domain"]:
        if (named := " ".join(map(str, section.rest))) != domain.name:
            source.error(section, f"this problem is for domain {quoted(named)}, not {quoted(domain.name)}")
    words = Vocabulary(source, domain, domain.constants)
    words.declare_objects(contents(sections[":objects"]))
    truth, values = _init(words, contents(sections[":init"]))
    goal: Formula = TRUE
    if len(goals := contents(sections[":goal"])) == 1:
        goal = words.formula(goals[0], {})
    else:
        source.error((*sections[":goal"], whole)[0], "expected (:goal CONDITION); join several with (and ...)")
    for section in sections[":metric"]:
        if str(section) != f"(:metric minimize ({TOTAL_COST}))":
            source.error(section, f"the only metric supported is (:metric minimize ({TOTAL_COST}))")
    source.finish()
    objects = {name: types for name, types in words.objects.items() if name not in domain.constants}
    init, unknown = (frozenset(fact for fact, value in truth.items() if value is given) for given in (True, None))
    return Problem(name, objects, init, goal, values, bool(sections[":metric"]), file, unknown)


def section_of(text: str, keyword: str) -> list[Group]:
    """In the text of a problem that has been read."""
    source = Source("problem.pddl")
    return source.sections(source.definition(text, "problem")[1], PROBLEM_SECTIONS)[keyword]


def _init(words: Vocabulary, nodes: Sequence[Node]) -> tuple[dict[Fact, bool | None], dict[Fact, float]]:
    truth: dict[Fact, bool | None] = {}
    values: dict[Fact, float] = {}
    for node in nodes:
        match node:
            case Group([Word("="), Group([Word("total-cost")]), _]):
                continue
            case Group([Word("="), term, amount]):
                fact = words.atom(term, {}, words.domain.functions, "function").bound({})
                number = words.number(amount, "a cost")
                agrees = values.setdefault(fact, number) == number
            case Group([Word("not"), part]):
                fact = words.basic_atom(part, {}).bound({})
                agrees = truth.setdefault(fact, False) is False
            case Group([Word("unknown"), Group() as part]):
                fact = words.basic_atom(part, {}).bound({})
                agrees = truth.setdefault(fact, None) is None
            case Group([Word("and" | "or" | "forall" | "probabilistic" | "oneof" as word), *_]):
                words.source.error(node, f":init is a plain list of facts, with no '{word}'")
                continue
            case _:
                fact = words.basic_atom(node, {}).bound({})
                agrees = truth.setdefault(fact, True) is True
        if fact.predicate and not agrees:
            words.source.error(node, f"{fact} is given two different values")
    return truth, values


def _start(text: str, domain: Domain, problem: Problem, file: str) -> tuple[Vocabulary, list[Node]]:
    source = Source(file)
    return Vocabulary(source, domain, all_objects(domain, problem)), source.parse(text)


def parse_fact(text: str, domain: Domain, problem: Problem, file: str = "fact") -> Fact:
    """One basic fact, such as "(on cup table)". `file` is what an error calls the text."""
    words, nodes = _start(text, domain, problem, file)
    if len(nodes) != 1:
        words.source.fail(1, f"expected one fact, as (PREDICATE OBJECT ...), not {quoted(text)}")
    fact = words.basic_atom(nodes[0], {}).bound({})
    words.source.finish()
    return fact


def parse_goal(text: str, domain: Domain, problem: Problem, file: str = "goal") -> Formula:
    """A condition with no free variable. Several in a row must all hold."""
    words, nodes = _start(text, domain, problem, file)
    if not nodes:
        words.source.fail(1, "expected a goal, such as (PREDICATE OBJECT ...)")
    parts = tuple(words.formula(node, {}) for node in nodes)
    words.source.finish()
    goal = parts[0] if len(parts) == 1 else And(parts)
    if excess := Quantifiers(domain, problem).of_goal(goal):
        words.source.fail(nodes[0], excess)
    return goal


def parse_plan(text: str, domain: Domain, problem: Problem, file: str = "plan") -> list[Action]:
    """Steps as `(action object ...)`. Step numbers such as "3:" and durations such as "[1]" are skipped."""
    words, nodes = _start(text, domain, problem, file)
    plan = []
    for node in nodes:
        if isinstance(node, Group) and node.head in domain.actions:
            plan.append(Action(node.head, words.arguments(node, domain.actions[node.head].parameters, {})))
        elif isinstance(node, Group) and node.head:
            words.source.unknown(node, "action", node.head, domain.actions)
        elif not _STEP_NUMBER.fullmatch(str(node)):
            words.source.error(node, f"expected (ACTION OBJECT ...), not {quoted(node)}")
    words.source.finish()
    return plan
