import random
import re
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from planner.formats.check import check_file
from planner.formats.document import parse_yaml
from planner.formats.editing import edited, unshared
from planner.formats.pddl import parse_goal
from planner.formats.project import bundled_projects, copy_project, load_project
from planner.formats.report import Report
from planner.formats.save import add_skill, save_project
from planner.model.facts import Fact
from planner.model.grasps import default_grasps
from planner.model.pose import pose
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Geom, Mesh
from planner.model.skill import Policy, PolicyKind, Waypoint
from planner.model.state import Placement
from tests.formats.samples import FILES, PROJECT, URDF, errors, load, write_project


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def leaves(value):
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, list | tuple | np.ndarray):
        return [leaf for item in value for leaf in leaves(item)]
    return [value if isinstance(value, float | int) else str(value)]


def moved(project, name="cup", xyz=(0.1, -0.3, 0.05), rpy=(0, 0, 0)):
    return project.state.placed(name, replace(project.state.placements[name], parent_tform_object=pose(xyz, rpy)))


def with_object(state, thing, placement):
    return replace(
        state, scene={**state.scene, thing.name: thing}, placements={**state.placements, thing.name: placement}
    )


def without(state, name):
    scene = {key: thing for key, thing in state.scene.items() if key != name}
    return replace(state, scene=scene, placements={key: state.placements[key] for key in scene})


@pytest.mark.parametrize("name", bundled_projects())
def test_saving_an_unchanged_example_changes_no_byte(name, tmp_path):
    project = load_project(copy_project(name, tmp_path / "copy"))
    before = contents(project.folder)
    save_project(project, project.state, project.problem.init | project.spatial_facts(project.state))
    assert contents(project.folder) == before


@pytest.mark.parametrize("name", bundled_projects())
def test_any_state_of_an_example_survives_saving(name, tmp_path):
    project, rng = load_project(copy_project(name, tmp_path / "copy")), np.random.default_rng(1)
    limits = np.clip([(joint.lower, joint.upper) for joint in project.robot.variables], -3, 3)
    state = project.state.at(rng.uniform(*limits.T))
    for key, thing in project.scene.items():
        if thing.joint:
            state = state.turned(key, rng.uniform(0, thing.joint.limit))
        elif thing.movable:
            state = state.placed(key, Placement(WORLD, pose(rng.normal(size=3), rng.normal(size=3))))
    save_project(project, state, project.problem.init)
    again = load_project(project.folder).state
    assert again.q == pytest.approx(state.q, abs=1e-5)
    for key in project.scene:
        assert again.pose(key) == pytest.approx(state.pose(key), abs=1e-5)


@pytest.mark.parametrize("name", bundled_projects())
def test_every_skill_of_an_example_can_be_written_and_read_back(name, tmp_path):
    project = load_project(copy_project(name, tmp_path / "copy"))
    for skill in project.skills.values():
        project = add_skill(project, replace(skill, motion_planner="ompl"))
        assert leaves(project.skills[skill.name]) == pytest.approx(
            leaves(replace(skill, motion_planner="ompl")), abs=1e-5
        )


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_changed_numbers_are_rewritten(tmp_path, start, newline):
    file = write_project(tmp_path) / "project.yaml"
    file.write_bytes((start + PROJECT.replace("\n", newline)).encode())
    project = load_project(tmp_path)
    save_project(project, moved(project, rpy=(0, 0, 0.5)), [])
    expected = PROJECT.replace("0.2, 0.05]  # measured\n", "-0.3, 0.05]  # measured\n    rpy: [0, 0, 0.5]\n")
    assert file.read_bytes().decode() == start + expected.replace("\n", newline)


def test_numbers_that_did_not_change_keep_their_digits(tmp_path):
    project = load(tmp_path, ("[0.1, 0.2, 0.05]", "[0.123456789, 2e-1, .050]"))
    save_project(project, moved(project, xyz=(0.123456789, 0.2, 0.06)), [])
    assert "xyz: [0.123456789, 2e-1, 0.06]" in (tmp_path / "project.yaml").read_text()


def test_a_file_with_both_kinds_of_line_end_is_saved(tmp_path):
    project = load(tmp_path, ("version: 1\n", "version: 1\r\n"))
    saved = save_project(project, without(moved(project, rpy=(0, 0, 1)), "chest"), [])
    assert saved.state.pose("cup") == pytest.approx(pose((0.6, -0.3, 0.05), (0, 0, 1))) and "chest" not in saved.scene


