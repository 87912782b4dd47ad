"""A lab's policy, sampler, observer and driver, all outside the package: in one file of the project, or installed."""

import os

import pytest

from tasp_app import Activity, Session, load
from tests.tutorial.page import first_project

CODE = """
from pathlib import Path

import numpy as np
from tasp_app import Capabilities, Capability, Driver, Measurement, pose

PRESSED = Path({pressed!r})


def above(state, action, rng, count):
    return [pose((0.03, rng.uniform(-0.01, 0.01), 0.2), (np.pi, 0, np.pi)) for _ in range(count)]


def press(observation, start):
    hand = start.setdefault("from", observation["hand"])
    x, y, z = hand["xyz"]
    if observation["hand"]["xyz"][2] < z - 0.025:
        PRESSED.write_text(f"{{x:.2f}}")
        return {{"done": True}}
    return {{"actions": [{{"hand": {{**hand, "xyz": [x, y, z - 0.03]}}}}]}}


def lit(fact, state):
    return PRESSED.exists()


class Ideal(Driver):
    '''It is wherever it was last told to be.'''

    stepped = True
    capabilities = Capabilities(frozenset({{Capability.TRAJECTORY, Capability.COMPLIANCE}}))

    def connect(self):
        self.time, self.q, self.speeds, self.segment = 0.0, self.project.state.q, 0 * self.project.state.q, None

    def now(self):
        return self.time

    def wait(self, seconds, wake):
        self.time, before = self.time + seconds, self.q
        if self.segment:
            moved = self.project.robot.indices(self.segment.trajectory.joints)
            self.q = before.copy()
            self.q[moved] = self.segment.trajectory.at(self.time - self.segment.start)[moved]
        self.speeds = (self.q - before) / max(seconds, 1e-9)

    def measure(self):
        return Measurement(self.time, 0.0, self.q, self.speeds)

    def send(self, segment):
        self.segment = segment

    def stop(self):
        self.segment = None

    def close(self): ...
"""
SKILL = """
  press:
    frame: cabinet
    start: {{sampler: "{above}"}}
    path: [{{time: 0}}, {{time: 1, xyz: [0, 0, 0.03]}}]
    policy: {{kind: external, source: "{press}"}}
observers:
  lit: "{lit}"
"""
ENTRY_POINTS = """
[tasp.plugins]
lab-above = lab_code:above
lab-press = lab_code:press
lab-lit = lab_code:lit
[tasp.drivers]
lab-Ideal = lab_code:Ideal
"""


@pytest.mark.parametrize("installed", [False, True], ids=["file", "entry point"])
def test_a_labs_skill_plans_waits_for_approval_and_runs(tmp_path, monkeypatch, installed):
    folder, pressed = first_project(tmp_path), tmp_path / "pressed"
    home = tmp_path / "site" if installed else folder
    if installed:
        (info := home / "lab_code-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lab-code\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(ENTRY_POINTS)
        monkeypatch.syspath_prepend(home)
        monkeypatch.setenv("PYTHONPATH", str(home), prepend=os.pathsep)
    (home / "lab_code.py").write_text(CODE.format(pressed=str(pressed)))
    names = {name: f"lab-{name}" if installed else f"lab_code.py:{name}" for name in ("above", "press", "lit", "Ideal")}
    (file := folder / "project.yaml").write_text(file.read_text() + SKILL.format(**names))
    domain = (file := folder / "domain.pddl").read_text().replace("(:predicates", "(:predicates (lit)")
    file.write_text(domain.replace("(:action", "(:action press :parameters () :effect (lit))\n(:action"))

    with Session(realtime=False, record=False) as session:
        session.open(load(folder, trust=True), driver=None)
        session.connect(names["Ideal"])
        session.set_goal("(lit)")
        session.plan()
        view = session.wait(lambda view: view.activity is not Activity.CHECKING, 300)
        assert view.activity is Activity.WAITING and view.offer.black_box, view.why
        assert type(session.driver).__name__ == "Ideal" and session.driver.segment is None and not pressed.exists()
        session.approve(view.offer.id)
        view = session.wait(lambda view: view.activity not in (Activity.CHECKING, Activity.MOVING), 300)
        assert view.activity is Activity.DONE, view.why
    assert pressed.read_text() == "0.03"
