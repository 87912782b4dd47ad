from dataclasses import replace

import numpy as np
import pytest

from planner.model.facts import Action, Fact
from planner.model.manual import BackOut, CloseGripper, Home, Jog, Nudge, OpenGripper
from planner.model.plan import Phase, Plan, Status
from planner.model.pose import translation
from planner.model.request import Ban, Pin
from planner.model.state import Placement
from planner.model.trace import Attempted, Verdict, Work
from planner.motion import Workspace
from planner.search import Planner
from tests.search.judge import actions, example, judge, judge_motions, plan, request_for, with_box


def shifted(state, name, by):
    placement = state.placements[name]
    return state.placed(name, Placement(placement.parent, translation(by) @ placement.parent_tform_object))


def trajectories(steps):
    return [motion.trajectory for step in steps for motion in step.motions()]


def part_way(step, fraction):
    """The world as perception would give it, were the policy stopped here."""
    durations = np.cumsum([motion.trajectory.duration for motion in step.policy])
    index = int(np.searchsorted(durations, fraction * durations[-1]))
    motion = step.policy[index]
    state = motion.state_at(fraction * durations[-1] - durations[index] + motion.trajectory.duration)
    for name, was in step.before.placements.items():
        joint = state.scene[name].joint
        if was.joint is not None and state.placements[name].joint is None and joint.lets_go_at is None:
            travel = (state.pose(name)[:3, 3] - step.before.shut_pose(name)[:3, 3]) @ (
                step.before.shut_pose(name)[:3, :3] @ joint.axis
            )
            state = state.placed(name, replace(was, joint=float(travel)))
    return state


@pytest.mark.parametrize("name", ["bimanual-spread", "spot-erase"])
def test_a_plan_that_still_holds_is_kept_whole_without_sampling(name):
    project, events = example(name), []
    first = plan(project).plan
    again = plan(project, listen=events.append, keep=first, seed=9).plan
    assert trajectories(again.steps) == trajectories(first.steps)
    assert not any(isinstance(event, Attempted) and event.work is Work.ENDPOINTS for event in events)


def test_a_shifted_object_keeps_the_order_the_grasps_and_unaffected_heads():
    project = example("bimanual-spread")
    first = plan(project)
    request = request_for(project, shifted(project.state, "bread", (0.03, 0.02, 0)), keep=first.plan, seed=9)
    again = Planner(project).plan(request)
    judge(project, request, again, fine=0.05)
    assert actions(again) == actions(first)
    for old, new in zip(first.plan.steps, again.plan.steps, strict=True):
        np.testing.assert_allclose(new.choice.frame_tform_start, old.choice.frame_tform_start)
    assert trajectories(again.plan.steps[:-1]) == trajectories(first.plan.steps[:-1])
    assert again.plan.steps[0].policy[0].start.placements["bread"] is request.state.placements["bread"]


def test_a_kept_step_is_not_kept_through_something_that_has_moved_into_its_way():
    project = example("bimanual-spread")
    first = plan(project).plan
    lid_lands = first.steps[1].after.pose("lid")[:3, 3]
    by = (lid_lands - project.state.pose("bread")[:3, 3]) * (1, 1, 0)
    request = request_for(project, shifted(project.state, "bread", by), keep=first)
    again = Planner(project).plan(request)
    judge(project, request, again, fine=0.05)
    assert np.linalg.norm(again.plan.steps[1].after.pose("lid")[:3, 3] - lid_lands) > 0.05


def test_the_plan_shortens_when_the_drawer_is_found_open():
    project = example("spot-erase")
    first = plan(project)
    again = plan(project, project.state.turned("drawer", 0.22), keep=first.plan)
    assert "(open-drawer drawer)" not in actions(again)
    assert len(again.plan.steps) == len(first.plan.steps) - 2


def test_a_kept_plan_loses_steps_that_a_flipped_fact_makes_idle():
    project = example("bimanual-spread")
    request = request_for(project, keep=plan(project).plan)
    result = Planner(project).plan(replace(request, true=request.true | {Fact("loaded", ("knife",))}))
    assert [step.action.skill for step in result.plan.steps] == ["grasp", "spread"]


