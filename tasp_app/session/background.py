"""Work that may be slow, or may never end, kept off the session's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


async def in_background(function: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, a lab's function that hangs does not keep the program from ending."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, name="tasp-background", daemon=True).start()
    return await asyncio.wrap_future(future)
