"""The goal, edited through typed choices or as PDDL."""

from PySide6.QtWidgets import QLineEdit

from planner.model.pddl import And, Atom, Formula, Not
from tasp_app.session.session import Session
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.arguments import Arguments
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Choice, Rows, button, heading, styled


class GoalPanel(Panel):
    title = "Goal"
    parts = Part.PROJECT | Part.BELIEF | Part.STATUS

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.rows = Rows((0, 24), "The goal is empty. Add a fact below.")
        self.rows.on_click(1, self._remove)
        self.predicate, self.value = Choice(hint="Predicate"), Choice(("is true", "is false"), "Value")
        self.predicate.activated.connect(self.invalidate)
        self.arguments = Arguments()
        self.add = button("Add to the goal", lambda: self._set([*self._parts(), self._chosen()]), "plus")
        self.only = button("Replace", lambda: self._set([self._chosen()]), hint="Make this the whole goal")
        self.text = styled(QLineEdit(), toolTip="Any PDDL goal. Return sets it.")
        self.text.returnPressed.connect(lambda: console.command(Session.set_goal, self.text.text()))
        self._editor = stack(
            heading("Add a fact"), row(self.predicate, self.value), self.arguments, row(self.add, self.only),
            heading("As PDDL"), self.text,
        )  # fmt: skip
        self._goal: Formula | None = None
        for widget in (heading("All of these must hold"), self.rows, self._editor):
            self.column.addWidget(widget)

    def refresh(self) -> None:
        project, belief = self.view.project, self.view.belief
        if not (project and belief):
            return
        for item, part in zip(self.rows.resize_to(len(self._parts())), self._parts(), strict=True):
            item.setText(0, str(part))
            item.setToolTip(0, theme.tip(str(part)))
            item.setIcon(1, theme.icon("close"))
            item.setToolTip(1, "Remove from the goal")
        if belief.goal != self._goal:
            self._goal = belief.goal
            self.text.setText(str(belief.goal))
            self.text.setCursorPosition(0)
        self.predicate.offer(sorted(project.domain.predicates))
        predicate = project.domain.predicates.get(self.predicate.currentText())
        self.arguments.offer(predicate.parameters if predicate else (), project)
        self._editor.setEnabled(self.console.editable)
        for each in (self.add, self.only):
            each.setEnabled(predicate is not None and all(self.arguments.chosen))

    def _parts(self) -> tuple[Formula, ...]:
        goal = self.view.belief.goal if self.view.belief else And()
        return goal.parts if isinstance(goal, And) else (goal,)

    def _chosen(self) -> Formula:
        atom = Atom(self.predicate.currentText(), self.arguments.chosen)
        return Not(atom) if self.value.currentIndex() else atom

    def _remove(self, index: int) -> None:
        self._set([part for i, part in enumerate(self._parts()) if i != index])

    def _set(self, parts: list[Formula]) -> None:
        unique = tuple(dict.fromkeys(parts))
        self.console.command(Session.set_goal, unique[0] if len(unique) == 1 else And(unique))
