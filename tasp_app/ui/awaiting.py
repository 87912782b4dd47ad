"""Work on another thread, whose result a widget is waiting for."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer

Result = TypeVar("Result")


def when_done(future: Future[Result], owner: QObject, then: Callable[[Future[Result]], None], every_ms: int) -> None:
    """Calls `then` on the window's thread, unless `owner` has gone by then.

    It polls, because a signal that another thread emits races with the deletion of its widget.
    """
    if future.done():
        then(future)
    else:
        QTimer.singleShot(every_ms, owner, lambda: when_done(future, owner, then, every_ms))
