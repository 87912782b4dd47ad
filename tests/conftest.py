"""No test touches the user's data or settings, and none leaves a thread or a process behind."""

import contextlib
import os
import signal
import threading
import time
from pathlib import Path

import pytest

OUR_THREADS = ("tasp-session", "tasp-recorder", "tasp-progress", "driver")
GRACE_SECONDS = 10

# A shell starts background jobs with Ctrl-C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """The cache of compiled kernels stays shared, or each run would compile them again."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(variable, str(tmp_path_factory.mktemp(variable.lower())))
        yield


def _children():
    """The running child processes, each with its command line, but for multiprocessing's own housekeeper."""
    found = {}
    for listing in Path(f"/proc/{os.getpid()}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for pid in listing.read_text().split():
                found[pid] = Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace")
    return {f"process {pid}: {line}" for pid, line in found.items() if line and "resource_tracker" not in line}


def _running():
    threads = (thread for thread in threading.enumerate() if not thread.daemon or thread.name in OUR_THREADS)
    return {f"thread {thread.name} {thread.ident}" for thread in threads} | _children()


@pytest.fixture(scope="module", autouse=True)
def nothing_leaks():
    """For each module, so that its tests may share a session or a server."""
    before = _running()
    yield
    deadline = time.monotonic() + GRACE_SECONDS
    while (leaked := _running() - before) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not leaked, f"left running: {sorted(leaked)}"
