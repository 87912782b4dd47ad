import json
import math
import re
import subprocess
import sys
from itertools import permutations

import jsonschema
import numpy as np
import pytest
from ruamel.yaml import YAML

from planner.formats import limits
from planner.formats.project import bundled_projects, find_project, is_bundled, load_project
from planner.formats.project.folders import RESOURCES, SCHEMA_FILE
from planner.formats.project.schema import schema_text
from planner.formats.save import save_project
from planner.model.observers import FromFunction, FromOperator
from planner.model.pose import pose
from tests.formats.samples import FILES, PROJECT, URDF, errors, line_of, load, write_project

PART = "    - {urdf: robot.urdf}\n"
BASE = "  base: {height: 0.3, start: [1, 2, 1.5], bounds: {x: [-3, 3], y: [0, 4]}}\n  arms:"


@pytest.mark.parametrize("name", bundled_projects())
def test_each_example_loads_cleanly_and_fits_the_schema(name):
    project = load_project(name)
    assert project.warnings == () and is_bundled(project.folder)
    assert project.skills.keys() == project.domain.actions.keys()
    jsonschema.validate(YAML(typ="safe").load(project.folder / "project.yaml"), json.loads(schema_text()))


def test_the_schema_is_current_and_catches_a_wrong_key():
    stored = (RESOURCES / SCHEMA_FILE).read_text()
    keys = [set(re.findall(r'"(\w+)": {', text)) for text in (stored, schema_text())]
    assert keys[0] == keys[1], "run: python -m planner.formats.project.schema"
    data = YAML(typ="safe").load(next(iter(bundled_projects().values())) / "project.yaml")
    next(iter(data["scene"].values()))["movabel"] = True
    assert not jsonschema.Draft202012Validator(json.loads(stored)).is_valid(data)


