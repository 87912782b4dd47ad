"""Editing the belief, undoing, saving, and following the files."""

import itertools

import numpy as np
import pytest

from planner.model.grasps import default_grasps
from tasp_app import Activity, Box, Cylinder, Geom, SceneObject, Source, load, plan, translation
from tasp_app.session import events as e
from tests.session.desk import PATIENCE, Desk, copy_of, fact

WET = fact("wet table")
BLOCK = SceneObject("block", (Geom(Box((0.05, 0.05, 0.05))),), movable=True)
ASIDE = translation([0.7, 0.5, 0.025])


def summary(view):
    state = view.belief.state
    poses = {name: state.pose(name).round(6).tolist() for name in sorted(state.scene)}
    return (
        view.belief.true,
        view.belief.unknown,
        view.belief.goal,
        poses,
        state.q.tolist(),
        view.project.problem.objects,
    )


def test_every_edit_is_undone_and_redone(desk):
    view = desk.start("bimanual-spread")
    edits = [
        (desk.set_fact, "(has-paste jar)", None),
        (desk.set_goal, "(off lid)"),
        (desk.move_object, "jar", translation([0.02, 0, 0]) @ view.belief.state.pose("jar")),
        (desk.set_travel, "lid", 1.0),
        (desk.set_joints, {"left_A1": 0.5}),
        (desk.set_held, "right", "knife"),
        (desk.add_object, BLOCK, ASIDE, ("food",)),
        (desk.remove_object, "block"),
    ]
    seen = [summary(view), *(summary(desk.do(*edit)) for edit in edits)]
    assert all(before != after for before, after in itertools.pairwise(seen)) and desk.rest().edits.unsaved
    assert [summary(desk.do(desk.undo)) for _ in edits] == seen[-2::-1]
    assert desk.rest().edits == e.EditsChanged(None, "Set (has-paste jar) unknown", False)
    assert [summary(desk.do(desk.redo)) for _ in edits] == seen[1:]
    assert "nothing to redo" in desk.refusal(desk.redo)


def test_a_drag_is_one_edit_and_settles_the_spatial_facts(desk):
    start = desk.start("bimanual-spread").belief.state.pose("knife")
    for step in range(1, 21):
        desk.move_object("knife", translation([0.1 * step, 0, 0]) @ start)
    known = desk.rest().belief.known(fact("on knife table"))
    assert (known.value, known.source) == (False, Source.OPERATOR)
    view = desk.do(desk.undo)
    assert view.belief.state.pose("knife") == pytest.approx(start) and view.belief.known(fact("on knife table")).value
    assert not view.edits.unsaved


def test_a_fact_is_edited_in_the_belief_and_never_in_the_simulator(desk):
    desk.start("wipe")
    assert desk.do(desk.set_fact, WET, False).belief.known(WET).value is False and desk.holds_in_sim(WET)
    known = desk.do(desk.sense).belief.known(WET)
    assert (known.value, known.source) == (True, Source.SENSED)


def test_saying_what_is_held_shortens_the_plan_and_the_run_works(desk):
    desk.start("wipe")
    desk.set_held("arm", "sponge")
    assert [row.step.action.skill for row in desk.do(desk.plan).steps] == ["wipe"]
    assert desk.approve_until().activity is Activity.DONE and desk.holds_in_sim()


def test_an_added_object_can_be_the_goal(desk):
    project = desk.start("bimanual-spread").project
    geoms = (Geom(Cylinder(0.025, 0.12)),)
    cup = SceneObject("cup", geoms, movable=True, grasps=default_grasps(geoms, project.robot))
    desk.do(desk.plan)
    desk.add_object(cup, translation([0.55, 0.6, 0.06]), ("container",))
    assert desk.do(desk.set_goal, "(holding left cup)").belief.known(fact("on cup table")).value
    assert "the goal names it" in desk.refusal(desk.remove_object, "cup")
    assert desk.approve_until().activity is Activity.DONE and desk.holds_in_sim()


