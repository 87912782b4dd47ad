"""How the driver thread passes its time: a period at a go, serving calls and delivering reports in between."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from drivers.background import settle
from drivers.interface import Driver, DriverError, Fault, FaultKind, Measurement
from drivers.jobs import Cause, Ended, Mode, Outcome, Report
from drivers.latch import Latch

log = logging.getLogger(__name__)

POLL = 0.1
"""Seconds of wall time between measurements while a simulation's own time stands still."""


class Pulse:
    """Other threads may append to `calls` and `outbox`, and set `wake`. The methods are the driver thread's alone."""

    def __init__(self, driver: Driver, listen: Callable[[Report], None], pace: float | None) -> None:
        self.driver, self._listen, self.pace = driver, listen, pace
        self.wake = threading.Event()
        self.calls: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self.outbox: deque[Report] = deque()
        self.latch = Latch(self.outbox.append)
        self.latest: Measurement | None = None
        """None until the driver has connected."""
        self._due = time.monotonic()

    @property
    def headless(self) -> bool:
        """Whether the driver's time stands still unless a job needs it to pass."""
        return self.driver.stepped and self.pace is None

    def measure(self) -> Measurement:
        if self.latest is None:
            raise DriverError(FaultKind.LINK, "No robot is connected.")
        try:
            self.latest = self.driver.measure()
        except Exception as error:
            self.latest = replace(self.latest, fault=Fault(FaultKind.LINK, f"The driver could not measure: {error}"))
        return self.latest

    def period(self, pace: float | None) -> None:
        """Let one period pass. Stop cuts it short."""
        driver = self.driver
        self.serve()
        if not driver.stepped:
            spent = driver.now() - self.latest.time if self.latest else 0.0
            due = driver.now() + driver.period - min(max(spent, 0.0), driver.period / 2)
            while (left := due - driver.now()) > 1e-6 and not self.latch.pending:
                self._wait(left)
                self.serve()
            return
        if pace is not None:
            self._due = max(self._due + driver.period / pace, time.monotonic() - POLL)
            while (left := self._due - time.monotonic()) > 0 and not self.latch.pending:
                self.wake.wait(left)
                self.serve()
        if not self.latch.pending:
            self._wait(driver.period)

    def rest(self) -> None:
        """Wait for something to do, with the driver's clock left alone."""
        self.tell()
        self.wake.wait(POLL)
        self.serve()

    def serve(self) -> None:
        """Calls wait while a stop is pending."""
        self.wake.clear()
        while self.calls and not self.latch.pending:
            settle(*self.calls.popleft())
        if self.calls:
            self.wake.set()
        self.tell()

    def tell(self, *reports: Report) -> None:
        """Motion that can no longer be reported is halted."""
        self.outbox.extend(reports)
        while self.outbox:
            try:
                self._listen(self.outbox.popleft())
            except Exception as error:
                log.exception("The driver thread's listener failed")
                if self.latch.mode in (Mode.RUNNING, Mode.PAUSING, Mode.PAUSED):
                    self.latch.trip(Ended.unexpectedly(error))

    def _wait(self, seconds: float) -> None:
        try:
            self.driver.wait(seconds, self.wake)
        except Exception as error:
            if self.latch.reason is None:
                self.latch.trip(Ended(Outcome.HALTED, Cause.HARDWARE, f"The driver failed: {error}"))
            self.wake.wait(seconds)
