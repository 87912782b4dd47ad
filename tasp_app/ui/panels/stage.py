"""The middle of the window: the 3D view, its controls, and what it says of the selected sample."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QStackedWidget, QVBoxLayout

from planner.model.facts import Action
from planner.model.pose import Pose
from planner.model.request import Ban, Pin
from planner.model.trace import Attempted, Verdict, Work
from planner.model.words import counted
from tasp_app.session.events import BeliefChanged, Logged
from tasp_app.session.session import Session
from tasp_app.session.view import Part
from tasp_app.ui import picture, theme
from tasp_app.ui.cloud import LEGEND, Cloud
from tasp_app.ui.console import Console
from tasp_app.ui.entries import menu_button, switch
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.panels.preview import PreviewBar
from tasp_app.ui.picture import Layer
from tasp_app.ui.selection import NOTHING, Selection
from tasp_app.ui.view3d import marks
from tasp_app.ui.view3d.bodies import Hit, Look
from tasp_app.ui.view3d.viewport import Picture, Viewport
from tasp_app.ui.widgets import Choice, Label, Line, button, tool
from tasp_app.ui.wording import words

FOLLOW, EVERY_STEP, EVERY_REASON = "Step in view", "All steps", "Any verdict"
GATHER_SECONDS = 0.25
"""During a search, new samples are taken in this often."""
HELP = "Drag to orbit, right-drag to pan, scroll to zoom, double-click to frame"


class Stage(Panel):
    parts = Part.PROJECT | Part.BELIEF | Part.SEARCH | Part.PLAN | Part.PROMPT | Part.STATUS | Part.MEASURED
    pace = 0.03

    def __init__(self, console: Console) -> None:
        super().__init__(console, margin=0)
        self.viewport = Viewport(picture.colours())
        self.preview = PreviewBar(console)
        self.layers, self.look = frozenset(Layer), Look.NATURAL
        self._cloud, self._source = Cloud(), list[Attempted]()
        self._points, self._filtered = marks.vertices(), tuple[object, ...]()
        self._dragged: tuple[str, Pose] | None = None
        self._framed: object = None
        self._gathered_at = 0.0
        self.viewport.point_picked.connect(lambda point: console.select(Selection.of(*self._cloud.sample(point))))
        self.viewport.body_picked.connect(self._pick)
        self.viewport.dragged.connect(self._drag)
        console.heard.connect(self._hear)
        self.preview.moved.connect(self.invalidate)

        self.show_menu, menu = menu_button("layers-outline", "Show", "What the 3D view draws")
        self._fill(menu)
        self.step_filter = Choice(hint="Show the samples of one step")
        self.reason_filter = Choice(hint="Show the samples with one verdict")
        self._count = Label(tone="muted")
        self._count.setToolTip("<br>".join(f"<font color={c}>●</font> {name}" for name, c in LEGEND.items()))
        for choice in (self.step_filter, self.reason_filter):
            choice.setFixedWidth(132)
            choice.activated.connect(self.invalidate)
        self._filters = stack(row(self._count, self.step_filter, self.reason_filter))
        self.caption = Label(tone="note")
        self._now = button("Back to now", console.select, "arrow-u-left-top")
        self._away = stack(row(self.caption, self._now, None))
        whole = tool("fit-to-screen-outline", f"Frame the scene (Ctrl+0). {HELP}.", self.viewport.frame_scene)
        above = tool("arrow-collapse-down", "Look from above", lambda: self.viewport.frame(elevation=np.pi / 2))
        over = QVBoxLayout(self.viewport)
        over.setContentsMargins(6, 6, 6, 6)
        tools = stack(row(whole, above, self.show_menu, spacing=2))
        for plate in (tools, self._filters):
            plate.setObjectName("plate")
            plate.setContentsMargins(5, 3, 5, 3)
        over.addLayout(row(tools, None, self._filters))
        over.addStretch()
        over.addWidget(self._away)

        self.verdict = Line()
        self.pin = button("Pin", self._pin, "pin-outline", "Make this step start at this sample, and replan")
        self.ban = button("Ban", self._ban, "cancel", "Keep this step from starting near this sample, and replan")
        self._bars = QStackedWidget()
        self._bars.setContentsMargins(10, 2, 8, 2)
        self._bars.setFixedHeight(36)
        self._bars.addWidget(self.preview)
        self._bars.addWidget(stack(sample := row(self.verdict, self.pin, self.ban)))
        sample.setStretch(0, 1)
        self.column.setSpacing(0)
        self.column.addWidget(self.viewport, 1)
        self.column.addWidget(self._bars)

    def _fill(self, menu: QMenu) -> None:
        self.switches = {layer: switch(menu, layer, partial(self._switch, layer), True) for layer in Layer}
        menu.addSeparator()
        group = QActionGroup(menu)
        self.looks = {look: switch(menu, look, partial(self._dress, look), look is self.look) for look in Look}
        for action in self.looks.values():
            group.addAction(action)

    def refresh(self) -> None:
        console, view = self.console, self.view
        self.preview.follow()
        shown = picture.compose(console, self.preview.step, self.preview.ghost, self.layers)
        if not (shown and view.project):
            return
        if not shown.draggable:
            self._dragged = None
        if self._dragged:
            name, pose = self._dragged
            state = shown.state.moved(name, pose)
            handle = marks.handle(pose, state.scene[name].bounds, theme.rgba("accent"))
            shown = replace(shown, state=state, marks=handle, ghost=None)
        self._filter()
        self.viewport.show_picture(replace(shown, look=self.look, points=self._points), picture.colours())
        if self._framed != view.project.folder:
            self._framed = view.project.folder
            self.viewport.frame_scene()
        self._describe(shown)

    def _filter(self) -> None:
        view, selection = self.view, self.console.selection
        attempts = view.search.attempts if view.search else []
        origin = view.starts or view.search
        if origin is not (self._filtered or (None,))[0]:
            self._cloud, self._source = Cloud(), []
            if starts := view.starts:
                skill = view.project.skills[starts.action.skill] if view.project else None
                arm = skill.bind(starts.action, skill.arm) if skill and skill.arm else None
                self._source = [
                    Attempted(-1, -1, 0, starts.action, Work.ENDPOINTS, True, starts.state, arm, starts.samples, 0)
                ]
        if view.planning and time.monotonic() < self._gathered_at + GATHER_SECONDS:
            self.invalidate()
        elif self._cloud.extend(self._source or attempts):
            self._gathered_at = time.monotonic()
        actions = {words(action): action for action in self._cloud.actions}
        self.step_filter.offer([FOLLOW, EVERY_STEP, *actions])
        self.reason_filter.offer([EVERY_REASON, *sorted(self._cloud.reasons)])
        action: Action | None = actions.get(self.step_filter.currentText())
        if self.step_filter.currentText() == FOLLOW and not view.starts:
            action = selection.action(view) or (None if view.planning else self._in_question())
        why = self.reason_filter.currentText() if self.reason_filter.currentIndex() else None
        hidden = Layer.SAMPLES not in self.layers or (self.console.moving and not view.planning)
        wanted = (origin, len(self._cloud.attempts), action, why, hidden)
        if wanted != self._filtered:
            self._filtered, self._points = wanted, marks.vertices() if hidden else self._cloud.points(action, why)
        self._filters.setVisible(bool(self._cloud.attempts) and not hidden)
        self._count.setText(counted(len(self._points), "sample"))

    def _in_question(self) -> Action | None:
        """The step that a search failed at, or else the one that is previewed, or else the last of the plan."""
        result = self.view.search.result if self.view.search else None
        if result and result.plan is None:
            return result.failed_action
        step = self.preview.step or (self.view.steps[-1].step if self.view.steps else None)
        return step.action if step else None

    def _describe(self, shown: Picture) -> None:
        console, selection = self.console, self.console.selection
        sampled = selection.attempt is not None and not console.moving
        self._bars.setCurrentIndex(selection.verdict is not None and sampled)
        if selection.attempt and selection.verdict is not None:
            pair = " and ".join(selection.colliding)
            self.verdict.setText(
                f"{words(selection.attempt.action)}: {selection.verdict.label}{f' ({pair})' * bool(pair)}"
            )
            self.pin.setEnabled(
                console.editable and selection.verdict in (Verdict.CHOSEN, Verdict.SPARE, Verdict.NO_PATH)
            )
            self.ban.setEnabled(console.editable)
        unheard = self.view.link is not None and not self.view.link.connected
        if sampled:
            self.caption.setText("Not live: the scene as this sample saw it")
        elif console.previewed is not None:
            self.caption.setText(f"Not live: the scene before step {console.previewed + 1}")
        elif unheard:
            self.caption.setText("Not live: there is no link to the robot")
        else:
            self.caption.setText(f"Drag {shown.draggable} to move it. Shift lifts it, Ctrl turns it.")
        self._now.setVisible(sampled or console.previewed is not None)
        self._away.setVisible(sampled or console.previewed is not None or unheard or shown.draggable is not None)

    def _switch(self, layer: Layer, on: bool) -> None:
        self.layers = self.layers | {layer} if on else self.layers - {layer}
        self.invalidate()

    def _dress(self, look: Look, _: bool) -> None:
        self.look = look
        self.invalidate()

    def _pick(self, hit: Hit | None) -> None:
        self.console.select(Selection(body=hit.body) if hit else NOTHING)

    def _drag(self, name: str, world_tform_object: Pose, done: bool) -> None:
        self._dragged = name, world_tform_object
        if done:
            self.console.command(Session.move_object, name, world_tform_object)
        self.invalidate()

    def _hear(self, body: object) -> None:
        """An object that was let go is drawn there until the session has taken the move, or refused it."""
        if self._dragged and not self.viewport.dragging and isinstance(body, BeliefChanged | Logged):
            self._dragged = None
            self.invalidate()

    def _pin(self) -> None:
        attempt, i = self.console.selection.attempt, self.console.selection.sample
        if attempt and i is not None:
            self.console.command(Session.pin, Pin(attempt.action, attempt.samples.q[i]))

    def _ban(self) -> None:
        attempt, i = self.console.selection.attempt, self.console.selection.sample
        if attempt and i is not None:
            x, y, z = attempt.samples.world_tform_tool[i, :3, 3].tolist()
            self.console.command(Session.ban, Ban(attempt.action, (x, y, z)))
