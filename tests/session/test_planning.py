"""Searches through the real planner process."""

import os
import signal

import numpy as np
import pytest

from planner.model.trace import Attempted, Verdict
from tasp_app import Action, Activity, Ban, Box, Geom, Pin, SceneObject, SearchBreaks, Status, plan, translation
from tasp_app.session import events as e
from tasp_app.session.values import Change
from tasp_app.session.worker import process
from tests.session.desk import PATIENCE, bundled, copy_of, fact, skills

GRASP = Action("grasp", ("sponge",))


def paused(desk):
    return desk.wait(lambda view: view.search and (view.search.paused or view.search.result), PATIENCE)


def search_events(desk):
    return [event for batch in desk.heard(e.SearchAdvanced) for event in batch.events]


def start_of(view, index=0):
    return view.steps[index].step.policy[0].trajectory.positions[0]


def test_the_process_gives_the_plan_and_the_events_that_planning_in_place_gives(desk):
    heard = []
    direct = plan(bundled("clutter"), listen=heard.append)
    desk.start("clutter")
    view = desk.do(desk.plan)
    first = desk.heard(e.SearchEnded)[0].result
    assert [type(event) for event in search_events(desk)[: len(heard)]] == list(map(type, heard))
    assert len(desk.heard(e.SearchAdvanced)) < len(heard)
    for ours, theirs in zip(first.plan.steps, direct.plan.steps, strict=True):
        assert np.array_equal(ours.head[0].trajectory.positions, theirs.head[0].trajectory.positions)
        assert ours.before.scene is view.project.scene and ours.before.robot is view.project.robot


def test_every_cancel_lands_and_every_new_request_works(desk):
    desk.start("bimanual-spread")
    desk.set_search_breaks(SearchBreaks(skills=frozenset({"spread"})))  # so that no search can end before its cancel
    for turn in range(100):
        desk.plan()
        if turn % 10 == 0:
            assert paused(desk).search.paused
        view = desk.do(desk.cancel)
        assert (view.search.result.status, view.activity) == (Status.CANCELLED, Activity.IDLE)
    assert len(desk.heard(e.SearchStarted)) == len(desk.heard(e.SearchEnded)) == 100
    desk.set_search_breaks(SearchBreaks())
    assert desk.do(desk.plan).offer


def test_a_search_is_stepped_one_event_at_a_time_and_ends_with_the_same_plan(desk):
    desk.start("wipe")
    whole = start_of(desk.do(desk.plan))
    desk.start("wipe")
    for count in (1, 2, 3):
        desk.step_search()
        assert paused(desk).search.paused and len(search_events(desk)) == count
    assert np.array_equal(start_of(desk.do(desk.resume_search)), whole)


@pytest.mark.parametrize(
    ("breaks", "reason"),
    [
        (SearchBreaks(learned=True), "learned that"),
        (SearchBreaks(failure=True), "found no endpoints"),
        (SearchBreaks(skills=frozenset({"place"})), "at (place"),
    ],
)
def test_a_search_pauses_at_a_breakpoint(desk, breaks, reason):
    desk.start("clutter")
    desk.set_search_breaks(breaks)
    desk.plan()
    assert reason in paused(desk).search.paused
    desk.set_search_breaks(SearchBreaks())
    assert desk.do(desk.resume_search).search.result.status is Status.SOLVED


def test_the_planner_process_can_be_killed_idle_or_mid_search_and_nothing_is_lost(desk):
    desk.start("wipe")
    desk.set_fact(fact("wet table"), None)
    desk.set_search_breaks(SearchBreaks(start=True))
    desk.plan()
    paused(desk)
    desk.set_search_breaks(SearchBreaks())
    desk.wait(bool)
    os.kill(desk.planner_pid, signal.SIGKILL)
    view = desk.rest()
    assert view.offer and view.edits.undo and view.steps[1].step.to_confirm

    os.kill(first := desk.planner_pid, signal.SIGKILL)
    assert desk.approve_until().activity is Activity.DONE and desk.planner_pid != first


def test_a_sampler_that_hangs_costs_only_its_process(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "CANCEL_SECONDS", 0.1)
    code = "import pathlib, time\n"
    code += "def hang(*_):\n    pathlib.Path(__file__).with_name('hung').touch()\n    time.sleep(1e6)"
    desk.start(copy_of("wipe", tmp_path / "p", ("start: grasps", "start: {sampler: lab.py:hang}"), lab=code))
    desk.trust()
    desk.plan()
    while not (tmp_path / "p" / "hung").exists():
        assert desk.wait(bool).planning
    assert desk.do(desk.cancel).search.result.status is Status.CANCELLED
    desk.start("wipe")
    assert desk.do(desk.plan).offer


