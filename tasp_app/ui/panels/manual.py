"""Motions that the operator asks for directly. Each is offered for approval like a step."""

from collections.abc import Callable
from functools import partial

import numpy as np

from planner.model.manual import BackOut, CloseGripper, Home, Jog, Manual, Nudge, OpenGripper
from tasp_app.session.session import Session
from tasp_app.session.values import Mode
from tasp_app.session.view import Part
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, scrolled, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Choice, Label, Number, button, heading


class ManualPanel(Panel):
    title = "Move"
    parts = Part.PROJECT | Part.STATUS | Part.MEASURED
    pace = 0.25

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.arm, self.joint = Choice(hint="Arm"), Choice(hint="Joint")
        for choice in (self.arm, self.joint):
            choice.activated.connect(self.invalidate)
        self.home = button("Home", partial(self._ask, Home), "home-outline")
        self.back_out = button(
            "Back out", partial(self._ask, BackOut), "arrow-u-left-top", "Draw the hand out of contact"
        )
        self.open = button("Open gripper", partial(self._ask, OpenGripper), hint="Whatever it holds is let go")
        self.shut = button("Close gripper", partial(self._ask, CloseGripper))
        self.nudge_by, self.jog_by = Number(0.001, 0.5, 3, " m", 0.02), Number(0.001, 1.5, 3, value=0.1)
        self.nudges = {
            sign + axis: button(sign + axis, partial(self._nudge, i, 1 if sign == "+" else -1))
            for sign in "+-"
            for i, axis in enumerate("xyz")
        }
        self.jog_down, self.jog_up = button("-", partial(self._jog, -1)), button("+", partial(self._jog, 1))
        self.position = Number(-1000, 1000, 3)
        self.position.setToolTip("In simulation, typing here puts the joint there at once")
        self.position.valueChanged.connect(
            lambda value: console.command(Session.set_joints, {self.joint.currentText(): value})
        )
        nudges = list(self.nudges.values())
        self._body = stack(
            Label("Each motion is planned, previewed, and waits for Approve.", "muted", wrap=True),
            heading("Arm"), self.arm, row(self.home, self.back_out), row(self.open, self.shut),
            heading("Nudge along the world's axes"), self.nudge_by, row(*nudges[:3]), row(*nudges[3:]),
            heading("Jog a joint"), row(self.joint, self.position), row(self.jog_down, self.jog_by, self.jog_up), None,
        )  # fmt: skip
        self.column.addWidget(scrolled(self._body))

    def refresh(self) -> None:
        if not (state := self.view.state):
            return
        robot = state.robot
        self._body.setEnabled(self.console.editable)
        self.arm.offer(robot.arms)
        arm = robot.arms.get(self.arm.currentText())
        self.joint.offer([*(arm.joints if arm else ()), *(robot.base.joints if robot.base else ())])
        self.home.setText("Stow" if robot.base else "Home")
        for each in (self.open, self.shut):
            each.setEnabled(arm is not None and arm.gripper is not None)
        if (index := robot.variable_index.get(self.joint.currentText())) is not None:
            unit = f" {robot.variables[index].unit}"
            for number in (self.position, self.jog_by):
                if number.suffix() != unit:
                    number.setSuffix(unit)
            self.position.show_value(state.q[index])
        self.position.setReadOnly(self.view.mode is not Mode.SIMULATION)

    def _ask(self, move: Callable[[str], Manual]) -> None:
        self.console.command(Session.manual, move(self.arm.currentText()))

    def _nudge(self, axis: int, sign: int) -> None:
        x, y, z = (np.eye(3)[axis] * sign * self.nudge_by.value()).tolist()
        self._ask(lambda arm: Nudge(arm, (x, y, z)))

    def _jog(self, sign: int) -> None:
        self.console.command(Session.manual, Jog(self.joint.currentText(), sign * self.jog_by.value()))
