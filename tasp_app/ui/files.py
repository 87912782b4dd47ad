"""Opening, saving and exporting. The dialogs are Qt's own and not modal, so Stop and Esc work beside them."""

import json
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from planner.formats.project import is_bundled
from planner.model.plan import Plan, PlanResult, Status
from tasp_app.session import folders
from tasp_app.session.events import Opened
from tasp_app.session.export import plan_json
from tasp_app.session.session import Session
from tasp_app.ui.console import Console

MOST_RECENT = 8
KEPT = "kept/"
"""Each copy has a key of its own under this, since several consoles may end at once."""


class Files(QObject):
    leaving = Signal(object)
    """Something to do that would drop unsaved edits."""
    opened = Signal()
    recent_changed = Signal()
    replay_chosen = Signal(str)
    failed = Signal(str)

    def __init__(self, console: Console, window: QWidget) -> None:
        super().__init__(window)
        self.console, self._window = console, window
        console.heard.connect(self._hear)

    @property
    def recent(self) -> list[str]:
        stored = self.console.settings.value("recent", [], list)
        return [path for path in stored if Path(path).is_dir()] if isinstance(stored, list) else []

    @property
    def kept(self) -> str:
        """A copy with unsaved edits that the operator has not yet been shown, if there is one."""
        settings = self.console.settings
        copies = (str(settings.value(key)) for key in settings.allKeys() if key.startswith(KEPT))
        return next((copy for copy in copies if Path(copy).is_dir()), "")

    def keep_edits(self) -> None:
        """For a console that must end, with nobody to ask."""
        if self.console.session and (copy := self.console.session.close(keep_edits=True)):
            self.console.settings.setValue(KEPT + copy.parent.name, str(copy))
            self.console.settings.sync()

    def forget_kept(self, copy: str) -> None:
        """The copy stays, among the recent projects."""
        self._add_recent(copy)
        self.console.settings.remove(KEPT + Path(copy).parent.name)

    def open(self, project: str) -> None:
        self.leaving.emit(lambda: self.console.command(Session.open, project))

    def reload(self) -> None:
        self.leaving.emit(lambda: self.console.command(Session.reload))

    def choose_project(self) -> None:
        self.choose("Open a project's folder", self.open).setFileMode(QFileDialog.FileMode.Directory)

    def choose_recording(self) -> None:
        dialog = self.choose("Replay a recording", self.replay_chosen.emit)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setNameFilter("Recordings (*.mcap)")
        dialog.setDirectory(str(folders.recordings()))

    def choose_demonstration(self, then: Callable[[str], object]) -> None:
        dialog = self.choose("Teach from a path or a recording", then)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setNameFilter("Paths and recordings (*.csv *.tsv *.mcap)")

    def save(self) -> None:
        """An example cannot be changed in place, so it is saved as a copy."""
        if project := self.console.view.project:
            if is_bundled(project.folder):
                self.save_copy()
            else:
                self.console.command(Session.save)

    def save_copy(self) -> None:
        self.choose_new("Save as a new project folder", "", lambda path: self.console.command(Session.save, path))

    def export_screenshot(self) -> None:
        image = self._window.grab()

        def write(path: Path) -> None:
            if not image.save(str(path)):
                raise OSError(0, "the folder cannot be written to, or the name is not an image's")

        self.choose_new("Export a screenshot", "png", write)

    def export_plan(self) -> None:
        """As one action a line, which can be pasted back, or with its motions if the name ends in .json."""
        steps = tuple(row.step for row in self.console.view.steps)

        def write(path: Path) -> None:
            text = "".join(f"{step.action}\n" for step in steps)
            if path.suffix == ".json":
                text = json.dumps(plan_json(PlanResult(Status.SOLVED, "Exported from the console.", Plan(steps))))
            path.write_text(text, encoding="utf-8")

        self.choose_new("Export the plan: .plan for its actions, .json with its motions", "plan", write)

    def choose(self, title: str, then: Callable[[str], object]) -> QFileDialog:
        dialog = QFileDialog(self._window, title)
        dialog.setOptions(
            QFileDialog.Option.DontUseNativeDialog
            | QFileDialog.Option.DontConfirmOverwrite
            | QFileDialog.Option.ReadOnly
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(then)
        dialog.show()
        return dialog

    def choose_new(self, title: str, suffix: str, write: Callable[[Path], object]) -> None:
        """Asking before an overwrite would be modal, so a file that is there is refused."""

        def chosen(name: str) -> None:
            try:
                if Path(name).exists():
                    raise OSError(0, "it is there already; choose a new name")
                write(Path(name))
            except OSError as error:
                self.failed.emit(f"Nothing was written to {name}: {error.strerror}.")

        dialog, project = self.choose(title, chosen), self.console.view.project
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(f"{project.name if project else 'console'}{'.' * bool(suffix)}{suffix}")

    def _hear(self, body: object) -> None:
        if isinstance(body, Opened):
            if not is_bundled(body.project.folder):
                self._add_recent(str(body.project.folder))
            self.opened.emit()

    def _add_recent(self, folder: str) -> None:
        self.console.settings.setValue("recent", list(dict.fromkeys([folder, *self.recent]))[:MOST_RECENT])
        self.recent_changed.emit()
