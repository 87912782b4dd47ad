"""The start page: the examples, and the projects that were opened last."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QVBoxLayout

from planner.formats.project import bundled_projects, load_project
from planner.model.project import Project
from tasp_app.session.view import Part
from tasp_app.ui import picture, theme
from tasp_app.ui.awaiting import when_done
from tasp_app.ui.console import Console
from tasp_app.ui.files import Files
from tasp_app.ui.layout import row, scrolled, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.view3d.viewport import Picture, Viewport
from tasp_app.ui.widgets import Label, Rows, button, heading, styled


class Example(QPushButton):
    def __init__(self, name: str, open_it: Callable[[], None]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedSize(296, 248)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: open_it())
        self.viewport, self._description = Viewport(picture.colours()), Label(tone="muted", wrap=True)
        self.viewport.setFixedHeight(160)
        self.viewport.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        column = styled(QVBoxLayout(self), spacing=4)
        for widget in (self.viewport, Label(name, style="title"), self._description):
            column.addWidget(widget)
        column.addStretch()

    def show_project(self, project: Project) -> None:
        self._description.setText(project.description)
        self.viewport.show_picture(Picture(project.state, project.physics.floor), picture.colours())
        self.viewport.frame_scene()


class StartPage(Panel):
    parts = Part.PROJECT

    def __init__(self, console: Console, files: Files) -> None:
        super().__init__(console, margin=0)
        self.files = files
        self.examples = {name: Example(name, partial(files.open, name)) for name in bundled_projects()}
        self.recent = Rows(empty="Projects that you open are listed here.")
        self.recent.itemClicked.connect(lambda item: files.open(files.recent[self.recent.indexOfTopLevelItem(item)]))
        files.recent_changed.connect(self.invalidate)
        side = stack(
            Label("TASP Console", style="hero"),
            Label(
                "Plan long tasks from the skills that your robot already has, and approve each step.",
                "muted",
                wrap=True,
            ),
            button("Open a project…", files.choose_project, "folder-open-outline", tone="primary"),
            button("Replay a recording…", files.choose_recording, "history"),
            heading("Recent"),
            self.recent,
            spacing=12,
        )
        side.setFixedWidth(280)
        cards = styled(QGridLayout(), spacing=14)
        for i, example in enumerate(self.examples.values()):
            cards.addWidget(example, i // 3, i % 3)
        page = row(None, side, stack(heading("Examples, in simulation"), cards, None, spacing=12), None, spacing=44)
        whole = stack(page)
        whole.setContentsMargins(24, 56, 24, 24)
        self.column.addWidget(scrolled(whole))
        self._projects: dict[str, Project] | None = None

    def refresh(self) -> None:
        recent = self.files.recent
        for item, path in zip(self.recent.resize_to(len(recent)), recent, strict=True):
            item.setText(0, Path(path).name)
            item.setIcon(0, theme.icon("folder-outline"))
            item.setToolTip(0, theme.tip(path))
        if self._projects is None:
            self._projects = {}
            loader = ThreadPoolExecutor(1, "examples")
            for name in self.examples:
                when_done(loader.submit(load_project, name), self, partial(self._take, name), 40)
            loader.shutdown(wait=False)
        for name, project in self._projects.items():
            self.examples[name].show_project(project)

    def _take(self, name: str, loaded: Future[Project]) -> None:
        self._projects = {**(self._projects or {}), name: loaded.result()}
        self.examples[name].show_project(loaded.result())
