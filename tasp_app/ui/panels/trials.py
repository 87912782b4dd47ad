"""Batches of trials: simulated ones in the background, or one at a time on what the console is connected to."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QProgressBar, QSplitter, QTreeWidgetItem

from planner.model.diagnostics import InputError
from tasp_app.session import folders
from tasp_app.session.setbacks import Refused
from tasp_app.session.trials.export import export_trials
from tasp_app.session.trials.summary import Summary
from tasp_app.session.trials.values import Trial, Verdict
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.entries import entry, menu_button
from tasp_app.ui.files import Files
from tasp_app.ui.layout import row, scrolled, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.panels.trial_rows import TrialRows
from tasp_app.ui.widgets import Choice, Label, Number, Rows, button, styled, tool

if TYPE_CHECKING:
    from tasp_app.session.trials.background import BackgroundBatch
    from tasp_app.session.trials.live import LiveBatch

SIMULATED, LIVE = "Simulated", "One at a time"
MOST_TRIALS = 5000
_ABOUT = "Repeat the project over seeds: simulated in the background, or one at a time on the connected robot."
_EXPORTS = {"Each trial, as CSV": "csv", "The table, as LaTeX": "tex", "The plot, as SVG": "svg"}
_FAULT = re.compile(r"[^\s,(]*\([^)]*\)?|[^\s,]+")
"""A fact in brackets may have spaces in it."""


class TrialsPanel(Panel):
    title = "Trials"
    parts = Part.PROJECT | Part.STATUS
    pace = 0.1

    def __init__(self, console: Console, files: Files) -> None:
        super().__init__(console, margin=4)
        self.summary: Summary | None = None
        self.background: BackgroundBatch | None = None
        self.live: LiveBatch | None = None
        self._files = files
        self._watch = QTimer(self, interval=150)
        self._watch.timeout.connect(self._follow)

        self.kind = Choice((SIMULATED, LIVE), "In the background, or by you on what the console is connected to")
        self.kind.activated.connect(self.invalidate)
        self.count, self.jitter = Number(1, MOST_TRIALS, 0, " trials", 20), Number(0, 1, 3, " m")
        self.jitter.setPrefix("Jitter ")
        for widget, width in ((self.kind, 116), (self.count, 92), (self.jitter, 122)):
            widget.setFixedWidth(width)
        self.faults = QLineEdit(placeholderText="Faults, as flaky=0.2")
        self.faults.setToolTip("Written as for --fault, with spaces between them")
        self.open_loop = styled(QCheckBox("Open loop"), toolTip="The baseline: check envelopes, and never recover")
        self._simulation = stack(row(self.jitter, self.faults, self.open_loop))
        self.start = button(
            "Start", self._guarded(self._start), "play", "A batch with these settings that ended early is resumed"
        )
        self.end = button("End", self._guarded(self._end), "close", "End the batch. The trials so far are kept.")
        self.open = tool("folder-open-outline", "Show an earlier batch", self._choose_store)
        self.export, menu = menu_button("export-variant", "", "Export this batch")
        for text, suffix in _EXPORTS.items():
            entry(menu, text, partial(self._export, suffix))
        line = row(self.kind, self.count, self._simulation, stack(None), self.start, self.end, self.open, self.export)
        line.setStretch(2, 1000)
        line.setStretch(3, 1)

        self.problem, self.progress = Label(tone="caution", wrap=True), QProgressBar(textVisible=False)
        self.figures = Label(wrap=True)
        self._figures = scrolled(stack(self.figures, None))
        self.checks = Rows()
        self.checks.itemChanged.connect(self.invalidate)
        self.begin = button("Begin", self._guarded(self._begin), hint="Plans. Each step waits for your approval.")
        self._to_reset = Label(tone="muted")
        self._resetting = stack(row(self._to_reset, None, self.begin), self.checks, spacing=2)
        self._to_judge, self.helped = Label(wrap=True), Number(0, 99, 0)
        self.helped.setPrefix("Helped by hand: ")
        self.note = QLineEdit(placeholderText="A note")
        self.holds = button("The goal holds", self._guarded(partial(self._judge, True)), "check")
        self.fails = button("It does not", self._guarded(partial(self._judge, False)), "close")
        self._judging = stack(self._to_judge, row(self.helped, self.note), row(self.holds, self.fails), None)

        self.rows = TrialRows()
        self.rows.opened.connect(self._replay)
        halves = QSplitter(handleWidth=1)
        halves.addWidget(side := stack(self._figures, self._resetting, self._judging))
        side.setContentsMargins(4, 2, 6, 0)
        halves.addWidget(self.rows)
        halves.setSizes([440, 600])
        self.column.setSpacing(3)
        self.column.addLayout(line)
        for part in (self.problem, self.progress):
            self.column.addWidget(part)
        self.column.addWidget(halves, 1)
        for hidden in (self.problem, self.progress, self.end, self._resetting, self._judging):
            hidden.hide()

    def refresh(self) -> None:
        live, summary, busy = self.live, self.summary, bool(self.live or self.background)
        ready = self.console.session is not None and self.view.project is not None and not busy
        for widget in (self.kind, self.count, self._simulation):
            widget.setEnabled(ready)
        self._simulation.setVisible(self.kind.currentText() == SIMULATED)
        self.start.setEnabled(ready and not self.console.moving)
        self.start.setVisible(not busy)
        self.end.setVisible(busy)
        self.end.setEnabled(not (live and self.console.moving))
        self.open.setEnabled(not busy)
        self.export.setEnabled(bool(summary and summary.rows))
        self.progress.setVisible(busy)
        self.progress.setRange(0, summary.wanted if summary else 0)
        self.progress.setValue(len(summary.rows) if summary else 0)
        self.figures.say(*((_account(summary, busy), "") if summary else ("Starting" if busy else _ABOUT, "muted")))
        self._figures.setVisible(live is None)
        self._resetting.setVisible(live is not None and not live.running)
        self._judging.setVisible(live is not None and live.running)
        if live:
            of = f"{live.number} of {live.summary.wanted}"
            self._to_reset.setText(f"Before trial {of}, tick each line")
            self._to_judge.setText(f"Trial {of}. When it has ended, look at the scene and give your verdict.")
            ticked = all(item.checkState(0) is Qt.CheckState.Checked for item in self._check_items())
            self.begin.setEnabled(ticked and not self.console.moving)
            self._judging.setEnabled(not self.console.moving)
        self.rows.show_trials(summary.rows if summary else ())

    def shut(self) -> None:
        """End any batch, and wait for its processes."""
        self._watch.stop()
        self._guarded(self._end)()
        if self.background:
            self.background.close()

    def _guarded(self, act: Callable[[], object]) -> Callable[[], None]:
        def attempt() -> None:
            self.problem.say("")
            self._attempt(act)
            self.invalidate()

        return attempt

    def _attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except (InputError, Refused) as error:
            self.problem.say(str(error))

    def _start(self) -> None:
        from tasp_app.session.trials.background import BackgroundBatch
        from tasp_app.session.trials.live import LiveBatch, require_saved

        view, count = self.view, int(self.count.value())
        if view.project is None or self.console.session is None or self.live or self.background:
            return
        require_saved(view)
        if self.kind.currentText() == LIVE:
            self.live = LiveBatch(self.console.session, view, count)
            self._next_trial(self.live)
        else:
            self.summary = None
            self.background = BackgroundBatch(
                view.project.folder,
                count,
                seed=view.settings.seed,
                time_limit=view.settings.time_limit,
                jitter=self.jitter.value(),
                faults=_FAULT.findall(self.faults.text()),
                open_loop=self.open_loop.isChecked(),
            )
        self._watch.start()

    def _end(self) -> None:
        if self.background:
            self.background.cancel()
        if live := self.live:
            self.live = None
            live.close()
            self.summary = live.summary

    def _follow(self) -> None:
        if live := self.live:
            was_running = live.running
            self._attempt(live.poll)
            if live.running != was_running:
                self.invalidate()
        elif batch := self.background:
            if not batch.running:
                self.background = None
                self.problem.say(batch.problem)
            if batch.summary is not self.summary or self.background is None:
                self.summary = batch.summary
                self.invalidate()
        else:
            self._watch.stop()

    def _begin(self) -> None:
        if self.live:
            self.live.begin()

    def _judge(self, holds: bool) -> None:
        if self.live:
            self.helped.interpretText()
            self.live.judge(Verdict(holds, int(self.helped.value()), self.note.text()))
            self._next_trial(self.live)

    def _next_trial(self, live: "LiveBatch") -> None:
        self.summary = live.summary
        self.helped.setValue(0)
        self.note.clear()
        for item, text in zip(self.checks.resize_to(len(live.checklist)), live.checklist, strict=True):
            item.setText(0, text)
            item.setToolTip(0, theme.tip(text))
            item.setCheckState(0, Qt.CheckState.Unchecked)
        if live.summary.complete:
            self._end()

    def _check_items(self) -> list[QTreeWidgetItem]:
        return self.checks.resize_to(self.checks.topLevelItemCount())

    def _replay(self, trial: Trial) -> None:
        if trial.recording:
            self._files.replay_chosen.emit(trial.recording)
        else:
            self._files.failed.emit(f"Seed {trial.seed} has no recording.")

    def _choose_store(self) -> None:
        from tasp_app.session.trials.store import read_trials

        def show(folder: str) -> None:
            if not (self.live or self.background):
                self.summary = read_trials(folder)

        dialog = self._files.choose("Show a batch of trials", lambda folder: self._guarded(partial(show, folder))())
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setDirectory(str(folders.trials()))

    def _export(self, suffix: str) -> None:
        def write(summary: Summary, file: Path) -> None:
            self._guarded(partial(export_trials, summary, file))()

        if self.summary:
            self._files.choose_new("Export the batch", suffix, partial(write, self.summary))


def _account(summary: Summary, busy: bool) -> str:
    setup, seconds = summary.setup, ", ".join(f"{time:.1f} s {name}" for name, time in summary.seconds.items())
    state = "" if summary.complete else f": {len(summary.rows)} of {summary.wanted}{'' if busy else ', ended early'}"
    lines = [f"{setup.project}, {setup.method}, on {setup.driver}{state}"]
    if summary.rows:
        lines += [
            f"Success {summary.success}",
            f"Unaided {summary.unaided}; aided {summary.aided}",
            f"False successes {summary.false_success.cases}, interventions {summary.interventions}, "
            f"replans {summary.replans}",
            f"Mean time: {seconds}",
            *(f"Failed: {line}" for line in summary.failure_lines()),
        ]
    return "\n".join(lines)
