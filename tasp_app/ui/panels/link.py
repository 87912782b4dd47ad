"""Connecting to a robot, and the list of what is checked before it may move."""

from PySide6.QtWidgets import QCheckBox, QLineEdit

from drivers import registry
from tasp_app.session.session import Session
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Choice, Deliberate, Label, Rows, button, heading

CHOOSE = "Choose…"
_HINTS = {
    "sim": "A new simulator starts from the project as edited.",
    "ros2": "Uses the ROS that was sourced, and the names in the project's settings.",
    "spot": "With no user, the SDK's environment variables are used. The password is never stored.",
}
_VERDICTS = {
    True: ("check", "good", "ok"),
    False: ("alert-circle", "bad", "failed"),
    None: ("help-circle", "warn", "confirm"),
}


class LinkPanel(Panel):
    title = "Robot"
    parts = Part.PROJECT | Part.STATUS

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.driver, self.hint = Choice(hint="Driver"), Label(tone="muted", wrap=True)
        self.driver.activated.connect(self.invalidate)
        self.address = QLineEdit(placeholderText="The robot's address")
        self.address.textChanged.connect(self.invalidate)
        self.username = QLineEdit(placeholderText="User")
        self.password = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
        self.take_lease = QCheckBox("Take the lease from whoever has it")
        self._login = stack(row(self.username, self.password), self.take_lease)
        self.join = button("Connect", self._connect, "lan-connect", "Connecting moves nothing")
        self.leave = button("Disconnect", lambda: console.command(Session.disconnect), "lan-disconnect")
        self.checks = Rows((0,), "Connect, and what is checked appears here.")
        self.checks.setWordWrap(True)
        self.checks.setUniformRowHeights(False)
        self._heading = heading("Preflight")
        self._form = stack(self.driver, self.address, self._login, self.hint, row(self.join, self.leave))
        self.procedure = Choice(hint="What the robot can do outside a plan")
        self.procedure.activated.connect(self.invalidate)
        self.start, self._warning = Deliberate("Start"), Label(tone="caution", wrap=True)
        self.start.confirmed.connect(self._start)
        self._procedures = stack(heading("Procedures"), row(self.procedure, self.start), self._warning)
        for widget in (self._form, self._heading, self.checks, self._procedures):
            self.column.addWidget(widget)
        for widget in (self.address, self._login, self._procedures):
            widget.hide()
        self._project: object = None

    def refresh(self) -> None:
        view, link = self.view, self.view.link
        if view.project is not self._project:
            self._project = view.project
            self.driver.offer(registry.names(view.project))
        name = self.driver.currentText()
        self.address.setVisible(name not in ("sim", "ros2"))
        self._login.setVisible(name == "spot")
        self.hint.say(_HINTS.get(name, ""))
        self._form.setEnabled(self.console.editable)
        self.join.setEnabled(name != "spot" or bool(self.address.text().strip()))
        self.leave.setEnabled(link is not None and link.connected)
        self._heading.setText(
            f"PREFLIGHT: {link.driver}, {'' if link.connected else 'not '}connected".upper() if link else "PREFLIGHT"
        )
        self._show_procedures()
        checks = link.preflight if link else ()
        for item, check in zip(self.checks.resize_to(len(checks)), checks, strict=True):
            symbol, tone, word = _VERDICTS[check.passed]
            item.setIcon(0, theme.icon(symbol, tone))
            item.setText(0, f"{check.name}: {check.detail or word}")

    def _show_procedures(self) -> None:
        """Choosing one and then pressing Start is its approval."""
        procedures = self.view.link.procedures if self.view.link else ()
        self._procedures.setVisible(bool(procedures))
        self._procedures.setEnabled(self.console.editable)
        self.procedure.offer([CHOOSE, *(each.label for each in procedures)])
        index = self.procedure.currentIndex() - 1
        self.start.stand_for(None if index < 0 else index)
        moves = index >= 0 and procedures[index].moves
        self._warning.say("This moves the robot, with no preview. Stand clear." * moves)

    def _start(self, index: int) -> None:
        if self.view.link and index < len(self.view.link.procedures):
            self.console.command(Session.procedure, self.view.link.procedures[index].name)
        self.procedure.setCurrentIndex(0)
        self.invalidate()

    def _connect(self) -> None:
        """The password and the taking of a lease are for this one try."""
        fields = {"address": self.address, "username": self.username, "password": self.password}
        settings: dict[str, object] = {
            key: field.text() for key, field in fields.items() if field.isVisible() and field.text()
        }
        if self.take_lease.isVisible() and self.take_lease.isChecked():
            settings["take_lease"] = True
        self.password.clear()
        self.take_lease.setChecked(False)
        self.console.command(Session.connect, self.driver.currentText(), settings)
