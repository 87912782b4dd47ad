"""The menu bar, with every shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from planner.formats.project import bundled_projects
from planner.model.planners import MOTION_PLANNERS
from tasp_app.session.session import Session
from tasp_app.session.values import Mode
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.entries import entry, switch
from tasp_app.ui.faults import fill_faults
from tasp_app.ui.wording import literal_text

if TYPE_CHECKING:
    from tasp_app.ui.window import Window

PLANNERS = {"The project's": "", **{name: name for name in MOTION_PLANNERS}}


class Menus(QObject):
    """`menus` holds each menu by its name, for whatever else has an entry to add."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self.console = window, window.console
        names = ("&File", "&Edit", "&Plan", "&Run", "F&aults", "&View")
        self.menus = {name.replace("&", ""): window.menuBar().addMenu(name) for name in names}
        self._live: list[QAction] = []
        self._file(self.menus["File"])
        self._edit(self.menus["Edit"])
        self._plan(self.menus["Plan"])
        self._run(self.menus["Run"])
        self.menus["Faults"].aboutToShow.connect(lambda: fill_faults(self.menus["Faults"], self.console))
        self._view(self.menus["View"])
        for dock in window.workspace.docks.values():
            dock.addActions(
                [action for menu in self.menus.values() for action in menu.actions() if action.shortcut().toString()]
            )
        self.console.changed.connect(self._changed)
        self._changed(Part.PROJECT)

    def _command(
        self, menu: QMenu, text: str, method: Callable[[Session], None], keys: str = "", symbol: str = ""
    ) -> QAction:
        self._live.append(entry(menu, text, partial(self.console.command, method), keys, symbol))
        return self._live[-1]

    def _file(self, menu: QMenu) -> None:
        window, files = self._window, self._window.files
        if self.console.session:
            entry(menu, "Start page", window.toggle_start, "Ctrl+Home", "home-outline")
            entry(menu, "Open a project…", files.choose_project, "Ctrl+O", "folder-open-outline")
            examples, recent = menu.addMenu("Open an example"), menu.addMenu("Open recent")
            for name in bundled_projects():
                entry(examples, name, partial(files.open, name))
            recent.aboutToShow.connect(lambda: self._list_recent(recent))
        entry(menu, "Replay a recording…", files.choose_recording, symbol="history")
        menu.addSeparator()
        self._live += [
            entry(menu, "Save", files.save, "Ctrl+S", "content-save-outline"),
            entry(menu, "Save as a new project…", files.save_copy, "Ctrl+Shift+S"),
            entry(menu, "Reload", files.reload, "Ctrl+R", "refresh"),
        ]
        menu.addSeparator()
        entry(menu, "Export a screenshot…", files.export_screenshot, symbol="camera-outline")
        self.export_plan = entry(menu, "Export the plan…", files.export_plan, symbol="export")
        menu.addSeparator()
        entry(menu, "Close", window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.files.recent:
            entry(menu, literal_text(path), partial(self._window.files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        self.undo = self._command(menu, "Undo", Session.undo, "Ctrl+Z", "undo")
        self.redo = self._command(menu, "Redo", Session.redo, "Ctrl+Shift+Z", "redo")
        menu.addSeparator()
        entry(menu, "Find a fact", self._find, "Ctrl+F", "magnify")
        self._command(menu, "Sense everything again", Session.sense, symbol="eye-refresh-outline")

    def _find(self) -> None:
        workspace = self._window.workspace
        workspace.bring_up(workspace.facts)
        workspace.facts.search.setFocus()

    def _plan(self, menu: QMenu) -> None:
        workspace = self._window.workspace

        def configure(**settings: Any) -> None:
            self.console.command(Session.configure, **settings)

        self._command(menu, "Plan", Session.plan, "F5", "sitemap-outline")
        self._command(menu, "Cancel the search", Session.cancel, "Shift+F5")
        self._command(menu, "Search again with more budget", Session.more_effort)
        self._live.append(entry(menu, "Pause or resume the search", workspace.search.pause_or_resume, "F6"))
        self._command(menu, "Step the search", Session.step_search, "F10", "debug-step-over")
        menu.addSeparator()
        entry(menu, "Preview the step before", partial(workspace.stage.preview.walk, -1), "Alt+Left")
        entry(menu, "Preview the step after", partial(workspace.stage.preview.walk, 1), "Alt+Right")
        entry(menu, "Back to now", self.console.select, "Alt+Home")
        menu.addSeparator()
        self.replan_on_edit = switch(menu, "Replan on each edit", lambda on: configure(replan_on_edit=on))
        self.optimise = switch(menu, "Look for shorter motions while waiting", lambda on: configure(optimise=on))
        submenu = menu.addMenu("Motion planner")
        self.planners = {
            name: switch(submenu, text, partial(lambda name, _: configure(motion_planner=name), name))
            for text, name in PLANNERS.items()
        }
        self._live += [self.replan_on_edit, self.optimise, submenu.menuAction()]

    def _run(self, menu: QMenu) -> None:
        window = self._window
        self._live.append(entry(menu, "Approve", window.workspace.card.approve.confirm, "Ctrl+Return", "check"))
        self._live.append(entry(menu, "Pause or resume", window.bar.pause.click, "F8", "pause"))
        self._command(menu, "Stop\tEsc", Session.stop, symbol="stop-circle-outline")
        self._command(menu, "Reset after a Stop", Session.reset)
        self._live.append(entry(menu, "Breakpoint at the selected step", window.workspace.plan.toggle_breakpoint, "F9"))
        menu.addSeparator()
        self._command(menu, "Replan from the measured state", Session.replan)
        self._command(menu, "Retry the step", Session.retry)
        self._command(menu, "Back out of contact", Session.back_out)
        self._command(menu, "Mark the step as done by hand", Session.mark_done)
        self._command(menu, "Abort the plan", Session.abort)
        menu.addSeparator()
        self._live.append(
            entry(
                menu,
                "Connect to a robot…",
                partial(window.workspace.bring_up, window.workspace.link),
                symbol="lan-connect",
            )
        )

    def _view(self, menu: QMenu) -> None:
        window, workspace, settings = self._window, self._window.workspace, self.console.settings
        for i, panel in enumerate(workspace.docks, 1):
            entry(menu, panel.title, partial(workspace.bring_up, panel), f"Ctrl+{i}" * (i < 10))
        menu.addSeparator()
        entry(menu, "Frame the scene", workspace.stage.viewport.frame_scene, "Ctrl+0", "fit-to-screen-outline")
        switch(menu, "Rearrange the panels", workspace.unlock)
        entry(menu, "Reset the layout", workspace.reset_layout)
        menu.addSeparator()
        self.dark = switch(
            menu,
            "Dark theme",
            lambda on: window.set_theme(theme.DARK if on else theme.LIGHT),
            theme.current() is theme.DARK,
        )
        switch(
            menu,
            "Sound when it waits or fails",
            partial(settings.setValue, "sound"),
            bool(settings.value("sound", True, bool)),
        )

    def _changed(self, parts: Part) -> None:
        if not parts & (Part.PROJECT | Part.EDITS | Part.SETTINGS | Part.STATUS | Part.PLAN):
            return
        view = self.console.view
        live = view.project is not None and not view.replay
        for action in self._live:
            action.setEnabled(live)
        for action, verb, what in ((self.undo, "Undo", view.edits.undo), (self.redo, "Redo", view.edits.redo)):
            action.setText(f"{verb}: {literal_text(what)}" if what else verb)
            action.setEnabled(live and what is not None)
        self.export_plan.setEnabled(bool(view.steps))
        self.replan_on_edit.setChecked(view.settings.replan_on_edit)
        self.optimise.setChecked(view.settings.optimise)
        for name, action in self.planners.items():
            action.setChecked(name == (view.settings.motion_planner or ""))
        self.menus["Faults"].menuAction().setEnabled(live and view.mode is Mode.SIMULATION)
