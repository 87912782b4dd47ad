"""The objects: where each is, what holds it, and adding and removing them."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from planner.model.grasps import default_grasps
from planner.model.pose import pose, rpy_of
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Cylinder, Geom, Shape, Sphere
from planner.model.state import WorldState
from planner.model.words import folded
from tasp_app.session.session import Session
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.selection import Selection
from tasp_app.ui.widgets import Choice, Label, Number, Rows, button, heading, styled

NOBODY, OBSTACLE = "Not held", "obstacle"


def _table(**lines: list[Number]) -> QWidget:
    widget = QWidget()
    table = styled(QGridLayout(widget), spacing=4)
    table.setContentsMargins(0, 0, 0, 0)
    for i, (name, numbers) in enumerate(lines.items()):
        table.addWidget(Label(name, "muted"), i, 0)
        for j, number in enumerate(numbers):
            table.addWidget(number, i, j + 1)
    return widget


class ScenePanel(Panel):
    title = "Scene"
    parts = Part.PROJECT | Part.BELIEF | Part.STATUS

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.rows = Rows((0, 120), "There are no objects. Add one below.")
        self.rows.on_pick(lambda item: console.select(Selection(body=item.text(0))))
        self.xyz = [Number(-1000, 1000, 3, " m") for _ in range(3)]
        self.rpy = [Number(-360, 360, 1, "°") for _ in range(3)]
        for i, number in enumerate(self.xyz + self.rpy):
            number.valueChanged.connect(partial(self._move, i))
        self.travel = Number(0, 1, 3)
        self.travel.setPrefix("Open by ")
        self.travel.valueChanged.connect(lambda value: console.command(Session.set_travel, self._name, value))
        self.off = button("Came off", lambda: console.command(Session.set_travel, self._name, None))
        self.holder = Choice(hint="Which arm holds it")
        self.holder.activated.connect(self._hold)
        self._heading = heading("")
        self._editor = stack(self._heading, _table(xyz=self.xyz, rpy=self.rpy), row(self.travel, self.off), self.holder)

        self.new_name = QLineEdit(placeholderText="Name")
        self.shape, self.kind = Choice(("box", "cylinder", "sphere"), "Shape"), Choice(hint="Its PDDL type")
        self.extents = [Number(0.002, 20, 3, " m", side) for side in (0.06, 0.06, 0.12)]
        self.place = [Number(-1000, 1000, 3, " m") for _ in range(3)]
        self.confirm = button("Add it", self._add, tone="primary")
        self.new_name.textChanged.connect(self.invalidate)
        sizes = _table(size=self.extents, xyz=self.place)
        self._adder = stack(heading("New object"), self.new_name, row(self.shape, self.kind), sizes, self.confirm)
        self.add = button("Add", self._offer_to_add, "plus", "Add an object")
        self.add.setCheckable(True)
        self.remove = button("Remove", lambda: console.command(Session.remove_object, self._name), "delete-outline")
        for widget in (self.rows, self._editor, self._adder):
            self.column.addWidget(widget)
        self.column.addLayout(row(self.add, self.remove))
        self._editor.hide()
        self._adder.hide()

    @property
    def _name(self) -> str:
        return self.console.selection.body or ""

    def refresh(self) -> None:
        project, belief, editable = self.view.project, self.view.belief, self.console.editable
        if not (project and belief):
            return
        state = belief.state
        items = dict(zip(state.scene, self.rows.resize_to(len(state.scene)), strict=True))
        for name, item in items.items():
            thing = state.scene[name]
            item.setText(0, name)
            item.setIcon(0, theme.icon("door" if thing.joint else "cube-outline" if thing.movable else "anchor"))
            item.setText(1, _whereabouts(state, name))
            item.setForeground(1, theme.colour("muted"))
        self.rows.mark(items.get(self._name))
        self.kind.offer([OBSTACLE, *sorted(project.domain.types)])
        self._adder.setVisible(self.add.isChecked())
        self._editor.setVisible(self._name in items and not self.add.isChecked())
        for widget in (self._editor, self._adder, self.add):
            widget.setEnabled(editable)
        self.confirm.setEnabled(bool(self.new_name.text().strip()))
        self.remove.setEnabled(editable and self._name in items)
        if self._name in items:
            self._show(state, self._name)

    def _show(self, state: WorldState, name: str) -> None:
        thing, placement = state.scene[name], state.placements[name]
        self._heading.setText(f"POSE IN THE WORLD{', WHEN SHUT' * (placement.joint is not None)}")
        for number, value in zip(self.xyz + self.rpy, self._pose(state), strict=True):
            number.show_value(value)
        self.travel.setVisible(placement.joint is not None)
        self.off.setVisible(
            placement.joint is not None and thing.joint is not None and thing.joint.lets_go_at is not None
        )
        if thing.joint and placement.joint is not None:
            self.travel.show_value(placement.joint, thing.joint.limit)
            self.travel.setSuffix(f" {thing.joint.unit}")
        self.holder.setVisible(thing.movable and placement.joint is None)
        held = f"Held by {placement.parent}" if placement.parent in state.robot.arms else NOBODY
        self.holder.offer([NOBODY, *(f"Held by {arm}" for arm in state.robot.arms)], held)

    def _pose(self, state: WorldState) -> list[float]:
        placed = state.shut_pose(self._name)
        return [*placed[:3, 3].tolist(), *np.degrees(rpy_of(placed)).tolist()]

    def _move(self, which: int, value: float) -> None:
        """The other five numbers keep their full precision."""
        if self.view.belief and self._name in self.view.belief.state.scene:
            numbers = self._pose(self.view.belief.state)
            numbers[which] = value
            self.console.command(Session.move_object, self._name, pose(numbers[:3], np.radians(numbers[3:])))

    def _hold(self, index: int) -> None:
        if self.view.belief:
            state = self.view.belief.state
            if index:
                self.console.command(Session.set_held, list(state.robot.arms)[index - 1], self._name)
            elif (parent := state.placements[self._name].parent) in state.robot.arms:
                self.console.command(Session.set_held, parent, None)

    def _offer_to_add(self) -> None:
        """It starts out standing on the selected object, or else on the first surface."""
        if self.add.isChecked() and self.view.belief:
            state = self.view.belief.state
            under = (
                self._name
                if self._name in state.scene
                else next((n for n in state.scene if state.scene[n].surface), "")
            )
            if under:
                bounds = state.scene[under].bounds
                top = state.pose(under) @ (*bounds.mean(0)[:2], bounds[1, 2], 1)
                for number, value in zip(
                    self.place, top[:3] + np.array([0, 0, self.extents[2].value() / 2]), strict=True
                ):
                    number.show_value(value)
            self.new_name.setFocus()
        self.invalidate()

    def _add(self) -> None:
        if not self.view.project:
            return
        x, y, z = (number.value() for number in self.extents)
        shapes: tuple[Shape, ...] = (Box((x, y, z)), Cylinder(x / 2, z), Sphere(x / 2))
        geoms = (Geom(shapes[self.shape.currentIndex()], colour=(0.36, 0.56, 0.62, 1.0)),)
        types = (self.kind.currentText(),) if self.kind.currentIndex() else ()
        grasps = default_grasps(geoms, self.view.project.robot) if types else ()
        thing = SceneObject(folded(self.new_name.text().strip()), geoms, geoms, movable=True, grasps=grasps)
        self.console.command(Session.add_object, thing, pose([number.value() for number in self.place]), types)
        self.add.click()


def _whereabouts(state: WorldState, name: str) -> str:
    placement = state.placements[name]
    if placement.joint is not None:
        return f"{max(state.travel(name), 0):.0%} open"
    if placement.parent in state.robot.arms:
        return f"held by {placement.parent}"
    return "" if placement.parent == WORLD else f"on {placement.parent}"
