"""A process that cancels a robot's motion when the console dies or freezes.

Some commands outlive their sender. A driver whose robot has no watchdog of its own starts one of these on connecting,
feeds it from `measure`, and closes it after a clean stop:

    self.watchdog = Watchdog("my_lab.arm:canceller", {"address": address})

`canceller(settings)` runs in the watchdog's process. It connects to the robot, and returns a function of no arguments
that cancels all motion. Settings go down a pipe, so they appear in no command line and no file.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from drivers.interface import DriverError, Fault, FaultKind
from drivers.loading import load, module_command

FED, RESTED, DISMISSED, READY, FIRED = b".", b"-", b"x", b"r", b"!"
ATTEMPTS = 5


class Watchdog:
    def __init__(
        self,
        source: str,
        settings: Mapping[str, Any],
        *,
        timeout: float = 1.0,
        folder: Path | None = None,
        ready_within: float = 30.0,
    ) -> None:
        """Blocks until the watchdog can reach the robot, or raises `DriverError`. It is armed by the first `feed`."""
        self._fault: Fault | None = None
        self._process = subprocess.Popen(
            module_command("drivers.watchdog"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # out of reach of a Ctrl-C that is meant for the console
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._to, self._from = self._process.stdin, self._process.stdout
        order = {"source": source, "folder": str(folder or Path.cwd()), "settings": dict(settings), "timeout": timeout}
        with suppress(BrokenPipeError):
            self._to.write(json.dumps(order).encode() + b"\n")
        answer = self._from.read(4096) if select.select([self._from], [], [], ready_within)[0] else b""
        if answer != READY:
            self._process.kill()
            self.close()
            why = answer[1:].decode(errors="replace") or "it did not answer"
            raise DriverError(FaultKind.LINK, f"The watchdog could not start: {why}")
        os.set_blocking(self._to.fileno(), False)

    def feed(self, *, resting: bool = False) -> Fault | None:
        """Never blocks. Once the watchdog has fired or died it gives a fault, which belongs in the `Measurement`.

        After a feed that is `resting`, only the console's death fires it: a robot at rest can wait for a slow console.
        """
        if self._fault is None and select.select([self._from], [], [], 0)[0]:
            fired = self._from.read(1) == FIRED
            message = "The console froze, and the watchdog stopped the robot." if fired else "The watchdog has died."
            self._fault = Fault(FaultKind.LINK, f"{message} Connect again.")
        with suppress(OSError):
            self._to.write(RESTED if resting else FED)
        return self._fault

    def close(self) -> None:
        """Dismiss it, with no cancel."""
        if self._to.closed:
            return
        with suppress(OSError):
            self._to.write(DISMISSED)
        self._to.close()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._from.close()


def _watch(answers: int) -> None:
    order = json.loads(sys.stdin.readline())
    try:
        cancel = load(order["source"], Path(order["folder"]), trusted=True)(order["settings"])
    except Exception as error:
        os.write(answers, FIRED + str(error).encode()[:2000])
        return
    os.write(answers, READY)
    timeout = None
    while select.select([0], [], [], timeout)[0] and (heard := os.read(0, 4096)):
        if DISMISSED in heard:
            return
        timeout = None if heard.endswith(RESTED) else order["timeout"]
    with suppress(OSError):
        os.write(answers, FIRED)
    _insist(cancel)


def _insist(cancel: Callable[[], None]) -> None:
    for _ in range(ATTEMPTS):
        try:
            return cancel()
        except Exception as error:
            with suppress(OSError):
                print(f"The watchdog could not cancel the robot's motion: {error}", file=sys.stderr)
            time.sleep(0.1)


if __name__ == "__main__":
    _answers = os.dup(1)
    os.dup2(2, 1)
    for _signal in (signal.SIGTERM, signal.SIGHUP):  # at a log-out, it must outlast the console
        signal.signal(_signal, signal.SIG_IGN)
    _watch(_answers)
