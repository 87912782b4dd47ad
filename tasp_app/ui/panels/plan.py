"""The plan's steps: where the run is, what each step needs and changes, and the plan as text to paste or reorder."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTreeWidgetItem

from planner.model.plan import Status, Step
from tasp_app.session.session import Session
from tasp_app.session.values import Change, Level, PlannedStep, StepStatus
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.selection import Selection
from tasp_app.ui.widgets import Choice, Label, Rows, button, styled, tool
from tasp_app.ui.wording import words

_LOOKS = {
    StepStatus.PLANNED: ("circle-outline", "faint"),
    StepStatus.NEXT: ("arrow-right-circle", "accent"),
    StepStatus.RUNNING: ("play-circle", "accent"),
    StepStatus.DONE: ("check", "muted"),
    StepStatus.BY_HAND: ("hand-back-right-outline", "muted"),
    StepStatus.FAILED: ("alert-circle", "bad"),
    StepStatus.STOPPED: ("stop-circle", "bad"),
}


class PlanPanel(Panel):
    title = "Plan"
    parts = Part.PLAN | Part.SETTINGS | Part.STATUS | Part.BELIEF

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.goal, self.flaw, self.details = Label(tone="muted", wrap=True), Label(wrap=True), Label(wrap=True)
        self.rows = Rows((0, 84, 22), "The steps appear here once there is a plan.")
        self.rows.on_pick(
            lambda item: console.select(Selection(row=self.rows.indexOfTopLevelItem(item.parent() or item)))
        )
        self.rows.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.rows.on_click(2, lambda _: self.toggle_breakpoint())
        self.editor = styled(QPlainTextEdit(), objectName="field", placeholderText="One (action arg ...) a line")
        self.use = button("Use this plan", lambda: self._check(True), hint="Find its motions", tone="primary")
        self.check = button("Check", lambda: self._check(False), hint="Name its first flaw, if it has one")
        self.verdict = Label(wrap=True)
        self._before_check: object = None
        self._writing = stack(self.editor, self.verdict, row(self.use, self.check))
        self.write = tool("pencil-outline", "Write or paste a plan", self._write)
        self.write.setCheckable(True)
        self.earlier = tool("arrow-up", "Move this step earlier, and check the plan", lambda: self._move(-1))
        self.later = tool("arrow-down", "Move this step later, and check the plan", lambda: self._move(1))
        self.halt = tool("record-circle-outline", "Always wait for approval at this step (F9)", self.toggle_breakpoint)
        self.from_here = button("Plan from here", self._plan_from, "source-branch", "Keep the steps before this one")
        self.starts = tool("dots-hexagon", "Show where this skill can start now", self._sample_starts)
        self.level = Choice(
            (f"Approve {level}" if level is not Level.BREAKPOINT else level.capitalize() for level in Level),
            "How much one approval covers",
        )
        self.level.activated.connect(lambda index: console.command(Session.set_level, list(Level)[index]))
        self.column.addLayout(top := row(self.goal, self.write))
        top.setStretch(0, 1)
        self.column.addWidget(self.flaw)
        self.column.addWidget(self.rows, 1)
        self.column.addWidget(self._writing, 1)
        self._selected = stack(
            self.details, row(self.from_here, None, self.starts, self.halt, self.earlier, self.later, spacing=2)
        )
        self.column.addWidget(self._selected)
        self.column.addWidget(self.level)
        self._writing.hide()
        self._current: int | None = None

    def refresh(self) -> None:
        view, selection = self.view, self.console.selection
        self.goal.setText(f"Goal: {view.belief.goal}" if view.belief else "")
        removed = ", ".join(words(action) for change, action in view.changes if change is Change.REMOVED)
        self.flaw.say(
            view.flaw or (removed and f"No longer in the plan: {removed}"), "caution" if view.flaw else "note"
        )
        result = view.search.result if view.search and view.search is not self._before_check else None
        self.verdict.say(
            result.explanation if result else "", "note" if result and result.status is Status.SOLVED else "caution"
        )
        kept = [change for change, _ in view.changes if change is not Change.REMOVED]
        changes = [Change.KEPT] * (len(view.steps) - len(kept)) + kept
        lit, items = selection.rows(view), self.rows.resize_to(len(view.steps))
        for i, (item, planned) in enumerate(zip(items, view.steps, strict=True)):
            self._show(item, i, planned, changes[i])
            for column in range(3):
                item.setBackground(
                    column, theme.colour("chosen") if i in lit and selection.row is None else Qt.GlobalColor.transparent
                )
        self.rows.mark(None if selection.row is None else items[selection.row])
        if view.current != self._current and view.current is not None:
            self.rows.scrollToItem(items[view.current], Rows.ScrollHint.PositionAtCenter)
        self._current = view.current
        self.details.say("" if selection.row is None else _details(view.steps[selection.row]))
        self._selected.setVisible(selection.row is not None)
        to_come = selection.row is not None and view.current is not None and selection.row >= view.current
        for each in (self.earlier, self.later, self.from_here, self.starts):
            each.setEnabled(self.console.editable and to_come)
        self.halt.setEnabled(to_come and not view.replay)
        for widget in (self.write, self._writing):
            widget.setEnabled(self.console.editable)
        self.level.setEnabled(not view.replay)
        self.level.setCurrentIndex(list(Level).index(view.settings.level))

    def _show(self, item: QTreeWidgetItem, index: int, planned: PlannedStep, change: Change) -> None:
        step, (symbol, tone) = planned.step, _LOOKS[planned.status]
        note = planned.phase if planned.status is StepStatus.RUNNING and planned.phase else planned.status.value
        if planned.status is StepStatus.PLANNED:
            note, tone = ("to confirm", "warn") if step.to_confirm else ("", tone)
        if change is not Change.KEPT and planned.status in (StepStatus.PLANNED, StepStatus.NEXT):
            note = change.value
        item.setIcon(0, theme.icon(symbol, tone))
        item.setText(0, f"{index + 1}  {words(step.action)}")
        item.setForeground(0, theme.colour("muted" if tone == "muted" else "text"))
        item.setToolTip(0, theme.tip("\n".join(filter(None, (str(step.action), planned.note, _details(planned))))))
        item.setText(1, str(note))
        item.setForeground(1, theme.colour("muted" if tone == "faint" else tone))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setIcon(
            2, theme.icon("record-circle", "bad") if step.action in self.view.settings.breakpoints else QIcon()
        )
        item.setToolTip(2, "Click to set or clear a breakpoint")
        if (item.data(0, Qt.ItemDataRole.UserRole) or []) != _branches(step):
            item.setData(0, Qt.ItemDataRole.UserRole, _branches(step))
            item.takeChildren()
            for text in _branches(step):
                child = QTreeWidgetItem(item, [text])
                child.setFirstColumnSpanned(True)
                child.setToolTip(0, theme.tip(text))
            item.setExpanded(True)

    def toggle_breakpoint(self) -> None:
        if action := self.console.selection.action(self.view):
            self.console.command(Session.set_breakpoint, action, action not in self.view.settings.breakpoints)

    def _to_come(self) -> list[str]:
        return (
            []
            if self.view.current is None
            else [str(each.step.action) for each in self.view.steps[self.view.current :]]
        )

    def _write(self) -> None:
        writing = self.write.isChecked()
        self.rows.setVisible(not writing)
        self._writing.setVisible(writing)
        if writing:
            self._before_check = self.view.search
            self.verdict.hide()
            self.editor.setPlainText("\n".join(self._to_come()) or self.editor.toPlainText())
            self.editor.setFocus()

    def _check(self, refine: bool) -> None:
        self.console.command(Session.check_plan, self.editor.toPlainText(), refine=refine)
        if refine:
            self.write.click()

    def _move(self, by: int) -> None:
        lines, at = self._to_come(), (self.console.selection.row or 0) - (self.view.current or 0)
        if 0 <= at + by < len(lines):
            lines.insert(at + by, lines.pop(at))
            self.editor.setPlainText("\n".join(lines))
            self.console.command(Session.check_plan, self.editor.toPlainText())

    def _plan_from(self) -> None:
        self.console.command(Session.plan_from, self.console.selection.row or 0)

    def _sample_starts(self) -> None:
        if action := self.console.selection.action(self.view):
            self.console.command(Session.sample_starts, action)
            self.console.select()


def _details(planned: PlannedStep) -> str:
    def given(literal: object) -> str:
        users = ["the goal" if i is None else f"step {i + 1}" for effect, i in planned.serves if effect == literal]
        return f" (for {', '.join(users)})" * bool(users)

    needs = ", ".join(map(words, planned.needs)) or "nothing"
    makes = ", ".join(words(effect) + given(effect) for effect in planned.step.effects)
    clears = ", ".join(planned.step.clears)
    return f"Needs: {needs}\nMakes: {makes}" + f"\nMoves out of the way: {clears}" * bool(clears)


def _branches(step: Step) -> list[str]:
    return [
        f"{branch.probability:.0%}: {', '.join(map(words, branch.effects)) or 'no effect'}; "
        f"then {', '.join(map(words, branch.actions)) or 'nothing'}"
        for branch in step.branches
    ]
