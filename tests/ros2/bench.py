"""A stand-in in its own process, and a driver thread that is connected to it."""

import copy
import json
import subprocess
import sys
import uuid
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np

from drivers import registry
from drivers.jobs import Halt, Measured
from planner.formats.project import load_project
from tests.drivers.bench import Bench, eventually, job, rig, swing

ROOT = Path(__file__).parents[2]
PATIENT = {"stale_after": 3.0, "watchdog_after": 5.0, "forget_after": 3.0, "connect_within": 60.0}
"""For tests that are not about these limits, so that a busy machine does not trip them."""


@cache
def example():
    return load_project("bimanual-spread")


def arms(**changes):
    """The example's settings for its arms, each with these changes. `{arm}` stands for its name."""
    given = example().drivers["ros2"]["arms"]
    return {
        name: {**copy.deepcopy(arm), **json.loads(json.dumps(changes).replace("{arm}", name))}
        for name, arm in given.items()
    }


class StandIn:
    """`call` runs a method of its cell."""

    def __init__(self, project=None, **options):
        self.project, self.namespace = project or rig(), f"/test_{uuid.uuid4().hex[:12]}"
        self.options, self.process = options, None
        self.launch()

    def launch(self):
        arguments = str(self.project.folder), self.namespace, json.dumps(self.options)
        command = [sys.executable, "-m", "tests.ros2.standin", *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=20)
        finally:
            self.process.kill()

    def settings(self, **changes):
        tracking = example().drivers["ros2"]["tracking"]
        return {"namespace": self.namespace, "arms": arms(), "tracking": tracking, **PATIENT, **changes}

    def driver(self, project=None, **changes):
        return registry.create("ros2", project or self.project, self.settings(**changes))

    def call(self, method, *arguments):
        print(json.dumps([method, *arguments]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def truth(self):
        return self.call("truth")

    def count(self, what):
        return self.truth()["counts"].get(what, 0)

    def at_rest(self):
        eventually(lambda: self.truth()["still_for"] > 0.4)
        return self.truth()

    def travelled(self, joint):
        column = self.project.robot.variable_index[joint]
        return float(np.array(self.truth()["q"])[column] - self.project.state.q[column])


class RosBench(Bench):
    def __init__(self, cell, project=None, **settings):
        super().__init__(project or cell.project, lambda project, _: cell.driver(project, **settings))
        self.thread.set_speed(1)

    def measurement(self):
        return self.thread.measure().result(60)

    def preflight(self):
        return {check.name: check for check in self.thread.preflight().result(60)}

    def under_way(self, job=None):
        """Submit a job, by default a slow one of both arms, and return its future once they are moving."""
        self.reports.clear()
        self.thread.set_speed(1 if job else 0.2)
        state = self.measured()
        future = self.thread.submit(job or sweep(state, -1.0 if state.q[0] > 0.8 else 1.0))
        eventually(lambda: future.done() or any(np.abs(it.velocities).max() > 0.15 for it in self.measurements))
        assert not future.done(), future.result().message
        return future

    def seconds_to_halt(self, act):
        """From an act to the driver's stop, counted in periods, which a busy machine can only make fewer."""
        future = self.under_way()
        act()
        before, result = len(self.reports), future.result(60)
        later = takewhile(lambda report: getattr(report, "command", None) != Halt(), self.reports[before:])
        return sum(isinstance(report, Measured) for report in later) * self.driver.period, result


def sweep(state, radians=1.0):
    """Both arms turn away from each other."""
    return job(swing(state, {"left_A1": radians, "right_A1": -radians}))
