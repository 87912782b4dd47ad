"""The controls of a replay."""

import time

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from tasp_app.session.replay import Replay
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row
from tasp_app.ui.widgets import Choice, Label, Scrubber, tool


class MarkedScrubber(Scrubber):
    """A tick for each phase, and the name of the one that it is in."""

    marks: tuple[tuple[float, str], ...] = ()

    def paint_groove(self, painter: QPainter) -> None:
        middle = self.height() / 2 + 5
        painter.fillRect(
            QRectF(self.INSET, middle - 2, self.place(self.fraction) - self.INSET, 4), theme.colour(theme.VIOLET)
        )
        for fraction, _ in self.marks:
            painter.fillRect(QRectF(self.place(fraction), middle - 5, 1, 10), theme.colour("muted"))
        passed = [text for fraction, text in self.marks if fraction <= self.fraction + 1e-4]
        painter.setPen(theme.colour("muted"))
        painter.drawText(
            QRectF(self.INSET, 0, self.width(), middle - 5), Qt.AlignmentFlag.AlignLeft, "".join(passed[-1:])
        )


class Timeline(QWidget):
    def __init__(self, console: Console, replay: Replay) -> None:
        super().__init__()
        self.console, self.replay = console, replay
        self._moment, self._ticked_at, self._length = replay.start, 0.0, max(replay.end - replay.start, 1e-9)
        self._timer = QTimer(self, interval=33)
        self._timer.timeout.connect(self._tick)
        self.back = tool("skip-previous", "To the phase before", lambda: self._skip(-1))
        self.play = tool("play", "Play or pause the recording", lambda: self._run(not self._timer.isActive()))
        self.forward = tool("skip-next", "To the next phase", lambda: self._skip(1))
        self.scrubber = MarkedScrubber()
        self.scrubber.marks = tuple(((moment - replay.start) / self._length, text) for moment, text in replay.marks)
        self.scrubber.valueChanged.connect(lambda: self._go(replay.start + self.scrubber.fraction * self._length))
        self._rate, self._clock = Choice(("1x", "4x", "16x", "0.25x"), "Speed of play"), Label(tone="muted")
        self._rate.setFixedWidth(70)
        cut = Label(tone="warn")
        self.setLayout(row(self.back, self.play, self.forward, self.scrubber, self._clock, self._rate, cut))
        cut.say("" if replay.complete else "Cut short")
        self._go(replay.marks[0][0] if replay.marks else replay.end)

    def _run(self, playing: bool) -> None:
        theme.set_icon(self.play, "pause" if playing else "play")
        self._timer.stop()
        if playing:
            self._go(self.replay.start if self._moment >= self.replay.end else self._moment)
            self._ticked_at = time.monotonic()
            self._timer.start()

    def _tick(self) -> None:
        elapsed, self._ticked_at = time.monotonic() - self._ticked_at, time.monotonic()
        self._go(self._moment + elapsed * float(self._rate.currentText()[:-1]))
        if self._moment >= self.replay.end:
            self._run(False)

    def _skip(self, direction: int) -> None:
        stops = [self.replay.start, *(moment for moment, _ in self.replay.marks), self.replay.end]
        self._go(next((stop for stop in stops[::direction] if (stop - self._moment) * direction > 0), self._moment))

    def _go(self, moment: float) -> None:
        self._moment = min(moment, self.replay.end)
        elapsed = self._moment - self.replay.start
        with QSignalBlocker(self.scrubber):
            self.scrubber.show_fraction(elapsed / self._length)
        self._clock.setText(f"{elapsed:.1f} / {self._length:.1f} s")
        self.console.seek(self._moment)
