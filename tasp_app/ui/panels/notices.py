"""Strips across the window for what needs an answer. None is modal, so Stop is never out of reach."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from tasp_app.session.events import LinkChanged, Logged
from tasp_app.session.session import Session
from tasp_app.session.values import Severity
from tasp_app.session.view import Part
from tasp_app.ui.console import Console
from tasp_app.ui.files import Files
from tasp_app.ui.layout import row
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Label, button, set_tone

MOST_LINES = 6


class Strip(QFrame):
    def __init__(self, tone: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(line := row(self.label, *buttons))
        line.setStretch(0, 1)
        line.setContentsMargins(6, 0, 2, 0)
        self.setProperty("tone", tone)
        self.hide()

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))


class Notices(Panel):
    parts = Part.PROJECT | Part.EDITS | Part.STATUS

    def __init__(self, console: Console, files: Files) -> None:
        super().__init__(console, margin=0)
        self._files, self._copy = files, files.kept if console.session else ""
        self.setMinimumHeight(1)
        self.trust = button("Trust this folder", partial(console.command, Session.trust))
        self.reload = button("Reload, and lose my edits", partial(console.command, Session.reload))
        self.save = button("Save", self._save_first, tone="primary")
        self.discard, self.stay = button("Discard them", self._go_on), button("Cancel", self._stay)
        self.problems = Strip("trouble", button("Dismiss", self._dismiss))
        self.alarm, self.untrusted, self.outdated = (
            Strip("trouble"),
            Strip("caution", self.trust),
            Strip("caution", self.reload),
        )
        self.unsaved = Strip("caution", self.save, self.discard, self.stay)
        self.open_kept, self.pass_kept = button("Open the copy", self._open_kept), button("Dismiss", self._pass_kept)
        self.kept = Strip("caution", self.open_kept, self.pass_kept)
        self.column.setSpacing(1)
        for strip in (self.alarm, self.unsaved, self.problems, self.untrusted, self.outdated, self.kept):
            self.column.addWidget(strip)
        self._dismissed: object = None
        self._then: Callable[[], object] | None = None
        self._saving = False

    def unless_unsaved(self, then: Callable[[], object]) -> None:
        """Does this at once if no edit would be lost, and otherwise once the operator has saved or discarded them."""
        self._then, self._saving = then, False
        if self.view.edits.unsaved and not self.view.replay:
            self.invalidate()
        else:
            self._go_on()

    def refresh(self) -> None:
        view, live = self.view, not self.view.replay
        if self._saving and not view.edits.unsaved:
            self._go_on()
        lines = [] if view.diagnostics is self._dismissed else list(map(str, view.diagnostics))
        more = [f"and {len(lines) - MOST_LINES} more: `tasp check` lists them all"] * (len(lines) > MOST_LINES)
        broken = any(not each.warning for each in view.diagnostics)
        set_tone(self.problems, "trouble" if broken else "caution")
        self.problems.say(
            "\n".join(["The project cannot be opened:"] * (broken and bool(lines)) + lines[:MOST_LINES] + more)
        )
        alarms = [
            f"Press the hardware emergency stop. {view.why}" * view.alarm,
            view.recording.problem if view.recording else "",
        ]
        self.alarm.say("\n".join(filter(None, alarms)))
        code = ", ".join(view.untrusted) * live
        self.untrusted.say(
            code and f"This project runs code of its own: {code}. Trust it only if you know who wrote it."
        )
        self.outdated.say("The project's files have changed on disk." * (view.edits.changed_on_disk and live))
        self.unsaved.say("There are edits that have not been saved." * (self._then is not None))
        self.kept.say(self._copy and f"The console was ended with unsaved edits. They are in a copy: {self._copy}")

    def _open_kept(self) -> None:
        self._files.open(self._copy)
        self._pass_kept()

    def _pass_kept(self) -> None:
        self._files.forget_kept(self._copy)
        self._copy = self._files.kept
        self.invalidate()

    def _save_first(self) -> None:
        self._saving = True
        self._files.save()

    def _go_on(self) -> None:
        then = self._then
        self._stay()
        if then:
            then()

    def _stay(self) -> None:
        self._then, self._saving = None, False
        self.invalidate()

    def _dismiss(self) -> None:
        self._dismissed = self.view.diagnostics
        self.invalidate()


class Toast(Label):
    """Says for a few seconds why something was refused, over the window and without moving anything in it."""

    def __init__(self, console: Console, parent: QWidget) -> None:
        super().__init__(tone="caution", wrap=True)
        self.setParent(parent)
        self.setMargin(6)
        self._over = parent
        self._timer = QTimer(self, singleShot=True, interval=7000)
        self._timer.timeout.connect(self.hide)
        console.heard.connect(self._hear)
        self.hide()

    def pop(self, text: str) -> None:
        self.say(text)
        width = min(self.fontMetrics().horizontalAdvance(text) + 40, 560)
        self.setGeometry((self._over.width() - width) // 2, 44, width, self.heightForWidth(width))
        self.raise_()
        self._timer.start()

    def _hear(self, body: object) -> None:
        if isinstance(body, Logged) and body.severity is not Severity.INFO:
            self.pop(body.text)
        elif isinstance(body, LinkChanged) and not body.link.connected:
            self.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()
