"""The bar that is always there: what mode this is, what is happening, and Stop."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QSlider

from tasp_app.session.session import Session
from tasp_app.session.values import Activity, Mode
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row
from tasp_app.ui.panel import Panel
from tasp_app.ui.panels.timeline import Timeline
from tasp_app.ui.widgets import Label, Line, button, set_tone, styled
from tasp_app.ui.wording import duration

STALE_SECONDS = 0.6
_TONES = {Activity.HOLDING: "warn", Activity.STOPPING: "bad", Activity.STOPPED: "bad", Activity.DONE: "good"}


class Bar(Panel):
    parts = Part.PROJECT | Part.STATUS | Part.SETTINGS | Part.EDITS

    def __init__(self, console: Console) -> None:
        super().__init__(console, margin=6)
        self.setObjectName("bar")
        self.banner, self.project = Label(style="banner"), Line(style="title")
        self.activity, self.link = Line(), Line(tone="muted")
        self.speed = styled(QSlider(Qt.Orientation.Horizontal), minimum=1, maximum=100, pageStep=10, tracking=False)
        self.speed.setFixedWidth(96)
        self.speed.setToolTip("A running step can be slowed, but goes no faster than it was approved at")
        self.speed.valueChanged.connect(self._set_speed)
        self._speed = Label(tone="muted")
        self._speed.setFixedWidth(78)
        self.plan = button("Plan", self._plan, "sitemap-outline", "Plan from the present belief (F5)")
        self.pause = button("Pause", self._pause, "pause", "Slow to rest along the path (F8)")
        hint = "Halt the robot (Esc). This is not an emergency stop."
        self.stop = button("Stop", lambda: None, "stop-circle-outline", hint, "stop")
        self.stop.setObjectName("stop")
        self.stop.pressed.connect(lambda: console.command(Session.stop))
        for each in (self.plan, self.pause, self.stop):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for each in (self.plan, self.pause):
            each.setMinimumWidth(92)
        self.stop.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line = row(self.banner, self.project, spacing=14)
        if console.replay:
            self.timeline = Timeline(console, console.replay)
            line.addWidget(self.timeline, 1)
        else:
            controls = row(self._speed, self.speed, self.plan, self.pause, spacing=8)
            line.addLayout(live := row(self.activity, self.link, controls, self.stop, spacing=18), 1)
            live.setStretch(1, 1)
        self.column.addLayout(line)
        self._clock = QTimer(self, interval=500)
        self._clock.timeout.connect(self._show_link)
        self._clock.start()

    def refresh(self) -> None:
        view, opened = self.view, self.view.project is not None
        self.banner.say(view.mode.value, view.mode.name.lower())
        self.project.setText(
            view.project.name + " •" * (view.edits.unsaved and not view.replay) if view.project else "No project"
        )
        if view.mode is Mode.REPLAY:
            return
        doing = "planning" if view.planning and not self.console.moving else view.activity.value
        doing = "preparing" if view.busy and view.activity in (Activity.IDLE, Activity.CHECKING) else doing
        self.activity.say(("paused" if view.paused else doing).capitalize() * opened, _TONES.get(view.activity, ""))
        self.plan.setText("Cancel" if view.planning else "Plan")
        self.plan.setEnabled(view.planning or self.console.editable)
        self.pause.setText("Resume" if view.paused else "Pause")
        theme.set_icon(self.pause, "play" if view.paused else "pause")
        self.pause.setEnabled(view.activity is Activity.MOVING)
        self.speed.setEnabled(opened)
        self._speed.setText(f"Speed {view.settings.speed:.0%}")
        if not self.speed.isSliderDown():
            self.speed.setValue(round(100 * view.settings.speed))
        self._show_link()

    def _show_link(self) -> None:
        view, text, tone = self.view, "", "muted"
        if view.link and not view.link.connected:
            text, tone = "No link", "bad"
        elif view.link and view.signals:
            moment, signals = view.signals[-1]
            age = signals.age + (0 if view.link.simulated else self.console.now - moment)
            text, tone = (
                (f"Link ok, {duration(age)}", tone) if age < STALE_SECONDS else (f"Stale, {duration(age)}", "bad")
            )
            lines = [f"{name}: {value}" for name, value in signals.status]
            text = "  ·  ".join((text, *lines[:2]))
            self.link.setToolTip(theme.tip("\n".join(lines)))
        self.link.setText(text)
        set_tone(self.link, tone)

    def _set_speed(self, percent: int) -> None:
        if percent != round(100 * self.view.settings.speed):
            self.console.command(Session.set_speed, percent / 100)

    def _plan(self) -> None:
        self.console.command(Session.cancel if self.view.planning else Session.plan)

    def _pause(self) -> None:
        self.console.command(Session.resume if self.view.paused else Session.pause)
