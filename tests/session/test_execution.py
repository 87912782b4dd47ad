"""What has gone wrong for users of other executives, and must not here."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from tasp_app import Activity, Belief, Jog, Level, Outcome, Phase, Source
from tasp_app.session import events as e
from tasp_app.session.values import Cause, Change, StepStatus
from tests.session.desk import PATIENCE, Desk, fact, skills, tries

WET, CLEAN = fact("wet table"), fact("clean table")


def offered(desk, project, skill=None):
    desk.start(project)
    desk.plan()
    return desk.approve_until(skill) if skill else desk.rest()


def test_each_step_waits_for_its_own_approval_and_the_goal_is_observed(desk):
    view = offered(desk, "wipe")
    assert (view.activity, skills(view), desk.commands) == (Activity.WAITING, ["grasp", "wipe"], [])
    assert view.steps[1].needs == ((fact("holding sponge"), True), (WET, True))
    assert ((fact("holding sponge"), True), 1) in view.steps[0].serves

    first = view.offer.id
    view = desk.approve_one()
    assert [row.status for row in view.steps] == [StepStatus.DONE, StepStatus.NEXT]
    assert "not open" in desk.refusal(desk.approve, first)

    view = desk.approve_one()
    assert view.activity is Activity.DONE and desk.holds_in_sim()
    assert view.belief.known(CLEAN).source is Source.SENSED
    assert [event.number for event in desk.events] == list(range(desk.events[0].number, view.number + 1))
    pressing = [signals for _, signals in view.signals if signals.force_target]
    assert np.median([it.force for it in pressing]) == pytest.approx(pressing[0].force_target, rel=0.2)


@pytest.mark.parametrize("replanning", [False, True])
def test_a_fact_flipped_after_planning_voids_the_offer_and_names_fact_and_step(desk, replanning):
    offer = offered(desk, "wipe").offer
    desk.configure(replan_on_edit=replanning)
    view = desk.do(desk.set_fact, WET, False)
    refusal = desk.refusal(desk.approve, offer.id)
    assert "(wet table)" in refusal and "Step 2, (wipe sponge table)" in refusal
    assert view.offer is None and desk.commands == []


def test_a_fact_that_changes_in_the_world_after_the_offer_is_caught_at_dispatch(desk):
    offered(desk, "wipe", "wipe")
    desk.commands.clear()
    desk.inject("false=(wet table)")
    view = desk.approve_one()
    assert "(wet table) is false" in desk.heard(e.Voided)[-1].reason
    assert view.activity is Activity.HOLDING and desk.commands == []


def test_a_precondition_that_fails_during_the_head_keeps_the_policy_from_starting(desk):
    offered(desk, "wipe", "wipe")
    desk.before("send", lambda _: desk.driver.truth(WET) and desk.driver.world.set_fact(WET, False))
    view = desk.approve_one()
    assert tries(view)[-1] == ("wipe", Outcome.REFUSED, False) and "(wet table) is false" in view.why
    assert desk.heard(e.Commanded)[-1].phase is Phase.HEAD


def test_a_drawer_that_fails_half_way_has_no_effects_and_its_position_is_sensed(desk):
    offered(desk, "spot-erase-clear", "open-drawer")
    desk.inject("fail=open-drawer@0.5")
    view = desk.approve_one()
    assert view.activity is Activity.HOLDING and tries(view)[-1] == ("open-drawer", Outcome.FAILED, True)
    assert view.belief.unknown == {fact("open drawer"), fact("shut drawer")}
    assert 0.2 < view.belief.state.placements["drawer"].joint / view.project.scene["drawer"].joint.limit < 0.8

    view = desk.do(desk.replan)
    assert view.belief.known(fact("open drawer")).value is False and not view.belief.unknown
    assert (Change.NEW_MOTION, view.attempts[-1].action) in view.changes
    while not desk.holds_in_sim(fact("open drawer")):
        desk.approve_one()


def test_pause_then_stop_sends_no_further_motion_and_resume_does_nothing(desk):
    offer = offered(desk, "wipe", "wipe").offer
    paused = threading.Event()
    desk.during("wipe", 0.3, lambda: (desk.pause(), paused.wait(PATIENCE)))
    desk.approve(offer.id)
    desk.wait(lambda view: view.paused, PATIENCE)
    paused.set()
    desk.stop()
    sent = len(desk.commands)
    desk.resume()
    assert desk.rest().activity is Activity.STOPPED
    desk.do(desk.reset)
    view = desk.do(desk.resume)
    assert (view.activity, view.paused, len(desk.commands)) == (Activity.HOLDING, False, sent)


def test_a_joint_far_from_where_the_plan_starts_gets_a_new_head_and_a_new_approval(desk):
    old = offered(desk, "wipe").offer
    turned = old.step.before.at(old.step.before.q + 0.2 * np.eye(len(old.step.before.q))[0])
    desk.driver.rearrange(replace(desk.driver.project, state=turned))  # behind the session's back
    view = desk.approve_one()
    assert desk.commands == [] and "0.2" in view.voided
    assert view.offer.id != old.id and view.changes[0][0] is Change.NEW_MOTION
    assert view.offer.step.head[0].trajectory.positions[0] == pytest.approx(turned.q, abs=0.005)
    assert desk.approve_until().activity is Activity.DONE


def test_a_shifted_object_gets_a_new_head_and_the_steps_stay(desk):
    before = skills(offered(desk, "bimanual-spread"))
    desk.inject("move=knife@0.04")
    view = desk.approve_one()
    assert "knife has moved 40 mm" in view.voided and desk.commands == []
    assert skills(view) == before and view.changes[0][0] is Change.KEPT


def test_a_shift_within_sensor_noise_leaves_the_approval_standing(desk):
    offered(desk, "wipe")
    desk.inject("move=sponge@0.002")
    assert tries(desk.approve_one()) == [("grasp", Outcome.SUCCEEDED, True)]


@pytest.mark.parametrize("skill", ["grasp", "wipe"])
def test_a_table_that_is_really_clean_is_not_wiped(desk, skill):
    offered(desk, "wipe", skill)
    desk.commands.clear()
    desk.inject("true=(clean table)")
    view = desk.approve_one()
    assert view.activity is Activity.DONE and view.belief.known(CLEAN).value and desk.commands == []


def test_a_drawer_that_is_really_open_shortens_the_plan(desk):
    desk.start("spot-erase-clear")
    desk.inject("true=(open drawer)")
    view = desk.do(desk.plan)
    first, *_ = (ended.result.plan for ended in desk.heard(e.SearchEnded))
    assert "open-drawer" in [step.action.skill for step in first.steps]
    assert "open-drawer" not in skills(view) and view.offer and view.belief.known(fact("open drawer")).value


def test_after_stop_and_reset_nothing_moves_until_a_fresh_approval_from_the_measured_pose(desk):
    old = offered(desk, "wipe", "wipe").offer
    desk.during("wipe", 0.4, desk.stop)
    view = desk.approve_one()
    sent = len(desk.commands)
    assert (view.activity, view.cause) == (Activity.STOPPED, Cause.OPERATOR)
    assert tries(view)[-1] == ("wipe", Outcome.STOPPED, True) and view.belief.unknown == {CLEAN}
    assert view.belief.state.held_by("arm") == "sponge"
    assert "Reset first" in desk.refusal(desk.retry)

    assert desk.do(desk.reset).activity is Activity.HOLDING
    desk.refusal(desk.approve, old.id)
    view = desk.do(desk.retry)
    assert len(desk.commands) == sent
    assert view.offer.step.head[0].trajectory.positions[0] == pytest.approx(desk.driver.measure().q, abs=1e-3)
    assert desk.approve_until().activity is Activity.DONE and desk.holds_in_sim()


def test_a_stop_overtakes_a_queued_approval(desk):
    offer = offered(desk, "wipe").offer
    blocked, stopped = threading.Event(), threading.Event()
    waiting = threading.Thread(target=desk.wait, args=(lambda _: (blocked.set(), stopped.wait(PATIENCE)),))
    waiting.start()
    blocked.wait(PATIENCE)
    desk.approve(offer.id)
    desk.reset()
    desk.stop()
    stopped.set()
    waiting.join()
    assert desk.rest().activity is Activity.STOPPED and desk.commands == []


def test_stop_reaches_the_driver_while_the_sessions_thread_is_stuck(desk):
    offer = offered(desk, "wipe", "wipe").offer
    stuck, stopped, in_time = threading.Event(), threading.Event(), []

    def stick(event):
        if isinstance(event.body, e.Measured) and event.body.signals.force_limit and not stuck.is_set():
            stuck.set()
            in_time.append(stopped.wait(20))

    desk.listen(stick)
    desk.before("stop", stopped.set)
    desk.during("wipe", 0.4, lambda: (stuck.wait(PATIENCE), desk.stop()))
    desk.do(desk.approve, offer.id)
    desk.unlisten(stick)
    assert in_time == [True]


def test_a_pause_at_speed_stays_on_the_path_within_the_limits(desk):
    offer = offered(desk, "wipe").offer
    path, robot = offer.step.head[0].trajectory, offer.step.before.robot
    peak, paused, measured = np.abs(path.velocities).max(), threading.Event(), []

    def watch(*_):
        measured.append(now := desk.driver.measure())
        if np.abs(now.velocities).max() > 0.8 * peak and not paused.is_set():
            desk.pause()
            paused.wait(PATIENCE)

    desk.before("wait", watch)
    desk.approve(offer.id)
    desk.wait(lambda view: view.paused, PATIENCE)
    paused.set()
    desk.wait(lambda view: np.abs(measured[-1].velocities).max() < 0.05, PATIENCE)
    braking = list(measured)
    arm = robot.indices(path.joints)
    track = path.at(np.linspace(0, path.duration, 3000))[:, arm]
    assert max(np.abs(track - it.q[arm]).max(1).min() for it in braking) < 0.01
    assert np.abs(braking[-1].q - path.positions[-1])[arm].max() > 0.01
    accelerations = np.diff([it.velocities[arm] for it in braking], axis=0) / desk.driver.period
    assert (np.abs(accelerations) <= 1.1 * np.array([robot.variables[i].acceleration for i in arm])).all()
    assert tries(desk.do(desk.resume)) == [("grasp", Outcome.SUCCEEDED, True)]


def test_a_pause_outlasts_a_failed_skill(desk):
    offered(desk, "wipe")
    desk.inject("fail=grasp@0")
    paused = threading.Event()
    desk.before("policy_ended", lambda: paused.is_set() or (desk.pause(), paused.wait(PATIENCE)))
    desk.approve(desk.rest().offer.id)
    desk.wait(lambda view: view.paused, PATIENCE)
    paused.set()
    assert desk.rest().activity is Activity.HOLDING
    desk.commands.clear()
    desk.approve(desk.do(desk.retry).offer.id)
    desk.wait(lambda view: view.activity is Activity.MOVING, PATIENCE)
    assert not desk.holds_in_sim() and desk.commands == []
    assert tries(desk.do(desk.resume))[-1] == ("grasp", Outcome.SUCCEEDED, True)


def test_a_robot_that_drifts_after_stop_is_stopping_and_then_an_alarm(desk):
    offered(desk, "wipe")
    measure = desk.driver.measure
    desk.driver.measure = lambda: replace(measure(), velocities=measure().velocities + 0.1)
    view = desk.do(desk.stop)
    shown = [(it.activity, it.alarm) for it in desk.heard(e.ActivityChanged)][-2:]
    assert shown == [(Activity.STOPPING, False), (Activity.STOPPING, True)] and "emergency stop" in view.why
    assert "not been seen at rest" in desk.refusal(desk.reset)
    del desk.driver.measure
    assert not desk.wait(lambda view: view.activity is Activity.STOPPED, PATIENCE).alarm


def test_a_lost_link_halts_until_it_is_mended_and_reset(desk):
    old = offered(desk, "wipe", "wipe").offer
    desk.inject("link=wipe@0.5")
    view = desk.approve_one()
    assert (view.cause, view.alarm, view.link.connected) == (Cause.LINK, True, False)
    sent = len(desk.commands)
    desk.connect("sim")
    desk.wait(lambda view: view.activity is Activity.STOPPED, PATIENCE)
    desk.do(desk.reset)
    view = desk.do(desk.replan)
    assert len(desk.commands) == sent and view.offer.connection != old.connection
    assert desk.approve_until().activity is Activity.DONE


def test_a_silent_failure_is_caught_by_looking(desk):
    offered(desk, "wipe", "wipe")
    desk.inject("silent=wipe")
    view = desk.approve_one()
    assert view.activity is Activity.HOLDING and "(clean table) is false" in view.why


def test_backing_out_and_jogging_are_offered_like_any_motion(desk):
    offered(desk, "wipe", "wipe")
    desk.inject("fail=wipe@0.5")
    low = desk.approve_one().belief.state.pose("sponge")[2, 3]
    desk.commands.clear()
    assert desk.do(desk.back_out).offer.index is None and desk.commands == []
    view = desk.approve_one()
    assert view.activity is Activity.HOLDING and view.belief.state.pose("sponge")[2, 3] > low + 0.005

    before = view.belief.state.q[0]
    desk.manual(Jog("A1", 0.1))
    assert desk.approve_one().belief.state.q[0] == pytest.approx(before + 0.1, abs=0.01)
    assert desk.do(desk.abort).activity is Activity.IDLE and skills(desk.rest()) == ["grasp"]


def test_a_step_marked_done_by_hand_is_still_not_taken_for_the_goal_against_a_sensor(desk):
    offered(desk, "wipe", "wipe")
    desk.inject("fail=wipe@0.2")
    desk.approve_one()
    view = desk.do(desk.mark_done)
    assert view.steps[1].status is StepStatus.BY_HAND and view.offer.step.action.skill == "wipe"
    desk.inject("true=(clean table)")
    assert desk.do(desk.mark_done).activity is Activity.DONE


def test_each_phase_can_need_its_own_approval(desk):
    offered(desk, "wipe")
    desk.set_level(Level.PHASE)
    phases = []
    while (view := desk.rest()).offer.index == 0:
        phases.append(view.offer.phases)
        desk.approve_one()
    assert phases == [(Phase.HEAD,), (Phase.POLICY,), (Phase.TAIL,)]


def test_one_approval_runs_up_to_a_breakpoint_or_to_a_contact_skill(desk):
    view = offered(desk, "bimanual-spread")
    desk.set_level(Level.BREAKPOINT)
    desk.set_breakpoint(view.steps[2].step.action)
    assert len(desk.rest().offer.then) == 1
    assert desk.approve_one().offer.index == 2
    assert [it.standing for it in desk.heard(e.Approved)] == [False, True]
    assert desk.do(desk.set_level, Level.CONTACT).offer.then == ()


def test_with_no_surprise_one_approval_runs_the_whole_plan(desk):
    offered(desk, "bimanual-spread")
    desk.set_level(Level.BREAKPOINT)
    assert desk.approve_one().activity is Activity.DONE and desk.holds_in_sim()


def test_fitting_motions_to_the_measured_state_leaves_the_search_in_view(desk):
    search = offered(desk, "wipe").search
    desk.inject("move=sponge@0.01")
    view = desk.approve_one()
    assert desk.heard(e.Refitted) and (view.search, view.replans, view.changes[0][0]) == (search, 0, Change.NEW_MOTION)


def test_a_surprise_ends_a_run_of_steps(desk):
    offered(desk, "wipe")
    desk.set_level(Level.BREAKPOINT)
    desk.during("grasp", 0.5, lambda: desk.driver.world.set_fact(WET, False))
    desk.approve_one()
    desk.inject("true=(wet table)")
    view = desk.do(desk.retry)
    assert view.activity is Activity.WAITING and not any(it.standing for it in desk.heard(e.Approved))


def test_a_change_of_speed_needs_a_new_approval_and_a_running_step_never_goes_faster(desk):
    fast = offered(desk, "wipe").offer
    slow = desk.do(desk.set_speed, 0.5).offer
    assert "speed changed" in desk.refusal(desk.approve, fast.id)
    assert slow.seconds == pytest.approx(2 * fast.seconds)
    desk.before("send", lambda _: desk.set_speed(1.0))
    desk.approve_one()
    sent = max(np.abs(segment.trajectory.velocities).max() for name, segment, *_ in desk.commands if name == "send")
    assert sent <= 0.51 * max(np.abs(motion.trajectory.velocities).max() for motion in fast.step.motions())


def test_in_real_time_an_offer_is_void_as_soon_as_the_scene_moves_and_clearance_is_measured():
    with Desk(realtime=True) as desk:
        old = offered(desk, "wipe").offer
        desk.inject("move=sponge@0.03")
        view = desk.wait(lambda view: view.offer and view.offer.id != old.id, PATIENCE)
        assert "sponge has moved 30 mm" in view.voided
        desk.set_speed(0.01)
        desk.approve(desk.rest().offer.id)
        signals = desk.wait(lambda view: view.signals[-1][1].clearance, PATIENCE).signals[-1][1]
        assert 0.01 < signals.clearance < 1 and 0 <= signals.progress < 1
    assert desk.heard(e.ActivityChanged)[-1].activity is Activity.STOPPED


@pytest.mark.parametrize("refined", [True, False])
def test_execution_follows_the_outcome_that_is_observed(desk, monkeypatch, refined):
    request = Belief.request
    monkeypatch.setattr(Belief, "request", lambda belief: replace(request(belief), coverage=1.0 if refined else 0.0))
    view = offered(desk, "fragile-cans")
    while not view.offer.step.branches:
        view = desk.approve_one()
    step = view.offer.step
    assert (step.branches[0].plan is not None) == refined
    (mishap,) = set(step.branches[0].effects) - set(step.effects)
    desk.during(step.action.skill, 0.5, lambda: desk.driver.world.set_fact(*mishap))
    view = desk.approve_one()
    assert view.attempts[-1].outcome is Outcome.SUCCEEDED and view.belief.known(mishap.fact).value
    assert view.offer.step.action.skill == "discard"


def test_a_walk_that_goes_nowhere_has_failed_though_the_base_is_near_enough(desk):
    offered(desk, "spot-erase", "open-drawer")
    desk.approve_one()
    desk.do(lambda: desk.set_goal("(holding eraser)"))
    desk.do(lambda: desk.check_plan("(go-to eraser) (pick eraser drawer)"))
    desk.inject("silent=go-to")
    view = desk.approve_one()
    assert view.activity is Activity.HOLDING and "the base is not where it was to stop" in view.why
