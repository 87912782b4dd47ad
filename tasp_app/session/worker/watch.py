"""The planner process's listener to one search: it batches events, and holds the search at a breakpoint."""

import threading
import time
from collections.abc import Callable

from planner.model.trace import Attempted, NodeOpened, SearchEvent
from tasp_app.session.values import SearchBreaks
from tasp_app.session.worker.wire import Control, Progress, Steering

BATCH_SECONDS = 0.05


def breakpoint_hit(breaks: SearchBreaks, event: SearchEvent) -> str:
    """Why this event pauses the search, if it does."""
    match event:
        case NodeOpened(node=0) if breaks.start:
            return "at the start"
        case NodeOpened(learned=learned) if learned and breaks.learned:
            return f"learned that {learned[0]}"
        case Attempted(succeeded=False) if breaks.failure:
            return f"found no {event.work} for {event.action}"
        case Attempted() if event.action.skill in breaks.skills:
            return f"at {event.action}"
    return ""


class Watch:
    """`steer` is called by the thread that reads from the session, and the rest by the one that searches."""

    def __init__(self, send: Callable[[Progress], None]) -> None:
        self.cancelled = False
        self._send = send
        self._breaks: SearchBreaks | None = None
        self._pausing = False
        self._go = threading.Event()
        self._events: list[SearchEvent] = []
        self._due = 0.0

    def begin(self, breaks: SearchBreaks) -> bool:
        """Take the breakpoints that came with the call, unless there are newer. False if it is already cancelled."""
        self._breaks, self._due = self._breaks or breaks, time.monotonic() + BATCH_SECONDS
        return not self.cancelled

    def steer(self, steering: Steering) -> None:
        if isinstance(steering, SearchBreaks):
            self._breaks = steering
            return
        self.cancelled |= steering is Control.CANCEL
        self._pausing = steering in (Control.PAUSE, Control.STEP)
        if steering is not Control.PAUSE:
            self._go.set()

    def hear(self, event: SearchEvent) -> None:
        self._events.append(event)
        self._go.clear()
        why = breakpoint_hit(self._breaks or SearchBreaks(), event) or ("by the operator" if self._pausing else "")
        if why and not self.cancelled:
            self.flush(why)
            self._go.wait()
        elif time.monotonic() >= self._due:
            self.flush()

    def flush(self, paused: str = "") -> None:
        if self._events and not self.cancelled:
            self._send(Progress(tuple(self._events), paused))
        self._events, self._due = [], time.monotonic() + BATCH_SECONDS
