"""What has happened, in words."""

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from tasp_app.session.values import Severity
from tasp_app.session.view import KEPT_LINES, Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.panel import Panel

_TONES = {Severity.INFO: "text", Severity.WARNING: "warn", Severity.ERROR: "bad"}


class LogPanel(Panel):
    title = "Log"
    parts = Part.LOG
    pace = 0.2

    def __init__(self, console: Console) -> None:
        super().__init__(console, margin=4)
        self.text = QPlainTextEdit(readOnly=True, maximumBlockCount=KEPT_LINES)
        self.column.addWidget(self.text)
        self._last, self._theme = -1, theme.current()

    def refresh(self) -> None:
        if self.view.number < self._last or self._theme is not theme.current():
            self.text.clear()
            self._last, self._theme = -1, theme.current()
        bar, cursor = self.text.verticalScrollBar(), QTextCursor(self.text.document())
        at_end = bar.value() == bar.maximum()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for line in [line for line in self.view.log if line.number > self._last]:
            minutes, seconds = divmod(line.time, 60)
            cursor.insertText("\n" * (not cursor.atStart()) + f"{minutes:02.0f}:{seconds:04.1f}   ", _ink("muted"))
            prefix = "" if line.severity is Severity.INFO else f"{line.severity.capitalize()}: "
            cursor.insertText(prefix + line.text, _ink(_TONES[line.severity]))
            self._last = line.number
        cursor.endEditBlock()
        if at_end:
            bar.setValue(bar.maximum())


def _ink(tone: str) -> QTextCharFormat:
    ink = QTextCharFormat()
    ink.setForeground(theme.colour(tone))
    return ink
