"""A console that is told to end, with nobody there to ask about its edits."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tasp_app import Session, load
from tests.session.desk import fact

WET = fact("wet table")
EDIT_AND_END = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from tasp_app import Session
from tasp_app.ui.application import run

def edit_and_end():
    session.set_fact("(wet table)", None)
    session.wait(lambda view: view.edits.unsaved)
    for number in sys.argv[2:]:
        os.kill(os.getpid(), int(number))

application, session = QApplication([]), Session(realtime=False)
QTimer.singleShot(0, edit_and_end)
sys.exit(run(session, sys.argv[1]))
"""


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGHUP], [signal.SIGTERM, signal.SIGHUP]], ids=str)
def test_its_edits_go_to_a_copy_which_the_next_console_offers_once(sit_down, own_copy, tmp_path, monkeypatch, signals):
    folder, settings = own_copy("wipe"), tmp_path / "config" / "tasp-console" / "console.ini"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(settings.parents[1]))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    command = [
        "env",
        "--default-signal",
        sys.executable,
        "-c",
        EDIT_AND_END,
        folder,
        *(str(it.value) for it in signals),
    ]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    [copy] = (tmp_path / "data").glob("tasp-console/unsaved/*/*")
    assert load(folder).problem.init == {WET}, "the project itself is as it was"
    assert copy.parent.stat().st_mode & 0o077 == 0
    settings.rename(tmp_path / "console.ini")
    operator = sit_down()
    notices = operator.window.notices
    operator.until(lambda: str(copy) in notices.kept.label.text())
    operator.click(notices.open_kept)
    view = operator.opened().view
    assert (view.project.folder, view.belief.unknown) == (copy, {WET})
    assert not notices.kept.isVisible() and not sit_down().settle().window.notices.kept.isVisible()


def test_a_copy_that_is_dismissed_stays_among_the_recent_projects(sit_down):
    ended = sit_down("wipe")
    ended.set_fact("wet table", False)
    ended.window.leave()
    ended.window.files.keep_edits()
    operator = sit_down().settle()
    recent = operator.window.start.recent
    operator.click(operator.window.notices.pass_kept)
    operator.until(recent.topLevelItemCount, 10)
    operator.click_row(recent, recent.topLevelItem(0))
    assert operator.opened().view.project.problem.init == set()


def test_no_copy_is_made_with_nothing_to_lose():
    with Session(realtime=False, record=False) as session:
        session.open("wipe", driver=None)
        session.set_fact(WET, False)
        session.undo()
        assert session.close(keep_edits=True) is None
