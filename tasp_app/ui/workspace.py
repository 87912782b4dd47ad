"""The 3D view with the panels docked around it, and the memory of where they were."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from tasp_app.ui.console import Console
from tasp_app.ui.files import Files
from tasp_app.ui.panel import Panel
from tasp_app.ui.panels.card import Card
from tasp_app.ui.panels.facts import FactsPanel
from tasp_app.ui.panels.goal import GoalPanel
from tasp_app.ui.panels.link import LinkPanel
from tasp_app.ui.panels.log import LogPanel
from tasp_app.ui.panels.manual import ManualPanel
from tasp_app.ui.panels.plan import PlanPanel
from tasp_app.ui.panels.scene import ScenePanel
from tasp_app.ui.panels.search import SearchPanel
from tasp_app.ui.panels.signals import SignalsPanel
from tasp_app.ui.panels.stage import Stage
from tasp_app.ui.panels.teach import TeachPanel
from tasp_app.ui.panels.trials import TrialsPanel

Area = Qt.DockWidgetArea
LAYOUT_VERSION = 1


class Workspace(QMainWindow):
    """A further panel is a `Panel` with a title, made here and listed in one of the groups."""

    def __init__(self, console: Console, files: Files) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.console = console
        self.stage, self.plan, self.card = Stage(console), PlanPanel(console), Card(console)
        self.facts, self.goal, self.scene = FactsPanel(console), GoalPanel(console), ScenePanel(console)
        self.manual, self.link = ManualPanel(console), LinkPanel(console)
        self.search, self.signals, self.log = SearchPanel(console), SignalsPanel(console), LogPanel(console)
        self.teach = TeachPanel(console)
        self.trials = TrialsPanel(console, files)
        self._groups: list[tuple[Area, list[Panel]]] = [
            (Area.LeftDockWidgetArea, [self.facts, self.goal, self.scene, self.manual, self.link]),
            (Area.BottomDockWidgetArea, [self.search, self.signals, self.log, self.teach, self.trials]),
            (Area.RightDockWidgetArea, [self.plan]),
            (Area.RightDockWidgetArea, [self.card]),
        ]
        self.card.link_wanted.connect(lambda: self.bring_up(self.link))
        self.setCentralWidget(self.stage)
        self.setDockOptions(QMainWindow.DockOption.AllowTabbedDocks | QMainWindow.DockOption.AllowNestedDocks)
        self.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self.docks: dict[Panel, QDockWidget] = {}
        self._unlocked = False
        for _, panels in self._groups:
            for panel in panels:
                dock = self.docks[panel] = QDockWidget(panel.title, self)
                dock.setObjectName(panel.title)
                dock.setWidget(panel)
                dock.visibilityChanged.connect(panel.invalidate)
                dock.topLevelChanged.connect(self._dress)
        self._laid_out = False

    def showEvent(self, event: QShowEvent) -> None:
        """Only now, since Qt leaves stray tab bars behind when docks are arranged while hidden."""
        if not self._laid_out:
            self._laid_out = True
            self.reset_layout()
            if isinstance(stored := self.console.settings.value("layout"), QByteArray):
                self.restoreState(stored, LAYOUT_VERSION)
                self._dress()

    def reset_layout(self) -> None:
        for area, panels in self._groups:
            first = self.docks[panels[0]]
            for dock in (self.docks[panel] for panel in panels):
                dock.setFloating(False)
                self.addDockWidget(area, dock)
                dock.show()
                if dock is not first:
                    self.tabifyDockWidget(first, dock)
            first.raise_()
        left, bottom, plan, card = (self.docks[panels[0]] for _, panels in self._groups)
        self.resizeDocks([left, plan], [284, 320], Qt.Orientation.Horizontal)
        self.resizeDocks([bottom, plan, card], [216, 380, 310], Qt.Orientation.Vertical)
        self._dress()

    def remember(self) -> None:
        if self._laid_out:
            self.console.settings.setValue("layout", self.saveState(LAYOUT_VERSION))

    def bring_up(self, panel: Panel) -> None:
        self.docks[panel].show()
        self.docks[panel].raise_()

    def unlock(self, unlocked: bool) -> None:
        """While unlocked, every panel has a title bar by which to move, float or close it."""
        self._unlocked = unlocked
        self._dress()

    def _dress(self) -> None:
        feature = QDockWidget.DockWidgetFeature
        free = feature.DockWidgetMovable | feature.DockWidgetFloatable | feature.DockWidgetClosable
        for panel, dock in self.docks.items():
            loose = self._unlocked or dock.isFloating()
            dock.setFeatures(free if loose else feature.NoDockWidgetFeatures)
            bare = not loose and (panel is self.card or bool(self.tabifiedDockWidgets(dock)))
            if bare != bool(old := dock.titleBarWidget()):
                dock.setTitleBarWidget(QWidget() if bare else None)  # type: ignore[arg-type]
                if old:
                    old.deleteLater()
