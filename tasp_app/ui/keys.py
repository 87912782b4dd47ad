"""Esc stops the robot, wherever the focus is."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication


class EscapeStops(QObject):
    """Filters the whole application's events, since a shortcut is not heard in a menu or a field that takes Esc."""

    def __init__(self, stop: Callable[[], None], parent: QObject) -> None:
        super().__init__(parent)
        self._stop = stop

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._stop()
            for _ in range(8):
                if popup := QApplication.activePopupWidget():
                    popup.close()
        event.accept()
        return True
