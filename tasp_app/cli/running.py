"""`tasp run`."""

import contextlib
import json
import os
import signal
from collections.abc import Callable, Iterator
from typing import Any

from planner.model.diagnostics import bad
from planner.model.project import Project
from tasp_app.cli import terminal
from tasp_app.cli.output import DONE, NOT_DONE, Result, progress, say
from tasp_app.cli.planning import searching
from tasp_app.session import events as e
from tasp_app.session import headless
from tasp_app.session.belief import Belief
from tasp_app.session.export import attempts_json
from tasp_app.session.kernels import COMPILING
from tasp_app.session.tally import RunStatus
from tasp_app.session.values import Activity
from tasp_app.session.view import Part, View

QUIET = (e.Approved, e.Asked)
"""The terminal's own prompts tell of these."""


def settings(pairs: list[str]) -> dict[str, Any]:
    """A value is JSON where it can be read so, and otherwise text."""
    found = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise bad("--setting", "write KEY=VALUE")
        try:
            found[key] = json.loads(text)
        except ValueError:
            found[key] = text
    return found


@contextlib.contextmanager
def signals_interrupt() -> Iterator[None]:
    """Being told to end, or losing the terminal, stops the robot just as Ctrl-C does."""
    handlers = {
        it: signal.signal(it, signal.default_int_handler) for it in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def signed_in(project: Project, driver: str, given: dict[str, Any]) -> dict[str, Any]:
    """The driver's settings, with a login if it needs one that only the terminal can give."""
    if driver == "spot" and terminal.present() and "BOSDYN_CLIENT_PASSWORD" not in os.environ:
        return terminal.sign_in({**project.drivers.get("spot", {}), **given})
    return given


def narrator(view: View) -> Callable[[e.Event], None]:
    """Folds each event into the view, and says its line of the log."""

    def hear(event: e.Event) -> None:
        if Part.LOG in view.apply(event) and not isinstance(event.body, QUIET):
            say(view.log[-1].text)

    return hear


def run(project: Project, belief: Belief, *, approve_all: bool, **options: Any) -> Result:
    view = View()
    hear = narrator(view)

    def status() -> str:
        if view.busy == COMPILING:
            return "Compiling"
        if view.search and view.planning:
            return searching(view.search)
        if view.activity is Activity.MOVING and view.signals and (part := view.signals[-1][1].progress) is not None:
            return f"Moving: {part:.0%}"
        return "Connecting" if view.link is None else ""

    options["settings"] = signed_in(project, options["driver"], options["settings"])
    operator = terminal.Terminal() if terminal.present() or not approve_all else None
    with progress(status), signals_interrupt():
        report = headless.run(project, belief, approve_all=approve_all, operator=operator, listen=hear, **options)
    data = {
        "status": report.status.value,
        "goal_holds_in_sim": report.goal_holds_in_sim,
        "replans": report.replans,
        "explanation": report.explanation,
        "steps": attempts_json(report.attempts),
        "interventions": report.interventions,
        "planning_seconds": report.planning_seconds,
        "moving_seconds": report.moving_seconds,
        "waiting_seconds": report.waiting_seconds,
        "recording": report.recording and str(report.recording),
    }
    lines = [f"{number:3}  {it.action}  {it.outcome}" for number, it in enumerate(report.attempts, 1)]
    lines.append(f"{report.status.replace('_', ' ').capitalize()}. {report.explanation}")
    return Result(DONE if report.status is RunStatus.GOAL_REACHED else NOT_DONE, data, lines)
