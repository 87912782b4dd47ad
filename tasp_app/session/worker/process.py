"""The session's handle on a planner process. Use it only on the session's thread."""

import asyncio
import contextlib
import itertools
import os
import socket
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from drivers.loading import module_command
from planner.model.diagnostics import Diagnostic
from planner.model.project import Project
from tasp_app.session.values import SearchBreaks
from tasp_app.session.worker import wire

CANCEL_SECONDS = 10.0
"""A process that ignores a cancel for this long, as when a lab's sampler hangs, is replaced."""
STANDARD_ERROR = 2


class PlannerError(Exception):
    """The planner raised, or its process ended."""

    def __init__(self, message: str, diagnostics: tuple[Diagnostic, ...] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


class PlannerDied(PlannerError):
    """Its process ended. It held nothing that the session lacks, so the call can be made again."""


@dataclass
class _Pending:
    project: Project
    result: asyncio.Future[Any]
    progress: Callable[[wire.Progress], None] | None


class PlannerProcess:
    """Starts at `start` or at the first call, and again after it dies. Calls are answered in order.

    `compiling` is told when a first compile begins and ends.
    """

    def __init__(self, compiling: Callable[[bool], None] = lambda _: None, *, nice: int = 0) -> None:
        self._compiling, self._nice = compiling, nice
        self._numbers = itertools.count(1)
        self._pending: dict[int, _Pending] = {}
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._project: Project | None = None
        self._task: asyncio.Task[None] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._warm = asyncio.Event()
        self._search = 0

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def start(self) -> None:
        if self._task is None:
            self._task = asyncio.create_task(self._run())

    async def warm(self) -> None:
        """Wait until the kernels are loaded, or the process has died trying."""
        self.start()
        await self._warm.wait()

    async def call(
        self,
        project: Project,
        method: str,
        *args: Any,
        progress: Callable[[wire.Progress], None] | None = None,
        breaks: SearchBreaks | None = None,
    ) -> Any:
        """Call a method of the project's planner. Cancelling this cancels that."""
        self.start()
        if project is not self._project:
            self._project = project
            self._outbox.put_nowait(wire.pack(next(self._numbers), project))
        number, result = next(self._numbers), asyncio.get_running_loop().create_future()
        self._pending[number] = _Pending(project, result, progress)
        self._outbox.put_nowait(wire.pack(number, wire.Call(method, args, breaks or SearchBreaks()), project))
        if progress:
            self._search = number
        try:
            return await result
        except asyncio.CancelledError:
            if number in self._pending:
                self._outbox.put_nowait(wire.pack(-number, wire.Control.CANCEL))
                self._watch_cancel(number)
            raise

    def steer(self, steering: wire.Steering) -> None:
        """For the running search, if there is one."""
        if self._search in self._pending:
            self._outbox.put_nowait(wire.pack(-self._search, steering))

    async def close(self) -> None:
        if task := self._task:
            task.cancel()
            await asyncio.wait([task])

    def _watch_cancel(self, number: int, was_warm: bool = False) -> None:
        if number not in self._pending:
            return
        if was_warm and self._process:
            self._process.kill()
        else:
            asyncio.get_running_loop().call_later(CANCEL_SECONDS, self._watch_cancel, number, self._warm.is_set())

    async def _run(self) -> None:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                self._process = self._spawn(theirs.fileno())
            reader, writer = await asyncio.open_connection(sock=ours)
            sending = asyncio.create_task(self._send(writer))
            try:
                await self._receive(reader)
            finally:
                sending.cancel()
                writer.transport.abort()
        finally:
            was_warm = self._warm.is_set()
            self._forget()
        if was_warm:
            self.start()

    def _spawn(self, descriptor: int) -> subprocess.Popen[bytes]:
        """In a process group of its own, out of reach of Ctrl-C, and with nothing on the caller's standard output."""
        process = subprocess.Popen(
            module_command("tasp_app.session.worker", str(descriptor)),
            pass_fds=[descriptor],
            stdin=subprocess.DEVNULL,
            stdout=STANDARD_ERROR,
            process_group=0,
        )
        if self._nice:
            os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + self._nice)
        return process

    async def _send(self, writer: asyncio.StreamWriter) -> None:
        while True:
            writer.write(await self._outbox.get())

    async def _receive(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                number, length = wire.HEADER.unpack(await reader.readexactly(wire.HEADER.size))
                self._take(number, await reader.readexactly(length))

    def _take(self, number: int, data: bytes) -> None:
        if number == wire.STARTUP:
            compiling = isinstance(wire.unpack(data), wire.Compiling)
            self._compiling(compiling)
            if not compiling:
                self._warm.set()
            return
        call = self._pending[number]
        message = wire.unpack(data, call.project)
        if isinstance(message, wire.Returned):
            del self._pending[number]
        if call.result.done():
            return
        if isinstance(message, wire.Progress):
            if call.progress:
                call.progress(message)
        elif message.error:
            call.result.set_exception(PlannerError(message.error, message.diagnostics))
        else:
            call.result.set_result(message.value)

    def _forget(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        for call in self._pending.values():
            if not call.result.done():
                call.result.set_exception(PlannerDied("The planner's process ended unexpectedly."))
        self._warm.set()
        self._compiling(False)
        self._pending, self._outbox, self._warm = {}, asyncio.Queue(), asyncio.Event()
        self._task = self._process = self._project = None
