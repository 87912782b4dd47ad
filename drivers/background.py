"""Work that may be slow, or may never end, on a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def settle(function: Callable[[], T], future: Future[T]) -> None:
    try:
        result = function()
    except Exception as error:
        future.set_exception(error)
    else:
        future.set_result(result)


def detached(function: Callable[[], T], name: str) -> Future[T]:
    """Unlike an executor's, the thread of a lab's function that hangs does not keep the program from ending."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    threading.Thread(target=settle, args=(function, future), name=name, daemon=True).start()
    return future
