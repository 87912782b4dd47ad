"""Kinds of fault that users of other task and motion planners have reported."""

from dataclasses import replace

import numpy as np
import pytest

from planner.model.facts import Action, Fact, Literal
from planner.model.grasps import default_grasps
from planner.model.plan import Status
from planner.model.pose import pose
from planner.model.shapes import Box, Geom
from planner.model.state import Placement
from planner.model.trace import Attempted, Backjumped, Verdict
from planner.motion import Space, Workspace
from planner.search import Planner
from tests.search.judge import actions, example, judge, moved, plan, request_for, with_box, with_objects


def test_a_jar_three_metres_away_is_out_of_reach():
    project = example("bimanual-spread")
    request = request_for(project)
    result = Planner(project).plan(replace(request, state=moved(project.state, "jar", (3.5, 0, 0.07))))
    assert result.status is Status.NOT_FOUND
    assert result.failed_action.skill == "grasp"
    assert "jar" in result.objects
    assert "jar" in result.explanation and "out of reach" in result.explanation


def test_a_held_knife_that_hits_a_shelf_on_every_tail_names_both():
    project, events = example("bimanual-spread"), []
    blade = project.state.pose("knife/tip")[:3, 3]
    state = with_box(project.state, "shelf", (0.04, 0.1, 0.01), blade + np.array([-0.01, 0, 0.03]))
    result = plan(project, state, events.append)
    assert result.status is Status.NOT_FOUND
    assert "knife against shelf" in result.explanation
    assert {"knife", "shelf"} <= set(result.objects)
    failed = [e for e in events if isinstance(e, Attempted) and not e.succeeded and "knife" in e.action.args]
    event, row = next((e, row) for e in failed for row in np.flatnonzero(e.samples.verdicts == Verdict.ROBOT_HITS))
    assert [event.samples.names[index] for index in event.samples.bodies[row]] == ["knife", "shelf"]
    lifted = state.robot.tool_pose(event.arm, event.samples.q[row])
    assert lifted[2, 3] > state.pose("knife")[2, 3] + 0.025


def test_no_plan_is_offered_when_the_motion_planner_always_fails(monkeypatch):
    monkeypatch.setattr(Space, "plan", lambda *args, **options: None)
    result = plan(example("wipe"))
    assert (result.status, result.plan) == (Status.NOT_FOUND, None)
    assert "(grasp sponge): no path" in result.explanation


def test_every_cancel_lands_and_the_planner_still_works():
    project = example("spot-erase")
    planner, request = Planner(project), request_for(project)
    for allowed in range(25):
        events = []
        result = planner.plan(request, events.append, lambda events=events, allowed=allowed: len(events) >= allowed)
        assert (result.status, result.plan) == (Status.CANCELLED, None)
    assert planner.plan(request).status is Status.SOLVED


def test_the_time_limit_cuts_the_search_short():
    result = plan(example("spot-erase"), time_limit=0.0)
    assert result.status is Status.NOT_FOUND
    assert "in 0 s" in result.explanation


def test_a_needed_fact_that_nothing_produces_is_named():
    project, wet = example("wipe"), Fact("wet", ("table",))
    request = request_for(project)
    result = Planner(project).plan(replace(request, true=request.true - {wet}))
    assert result.status is Status.IMPOSSIBLE
    assert "(wet table)" in result.explanation and "no skill produces it" in result.explanation
    assert (result.failed_action.skill, result.fix) == ("wipe", (Literal(wet, True),))


def test_a_goal_that_holds_needs_no_plan():
    project = example("wipe")
    request = request_for(project)
    result = Planner(project).plan(replace(request, true=request.true | {Fact("clean", ("table",))}))
    assert (result.status, result.plan.steps) == (Status.ALREADY_TRUE, ())


def test_a_robot_inside_an_obstacle_is_an_invalid_start():
    project = example("wipe")
    result = plan(project, with_box(project.state, "pillar", (0.3, 0.3, 0.3), project.state.pose("arm")[:3, 3]))
    assert result.status is Status.INVALID_START
    assert "pillar" in result.objects and "pillar" in result.explanation


def test_an_object_exactly_on_the_table_is_picked_but_not_through_a_wall():
    project = example("wipe")
    assert project.margin == 0.01 and project.state.pose("sponge")[2, 3] == project.scene["sponge"].bounds[1, 2]
    walled = with_box(project.state, "wall", (0.5, 0.02, 0.3), (0.65, -0.17, 0.15))
    request = request_for(project, walled)
    judge(project, request, Planner(project).plan(request))


def test_a_support_may_be_touched_but_not_passed_through():
    """The board above the sponge is part of the very object that the sponge rests on."""
    project = example("wipe")
    table, sponge = project.scene["table"], project.state.placements["sponge"].parent_tform_object[:3, 3]
    board = Geom(Box((0.02, 0.04, 0.005)), pose(sponge + np.array([0.04, 0, 0.035])))
    scene = {**project.scene, "table": replace(table, geoms=(*table.geoms, board))}
    result = plan(project, replace(project.state, scene=scene))
    assert result.status is Status.NOT_FOUND
    assert "sponge against table" in result.explanation