def test_loading_the_examples_imports_no_heavy_library():
    program = (
        "import sys; from planner.formats.project import *; [load_project(name) for name in bundled_projects()];"
        "print(*{'trimesh', 'scipy', 'numba', 'PIL', 'xacro', 'ompl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=RESOURCES.parent).strip() == b""


def test_a_project_is_found_by_its_folder_or_its_file(tmp_path):
    assert "no project.yaml" in errors(find_project, tmp_path)[0].message
    assert find_project(write_project(tmp_path) / "project.yaml") == tmp_path and not is_bundled(tmp_path)
    name = next(iter(bundled_projects()))
    assert f"did you mean {name!r}" in errors(find_project, name[:-1])[0].message


def test_the_sample_means_what_it_says(tmp_path):
    project = load(tmp_path)
    assert project.warnings == () and {file.name for file in project.files} == FILES.keys()
    assert project.robot.arms["arm"].joints == ("swing", "reach") and project.skills["pick"].arm == "arm"
    assert project.state.q == pytest.approx([0, 0.1, 0.04])
    assert project.state.pose("cup/rim") == pytest.approx(pose((0.6, 0.2, 0.1)))
    assert set(map(str, project.spatial_facts(project.state))) == {"(empty)", "(on cup table)"}
    assert project.scene["table"].surface.size == pytest.approx((0.6, 0.8))
    assert project.scene["chest"].joint.axis == (1, 0, 0)
    assert project.scene["cup"].grasps and not project.scene["chest"].grasps
    assert project.observers == {"clean": FromOperator()}


@pytest.mark.parametrize(
    "turn", [f"rpy: [0, 0, {math.pi / 2}]", "quat_xyzw: [0, 0, .707, .707]", "quat_wxyz: [.707, 0, 0, .707]"]
)
def test_a_quarter_turn_is_the_same_in_each_spelling(tmp_path, turn):
    project = load(tmp_path, ("    surface:", f"    {turn}\n    surface:"))
    assert project.state.pose("cup") == pytest.approx(pose((0.3, 0.1, 0.05), (0, 0, math.pi / 2)))


def test_a_base_carries_the_robot(tmp_path):
    project = load(tmp_path, ("  arms:", BASE))
    robot = project.robot
    assert robot.links[0].name == "world" and robot.arms["arm"].joints == ("swing", "reach")
    assert robot.link_poses(project.state.q)[robot.link_index[robot.base.link]] == pytest.approx(
        pose((1, 2, 0.3), (0, 0, 1.5))
    )
    assert (robot.variables[1].lower, robot.variables[1].upper, robot.variables[2].upper) == (0, 4, math.inf)


def test_a_part_mounts_on_a_link_of_another_and_their_srdfs_join(tmp_path):
    (tmp_path / "r.srdf").write_text('<robot><disable_collisions link1="foot" link2="palm"/></robot>')
    parts = "    - {urdf: robot.urdf, srdf: r.srdf}\n    - {urdf: robot.urdf, srdf: r.srdf, prefix: b_, parent: tip, xyz: [0, 0, 0.1]}\n"  # noqa: E501
    project = load(tmp_path, (PART, parts))
    robot = project.robot
    mounted = robot.link_poses(project.state.q)[robot.link_index["b_foot"]]
    assert mounted == pytest.approx(project.state.pose("arm") @ pose((0, 0, 0.1)))
    assert robot.joints[-2].mimic.joint == "b_grip"
    assert {frozenset({"b_foot", "b_palm"}), frozenset({"palm", "b_foot"})} <= robot.ignored_pairs
    assert frozenset({"foot", "b_palm"}) not in robot.ignored_pairs


def test_a_urdf_may_have_its_own_world_link(tmp_path):
    bolt = '<link name="world"/><joint name="bolt" type="fixed"><parent link="world"/><child link="foot"/></joint>'
    assert load(tmp_path, ("</robot>", f"{bolt}</robot>")).state.pose("arm") == pytest.approx(
        load(tmp_path).state.pose("arm")
    )


def test_an_arms_speeds_stand_in_for_the_urdfs(tmp_path):
    unlimited = ('velocity="1" ', "")
    assert "no speed limit" in load(tmp_path, unlimited).warnings[0].message
    project = load(tmp_path, unlimited, ("tool: tip", "tool: tip\n      speeds: [2, 3]"))
    assert project.warnings == () and [joint.velocity for joint in project.robot.variables] == [2, 3, 0.1]


def test_xacro_gets_its_arguments_and_packages_in_a_trusted_project(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    xacro = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"'
    (tmp_path / "elsewhere/all.xacro").write_text(URDF.replace("<robot", xacro).replace("0 0 0.3", "0 0 $(arg rise)"))
    (tmp_path / "r.xacro").write_text(f'{xacro}><xacro:include filename="$(find lab)/all.xacro"/></robot>')
    write_project(tmp_path, ("robot.urdf", "r.xacro, args: {rise: 1.5}, packages: {lab: elsewhere}"))
    assert "trust" in errors(load_project, tmp_path)[0].message
    project = load_project(tmp_path, trusted=True)
    assert project.state.pose("arm")[2, 3] == pytest.approx(1.42) and tmp_path / "elsewhere/all.xacro" in project.files


def test_loading_runs_none_of_the_projects_code(tmp_path):
    (tmp_path / "lab.py").write_text("raise SystemExit('this ran')")
    write_project(tmp_path, ("skills:", "observers: {clean: lab.py:look}\nskills:"))
    assert load_project(tmp_path, trusted=True).observers["clean"] == FromFunction("lab.py:look")


@pytest.mark.parametrize("folder", ["lab/", "lab\\", "~/lab/"])
def test_code_and_policy_files_are_where_the_check_found_them(tmp_path, monkeypatch, folder):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "lab").mkdir()
    for name in ("own.py", "wipe.onnx"):
        (tmp_path / "lab" / name).touch()
    project = load(
        tmp_path,
        ("robot.urdf", f"robot.urdf, packages: {{lab: '{folder}'}}"),
        ("skills:", f"observers: {{clean: {folder}own.py:look}}\nskills:"),
        ("start: grasps", f"start: {{sampler: {folder}own.py:sample}}"),
        ("policy: playback", f"policy: {{kind: learned, source: {folder}wipe.onnx}}"),
    )
    for user in (project.observers["clean"], project.skills["pick"].start, project.skills["wipe"].policy):
        assert (project.folder / user.source.partition(":")[0]).is_file()


@pytest.mark.parametrize("name", ["no", "on", "007", "1e3", "true", "Tasse-à-thé", "CUP"])
def test_any_word_is_a_name_and_case_does_not_matter(tmp_path, name):
    project = load(tmp_path, ("  cup:", f"  {name}:"), ("cup - item", f"{name.upper()} - ITEM"), ("?i/rim", "?I/Rim"))
    assert f"(on {name.lower()} table)" in map(str, project.spatial_facts(project.state))


@pytest.mark.parametrize("spellings", list(permutations(["th\u00e9", "THE\u0301"])))
def test_an_accent_matches_in_either_form_and_is_saved_as_it_was_typed(tmp_path, spellings):
    in_scene, in_problem = spellings
    project = load(tmp_path, ("  cup:", f"  {in_scene}:"), ("cup - item", f"{in_problem} - item"))
    assert "(on th\u00e9 table)" in map(str, project.spatial_facts(project.state))
    saved = save_project(project, project.state.moved("th\u00e9", pose((0.5, 0.1, 0.05))), [])
    assert saved.state.pose("th\u00e9")[:3, 3] == pytest.approx([0.5, 0.1, 0.05])
    assert f"  {in_scene}:" in (tmp_path / "project.yaml").read_text()
    assert f"{in_problem} - item" in (tmp_path / "problem.pddl").read_text()


def test_files_from_windows_read_the_same(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(("\ufeff" + text.replace("\n", "\r\n").replace("0.08\r", "8e-2\r")).encode())
    assert load_project(tmp_path).skills["pick"].approach == 0.08


def test_free_settings_keep_their_types(tmp_path):
    settings = 'drivers: {mine: {rate: 1e-3, port: 7, name: "7", mode: no, safe: true, host: 10.0.0.1}}\nskills:'
    read = load(tmp_path, ("skills:", settings)).drivers["mine"]
    assert json.dumps(read) == '{"rate": 0.001, "port": 7, "name": "7", "mode": "no", "safe": true, "host": "10.0.0.1"}'


def test_an_init_that_contradicts_the_scene_is_a_warning(tmp_path):
    [found] = load(tmp_path, ("(:init)", "(:init (on cup table)\n(holding cup))")).warnings
    assert line_of(found).startswith("(holding cup)")


DUST = "{object: table, size: [1, 1]}"
MANY = " ".join(f"?x{i}" for i in range(7))
FAULTS = [
    ("version: 1", "version: 2", "reads version 1"),
    ("predicates:", "marign: 0.1\npredicates:", "did you mean 'margin'"),
    ("predicates:", "motion_planner: ompl:RRTConect\npredicates:", "did you mean 'ompl:RRTConnect'"),
    ("predicates:", "touch: [[table, fot]]\npredicates:", "did you mean 'foot'"),
    ("movable: true", "movabel: true", "did you mean 'movable'"),
    ("movable: true", "mass: -1", "greater than 0"),
    ("    surface: top", "\tsurface: top", "tab"),
    ("surface: top", "surface: tpo", "known words: top"),
    ("surface: top", "xyz: [1, 1, 1]", "already on line 13"),
    ("surface: top", "rpy: [0, 0, 0, 1]", "quat_xyzw or quat_wxyz"),
    ("surface: top", "rpy: [0, 0, -90]", "-90 is more than a full turn"),
    ("yaw: [-1, 1]", "yaw: [-10, 10]", "angles are in radians"),
    ("  cup:", "  cup:\n    max_tilt: 5", "angles are in radians"),
    ("movable: true", "grasps: [{kind: side, pitch: 30}]\n    movable: true", "angles are in radians"),
    ("surface: top", "quat: [0, 0, 0, 1]", "quat_xyzw or quat_wxyz"),
    ("surface: top", "quat_xyzw: [0, 0, 90, 1]", "length 1"),
    ("surface: top", "surface: !!python/name:os.system", "tag"),
    ("surface: top", "surface: *flat", "&flat"),
    ("[0.5, 0, 0]", "[0,5, 0, 0]", "takes 3 values"),
    ("[0.5, 0, 0]", "[0.5, 0]", "too few"),
    ("[0.5, 0, 0]", "[50cm, 0, 0]", "expected a number, not '50cm'"),
    ("[0.5, 0, 0]", "[.inf, 0, 0]", "expected a number"),
    ("limit: 0.2", "limit: 1,2", "decimal point"),
    (
        '- {box: [0.6, 0.8, 0.04], xyz: [0, 0, -0.02], colour: "#c9ab82"}',
        "- colour: #c9ab82\n        sphere: 1",
        "quotes",
    ),
    ("{box: [0.2, 0.2, 0.1]}", "{box: [1, 1, 1], sphere: 1}", "exactly one of"),
    ("{box: [0.2, 0.2, 0.1]}", "{mesh: chest.stl}", "no file"),
    ("parent: table", "parent: tabel", "did you mean 'table'"),
    ("parent: table", "parent: cup", "cycle"),
    ("xyz: [-0.5, 0, 0.1]", "parent: arm", "movable"),
    ("predicates:", "  Cup: {}\npredicates:", "clashes with 'cup'"),
    ("predicates:", "  palm: {}\npredicates:", "already a link"),
    ("predicates:", "  hand: {}\npredicates:", "meaning of its own"),
    ("predicates:", "  tea cup: {}\npredicates:", "cannot be a name"),
    ("robot.urdf", "robo.urdf", "did you mean 'robot.urdf'"),
    ("robot.urdf", "bundled:iiwa.urdf", "did you mean 'iiwa7.urdf'"),
    ("  arms:", "    - {urdf: ./robot.urdf}\n  arms:", "'prefix'"),
    ("tool: tip", "tool: top", "did you mean 'tip'"),
    ("home: [0, 0.1]", "home: [90, 0.1]", "radians"),
    ("home: [0, 0.1]", "home: [0]", "for 2 joints"),
    ("home: [0, 0.1]", "joints: [reach, swing]", "in this order"),
    ("joint: grip", "joint: follow", "only mimics 'grip'"),
    ("  arms:", "  start: {swng: 1}\n  arms:", "did you mean 'swing'"),
    ("empty: empty", "empty: holding", "takes (arm object) or (object)"),
    ("holding: holding", "holding: empty", "no arm 'cup'"),
    ("{travelled: {at_least: 0.9}}", "near", "no 'base'"),
    ("skills:", "observers: {clean: drivr}\nskills:", "expected driver"),
    ("skills:", "observers: {clean: lab.py:look}\nskills:", "no file"),
    ("skills:", "observers: {clean: lab.py}\nskills:", "lab.py:FUNCTION"),
    ("skills:", "observers: {empty: driver}\nskills:", "already under 'predicates'"),
    ("skills:", f"simulation: {{quantities: {{dust: {DUST}, Dust: {DUST}}}}}\nskills:", "clashes with 'dust'"),
    (
        "skills:",
        "simulation: {facts: {(clean table): {locks: chest}, (CLEAN table): {unlocks: chest}}}\nskills:",
        "another spelling",
    ),
    ("frame: ?i", "frame: ?x", "known parameters: ?i, ?s"),
    ("?i/rim", "?i/brim", "may be 'cup', but 'cup' has no frame 'brim'"),
    ("{take: ?i}", "{take: ?s}", "cannot be moved"),
    ("approach: 0.08", "arm: left", "known arms: arm"),
    ("approach: 0.08", "moves: chest", "'travel'"),
    ("approach: 0.08", "stance: {x: [0, 1]}", "no 'base'"),
    ("yaw: [-1, 1]", "yaw: [1, -1]", "[lowest, highest]"),
    ("time: 1.5", "time: 0", "later than"),
    ("time: 1.5", "time: 1.5, travel: 1", "every waypoint"),
    ("time: 1.5", "time: 1.5, force: [0, 0, 99]", "force_limit"),
    ("path: [{take: ?i}]", r'path: "~a\0.csv"', "one line of text"),
    ("policy: playback", "policy: force", "needs a 'force'"),
    ("policy: playback", "policy: learned", "needs a source"),
    ("policy: playback", "policy: {kind: learned, source: wipe.onnx}", "no file"),
    ("(:goal (clean table))", f"(:goal (forall ({MANY}) (not (exists ({MANY}) (empty)))))", "4,782,969 instances"),
    (
        "wipe\n    :parameters (?i - item ?s - support)\n    :precondition (holding ?i)",
        f"wipe :parameters (?i - item ?s - support) :precondition (forall ({MANY}) (exists ({MANY}) (empty)))",
        "instances of",
    ),
    ("  (:action wipe", "  (:action rest :effect (empty))\n  (:action wipe", "'rest' has no skill"),
]


@pytest.mark.parametrize("old, new, message", FAULTS, ids=[new for _, new, _ in FAULTS])
def test_a_fault_gives_one_message_with_its_line_and_cause(tmp_path, old, new, message):
    [found] = errors(load, tmp_path, (old, new))
    assert message in found.message and new.splitlines()[0] in line_of(found)


def test_faults_in_every_file_are_reported_at_once(tmp_path):
    faults = [("radius: 0.03", "radius: x"), ("?i/rim", "?j"), ("(:init)", "(:init (wet))"), ('"-3"', '"low"')]
    found = errors(load, tmp_path, *faults)
    assert len(found) == 4 and all(any(new in line_of(one) for one in found) for _, new in faults)


def test_a_pddl_object_that_the_scene_lacks_is_an_error_wherever_it_matters(tmp_path):
    found = errors(load, tmp_path, ("cup - item", "cup mug - item"))
    assert found and all("may be 'mug'" in one.message for one in found)


ALIASES = "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
CHAIN = "".join(f"  o{i}: {{parent: o{i + 1}}}\n" for i in range(limits.PARENTS + 1)) + f"  o{limits.PARENTS + 1}:\n"


@pytest.mark.parametrize(
    "old, new",
    [
        ("scene:\n", f"{ALIASES}scene:\n"),
        ("[0.5, 0, 0]", "[" * 100_000),
        ("surface: top", "decor:\n    " + "- " * 10_000),
        ("scene:\n", f"#{'.' * limits.TEXT_BYTES}\nscene:\n"),
        ("scene:\n", "scene:\n" + "".join(f"  o{i}:\n" for i in range(limits.OBJECTS))),
        ("scene:\n", f"scene:\n{CHAIN}"),
    ],
    ids=["aliases", "brackets", "lists", "bytes", "objects", "parents"],
)
def test_input_past_a_limit_is_refused(tmp_path, old, new):
    [found] = errors(load, tmp_path, (old, new))
    assert "limit" in found.message


def test_a_flood_of_errors_is_cut_short(tmp_path):
    found = errors(load, tmp_path, ("scene:\n", "scene:\n" + "".join(f"  o{i}: {{bad: 1}}\n" for i in range(500))))
    assert len(found) < limits.MESSAGES + 3 and "stopped" in found[-1].message


def test_objects_may_share_settings_by_alias(tmp_path):
    project = load(tmp_path, ("  cup:", "  cup: &cup"), ("  chest:", "  mug: {<<: *cup, xyz: [0, 0, 1]}\n  chest:"))
    assert np.array_equal(project.scene["mug"].bounds, project.scene["cup"].bounds)
    assert project.state.pose("mug")[:3, 3] == pytest.approx([0.5, 0, 1])


def test_text_that_is_not_utf8_is_named_with_its_line(tmp_path):
    (write_project(tmp_path) / "project.yaml").write_bytes(PROJECT.replace("window", "fenêtre").encode("cp1252"))
    [found] = errors(load_project, tmp_path)
    assert found.line == 11 and "UTF-8" in found.message


def test_the_manuals_project_loads(tmp_path):
    manual = (RESOURCES.parent / "docs/project-format.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(text)
    project = load_project(tmp_path)
    assert project.warnings == () and project.scene["cup"].grasps


def test_a_bad_driver_setting_is_placed_at_its_line_or_the_nearest_above():
    project = load_project("bimanual-spread")
    lines = (project.folder / "project.yaml").read_text().splitlines()
    for key, starts in (("arms.right", "right:"), ("arms.right.nonsense", "right:"), ("", "ros2:")):
        problem = project.bad_setting("ros2", key, "is wrong")
        assert lines[problem.line - 1].strip().startswith(starts)
        assert problem.line > lines.index("drivers:")
    assert project.bad_setting("sim", "seed", "is wrong").line == 0
