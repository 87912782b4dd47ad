"""A place in a YAML file: where a section is read from, and where a problem with it is reported."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from planner.formats import limits
from planner.formats.document import Keyed, Node, parse_yaml
from planner.formats.report import Report, choices, quoted
from planner.formats.sections import Name
from planner.model.diagnostics import InputError, bad
from planner.model.words import folded

T = TypeVar("T")

_ROTATIONS = ("quat", "quaternion", "orientation", "rotation", "rot", "q")
_SYNONYMS = {"position": "xyz", "pos": "xyz", "pose": "xyz", "type": "kind", "objects": "scene", "actions": "skills"}
_EXPECTED = {
    "float": "a number",
    "finite": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "string": "a word",
    "tuple": "a list, as [a, b]",
    "list": "a list, as [a, b]",
    "dict": "keys with values, as {key: value}",
    "model": "keys with values, as {key: value}",
}


@dataclass(frozen=True)
class Place:
    """`at["scene"][name]` is a place too. One that the file lacks has the line of the nearest that it has."""

    file: Path
    report: Report
    node: Node | None
    line: int
    label: str = ""

    @classmethod
    def read(cls, file: Path, report: Report) -> "Place":
        root = parse_yaml(report.read_text(file, limits.TEXT_BYTES), file, report)
        return cls(file, report, root, root.line)

    @property
    def data(self) -> Any:
        return self.node.data if self.node else None

    def __getitem__(self, key: str | int) -> "Place":
        children = self.node.children if self.node else {}
        if key not in children and isinstance(key, str):
            key = next((other for other in children if folded(str(other)) == key), key)
        child = children.get(key)
        line = self.data.lines[key] if child and isinstance(key, str) else child.line if child else self.line
        label = f"{self.label}[{key}]" if isinstance(key, int) else f"{self.label}.{key}".removeprefix(".")
        return Place(self.file, self.report, child, line, label)

    def below(self) -> Iterator["Place"]:
        """Each place under this one that keys lead to."""
        for key in self.data if isinstance(self.data, Keyed) else ():
            yield self[key]
            yield from self[key].below()

    def error(self, message: str) -> None:
        self.report.error(self.file, self.line, self._labelled(message))

    def warn(self, message: str) -> None:
        self.report.warn(self.file, self.line, self._labelled(message))

    def refusal(self, message: str) -> InputError:
        return bad(self.file, self._labelled(message), self.line)

    def _labelled(self, message: str) -> str:
        return f"{self.label}: {message}" if self.label else message

    def known(self, name: str, known: Collection[str], what: str) -> bool:
        """Whether `name` is one of the `known` names of a `what`, such as "object". If not, that is an error."""
        if name not in known:
            self.error(f"there is no {what} {quoted(name)}; {choices(name, known, what + 's')}")
        return name in known

    def unknown_key(self, line: int, key: str, keys: Collection[str]) -> None:
        hint = choices(_SYNONYMS[key] if _SYNONYMS.get(key) in keys else key, keys, "keys")
        if key in _ROTATIONS and "rpy" in keys:
            hint = "give a rotation as rpy, or say a quaternion's order with quat_xyzw or quat_wxyz"
        elif ":" in key:
            hint = "put a space after the colon"
        elif key.isdecimal():
            hint = "write numbers with a decimal point, not a comma"
        self.report.error(self.file, line, self._labelled(f"unknown key {quoted(key)}; {hint}"))

    def parse(self, kind: type[T], default: Any = None) -> T | None:
        """The value here, or `default` if there is none, as a `kind`. None if it has errors, which are reported."""
        try:
            return _adapter(cast(Hashable, kind)).validate_python(
                default if self.data is None else self.data, context=self
            )
        except ValidationError as failure:
            for error in failure.errors(include_url=False):
                self._explain(error)
            return None

    def entries(self) -> Iterator[tuple[str, "Place"]]:
        """The keys of a mapping, as folded names, each with its place."""
        if not isinstance(self.data, Keyed):
            if self.data is not None:
                self.error(f"expected names, each with its settings, not {quoted(self.data)}")
            return
        seen: dict[str, str] = {}
        for key in self.data:
            at = self[key]
            name: str | None = Place(self.file, self.report, None, at.line, self.label).parse(Name, key)
            if name and seen.setdefault(name, key) != key:
                at.error(f"this clashes with {quoted(seen[name])}, since names are matched without case")
            elif name:
                yield name, at

    def _explain(self, error: ErrorDetails) -> None:
        at, kind, steps = self, error["type"], list(error["loc"])
        missing = steps.pop() if kind == "missing" else None
        for step in steps:
            at = at[step] if at.node and step in at.node.children else at
        given, details = error["input"], error.get("ctx", {})
        if isinstance(missing, int):
            at.error(f"has too few values: {quoted(given)}")
        elif missing:
            at.error(f"needs {quoted(missing)}")
        elif kind == "too_long":
            at.error(f"takes {details['max_length']} values, not {len(given)}: {quoted(given)}")
        elif kind == "too_short":
            if len(given) < details["min_length"]:  # Otherwise its items had errors of their own.
                at.error(f"needs at least {details['min_length']} item")
        elif kind == "value_error":
            at.error(str(details["error"]))
        elif expected := _EXPECTED.get(kind.partition("_")[0]):
            at.error(f"expected {expected}, not {'nothing' if given is None else quoted(given)}")
        else:
            at.error(f"{error['msg'].replace('Input should', 'must')}, not {quoted(given)}")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
