"""From opening a project to a finished task, through the window alone."""

import pytest

from planner.formats.project import bundled_projects
from planner.model.facts import Fact
from planner.model.plan import Status
from tasp_app.session.belief import Source
from tasp_app.session.values import Activity
from tests.ui.hands import differing


def test_an_operator_changes_a_fact_plans_approves_each_step_and_finds_paste_on_the_bread(sit_down):
    operator = sit_down()
    operator.click(operator.window.start.examples["bimanual-spread"])
    operator.opened()
    view, covered = operator.view, Fact("covered", ("bread",))

    operator.set_fact("has-paste jar", False)
    assert view.belief.known(Fact("has-paste", ("jar",))).source is Source.OPERATOR
    assert operator.plan().status is Status.IMPOSSIBLE
    assert "(has-paste jar)" in operator.card.caution.text()
    assert operator.card.fix.isVisible()

    assert operator.searched(lambda: operator.set_fact("has-paste jar", True)).status is Status.SOLVED
    rows = operator.panels.search.rows
    operator.until(lambda: len(rows.attempts) == len(view.search.attempts) > 0)
    assert rows.topLevelItemCount() == len(view.search.nodes)
    operator.choose(operator.stage.step_filter, "All steps")
    with_samples = operator.picture()
    assert len(operator.viewport.picture.points) == view.search.samples
    operator.menu("Samples", under=operator.stage.show_menu)
    assert differing(with_samples, operator.picture()) > 100

    assert not operator.session.holds_in_sim(covered)
    steps = len(view.steps)
    operator.run()
    assert view.activity is Activity.DONE
    assert len(view.attempts) == steps
    assert operator.session.holds_in_sim(covered)
    assert operator.card.headline.text() == "The goal is reached"


def test_each_example_opens_and_plans(sit_down):
    operator = sit_down()
    for name in bundled_projects():
        operator.menu("File", "Open an example", name)
        operator.until(lambda name=name: operator.view.project and operator.view.project.name == name)
        operator.opened()
        assert operator.plan().status is Status.SOLVED, name
        operator.until(operator.card.approve.isVisible)
        assert operator.panels.plan.rows.topLevelItemCount() == len(operator.view.steps) > 0
        assert operator.picture().std() > 20
        assert (operator.window.width(), operator.window.height()) == (1366, 768)
        assert operator.window.minimumSizeHint().height() < 680, "it fits that screen beside a task bar"


@pytest.mark.parametrize("already_open", [False, True])
def test_a_broken_project_shows_each_problem_with_its_line(sit_down, own_copy, already_open):
    folder = own_copy("wipe")
    file = folder / "project.yaml"
    lines = file.read_text().replace("frame: ?t/stain", "frame: <b>tabel</b>").splitlines()
    file.write_text("\n".join(lines))
    operator = sit_down("clutter" if already_open else None)
    operator.keys("Ctrl+O")
    operator.name_file(folder)

    strip = operator.window.notices.problems
    operator.until(strip.isVisible)
    line = 1 + next(i for i, text in enumerate(lines) if "tabel" in text)
    assert f"project.yaml:{line}:" in strip.label.text()
    assert "<b>tabel" in strip.label.text()
    assert operator.window.start.isVisible() != already_open
    assert "Traceback" not in strip.label.text()


def test_the_first_compile_shows_progress(sit_down, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    operator = sit_down("wipe")
    operator.until(lambda: "Compiling" in operator.card.headline.text())
    assert operator.card.progress.isVisible()
