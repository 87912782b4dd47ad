"""What an operator beside a robot relies on."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit

from tasp_app.session.events import Approved
from tasp_app.session.values import Activity, Level, StepStatus
from tasp_app.ui import theme
from tasp_app.ui.widgets import Label
from tests.ui.hands import LEFT, differing, spin


def _approvals(operator):
    heard = []
    operator.console.heard.connect(lambda body: isinstance(body, Approved) and heard.append(body))
    return heard


def test_escape_stops_from_a_field_a_menu_a_dialog_and_a_floating_panel(sit_down):
    operator = sit_down("wipe")
    window, panels = operator.window, operator.panels

    def field():
        operator.click(panels.facts.search)
        return panels.facts.search

    def menu():
        window.menus.menus["Run"].popup(window.pos())
        return window.menus.menus["Run"]

    def dialog():
        window.files.choose_project()
        assert QApplication.activeModalWidget() is None
        return window.findChild(QFileDialog).findChild(QLineEdit)

    def floating():
        panels.docks[panels.log].setFloating(True)
        return panels.log.text

    for focus in (field, menu, dialog, floating):
        QTest.keyClick(focus(), Qt.Key.Key_Escape)
        operator.until(lambda: operator.view.activity is Activity.STOPPED, 10)
        operator.click(operator.card.reset)
        operator.until(lambda: operator.view.activity is not Activity.STOPPED)


def test_a_moving_robot_pauses_stops_and_moves_again_only_after_a_new_approval(sit_down):
    operator = sit_down("wipe", realtime=True)
    view, bar = operator.view, operator.window.bar
    operator.plan()
    start = view.state.q
    operator.click(operator.card.approve)
    operator.until(lambda: np.abs(view.state.q - start).max() > 0.02)
    operator.click(bar.pause)
    operator.until(lambda: bar.pause.text() == "Resume")
    operator.click(bar.stop)
    operator.until(lambda: view.activity is Activity.STOPPED)
    held = view.state.q
    assert view.steps[0].status is StepStatus.STOPPED

    operator.click(operator.card.reset)
    operator.click(operator.card.retry)
    operator.until(operator.card.approve.isVisible)
    assert np.allclose(view.state.q, held, atol=5e-3)


def test_approve_ignores_space_return_key_repeat_and_the_second_half_of_a_double_click(sit_down):
    operator = sit_down("wipe")
    approve, approvals = operator.card.approve, _approvals(operator)

    def press(repeating):
        key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier, "", repeating)
        QApplication.sendEvent(operator.viewport, key)

    operator.plan()
    operator.until(lambda: approve.armed)
    assert approve.focusPolicy() is Qt.FocusPolicy.NoFocus
    assert not approve.isDefault()
    operator.keys("Space")
    operator.keys("Return")
    press(repeating=True)
    QTest.mouseDClick(approve, LEFT)
    assert not operator.settle().view.attempts

    first = operator.view.offer
    press(repeating=False)
    operator.until(lambda: operator.view.offer not in (None, first) and approve.isVisible() and not approve.armed)
    QTest.mouseClick(approve, LEFT)
    operator.settle()
    assert [each.offer for each in approvals] == [first.id]


def test_the_card_tells_checked_motion_from_a_policy_and_a_breakpoint_ends_a_run(sit_down):
    operator = sit_down("bimanual-spread")
    view, plan = operator.view, operator.panels.plan
    operator.plan()
    operator.choose(plan.level, Level.BREAKPOINT.capitalize())
    operator.until(lambda: "This also approves" in operator.card.caution.text())
    opening = [row.step.action.skill for row in view.steps].index("open")
    operator.click_row(plan.rows, plan.rows.topLevelItem(opening), 2)
    operator.keys("Alt+Home")
    operator.until(lambda: view.offer and len(view.offer.then) == opening - 1)
    operator.run(until=lambda: view.offer.index == opening)
    texts = [label.text() for label in operator.settle().card.phases.findChildren(QLabel)]
    assert texts[1].startswith("checked trajectory")
    assert texts[3] == "playback: nominal motion only"


@pytest.mark.parametrize("choice", ["save", "discard"])
def test_closing_stops_first_and_loses_no_edit_silently(sit_down, tmp_path, choice):
    operator = sit_down("wipe")
    notices = operator.window.notices
    operator.set_fact("wet table", False)
    operator.window.close()
    operator.until(lambda: operator.view.activity is Activity.STOPPED)
    assert operator.window.isVisible()
    assert QApplication.activeModalWidget() is None
    operator.click(getattr(notices, choice))
    if choice == "save":
        operator.name_file(tmp_path / "kept", refocus=False)
    operator.until(operator.window.isHidden)
    if choice == "save":
        assert "(wet table)" not in (tmp_path / "kept" / "problem.pddl").read_text()


def test_the_view_still_draws_after_every_dock_floats_and_the_layout_is_restored_and_remembered(sit_down):
    operator = sit_down("wipe")
    panels, before = operator.panels, operator.picture()
    for dock in panels.docks.values():
        dock.setFloating(True)
    spin(50)
    alone = operator.picture()
    assert alone.shape[1] > before.shape[1] + 400
    assert alone.std() > 20
    panels.reset_layout()
    assert differing(before, operator.picture()) < 50

    operator.tab(panels.goal)
    operator.window.close()
    again = sit_down("wipe").panels
    assert not again.goal.visibleRegion().isEmpty()
    assert again.facts.visibleRegion().isEmpty()


def test_names_that_look_like_markup_stay_text(sit_down, own_copy):
    folder = own_copy("wipe")
    operator = sit_down(folder.rename(folder.with_name("<h1>a&b")))
    assert operator.window.bar.project.text() == "<h1>a&b"
    assert all(label.textFormat() is Qt.TextFormat.PlainText for label in operator.window.findChildren(Label))
    assert "<img" not in theme.tip("<img src=x>")
