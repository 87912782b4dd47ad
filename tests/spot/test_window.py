"""The real window, worked with the mouse and the keys, on the stand-in. It needs a display."""

import os
from pathlib import Path

import pytest

from tasp_app import Session
from tasp_app.session.values import Activity, Outcome
from tests.spot.bench import PROJECT
from tests.spot.standin import PASSWORD, TABLET, USER
from tests.ui.conftest import _drawing_thread, _vispy_is_silent  # noqa: F401
from tests.ui.hands import Operator


@pytest.fixture
def operator(qtbot, spot, tmp_path, monkeypatch):
    """The Robot panel has no field for the stand-in's port or certificate, so they are added to what it gives."""
    plain, more = Session.connect, spot.settings(address=None, username=None, password=None)
    monkeypatch.setattr(Session, "connect", lambda session, name, settings: plain(session, name, settings | more))
    operator = Operator(tmp_path, PROJECT)
    yield operator.opened()
    operator.close()


def lines(operator):
    rows = operator.panels.link.checks
    return "\n".join(rows.item(i).text() for i in range(rows.count()))


def connect(operator, password=PASSWORD, take_lease=False):
    panel, earlier = operator.tab(operator.panels.link), operator.view.link.id
    operator.choose(panel.driver, "spot")
    for field, text in ((panel.address, "127.0.0.1"), (panel.username, USER), (panel.password, password)):
        operator.type(field, text, then=None)
    if take_lease:
        operator.tick(panel.take_lease)
    operator.click(panel.join)
    operator.until(lambda: operator.view.link and operator.view.link.id != earlier)
    operator.settle()
    assert not panel.password.text() and not panel.take_lease.isChecked()


def perform(operator, label):
    panel = operator.tab(operator.panels.link)
    operator.choose(panel.procedure, label)
    operator.click(panel.start)


def motions(spot):
    return [what for what in spot.heard() if "se2_trajectory" in what]


def test_an_operator_connects_stands_spot_up_approves_a_step_and_loses_the_lease(operator, spot):
    spot.boot(standing=False, tablet=True)
    view, bar, card = operator.view, operator.window.bar, operator.card
    assert bar.banner.text() == "SIMULATION"

    connect(operator, password="wrong")
    assert "Spot refused the user or the password" in lines(operator)

    connect(operator)
    assert bar.banner.text() == "REAL ROBOT" and view.settings.speed == 0.1
    assert f"Lease: Held by '{TABLET}'" in lines(operator) and f"E-stop: Held by '{TABLET}'" in lines(operator)
    perform(operator, "Power on and stand")
    operator.until(lambda: "The lease is not this console's" in view.log[-1].text)

    connect(operator, take_lease=True)
    assert "Lease: Held by this console" in lines(operator) and "motors are off" in lines(operator)
    assert not spot.status()["powered"], "connecting moves nothing"
    perform(operator, "Power on and stand")
    operator.until(lambda: "Posture: Standing" in lines(operator) and "Procedure" not in lines(operator))

    operator.keys("End", bar.speed)
    operator.plan()
    operator.until(lambda: view.offer)
    assert not motions(spot)
    operator.approve()
    assert [attempt.outcome for attempt in view.attempts] == [Outcome.SUCCEEDED]
    assert view.state.q[:3] == pytest.approx(spot.status()["q"][:3], abs=0.01)

    operator.until(lambda: view.offer or view.question)
    spot.take_lease()
    operator.until(lambda: view.activity is Activity.STOPPED and TABLET in card.caution.text())
    operator.until(lambda: f"Lease: Held by '{TABLET}'" in lines(operator))
    operator.until(lambda: card.reconnect.isVisible() and TABLET in bar.link.text())
    assert not card.approve.isVisible()
    assert bar.stop.width() >= bar.stop.sizeHint().width(), "a long status leaves Stop whole"

    operator.window.close()
    assert spot.status()["owner"] == TABLET and spot.heard().count("TakeLease") == 1


def test_closing_the_window_mid_walk_stops_spot_and_returns_the_lease(operator, spot, tmp_path):
    connect(operator)
    operator.plan()
    operator.click(operator.card.approve)
    operator.until(lambda: spot.status()["speed"] > 0.06)
    operator.window.close()
    operator.until(lambda: not spot.status()["owner"])
    status = spot.status()
    assert "stop_request" in [what for what in spot.heard() if ":" in what][-1]
    assert status["speed"] < 0.05
    assert [status[key] for key in ("policies", "posture", "dropped")] == [0, "standing", False]
    kept = [file for folder in (tmp_path, Path(os.environ["XDG_DATA_HOME"])) for file in folder.rglob("*")]
    assert not [file for file in kept if file.is_file() and PASSWORD.encode() in file.read_bytes()]
