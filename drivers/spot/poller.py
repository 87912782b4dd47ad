"""The SDK's calls block, so whatever is asked regularly is asked on a thread of its own."""

import threading
import time
from collections.abc import Callable


class Poller:
    """Calls `poll` every `period` seconds, whatever it raises, which goes to `failed`."""

    def __init__(self, name: str, period: float, poll: Callable[[], None], failed: Callable[[Exception], None]) -> None:
        self._period, self._poll, self._failed = period, poll, failed
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._main, name=f"spot {name}", daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._ending.set()

    def join(self) -> None:
        self._thread.join()

    def _main(self) -> None:
        due = time.monotonic()
        while not self._ending.wait(max(due - time.monotonic(), 0)):
            due = time.monotonic() + self._period
            try:
                self._poll()
            except Exception as error:
                if not self._ending.is_set():
                    self._failed(error)
