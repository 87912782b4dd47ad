"""Logging in, the lease, posture and the preflight list."""

import logging
import signal
from contextlib import closing

import numpy as np
import pytest

from drivers import registry
from drivers.interface import DriverError, FaultKind
from drivers.thread import DriverThread
from tests.spot.bench import PATIENCE, checks, idle, make_certificate, stream, until, watch
from tests.spot.standin import PASSWORD, TABLET, USER

WARN, CRITICAL = 2, 3


def step(driver):
    return list(stream(driver, {"base_x": 0.05}, 0.5))[-1]


def test_connecting_beside_the_tablets_estop_moves_nothing_and_says_who_holds_it(spot, connect):
    found = checks(connect())
    assert all(check.passed for check in found.values())
    assert {"Link", "Lease", "Lost link", "E-stop", "Posture", "Anchor", "Battery", "Warnings", "Model"} <= set(found)
    assert found["E-stop"].detail == f"Held by '{TABLET}'"
    assert "clock +1000.0 s" in found["Link"].detail
    status = spot.status()
    assert (status["powered"], status["policies"], status["moved_at"]) == (True, 1, 0)
    assert not [what for what in spot.heard() if ":" in what or what in ("TakeLease", "PowerCommand")]


def test_the_environments_password_logs_in_and_reaches_no_log(spot, connect, monkeypatch, caplog, capfd):
    monkeypatch.setenv("BOSDYN_CLIENT_USERNAME", USER)
    monkeypatch.setenv("BOSDYN_CLIENT_PASSWORD", PASSWORD)
    with caplog.at_level(logging.DEBUG):
        with pytest.raises(DriverError, match=r"^Spot refused the user or the password\.$"):
            connect(password=f"{PASSWORD}!")
        connect(username=None, password=None).close()
    written = caplog.text + "".join(capfd.readouterr())
    assert "GetRobotState" in written
    assert not [secret for secret in (PASSWORD, *spot.status()["tokens"]) if secret in written]


def test_with_no_password_the_message_names_the_variables(spot, connect):
    with pytest.raises(DriverError, match="BOSDYN_CLIENT_PASSWORD"):
        connect(password=None)
    assert spot.heard() == []


def test_a_robot_with_an_untrusted_certificate_is_never_sent_the_password(spot, connect, tmp_path):
    with pytest.raises(DriverError, match=r"No Spot answered at 127\.0\.0\.1.*certificate"):
        connect(certificate=str(make_certificate(tmp_path)[0]))
    assert spot.heard() == []


def test_the_tablets_lease_is_taken_only_when_asked_and_only_once(spot, connect):
    spot.boot(tablet=True)
    watcher = connect()
    assert not checks(watcher)["Lease"].passed and TABLET in checks(watcher)["Lease"].detail
    with pytest.raises(DriverError, match=TABLET):
        step(watcher)
    watcher.stop()
    watcher.close()
    assert spot.status()["owner"] == TABLET

    driver = connect(take_lease=True)
    assert step(driver).fault is None
    spot.take_lease()
    assert watch(driver, lambda it: it.fault).fault.kind is FaultKind.LEASE
    driver.connect()
    assert spot.status()["owner"] == TABLET
    assert spot.heard().count("TakeLease") == 1


def test_the_operator_powers_on_stands_sits_and_powers_off(spot, connect):
    spot.boot(standing=False, estop=False)
    driver = connect()
    assert checks(driver)["Posture"].passed is False and checks(driver)["E-stop"].passed is None
    with pytest.raises(DriverError, match="motors are off"):
        step(driver)

    def perform(name):
        driver.start_procedure(name)
        until(lambda: "Procedure" not in checks(driver))
        return [spot.status()[key] for key in ("powered", "posture", "dropped")]

    driver.start_procedure("stand")
    driver.stop()
    until(lambda: "It was stopped" in checks(driver)["Procedure"].detail)
    assert "mobility:stand_request" not in spot.heard()
    assert perform("stand") == [True, "standing", False]
    assert checks(driver)["Posture"].passed and step(driver).fault is None
    perform("stow")
    assert "stowed" in checks(driver)["Posture"].detail
    perform("unstow")
    assert checks(driver)["Posture"].passed
    assert perform("sit") == [True, "sitting", False]
    assert perform("stand") == [True, "standing", False]
    assert perform("power-off") == [False, "sitting", False]


