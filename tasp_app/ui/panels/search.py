"""The search, live: its graph, its rows, and the controls that step through it."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QSplitter

from planner.model.request import Ban, Pin
from planner.model.words import counted
from tasp_app.session.session import Session
from tasp_app.session.values import SearchBreaks
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.entries import entry, menu_button, switch
from tasp_app.ui.layout import row, scrolled, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.panels.graph import Graph
from tasp_app.ui.panels.tree import SearchRows
from tasp_app.ui.widgets import Line, Number, tool
from tasp_app.ui.wording import duration, literal_text, words


class SearchPanel(Panel):
    title = "Search"
    parts = Part.SEARCH | Part.SETTINGS | Part.STATUS
    pace = 0.12

    def __init__(self, console: Console) -> None:
        super().__init__(console, margin=4)
        self.pause = tool("pause", "Pause or resume the search (F6)", self.pause_or_resume)
        self.step = tool(
            "debug-step-over", "One event of the search (F10)", partial(console.command, Session.step_search)
        )
        self.harder = tool(
            "plus-box-multiple-outline",
            "Search again with four times the budget",
            partial(console.command, Session.more_effort),
        )
        self.breaks, self._breaks = menu_button("record-circle-outline", "Break on", "What pauses the search")
        self._breaks.aboutToShow.connect(self._list_breaks)
        self.pins, self._pins = menu_button("pin-outline", "", "Endpoints that are pinned or banned")
        self._pins.aboutToShow.connect(self._list_pins)
        self.seed, self.limit = Number(0, 999_999, 0), Number(1, 3600, 0, " s")
        self.seed.setPrefix("Seed ")
        self.limit.setPrefix("Limit ")
        self.seed.valueChanged.connect(lambda seed: console.command(Session.configure, seed=int(seed)))
        self.limit.valueChanged.connect(lambda limit: console.command(Session.configure, time_limit=limit))
        for number in (self.seed, self.limit):
            number.setFixedWidth(84)
        self.summary = Line(tone="muted")
        self._controls = stack(row(self.pause, self.step, self.harder, self.breaks, self.pins, spacing=2))
        line = row(self._controls, self.summary, self.seed, self.limit, spacing=8)
        line.setStretch(1, 1)
        self.graph, self.rows = Graph(console), SearchRows(console)
        self._scroll, halves = scrolled(self.graph), QSplitter(handleWidth=1)
        halves.addWidget(self._scroll)
        halves.addWidget(self.rows)
        halves.setSizes([280, 760])
        self.column.setSpacing(2)
        self.column.addLayout(line)
        self.column.addWidget(halves, 1)
        self._in_view: object = None

    def refresh(self) -> None:
        view, tree, settings = self.view, self.view.search, self.view.settings
        if not self.rows.grow():
            self.invalidate()
        self.rows.follow(self.console.selection)
        self.graph.arrange()
        self._scroll.setVisible(bool(self.graph.places))
        node = self.console.selection.node
        place = self.graph.places.get(max(self.graph.places, default=0) if node is None else node)
        if place and place != self._in_view:
            self._in_view = place
            self.graph.resize(self.graph.width(), self.graph.minimumHeight())
            self._scroll.ensureVisible(0, int(place.y()), 0, 30)
        for widget in (self._controls, self.seed, self.limit):
            widget.setEnabled(not view.replay)
        self.pause.setEnabled(view.planning)
        theme.set_icon(self.pause, "play" if tree and tree.paused else "pause")
        self.harder.setEnabled(tree is not None and not view.planning)
        self.pins.setVisible(bool(settings.pins or settings.bans))
        self.pins.setText(f"{counted(len(settings.pins), 'pin')}, {counted(len(settings.bans), 'ban')}")
        self.seed.show_value(settings.seed)
        self.limit.show_value(settings.time_limit)
        parts = []
        if tree:
            state = f"Paused: {tree.paused}" if tree.paused else "Searching"
            parts = [
                f"{tree.result.status.replace('_', ' ').capitalize()} in {duration(tree.result.seconds)}"
                if tree.result
                else state
            ]
            parts += [counted(len(tree.attempts), "attempt"), counted(tree.samples, "sample")]
            parts += [counted(sum(len(each.backjumps) for each in tree.nodes.values()), "backjump")]
            parts += [f"covers {each.probability:.0%} of outcomes" for each in tree.covered[-1:]]
        self.summary.setText("  ·  ".join(parts))

    def pause_or_resume(self) -> None:
        paused = self.view.search is not None and self.view.search.paused
        self.console.command(Session.resume_search if paused else Session.pause_search)

    def _list_breaks(self) -> None:
        breaks = self.view.settings.search_breaks

        def change(new: SearchBreaks) -> None:
            self.console.command(Session.set_search_breaks, new)

        self._breaks.clear()
        switch(self._breaks, "The start", lambda on: change(replace(breaks, start=on)), breaks.start)
        switch(self._breaks, "A learned fact", lambda on: change(replace(breaks, learned=on)), breaks.learned)
        switch(self._breaks, "A failure", lambda on: change(replace(breaks, failure=on)), breaks.failure)
        self._breaks.addSeparator()
        for skill in self.view.project.skills if self.view.project else ():
            toggled = replace(breaks, skills=breaks.skills ^ {skill})
            switch(
                self._breaks, literal_text(skill), partial(lambda new, _: change(new), toggled), skill in breaks.skills
            )

    def _list_pins(self) -> None:
        self._pins.clear()
        every: list[Pin | Ban] = [*self.view.settings.pins, *self.view.settings.bans]
        for each in every:
            text = f"Drop the {'pin' if isinstance(each, Pin) else 'ban'} on {words(each.action)}"
            entry(self._pins, literal_text(text), partial(self.console.command, Session.unpin, each))
        entry(self._pins, "Drop all", partial(self.console.command, Session.unpin))
