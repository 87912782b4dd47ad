"""Gathers the problems of one load, so that all of them are reported at once."""

import difflib
import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from planner.formats import limits
from planner.model.diagnostics import Diagnostic, InputError, bad


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 70 else f"{text[:67]}..."


def choices(name: object, known: Iterable[str], what: str) -> str:
    """The end of a message about an unknown name: the nearest that would work, and the others."""
    names = sorted(map(str, known))
    if not names:
        return f"there are no {what}"
    lowered = {known_name.lower(): known_name for known_name in names}
    close = difflib.get_close_matches(str(name).lower()[:100], lowered, 1)
    listed = ", ".join(names[:24]) + (f" and {len(names) - 24} more" if len(names) > 24 else "")
    return f"{f'did you mean {lowered[close[0]]!r}? ' if close else ''}known {what}: {listed}"


def likely_meant(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is a misspelling of, if any is that near."""
    return next(iter(difflib.get_close_matches(name[:100], list(known), 1, 0.8)), None)


def is_file(path: Path) -> bool:
    """`Path.is_file` raises on a name that is too long, and in a folder that may not be read."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def siblings(path: Path) -> list[Path]:
    """What lies beside a file that is missing."""
    try:
        return sorted(path.parent.iterdir())
    except (OSError, ValueError):
        return []


def decoded(data: bytes, file: Path | str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise bad(file, "is not UTF-8 text; save it as UTF-8", line) from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Report:
    """`files` has the digest of each file that was read. `staged` are contents to read in place of what is on disk."""

    def __init__(self, staged: Mapping[Path, bytes] | None = None) -> None:
        self._staged = staged or {}
        self.files: dict[Path, str] = {}
        self.errors = 0
        self._found: dict[Diagnostic, None] = {}

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(sorted(self._found, key=lambda found: (found.warning, found.file, found.line)))

    def error(self, file: Path | str, line: int, message: str) -> None:
        self.add(Diagnostic(str(file), line, message))

    def warn(self, file: Path | str, line: int, message: str) -> None:
        self.add(Diagnostic(str(file), line, message, warning=True))

    def add(self, found: Diagnostic) -> None:
        self._found[found] = None
        self.errors += not found.warning
        if self.errors > limits.MESSAGES:
            last = Diagnostic(found.file, 0, f"reading stopped after {limits.MESSAGES} errors")
            raise TooManyErrors((*self.diagnostics, last))

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """An `InputError` ends the block, and reading goes on after it."""
        try:
            yield
        except TooManyErrors:
            raise
        except InputError as error:
            for found in error.diagnostics:
                self.add(found)

    def finish(self) -> None:
        if self.errors:
            raise InputError(self.diagnostics)

    def read_bytes(self, path: Path, limit: int) -> bytes:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise bad(path, "is not a file")
            if (size := max(status.st_size, len(self._staged.get(path, b"")))) > limit:
                raise bad(path, f"is {size / 1e6:.1f} MB; the limit is {limit / 1e6:g} MB")
            data = self._staged.get(path) or path.read_bytes()
        except OSError as error:
            raise bad(path, f"cannot be read: {error.strerror}") from None
        self.files[path] = digest(data)
        return data

    def read_text(self, path: Path, limit: int) -> str:
        return decoded(self.read_bytes(path, limit), path)


class TooManyErrors(InputError):
    """Reading was given up."""
