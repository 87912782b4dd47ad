"""Starting Qt, and running a window until it is closed."""

import atexit
import gc
import signal
import sys

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from tasp_app.session import folders
from tasp_app.session.replay import Replay
from tasp_app.session.session import Session
from tasp_app.ui.console import Console
from tasp_app.ui.view3d import renderer
from tasp_app.ui.window import Window


def user_settings() -> QSettings:
    return QSettings(str(folders.settings() / "console.ini"), QSettings.Format.IniFormat)


def launch(source: Session | Replay, settings: QSettings, project: str | None = None) -> Window:
    """A window that is showing, in an interpreter tuned so that Stop is heard at once."""
    window = Window(Console(source, settings), opening=project is not None)
    window.show()
    renderer.prepare()
    if project is not None:
        window.console.command(Session.open, project)
    sys.setswitchinterval(0.001)  # A busy thread hands over within this, and a key takes several handovers.
    gc.freeze()  # Otherwise each full collection walks every module, with all threads held up.
    atexit.register(gc.unfreeze)  # Or OMPL reports what is frozen as leaked.
    return window


def run(source: Session | Replay, project: str | None = None) -> int:
    application = QApplication.instance() or QApplication(["tasp"])
    window = launch(source, user_settings(), project)
    told_to_end = False

    def end(number: int, _: object) -> None:
        """In the event loop's next turn, since a signal may come while a lock is held that closing needs."""
        nonlocal told_to_end
        told_to_end |= number != signal.SIGINT
        QTimer.singleShot(0, window, window.leave if told_to_end else window.close)

    signal.signal(signal.SIGINT, end)
    signal.signal(signal.SIGTERM, end)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, end)
    waker = QTimer(window, interval=100)  # Python sees a signal only while it runs.
    waker.timeout.connect(lambda: None)
    waker.start()
    try:
        return application.exec()
    finally:
        window.console.close()
        if told_to_end:
            window.files.keep_edits()
