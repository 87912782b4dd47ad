"""A lab's own observers and drivers, and a robot that sees nothing, so that the operator is asked."""

import re

import pytest

from planner.formats.project import find_project
from tasp_app import (
    Activity,
    Check,
    Fault,
    FaultKind,
    InputError,
    Outcome,
    Progress,
    RunStatus,
    SkillStatus,
    Source,
    load,
    run,
)
from tasp_app.session import events as e
from tasp_app.session.supervision import senses
from tasp_app.session.values import Cause, Mode
from tests.session.desk import PATIENCE, Desk, copy_of, fact, tries

WET, CLEAN = fact("wet table"), fact("clean table")

BLIND = '''
from dataclasses import replace
from drivers.sim import SimDriver
from tasp_app import Capabilities, Capability, Check, Procedure, Progress, SkillStatus
class Robot(SimDriver):
    """The simulator, passed off as a robot with no perception."""
    real, fault, checks, started = True, None, (), ()
    status = SkillStatus(Progress.DONE)
    procedures = (Procedure("stand", "Stand up", True),)

    def measure(self):
        return replace(super().measure(), poses={}, joints={}, fault=self.fault)

    def observe(self, fact):
        return None

    def preflight(self):
        return self.checks

    def start_procedure(self, name):
        self.started += (name,)

    def procedure_status(self):
        return self.status
class Fussy(Robot):
    def __init__(self, project, settings):
        super().__init__(project, {})
        self.settings = settings

    def connect(self):
        raise ValueError(f"refused {dict(self.settings)}")

class Stiff(Robot):
    capabilities = Capabilities(frozenset({Capability.TRAJECTORY, Capability.GRIPPER}))
'''


def on_robot(desk, folder, project="wipe", driver="lab.py:Robot"):
    desk.start(copy_of(project, folder / "p", lab=BLIND))
    desk.trust()
    view = desk.do(desk.connect, driver)
    assert (view.mode, view.settings.speed) == (Mode.REAL, 0.1)
    desk.spy()
    desk.set_speed(1.0)
    return desk.do(desk.plan)


def reply(desk, about, value):
    question = desk.rest().question
    assert about in (question.fact, question.travel_of)
    return desk.do(desk.answer, question.id, value)


def test_with_no_observer_the_operator_is_asked_before_and_after_the_policy(desk, tmp_path):
    on_robot(desk, tmp_path)
    assert desk.approve_one().activity is Activity.ASKING
    assert reply(desk, WET, True).belief.known(WET).source is Source.OPERATOR
    view = desk.approve_one()
    assert view.belief.known(CLEAN).value is None and view.attempts[-1].outcome is None
    assert reply(desk, CLEAN, True).activity is Activity.DONE
    assert desk.holds_in_sim() is None and "only for the simulator" in desk.refusal(desk.inject, "flaky=0.5")


@pytest.mark.parametrize("answer", [False, None])
def test_a_policy_never_starts_on_a_precondition_that_is_false_or_unknown(desk, tmp_path, answer):
    on_robot(desk, tmp_path)
    desk.approve_one()
    desk.commands.clear()
    view = reply(desk, WET, answer)
    assert tries(view)[-1] == ("wipe", Outcome.REFUSED, False) and "(wet table)" in view.why
    assert view.activity is Activity.HOLDING and desk.commands == []


def test_a_failed_step_can_be_marked_as_done_by_hand(desk, tmp_path):
    on_robot(desk, tmp_path)
    desk.approve_one()
    reply(desk, WET, True)
    desk.approve_one()
    assert tries(reply(desk, CLEAN, False))[-1] == ("wipe", Outcome.FAILED, True)
    view = desk.do(desk.mark_done)
    assert view.activity is Activity.DONE and view.attempts[-1].outcome is Outcome.BY_HAND


def test_a_drawer_that_nothing_sees_is_asked_about_after_a_failure(desk, tmp_path):
    on_robot(desk, tmp_path, "spot-erase-clear")
    while question := desk.approve_until("open-drawer").question:
        desk.answer(question.id, desk.driver.truth(question.fact))
    desk.during("open-drawer", 0.5, desk.stop)
    desk.approve_one()
    assert fact("open drawer") in desk.do(desk.reset).belief.unknown
    question = desk.do(desk.replan).question
    assert "does not answer" in desk.refusal(desk.answer, question.id, 5.0)
    true = desk.driver.true_state().placements["drawer"].joint
    view = reply(desk, "drawer", true)
    assert view.belief.state.placements["drawer"].joint == true and not view.belief.unknown and view.offer, view.why


def test_a_plan_that_needs_more_than_the_driver_has_is_refused_before_anything_moves(desk, tmp_path):
    view = on_robot(desk, tmp_path, driver="lab.py:Stiff")
    assert view.offer is None and "(wipe sponge table) needs" in view.why and "compliance" in view.why


def test_a_lease_that_is_taken_voids_the_offer_and_latches(desk, tmp_path):
    offer = on_robot(desk, tmp_path).offer
    desk.driver.fault = Fault(FaultKind.LEASE, "The tablet has the lease.")
    view = desk.wait(lambda view: view.activity is Activity.STOPPED, PATIENCE)
    assert view.cause is Cause.FAULT and "tablet" in desk.refusal(desk.approve, offer.id)
    assert "Reset first" in desk.refusal(desk.procedure, "stand")
    desk.driver.fault = None
    assert desk.do(desk.reset).activity is Activity.HOLDING and desk.commands == []
    desk.do(desk.procedure, "stand")
    assert desk.driver.started == ("stand",)


