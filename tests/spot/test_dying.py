"""The console's process ends, or freezes, while the robot moves."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.spot.bench import PATIENCE, PROJECT, ROOT, stopwatch, until
from tests.spot.standin import PASSWORD, USER


@contextmanager
def running(*arguments, given, env=None):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [sys.executable, "-m", *arguments], cwd=ROOT, env=env, start_new_session=True, **pipes
    ) as process:
        try:
            process.stdin.write(given)
            process.stdin.flush()
            yield process
        finally:
            process.kill()


def seconds_to_rest(spot, act):
    """From `act`, with the robot well under way, to its last movement."""
    until(lambda: spot.status()["speed"] > 0.2, "motion")
    with stopwatch() as watch:
        act()
        until(lambda: any("stop_request" in what for what in spot.heard(watch.began)), "a stop")
        until(lambda: spot.status()["speed"] < 0.01, "rest")
    return watch.seconds_until(spot.status()["moved_at"])


def test_killing_the_console_stops_the_door_skill_and_then_the_robot_sits(spot, project, door_job):
    order = pickle.dumps((project, spot.settings(motors_off_after=4), door_job))
    with running("tests.spot.console", given=order) as console:
        assert seconds_to_rest(spot, console.kill) < 2
    until(lambda: not spot.status()["powered"], "the keepalive policy")
    status = spot.status()
    assert status["joints"]["door"] < 1.2
    assert (status["posture"], status["dropped"]) == ("sitting", False)


def test_a_frozen_console_is_stopped_by_its_watchdog_and_can_connect_again(spot, project, door_job):
    with running(
        "tests.spot.console", given=pickle.dumps((project, spot.settings(stale_after=3), door_job))
    ) as console:
        assert seconds_to_rest(spot, lambda: console.send_signal(signal.SIGSTOP)) < 2
        console.send_signal(signal.SIGCONT)
        said = console.communicate(timeout=PATIENCE)[0].decode()
    assert "watchdog stopped the robot" in said
    assert "Held by this console" in said
    assert spot.heard().count("AcquireLease") == 1
    assert spot.status()["owner"] == ""


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_the_command_line_ended_mid_walk_stops_the_robot_and_leaves_no_password(spot, tmp_path, sent):
    settings = spot.settings(username=None, password=None)
    arguments = [
        "run",
        PROJECT,
        "--driver",
        "spot",
        "--speed",
        "0.5",
        *(f"--setting={k}={v}" for k, v in settings.items()),
    ]
    env = {**os.environ, "BOSDYN_CLIENT_USERNAME": USER, "BOSDYN_CLIENT_PASSWORD": PASSWORD}
    env |= dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"), str(tmp_path))
    with running("tasp_app", *arguments, given=b"y\n", env=env) as console:
        assert seconds_to_rest(spot, lambda: os.killpg(console.pid, sent)) < 2
        said = console.communicate(timeout=PATIENCE)[0]
    status = spot.status()
    assert (status["posture"], status["dropped"]) == ("standing", False)
    if sent == signal.SIGINT:
        assert (console.returncode, status["owner"], status["policies"]) == (1, "", 0)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert any(file.suffix == ".mcap" for file in files)
    assert not any(PASSWORD.encode() in text for text in (said, *(file.read_bytes() for file in files)))
