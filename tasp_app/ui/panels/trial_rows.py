"""The trials of a batch, one a row."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidgetItem

from tasp_app.session.trials.values import Trial
from tasp_app.ui import theme
from tasp_app.ui.widgets import Rows


class TrialRows(Rows):
    opened = Signal(object)
    """The `Trial` that was double-clicked."""

    def __init__(self) -> None:
        super().__init__((48, 122, 40, 60, 0), "Trials appear here. Double-click one to open its recording.")
        self.setHeaderLabels(["Seed", "Result", "Aid", "Replans", "What went wrong"])
        self.setHeaderHidden(False)
        self._shown, self._theme = tuple[Trial, ...](), theme.current()
        self.itemActivated.connect(lambda item: self.opened.emit(self._shown[self.indexOfTopLevelItem(item)]))

    def show_trials(self, trials: tuple[Trial, ...]) -> None:
        old = self._shown if self._theme is theme.current() else ()
        self._shown, self._theme = trials, theme.current()
        for index, (item, trial) in enumerate(zip(self.resize_to(len(trials)), trials, strict=True)):
            if index >= len(old) or old[index] is not trial:
                _show(item, trial)


def _show(item: QTreeWidgetItem, trial: Trial) -> None:
    failures = ", ".join(f"{step.skill} ({step.phase})" for step in trial.steps if step.failed)
    wrong = failures if trial.succeeded else trial.explanation
    if trial.false_success:
        wrong = "The run ended as if the goal held, and it does not."
    cells = (trial.seed, trial.result, trial.interventions, trial.replans, "; ".join(filter(None, (wrong, trial.note))))
    for column, cell in enumerate(cells):
        item.setText(column, str(cell))
    item.setToolTip(4, theme.tip(item.text(4)))
    symbol, tone = ("check", "muted") if trial.succeeded else ("alert-circle", "bad" if trial.false_success else "warn")
    item.setIcon(1, theme.icon(symbol, tone))
