"""The belief's facts, each with its value, source and age, and a switch to correct it."""

import itertools

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidgetItem

from planner.model.facts import Fact
from planner.model.project import Project
from planner.model.words import folded
from tasp_app.session.belief import ABSENT, Belief, Source
from tasp_app.session.session import Session
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.panel import Panel
from tasp_app.ui.selection import Selection
from tasp_app.ui.widgets import Label, Rows
from tasp_app.ui.wording import words

MOST_ROWS, MOST_SEARCHED = 300, 20_000
STALE_SECONDS = 120
VALUES = (True, False, None)
VALUE, NOTE, LIT, STALE = (Qt.ItemDataRole.UserRole + i for i in range(4))


def switch_rect(line: QRect, value: bool | None) -> QRect:
    """Where one of the three values is in a row."""
    return QRect(line.right() - 76 + 24 * VALUES.index(value), line.center().y() - 9, 24, 20)


class FactDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(200, 40)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        line, held = option.rect, VALUES[index.data(VALUE)]
        painter.save()
        if index.data(LIT) or option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(line, theme.colour("chosen"))
        text = line.adjusted(6, 5, -82, -6)
        font = painter.font()
        for string, side, tone in (
            (index.data(), Qt.AlignmentFlag.AlignTop, "text"),
            (index.data(NOTE), Qt.AlignmentFlag.AlignBottom, "warn" if held is None or index.data(STALE) else "muted"),
        ):
            painter.setPen(theme.colour(tone))
            painter.drawText(
                text, side, painter.fontMetrics().elidedText(string, Qt.TextElideMode.ElideRight, text.width())
            )
            font.setPixelSize(11)
            painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.colour("line"))
        painter.setBrush(theme.colour("raised"))
        painter.drawRoundedRect(switch_rect(line, True).united(switch_rect(line, None)), 4, 4)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour({True: theme.BLUE, False: "#6b7582", None: theme.AMBER}[held]))
        painter.setOpacity(0.55 if index.data(STALE) else 1)
        painter.drawRoundedRect(switch_rect(line, held), 4, 4)
        for value, letter in zip(VALUES, "TF?", strict=True):
            painter.setPen(theme.colour("white" if value is held else "muted"))
            painter.drawText(switch_rect(line, value), Qt.AlignmentFlag.AlignCenter, letter)
        painter.restore()


class FactRows(Rows):
    """A click on the switch sets a fact, and so do the keys T, F and U."""

    switched = Signal(int, object)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        for value in VALUES:
            if index.isValid() and switch_rect(self.visualRect(index), value).contains(event.position().toPoint()):
                self.switched.emit(index.row(), value)
                return
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("t", "f", "u") and self.selectedItems():
            self.switched.emit(self.currentIndex().row(), VALUES["tfu".index(event.text())])
        else:
            super().keyPressEvent(event)


class FactsPanel(Panel):
    title = "Facts"
    parts = Part.PROJECT | Part.BELIEF | Part.PLAN | Part.STATUS
    pace = 0.1

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.search = QLineEdit(placeholderText="Search all facts, false ones too", clearButtonEnabled=True)
        self.search.textChanged.connect(self.invalidate)
        self.note = Label(wrap=True)
        self.rows = FactRows(empty="No fact matches.")
        self.rows.setItemDelegate(FactDelegate(self.rows))
        self.rows.on_pick(lambda item: console.select(Selection(fact=self.facts[self.rows.indexOfTopLevelItem(item)])))
        self.rows.switched.connect(self._switch)
        self.facts: list[Fact] = []
        self._notable: frozenset[Fact] = frozenset()
        for widget in (self.search, self.note, self.rows):
            self.column.addWidget(widget)
        self._ageing = QTimer(self, interval=1000)
        self._ageing.timeout.connect(self.invalidate)
        self._ageing.start()

    def refresh(self) -> None:
        view, selection, previewed = self.view, self.console.selection, self.console.previewed
        if not (view.project and view.belief):
            return
        lit = selection.facts(view)
        found = self._listed(view.project, view.belief, lit)
        self.facts = found[:MOST_ROWS]
        if previewed is None:
            self.note.say(f"The first {MOST_ROWS} are shown. Search for others." * (len(found) > MOST_ROWS), "muted")
        else:
            self.note.say(f"Not live: as predicted before step {previewed + 1}", "note")
        items = dict(zip(self.facts, self.rows.resize_to(len(self.facts)), strict=True))
        for fact, item in items.items():
            self._show(item, fact, view.belief, previewed)
            item.setData(0, LIT, fact in lit)
        self.rows.mark(items.get(selection.fact) if selection.fact else None)
        notable = lit or view.belief.unknown
        if notable != self._notable and (first := next((fact for fact in self.facts if fact in notable), None)):
            self.rows.scrollToItem(items[first])
        self._notable = notable

    def _listed(self, project: Project, belief: Belief, lit: frozenset[Fact]) -> list[Fact]:
        """The selected step's come first, then what is observed, what follows from geometry, and what is given."""
        terms = folded(self.search.text()).replace("(", " ").replace(")", " ").split()
        predicates = [*project.observers, *project.spatial, *project.given] if terms else list(project.observers)
        facts = {*belief.facts, *lit, *itertools.islice(project.facts(predicates), MOST_SEARCHED)}
        if self.console.previewed is not None:
            facts |= self.view.steps[self.console.previewed].true_before
        matching = (f for f in facts if f.predicate not in project.domain.derived and all(t in words(f) for t in terms))
        first = lit if self.console.selection.action(self.view) else frozenset()
        return sorted(
            matching,
            key=lambda f: (f not in first, f.predicate not in project.observers, f.predicate in project.given, f),
        )

    def _show(self, item: QTreeWidgetItem, fact: Fact, belief: Belief, previewed: int | None) -> None:
        known, stale = belief.known(fact), False
        if previewed is None:
            value, age = known.value, self.console.now - known.time
            note = f"{'unknown' if value is None else str(value).lower()} · {known.source}"
            if known is not ABSENT and known.source is not Source.ASSUMED:
                observed = self.view.project is not None and fact.predicate in self.view.project.observers
                note, stale = f"{note} · {_ago(age)}", observed and age > STALE_SECONDS
        else:
            planned = self.view.steps[previewed]
            value, after = fact in planned.true_before, fact in planned.true_after
            note = str(value).lower() + " · needed" * any(need.fact == fact for need in planned.needs)
            note += f" · becomes {str(after).lower()}" * (after != value)
        item.setText(0, words(fact))
        item.setToolTip(0, theme.tip(f"{fact}: {note}{' (stale)' * stale}\nSet it with the switch, or with T, F or U."))
        for role, data in ((VALUE, VALUES.index(value)), (NOTE, note), (STALE, stale)):
            item.setData(0, role, data)

    def _switch(self, index: int, value: bool | None) -> None:
        if self.console.previewed is None:
            self.console.command(Session.set_fact, self.facts[index], value)


def _ago(seconds: float) -> str:
    return "just now" if seconds < 1 else f"{seconds:.0f} s ago" if seconds < 120 else f"{seconds / 60:.0f} min ago"
