"""The search as rows that the keyboard can walk: plans, their steps, each step's attempts, and their samples."""

import time
from collections import Counter
from dataclasses import dataclass, field

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTreeWidgetItem

from planner.model.trace import Attempted, Verdict
from tasp_app.session.tree import SearchTree, TreeNode
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.panels.graph import edge_text, node_text
from tasp_app.ui.selection import Selection
from tasp_app.ui.widgets import Rows
from tasp_app.ui.wording import duration, words

GROW_SECONDS = 0.01
"""Rows are added for no longer than this at a stretch."""
_WHERE = Qt.ItemDataRole.UserRole


@dataclass
class _Tally:
    """A row for a plan or a step, with the sums of the attempts under it."""

    item: QTreeWidgetItem
    successes: int = 0
    failures: int = 0
    seconds: float = 0.0
    causes: Counter[str] = field(default_factory=Counter)

    def show(self) -> None:
        for column, text in enumerate((f"{self.successes:,}", f"{self.failures:,}", duration(self.seconds)), 1):
            self.item.setText(column, text)


def _causes(causes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common(4))


class SearchRows(Rows):
    def __init__(self, console: Console) -> None:
        super().__init__((250, 52, 52, 62, 0), "Press Plan, and the search grows here.")
        self.console = console
        self.setHeaderLabels(["Plan, step, attempt", "Passed", "Failed", "Time", "Why samples were rejected"])
        self.setHeaderHidden(False)
        self.setRootIsDecorated(True)
        self.setIndentation(14)
        self.on_pick(self._pick)
        self.itemExpanded.connect(self._list_samples)
        self._start(None)

    def _start(self, tree: SearchTree | None) -> None:
        with QSignalBlocker(self):
            self.clear()
        self._tree, self._theme = tree, theme.current()
        self._tallies: dict[tuple[int, int | None], _Tally] = {}
        self.attempts: list[QTreeWidgetItem] = []
        self._rows: dict[int, QTreeWidgetItem] = {}
        self._open: QTreeWidgetItem | None = None
        self._picked: Selection | None = None

    def grow(self) -> bool:
        """Adds some of what is new, and says whether that was all."""
        tree = self.console.view.search
        if tree is not self._tree or self._theme is not theme.current():
            self._start(tree)
        if tree is None:
            return True
        deadline = time.monotonic() + GROW_SECONDS
        for node in tree.nodes.values():
            if (node.id, None) not in self._tallies:
                if time.monotonic() > deadline:
                    return False
                self._add_node(node)
            item = self._tallies[node.id, None].item
            item.setText(0, node_text(node))
            item.setText(4, node.explanation or (edge_text(node) and f"Given that {edge_text(node)}"))
        new: dict[tuple[int, int], list[QTreeWidgetItem]] = {}
        while len(self.attempts) < len(tree.attempts) and time.monotonic() < deadline + GROW_SECONDS:
            attempt = tree.attempts[len(self.attempts)]
            new.setdefault((attempt.node, attempt.step), []).append(self._add_attempt(attempt))
        for (index, step), items in new.items():
            tally = self._tallies[index, step]
            tally.item.addChildren(items)
            tally.item.setText(4, _causes(tally.causes))
            tally.item.setToolTip(4, theme.tip(_causes(tally.causes)))
            tally.item.setIcon(0, theme.icon("check", "good") if tally.successes else theme.icon("close", "warn"))
            tally.show()
            self._tallies[index, None].show()
        return len(self.attempts) == len(tree.attempts)

    def _add_node(self, node: TreeNode) -> None:
        """The newest plan is the one that is open, unless the operator is looking at another."""
        item = self._item([node_text(node)], [node.id])
        self._tallies[node.id, None] = _Tally(item)
        for i, step in enumerate(node.steps):
            child = self._item([f"{i + 1}  {words(step.action)}"], [node.id, i])
            child.setIcon(0, theme.icon("circle-small", "faint"))
            child.setToolTip(0, theme.tip(str(step.action)))
            item.addChild(child)
            self._tallies[node.id, i] = _Tally(child)
        self.addTopLevelItem(item)
        if self.console.selection.node is None:
            if self._open:
                self._open.setExpanded(False)
            self._open = item
            item.setExpanded(True)

    def _add_attempt(self, attempt: Attempted) -> QTreeWidgetItem:
        causes, verdicts = attempt.samples.causes(), attempt.samples.verdicts
        for key in ((attempt.node, attempt.step), (attempt.node, None)):
            tally = self._tallies[key]
            tally.successes += attempt.succeeded
            tally.failures += not attempt.succeeded
            tally.seconds += attempt.seconds
        self._tallies[attempt.node, attempt.step].causes.update(causes)
        passed = len(verdicts) - causes.total()
        texts = [f"{attempt.work} {'found' if attempt.succeeded else 'failed'}", str(passed), str(causes.total())]
        item = self._item(
            [*texts, duration(attempt.seconds), _causes(causes)], [attempt.node, attempt.step, len(self.attempts)]
        )
        if len(verdicts):
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self.attempts.append(item)
        self._rows[attempt.attempt] = item
        return item

    def _list_samples(self, item: QTreeWidgetItem) -> None:
        """Only when an attempt is opened."""
        where = item.data(0, _WHERE)
        if len(where) != 3 or item.childCount() or not self._tree:
            return
        samples = self._tree.attempts[where[2]].samples
        for i, (verdict, pair) in enumerate(zip(samples.verdicts.tolist(), samples.bodies.tolist(), strict=True)):
            names = [samples.names[body] for body in pair if body >= 0]
            why = " hit ".join(names) if len(names) == 2 else Verdict(verdict).cause("".join(names)) * bool(names)
            item.addChild(self._item([f"sample {i + 1}: {Verdict(verdict).label}", "", "", "", why], [*where, i]))

    @staticmethod
    def _item(texts: list[str], where: list[int]) -> QTreeWidgetItem:
        item = QTreeWidgetItem(texts)
        item.setData(0, _WHERE, where)
        return item

    def _pick(self, item: QTreeWidgetItem) -> None:
        node, step, attempt, sample = [*item.data(0, _WHERE), None, None, None][:4]
        if self._tree is not self.console.view.search or not self._tree:
            return
        picked = (
            Selection(node=node, step=step) if attempt is None else Selection.of(self._tree.attempts[attempt], sample)
        )
        self._picked = picked
        self.console.select(picked)

    def follow(self, selection: Selection) -> None:
        """Goes to the row of what was selected elsewhere."""
        if selection == self._picked:
            return
        tally = None if selection.node is None else self._tallies.get((selection.node, selection.step))
        item = tally.item if tally else None
        if selection.attempt and (item := self._rows.get(selection.attempt.attempt)) and selection.sample is not None:
            self._list_samples(item)
            item = item.child(selection.sample)
        self._picked = selection if item or selection.node is None else None
        self.mark(item)
        if item:
            self.scrollToItem(item)
