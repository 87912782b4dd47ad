"""The base of every panel."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout

from tasp_app.session.view import Part
from tasp_app.ui.console import Console


class Panel(QFrame):
    """`refresh` is called soon after any of `parts` or the selection changes, but only while the panel can be seen.

    Each panel refreshes in a turn of the event loop of its own, so that a key never waits for all of them.
    """

    title = ""
    parts = Part(0)
    pace = 0.0
    """The least seconds between two refreshes."""

    def __init__(self, console: Console, margin: int = 8) -> None:
        super().__init__()
        self.console, self.view = console, console.view
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(margin, margin, margin, margin)
        self.column.setSpacing(6)
        self._refreshed_at = 0.0
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._refresh)
        console.changed.connect(self._changed)
        console.selected.connect(self.invalidate)

    def refresh(self) -> None:
        """Show the view as it is now."""
        raise NotImplementedError

    def invalidate(self) -> None:
        if not self._due.isActive():
            self._due.start(max(round(1000 * (self._refreshed_at + self.pace - time.monotonic())), 0))

    def showEvent(self, event: QShowEvent) -> None:
        self.invalidate()

    def _changed(self, parts: Part) -> None:
        if parts & self.parts:
            self.invalidate()

    def _refresh(self) -> None:
        if self.isVisible() and not self.visibleRegion().isEmpty():
            self._refreshed_at = time.monotonic()
            self.refresh()
