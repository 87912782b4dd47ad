"""XML elements that know their line, and read their own attributes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from planner.formats import limits
from planner.formats.report import quoted
from planner.model.diagnostics import InputError, bad


@dataclass(eq=False, slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    file: str
    line: int
    children: list["Element"] = field(default_factory=list)

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def walk(self) -> Iterator["Element"]:
        """This element and all those inside it, as they are written."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += element.children[::-1]

    def optional(self, tag: str) -> "Element":
        """The first such child, or an empty one, whose attributes take their defaults."""
        return next(iter(self.all(tag)), None) or Element(tag, {}, self.file, self.line)

    def required(self, tag: str) -> "Element":
        if not (found := self.all(tag)):
            raise self.refusal(f"{self} needs a <{tag}>")
        return found[0]

    def text(self, key: str) -> str:
        if not (value := self.attributes.get(key, "").strip()):
            raise self.refusal(f'{self} needs {key}="..."')
        return value

    def number(self, key: str, default: float | None = None, largest: float = limits.MAGNITUDE) -> float:
        return self.numbers(key, 1, None if default is None else (default,), largest)[0]

    def vector(self, key: str, default: tuple[float, ...] | None = None) -> tuple[float, float, float]:
        x, y, z = self.numbers(key, 3, default)
        return x, y, z

    def numbers(
        self, key: str, count: int, default: tuple[float, ...] | None = None, largest: float = limits.MAGNITUDE
    ) -> tuple[float, ...]:
        if default is not None and not self.attributes.get(key, "").strip():
            return default
        text = self.text(key)
        try:
            values = tuple(map(float, text.split()))
        except ValueError:
            values = (math.nan,)
        if len(values) != count or not all(abs(value) <= largest for value in values):
            wanted = "a number" if count == 1 else f"{count} numbers with spaces between them"
            size = f" up to {largest:g}" if any(abs(value) > largest for value in values) else ""
            raise self.refusal(f"{key} of {self} must be {wanted}{size}, not {quoted(text)}")
        return values

    def refusal(self, message: str) -> InputError:
        return bad(self.file, message, self.line)

    def __str__(self) -> str:
        return f"{self.tag} {quoted(self.attributes['name'])}" if self.attributes.get("name") else f"<{self.tag}>"


def parse_xml(data: bytes, file: Path | str) -> Element:
    """Prefixes stay part of the tag, since makers' files often leave their namespaces undeclared."""
    parser = expat.ParserCreate()
    stack = [Element("", {}, str(file), 0)]
    count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        element = Element(tag, attributes, stack[0].file, parser.CurrentLineNumber)
        if len(stack) > limits.NESTING:
            raise element.refusal(f"elements are nested more than {limits.NESTING} deep, which is the limit")
        if count > limits.XML_ELEMENTS:
            raise element.refusal(f"there are more than {limits.XML_ELEMENTS:,} elements, which is the limit")
        stack[-1].children.append(element)
        stack.append(element)

    def entity(*_: object) -> None:
        raise bad(file, "XML entities are not supported; write their text in place", parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise bad(file, f"is not valid XML: {expat.ErrorString(error.code)}", error.lineno) from None
    except (LookupError, ValueError) as error:
        raise bad(file, f"its encoding cannot be read ({error}); save it as UTF-8", 1) from None
    return stack[0].children[0]
