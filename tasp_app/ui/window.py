"""The main window: the bar with Stop, the notices, and under them the start page or the workspace."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from planner.model.diagnostics import InputError
from planner.model.plan import Status
from tasp_app.session import events
from tasp_app.session.replay import Replay
from tasp_app.session.session import Session
from tasp_app.session.values import Activity
from tasp_app.ui import theme
from tasp_app.ui.console import EVERYTHING, Console
from tasp_app.ui.files import Files
from tasp_app.ui.keys import EscapeStops
from tasp_app.ui.layout import stack
from tasp_app.ui.menus import Menus
from tasp_app.ui.panels.bar import Bar
from tasp_app.ui.panels.notices import Notices, Toast
from tasp_app.ui.panels.start import StartPage
from tasp_app.ui.workspace import Workspace

NO_PLAN = (Status.IMPOSSIBLE, Status.INVALID_START, Status.NOT_FOUND)
TITLE = "TASP Console"


class Window(QMainWindow):
    """Closing it stops the robot first, and then closes the session."""

    closed = Signal()

    def __init__(self, console: Console, *, opening: bool = False) -> None:
        """With `opening`, a project is on its way, so the start page is passed over."""
        dark = QApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
        chosen = str(console.settings.value("theme"))
        theme.apply(theme.THEMES.get(chosen, theme.DARK if dark else theme.LIGHT))
        super().__init__()
        self.setWindowTitle(TITLE)
        self.setWindowIcon(theme.icon("robot-industrial", theme.BLUE))
        self.console, self.files = console, Files(console, self)
        console.setParent(self)
        self.bar, self.notices = Bar(console), Notices(console, self.files)
        self.start, self.workspace = StartPage(console, self.files), Workspace(console, self.files)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.start)
        self.pages.addWidget(self.workspace)
        self.pages.setCurrentIndex(opening or console.replay is not None)
        self.setCentralWidget(stack(self.bar, self.notices, self.pages, spacing=0))
        self.toast, self.menus = Toast(console, self.pages), Menus(self)
        self.replays: list[Window] = []
        self._leaving = False
        self.files.leaving.connect(self.notices.unless_unsaved)
        self.files.opened.connect(partial(self.pages.setCurrentWidget, self.workspace))
        self.files.replay_chosen.connect(self.open_replay)
        self.files.failed.connect(self.toast.pop)
        self.workspace.teach.file_wanted.connect(self.files.choose_demonstration)
        console.heard.connect(self._hear)
        self._escape = EscapeStops(partial(console.command, Session.stop), self)
        if console.session and (application := QApplication.instance()):
            application.installEventFilter(self._escape)
        self.resize(1366, 768)
        if isinstance(geometry := console.settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def toggle_start(self) -> None:
        back = self.pages.currentWidget() is self.start and self.console.view.project is not None
        self.pages.setCurrentWidget(self.workspace if back else self.start)

    def set_theme(self, chosen: theme.Theme) -> None:
        self.console.settings.setValue("theme", chosen.name)
        theme.apply(chosen)
        for window in QApplication.topLevelWidgets():
            if isinstance(window, Window):
                window.console.changed.emit(EVERYTHING)

    def open_replay(self, file: str) -> None:
        """In a window of its own, which has no session. Reading a file takes a while, so not while the robot moves."""
        if self.console.moving:
            self.toast.pop("A recording cannot be opened while the robot moves.")
            return
        try:
            window = Window(Console(Replay(file), self.console.settings))
        except InputError as error:
            self.toast.pop(str(error))
            return
        self.replays.append(window)
        window.closed.connect(partial(self._forget, window))
        window.show()

    def _forget(self, replay: "Window") -> None:
        if replay in self.replays:
            self.replays.remove(replay)
            replay.deleteLater()

    def _hear(self, body: object) -> None:
        match body:
            case events.Opened(project):
                self.setWindowTitle(f"{project.name} - {TITLE}")
            case events.OpenFailed() if self.console.view.project is None:
                self.pages.setCurrentWidget(self.start)
            case events.ActivityChanged(Activity.WAITING | Activity.ASKING):
                self._call(1)
            case events.ActivityChanged(Activity.HOLDING | Activity.STOPPED):
                self._call(2)
            case events.SearchEnded(result) if result.status in NO_PLAN:
                self._call(2)

    def _call(self, bells: int) -> None:
        """For the operator, whose eyes are on the robot: one bell when it waits, and two when something failed."""
        self.pages.setCurrentWidget(self.workspace)
        self.workspace.bring_up(self.workspace.card)
        QApplication.alert(self)
        for i in range(bells if self.console.settings.value("sound", True, bool) else 0):
            QTimer.singleShot(220 * i, self, self.ring)

    def ring(self) -> None:
        QApplication.beep()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.console.command(Session.stop)
        if self.console.session and self.console.view.edits.unsaved and not self._leaving:
            event.ignore()
            self.notices.unless_unsaved(self.leave)
            return
        if self.console.session:
            self.workspace.remember()
            self.console.settings.setValue("geometry", self.saveGeometry())
        self.workspace.trials.shut()
        self.console.close()
        if application := QApplication.instance():
            application.removeEventFilter(self._escape)
        for window in (*self.replays, *self.workspace.docks.values()):
            window.close()
        self.closed.emit()

    def leave(self) -> None:
        """Close, whatever is unsaved."""
        self._leaving = True
        self.close()
