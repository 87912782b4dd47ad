"""An operator's hands on a real session: its planner process, its driver thread and its simulator."""

import functools
import shutil

from planner.formats.project import find_project
from tasp_app import Activity, Fact, Level, SearchBreaks, Session, load
from tasp_app.session import events as e
from tasp_app.session.values import Severity

PATIENCE = 240
"""Seconds after which a test gives up waiting; the first wait may include compiling."""
BUSY = (Activity.CHECKING, Activity.MOVING, Activity.STOPPING)

bundled = functools.cache(load)


def fact(text):
    name, *args = text.split()
    return Fact(name, tuple(args))


def copy_of(name, folder, *changes, **files):
    """A bundled project with each `(old, new)` replaced in its project.yaml, and with more Python files."""
    shutil.copytree(find_project(name), folder)
    text = (folder / "project.yaml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "project.yaml").write_text(text)
    for stem, code in files.items():
        (folder / f"{stem}.py").write_text(code)
    return folder


class Desk(Session):
    """Keeps every event, and every motion command that reaches the driver."""

    def __init__(self, **options):
        super().__init__(**{"realtime": False, "record": False, **options})
        self.events, self.commands = [], []
        self.listen(self.events.append)

    def start(self, project, **options):
        """From the default settings, with nothing remembered."""
        self.stop()
        self.rest()
        self.configure(seed=0, time_limit=120, replan_on_edit=True, optimise=False)
        self.set_level(Level.SKILL)
        self.set_search_breaks(SearchBreaks())
        self.open(bundled(project) if isinstance(project, str) else project, **options)
        view = self.rest()
        for action in view.settings.breakpoints:
            self.set_breakpoint(action, False)
        self.events.clear()
        self.spy()
        return self.rest()

    def spy(self):
        self.commands.clear()
        for name in ("send", "grip", "start_native") if self.driver else ():
            self.before(name, lambda *args, name=name: self.commands.append((name, *args)))

    def before(self, method, act):
        """Act on the driver thread, just before each call of one of the driver's methods."""
        original = getattr(self.driver, method)
        setattr(self.driver, method, lambda *args: (act(*args), original(*args))[1])

    def during(self, skill, fraction, act):
        """Act once, at the same simulated moment of a policy in every run."""
        acts = [act]
        self.before("policy_running", lambda it, part: it.skill == skill and part >= fraction and acts and acts.pop()())

    def rest(self):
        """The view once nothing more will happen unasked."""
        return self.wait(lambda view: view.alarm or not (view.planning or view.activity in BUSY), PATIENCE)

    def do(self, call, *args, **options):
        call(*args, **options)
        return self.rest()

    def approve_one(self):
        view = self.rest()
        assert view.offer, view.why
        return self.do(self.approve, view.offer.id)

    def approve_until(self, skill=None):
        """Approve each offer until this skill's is open, or there is none."""
        view = self.rest()
        while view.offer and view.offer.step.action.skill != skill:
            view = self.approve_one()
        return view

    def heard(self, kind):
        return [event.body for event in list(self.events) if isinstance(event.body, kind)]

    def refusal(self, call, *args, **options):
        """What the session says to a call that it refuses."""
        self.wait(lambda _: True, PATIENCE)
        count = len(self.heard(e.Logged))
        call(*args, **options)
        self.wait(lambda _: True, PATIENCE)
        (line,) = self.heard(e.Logged)[count:]
        assert line.severity is Severity.WARNING
        return line.text


def skills(view):
    return [row.step.action.skill for row in view.steps]


def tries(view):
    return [(it.action.skill, it.outcome, it.policy_started) for it in view.attempts]
