"""Turns formulas into bodies of a network's rules. Each formula becomes a function once, to be called for each row."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import IntEnum

from planner.model.facts import Fact
from planner.model.pddl import EQUALS, And, Atom, Exists, Formula, Not, Or, Parameter
from planner.symbolic.joins import Join, Relation, Row, TooLarge, picker
from planner.symbolic.network import Body, Network
from planner.symbolic.witness import Universe, conjuncts

MAX_INSTANCES = 1_000_000

Instantiate = Callable[[Row], Body | None]
"""Gives None where the formula is false in every state."""


class Mode(IntEnum):
    """How a formula treats a doubtful fact that no step has set yet."""

    PLAIN = 0
    """As the state has it."""
    SURELY = 1
    """Neither it nor its negation holds."""
    POSSIBLY = -1
    """Both hold. A recursive fact is surely false where it is not possibly true."""


class Conditions:
    """`static` has the facts of the predicates that never change, which are worked out here once and for all.

    Call `finish` last, to define the derived facts that were met.
    """

    def __init__(
        self, universe: Universe, static: Mapping[str, Relation], network: Network, doubtful: Set[Fact] = frozenset()
    ) -> None:
        self._universe = universe
        self._static = static
        self._network = network
        self._doubtful = doubtful
        self.settled: dict[Fact, int] = {}
        """For each doubtful fact that was met, a new fact that the caller must make true when a step sets it."""
        self._undefined: list[tuple[int, str, Row, bool, Mode]] = []
        self._definitions: dict[tuple[str, bool, Mode], list[tuple[Sequence[Parameter], Instantiate]]] = {}
        self._instances = 0

    def compile(
        self, formula: Formula, columns: Sequence[str], value: bool = True, mode: Mode = Mode.PLAIN
    ) -> Instantiate:
        if isinstance(formula, Not):
            return self.compile(formula.part, columns, not value, mode)
        if isinstance(formula, Atom):
            return self._atom(formula, columns, value, mode)
        combine = self._any if isinstance(formula, Or | Exists) == value else _all
        if isinstance(formula, And | Or):
            parts = [self.compile(part, columns, value, mode) for part in formula.parts]
            return parts[0] if len(parts) == 1 else lambda row: combine([part(row) for part in parts])
        instances = self.instances(formula.parameters, columns, formula.part, isinstance(formula, Exists))
        part = self.compile(formula.part, [*columns, *(p.name for p in formula.parameters)], value, mode)
        return lambda row: combine(map(part, instances(row)))

    def instances(
        self, parameters: Sequence[Parameter], columns: Sequence[str], formula: Formula, value: bool
    ) -> Callable[[Row], list[Row]]:
        """Extends a row with the choices of `parameters` for which static facts let `formula` have `value`."""
        patterns = [
            (part, self._static[part.predicate])
            for part, wanted in conjuncts(formula, value)
            if wanted and isinstance(part, Atom) and part.predicate in self._static
        ]
        join = Join(self._universe, columns, parameters, patterns)

        def counted(row: Row) -> list[Row]:
            rows = join.rows(row)
            self._instances += len(rows)
            if self._instances > MAX_INSTANCES:
                raise TooLarge(f"more instances of quantifiers than the limit of {MAX_INSTANCES:,}")
            return rows

        return counted

    def finish(self) -> None:
        while self._undefined:
            gate, predicate, args, value, mode = self._undefined.pop()
            if (key := (predicate, value, mode)) not in self._definitions:
                self._definitions[key] = [
                    (rule.parameters, self.compile(rule.body, [p.name for p in rule.parameters], value, mode))
                    for rule in self._universe.domain.derived[predicate]
                ]
            bodies = [
                body(args) for parameters, body in self._definitions[key] if self._universe.fits(parameters, args)
            ]
            for body in bodies if value else [_all(bodies)]:
                if body is not None:
                    self._network.rule(body, (gate,))

    def _any(self, bodies: Iterable[Body | None]) -> Body | None:
        return self._network.any_of(body for body in bodies if body is not None)

    def _atom(self, atom: Atom, columns: Sequence[str], value: bool, mode: Mode) -> Instantiate:
        predicate, args, fact, sign = atom.predicate, picker(atom.args, columns), self._network.fact, int(not value)
        if predicate == EQUALS:
            return lambda row: () if (len(set(args(row))) == 1) == value else None
        if predicate in self._static:
            members = self._static[predicate].members
            return lambda row: () if (args(row) in members) == value else None
        if predicate in self._universe.recursive and not value:
            opposite = Mode(-mode)
            return lambda row: (self._derived(predicate, args(row), True, opposite) + 1,)
        if predicate in self._universe.stratum:  # A negation gets a gate of its own, which the heuristic can see into.
            return lambda row: (self._derived(predicate, args(row), value, mode),)
        if mode is not Mode.PLAIN:
            return lambda row: self._doubted(Fact(predicate, args(row)), sign, mode)
        return lambda row: (fact((predicate, args(row))) + sign,)

    def _derived(self, predicate: str, args: Row, value: bool, mode: Mode) -> int:
        nodes, key = self._network.nodes, (predicate, args, value, mode)
        if key not in nodes:
            nodes[key] = self._network.variable(self._universe.stratum[predicate])
            self._undefined.append((nodes[key], *key))
        return nodes[key]

    def _doubted(self, fact: Fact, sign: int, mode: Mode) -> Body | None:
        node = self._network.fact(fact) + sign
        if fact not in self._doubtful:
            return (node,)
        if fact not in self.settled:
            self.settled[fact] = self._network.variable()
        return (node, self.settled[fact]) if mode is Mode.SURELY else self._any([(node,), (self.settled[fact] + 1,)])


def _all(bodies: Iterable[Body | None]) -> Body | None:
    nodes: list[int] = []
    for body in bodies:
        if body is None:
            return None
        nodes += body
    return nodes
