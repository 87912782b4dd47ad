"""The bar under the 3D view that plays a step's motion on the ghost, and walks through the plan."""

import time

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from planner.model.plan import Phase, Step
from planner.model.state import WorldState
from tasp_app.session.values import StepStatus
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row
from tasp_app.ui.selection import Selection
from tasp_app.ui.widgets import Label, Scrubber, tool

INTERRUPTED = (StepStatus.FAILED, StepStatus.STOPPED)
"""The motion of such a step will not be made as it stands, so it is not shown."""
LONGEST_PLAY = 4.0
"""Seconds. A longer step is played faster."""


class PhaseScrubber(Scrubber):
    """Its groove shows the head, the policy and the tail."""

    spans: tuple[tuple[Phase, float, float], ...] = ()

    def paint_groove(self, painter: QPainter) -> None:
        for phase, start, end in self.spans:
            span = QRectF(self.place(start), self.height() / 2 + 3, self.place(end) - self.place(start) - 1, 4)
            painter.fillRect(span, theme.colour("#e08a00" if phase is Phase.POLICY else "accent"))
            if span.width() > painter.fontMetrics().horizontalAdvance(phase.value):
                painter.setPen(theme.colour("muted"))
                painter.drawText(span.adjusted(0, -18, 0, -6), Qt.AlignmentFlag.AlignCenter, phase.value)


class PreviewBar(QWidget):
    moved = Signal()

    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console = console
        self.step: Step | None = None
        self._seconds = self._total = self._rest = self._until = self._ticked_at = 0.0
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._tick)
        self.back = tool("skip-previous", "Preview the step before (Alt+Left)", lambda: self.walk(-1))
        self.play = tool("play", "Play the step on the ghost. Nothing moves.", self._toggle)
        self.forward = tool("skip-next", "Preview the step after (Alt+Right)", lambda: self.walk(1))
        self.scrubber = PhaseScrubber()
        self.scrubber.valueChanged.connect(self._scrubbed)
        self._clock = Label(tone="muted")
        self._clock.setFixedWidth(96)
        self._clock.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(row(Label("Preview", "muted"), self.back, self.play, self.forward, self.scrubber, self._clock))

    @property
    def _playable(self) -> bool:
        return self.step is not None and bool(self.step.motions())

    @property
    def ghost(self) -> WorldState | None:
        if not (self.step and self._playable) or self.console.moving:
            return None
        motion, seconds = self.step.moment(self._seconds)
        return motion.state_at(seconds)

    def follow(self) -> None:
        """Takes up the step that is selected, or else the one that is offered or next."""
        console, view = self.console, self.console.view
        index = view.current if console.previewed is None else console.previewed
        step = None if index is None else view.steps[index].step
        if console.previewed is None and view.offer:
            step = view.shorter.step if view.shorter and console.shorter_shown else view.offer.step
        elif console.moving and index is not None and view.steps[index].phase is None:
            step = self.step
        elif console.selection.row is None and index is not None and view.steps[index].status in INTERRUPTED:
            step = None
        if step is not self.step:
            self._take(step)
        if console.moving:
            self._halt(self._rest)
        for button in (self.back, self.forward):
            button.setEnabled(bool(view.steps) and not console.moving)
        for widget in (self.play, self.scrubber):
            widget.setEnabled(self._playable and not console.moving)

    def walk(self, by: int) -> None:
        view, index = self.console.view, self.console.selection.row
        if view.steps:
            index = (view.current or 0) if index is None else index
            self.console.select(Selection(row=min(max(index + by, 0), len(view.steps) - 1)))

    def _take(self, step: Step | None) -> None:
        """A new step is played once, and the ghost then rests where the policy ends."""
        self.step = step
        lengths = [step.duration(phase) if step else 0.0 for phase in Phase]
        self._total, self._rest = sum(lengths), lengths[0] + lengths[1]
        self.scrubber.spans = tuple(
            (phase, sum(lengths[:i]) / self._total, sum(lengths[: i + 1]) / self._total)
            for i, phase in enumerate(Phase)
            if lengths[i]
        )
        self.scrubber.update()
        self._halt(0.0)
        if self._playable:
            self._start(self._rest)

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._halt(self._seconds)
        else:
            self._seconds = 0.0 if self._seconds in (self._rest, self._total) else self._seconds
            self._start(self._total)

    def _start(self, until: float) -> None:
        self._until, self._ticked_at = until, time.monotonic()
        self._timer.start()
        theme.set_icon(self.play, "pause")

    def _halt(self, seconds: float) -> None:
        if self._timer.isActive():
            self._timer.stop()
            theme.set_icon(self.play, "play")
        self._show(seconds)

    def _tick(self) -> None:
        elapsed, self._ticked_at = time.monotonic() - self._ticked_at, time.monotonic()
        seconds = self._seconds + elapsed * max(self._total / LONGEST_PLAY, 1)
        if seconds >= self._until or not self.isVisible():
            self._halt(self._until)
        else:
            self._show(seconds)
        self.moved.emit()

    def _scrubbed(self) -> None:
        self._halt(self.scrubber.fraction * self._total)
        self.moved.emit()

    def _show(self, seconds: float) -> None:
        self._seconds = seconds
        with QSignalBlocker(self.scrubber):
            self.scrubber.show_fraction(seconds / (self._total or 1))
        self._clock.setText(
            f"{seconds:.1f} / {self._total:.1f} s" if self._playable and not self.console.moving else ""
        )
