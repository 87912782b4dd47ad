"""PDDL text as nested groups of words, each with its place, and the errors found in it."""

from __future__ import annotations

import difflib
import functools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from planner.formats import report
from planner.model.diagnostics import Diagnostic, InputError
from planner.model.words import folded

if TYPE_CHECKING:
    from lark import Lark, Token

MAX_BYTES = 4_000_000
MAX_TOKENS = 500_000
MAX_NESTING = 64
MAX_ERRORS = 100

GRAMMAR = r"""
start: _node*
_node: word | group
word: WORD
group: OPEN _node* CLOSE
OPEN: "("
CLOSE: ")"
WORD: /\?[^\s();?\ufeff]*|[^\s();?\ufeff]+/
%ignore /[\s\ufeff]+|;[^\r\n]*/
"""


@dataclass(slots=True)
class Word:
    """`text` is folded; `start` and `end` index the source."""

    text: str
    line: int
    start: int
    end: int

    def __str__(self) -> str:
        return self.text


@dataclass(slots=True)
class Group:
    items: list[Node]
    line: int
    start: int
    end: int

    @property
    def head(self) -> str:
        """The first item if it is a word, and otherwise ""."""
        return self.items[0].text if self.items and isinstance(self.items[0], Word) else ""

    @property
    def rest(self) -> list[Node]:
        return self.items[1:]

    def __str__(self) -> str:
        return f"({' '.join(map(str, self.items))})"


Node = Word | Group


class _Nodes:
    """Lark calls these as it reduces each rule."""

    def start(self, nodes: list[Node]) -> list[Node]:
        return nodes

    def word(self, tokens: list[Any]) -> Word:
        return Word(folded(tokens[0]), tokens[0].line, tokens[0].start_pos, tokens[0].end_pos)

    def group(self, nodes: list[Any]) -> Group:
        return Group(nodes[1:-1], nodes[0].line, nodes[0].start_pos, nodes[-1].end_pos)


@functools.cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_Nodes())


def quoted(node: Node | str) -> str:
    return report.quoted(str(node))


def read_text(path: Path | str) -> str:
    """Of a file, or of a pipe from a program that makes problems."""
    source = Source(str(path))
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        source.fail(0, f"cannot be read: {error.strerror}")
    source.check_size(len(data))
    return report.decoded(data, path)


class Source:
    """One text that is being read. It gathers errors, so that `finish` can raise them all at once."""

    def __init__(self, file: str) -> None:
        self.file = file
        self._errors: list[Diagnostic] = []

    def error(self, place: Node | int, message: str) -> None:
        self._errors.append(Diagnostic(self.file, place if isinstance(place, int) else place.line, message))
        if len(self._errors) == MAX_ERRORS:
            self._errors.append(Diagnostic(self.file, 0, f"reading stopped after {MAX_ERRORS} errors"))
            self.finish()

    def unknown(self, place: Node, kind: str, name: str, known: Collection[str]) -> None:
        if close := difflib.get_close_matches(name[:60], known, n=1):
            hint = f"did you mean {quoted(close[0])}?"
        elif known:
            hint = f"known: {', '.join(sorted(known)[:12])}{', ...' * (len(known) > 12)}"
        else:
            hint = "none is declared"
        self.error(place, f"unknown {kind} {quoted(name)}; {hint}")

    def fail(self, place: Node | int, message: str) -> NoReturn:
        """Report an error past which nothing can be read."""
        self.error(place, message)
        raise self._failure()

    def finish(self) -> None:
        if self._errors:
            raise self._failure()

    def _failure(self) -> InputError:
        return InputError(sorted(dict.fromkeys(self._errors), key=lambda error: error.line))

    def check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            self.fail(0, f"is larger than the limit of {MAX_BYTES // 1_000_000} MB")

    def parse(self, text: str) -> list[Node]:
        self.check_size(len(text))
        parser = _parser().parse_interactive(text)
        self._check_brackets(parser.iter_parse())
        return parser.feed_eof()

    def _check_brackets(self, tokens: Iterator[Token]) -> None:
        """Blames a missing or extra bracket on the section that has it, since the count only fails at the end."""
        opened: list[int] = []
        left_open = closed_early = outer_close = 0
        follows_open = False
        for count, token in enumerate(tokens):
            line = token.line or 0
            if count == MAX_TOKENS:
                self.fail(line, f"more words and brackets than the limit of {MAX_TOKENS:,}")
            if token.type == "OPEN":
                opened.append(line)
                if len(opened) > MAX_NESTING:
                    self.fail(line, f"brackets are nested deeper than the limit of {MAX_NESTING}")
            elif token.type == "CLOSE":
                if not opened:
                    self.fail(closed_early or line, "one ')' too many, at or before this line")
                opened.pop()
                outer_close = outer_close if opened else line
            elif token.startswith(":"):
                if follows_open and len(opened) > 2:
                    left_open = left_open or opened[1]
                elif len(opened) < 2:
                    closed_early = closed_early or (outer_close if follows_open else line)
            follows_open = token.type == "OPEN"
        if opened:
            self.fail(left_open or opened[-1], "a '(' on this line is never closed")

    def definition(self, text: str, kind: str) -> tuple[str, Group]:
        """The name and the whole of `(define (KIND name) ...)`."""
        nodes = [node for node in self.parse(text) if not (isinstance(node, Group) and node.head == "in-package")]
        match nodes:
            case [Group([Word("define"), Group([Word(found), Word(name)]), *_]) as whole, *extra]:
                if found != kind:
                    self.fail(whole, f"expected a {kind}, but this file defines a {quoted(found)}")
                if extra:
                    self.error(extra[0], f"{quoted(extra[0])} comes after the end of the {kind}")
                return name, whole
        self.fail(nodes[0] if nodes else 1, f"expected (define ({kind} NAME) ...)")

    def sections(self, whole: Group, single: Sequence[str], repeated: Sequence[str] = ()) -> dict[str, list[Group]]:
        """The sections of a definition, by keyword."""
        found: dict[str, list[Group]] = {keyword: [] for keyword in (*single, *repeated)}
        for node in whole.items[2:]:
            if not isinstance(node, Group) or not node.head:
                self.error(node, f"expected a section such as ({single[-1]} ...), not {quoted(node)}")
            elif node.head in (":durative-action", ":process", ":event", ":constraints"):
                self.error(node, f"{node.head} is not supported")
            elif node.head not in found:
                self.unknown(node, "section", node.head, found)
            elif node.head in single and found[node.head]:
                self.error(node, f"a second {node.head} section; the first is on line {found[node.head][0].line}")
            else:
                found[node.head].append(node)
        return found


def contents(sections: Sequence[Group]) -> list[Node]:
    return [node for section in sections for node in section.rest]
