"""The ways in which the robot's own skills and controllers give up."""

import time
from contextlib import closing
from dataclasses import replace

import pytest

from drivers import registry
from drivers.jobs import Cause, Outcome
from drivers.thread import DriverThread
from tests.spot.bench import PATIENCE, stream, until


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("locked", "no headway with 'door'"),
        ("slow", "not through 'door' within 2 s"),
        ("refused", "refused to open 'door': The robot refused"),
    ],
)
def test_a_door_that_is_not_opened_fails_the_step_and_the_robot_stops_trying(
    spot, project, door_job, tmp_path, trouble, words
):
    spot.set_fact(fact=["unlocked", "door"], value=trouble != "locked")
    spot.set(refusing=trouble == "refused")
    settings = spot.settings(door_timeout=2 if trouble == "slow" else None)
    driver = registry.create("spot", replace(project, folder=tmp_path), settings)
    with closing(DriverThread(driver, lambda _: None, patience=None)) as thread:
        thread.connect().result(PATIENCE)
        result = thread.submit(door_job).result(PATIENCE)
        assert (result.outcome, result.cause) == (Outcome.FAILED, Cause.SKILL)
        assert words in result.message
        until(lambda: "stop_request" in [what for what in spot.heard() if ":" in what][-1], "a stop")
        assert spot.status()["speed"] < 0.05


@pytest.mark.parametrize("console_stays", [True, False])
def test_with_the_network_down_the_door_skill_halts_standing_and_never_goes_on(
    spot, project, door_job, connect, console_stays
):
    driver = connect(stale_after=1.0, motors_off_after=120)
    with closing(DriverThread(driver, lambda _: None, patience=None)) as thread:
        thread.connect().result(PATIENCE)
        pushing = thread.submit(door_job)
        until(lambda: spot.status()["speed"] > 0.2, "motion")
        spot.set(offline=True)
        cut = time.monotonic()
        assert pushing.result(PATIENCE).outcome is not Outcome.DONE
        until(lambda: spot.status()["halted"] and spot.status()["speed"] < 0.01, "the halt")
        halted = spot.status()
        assert halted["moved_at"] - cut < 2.5
        assert (halted["posture"], halted["powered"]) == ("standing", True)
        if not console_stays:
            thread.close()
        spot.set(offline=False)
        if not console_stays:
            connect(take_lease=True)
        until(lambda: any("stop_request" in what for what in spot.heard(cut)), "a stop")
        until(lambda: not spot.status()["halted"] and spot.status()["speed"] < 0.01, "rest")
    assert spot.status()["joints"]["door"] < 1.2


def test_an_arm_that_turns_unstable_is_a_fault_until_it_is_stopped(connect):
    driver = connect(max_stiffness=1500)
    fault = next(it.fault for it in stream(driver, {"arm_sh1": 0.3}, 10, {"arm": 1500.0}) if it.fault)
    assert "unstable" in fault.message
    driver.stop()
    assert driver.measure().fault is None
