"""Trials with an operator, on the simulator passed off as a robot that sees nothing."""

import json

import pytest

from tasp_app import Activity, InputError, Replay, Source, Verdict, load, read_trials, trials
from tasp_app.session.setbacks import Refused
from tasp_app.session.trials.live import LiveBatch
from tasp_app.session.trials.values import Ending
from tasp_app.session.view import View
from tests.cli.shell import shell
from tests.session.desk import Desk, copy_of, fact

DRIVER = "lab.py:Robot"
LAB = """
from drivers.sim import SimDriver

class Robot(SimDriver):
    real = True

    @property
    def rearrange(self):
        raise AttributeError

    def observe(self, fact):
        return None if fact.predicate == "wet" else super().observe(fact)
"""


@pytest.fixture
def project(tmp_path):
    return load(copy_of("wipe", tmp_path / "p", lab=LAB), trust=True)


class Scripted:
    def __init__(self, *verdicts):
        self.verdicts, self.resets = list(verdicts), []

    def reset(self, number, checklist):
        self.resets.append((number, checklist))
        return bool(self.verdicts)

    def approve(self, offer):
        return True

    def answer(self, question):
        return True

    def recover(self, why):
        return False

    def judge(self, trial):
        return self.verdicts.pop(0)


def test_the_verdict_decides_and_a_trial_with_none_still_counts(project, tmp_path):
    def attend(operator):
        return trials(project, 4, driver=DRIVER, speed=1.0, operator=operator, store=tmp_path / "store")

    first = Scripted(Verdict(True), Verdict(False, helped=2, note="a streak is left"), None)
    batch = attend(first)
    assert [row.result for row in batch.rows] == ["aided success", "false success", "unfinished"]
    assert batch.rows[1].interventions == batch.rows[0].interventions + 2 and batch.success == (1, 3)
    assert {"(wet table) is true", "(clean table) is false"} < set(first.resets[0][1])
    assert any(line.startswith("sponge is ") for line in first.resets[0][1])
    assert Replay(batch.rows[0].recording).complete

    second = Scripted()
    assert attend(second).rows == batch.rows and [number for number, _ in second.resets] == [4]


def test_a_robot_needs_an_operator(project):
    with pytest.raises(InputError, match="need an operator"):
        trials(project, 1, driver=DRIVER)


def test_with_nobody_at_the_terminal_no_trial_begins(project):
    done = shell("trials", project.folder, "-n", 1, "--driver", DRIVER, "--json")
    assert "Before trial 1" in done.stderr and "Connected" not in done.stderr
    assert done.returncode and json.loads(done.stdout)["trials"] == 0


def test_a_trial_at_the_terminal(project):
    done = shell("trials", project.folder, "-n", 1, "--driver", DRIVER, "--speed", 1, "--json", stdin="y\n" * 20)
    assert (done.returncode, json.loads(done.stdout)["aided"]["succeeded"]) == (0, 1)


def test_in_a_live_session_each_trial_starts_afresh_on_the_same_link_and_help_is_counted(project):
    view = View()

    def settle():
        for _ in range(2):  # a trial's plan is asked for once its start has been heard
            desk.rest()
            batch.poll()
        return desk.rest()

    with Desk(record=True) as desk:
        desk.listen(view.apply)
        desk.open(project, driver=None)
        desk.connect(DRIVER)
        desk.do(desk.set_speed, 1.0)
        batch, driver = LiveBatch(desk, view, 3), desk.driver

        batch.begin()
        assert settle().offer and batch.running
        desk.do(desk.stop)
        desk.do(desk.reset)
        desk.do(desk.replan)
        answers = 0
        while (now := desk.approve_until()).question:
            desk.do(desk.answer, now.question.id, True)
            answers += 1
        assert now.activity is Activity.DONE
        batch.judge(Verdict(True))
        (first,) = batch.summary.rows
        assert answers and (first.result, first.interventions) == ("aided success", 2 + answers)
        assert first.moving_seconds > 1 and len(first.steps) == 2

        desk.do(desk.set_speed, 0.5)
        with pytest.raises(Refused, match="speed was"):
            batch.begin()
        desk.do(desk.set_speed, 1.0)
        batch.begin()
        now = settle()
        assert desk.driver is driver and now.link.connected and now.settings.seed == 1
        assert now.belief.known(fact("wet table")).source is Source.ASSUMED and not now.attempts
        assert [row.status for row in read_trials(batch.summary.store).rows][1:] == [Ending.UNFINISHED]
        batch.close()
        assert batch.summary.success == (1, 2) and batch.summary.rows[1].recording != first.recording
    assert len(Replay(first.recording).attempts) == 2