def test_the_rest_of_a_plan_is_kept_after_each_step():
    project = example("spot-erase")
    steps = plan(project).plan.steps
    for done in range(1, len(steps)):
        result = plan(project, steps[done - 1].after, keep=Plan(steps[done:]), seed=done)
        assert [step.action for step in result.plan.steps] == [step.action for step in steps[done:]]


@pytest.mark.parametrize("fraction", [0.25, 0.5, 0.8])
@pytest.mark.parametrize("skill", ["open-drawer", "open-door", "close-door", "erase"])
def test_a_skill_is_planned_again_from_part_way(skill, fraction):
    project = example("spot-erase")
    step = next(step for step in plan(project).plan.steps if step.action.skill == skill)
    request = request_for(project, part_way(step, fraction))
    result = Planner(project).plan(request)
    assert result.status is Status.SOLVED, result.explanation
    judge_motions(project, request.state, result.plan.steps[0].motions(), fine=0.05)
    assert result.plan.steps[-1].action.skill == "erase"


def test_a_knife_left_in_the_jar_is_lifted_out_first():
    project = example("bimanual-spread")
    step = next(step for step in plan(project).plan.steps if step.action.skill == "scoop")
    state = part_way(step, 0.5)
    out = plan(project, state).plan.steps[0].head[0]
    rise = out.state_at(np.inf).pose("knife")[:3, 3] - state.pose("knife")[:3, 3]
    assert rise[2] > 0.05 and np.linalg.norm(rise[:2]) < 1e-3


def test_a_written_plan_is_refined_or_its_first_flaw_named():
    project = example("wipe")
    grasp, wipe = Action("grasp", ("sponge",)), Action("wipe", ("sponge", "table"))
    assert actions(plan(project, actions=(grasp, wipe))) == [str(grasp), str(wipe)]
    flawed = plan(project, actions=(wipe, grasp))
    assert (flawed.status, flawed.failed_action) == (Status.IMPOSSIBLE, wipe)
    assert "(holding sponge)" in flawed.explanation
    blocked = plan(example("clutter"), actions=(Action("pick", ("target",)),))
    assert blocked.status is Status.NOT_FOUND and "hit can" in blocked.explanation


def test_an_endpoint_can_be_pinned():
    project, events = example("bimanual-spread"), []
    first = plan(project, listen=events.append).plan.steps[0]
    samples = next(e.samples for e in events if isinstance(e, Attempted) and e.work is Work.ENDPOINTS and e.succeeded)
    spare = samples.q[samples.verdicts == Verdict.SPARE][0]

    def start(result):
        return result.plan.steps[0].policy[0].trajectory.positions[0]

    pinned = plan(project, pins=(Pin(first.action, spare),), keep=Plan((first,)))
    hands = project.robot.tool_pose(first.arm, np.array([start(pinned), spare]))
    np.testing.assert_allclose(hands[0], hands[1], atol=3e-3)


def test_a_banned_endpoint_is_avoided():
    project = example("clutter")

    def spot(plan):
        return plan.steps[1].policy[0].start.pose("arm")[:3, 3]

    first = plan(project).plan
    again = plan(project, bans=(Ban(first.steps[1].action, tuple(spot(first)), 0.15),), keep=first).plan
    assert again.steps[1].action == first.steps[1].action
    assert np.linalg.norm(spot(again) - spot(first)) > 0.15


def test_a_pin_outside_the_envelope_is_refused():
    project = example("wipe")
    result = plan(project, pins=(Pin(Action("grasp", ("sponge",)), project.state.q),))
    assert result.status is Status.NOT_FOUND


def test_a_tail_starts_from_the_measured_state():
    project = example("wipe")
    step = plan(project).plan.steps[1]
    end = step.policy[-1].state_at(np.inf)
    measured = end.at(end.q + 0.01 * np.eye(len(end.q))[0])
    tail = Planner(project).tail(step, measured)
    judge_motions(project, measured, tail)
    assert tail[-1].state_at(np.inf).pose("arm")[2, 3] == pytest.approx(measured.pose("arm")[2, 3] + 0.05, abs=1e-3)