def test_stop_ends_the_acts_that_were_asked_for_on_connecting(spot, project):
    spot.boot(standing=False)
    driver = registry.create("spot", project, spot.settings(stand=True, unstow=True))
    with closing(DriverThread(driver, lambda _: None)) as thread:
        connecting = thread.connect()
        until(lambda: "PowerCommand" in spot.heard())
        thread.stop()
        with pytest.raises(DriverError, match="It was stopped"):
            connecting.result(PATIENCE)
    assert not [what for what in spot.heard() if "named_arm_position" in what]


def test_a_robot_too_old_to_halt_by_itself_still_sits_and_the_operator_is_told(spot, connect):
    spot.set(before_5_2=True)
    found = checks(connect(motors_off_after=2))["Lost link"]
    assert found.passed is None and "door skill goes on until it sits, after 2 s" in found.detail
    spot.set(offline=True)
    until(lambda: not spot.status()["powered"])
    assert not spot.status()["dropped"]


def test_faults_and_the_battery_are_named(spot, connect):
    driver = connect(sit_on_close=True)
    spot.set(battery=9.0, system_faults={"camera": WARN})
    until(lambda: checks(driver)["Battery"].passed is False)
    assert checks(driver)["Warnings"].passed is None and driver.measure().fault is None
    for change, words in (
        ({"system_faults": {"motor": CRITICAL}}, "critical fault: motor"),
        ({"system_faults": {}, "missing_joint": "arm0.el1"}, "lacks the joint arm0.el1"),
        ({"missing_joint": None, "fallen": True}, "fault from a fall"),
    ):
        spot.set(**change)
        watch(driver, lambda it, words=words: it.fault and words in it.fault.message)
    driver.start_procedure("clear-faults")
    watch(driver, lambda it: it.fault is None)
    driver.close()
    assert [spot.status()[key] for key in ("posture", "dropped", "owner")] == ["sitting", False, ""]


def test_a_robot_that_lacks_a_joint_is_refused_before_its_lease_is_asked_for(spot, connect):
    spot.set(missing_joint="arm0.wr0")
    with pytest.raises(DriverError, match=r"lacks the joint arm0\.wr0"):
        connect()
    assert "AcquireLease" not in spot.heard()


def test_commands_work_with_the_robots_clock_behind_and_a_late_one_is_no_fault(spot, connect, project):
    spot.boot(skew=-30.0)
    driver, column = connect(), project.robot.variable_index["arm_sh0"]
    for count, measurement in enumerate(stream(driver, {"arm_sh0": 0.3, "base_x": 0.1}, 2)):
        spot.set(delay=0.2 if 5 <= count < 12 else 0.0)
        assert measurement.fault is None
    assert idle(driver, 0.5).fault is None
    assert any("before the current robot time" in what for what in spot.heard())
    assert spot.status()["q"][column] == pytest.approx(0.3, abs=0.01)

    spot.set(delay=0.2)
    late = next(it.fault for it in stream(driver, {"arm_sh0": -0.3}, 30) if it.fault)
    assert "after their time has passed" in late.message


def test_a_robot_that_falls_silent_mid_walk_comes_to_rest_and_a_failed_mending_is_safe(spot, connect):
    driver = connect(stale_after=None)
    next(it for it in stream(driver, {"base_x": 0.5}, 3) if np.abs(it.velocities).max() > 0.1)
    spot.process.send_signal(signal.SIGSTOP)
    try:
        assert "did not answer" in watch(driver, lambda it: it.fault).fault.message
    finally:
        spot.process.send_signal(signal.SIGCONT)
    assert spot.status()["speed"] < 0.01
    driver.connect()
    assert step(driver).fault is None and spot.heard().count("AcquireLease") == 1

    spot.kill()
    with pytest.raises(DriverError, match="No Spot answered"):
        driver.connect()
    assert driver.measure().fault.kind is FaultKind.LINK
    with pytest.raises(DriverError):
        driver.stop()
