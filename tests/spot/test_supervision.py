"""Trouble in the middle of a walk, as the operator meets it in a session."""

import pickle
import re
import time

import numpy as np
import pytest
from mcap.reader import make_reader

from tasp_app import Session
from tasp_app.session import events as e
from tasp_app.session.values import Activity, Cause, Outcome
from tests.spot.bench import PATIENCE, stopwatch, until
from tests.spot.standin import PASSWORD, TABLET

HALTED = (Activity.STOPPING, Activity.STOPPED)


@pytest.fixture(scope="module")
def shared():
    with Session(record=False) as session:
        yield session


@pytest.fixture
def session(shared, spot):
    yield shared
    shared.disconnect()
    shared.wait(lambda view: not view.link.connected and shared.driver is None, PATIENCE)


def offered(session, spot, project, **settings):
    """The first step, which is a walk of some metres."""
    session.open(project, driver=None)
    session.connect("spot", spot.settings(**settings))
    session.set_speed(0.5)
    session.plan()
    return session.wait(lambda view: view.offer, PATIENCE).offer


def walking(session, spot, project, **settings):
    offer = offered(session, spot, project, **settings)
    session.approve(offer.id)
    until(lambda: spot.status()["speed"] > 0.2, "the walk")
    return offer


def motions(spot, since):
    return [what for what in spot.heard(since) if "se2_trajectory" in what]


@pytest.mark.parametrize(
    ("trouble", "cause", "words"),
    [
        (lambda spot: spot.freeze(), Cause.LINK, "state is"),
        (
            lambda spot: spot.set(refusing=True),
            Cause.FAULT,
            "Spot refused the motion (InvalidRequestError): The robot was",
        ),
        (lambda spot: spot.take_lease(), Cause.FAULT, f"The lease was taken by '{TABLET}'"),
        (lambda spot: spot.press_estop(), Cause.FAULT, "e-stop"),
        (lambda spot: spot.kill(), Cause.LINK, "The link to Spot is lost"),
    ],
    ids=["frozen", "rejected", "lease taken", "e-stop", "killed"],
)
def test_trouble_mid_walk_halts_the_run_within_a_second_and_is_named(session, spot, project, trouble, cause, words):
    walking(session, spot, project, **({"stale_after": None} if words == "state is" else {}))
    with stopwatch() as watch:
        trouble(spot)
        session.wait(lambda view: view.activity in HALTED, PATIENCE)
        assert watch.seconds_until(time.monotonic()) < 1
    view = session.wait(lambda view: view.activity is Activity.STOPPED or view.alarm, PATIENCE)
    assert view.cause is cause
    assert words in view.why
    assert view.attempts[-1].outcome is Outcome.STOPPED and words in view.attempts[-1].explanation
    if spot.process.returncode is None:
        until(lambda: spot.status()["speed"] < 0.01, "rest")


def test_a_lease_that_was_taken_voids_the_approval_and_is_not_retaken_unasked(session, spot, project):
    offer = offered(session, spot, project)
    spot.take_lease()
    view = session.wait(lambda view: view.activity is Activity.STOPPED, PATIENCE)
    assert view.offer is None and TABLET in view.why
    spot.return_lease()
    freed = time.monotonic()
    session.approve(offer.id)
    session.reset()
    until(lambda: spot.heard(freed).count("ListLeases") >= 5)
    assert not {"AcquireLease", "TakeLease"} & set(spot.heard(freed))
    assert not motions(spot, 0)

    session.connect("spot", spot.settings())
    session.plan()
    assert session.wait(lambda view: view.offer, PATIENCE).offer.id != offer.id


def test_no_step_is_offered_until_the_operator_has_stood_the_robot_up(session, spot, project):
    spot.boot(standing=False)
    session.open(project, driver=None)
    session.connect("spot", spot.settings())
    session.plan()
    assert session.wait(lambda view: "motors are off" in view.why, PATIENCE).offer is None
    assert not spot.status()["powered"]
    session.procedure("stand")
    session.wait(lambda view: all(check.passed for check in view.link.preflight), PATIENCE)
    session.plan()
    assert session.wait(lambda view: view.offer, PATIENCE).offer.speed == 0.1


def test_after_stop_and_some_heartbeats_a_move_is_still_rejected(session, spot, project):
    offer = walking(session, spot, project)
    session.stop()
    session.wait(lambda view: view.activity is Activity.STOPPED, PATIENCE)
    stopped = time.monotonic()
    until(lambda: spot.heard(stopped).count("GetEstopSystemStatus") >= 2)
    session.approve(offer.id)
    session.retry()
    view = session.wait(lambda view: "Reset first" in view.log[-1].text, PATIENCE)
    assert view.activity is Activity.STOPPED
    assert not motions(spot, stopped) and spot.status()["moved_at"] < stopped


@pytest.mark.parametrize("radius", [0.6, 0.15], ids=["falls behind", "does not arrive"])
def test_a_walk_that_is_blocked_and_reports_stopped_fails_and_says_how_far_short(session, spot, project, radius):
    offer = offered(session, spot, project)
    floor = project.robot.indices(project.robot.base.joints[:2])
    goal = offer.step.after.q[floor]
    spot.block(x=goal[0], y=goal[1], radius=radius)
    session.set_speed(1.0)
    session.approve(session.wait(lambda view: view.offer and view.offer.speed == 1, PATIENCE).offer.id)
    view = session.wait(lambda view: view.attempts and view.attempts[-1].outcome, PATIENCE)
    assert view.attempts[-1].outcome is not Outcome.SUCCEEDED
    short = re.search(r"The walk was blocked, (\S+) m short of its goal", view.attempts[-1].explanation)
    assert short and float(short[1]) == pytest.approx(radius, abs=0.06), view.attempts[-1].explanation
    assert np.linalg.norm(view.measured.q[floor] - goal) == pytest.approx(radius, abs=0.06)


def test_closing_mid_walk_stops_and_then_returns_the_lease_with_no_password_recorded(spot, project, tmp_path):
    events = []
    with Session(record=tmp_path / "run.mcap") as session:
        session.listen(events.append)
        walking(session, spot, project)
    status = spot.status()
    returned = next(when for when, what in status["log"] if what == "ReturnLease")
    commands = [(when, what) for when, what in status["log"] if ":" in what]
    assert "stop_request" in commands[-1][1]
    assert max(commands[-1][0], status["moved_at"]) < returned
    assert [status[key] for key in ("owner", "policies", "posture", "dropped")] == ["", 0, "standing", False]

    with (tmp_path / "run.mcap").open("rb") as file:
        recorded = b"".join(message.data for _, _, message in make_reader(file).iter_messages())
    assert TABLET.encode() in recorded and any(isinstance(event.body, e.LinkChanged) for event in events)
    for secret in (PASSWORD, *status["tokens"]):
        assert secret.encode() not in recorded + pickle.dumps(events)