@pytest.mark.parametrize(
    "spot",
    [
        "  spot: {parent: chest}  # first # second\n",
        "  spot:  # first\n    # second\n    parent: chest\n",
        "  spot: {  # first\n    parent: chest,  # second\n    decor: [{sphere: 1, colour: '#ffffff'}]}\n",
    ],
)
@pytest.mark.parametrize("xyz", [(0, 0, 0), (1, 2, 3)])
def test_an_object_that_loses_a_key_keeps_its_comments(tmp_path, spot, xyz):
    project = load(tmp_path, ("  chest:", f"{spot}  chest:"))
    saved = save_project(project, project.state.placed("spot", Placement(WORLD, pose(xyz))), [])
    assert saved.state.pose("spot") == pytest.approx(pose(xyz))
    assert re.findall(r"#(?: first| second|ffffff)", (tmp_path / "project.yaml").read_text()) == re.findall(
        r"#(?: first| second|ffffff)", spot
    )


def test_a_removed_object_takes_only_its_own_lines_out_of_touch(tmp_path):
    kept, gone = (
        "touch:\n  # Bolted down.\n  - [table, foot]  # always\n",
        "  - [chest, foot]\n  - - cup\n    - chest\n",
    )
    project = load(tmp_path, ("scene:", f"{kept}{gone}scene:"))
    save_project(project, without(project.state, "chest"), [])
    assert f"{kept}scene:" in (tmp_path / "project.yaml").read_text()


@pytest.mark.parametrize(
    "changes",
    [
        [("(:goal (clean table))", "(:goal (imply (empty) ; or else\n (exists (?a ?b - item) (holding ?a))))")],
        [
            ("(:predicates", "(:constants table - support) (:functions (toll ?s)) (:predicates"),
            ("(:init)", "(:init (= (toll table) 3))"),
        ],
    ],
    ids=["goal", "constant declared again"],
)
def test_moving_an_object_leaves_the_problem_alone(tmp_path, changes):
    project = load(tmp_path, *changes)
    before = contents(tmp_path)["problem.pddl"]
    save_project(project, moved(project), project.problem.init, project.problem.goal)
    assert contents(tmp_path)["problem.pddl"] == before


def test_a_constant_in_an_action_survives_saving(tmp_path):
    constant = [("(:predicates", "(:constants table - support) (:predicates"), ("table - support chest", "chest")]
    project = load(tmp_path, *constant, (":effect (clean ?s)", ":effect (clean table)"))
    saved = save_project(project, moved(project), [Fact("clean", ("table",))])
    assert saved.domain == project.domain and saved.problem.objects == project.problem.objects
    assert saved.problem.init == {Fact("clean", ("table",))}


@pytest.mark.parametrize("types", [("support",), ()])
def test_an_object_that_takes_an_old_name_has_its_own_shape_and_type(tmp_path, types):
    project = load(tmp_path)
    state = with_object(project.state, SceneObject("chest"), Placement(WORLD, pose()))
    saved = save_project(project, state, [], types={"chest": types})
    assert not saved.scene["chest"].geoms and saved.problem.objects.get("chest", ()) == types


def test_a_quaternion_stays_a_quaternion(tmp_path):
    project = load(tmp_path, ("  # measured", "\n    quat_wxyz: [1, 0, 0, 0]"))
    save_project(project, moved(project, rpy=(0, 0, np.pi / 2)), [])
    assert "quat_wxyz: [0.707107, 0, 0, 0.707107]" in (tmp_path / "project.yaml").read_text()


def test_facts_goal_and_added_and_removed_objects_are_saved(tmp_path):
    project = load(tmp_path, ("tool: ?i/rim", "tool: ?i"), ("scene:", "touch: [[chest, foot]]\nscene:"))
    geoms = (Geom(Box((0.04, 0.05, 0.06)), colour=(1.0, 0.0, 0.0, 1.0)),)
    block = SceneObject("no", geoms, geoms, movable=True, grasps=default_grasps(geoms, project.robot))
    wedge = (Geom(Mesh(np.vstack([np.eye(3), np.zeros(3)]) / 10, np.array([[0, 1, 2], [3, 1, 0], [3, 2, 1]]))),)
    state = with_object(without(project.state, "chest"), block, Placement("arm", pose((0, 0, 0.01))))
    state = with_object(state, SceneObject("wedge", wedge, wedge), Placement("table", pose((0.2, 0, 0))))
    goal = parse_goal("(holding cup)", project.domain, project.problem)
    facts = [Fact("clean", ("table",)), Fact("holding", ("no",)), Fact("open", ("chest",))]
    saved = save_project(project, state, facts, goal, {"no": "item"})
    assert saved.problem.init == {facts[0]} and saved.problem.goal == goal
    assert saved.problem.objects.keys() == {"cup", "table", "no"} and not saved.touch
    assert saved.state.held_by("arm") == "no" and len(saved.scene["no"].grasps) == len(block.grasps) > 0
    assert saved.scene["no"].geoms[0].colour == (1, 0, 0, 1)
    assert saved.scene["wedge"].bounds == pytest.approx(np.array([[0] * 3, [0.1] * 3]))
    assert "; all that matters" in (tmp_path / "problem.pddl").read_text()


