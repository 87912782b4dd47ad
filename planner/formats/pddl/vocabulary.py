"""Reads typed lists, atoms and formulas, and checks them against the names that have been declared."""

import functools
import math
from collections.abc import Mapping, Sequence

from planner.formats.pddl.syntax import Group, Node, Source, Word, quoted
from planner.model.pddl import (
    EQUALS,
    ROOT_TYPE,
    TRUE,
    And,
    Atom,
    Domain,
    Exists,
    ForAll,
    Formula,
    Not,
    Or,
    Parameter,
    Predicate,
)

MAX_OBJECTS = 10_000
MAX_PARAMETERS = 32
MAX_COST = 1_000_000

Scope = Mapping[str, Parameter]
Types = tuple[str, ...]

_EQUALITY = Predicate(EQUALS, (Parameter("?a"), Parameter("?b")))
_USAGE = {
    "not": "(not CONDITION)",
    "imply": "(imply CONDITION CONDITION)",
    "exists": "(exists (?x - TYPE) CONDITION)",
    "forall": "(forall (?x - TYPE) CONDITION)",
}


def typed_list(source: Source, nodes: Sequence[Node]) -> list[tuple[Word, Types, Node]]:
    """`a b - t c` as (name, its types, where the types are written). A name with no type is an "object"."""
    typed: list[tuple[Word, Types, Node]] = []
    names: list[Word] = []
    items = iter(nodes)
    for node in items:
        if isinstance(node, Group):
            source.error(node, f"expected a name, not {quoted(node)}")
        elif not node.text.startswith("-"):
            names.append(node)
        else:
            written = next(items, None) if node.text == "-" else Word(node.text[1:], node.line, node.start, node.end)
            types: Types = (ROOT_TYPE,)
            match written:
                case Word(name) if not name.startswith(("?", "-")):
                    types = (name,)
                case Group([Word("either"), *parts]) if parts and all(isinstance(part, Word) for part in parts):
                    types = tuple(map(str, parts))
                case _:
                    source.error(node, "expected a type or (either TYPE ...) after '-'")
            typed += [(name, types, written or node) for name in names]
            names = []
    return typed + [(name, (ROOT_TYPE,), name) for name in names]


