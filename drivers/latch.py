"""The driver thread's mode, and the latch that Stop sets. Every method may be called from any thread."""

import threading
from collections.abc import Callable

from drivers.jobs import Commanded, Ended, Mode, ModeChanged

LATCHED = (Mode.STOPPING, Mode.STOPPED, Mode.ALARM)


class Latch:
    """`announce` is given each change of mode and each permitted command, in order, and must only queue it."""

    def __init__(self, announce: Callable[[ModeChanged | Commanded], None]) -> None:
        self._announce = announce
        self._lock = threading.Lock()
        self.mode = Mode.DISCONNECTED
        self.reason: Ended | None = None
        """The first cause since the last reset, and None while motion is allowed."""
        self.pending = False
        """Whether the driver has yet to be told to stop."""

    def trip(self, reason: Ended) -> None:
        with self._lock:
            self.reason, self.pending = self.reason or reason, True
            if self.mode is not Mode.ALARM:
                self._enter(Mode.STOPPING)

    def permit(self, commanded: Commanded | None = None) -> None:
        """Raise `Ended` if latched. So no command is ever announced after the stop that forbids it."""
        with self._lock:
            if (reason := self.reason) is not None:
                raise Ended(reason.outcome, reason.cause, reason.message)
            if commanded is not None:
                self._announce(commanded)

    def take(self) -> None:
        """The driver is about to be told."""
        with self._lock:
            self.pending = False

    def reset(self, mode: Mode) -> bool:
        """Whether motion is now allowed."""
        with self._lock:
            if self.mode is Mode.STOPPED and not self.pending:
                self.reason = None
                self._enter(mode)
            return self.reason is None

    def enter(self, mode: Mode, message: str = "") -> None:
        """Ignored if the latch has been set or reset since the caller looked."""
        with self._lock:
            if (mode in LATCHED) == (self.reason is not None) and not self.pending:
                self._enter(mode, message)

    def _enter(self, mode: Mode, message: str = "") -> None:
        if mode is not self.mode:
            self.mode, reason = mode, self.reason
            self._announce(ModeChanged(mode, reason.cause, message or reason.message) if reason else ModeChanged(mode))
