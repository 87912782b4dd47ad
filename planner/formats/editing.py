"""Changes YAML text as little as will make it read as new data, so that comments and layout survive."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from planner.formats.document import MERGE, Bare, Node, parse_yaml
from planner.formats.report import Report
from planner.formats.splicing import Splicer
from planner.model.diagnostics import bad

_LINE_BREAK = re.compile(r"[\r\n]")
_SAFE = re.compile(r"[-+.]?\w[\w./+-]*")
_WORD = re.compile(r"(?!(null|true|false)$)[^\W\d][\w./-]*", re.IGNORECASE)


def unshared(data: Any) -> Any:
    """A copy to edit, in which nothing is shared by an alias."""
    if isinstance(data, dict):
        return {key: unshared(value) for key, value in data.items()}
    return [unshared(value) for value in data] if isinstance(data, list) else data


def edited(text: str, root: Node, wanted: dict[str, Any], file: str) -> str:
    """`root` is the parsed text, and `wanted` its data after the change. New values may be numbers and tuples."""
    wanted = _as_read(wanted)
    editor = _Editor(text)
    editor.change(root, wanted, None, 0)
    changed = editor.result()
    if parse_yaml(changed, file, Report()).data != wanted:
        raise bad(file, "is laid out in a way that cannot be changed safely; nothing was saved")
    return changed


def _as_read(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _as_read(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_as_read(value) for value in data]
    if isinstance(data, bool | int | float):
        return Bare(str(data).lower())
    return data


def _flow(data: Any) -> str:
    if isinstance(data, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return f"[{', '.join(map(_flow, data))}]"
    if data is None:
        return "null"
    return (
        data if (_SAFE if isinstance(data, Bare) else _WORD).fullmatch(data) else json.dumps(data, ensure_ascii=False)
    )


def _block(key: str, data: Any, depth: int) -> list[str]:
    """As the examples are written: sections and their items by the line, and what is smaller inline."""
    if isinstance(data, dict) and data and depth < 2 and key != "start":
        lines = [line for name, value in data.items() for line in _block(name, value, depth + 1)]
    elif isinstance(data, list) and data and isinstance(data[0], dict):
        lines = [f"- {_flow(item)}" for item in data]
    else:
        return [f"{_flow(key)}: {_flow(data)}"]
    return [f"{_flow(key)}:", *(f"  {line}" for line in lines)]


def _words(node: Node) -> Iterator[Node]:
    """The keys and single values that are written in a node, in order."""
    if node.target or not isinstance(node.data, dict | list):
        yield node
        return
    for part in itertools.chain(*node.entries) if node.entries else node.children.values():
        yield from _words(part)


class _Editor(Splicer):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._kept: dict[Node, Any] = {}
        """What each node that survives, and so its anchor, will read as."""

    def change(self, node: Node, wanted: Any, key: Node | None, depth: int) -> None:
        if node.target:
            if node.target in self._kept and self._kept[node.target] == wanted:
                return
        elif self._in_place(node, wanted, depth):
            self._kept[node] = wanted
            return
        start, end, new = node.start, self._end(node, key), _flow(wanted)
        if key and (node.start == node.end or (node.children and not node.flow and not node.target)):
            start, new = key.end, f": {new}"
        self._lift_comments(node, start, end)
        self.replace(start, end, new)

    def _lift_comments(self, node: Node, start: int, end: int) -> None:
        """A value that is written anew takes one line, so the comments inside it go above that line."""
        edges = [start, *(min(edge, end) for word in _words(node) for edge in (word.start, word.end)), end]
        between = "\n".join(self.text[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
        line, before = self._line_start(start), self._before(start)
        indent = " " * (len(before) - len(before.lstrip()))
        for comment in re.findall(r"#[^\r\n]*", between):
            self.replace(line, line, f"{indent}{comment}{self.newline}")

    def _in_place(self, node: Node, wanted: Any, depth: int) -> bool:
        if isinstance(node.data, list) and isinstance(wanted, list) and len(node.data) == len(wanted):
            for child, value in zip(node.children.values(), wanted, strict=True):
                self.change(child, value, None, depth + 1)
            return True
        if isinstance(node.data, list) and isinstance(wanted, list) and wanted and not node.flow:
            return self._shortened(node, wanted, depth)
        if node.entries and isinstance(wanted, dict):
            return self._mapping(node, wanted, depth)
        return bool(not node.children and node.data == wanted)

    def _shortened(self, node: Node, wanted: list[Any], depth: int) -> bool:
        """Whether a list of one item a line only loses some, whose lines are then removed."""
        kept, removed = list[Node](), list[Node]()
        for item in node.children.values():
            (kept if wanted[len(kept) :][:1] == [item.data] else removed).append(item)
        if len(kept) < len(wanted) or any(self._before(item.start).strip() != "-" for item in removed):
            return False
        for item in removed:
            self._remove_lines(item.start, self._end(item, None))
        for item in kept:
            self.change(item, item.data, None, depth + 1)
        return True

    def _mapping(self, node: Node, wanted: dict[str, Any], depth: int) -> bool:
        indent = self._before(node.entries[0][0].start)
        own = {key.data: (key, value) for key, value in node.entries}
        removed = [entry for name, entry in own.items() if name not in wanted and name != MERGE]
        inherited = self._inherited(own[MERGE][1]) if MERGE in own else {}
        if inherited is None or not inherited.keys() <= wanted.keys():
            removed, inherited = [*removed, own[MERGE]], {}
        if removed and (node.flow or indent.strip() or not wanted):
            return False
        if node.flow and self.text[node.end - 1] != "}":
            return bool(node.data == wanted)
        for key, value in node.entries:
            if (key, value) in removed:
                self._remove_lines(key.start, self._end(value, key))
            elif key.data != MERGE:
                self.change(value, wanted[key.data], key, depth + 1)
        after = node.entries[-1]
        for name, data in wanted.items():
            if name in own:
                after = own[name]
            elif name not in inherited or inherited[name] != data:
                end = self._end(after[1], after[0])
                if node.flow:
                    self.replace(end, end, f", {_flow(name)}: {_flow(data)}")
                else:
                    lines = "".join(f"{self.newline}{' ' * len(indent)}{line}" for line in _block(name, data, depth))
                    self.replace(self._line_end(end), self._line_end(end), lines)
        return True

    def _inherited(self, merged: Node) -> dict[str, Any] | None:
        """What `<<` will merge in; None if that is gone."""
        sources = list(merged.children.values()) if isinstance(merged.data, list) else [merged]
        if not all(source.target in self._kept for source in sources):
            return None
        return {k: v for source in reversed(sources) if source.target for k, v in self._kept[source.target].items()}

    def _end(self, node: Node, key: Node | None) -> int:
        if node.start == node.end and key:
            colon = re.compile(r"[ \t]*:|").match(self.text, key.end)
            return colon.end() if colon else key.end
        if node.flow or node.target or not node.children:
            return node.start + len(self.text[node.start : node.end].rstrip())
        if node.entries:
            return self._end(node.entries[-1][1], node.entries[-1][0])
        return self._end(node.children[len(node.children) - 1], None)

    def _remove_lines(self, start: int, end: int) -> None:
        """With the line break before them, since the last line of a file may have none after it."""
        line = self._line_start(start)
        self.replace(max(line - 1 - self.text.endswith("\r\n", 0, line), 0), self._line_end(end), "")

    def _before(self, position: int) -> str:
        return self.text[self._line_start(position) : position]

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        found = _LINE_BREAK.search(self.text, position)
        return found.start() if found else len(self.text)