class Vocabulary:
    """What a domain and a problem have declared so far. `objects` starts as the constants."""

    def __init__(self, source: Source, domain: Domain, objects: Mapping[str, Types], noun: str = "object") -> None:
        self.source = source
        self.domain = domain
        self.objects = dict(objects)
        self._noun = noun
        self._supertypes = functools.cache(domain.supertypes)
        self._overlap = functools.cache(self._can_share_an_object)

    def _can_share_an_object(self, these: Types, those: Types) -> bool:
        kinds = {*((name,) for name in self.domain.types), *self.objects.values()}
        return any(self._fits(kind, these) and self._fits(kind, those) for kind in (these, those, *kinds))

    def _fits(self, types: Types, wanted: Types) -> bool:
        return not self._supertypes(types).isdisjoint(wanted)

    def _typed(self, nodes: Sequence[Node]) -> list[tuple[Word, Types]]:
        typed = []
        for name, types, place in typed_list(self.source, nodes):
            unknown = [kind for kind in types if kind not in self.domain.types]
            for kind in unknown:
                self.source.unknown(place, "type", kind, self.domain.types)
            typed.append((name, () if unknown else types))  # No types: already reported, so it fits anywhere.
        return typed

    def declare_objects(self, nodes: Sequence[Node]) -> None:
        for name, types in self._typed(nodes):
            if name.text.startswith(("?", ":")):
                self.source.error(name, f"{quoted(name)} cannot name an object, since it starts with '{name.text[0]}'")
            elif self.objects.setdefault(name.text, types) != types:
                self.source.error(name, f"{quoted(name)} is declared twice, with different types (case is ignored)")
            if len(self.objects) > MAX_OBJECTS:
                self.source.fail(name, f"more objects than the limit of {MAX_OBJECTS:,}")

    def parameters(self, nodes: Sequence[Node], *, distinct: bool = True) -> tuple[Parameter, ...]:
        found: list[Parameter] = []
        for name, types in self._typed(nodes):
            if not name.text.startswith("?") or name.text == "?":
                self.source.error(name, f"expected a variable such as '?x', not {quoted(name)}")
            elif distinct and any(name.text == other.name for other in found):
                self.source.error(name, f"variable {quoted(name)} is declared twice")
            found.append(Parameter(name.text, types))
            if len(found) > MAX_PARAMETERS:
                self.source.fail(name, f"more parameters than the limit of {MAX_PARAMETERS}")
        return tuple(found)

    def quantify(self, variables: Group, scope: Scope) -> tuple[tuple[Parameter, ...], Scope]:
        """A quantifier's variables and the scope inside it. One that hides an outer variable gets a new name."""
        inner, taken, found = dict(scope), {parameter.name for parameter in scope.values()}, []
        for parameter in self.parameters(variables.items):
            name = parameter.name
            while name in taken:
                name += "_"
            taken.add(name)
            if parameter.name in inner:
                inner[f" {name}"] = inner[parameter.name]  # No word has a space: out of reach, but still taken.
            inner[parameter.name] = Parameter(name, parameter.types)
            found.append(inner[parameter.name])
        if len(inner) > MAX_PARAMETERS:
            self.source.fail(variables, f"more variables in scope than the limit of {MAX_PARAMETERS}")
        return tuple(found), inner

    def arguments(self, node: Group, parameters: Sequence[Parameter], scope: Scope) -> tuple[str, ...]:
        """The arguments of `(name arg ...)`, checked in number and type."""
        if len(node.rest) != len(parameters):
            signature = " ".join((node.head, *(parameter.name for parameter in parameters)))
            self.source.error(node, f"{quoted(node)} has the wrong number of arguments; expected ({signature})")
            return ()
        return tuple(self._term(node, item, wanted, scope) for item, wanted in zip(node.rest, parameters, strict=True))

    def _term(self, node: Group, item: Node, wanted: Parameter, scope: Scope) -> str:
        name = str(item)
        if isinstance(item, Group):
            hint = "numeric conditions are not supported" if node.head == EQUALS else "is a ')' missing before it?"
            self.source.error(item, f"expected an object or a variable, not {quoted(item)}; {hint}")
            return name
        if name in scope:
            name, types = scope[name].name, scope[name].types
            fits = self._overlap(types, wanted.types)
        elif name in self.objects:
            types = self.objects[name]
            fits = self._fits(types, wanted.types)
        else:
            variables = [variable for variable in scope if variable.startswith("?")]
            if name.startswith("?"):
                self.source.unknown(item, "variable", name, variables)
            else:
                self.source.unknown(item, self._noun, name, [*self.objects, *variables])
            return name
        if types and wanted.types and not fits:
            has, needs = " or ".join(types), " or ".join(wanted.types)
            self.source.error(item, f"{quoted(item)} has type {has}, but {quoted(node.head)} needs {needs} there")
        return name

    def atom(self, node: Node, scope: Scope, known: Mapping[str, Predicate], kind: str) -> Atom:
        if not isinstance(node, Group) or not node.head:
            self.source.error(node, f"expected ({kind.upper()} ARGUMENT ...), not {quoted(node)}")
        elif node.head not in known:
            self.source.unknown(node, kind, node.head, known)
        else:
            return Atom(node.head, self.arguments(node, known[node.head].parameters, scope))
        return Atom("")

    def basic_atom(self, node: Node, scope: Scope) -> Atom:
        """An atom that can be set: by an effect, by the initial state or by the operator."""
        atom = self.atom(node, scope, self.domain.predicates, "predicate")
        if atom.predicate in self.domain.derived:
            self.source.error(node, f"{quoted(atom.predicate)} is derived from other facts, so it cannot be set")
        return atom

    def formula(self, node: Node, scope: Scope) -> Formula:
        match node:
            case Group([]):
                return TRUE
            case Group([Word("and" | "or" as word), *parts]):
                return (And if word == "and" else Or)(tuple(self.formula(part, scope) for part in parts))
            case Group([Word("not"), part]):
                return Not(self.formula(part, scope))
            case Group([Word("imply"), premise, conclusion]):
                return Or((Not(self.formula(premise, scope)), self.formula(conclusion, scope)))
            case Group([Word("exists" | "forall" as word), Group() as variables, part]):
                parameters, inner = self.quantify(variables, scope)
                return (Exists if word == "exists" else ForAll)(parameters, self.formula(part, inner))
            case Group([Word(word), *_]) if word in _USAGE:
                self.source.error(node, f"expected {_USAGE[word]}")
            case Group([Word("<" | "<=" | ">" | ">=" | "preference" as word), *_]):
                self.source.error(node, f"'{word}' is not supported: conditions are made of facts")
            case Group([Word("="), *_]):
                return Atom(EQUALS, self.arguments(node, _EQUALITY.parameters, scope))
            case _:
                return self.atom(node, scope, self.domain.predicates, "predicate")
        return TRUE

    def number(self, node: Node, what: str, most: float = MAX_COST) -> float:
        """A decimal or a fraction such as 1/3, from 0 to `most`."""
        numerator, slash, denominator = str(node).partition("/")
        try:
            value = float(numerator) / (float(denominator) if slash else 1)
        except (ValueError, ZeroDivisionError):
            value = math.nan
        if 0 <= value <= most:
            return value
        self.source.error(node, f"expected {what} from 0 to {most:,}, not {quoted(node)}")
        return 0.0