@pytest.mark.parametrize(
    ("call", "args", "words"),
    [
        ("set_fact", ("(wet sponge)", True), "sponge"),
        ("set_goal", ("(clean",), "goal:1"),
        ("move_object", ("spong", np.eye(4)), "table, sponge"),
        ("move_object", ("sponge", np.full((4, 4), np.nan)), "4x4"),
        ("move_object", ("sponge", np.diag([2.0, 1, 1, 1])), "rotation"),
        ("set_travel", ("sponge", 0.1), "no joint"),
        ("set_joints", ({"A1": 9.0},), "cannot be at 9"),
        ("set_held", ("arm", "table"), "fixed"),
        ("add_object", (SceneObject("sponge"), np.eye(4)), "taken"),
        ("add_object", (SceneObject("a b"), np.eye(4)), "cannot be a name"),
        ("add_object", (BLOCK, np.eye(4), ("cat",)), "no type 'cat'"),
        ("remove_object", ("sponge",), "the simulation names it"),
        ("set_speed", (float("nan"),), "from 0.01 to 1"),
        ("inject", ("fail=fly@0.5",), "no skill 'fly'"),
        ("answer", (7, True), "no longer open"),
        ("retry", (), "no step"),
    ],
)
def test_a_call_that_makes_no_sense_is_refused_and_changes_nothing(desk, call, args, words):
    before = summary(desk.start("wipe"))
    assert words in desk.refusal(getattr(desk, call), *args)
    assert summary(desk.rest()) == before and not desk.rest().edits.unsaved


def test_nothing_is_edited_while_the_robot_moves(desk):
    desk.start("wipe")
    desk.plan()
    desk.pause()
    desk.approve(desk.rest().offer.id)
    desk.wait(lambda view: view.activity is Activity.MOVING, PATIENCE)
    assert "moving" in desk.refusal(desk.set_fact, WET, False)


def test_saving_writes_the_edits_and_not_what_a_run_has_done(desk, tmp_path):
    desk.start("wipe")
    desk.add_object(BLOCK, ASIDE)
    desk.plan()
    assert desk.approve_until().activity is Activity.DONE
    assert desk.refusal(desk.save) and desk.rest().edits.unsaved  # a bundled project is not written to

    view = desk.do(desk.save, tmp_path / "mine")
    saved = load(tmp_path / "mine")
    assert view.project.folder == saved.folder and not view.edits.unsaved
    assert saved.state.pose("block") == pytest.approx(ASIDE) and saved.state.held_by("arm") is None
    assert saved.problem.init == {WET}

    desk.set_fact(WET, False)
    assert not desk.do(desk.save).edits.unsaved and load(saved.folder).problem.init == set()
    assert desk.do(desk.undo).edits.unsaved


def test_a_fact_that_is_saved_as_unknown_opens_as_unknown(desk, tmp_path):
    desk.start(folder := copy_of("wipe", tmp_path / "p"))
    desk.set_fact(WET, None)
    desk.do(desk.save)
    assert desk.do(desk.reload).belief.unknown == {WET}
    assert [step.to_confirm for step in plan(load(folder)).plan.steps] == [(), ((WET, True),)]
    desk.set_fact(WET, True)
    desk.do(desk.save)
    assert (load(folder).problem.init, load(folder).problem.unknown) == ({WET}, set())


def test_an_object_that_is_added_again_is_saved_with_its_new_type(desk, tmp_path):
    desk.start(copy_of("wipe", tmp_path / "p"))
    desk.add_object(BLOCK, ASIDE, ("sponge",))
    assert desk.do(desk.save).project.problem.objects["block"] == ("sponge",)
    desk.remove_object("block")
    desk.add_object(BLOCK, ASIDE)
    desk.do(desk.save)
    saved = load(tmp_path / "p")
    assert "block" in saved.scene and "block" not in saved.problem.objects


def test_a_broken_project_is_reported_and_the_open_one_stays(desk, tmp_path):
    desk.start("wipe")
    folder = copy_of("wipe", tmp_path / "p", ("frame: ?s\n", "frame: spong\n"))
    view = desk.do(desk.open, folder)
    (problem,) = view.diagnostics
    assert "spong" in problem.message and problem.line and view.project.name == "wipe" and view.link.connected


def test_changed_files_are_reloaded_unless_edits_would_be_lost(tmp_path):
    folder = copy_of("wipe", tmp_path / "p")
    problem = folder / "problem.pddl"
    with Desk(realtime=True) as desk:
        desk.start(folder)
        problem.write_text(problem.read_text().replace("(:init (wet table))", "(:init)"))
        desk.wait(lambda view: not view.belief.known(WET).value, PATIENCE)
        desk.do(desk.set_fact, WET, None)
        problem.write_text(problem.read_text() + "\n")
        assert desk.wait(lambda view: view.edits.changed_on_disk, PATIENCE).belief.unknown == {WET}
        assert desk.do(desk.reload).edits == e.EditsChanged()
