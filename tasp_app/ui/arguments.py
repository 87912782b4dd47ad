"""Typed choices for the arguments of a predicate or an action."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from planner.model.pddl import Parameter, objects_for
from planner.model.project import Project
from tasp_app.ui import theme
from tasp_app.ui.layout import row
from tasp_app.ui.widgets import Choice


class Arguments(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self._count, self._row = 0, row()
        self.setLayout(self._row)

    @property
    def chosen(self) -> tuple[str, ...]:
        """One is empty where no object fits."""
        return tuple(choice.currentText() for choice in self.choices[: self._count])

    def offer(self, parameters: Sequence[Parameter], project: Project) -> None:
        self._count = len(parameters)
        while len(self.choices) < self._count:
            self.choices.append(Choice(hint="Argument"))
            self._row.addWidget(self.choices[-1])
        for choice, parameter in zip(self.choices, parameters, strict=False):
            choice.offer(objects_for(parameter, project.domain, project.problem))
            choice.setToolTip(theme.tip(str(parameter)))
        for index, choice in enumerate(self.choices):
            choice.setVisible(index < self._count)
