"""Where simulated trials run. On local cores and on a cluster alike, a thread hands each to a warm process."""

import contextlib
import pickle
import subprocess
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple

from drivers.loading import module_command
from planner.model.diagnostics import InputError, bad
from tasp_app.session.trials.values import Setup, Trial

CONNECT_SECONDS = 10
END_SECONDS = 3


class Order(NamedTuple):
    source: str
    """The project's folder, or its name if it is bundled."""
    setup: Setup
    seed: int
    record: bool
    nice: int


class Done(NamedTuple):
    trial: Trial
    recording: bytes | None


class Died(Exception):
    """The process that had the trial has ended."""


class _Crew:
    """One batch's processes on this computer: as many as have been needed at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._dismissed = False

    def perform(self, order: Order) -> Done | InputError | Died:
        process = None
        try:
            process = self._take()
            assert process.stdin and process.stdout
            process.stdin.write(pickle.dumps(order))
            process.stdin.flush()
            answer: Done | InputError = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            return Died(f"exit code {_end(process)}" if process else str(error))
        self._idle.append(process)
        return answer

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            while self._all:
                _end(self._all.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        """A new process is in a group of its own, so that Ctrl-C cannot turn its trial into a failure."""
        with self._lock:
            if self._dismissed:
                raise OSError("the batch has ended")
            while self._idle:
                if (process := self._idle.pop()).poll() is None:
                    return process
            command, pipe = module_command("tasp_app.session.trials.worker"), subprocess.PIPE
            self._all.append(process := subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0))
            return process


def _end(process: subprocess.Popen[bytes]) -> int:
    assert process.stdin and process.stdout
    with contextlib.suppress(OSError):
        process.stdin.close()
    try:
        process.wait(END_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
    process.stdout.close()
    return process.wait()


_crews: dict[str, _Crew] = {}


def perform(batch: str, order: Order) -> Done | InputError | Died:
    """What goes wrong is returned, so that it reaches the batch from a cluster as it does from a thread."""
    return _crews.setdefault(batch, _Crew()).perform(order)


def dismiss(batch: str) -> None:
    _crews.setdefault(batch, _Crew()).dismiss()


Submit = Callable[[Order], Future[Done | InputError | Died]]


@contextlib.contextmanager
def hired(workers: int, scheduler: str | None) -> Iterator[Submit]:
    """At the end, the trials that are still running are dropped, and their processes end."""
    batch = uuid.uuid4().hex
    with _threads(batch, workers) if scheduler is None else _cluster(batch, scheduler) as executor:
        yield lambda order: executor.submit(perform, batch, order)


@contextlib.contextmanager
def _threads(batch: str, workers: int) -> Iterator[Executor]:
    with ThreadPoolExecutor(workers, "tasp-trials") as executor:
        try:
            yield executor
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            dismiss(batch)


@contextlib.contextmanager
def _cluster(batch: str, address: str) -> Iterator[Executor]:
    if not address.strip():  # Dask would fall back on an address of its own, or start a cluster
        raise bad("scheduler", "give its address, as tcp://HOST:PORT")
    try:
        from distributed import Client
    except ImportError:
        raise bad("scheduler", "a cluster needs the dask extra: pip install 'tasp-console[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise bad("scheduler", f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            with contextlib.suppress(Exception):  # if the scheduler has gone, the processes end once they are idle
                executor.shutdown(wait=False)
                if client.status == "running":
                    client.run(dismiss, batch, on_error="ignore", callback_timeout=CONNECT_SECONDS)
