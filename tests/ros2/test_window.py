"""The real window, worked with the mouse and the keys, on the stand-in. It needs a display."""

import pytest

from tasp_app import Session
from tasp_app.session.values import Activity, Outcome
from tests.ros2.bench import PATIENT, example
from tests.ui.conftest import _drawing_thread, _vispy_is_silent  # noqa: F401
from tests.ui.hands import Operator, spin


@pytest.fixture
def cell(start):
    return start(example())


@pytest.fixture
def operator(qtbot, cell, tmp_path, monkeypatch):
    """Connected, with a step on offer. The Robot panel has no field for the stand-in's namespace, so that is added."""
    plain, more = Session.connect, {"namespace": cell.namespace, **PATIENT}
    monkeypatch.setattr(Session, "connect", lambda session, name, settings: plain(session, name, settings | more))
    operator = Operator(tmp_path, example().folder).opened()
    panel = operator.tab(operator.panels.link)
    operator.choose(panel.driver, "ros2")
    operator.click(panel.join)
    operator.until(lambda: operator.view.link and operator.view.link.driver == "ros2" and operator.view.link.connected)
    operator.settle().plan()
    operator.until(lambda: operator.view.offer)
    yield operator
    operator.close()


def set_off(operator, cell):
    operator.click(operator.card.approve)
    operator.until(lambda: abs(cell.truth()["q"] - cell.project.state.q).max() > 0.05)


def test_esc_stops_the_arms_and_only_a_new_approval_moves_them_again(operator, cell):
    view, bar, card = operator.view, operator.window.bar, operator.card
    assert (bar.banner.text(), view.settings.speed, cell.count("accepted")) == ("REAL ROBOT", 0.1, 0)
    set_off(operator, cell)
    operator.keys("Esc")
    operator.until(lambda: view.activity is Activity.STOPPED)
    rest = cell.at_rest()

    operator.click(card.reset)
    operator.keys("End", bar.speed)
    operator.searched(lambda: operator.click(card.replan))
    operator.until(lambda: view.offer)
    assert cell.truth()["q"] == pytest.approx(rest["q"], abs=1e-3)
    step = view.offer.step
    assert step.before.q == pytest.approx(rest["q"], abs=0.012)
    operator.approve()
    assert [attempt.outcome for attempt in view.attempts] == [Outcome.STOPPED, Outcome.SUCCEEDED]
    assert cell.truth()["held"][step.arm] == view.state.held_by(step.arm) == step.after.held_by(step.arm) is not None


def test_closing_the_window_mid_motion_stops_the_arms_short_of_the_goal(operator, cell):
    goal = operator.view.offer.step.head[0].trajectory.positions[-1]
    set_off(operator, cell)
    operator.window.close()
    assert operator.window.isHidden()
    rest = cell.at_rest()
    spin(500)
    assert cell.count("accepted") == rest["counts"]["accepted"] and abs(rest["q"] - goal).max() > 0.1
