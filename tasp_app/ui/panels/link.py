"""Connecting to a robot, and the list of what is checked before it may move."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget

from drivers import registry
from tasp_app.session.rig import SIMULATOR
from tasp_app.session.session import Session
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Choice, Deliberate, Label, button, heading, styled

CHOOSE = "Choose…"
_HINTS = {
    "sim": "A new simulator starts from the project as edited.",
    "ros2": "Uses the ROS that was sourced, and the names in the project's settings.",
    "spot": "With no user, the SDK's environment variables are used. The password is never stored.",
}
_VERDICTS = {
    False: ("alert-circle", "bad", "failed"),
    None: ("help-circle", "warn", "confirm"),
    True: ("check", "good", "ok"),
}


class LinkPanel(Panel):
    title = "Robot"
    parts = Part.PROJECT | Part.STATUS | Part.MEASURED
    pace = 0.1

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.driver, self.hint = Choice(hint="Driver"), Label(tone="muted", wrap=True)
        self.driver.activated.connect(self.invalidate)
        self.address = QLineEdit(placeholderText="The robot's address")
        self.username = QLineEdit(placeholderText="User")
        self.password = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
        for field in (self.address, self.username, self.password):
            field.textChanged.connect(self.invalidate)
        self.take_lease = QCheckBox("Take the lease from whoever has it")
        self._login = stack(row(self.username, self.password), self.take_lease)
        self.join = button("Connect", self._connect, "lan-connect", "Connecting moves nothing")
        self.leave = button("Disconnect", lambda: console.command(Session.disconnect), "lan-disconnect")
        self.checks = styled(QListWidget(), wordWrap=True, resizeMode=QListWidget.ResizeMode.Adjust)
        self.checks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.checks.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that rows wrap short of it
        self.checks.setIconSize(QSize(16, 16))
        self.checks.setSelectionMode(QListWidget.SelectionMode.NoSelection)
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
        on_that_robot = name != SIMULATOR and link is not None and link.connected and link.driver == name
        self.hint.say("" if on_that_robot else _HINTS.get(name, ""))
        self._form.setEnabled(self.console.editable)
        signed = bool(self.password.text()) or not self.username.text()  # or a good link would be dropped for nothing
        self.join.setEnabled(name != "spot" or (bool(self.address.text().strip()) and signed))
        self.leave.setEnabled(link is not None and link.connected)
        self._heading.setText(
            f"PREFLIGHT: {link.driver}, {'' if link.connected else 'not '}connected".upper() if link else "PREFLIGHT"
        )
        self._show_procedures()
        self._show_checks()

    def _show_checks(self) -> None:
        """What needs the operator comes first. A driver's own lines have their newest details."""
        view = self.view
        checks = sorted(view.link.preflight if view.link else (), key=lambda it: list(_VERDICTS).index(it.passed))
        newest = dict(view.signals[-1][1].status) if view.signals and view.link and view.link.connected else {}
        while self.checks.count() > len(checks):
            self.checks.takeItem(len(checks))
        self.checks.addItems([""] * (len(checks) - self.checks.count()))
        for index, check in enumerate(checks):
            item, (symbol, tone, word) = self.checks.item(index), _VERDICTS[check.passed]
            item.setIcon(theme.icon(symbol, tone))
            item.setText(f"{check.name}: {newest.get(check.name, check.detail) or word}")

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
