"""The Trials panel and the chance outcomes, in a real window."""

import os

from PySide6.QtCore import QPoint, Qt

from tasp_app import Activity, read_trials
from tests.trials.made import trial_workers
from tests.ui.conftest import _drawing_thread, sit_down  # noqa: F401


def test_a_batch_runs_beside_the_session_and_its_rows_open_their_recordings(sit_down, tmp_path):  # noqa: F811
    operator = sit_down("wipe")
    operator.plan()
    offer, panel = operator.view.offer, operator.tab(operator.panels.trials)
    operator.type(panel.count, "2")
    operator.type(panel.faults, "fail=nothing@0.5")
    operator.click(panel.start)
    operator.until(lambda: "no skill 'nothing'" in panel.problem.text())

    operator.type(panel.faults, "silent=wipe true=(wet table)")
    operator.tick(panel.open_loop)
    operator.click(panel.start)
    operator.until(lambda: panel.rows.topLevelItemCount() == 2 and panel.start.isVisible())
    assert "False successes 2" in panel.figures.text() and panel.rows.topLevelItem(1).text(1) == "false success"
    assert operator.view.offer is offer and not operator.view.attempts

    operator.menu("Each trial", under=panel.export)
    operator.name_file(tmp_path / "out.csv")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 3
    operator.click_row(panel.rows, panel.rows.topLevelItem(1))
    operator.keys("Return", panel.rows)
    assert [it.console.replay.file.name for it in operator.window.replays] == ["seed-1.mcap"]
    operator.window.replays[0].close()
    assert operator.window.replays == []


def test_closing_the_window_ends_the_batch_and_keeps_its_trials(sit_down):  # noqa: F811
    operator = sit_down("wipe")
    panel = operator.tab(operator.panels.trials)
    operator.type(panel.count, "500")
    operator.click(panel.start)
    operator.until(panel.rows.topLevelItemCount)
    operator.window.leave()
    assert not trial_workers(os.getpid()) and read_trials(panel.summary.store).rows


def test_one_at_a_time_needs_the_checklist_and_takes_the_verdict(sit_down):  # noqa: F811
    operator = sit_down("wipe")
    panel = operator.tab(operator.panels.trials)
    operator.choose(panel.kind, "One at a time")
    operator.type(panel.count, "2")
    operator.click(panel.start)
    for verdict in (panel.holds, panel.fails):
        operator.settle()
        for item in map(panel.checks.topLevelItem, range(panel.checks.topLevelItemCount())):
            assert not panel.begin.isEnabled() and item.checkState(0) is Qt.CheckState.Unchecked
            panel.checks.scrollToItem(item)
            operator.click(panel.checks.viewport(), QPoint(12, panel.checks.visualItemRect(item).center().y()))
            operator.settle()
        operator.click(panel.begin)
        operator.run()
        assert operator.view.activity is Activity.DONE and len(operator.view.attempts) == 2
        operator.click(verdict)
    assert [row.result for row in panel.summary.rows] == ["success", "false success"] and panel.live is None


def test_the_console_shows_the_branches_and_the_probability_covered_as_it_grows(sit_down):  # noqa: F811
    operator = sit_down("fragile-cans")
    search, rows = operator.panels.search, operator.panels.plan.rows
    operator.session.step_search()
    while not operator.session.wait(lambda view: view.search and view.search.paused).search.covered:
        operator.session.step_search()
    operator.until(lambda: "covers 51%" in search.summary.text())
    operator.session.resume_search()
    operator.until(lambda: operator.view.offer and "covers 96%" in search.summary.text())
    operator.settle()
    branches = [it.child(0).text(0) for it in map(rows.topLevelItem, range(rows.topLevelItemCount())) if it.child(0)]
    assert len(branches) == 3 and all(it.startswith("20%") and "crushed" in it and "discard" in it for it in branches)
