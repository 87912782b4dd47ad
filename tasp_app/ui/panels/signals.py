"""Plots of tracking, force, clearance and search progress, on one time axis with the steps marked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from planner.model.plan import Phase
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Choice, Label

TITLES = (
    "Joint tracking (mrad)",
    "Contact force (N): target dashed, limit dotted",
    "Clearance (mm)",
    "Search (samples)",
)
CURVES = {
    "tracking": (0, 1000, "accent", Qt.PenStyle.SolidLine),
    "force": (1, 1, "accent", Qt.PenStyle.SolidLine),
    "force_target": (1, 1, "good", Qt.PenStyle.DashLine),
    "force_limit": (1, 1, "bad", Qt.PenStyle.DotLine),
    "clearance": (2, 1000, "accent", Qt.PenStyle.SolidLine),
    "search": (3, 1, "accent", Qt.PenStyle.SolidLine),
}
"""Each curve's plot, scale, tone and line. All but the last are fields of `Signals`."""
SPANS = {"Last 30 s": 30.0, "Last 10 s": 10.0, "Last 2 min": 120.0}


class SignalsPanel(Panel):
    title = "Signals"
    parts = Part.MEASURED | Part.SEARCH | Part.PLAN
    pace = 0.25

    def __init__(self, console: Console) -> None:
        super().__init__(console, margin=4)
        self.span = Choice(SPANS, "How much time is shown")
        self.span.setFixedWidth(110)
        self.span.activated.connect(self.invalidate)
        self.curves: dict[str, Any] = {}
        self.marks: dict[float, list[Any]] = {}
        self._plots: list[Any] = []
        self._theme: theme.Theme | None = None

    def _build(self) -> None:
        """At the first showing, since pyqtgraph is slow to import."""
        import pyqtgraph

        self._graph, self.canvas = pyqtgraph, pyqtgraph.GraphicsLayoutWidget()
        self.canvas.ci.setContentsMargins(0, 0, 8, 0)
        self.canvas.ci.setSpacing(0)
        for i in range(len(TITLES)):
            plot = self.canvas.addPlot(i // 2, i % 2, enableMenu=False)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.getAxis("left").setWidth(46)
            plot.getAxis("left").setTickDensity(0.6)
            for side in ("left", "bottom"):
                plot.getAxis(side).setStyle(maxTickLevel=1)
            plot.getAxis("bottom").setStyle(showValues=i >= 2)
            self._plots.append(plot)
        self.curves = {name: self._plots[index].plot(connect="finite") for name, (index, *_) in CURVES.items()}
        legend = stack(self.span, Label("Seconds since the start. A line marks each phase.", "muted", wrap=True), None)
        legend.setFixedWidth(110)
        self.column.addLayout(row(self.canvas, legend))

    def _paint(self) -> None:
        self._mark(np.inf)
        self.canvas.setBackground(theme.colour("panel"))
        for plot, title in zip(self._plots, TITLES, strict=True):
            plot.setTitle(title, color=theme.current().muted, size="8pt", justify="left")
            plot.titleLabel.setMaximumHeight(18)
            plot.layout.setRowFixedHeight(0, 18)
            for side in ("left", "bottom"):
                plot.getAxis(side).setPen(theme.colour("line"))
                plot.getAxis(side).setTextPen(theme.colour("muted"))
        for name, (_, _, tone, style) in CURVES.items():
            self.curves[name].setPen(theme.colour(tone), style=style)

    def refresh(self) -> None:
        if not self._plots:
            self._build()
        if self._theme is not theme.current():
            self._theme = theme.current()
            self._paint()
        view = self.view
        start = max(view.time - SPANS[self.span.currentText()], 0)
        recent = [(moment, signals) for moment, signals in view.signals if moment >= start]
        tops = [10.0] * len(TITLES)
        for name, (index, scale, *_) in CURVES.items():
            pairs: Sequence[tuple[float, float | None]] = list(view.search_progress)
            if name != "search":
                pairs = [(moment, getattr(signals, name)) for moment, signals in recent]
            times, values = np.array(pairs, float).reshape(-1, 2).T
            if name == "search":  # Each search is a line of its own.
                starts = np.flatnonzero(values == 0)
                times, values = np.insert(times, starts, times[starts]), np.insert(values, starts, np.nan)
            shown = np.isfinite(values) & (times >= start)
            self.curves[name].setData(*((times, values * scale) if shown.any() else ([], [])))
            tops[index] = max(tops[index], values[shown].max(initial=0) * scale)
        for plot, top in zip(self._plots, tops, strict=True):
            plot.setRange(xRange=(start, start + SPANS[self.span.currentText()]), yRange=(0, 1.1 * top), padding=0)
        self._mark(start)

    def _mark(self, start: float) -> None:
        wanted = {moment: command for moment, command in self.view.marks if moment >= start}
        for moment in self.marks.keys() - wanted.keys():
            for plot, line in zip(self._plots, self.marks.pop(moment), strict=True):
                plot.removeItem(line)
        for moment in wanted.keys() - self.marks.keys():
            self.marks[moment] = [self._graph.InfiniteLine(moment, pen=theme.colour("faint")) for _ in self._plots]
            for plot, line in zip(self._plots, self.marks[moment], strict=True):
                plot.addItem(line, ignoreBounds=True)
                if wanted[moment].phase is Phase.POLICY and plot in self._plots[:2]:
                    name = self._graph.InfLineLabel(
                        line, position=0.7, color=theme.colour("muted"), anchors=[(0, 0.5)] * 2
                    )
                    name.setFormat(wanted[moment].action.skill.replace("{", "{{").replace("}", "}}"))