@pytest.mark.parametrize("ending", ["done", "failed", "paused", "unattended"])
def test_the_robot_counts_as_moving_for_as_long_as_a_procedure_runs(tmp_path, ending):
    with Desk() as desk:
        on_robot(desk, tmp_path)
        desk.driver.status, stops = SkillStatus(), []
        desk.before("stop", lambda: stops.append(1))
        desk.procedure("stand")
        view = desk.wait(lambda view: view.activity is Activity.MOVING, PATIENCE)
        assert view.why == "Stand up" and view.offer is None and "is moving" in desk.refusal(desk.plan)
        if ending in ("done", "failed"):
            desk.driver.status = SkillStatus(Progress(ending), reason="It slipped." * (ending == "failed"))
            view = desk.rest()
            assert (view.activity, view.why, stops) == (Activity.HOLDING, desk.driver.status.reason, [])
        else:
            view = desk.do(desk.pause if ending == "paused" else desk.heartbeat)
            assert view.activity is Activity.STOPPED and stops


def test_the_preflight_list_is_live_and_gates_each_offer(desk, tmp_path):
    on_robot(desk, tmp_path)
    desk.driver.checks = (Check("Impedance mode", None),)
    assert "Impedance mode" in desk.do(desk.plan).offer.cautions[0]
    desk.driver.checks = (Check("Motors", False, "off"),)
    assert "Motors: off" in desk.approve_one().why and desk.commands == []
    assert desk.wait(lambda view: view.link.preflight[-1].passed is False, PATIENCE).link.connected


def test_a_real_robot_with_a_joint_that_has_no_speed_limit_is_offered_nothing(desk, tmp_path):
    folder = copy_of("wipe", tmp_path / "p", ("bundled:iiwa7.urdf", "arm.urdf"), lab=BLIND)
    urdf = (find_project("wipe").parents[1] / "robots" / "iiwa7.urdf").read_text()
    (folder / "arm.urdf").write_text(re.sub(r' velocity="[^"]*"', "", urdf, count=1))
    desk.start(folder)
    assert desk.do(desk.plan).offer
    desk.trust()
    desk.connect("lab.py:Robot")
    view = desk.do(desk.plan)
    assert view.offer is None and "Speed limits: Missing for A1" in view.why


def test_a_connection_that_fails_says_why_without_the_password(desk, tmp_path):
    on_robot(desk, tmp_path)
    view = desk.do(desk.connect, "lab.py:Fussy", {"username": "ada", "password": "hunter2"})
    (line,) = view.link.preflight
    assert not view.link.connected and "ada" in line.detail and "hunter2" not in line.detail
    view = desk.do(desk.plan)
    assert view.steps and view.offer is None and "No robot is connected" in view.why


def test_what_was_sensed_in_simulation_is_not_believed_of_a_robot(desk, tmp_path):
    desk.start(copy_of("wipe", tmp_path / "p", lab=BLIND))
    desk.trust()
    desk.plan()
    assert desk.approve_until().belief.known(CLEAN).value
    view = desk.do(desk.connect, "lab.py:Robot")
    assert not view.belief.known(CLEAN).value and view.belief.known(WET).source is Source.ASSUMED and not view.steps


@pytest.mark.parametrize("options", [{"approve_all": True}, {"faults": ["flaky=0.1"]}, {"open_loop": True}])
def test_what_is_for_the_simulator_is_refused_on_a_robot(tmp_path, options):
    project = load(copy_of("wipe", tmp_path / "p", lab=BLIND), trust=True)
    with pytest.raises(InputError, match="only for the simulator"):
        run(project, driver="lab.py:Robot", **options)
    with pytest.raises(InputError, match="only for the simulator"):
        run(project, settings={"source": "lab.py:Robot"}, **options)


def with_observer(folder, body):
    code = f"import pathlib, time\npathlib.Path(__file__).with_name('ran').touch()\ndef wet(fact, state):\n    {body}\n"
    return copy_of("wipe", folder / "p", ("wet: driver", "wet: lab.py:wet"), lab=code)


def test_a_projects_code_runs_only_once_its_folder_is_trusted(desk, tmp_path):
    folder = with_observer(tmp_path, "return state.held_by('arm') is None")
    assert desk.start(folder).untrusted == ("lab.py:wet",)
    for call in (desk.plan, desk.sense):
        assert "Trust" in desk.refusal(call)
    with pytest.raises(InputError, match="--trust"):
        run(load(folder), approve_all=True)
    assert not (folder / "ran").exists()

    assert desk.do(desk.trust).untrusted == () == desk.start(folder).untrusted
    desk.plan()
    assert "(wet table) is false" in desk.approve_one().why


@pytest.mark.parametrize("body", ["return None", "raise OSError('no camera')", "return 'damp'", "time.sleep(3)"])
def test_an_observer_that_cannot_tell_leaves_it_to_the_operator(desk, tmp_path, monkeypatch, body):
    monkeypatch.setattr(senses, "OBSERVER_SECONDS", 0.2)
    desk.start(with_observer(tmp_path, body))
    desk.trust()
    desk.plan()
    assert desk.approve_one().question.fact == WET
    assert any("cannot tell" in line.text for line in desk.heard(e.Logged)) == (body != "return None")
    assert desk.do(desk.set_fact, WET, True).offer


def test_approving_all_steps_approves_no_fact(tmp_path):
    project = load(copy_of("wipe", tmp_path / "p", ("wet: driver", "wet: operator")))
    report = run(project, approve_all=True, record=False)
    assert report.status is RunStatus.HALTED and "(wet table) is unknown" in report.explanation
    assert [it.policy_started for it in report.attempts] == [True, False]