def test_two_arms_paths_that_are_free_alone_but_cross_are_rejected():
    state = example("bimanual-spread").state
    robot, workspace = state.robot, Workspace(state.robot, state.scene)

    def swung(left, right):
        q = state.q.copy()
        for arm, angle in (("left", left), ("right", right)):
            q[robot.indices(robot.arms[arm].joints)] = [angle, 0.5, 0, -1.3, 0, 1.0, 0]
        return q

    start = state.at(swung(0.3, -0.3))
    left, right = (robot.arms[arm].joints for arm in ("left", "right"))
    assert workspace.space(start, left, margin=0.01).certify(np.array([start.q, swung(-0.65, -0.3)])) is None
    assert workspace.space(start, right, margin=0.01).certify(np.array([start.q, swung(0.3, 0.65)])) is None
    hit = workspace.space(start, left + right, margin=0.01).certify(np.array([start.q, swung(-0.65, 0.65)]))
    assert {hit.first.split("_")[0], hit.second.split("_")[0]} == {"left", "right"}


@pytest.mark.parametrize("where", [(0.55, 0.2, 0.025), (0.68, 0.1, 0.025)], ids=["on the path", "in the volume"])
def test_an_obstacle_in_a_policys_way_is_found_and_moved(where):
    wipe, clutter = example("wipe"), example("clutter")
    geoms = (Geom(Box((0.03, 0.03, 0.05))),)
    state = with_box(
        wipe.state, "cube", geoms[0].shape.size, where, movable=True, grasps=default_grasps(geoms, wipe.robot)
    )
    stuck = plan(wipe, state)
    assert stuck.status is Status.NOT_FOUND
    assert "hit cube" in stuck.explanation

    domain = replace(
        wipe.domain,
        types={**wipe.domain.types, **clutter.domain.types},
        predicates={**wipe.domain.predicates, **clutter.domain.predicates},
        actions={**wipe.domain.actions, **clutter.domain.actions},
    )
    skills = {**wipe.skills, **clutter.skills}
    project = replace(wipe, domain=domain, skills=skills, spatial=clutter.spatial)
    project = with_objects(project, state, {"cube": "item"})
    project = replace(
        project, problem=replace(project.problem, objects={**project.problem.objects, "table": ("surface", "support")})
    )
    result = plan(project)
    assert actions(result) == ["(pick cube)", "(place cube table)", "(grasp sponge)", "(wipe sponge table)"]
    assert result.learned[0].blockers == (("cube",),)


def test_a_failure_jumps_back_to_the_grasp_that_caused_it():
    """Most of this knife's grasps are on the blade's tip, which cannot then go into the jar."""
    project = example("bimanual-spread")
    knife = project.scene["knife"]
    along_blade = replace(knife.grasps[0].region, frame_tform_origin=pose((0.15, 0, 0.014), (np.pi, 0, 0)))
    grasps = (knife.grasps[0], *[replace(knife.grasps[0], region=along_blade)] * 7)
    state = replace(project.state, scene={**project.scene, "knife": replace(knife, grasps=grasps)})
    jumps = []
    for seed in range(4):
        events = []
        result = plan(project, state, events.append, seed=seed)
        assert result.status is Status.SOLVED
        jumps += [event for event in events if isinstance(event, Backjumped)]
    order = [step.action for step in result.plan.steps]
    assert any(order[jump.to_step] == Action("grasp", ("right", "knife", "table")) for jump in jumps)


def test_a_skill_whose_geometry_misses_its_effect_gives_no_plan():
    project = example("spot-erase")
    skill = project.skills["open-drawer"]
    first, last = skill.path
    halfway = replace(last, travel=0.5, start_tform_tool=pose((-0.11, 0, 0)) @ last.start_tform_tool)
    project = replace(project, skills={**project.skills, "open-drawer": replace(skill, path=(first, halfway))})
    goal = type(project.problem.goal)("open", ("drawer",))
    result = plan(project, goal=goal)
    assert result.status is Status.NOT_FOUND
    assert "does not bring about (open drawer)" in result.explanation


def test_an_idle_arm_in_the_way_is_sent_home():
    project = example("bimanual-spread")
    state = project.state.placed("jar", Placement("table", pose((0.2, 0.1, 0.07))))
    over_jar = pose(state.pose("jar")[:3, 3] + np.array([0, 0, 0.14]), (np.pi, 0, 0))
    q, solved, _ = Workspace(state.robot, state.scene).ik("right", over_jar[None], state.q, seed=0, restarts=5)
    assert solved[0]
    request = request_for(project, state.at(q[0]))
    judge(project, request, Planner(project).plan(request), fine=0.03)


def test_of_two_equal_fixes_the_one_that_no_skill_produces_is_offered():
    project, paste = example("bimanual-spread"), Fact("has-paste", ("jar",))
    request = request_for(project)
    assert Planner(project).plan(replace(request, true=request.true - {paste})).fix == (Literal(paste, True),)
