"""A driver thread on the simulator, and steps written out by hand."""

import threading
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from drivers.interface import Segment
from drivers.jobs import Commanded, Halt, Job, Measured, ModeChanged
from drivers.sim import SimDriver
from drivers.thread import DriverThread
from planner.formats.project import load_project
from planner.model.facts import Action
from planner.model.plan import Grip, Motion, Phase, Step
from planner.model.pose import translation
from planner.motion import time_path
from planner.motion.kinematics import servo

PROBE = Action("probe", ("block",))
PATIENCE = 120
"""Seconds after which a test gives up waiting."""


@cache
def rig():
    return load_project(Path(__file__).parent / "rig")


def with_skill(folder=None, **changes):
    project = rig()
    skills = {"probe": replace(project.skills["probe"], **changes)}
    return replace(project, skills=skills, folder=folder or project.folder)


def tool(state, arm="left"):
    return state.pose(arm)[:3, 3]


def reach(state, xyz, seconds=None, **fields):
    """The left hand moves straight to a point."""
    robot, path = state.robot, [state.q]
    for part in np.linspace(0, 1, 21)[1:]:
        goal = translation(part * (np.array(xyz) - tool(state))) @ state.pose("left")
        path.append(servo(robot, "left", path[-1], goal))
    durations = seconds and np.full(20, seconds / 20)
    return Motion(state, time_path(robot, robot.arms["left"].joints, np.array(path), durations=durations), **fields)


def swing(state, *corners):
    """Through configurations that are given as changes of named joints."""
    robot, path = state.robot, [state.q]
    for corner in corners:
        path.append(state.q.copy())
        path[-1][robot.indices(corner)] += list(corner.values())
    joints = tuple(dict.fromkeys(name for corner in corners for name in corner))
    return Motion(state, time_path(robot, joints, np.array(path)))


def fingers(state, close, name=None, onto=None):
    preview = swing(state, {"left_finger": -0.02 if close else 0.0001})
    return replace(preview, grip=Grip("left", close, name, onto))


def end(motion):
    return motion.start.at(motion.trajectory.positions[-1])


def job(*motions, phase=Phase.HEAD, **fields):
    phases = {each.value: motions if each is phase else () for each in Phase}
    start = motions[0].start
    return Job(Step(PROBE, start, after=end(motions[-1]), arm="left", **phases, **fields), phase, start)


def policy_job(*motions, **fields):
    return job(*motions, phase=Phase.POLICY, **fields)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Laggard(SimDriver):
    """As a real robot is: its time does not wait, its periods are uneven, and its measurements are 40 to 80 ms old."""

    stepped = False

    def __init__(self, project, settings):
        super().__init__(project, settings)
        self.rng, self.last = np.random.default_rng(0), super().measure()

    def wait(self, seconds, wake):
        wake.wait(0.001)
        self.last = super().measure()
        super().wait(self.period * self.rng.choice([1, 1, 1, 2]), wake)

    def measure(self):
        return replace(self.last, time=self.now(), age=self.now() - self.last.time)


class Bench:
    """Keeps every report. `when` acts on the driver thread, so it acts at the same simulated moment in every run."""

    def __init__(self, project=None, driver=SimDriver, **options):
        self.project = project or rig()
        self.state = self.project.state
        self.driver = driver(self.project, {})
        self.reports, self._triggers, self._heard = [], [], threading.Condition()
        self.thread = DriverThread(self.driver, self._listen, **{"patience": None, **options})
        self.checks = self.thread.connect().result(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.thread.close()

    def _listen(self, report):
        with self._heard:
            self.reports.append(report)
            self._heard.notify_all()
        for trigger in [trigger for trigger in self._triggers if trigger[0](report)]:
            self._triggers.remove(trigger)
            trigger[1]()

    def when(self, condition, act):
        self._triggers.append((condition, act))

    def at(self, fraction, act):
        self.when(lambda report: isinstance(report, Measured) and report.fraction >= fraction, act)

    def until(self, mode):
        with self._heard:
            assert self._heard.wait_for(lambda: self.modes[-1:] == [mode], PATIENCE)

    def run(self, job):
        return self.thread.submit(job).result(PATIENCE)

    def measured(self):
        return self.state.at(self.thread.measure().result(PATIENCE).q)

    def truth(self):
        return self.thread.call(lambda driver: driver.true_state()).result(PATIENCE)

    @property
    def modes(self):
        return [report.mode for report in self.reports if isinstance(report, ModeChanged)]

    @property
    def commands(self):
        return [report.command for report in self.reports if isinstance(report, Commanded)]

    @property
    def segments(self):
        return [command for command in self.commands if isinstance(command, Segment)]

    @property
    def measurements(self):
        return [report.measurement for report in self.reports if isinstance(report, Measured) and report.job]

    def only_stops_follow_the_first_stop(self):
        commands = self.commands
        return set(map(type, commands[commands.index(Halt()) :])) == {Halt}