def test_a_lid_that_came_off_stays_off_and_can_be_put_back(tmp_path):
    project = load(tmp_path, ("limit: 0.2}", "limit: 0.2, lets_go_at: 0.15}\n    movable: true\n    travel: 0.5"))
    assert project.state.placements["chest"].joint == pytest.approx(0.1)
    off = save_project(project, project.state.attached("chest", "table"), [])
    assert off.state.placements["chest"].joint is None
    assert save_project(off, project.state, []).state.placements["chest"].joint == pytest.approx(0.1)


@pytest.mark.parametrize("file", ["project.yaml", "problem.pddl", "robot.urdf"])
def test_nothing_is_saved_once_a_file_has_changed_on_disk(tmp_path, file):
    project = load(tmp_path)
    (tmp_path / file).write_text((tmp_path / file).read_text() + "\n")
    before = contents(tmp_path)
    [found] = errors(save_project, project, moved(project), [Fact("clean", ("table",))])
    assert found.file.endswith(file) and "changed since it was loaded" in found.message
    assert contents(tmp_path) == before


def test_a_mesh_that_was_exported_again_is_not_replaced_by_the_old_one(tmp_path):
    triangle = "v 0 0 0\nv {0} 0 0\nv 0 {0} 0\nf 1 2 3\n"
    (tmp_path / "chest.obj").write_text(triangle.format(0.1))
    project = load(tmp_path, ("{box: [0.2, 0.2, 0.1]}", "{mesh: chest.obj}"))
    (tmp_path / "chest.obj").write_text(triangle.format(0.2))
    before = contents(tmp_path)
    assert errors(save_project, project, moved(project), [])[0].file.endswith("chest.obj")
    assert errors(add_skill, project, replace(project.skills["pick"], lift=0.1))[0].file.endswith("chest.obj")
    assert contents(tmp_path) == before


def test_a_change_that_would_not_load_writes_nothing(tmp_path):
    project = load(tmp_path)
    before = contents(tmp_path)
    found = errors(save_project, project, without(project.state, "table"), [])
    assert "nothing was saved" in found[0].message and all("table" in other.message for other in found[1:])
    assert contents(tmp_path) == before


def test_a_failure_at_the_second_file_restores_the_first(tmp_path, monkeypatch):
    project, replace_file = load(tmp_path), Path.replace
    before = contents(tmp_path)

    def full_disk(path, target):
        if path.name == "problem.pddl":
            raise OSError(28, "No space left on device")
        return replace_file(path, target)

    monkeypatch.setattr(Path, "replace", full_disk)
    assert "No space" in errors(save_project, project, moved(project), [Fact("clean", ("table",))])[0].message
    assert contents(tmp_path) == before


def test_an_example_is_not_saved_in_place():
    project = load_project(next(iter(bundled_projects())))
    assert "tasp new" in errors(save_project, project, project.state, [])[0].message


def test_a_taught_skill_with_a_long_path_goes_into_a_table(tmp_path):
    project = load(tmp_path)
    path = [Waypoint(i / 10, pose((i / 100, 0, 0), (0.1, 0.2, i / 50)), force=(0, 0, -5.0)) for i in range(60)]
    path[-1] = replace(path[-1], force=None, release="?i", onto="?s")
    policy = Policy(PolicyKind.FORCE, options={"gain": 2, "label": "7", "steps": [0.5, True]})
    skill = replace(project.skills["wipe"], name="polish", path=tuple(path), policy=policy)
    action = "(:action polish :parameters (?i - item ?s - support)\n  :effect (clean ?s)) ; taught"
    read = add_skill(project, skill, action).skills["polish"]
    assert len(list(tmp_path.glob("polish-*.csv"))) == 1 and read.policy == policy
    for first, second in zip(read.path, path, strict=True):
        assert first.start_tform_tool == pytest.approx(second.start_tform_tool, abs=1e-5)
        assert (first.force, first.release, first.onto) == (second.force, second.release, second.onto)


