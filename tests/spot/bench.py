"""The tests' end of the stand-in, and an operator."""

import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from drivers.interface import Segment
from drivers.playhead import Playhead, eased
from planner.model.trajectory import Trajectory
from tests.spot.standin import PASSWORD, USER

ROOT = Path(__file__).parents[2]
PROJECT = "spot-erase"
PATIENCE = 90
"""Seconds for anything that is sure to happen."""


def make_certificate(folder):
    files = folder / "certificate.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=stand-in"
    names = ["-addext", "subjectAltName=DNS:*.spot.robot", "-out", files[0], "-keyout", files[1]]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return files


class StandIn:
    """Any method of the stand-in's `Hands` can be called on this, with keywords."""

    def __init__(self, certificate, key):
        command = [sys.executable, "-m", "tests.spot.standin", PROJECT, certificate, key]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT)
        self.port, self.certificate = int(self.process.stdout.readline()), str(certificate)

    def settings(self, **changes):
        """State may grow old on a busy machine, so only the tests of that keep the default limit."""
        route = {"address": "127.0.0.1", "port": self.port, "certificate": self.certificate}
        settings = route | {"username": USER, "password": PASSWORD, "stale_after": 2.0} | changes
        return {key: value for key, value in settings.items() if value is not None}

    def __getattr__(self, verb):
        def call(**arguments):
            print(json.dumps([verb, arguments]), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

        return call

    def heard(self, since=0.0):
        return [what for when, what in self.status()["log"] if when >= since]

    def kill(self):
        self.process.kill()
        self.process.communicate()


def until(condition, what="it"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"{what} never happened"
        time.sleep(0.02)
    return found


def watch(driver, condition):
    """Measure, as the driver thread would, until a measurement meets the condition."""
    return until(lambda: measurement if condition(measurement := driver.measure()) else None)


def idle(driver, seconds):
    end = time.monotonic() + seconds
    return watch(driver, lambda measurement: measurement.time > end)


def checks(driver):
    driver.measure()
    return {check.name: check for check in driver.preflight()}


def stream(driver, changes, seconds, stiffness=None):
    """Move joints by these amounts, yielding the measurement of each period."""
    robot, start = driver.project.robot, driver.measure().q
    goal = start.copy()
    goal[robot.indices(changes)] += list(changes.values())
    groups = (robot.base.joints, *(arm.joints for arm in robot.arms.values()))
    joints = sum((group for group in groups if set(group) & set(changes)), ())
    playhead = Playhead(eased(joints, start, goal, seconds), np.full(len(start), 5.0))
    while not playhead.finished:
        now = driver.now()
        driver.send(Segment(now, Trajectory(joints, *playhead.ahead(now, 1.0, driver.horizon)), stiffness or {}))
        time.sleep(driver.period)
        playhead.advance(driver.now())
        yield driver.measure()


class Stopwatch:
    """Tells seconds less those that a busy machine kept this process waiting, which on a quiet one are none."""

    def __init__(self):
        self.began, self._lost, self.running = time.monotonic(), [], True

    def seconds_until(self, moment):
        return moment - self.began - sum(lost for when, lost in self._lost if when < moment)

    def tick(self):
        while self.running:
            before = time.monotonic()
            time.sleep(0.01)
            self._lost.append((before, max(time.monotonic() - before - 0.012, 0)))


@contextmanager
def stopwatch():
    watch = Stopwatch()
    thread = threading.Thread(target=watch.tick)
    thread.start()
    try:
        yield watch
    finally:
        watch.running = False
        thread.join()
