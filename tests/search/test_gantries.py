"""Two balls on gantries, in one plane, where what blocks what can be seen on paper."""

from dataclasses import replace

import numpy as np
import pytest

from planner.formats.project import load_project
from planner.model.diagnostics import InputError
from planner.model.manual import Jog
from planner.model.plan import Status
from planner.model.skill import Sampled
from planner.search import Planner
from tests.motion.oracle import Oracle
from tests.motion.worlds import GANTRY
from tests.search.judge import judge, judge_motions, moved, plan, request_for

PROJECT = """version: 1
robot:
  parts: [{{urdf: gantry.urdf, prefix: a_}}, {{urdf: gantry.urdf, prefix: b_}}]
  arms:
    a: {{joints: [a_x, a_y], tool: a_ball, home: [-0.8, 0.5]}}
    b: {{joints: [b_x, b_y], tool: b_ball, home: {home}}}
scene:
  mark: {{xyz: [0.5, 0, 0]}}
{scene}
observers: {{done: operator}}
skills:
  work: {{arm: a, frame: mark, start: {{regions: [{{}}]}}, {skill}}}
"""
WALL = """
  wall:
    shapes:
      - {box: [0.1, 2, 1], xyz: [0, 1.09, 0]}
      - {box: [0.1, 2, 1], xyz: [0, -1.09, 0]}
"""
"""Its gap lets one ball through."""
SWING = "moves: flap, path: [{time: 0, travel: 0}, {time: 2, xyz: [0.02, 0, 0], travel: 1}]"
"""The hand moves so little that its path has only two samples, at which the flap is shut, and wide open."""


def flap(length):
    """It swings half a turn about a point 0.4 m from the mark, and points at the mark half way."""
    return f"""
  flap:
    xyz: [0.5, -0.4, 0]
    joint: {{kind: hinge, axis: [0, 0, 1], limit: 3.14}}
    shapes: [{{box: [{length}, 0.004, 0.2], xyz: [{length / 2}, 0, 0]}}]
"""


@pytest.fixture
def gantries(tmp_path):
    def write(scene, skill="path: [{}, {time: 1, xyz: [0.1, 0, 0]}]", home=(-0.8, -0.8), b_at=None):
        (tmp_path / "gantry.urdf").write_text(GANTRY)
        (tmp_path / "project.yaml").write_text(PROJECT.format(scene=scene, skill=skill, home=list(home)))
        (tmp_path / "domain.pddl").write_text(
            "(define (domain d) (:predicates (done)) (:action work :parameters () :effect (done)))"
        )
        (tmp_path / "problem.pddl").write_text("(define (problem p) (:domain d) (:init) (:goal (done)))")
        project = load_project(tmp_path)
        return replace(project, state=project.state.at(np.array([*project.state.q[:2], *(b_at or home)], float)))

    return write


def solved(project, **options):
    request = request_for(project, **options)
    result = Planner(project).plan(request)
    judge(project, request, result)
    return result.plan


def hit_only_half_way(state, pair):
    """By MuJoCo, with the hand at the mark."""
    oracle, q, gaps = Oracle(state, ("a_x", "a_y"), pushed="flap"), np.r_[0.5, 0, state.q[2:]], []
    for angle in (0, 1.57, 3.14):
        oracle.state = state.turned("flap", angle)
        gaps.append(oracle.distances(q).get(frozenset(pair), 1))
    return gaps[1] < 0 < min(gaps[0], gaps[2])


def test_a_pushed_flap_may_not_swing_through_the_hand_between_samples(gantries):
    project = gantries(flap(0.352), SWING)
    assert hit_only_half_way(project.state, ("a_ball", "flap"))
    result = plan(project)
    assert result.status is Status.NOT_FOUND
    assert "a_ball against flap" in result.explanation
    name, angles = solved(gantries(flap(0.349), SWING)).steps[0].policy[0].pushed
    assert (name, angles[0], angles[-1]) == ("flap", 0, 3.14)


@pytest.mark.parametrize("kept", [False, True], ids=["fresh", "kept"])
@pytest.mark.parametrize(("mover", "y"), [("flap", -0.3), ("rider", -0.15)])
def test_neither_a_pushed_flap_nor_its_rider_may_swing_through_a_pin(gantries, mover, y, kept):
    rider = "  rider: {parent: flap, xyz: [0.25, 0, 0], shapes: [{sphere: 0.01}]}\n"
    pin = "  pin: {movable: true, xyz: [-0.5, -0.5, 0.5], shapes: [{sphere: 0.001}]}\n"
    project = gantries(flap(0.2) + rider + pin, SWING)
    state = moved(project.state, "pin", (0.5, y, 0))
    assert hit_only_half_way(state, (mover, "pin"))
    result = plan(project, state, keep=solved(project) if kept else None)
    assert result.status is Status.NOT_FOUND
    assert "hit pin" in result.explanation


