"""`tasp [PROJECT]` and `tasp replay FILE`."""

import os

from planner.model.diagnostics import InputError, bad
from tasp_app import ui
from tasp_app.cli.output import Result


def _has_display() -> bool:
    """Without one, Qt would abort the process."""
    return any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _no_display(instead: str) -> InputError:
    return bad("tasp", f"there is no display to open a window on; in a terminal, use: {instead}")


def console(project: str | None) -> Result:
    from planner.formats.project import find_project

    if project is not None:
        find_project(project)
    if _has_display():
        return Result(ui.main(project), {})
    if project is not None:
        from tasp_app.session.direct import load

        load(project)
    raise _no_display(f"tasp run {project or 'PROJECT'}")


def replay(file: str) -> Result:
    if _has_display():
        return Result(ui.replay(file), {})
    from tasp_app.session.replay import Replay

    Replay(file)
    raise _no_display(f"tasp replay {file} --json")
