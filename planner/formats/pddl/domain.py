"""Reads a domain."""

import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from planner.formats.pddl.effects import read_outcomes
from planner.formats.pddl.syntax import Group, Node, Source, Word, contents, quoted, read_text
from planner.formats.pddl.vocabulary import Types, Vocabulary, typed_list
from planner.model.pddl import ROOT_TYPE, ActionSchema, And, Atom, Domain, Formula, Or, Predicate, Rule, atoms

MAX_TYPES = 1_000
MAX_RULES = 500
MAX_RULE_DEPTH = 200
"""The nesting of a derived predicate's condition, with those of the derived predicates in it written out."""

_ACTION_KEYS = (":parameters", ":precondition", ":effect")
_RESERVED = ("and", "or", "not", "imply", "exists", "forall", "when", "probabilistic", "=")


def read_domain(path: Path | str) -> Domain:
    return parse_domain(read_text(path), str(path))


def parse_domain(text: str, file: str = "domain.pddl") -> Domain:
    """`:requirements` is not consulted: every feature is always on."""
    source = Source(file)
    name, whole = source.definition(text, "domain")
    sections = source.sections(
        whole, (":requirements", ":types", ":constants", ":functions", ":predicates"), (":derived", ":action")
    )
    domain = Domain(name, _types(source, contents(sections[":types"])), {}, {}, {}, file=file)
    words = Vocabulary(source, domain, {}, "constant")
    words.declare_objects(contents(sections[":constants"]))
    functions = [node for node in contents(sections[":functions"]) if str(node) not in ("-", "number", "-number")]
    words.domain = replace(
        domain,
        constants=words.objects,
        predicates=_signatures(words, contents(sections[":predicates"]), "predicate"),
        functions=_signatures(words, functions, "function"),
    )
    derived = _rules(words, sections[":derived"])
    words.domain = replace(words.domain, derived=derived, strata=_strata(source, derived))
    actions: dict[str, ActionSchema] = {}
    for section in sections[":action"]:
        if (action := _action(words, section)) and (first := actions.setdefault(action.name, action)) is not action:
            source.error(section, f"action {quoted(action.name)} is already declared on line {first.line}")
    source.finish()
    return replace(words.domain, actions=actions)


def _types(source: Source, nodes: Sequence[Node]) -> dict[str, Types]:
    """A type may have several parents, and a parent need not be declared."""
    types: dict[str, Types] = {ROOT_TYPE: ()}
    lines: dict[str, int] = {}
    for name, parents, _ in typed_list(source, nodes):
        if name.text != ROOT_TYPE or parents != (ROOT_TYPE,):
            types[name.text] = tuple(dict.fromkeys(types.get(name.text, ()) + parents))
            lines[name.text] = name.line
        if len(types) > MAX_TYPES:
            source.fail(name, f"more types than the limit of {MAX_TYPES:,}")
    types |= {parent: (ROOT_TYPE,) for parents in types.values() for parent in parents if parent not in types}
    try:
        graphlib.TopologicalSorter(types).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        source.error(max(lines.get(name, 0) for name in cycle), f"types form a cycle: {' - '.join(cycle)}")
    return types


def _signatures(words: Vocabulary, nodes: Sequence[Node], kind: str) -> dict[str, Predicate]:
    found: dict[str, Predicate] = {}
    for node in nodes:
        if not isinstance(node, Group) or not node.head or node.head.startswith(("?", ":")):
            words.source.error(node, f"expected a {kind} such as (name ?x - TYPE), not {quoted(node)}")
        elif node.head in _RESERVED:
            words.source.error(node, f"'{node.head}' is a word of PDDL, so it cannot name a {kind}")
        elif node.head in found:
            words.source.error(node, f"{kind} {quoted(node.head)} is already declared on line {found[node.head].line}")
        else:
            found[node.head] = Predicate(node.head, words.parameters(node.rest, distinct=False), node.line)
    return found


