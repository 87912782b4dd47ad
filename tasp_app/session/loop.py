"""The session's thread. Calls from other threads are taken up there one at a time, in order."""

import asyncio
import inspect
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, NamedTuple

from drivers.interface import DriverError
from planner.model.diagnostics import InputError
from tasp_app.session.controls.editing import Editing
from tasp_app.session.controls.parts import Parts
from tasp_app.session.setbacks import Refused, Setback
from tasp_app.session.values import Severity
from tasp_app.session.view import View

log = logging.getLogger(__name__)

TICK = 0.2
"""Seconds between heartbeats."""
POLL = 1.0
"""Seconds between looks at the project's files, and at a real robot's status."""


class Call(NamedTuple):
    function: Callable[[], Any]
    is_edit: bool
    stops: int | None
    """For a call that leads towards motion: how many Stops there had been when it was made."""


class Loop:
    def __init__(self, parts: Parts, editing: Editing) -> None:
        self._parts, self._editing = parts, editing
        self._calls: deque[Call] = deque()
        self._waiters: list[tuple[Callable[[View], Any], Future[View]]] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._stops = 0
        self.attended_at: float | None = None
        """When whatever holds the operator's Stop last showed that it is alive, if it ever has."""
        self._closed = False
        self._lock = threading.RLock()
        self._wake = asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run, name="tasp-session", daemon=True)
        self._thread.start()

    def post(self, function: Callable[[], Any], *, edit: bool = False, motion: bool = False) -> bool:
        """False once the session is closed. A call towards `motion` is dropped if a Stop overtakes it."""
        with self._lock:
            if not self._closed:
                self._calls.append(Call(function, edit, self._stops if motion else None))
                self._loop.call_soon_threadsafe(self._wake.set)
            return not self._closed

    def stop(self) -> None:
        self._parts.rig.stop()
        with self._lock:
            self._stops += 1
            if not self._closed:
                self._loop.call_soon_threadsafe(self._parts.supervisor.stop)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def aside(self, function: Callable[[], Any]) -> None:
        """In its turn, but without holding up the calls that follow."""
        self.post(lambda: self.spawn(self._attempt(function)))

    def wait(self, until: Callable[[View], Any], timeout: float | None) -> View:
        future: Future[View] = Future()

        async def enlist() -> None:
            await asyncio.sleep(0)  # work that the last call began gets its first turn
            self._waiters.append((until, future))
            self._parts.stream.changed.set()

        return self._result(future, enlist, timeout)

    def ask(self, function: Callable[[], Coroutine[Any, Any, Any]]) -> Any:
        future: Future[Any] = Future()

        async def answer() -> None:
            try:
                future.set_result(await function())
            except Exception as error:
                future.set_exception(error)

        return self._result(future, answer, None)

    def close(self) -> None:
        if self._parts.rig.busy:
            self._parts.rig.stop()
        with self._lock:
            self._stops += 1
            if not self._closed:
                self._closed = True
                self._loop.call_soon_threadsafe(self._wake.set)
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _result(self, future: Future[Any], begin: Callable[[], Any], timeout: float | None) -> Any:
        if threading.current_thread() is self._thread:
            raise RuntimeError("A listener cannot wait for the session that it listens to.")
        if not self.post(begin):
            raise RuntimeError("The session is closed.")
        return future.result(timeout)

    def _run(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        self.spawn(self._tick())
        self.spawn(self._poll())
        self.spawn(self._answer_waiters())
        while self._serving():
            if not self._calls:
                await self._wake.wait()
                self._wake.clear()
                continue
            call = self._calls.popleft()
            if call.stops in (None, self._stops):
                await self._attempt(call.function)
            if not (self._calls and self._calls[0].is_edit):
                await self._attempt(self._editing.settle)
                await asyncio.sleep(0)
        await self._parts.desk.close()
        for _, future in self._waiters:
            future.set_exception(RuntimeError("The session is closed."))

    def _serving(self) -> bool:
        with self._lock:
            return bool(self._calls) or not self._closed

    async def _attempt(self, function: Callable[[], Any]) -> None:
        try:
            if inspect.isawaitable(result := function()):
                await result
        except (Refused, Setback, InputError, DriverError) as refusal:
            self._parts.stream.log(str(refusal), Severity.WARNING)
        except Exception as error:
            log.exception("A call of the session failed")
            self._parts.stream.log(f"An internal error: {error!r}", Severity.ERROR)

    async def _answer_waiters(self) -> None:
        """Between the turns of other work, so that no waiter sees a change half made."""
        stream = self._parts.stream
        while await stream.changed.wait():
            stream.changed.clear()
            for until, future in self._waiters:
                try:
                    if until(stream.view):
                        future.set_result(stream.view.snapshot())
                except Exception as error:
                    future.set_exception(error)
            self._waiters = [waiter for waiter in self._waiters if not waiter[1].done()]

    async def _tick(self) -> None:
        while True:
            self._parts.rig.heartbeat()
            if self.attended_at is not None:
                self._parts.supervisor.unattended_for(time.monotonic() - self.attended_at)
            await asyncio.sleep(TICK)

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL)
            await self._attempt(self._parts.rig.poll)
            if self._parts.rig.realtime and not self._calls:
                self.post(self._editing.follow_files)
