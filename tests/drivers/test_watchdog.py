import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from drivers.interface import DriverError
from drivers.watchdog import Watchdog
from tests.drivers.bench import PATIENCE, eventually

CANCELLER = """
from pathlib import Path

def canceller(settings):
    file, attempts = Path(settings["file"]), []

    def cancel():
        attempts.append(1)
        if len(attempts) == 1:
            raise TimeoutError("the first call was lost")
        file.touch()

    return cancel
"""
CONSOLE = """
import sys, time
from pathlib import Path
from drivers.watchdog import Watchdog
folder = Path(sys.argv[1])
dog = Watchdog("arm.py:canceller", {"file": str(folder / "cancelled")}, folder=folder, timeout=float(sys.argv[2]))
dog.feed()
print("moving", flush=True)
while not (fault := dog.feed()):
    time.sleep(0.01)
print(fault.message, flush=True)
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "arm.py").write_text(CANCELLER)
    return tmp_path


@pytest.mark.parametrize(("sent", "timeout"), [(signal.SIGKILL, 1000), (signal.SIGINT, 1000), (signal.SIGSTOP, 0.5)])
def test_a_console_that_dies_or_freezes_has_its_motion_cancelled(folder, sent, timeout):
    command, root = [sys.executable, "-c", CONSOLE, folder, str(timeout)], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True, start_new_session=True) as console:
        try:
            assert console.stdout.readline() == "moving\n"
            os.killpg(console.pid, sent)
            eventually((folder / "cancelled").exists)
            if sent == signal.SIGSTOP:
                console.send_signal(signal.SIGCONT)
                assert "watchdog stopped the robot" in console.stdout.readline()
        finally:
            console.kill()


def test_a_clean_close_cancels_nothing(folder):
    dog = Watchdog("arm.py:canceller", {"file": str(folder / "cancelled")}, folder=folder, timeout=PATIENCE)
    assert dog.feed() is None
    dog.close()
    dog.close()
    assert not (folder / "cancelled").exists()


def test_a_robot_at_rest_waits_for_a_slow_console(folder):
    dog = Watchdog("arm.py:canceller", {"file": str(folder / "cancelled")}, folder=folder, timeout=0.05)
    dog.feed(resting=True)
    time.sleep(0.3)
    assert dog.feed() is None
    eventually((folder / "cancelled").exists)
    dog.close()


def test_a_watchdog_that_cannot_reach_the_robot_says_why(folder):
    with pytest.raises(DriverError, match="could not start: 'file'"):
        Watchdog("arm.py:canceller", {}, folder=folder)