def _rules(words: Vocabulary, sections: Sequence[Group]) -> dict[str, tuple[Rule, ...]]:
    rules: dict[str, tuple[Rule, ...]] = {}
    if len(sections) > MAX_RULES:
        words.source.fail(sections[MAX_RULES], f"more :derived rules than the limit of {MAX_RULES:,}")
    for section in sections:
        match section.rest:
            case [Group([Word(name) as word, *declared]) as head, body]:
                parameters = words.parameters(declared)
                scope = {parameter.name: parameter for parameter in parameters}
                untyped = replace(head, items=[word, *(replace(word, text=variable) for variable in scope)])
                words.atom(untyped, scope, words.domain.predicates, "predicate")
                rules[name] = (*rules.get(name, ()), Rule(name, parameters, words.formula(body, scope), section.line))
            case _:
                words.source.error(section, "expected (:derived (PREDICATE ?x - TYPE ...) CONDITION)")
    return rules


def _strata(source: Source, derived: Mapping[str, tuple[Rule, ...]]) -> tuple[tuple[str, ...], ...]:
    """Each stratum is a set of predicates that depend on one another, after all else that they depend on."""
    uses = {
        name: {
            (atom.predicate, value) for rule in rules for atom, value in atoms(rule.body) if atom.predicate in derived
        }
        for name, rules in derived.items()
    }
    below = {name: {name, *(other for other, _ in used)} for name, used in uses.items()}
    for middle in derived:
        for reached in below.values():
            if middle in reached:
                reached |= below[middle]
    strata: dict[frozenset[str], list[str]] = {}
    for name in sorted(derived, key=lambda name: len(below[name])):
        strata.setdefault(frozenset(below[name]), []).append(name)
        if any(not value and name in below[other] for other, value in uses[name]):
            source.error(derived[name][0].line, f"derived predicate {quoted(name)} depends on its own negation")
    depths: dict[str, int] = {}
    for names in strata.values():
        depth = 2 + max(_depth(rule.body, depths) for name in names for rule in derived[name])
        if depth > MAX_RULE_DEPTH:
            source.fail(derived[names[0]][0].line, f"derived predicates nest deeper than the limit of {MAX_RULE_DEPTH}")
        depths |= dict.fromkeys(names, depth)
    return tuple(map(tuple, strata.values()))


def _depth(formula: Formula, depths: Mapping[str, int]) -> int:
    if isinstance(formula, Atom):
        return 1 + depths.get(formula.predicate, 0)
    parts = formula.parts if isinstance(formula, And | Or) else (formula.part,)
    return 1 + max((_depth(part, depths) for part in parts), default=0)


def _action(words: Vocabulary, section: Group) -> ActionSchema | None:
    source = words.source
    if not section.rest or not isinstance(name := section.rest[0], Word) or name.text.startswith((":", "?")):
        source.error(section, "expected the action's name after :action")
        return None
    parts: dict[str, Group] = {}
    items = iter(section.rest[1:])
    for key in items:
        if isinstance(key, Group):
            source.error(key, f"expected one of {', '.join(_ACTION_KEYS)}; join several parts with (and ...)")
        elif not isinstance(value := next(items, None), Group):
            source.error(key, f"expected (...) after {quoted(key)}")
            return None
        elif key.text not in _ACTION_KEYS:
            source.unknown(key, "key", key.text, _ACTION_KEYS)
            if not parts:
                return None  # It may be the parameters, and then every variable would be reported too.
        elif parts.setdefault(key.text, value) is not value:
            source.error(key, f"action {quoted(name)} has a second {key}")
    declared, precondition, effect = (parts.get(key, replace(section, items=[])) for key in _ACTION_KEYS)
    parameters = words.parameters(declared.items)
    scope = {parameter.name: parameter for parameter in parameters}
    return ActionSchema(
        name.text, parameters, words.formula(precondition, scope), read_outcomes(words, effect, scope), section.line
    )
