"""Results go to standard output, and everything else to standard error."""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from planner.model.diagnostics import InputError

DONE, NOT_DONE, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
PROGRESS_SECONDS = 2.0


class Result(NamedTuple):
    code: int
    data: dict[str, Any]
    lines: Sequence[str] = ()
    """What is printed without `--json`."""


def say(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """Names come from files, and must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def conclude(work: Callable[[], Result], as_json: bool = False) -> None:
    """Do a command's work, print its result, and exit with its code."""
    try:
        with _stdout_to_stderr():
            result = work()
    except InputError as error:
        result = _failure(BAD_INPUT, "bad_input", str(error))
    except KeyboardInterrupt:
        result = _failure(INTERRUPTED, "cancelled", "Interrupted.")
    except Exception as error:
        if os.environ.get("TASP_TRACEBACK"):
            raise
        result = _failure(NOT_DONE, "error", f"An internal error: {error!r}. Set TASP_TRACEBACK=1 to see where.")
    try:
        for line in [json.dumps(result.data)] if as_json else map(_printable, result.lines):
            print(line)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(result.code)


def _failure(code: int, status: str, explanation: str) -> Result:
    say(explanation)
    return Result(code, {"status": status, "explanation": explanation})


@contextlib.contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """For whatever a lab's code, its libraries and its processes print."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


@contextlib.contextmanager
def progress(status: Callable[[], str]) -> Iterator[None]:
    """While the block lasts, say every few seconds what `status` gives, if anything."""
    ended, began = threading.Event(), time.monotonic()

    def tell() -> None:
        pause = PROGRESS_SECONDS
        while not ended.wait(pause):
            if text := status():
                say(f"{text} ({time.monotonic() - began:.0f} s)")
                pause = min(pause * 1.5, 10.0)

    thread = threading.Thread(target=tell, name="tasp-progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
