"""YAML as a tree of nodes that know where they are in the text.

A bare word stays text until a field asks for a number or a truth value, so `no`, `on` and `007` are fine names.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import Scanner

from planner.formats import limits
from planner.formats.report import Report, quoted
from planner.model.diagnostics import bad

MERGE = "<<"
_NOTHING = ("", "~", "null", "Null", "NULL")


class Bare(str):
    """Text that was written without quotes."""


class Keyed(dict[str, Any]):
    """A mapping's data, with the line of each key."""

    lines: dict[str, int]


@dataclass(eq=False, slots=True)
class Node:
    """`start` and `end` index the text. An alias has its own place, and the data and children of its `target`."""

    data: Any
    line: int
    start: int
    end: int
    flow: bool = False
    children: dict[str | int, "Node"] = field(default_factory=dict)
    """By key or index, with what `<<` merges in."""
    entries: list[tuple["Node", "Node"]] = field(default_factory=list)
    """A mapping's keys and values, as they are written."""
    target: "Node | None" = None
    size: int = 1
    depth: int = 0


def plain(data: Any) -> Any:
    """Free-form data, with bare numbers and truth values read as YAML 1.2 reads them."""
    if isinstance(data, dict):
        return {key: plain(value) for key, value in data.items()}
    if isinstance(data, list):
        return [plain(value) for value in data]
    if not isinstance(data, Bare):
        return data
    if data.lower() in ("true", "false"):
        return data.lower() == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,30}", data):
        return int(data)
    return float(data) if re.fullmatch(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?", data) else str(data)


class _Scanner(Scanner):
    """Reads `[?a, ?b]` as two words, as YAML 1.2 says, where ruamel.yaml would see two keys."""

    def check_key(self) -> bool:
        return bool(self.reader.peek(1) in "\0 \t\r\n")

    def check_plain(self) -> bool:
        return bool(self.reader.peek() == "?" or super().check_plain())

    def fetch_flow_collection_start(self, *args: Any, **kwargs: Any) -> None:
        # The scanner looks far ahead before the first event, at a cost that grows with the depth.
        if self.flow_level > limits.NESTING:
            raise MarkedYAMLError(problem=_TOO_DEEP, problem_mark=self.reader.get_mark())
        super().fetch_flow_collection_start(*args, **kwargs)


_TOO_DEEP = f"values are nested more than {limits.NESTING} deep, which is the limit"


def parse_yaml(text: str, file: Path | str, report: Report) -> Node:
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _Scanner
    try:
        return _Composer(yaml.parse(text), file, report).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = error.problem or error.context
        if text[mark.index : mark.index + 1] == "\t":
            cause = "it has a tab here; use spaces"
        elif (odd := text.find("\N{NO-BREAK SPACE}", 0, mark.index + 1)) >= 0:
            cause = (
                f"{cause}; line {text.count(chr(10), 0, odd) + 1} has a no-break space, where a plain one may belong"
            )
        elif error.context and error.context_mark and error.context_mark.line != mark.line:
            cause = f"{cause}, {error.context} that starts on line {error.context_mark.line + 1}"
        raise bad(file, f"is not valid YAML: {cause}", mark.line + 1) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise bad(file, f"has the control character {error.character:#x}; save it as UTF-8 text", line) from None
    except (AssertionError, ValueError, OverflowError) as error:  # An unknown %YAML version, or a bad \U escape.
        raise bad(file, f"is not valid YAML: {error}", yaml.reader.line + 1) from None


class _Composer:
    def __init__(self, stream: Any, file: Path | str, report: Report) -> None:
        self.stream, self.file, self.report = stream, file, report
        self.anchors: dict[str, Node] = {}

    def document(self) -> Node:
        root = Node(None, 1, 0, 0)
        for event in self.stream:
            if isinstance(event, events.DocumentStartEvent):
                node = self._node(next(self.stream), 0)
                if root.data is not None and node.data is not None:
                    raise bad(self.file, "a second YAML document starts here", event.start_mark.line + 1)
                root = root if node.data is None else node
        return root

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(None, event.start_mark.line + 1, event.start_mark.index, event.end_mark.index)
        if depth > limits.NESTING:
            raise bad(self.file, _TOO_DEEP, node.line)
        if isinstance(event, events.AliasEvent):
            if (target := self.anchors.get(event.anchor)) is None:
                raise bad(self.file, f"*{event.anchor} needs a whole value marked &{event.anchor} above", node.line)
            node.target, node.data, node.children = target, target.data, target.children
            node.size, node.depth = target.size, target.depth
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str", "tag:yaml.org,2002:float", "tag:yaml.org,2002:int"):
            raise bad(self.file, f"the tag {quoted(event.tag)} is not supported; write the plain value", node.line)
        if not isinstance(event, events.ScalarEvent):
            self._collection(node, event, depth)
        elif event.style or event.tag == "tag:yaml.org,2002:str":
            node.data = event.value
        elif event.value not in _NOTHING:
            node.data = Bare(event.value)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _collection(self, node: Node, opening: Any, depth: int) -> None:
        items: list[Node] = []
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            items.append(item := self._node(event, depth + 1))
            node.size += item.size
            node.depth = max(node.depth, item.depth + 1)
            if node.size > limits.YAML_VALUES:
                message = f"with its aliases written out, this has over {limits.YAML_VALUES:,} values, the limit"
                raise bad(self.file, message, item.line)
            if node.depth > limits.NESTING:
                raise bad(self.file, _TOO_DEEP, item.line)
        node.flow = bool(opening.flow_style)
        node.end = event.end_mark.index if node.flow or not items else items[-1].end
        if isinstance(opening, events.SequenceStartEvent):
            node.children, node.data = dict(enumerate(items)), [item.data for item in items]
        else:
            self._mapping(node, list(zip(items[::2], items[1::2], strict=True)))

    def _mapping(self, node: Node, entries: list[tuple[Node, Node]]) -> None:
        node.entries, node.data = entries, Keyed()
        lines = node.data.lines = {}
        for key, value in entries:
            if not isinstance(key.data, str):
                self.report.error(self.file, key.line, "a key must be a word; put it in quotes")
            elif key.data in lines:
                self.report.error(self.file, key.line, f"{quoted(key.data)} is already on line {lines[key.data]}")
            elif key.data != MERGE:
                node.children[str(key.data)], lines[str(key.data)] = value, key.line
        for key, value in entries:
            if key.data == MERGE:
                for source in value.children.values() if isinstance(value.data, list) else [value]:
                    if not isinstance(source.data, Keyed):
                        raise bad(self.file, f"'{MERGE}' merges mappings, as in {MERGE}: *name", key.line)
                    for name, line in source.data.lines.items():
                        node.children.setdefault(name, source.children[name])
                        lines.setdefault(name, line)
        node.data.update((name, child.data) for name, child in node.children.items())
