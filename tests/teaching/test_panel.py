"""Teaching in the window, with the mouse and the keys."""

from tasp_app import load
from tests.teaching.guiding import CSV
from tests.ui.conftest import _drawing_thread, _vispy_is_silent, sit_down  # noqa: F401


def test_a_jogged_demonstration_becomes_a_skill_that_is_tried(sit_down, lab):  # noqa: F811
    operator = sit_down(lab.folder)
    view, teach, move = operator.view, operator.tab(operator.panels.teach), operator.tab(operator.panels.manual)

    def jog(widget, metres=None):
        if metres:
            move.nudge_by.setValue(metres)
        operator.click(widget)
        operator.approve()

    above = lab.state.pose("drawer")[:3, 3] + (-0.04, 0, 0.11) - lab.state.pose("arm")[:3, 3]
    for axis, metres in zip("xyz", above, strict=True):
        jog(move.nudges["+-"[int(metres < 0)] + axis], abs(metres))
    operator.click(teach.record)
    for step in ((move.nudges["-z"], 0.08), (move.shut,), (move.nudges["-x"], 0.145), (move.open,)):
        jog(*step)
    assert teach.record.text() == "Finish"
    operator.click(teach.record)
    operator.type(teach.name, "pull")
    operator.choose(teach.frame, "drawer")
    operator.click(teach.propose)
    operator.until(teach.action.isVisible)
    assert "takes drawer, releases drawer" in teach.report.text()
    teach.action.appendPlainText("; shown once")
    operator.click(teach.save)
    operator.until(lambda: "pull" in view.project.skills and teach.skill.currentText() == "pull")
    assert "pull" in load(lab.folder).skills and "; shown once" in (lab.folder / "domain.pddl").read_text()

    operator.opened().click(teach.starts)
    operator.until(lambda: view.starts)
    assert view.starts.action.skill == "pull" and view.starts.samples.causes().total() < 128
    operator.click(teach.attempt)
    operator.run()
    assert view.why == "(pull drawer) worked." and view.state.placements["drawer"].joint > 0.13


def test_a_file_is_added_and_its_fault_is_shown(sit_down, lab, tmp_path):  # noqa: F811
    (file := tmp_path / "pull.csv").write_text(CSV.replace("Drawer;", "<b>x</b>;"))
    operator = sit_down(lab.folder)
    teach = operator.tab(operator.panels.teach)
    operator.click(teach.add)
    operator.name_file(file)
    operator.type(teach.name, "pick")
    operator.choose(teach.frame, "drawer")
    operator.click(teach.propose)
    operator.until(lambda: "pull.csv:4" in teach.report.text())
    file.write_text(CSV)
    operator.click(teach.propose)
    operator.until(teach.overwrite.isVisible)
    assert not teach.save.isEnabled()
    operator.click_row(teach.rows, teach.rows.topLevelItem(0), 1)
    assert operator.settle() and not teach.sources and not teach.propose.isEnabled()