def test_manual_motions_are_certified_or_refused_with_the_cause():
    project = example("wipe")
    planner, state = Planner(project), project.state
    jogged = planner.manual(state, Jog("A1", 0.3))
    assert jogged.after.q[0] == pytest.approx(state.q[0] + 0.3)
    np.testing.assert_allclose(planner.manual(jogged.after, Home("arm")).after.q, state.q, atol=1e-6)
    shut = planner.manual(state, CloseGripper("arm"))
    assert planner.manual(shut.after, OpenGripper("arm")).after.q[-1] == pytest.approx(state.q[-1])
    assert "limit" in planner.manual(state, Jog("A1", 9))
    boxed = with_box(state, "crate", (0.2, 0.2, 0.05), state.pose("arm")[:3, 3] - (0, 0, 0.1))
    assert "hit crate" in planner.manual(boxed, Nudge("arm", (0, 0, -0.1)))
    assert "out of reach" in planner.manual(state, Nudge("arm", (2, 0, 0)))


def test_a_hand_in_contact_may_leave_but_not_press_on():
    project = example("wipe")
    planner = Planner(project)
    down = planner.manual(project.state, Nudge("arm", (0, 0, -0.1))).after
    lowest = min(
        (pose @ np.c_[geom.corners, np.ones(8)].T)[2].min()
        for link, pose in zip(down.robot.links, down.robot.link_poses(down.q), strict=True)
        if link.name in down.robot.hands["arm"]
        for geom in link.collisions
    )
    touching = with_box(down, "sheet", (0.3, 0.3, 0.004), (*down.pose("arm")[:2, 3], lowest - 0.001))
    assert "press" in planner.manual(touching, Nudge("arm", (0, 0, -0.1)))
    assert planner.manual(touching, BackOut("arm")).after.pose("arm")[2, 3] > down.pose("arm")[2, 3] + 0.01


def test_the_optimiser_offers_a_head_only_if_it_is_shorter():
    project = example("wipe")
    planner = Planner(project)
    step = plan(project).plan.steps[0]
    assert planner.improve(planner.manual(planner.manual(project.state, Jog("A1", 0.5)).after, Home("arm"))) is None
    free = step.head[0]
    space = Workspace(project.robot, project.scene).space(step.before, free.trajectory.joints, margin=project.margin)
    ends = free.trajectory.positions[[0, -1]]
    detour = space.timed(np.array([ends[0], ends[0] + 0.8 * np.eye(len(ends[0]))[0], ends[1]]))
    better = planner.improve(replace(step, head=(replace(free, trajectory=detour), *step.head[1:])))
    assert better.head[0].trajectory.length < 0.9 * detour.length
    judge_motions(project, step.before, better.head)


@pytest.mark.parametrize("name", ["bimanual-spread", "spot-erase"])
@pytest.mark.parametrize("seed", range(3))
def test_after_a_millimetre_of_drift_every_motion_stays_near_its_preview(name, seed):
    project, rng = example(name), np.random.default_rng(seed)
    first = plan(project, seed=seed).plan
    state = project.state.at(project.state.q + rng.uniform(-1e-3, 0, len(project.state.q)))
    request = request_for(project, state, jitter=0.001, seed=seed + 1, keep=first)
    again = Planner(project).plan(request).plan
    judge_motions(project, request.state, again.steps[0].motions(), fine=0.05)
    for old, new in zip(trajectories(first.steps), trajectories(again.steps), strict=True):
        assert np.abs(new.positions[:, None] - old.positions).max(-1).min(1).max() < 0.06
        assert new.duration < 1.2 * old.duration + 0.1


@pytest.mark.parametrize("turns", [-1, 1])
def test_kept_policies_keep_their_pace_when_the_bases_heading_is_a_whole_turn_off(turns):
    project = example("spot-erase")
    first, q = plan(project).plan, project.state.q.copy()
    q[project.robot.variable_index[project.robot.base.joints[2]]] += 2 * np.pi * turns
    request = request_for(project, project.state.at(q), keep=first)
    again = Planner(project).plan(request).plan
    judge_motions(project, request.state, [motion for step in again.steps for motion in step.motions()], fine=0.5)
    for old, new in zip(first.steps, again.steps, strict=True):
        if old.arm:
            assert new.duration(Phase.POLICY) == pytest.approx(old.duration(Phase.POLICY), rel=0.01)


@pytest.mark.parametrize("by", [np.nan, np.inf, 1e9])
def test_a_manual_move_of_no_sensible_size_is_refused(by):
    project = example("spot-erase")
    for move in (Nudge("arm", (by, 0, 0)), Jog(project.robot.base.joints[2], by)):
        assert "at most 100" in Planner(project).manual(project.state, move)
