"""The refinement graph, drawn downwards: a dot for each plan, and on each edge the fact that was learned."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from planner.model.trace import NodeOutcome
from planner.model.words import counted
from tasp_app.session.tree import TreeNode
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.selection import Selection

PITCH, LANE, MOST_LANES = 40, 14, 6
_TONES = {None: "accent", NodeOutcome.SOLVED: "good"}


def edge_text(node: TreeNode) -> str:
    return "; ".join(map(str, node.learned)) or "a step has another outcome" * (node.parent is not None)


def node_text(node: TreeNode) -> str:
    outcome = {None: "refining", NodeOutcome.LEARNED: "blocked"}.get(node.outcome, str(node.outcome))
    return f"Plan {node.id + 1}: {counted(len(node.steps), 'step') + ', ' if node.steps else ''}{outcome}"


class Graph(QWidget):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console = console
        self.setMouseTracking(True)
        self.places: dict[int, QPointF] = {}
        self._nodes: list[TreeNode] = []

    def arrange(self) -> None:
        """Depth first. A node's last child stays in its lane, so that a chain is one straight line."""
        nodes = self.console.view.search.nodes if self.console.view.search else {}
        self._nodes, self.places = [], {}
        waiting = [(node, 0) for node in reversed(nodes.values()) if node.parent is None]
        while waiting:
            node, lane = waiting.pop()
            self.places[node.id] = QPointF(14 + LANE * min(lane, MOST_LANES), 16 + PITCH * len(self._nodes))
            self._nodes.append(node)
            waiting += [(nodes[child], lane + (i > 0)) for i, child in enumerate(reversed(node.children))]
        self.setMinimumHeight(PITCH * len(self._nodes))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            seen = QRectF(event.rect()).adjusted(0, -PITCH, 0, PITCH)
            if chosen := self.places.get(-1 if self.console.selection.node is None else self.console.selection.node):
                painter.fillRect(QRectF(0, chosen.y() - 10, self.width(), 20), theme.colour("chosen"))
            painter.setPen(QPen(theme.colour("faint"), 1.5))
            for node in self._nodes:
                if node.parent is not None:
                    start, end = self.places[node.parent], self.places[node.id]
                    if start.y() < seen.bottom() and end.y() > seen.top():
                        painter.drawPolyline([start, QPointF(start.x(), end.y() - LANE), end])
            for node in self._nodes[max(int(seen.top() / PITCH), 0) : int(seen.bottom() / PITCH) + 1]:
                place = self.places[node.id]
                painter.setPen(QPen(theme.colour("panel"), 2))
                painter.setBrush(theme.colour(_TONES.get(node.outcome, "muted")))
                painter.drawEllipse(place, 6, 6)
                for text, up, tone in ((node_text(node), 0, "text"), (edge_text(node), PITCH / 2, "warn")):
                    line = QRectF(place.x() + 12, place.y() - up - 10, self.width() - place.x() - 14, 20)
                    painter.setPen(theme.colour(tone))
                    text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
                    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if node := self._at(event):
            self.console.select(Selection(node=node.id))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        node = self._at(event)
        self.setToolTip(theme.tip("\n".join(filter(None, (edge_text(node), node.explanation))) if node else ""))

    def _at(self, event: QMouseEvent) -> TreeNode | None:
        """An edge belongs to the node that it leads to."""
        index = int((event.position().y() + 14) / PITCH)
        return self._nodes[index] if 0 <= index < len(self._nodes) else None
