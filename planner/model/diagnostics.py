"""Problems in a user's files, each with its place."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Diagnostic:
    """One problem. `line` counts from 1, and is 0 where the whole file is meant."""

    file: str
    line: int
    message: str
    warning: bool = False

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {'warning: ' * self.warning}{self.message}"


class InputError(Exception):
    """Bad input, with every problem that was found in it."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def bad(where: Path | str, message: str, line: int = 0) -> InputError:
    """One problem, in a file or in the argument that `where` names."""
    return InputError([Diagnostic(str(where), line, message)])
