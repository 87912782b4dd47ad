"""Finds the objects for which some atoms are all among a growing set of facts, by hash joins."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from planner.model.pddl import Atom, Parameter
from planner.symbolic.witness import Universe

Row = tuple[str, ...]

MAX_ROWS = 1_000_000


class TooLarge(Exception):
    """Grounding has passed a limit. The text completes "it has ..."."""


def picker(terms: Sequence[str], columns: Sequence[str]) -> Callable[[Row], Row]:
    """Reads `terms` out of a row whose values are those of `columns`. A term that is no column is an object."""
    places = {name: place for place, name in enumerate(columns)}
    if objects := tuple(term for term in terms if term not in places):
        pick = picker(terms, (*columns, *objects))
        return lambda row: pick(row + objects)
    return _at([places[term] for term in terms])


def _at(places: Sequence[int]) -> Any:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Relation:
    """The arguments of one predicate's facts, in the order in which they came."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.members: set[Row] = set()

    def add(self, row: Row) -> None:
        if row not in self.members:
            self.members.add(row)
            self.rows.append(row)


class _Step:
    """Extends rows over `columns` with the other variables of one atom."""

    def __init__(self, atom: Atom, relation: Relation, columns: Sequence[str], ranges: dict[str, Any]) -> None:
        args = atom.args
        self.new = [arg for arg in dict.fromkeys(args) if arg in ranges and arg not in columns]
        known = [place for place, arg in enumerate(args) if arg not in self.new]
        self._key_of_row = picker([args[place] for place in known], columns)
        self._key, self._value = _at(known), _at([args.index(arg) for arg in self.new])
        self._checks = [(place, args.index(arg), ranges[arg]) for place, arg in enumerate(args) if arg in self.new]
        self._relation = relation
        self._index: dict[Row, list[Row]] = {}
        self._indexed = 0

    def forget(self, count: int) -> None:
        """From now on, match only the facts after the first `count`."""
        self._index, self._indexed = {}, count

    def extend(self, rows: list[Row]) -> list[Row]:
        index, key = self._index, self._key_of_row
        if self._indexed < len(self._relation.rows):
            for fact in self._relation.rows[self._indexed :]:
                for place, first, fitting in self._checks:
                    if fact[place] not in fitting or fact[place] != fact[first]:
                        break
                else:
                    index.setdefault(self._key(fact), []).append(self._value(fact))
            self._indexed = len(self._relation.rows)
        if len(rows) * self._indexed > MAX_ROWS:
            _check(sum(len(index.get(key(row), ())) for row in rows))
        return [row + value for row in rows for value in index.get(key(row), ())]


def _check(count: int) -> None:
    if count > MAX_ROWS:
        raise TooLarge(f"{count:,} combinations of objects, and the limit is {MAX_ROWS:,}")


class Join:
    """Extends a row over `outer` with every choice of `parameters` that puts each atom in its relation.

    With `first`, that atom is matched first, so that `rows(since=...)` can look only at what its new facts add.
    """

    def __init__(
        self,
        universe: Universe,
        outer: Sequence[str],
        parameters: Sequence[Parameter],
        patterns: Iterable[tuple[Atom, Relation]],
        first: int | None = None,
    ) -> None:
        ranges = {parameter.name: universe.objects(parameter) for parameter in parameters}
        columns = ["" if name in ranges else name for name in outer]
        waiting = list(patterns)
        self._steps: list[_Step] = []

        def fan_out(index: int) -> tuple[bool, int, int]:
            atom, relation = waiting[index]
            new = sum(arg in ranges and arg not in columns for arg in atom.args)
            return 0 < new == len(atom.args), new, len(relation.rows)

        while waiting:
            index = min(range(len(waiting)), key=fan_out) if first is None or self._steps else first
            self._steps.append(_Step(*waiting.pop(index), columns, ranges))
            columns += self._steps[-1].new
        self._loose = [parameter for parameter in parameters if parameter.name not in columns]
        self._choices = math.prod(len(ranges[parameter.name]) for parameter in self._loose)
        self._universe = universe
        columns += [parameter.name for parameter in self._loose]
        self._arrange = _at([*range(len(outer)), *map(columns.index, ranges)])

    def rows(self, outer: Row = (), since: int | None = None) -> list[Row]:
        if since is not None:
            self._steps[0].forget(since)
        rows = [outer]
        for step in self._steps:
            if not (rows := step.extend(rows)):
                return rows
        if self._loose:
            _check(len(rows) * self._choices)
            rows = [row + choice for row in rows for choice in self._universe.tuples(self._loose)]
        return list(map(self._arrange, rows))
