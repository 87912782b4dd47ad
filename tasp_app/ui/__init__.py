"""The console's window: a thin view of a session. Qt is imported only when a window is opened."""


def main(project: str | None = None) -> int:
    """Open the console on a folder or a bundled name, or at the start page. Gives the exit code."""
    from tasp_app.session.session import Session
    from tasp_app.ui.application import run

    return run(Session(), project)


def replay(file: str) -> int:
    """Open a recording. One that cannot be read raises `InputError` before any window opens."""
    from tasp_app.session.replay import Replay
    from tasp_app.ui.application import run

    return run(Replay(file))