def test_a_skill_without_an_action_leaves_nothing_behind(tmp_path):
    project = load(tmp_path)
    before = contents(tmp_path)
    skill = replace(project.skills["wipe"], name="polish", path=tuple(Waypoint(float(i)) for i in range(50)))
    assert "no action 'polish'" in errors(add_skill, project, skill)[1].message
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "part", ["../common.urdf", "./../common.urdf", r"..\common.urdf", "own.urdf, packages: {a: ..}"]
)
def test_a_copy_still_finds_files_outside_the_project(tmp_path, part):
    (tmp_path / "common.urdf").write_text(URDF)
    (tmp_path / "palm.obj").write_text("v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n")
    source = write_project(tmp_path / "first", ("robot.urdf", part))
    (source / "own.urdf").write_text(URDF.replace('sphere radius="0.03"', 'mesh filename="package://a/palm.obj"'))
    assert check_file(copy_project(source, tmp_path / "deep" / "er" / "second")) == ()


def test_a_copy_takes_what_links_lead_to_and_skips_an_editors_lock(tmp_path):
    source = write_project(tmp_path / "first")
    (source / "robot.urdf").rename(tmp_path / "common.urdf")
    (source / "robot.urdf").symlink_to("../common.urdf")
    (source / ".#project.yaml").symlink_to("someone@somewhere.1234")
    assert contents(copy_project(source, tmp_path / "deep" / "second")).keys() == FILES.keys()


def test_a_copy_overwrites_nothing(tmp_path):
    source = write_project(tmp_path / "first")
    assert "already exists" in errors(copy_project, source, write_project(tmp_path / "second"))[0].message
    assert "inside" in errors(copy_project, source, source / "inner")[0].message


LAYOUTS = """\
# top
a: &a {x: &x [1, 2, 3], y: 2}  # anchored
b:  # c5
  <<: *a
  y: 3
  empty:
c: *a
d:
- k: 1  # c6
  l: *x
- {<<: *a, z: "quoted # text"}
e: &e
  text: |
    two # no comment
    lines

  list:  # c1
  # c2
  - 1  # c3
  - 2
f: {<<: [*e, *a],  # c4
    g: {}}
h:
"""


@pytest.mark.parametrize("seed", range(150))
def test_edits_to_any_layout_read_back_in_another_parser(seed):
    rng, root = random.Random(seed), parse_yaml(LAYOUTS, "file", Report())
    wanted, expected = unshared(root.data), unshared(YAML(typ="safe").load(LAYOUTS))
    removed = False
    for _ in range(rng.randint(1, 3)):
        ours, theirs = wanted, expected
        while True:
            key = rng.choice([*ours, "new"] if isinstance(ours, dict) else range(len(ours)))
            if key == "new" or not isinstance(ours[key], dict | list) or not ours[key] or rng.random() < 0.3:
                break
            ours, theirs = ours[key], theirs[key]
        if key != "new" and rng.random() < 0.35:
            del ours[key], theirs[key]
            removed = True
        else:
            removed |= key != "new" and isinstance(ours[key], dict)
            value = rng.choice([0.25, "?x", "true", [4, 5], {"p": {"q": [{"r": 1}]}}])
            ours[key], theirs[key] = unshared(value), unshared(value)
    text = edited(LAYOUTS, root, wanted, "file")
    assert YAML(typ="safe").load(text) == expected
    assert text.startswith("# top")
    assert removed or sorted(re.findall(r"# c\d", text)) == sorted(re.findall(r"# c\d", LAYOUTS))


def test_removing_an_object_keeps_those_that_borrowed_its_settings(tmp_path):
    crates = "scene:\n  a: &crate\n    shapes: [{sphere: 0.1}]\n  b: {<<: *crate, xyz: [0, 0, 1]}\n  c: *crate\n"
    project = load(tmp_path, ("scene:\n", crates))
    saved = save_project(project, without(project.state, "a"), [])
    assert [saved.scene[name].geoms[0].shape.radius for name in "bc"] == [0.1, 0.1] and "a" not in saved.scene