def test_a_flap_that_swings_on_after_it_is_let_go_is_followed(gantries):
    skill = SWING.replace(
        "{time: 0, travel: 0}", "{time: 0, travel: 0, take: flap}, {time: 1, travel: 0, release: flap}"
    )
    project = gantries(flap(0.2) + "  pin: {xyz: [-0.5, -0.5, 0.5], shapes: [{sphere: 0.001}]}", skill)
    assert solved(project).steps[0].after.placements["flap"].joint == 3.14
    state = moved(project.state, "pin", (0.5, -0.3, 0))
    assert hit_only_half_way(state, ("flap", "pin"))
    assert "hit pin" in plan(project, state).explanation


def test_a_flap_that_a_path_never_moves_stays_where_it_is(gantries):
    project = gantries(flap(0.2), SWING.replace("travel: 0", "travel: 1"))
    assert solved(project).steps[0].after.placements["flap"].joint == 0


def test_an_idle_arm_is_parked_out_of_a_pushed_flaps_way(gantries):
    project = gantries(flap(0.3), SWING, b_at=(0.5, -0.2))
    assert hit_only_half_way(project.state, ("b_ball", "flap"))
    assert solved(project).steps[0].after.q[2:].tolist() == [-0.8, -0.8]


@pytest.mark.parametrize("seed", range(3))
def test_an_idle_arm_that_blocks_only_the_path_goes_home(gantries, seed):
    step = solved(gantries(WALL, b_at=(0, 0)), seed=seed).steps[0]
    assert step.after.q[2:].tolist() == [-0.8, -0.8]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("home", [(0, 0), (0.5, 0)], ids=["path", "endpoint"])
def test_an_idle_arm_whose_home_is_in_the_way_steps_aside(gantries, home, seed):
    solved(gantries(WALL, home=home), seed=seed)


def test_the_working_arm_lets_a_holding_arm_by_and_a_replan_keeps_that(gantries):
    cup = "  cup: {movable: true, xyz: [-0.8, -0.8, 0.2], shapes: [{sphere: 0.02}]}"
    project = gantries(WALL + cup, "path: [{}], hold: {object: cup, frame: mark, regions: [{xyz: [0, 0.4, 0.2]}]}")
    project = replace(project, state=project.state.attached("cup", "b").at(np.array([0, 0, -0.8, -0.8])))
    first = solved(project)
    head = [motion.trajectory for motion in first.steps[0].head]
    assert [trajectory.joints[0] for trajectory in head] == ["a_x", "b_x", "a_x"]
    assert [motion.trajectory for motion in solved(project, keep=first, seed=1).steps[0].head] == head


def test_an_idle_arm_that_is_not_to_blame_stays_where_it_is(gantries):
    shut = "  shutter: {shapes: [{box: [0.1, 0.2, 1]}]}"
    events = []
    result = plan(gantries(WALL + shut, b_at=(-0.5, -0.5)), listen=events.append)
    assert result.status is Status.NOT_FOUND and "arm" not in result.explanation
    assert {tuple(event.state.q[2:]) for event in events if hasattr(event, "state")} == {(-0.5, -0.5)}


def test_an_idle_arm_that_cannot_make_room_is_named(gantries):
    project = gantries(WALL, home=(0, 0))
    joints = [replace(it, lower=0, upper=0) if it.name in ("b_x", "b_y") else it for it in project.robot.joints]
    project = replace(project, state=replace(project.state, robot=replace(project.robot, joints=tuple(joints))))
    assert "(work): no path; blocked by the arm b" in plan(project).explanation


def test_a_jog_out_of_contact_may_not_pass_through_the_same_object_further_on(gantries):
    rail = """
  rail:
    shapes:
      - {box: [0.01, 0.2, 0.2], xyz: [-0.856, 0.5, 0]}
      - {sphere: 0.001, xyz: [0.05, 0.5, 0.049]}
"""
    project = gantries(rail)
    planner, oracle = Planner(project), Oracle(project.state, ("a_x", "a_y"))
    assert oracle.spare(np.array([0.05, 0.5, -0.8, -0.8])) < 0
    assert "a_ball would hit rail" in planner.manual(project.state, Jog("a_x", 1.5))
    judge_motions(project, project.state, planner.manual(project.state, Jog("a_x", 0.5)).head)


@pytest.mark.parametrize("answer", [None, [1, 2, 3], np.full((2, 4, 4), np.nan), 2 * np.eye(4), np.diag([1, 1, -1, 1])])
def test_a_labs_sampler_that_returns_no_rigid_poses_is_named(gantries, answer):
    project = gantries("")
    project = replace(project, skills={"work": replace(project.skills["work"], start=Sampled("lab.py:starts"))})
    assert Planner(project, lambda source: lambda *given: [np.eye(4)]).plan(request_for(project)).plan
    with pytest.raises(InputError, match=r"'lab\.py:starts', the sampler of skill 'work', must return rigid poses"):
        Planner(project, lambda source: lambda *given: answer).plan(request_for(project))