def test_no_plan_comes_with_a_fix_that_one_call_applies(desk):
    desk.start("wipe")
    desk.set_fact("(wet table)", False)
    view = desk.do(desk.plan)
    assert (view.activity, view.steps, view.search.result.status) == (Activity.IDLE, (), Status.IMPOSSIBLE)
    assert desk.do(desk.more_effort).search.effort == 4
    view = desk.do(desk.apply_fix)
    assert view.offer and "(wet table)" in view.edits.undo


def test_an_edit_replans_and_keeps_the_motions_that_still_hold(desk):
    desk.start("bimanual-spread")
    bread = desk.do(desk.plan).belief.state.pose("bread")
    view = desk.do(desk.move_object, "bread", translation([0.03, 0, 0]) @ bread)
    assert view.changes[0][0] is Change.KEPT and view.changes[-1] == (Change.NEW_MOTION, view.steps[-1].step.action)
    assert desk.driver.true_state().pose("bread")[0, 3] == pytest.approx(bread[0, 3] + 0.03, abs=1e-3)
    view = desk.do(desk.set_goal, "(off lid)")
    assert skills(view) == ["grasp", "open"] and [change for change, _ in view.changes].count(Change.REMOVED) == 3


def test_planning_from_a_step_leaves_the_steps_before_it(desk):
    desk.start("bimanual-spread")
    before = desk.do(desk.plan)
    view = desk.do(desk.plan_from, 2)
    assert [row.step for row in view.steps[:2]] == [row.step for row in before.steps[:2]]
    assert view.steps[2].step is not before.steps[2].step and desk.approve_until().activity is Activity.DONE
    assert "not one of the steps to come" in desk.refusal(desk.plan_from, 1)


def test_a_written_plan_is_told_its_first_flaw_or_refined(desk):
    desk.start("wipe")
    assert "plan:1" in desk.refusal(desk.check_plan, "(fly sponge)")
    for refine in (False, True):
        result = desk.do(desk.check_plan, "(wipe sponge table)\n(grasp sponge)", refine=refine).search.result
        assert (
            result.status is Status.IMPOSSIBLE and "(wipe sponge table), needs (holding sponge)" in result.explanation
        )
    twice = "(grasp sponge)\n(wipe sponge table)\n(wipe sponge table)"
    assert desk.do(desk.check_plan, twice, refine=False).steps == ()
    assert skills(desk.do(desk.check_plan, twice)) == ["grasp", "wipe", "wipe"]
    assert skills(desk.approve_one()) == ["grasp", "wipe", "wipe"]


def test_a_pin_fixes_an_endpoint_and_a_ban_forbids_it(desk):
    desk.start("wipe")
    chosen = start_of(desk.do(desk.plan))
    desk.sample_starts(GRASP, 32)
    samples = desk.wait(lambda view: view.starts, PATIENCE).starts.samples
    other = max(samples.q[samples.verdicts <= Verdict.SPARE], key=lambda q: np.abs(q - chosen).max())
    view = desk.do(desk.pin, Pin(GRASP, other))
    assert start_of(view)[:7] == pytest.approx(other[:7], abs=0.02) != chosen[:7]

    desk.unpin()
    view = desk.do(desk.ban, Ban(GRASP, tuple(view.belief.state.pose("sponge")[:3, 3]), 0.1))
    banned = [event for event in search_events(desk) if isinstance(event, Attempted)][-1].samples.verdicts
    assert view.offer is None and (banned == Verdict.BANNED).all()
    assert desk.do(desk.unpin).offer


def test_a_shorter_head_comes_from_another_process_and_needs_its_own_approval(desk):
    desk.start("wipe")
    desk.add_object(SceneObject("post", (Geom(Box((0.3, 0.03, 0.3))),)), translation([0.5, -0.15, 0.15]))
    desk.configure(optimise=True)
    desk.plan()
    view = desk.wait(lambda view: view.shorter, PATIENCE)

    def length(step):
        return sum(motion.trajectory.length for motion in step.head)

    assert length(view.shorter.step) < length(view.offer.step) and desk.commands == []
    desk.configure(optimise=False)
    after = desk.do(desk.approve, view.shorter.id)
    assert after.steps[0].step is view.shorter.step and desk.heard(e.Commanded)[0].offer == view.shorter.id
    desk.refusal(desk.approve, view.offer.id)
