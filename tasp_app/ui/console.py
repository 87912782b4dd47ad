"""What the panels share: the view of a session or a recording, the selection, and the way to command."""

import time
from collections import deque
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from tasp_app.session.events import Event
from tasp_app.session.replay import Replay
from tasp_app.session.session import Session
from tasp_app.session.values import Activity
from tasp_app.session.view import Part, View
from tasp_app.ui.selection import NOTHING, Selection

Arguments = ParamSpec("Arguments")
EVERYTHING = ~Part(0)
FOLD_SECONDS = 0.008
"""Events are folded for no longer than this at a stretch, so that keys are heard in between."""


class Console(QObject):
    """Lives on the window's thread. With a `Replay` there is no session, so nothing can be commanded."""

    changed = Signal(object)
    """The `Part`s of the view that changed."""
    selected = Signal()
    heard = Signal(object)
    """Each event's body, once the view has it. Silent in a replay."""

    def __init__(self, source: Session | Replay, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        self.session = source if isinstance(source, Session) else None
        self.replay = source if isinstance(source, Replay) else None
        self.view = self.replay.view if self.replay else View()
        self.selection = NOTHING
        self.shorter_shown = False
        """Whether the optimiser's offer is the one that is previewed, and so the one that Approve means."""
        self._events: deque[Event] = deque()
        self._folded_at = time.monotonic()
        self._search, self._prompt = self.view.search, (self.view.offer, self.view.question)
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._fold)
        if self.session:
            self.session.listen(self._events.append)
            self._timer.start()

    @property
    def now(self) -> float:
        """The session's time, which goes on between events."""
        return self.view.time + (time.monotonic() - self._folded_at if self.session else 0)

    @property
    def moving(self) -> bool:
        return self.view.activity in (Activity.MOVING, Activity.STOPPING)

    @property
    def editable(self) -> bool:
        return self.session is not None and self.view.project is not None and not self.moving

    @property
    def previewed(self) -> int | None:
        """The row before which the scene and the facts are shown, in place of the present ones."""
        return None if self.moving or self.selection.row == self.view.current else self.selection.row

    def command(
        self, method: Callable[Concatenate[Session, Arguments], None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        if self.session:
            method(self.session, *args, **kwargs)

    def select(self, selection: Selection = NOTHING) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selected.emit()

    def show_shorter(self, shown: bool) -> None:
        self.shorter_shown, self.selection = shown, NOTHING
        self.selected.emit()

    def seek(self, moment: float) -> None:
        if self.replay:
            self._announce(self.replay.seek(moment))

    def close(self) -> None:
        self._timer.stop()
        if self.session:
            self.session.close()

    def _fold(self) -> None:
        self.command(Session.heartbeat)
        parts, deadline, bodies = Part(0), time.monotonic() + FOLD_SECONDS, []
        while self._events and time.monotonic() < deadline:
            event = self._events.popleft()
            parts |= self.view.apply(event)
            bodies.append(event.body)
            self._folded_at = time.monotonic()
        self._announce(parts)
        for body in bodies:
            self.heard.emit(body)

    def _announce(self, parts: Part) -> None:
        """Whatever needs the operator brings the view back to the present."""
        view, old = self.view, self.selection
        prompt = view.offer, view.question
        called = any(new is not None and new is not seen for new, seen in zip(prompt, self._prompt, strict=True))
        of_the_search = old.node is not None or old.attempt is not None
        if (
            not old.holds_in(view)
            or (of_the_search and view.search is not self._search)
            or ((called or (self.moving and Part.STATUS in parts)) and (of_the_search or old.row is not None))
        ):
            self.selection = NOTHING
        self._search, self._prompt = view.search, prompt
        self.shorter_shown &= view.shorter is not None
        if parts:
            self.changed.emit(parts)
        if self.selection is not old:
            self.selected.emit()
