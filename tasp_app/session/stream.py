"""The session's events as they are made, and the view of them from which the session itself works."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from planner.model.project import Project
from planner.symbolic import Logic
from tasp_app.session import events as e
from tasp_app.session.belief import Belief
from tasp_app.session.setbacks import Refused
from tasp_app.session.values import Severity
from tasp_app.session.view import View

log = logging.getLogger(__name__)


class Stream:
    """Used only on the session's thread. `changed` is set by each event."""

    def __init__(self) -> None:
        self.view = View()
        self.listeners: list[Callable[[e.Event], None]] = []
        self.changed = asyncio.Event()
        self._origin = time.monotonic()
        self._logic: Logic | None = None

    @property
    def now(self) -> float:
        return time.monotonic() - self._origin

    def catch_up(self, now: float) -> None:
        """Put the clock forward to this time, if it is behind."""
        self._origin = min(self._origin, time.monotonic() - now)

    def emit(self, body: e.Body) -> None:
        event = e.Event(self.view.number + 1, self.now, body)
        self.view.apply(event)
        self.changed.set()
        for listener in tuple(self.listeners):
            try:
                listener(event)
            except Exception:
                log.exception("A listener failed on event %d", event.number)

    def log(self, text: str, severity: Severity = Severity.INFO) -> None:
        self.emit(e.Logged(text, severity))

    def configure(self, **changes: Any) -> None:
        self.emit(e.SettingsChanged(replace(self.view.settings, **changes)))

    def believe(self, belief: Belief, why: str = "", project: Project | None = None) -> None:
        self.emit(e.BeliefChanged(project or self.project, belief, why))

    @property
    def project(self) -> Project:
        if self.view.project is None:
            raise Refused("No project is open.")
        return self.view.project

    @property
    def belief(self) -> Belief:
        if self.view.belief is None:
            raise Refused("No project is open.")
        return self.view.belief

    @property
    def logic(self) -> Logic:
        project = self.project
        if self._logic is None or self._logic.problem is not project.problem:
            self._logic = Logic(project.domain, project.problem)
        return self._logic
