import math

import mujoco
import numpy as np
import pytest
import trimesh

from planner.formats import limits
from planner.formats.check import check_file
from planner.formats.project.folders import RESOURCES
from planner.formats.urdf import read_robot
from planner.model.pose import from_quat_xyzw
from planner.model.robot import JointKind, Mimic
from tests.formats.samples import URDF, errors, line_of

SPHERE = '<sphere radius="0.03"/>'
XACRO = """\
<robot name="stack" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="rise" default="0.1"/>
  <xacro:include filename="$(find parts)/ball.xacro"/>
  <xacro:ball name="a"/><xacro:ball name="b"/>
  <joint name="j" type="fixed"><parent link="a"/><child link="b"/><origin xyz="0 0 ${2 * $(arg rise)}"/></joint>
</robot>
"""
BALL = f"""\
<robot xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:macro name="ball" params="name">
  <link name="${{name}}"><collision><geometry>{SPHERE}</geometry></collision></link>
</xacro:macro></robot>
"""


def written(path, text=URDF, *changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def changed(folder, *changes):
    return written(folder / "robot.urdf", URDF, *changes)


def cube(path):
    written(path, trimesh.creation.box((0.1,) * 3).export(file_type="stl"))


@pytest.mark.parametrize("file", sorted((RESOURCES / "robots").glob("*.urdf")), ids=lambda file: file.name)
def test_link_poses_match_mujocos_reading_of_the_same_file(file):
    robot, spec = read_robot(file), mujoco.MjSpec.from_file(str(file))
    spec.compiler.fusestatic = False
    model = spec.compile()
    data, q = mujoco.MjData(model), np.random.default_rng(0).uniform(-1, 1, len(robot.variables))
    for joint in robot.joints:
        if joint.kind is not JointKind.FIXED:
            drive = joint.mimic or Mimic(joint.name)
            data.joint(joint.name).qpos = drive.multiplier * q[robot.variable_index[drive.joint]] + drive.offset
    mujoco.mj_kinematics(model, data)
    for link, ours in zip(robot.links, robot.link_poses(q), strict=True):
        body = data.body(link.name)
        assert ours == pytest.approx(from_quat_xyzw(body.xpos, np.roll(body.xquat, -1)), abs=1e-9)
    assert check_file(file) == ()


def test_colours_come_from_named_materials_and_inertia_is_turned_into_the_links_axes(tmp_path):
    inertial = (
        f'<inertial><origin rpy="0 0 {math.pi / 2}"/><mass value="2"/><inertia ixx="1" iyy="2" izz="3"/></inertial>'
    )
    upper = read_robot(changed(tmp_path, ('<link name="upper">', f'<link name="upper">{inertial}'))).links[1]
    assert upper.visuals[0].colour == (0, 0, 1, 1)
    assert upper.inertia.matrix == pytest.approx(np.diag([2, 1, 3]))


def test_a_mimic_of_a_mimic_follows_the_variable(tmp_path):
    second = '<joint name="flange" type="revolute"><mimic joint="follow" multiplier="3" offset="0.5"/>'
    file = changed(tmp_path, ('"-1"', '"-2" offset="0.25"'), ('<joint name="flange" type="fixed">', second))
    assert read_robot(file).joints[-1].mimic == Mimic("grip", -6, 1.25)


@pytest.mark.parametrize(
    "change",
    [[('"revolute"', '"continuous"'), ('lower="-3" upper="3" ', "")], [('"-3" upper="3"', '"-1e16" upper="1e16"')]],
)
def test_a_joint_with_no_real_range_is_free_to_turn(tmp_path, change):
    swing = read_robot(changed(tmp_path, *change)).variables[0]
    assert (swing.kind, swing.lower, swing.upper, swing.velocity) == (JointKind.CONTINUOUS, -math.inf, math.inf, 1)


def test_lesser_faults_load_with_a_warning_each(tmp_path):
    file = changed(
        tmp_path,
        ('velocity="1"', 'velocity="0" gear_velocity="8"'),
        ('lower="0" upper="0.5"', 'lower="0" upper="0"'),
        (f"<collision><geometry>{SPHERE}</geometry></collision>", ""),
        ('<cylinder radius="0.04" length="0.4"/>', '<mesh filename="gone.dae"/>'),
        ("</robot>", "<gazebo><sensor:camera/></gazebo><transmission><joint name='swing'/></transmission></robot>"),
    )
    pairs = '<disable_collisions link1="foot" link2="palm"/>\n<disable_collisions link1="foot" link2="camera"/>'
    srdf = written(tmp_path / "robot.srdf", f"<robot>{pairs}</robot>")
    assert read_robot(file, srdf).ignored_pairs == {frozenset({"foot", "palm"})}
    found = check_file(file)
    assert all(one.warning for one in found)
    expected = ["no link 'camera'", "not drawn", "'palm' has no <collision>", "no speed limit", "cannot move"]
    assert all(text in one.message for text, one in zip(expected, found, strict=True))


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('<origin xyz="0 0 0.3"/>', '<origin xzy="0 0 0.3"/>', "did you mean 'xyz'"),
        ('<origin xyz="0 0 0.3"/>', '<orgin xyz="0 0 0.3"/>', "did you mean 'origin'"),
        ('<link name="palm">', '<link name="palm"><origin xyz="0 0 1"/>', "<origin> is skipped here"),
        ('multiplier="-1"', 'multiplyer="-1"', "did you mean 'multiplier'"),
        (SPHERE, f'{SPHERE}</geometry><geometry><box size="1 1 1"/>', "second <geometry>"),
        ('lower="-3" upper="3"', 'lower="-170" upper="170"', "radians"),
    ],
)
def test_a_slip_that_changes_the_robot_gets_a_warning(tmp_path, old, new, message):
    [found] = check_file(changed(tmp_path, (old, new)))
    assert found.warning and message in found.message and new in line_of(found)


def test_an_srdf_may_disable_a_link_against_all_but_some(tmp_path):
    rules = '<disable_default_collisions link="tip"/><enable_collisions link1="foot" link2="tip"/>'
    pairs = read_robot(changed(tmp_path), written(tmp_path / "r.srdf", f"<robot>{rules}</robot>")).ignored_pairs
    assert pairs == {frozenset({"tip", other}) for other in ("upper", "palm", "finger", "thumb")}


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"revolute"', '"revolut"', "did you mean 'revolute'"),
        ('"revolute"', '"floating"', "'base'"),
        ('<child link="upper"/>', '<child link="uper"/>', "did you mean 'upper'"),
        ('xyz="0 0 0.3"', 'xyz="0, 0, 0.3"', "3 numbers with spaces"),
        ('xyz="0 0 0.3"', 'xyz="0 0 nan"', "3 numbers"),
        ('xyz="0 0 0.3"', 'quat_xyzw="0 0 0 1"', "rpy"),
        ('xyz="0 0 1"', 'xyz="0 0 0"', "no length"),
        ('lower="-3" upper="3"', 'lower="3" upper="-3"', "above its upper"),
        ('lower="-3" upper="3" velocity="1"', 'velocity="2"', "or make it continuous"),
        ('<mimic joint="grip"', '<mimic joint="left_grip"', "did you mean 'grip'"),
        ('<mimic joint="grip"', '<mimic joint="follow"', "cycle"),
        ('<link name="tip"/>', '<link name="tip"/><link name="loose"/>', "no joint connects"),
        ('<link name="tip"/>', '<link name="tip"/><link name="foot"/>', "already defined, on line 3"),
        ('<child link="tip"/>', '<child link="upper"/>', "child of both"),
        ('<parent link="palm"/><child link="tip"/>', '<parent link="tip"/><child link="tip"/>', "cycle"),
        (SPHERE, '<cone radius="1"/>', "no shape"),
        (SPHERE, '<sphere radius="-1"/>', "negative"),
        (SPHERE, '<mesh filename="https://example.org/a.stl"/>', "not fetched"),
        (SPHERE, "<sphere radius=1/>", "not valid XML"),
        ("<robot ", '<!DOCTYPE r [<!ENTITY a "b">]><robot ', "entities"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, message):
    [found] = errors(read_robot, changed(tmp_path, (old, new)))
    assert message in found.message and new in line_of(found)


@pytest.mark.parametrize(
    "mesh, manifest",
    [
        ("src/arm/meshes", ""),
        ("src/hand/meshes", ""),
        ("src/hand-main/meshes", "src/hand-main"),
        ("src/grippers/hand/meshes", "src/grippers/hand"),
        ("install/share/hand/meshes", ""),
    ],
)
def test_package_paths_are_found_from_any_working_folder(tmp_path, monkeypatch, mesh, manifest):
    cube(tmp_path / mesh / "palm.stl")
    written(tmp_path / "src/arm/package.xml", "<package><name>arm</name></package>")
    if manifest:
        written(tmp_path / manifest / "package.xml", "<package><name>hand</name></package>")
    package = "arm" if "/arm/" in mesh else "hand"
    changed(tmp_path / "src/arm/urdf", (SPHERE, f'<mesh filename="package://{package}/meshes/palm.stl"/>'))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    monkeypatch.chdir(tmp_path / "src/arm/urdf")
    assert np.ptp(read_robot("robot.urdf").links[2].collisions[0].corners, axis=0) == pytest.approx([0.1] * 3)


def test_a_missing_collision_mesh_is_an_error_that_lists_the_paths_tried(tmp_path):
    cube(tmp_path / "hand/palm.STL")
    [found] = errors(read_robot, changed(tmp_path / "arm", (SPHERE, '<mesh filename="package://hand/palm.stl"/>')))
    assert f"{tmp_path}/hand/palm.stl" in found.message and "spelled 'palm.STL'" in found.message


def test_xacro_is_expanded_only_when_trusted(tmp_path):
    written(tmp_path / "parts/ball.xacro", BALL)
    file = written(tmp_path / "stack/stack.urdf", XACRO)
    assert "--trust" in errors(read_robot, file)[0].message
    assert (
        "xacro 'my arm.urdf' -o 'my arm.expanded.urdf'"
        in errors(read_robot, written(tmp_path / "my arm.urdf", XACRO))[0].message
    )
    assert read_robot(file, trusted=True).joints[0].parent_tform_joint[2, 3] == pytest.approx(0.2)


@pytest.mark.parametrize(
    "text, message",
    [
        (XACRO.replace("arg rise", "arg lift"), "args: {NAME: VALUE}"),
        (XACRO.replace("find parts", "find others"), "packages: {others: FOLDER}"),
        (BALL, "only defines macros"),
        (BALL.replace("</xacro:macro>", '<xacro:ball name="a"/></xacro:macro><xacro:ball name="a"/>'), "recursion"),
    ],
    ids=["argument", "package", "macros", "endless"],
)
def test_a_xacro_fault_is_explained(tmp_path, text, message):
    written(tmp_path / "parts/ball.xacro", BALL)
    [found] = check_file(written(tmp_path / "stack.xacro", text), trusted=True)
    assert message in found.message


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('<child link="b"/>', '<child link="c"/>', "names the child link 'c'"),
        ('<xacro:ball name="b"/>', '<xacro:bal name="b"/>', "unknown macro"),
        ("2 * $(arg rise)", "2 * rise", "'rise' is not defined"),
        ("ball.xacro", "bal.xacro", "No such file"),
        ('<xacro:ball name="b"/>', '<xacro:ball name="b"/><link name="a"/>', "on line 2 of "),
        ('radius="0.03"', 'radius="${-1}"', "negative"),
        ('radius="0.03"', 'radius="${size}"', "'size' is not defined"),
        ('radius="0.03"', "radius=1", "not valid XML"),
        ("</xacro:macro>", '<link name="tip"/></xacro:macro>', "used twice"),
    ],
)
def test_a_fault_in_xacro_has_the_file_and_line_where_it_was_written(tmp_path, old, new, message):
    written(tmp_path / "parts/ball.xacro", BALL.replace(old, new))
    found = errors(lambda: read_robot(written(tmp_path / "stack.xacro", XACRO.replace(old, new)), trusted=True))[0]
    assert message in found.message and new in line_of(found)


def test_a_long_chain_is_read_and_a_longer_one_refused(tmp_path):
    def chain(count):
        joint = '<joint name="j{0}" type="fixed"><parent link="l{0}"/><child link="l{1}"/></joint>'
        body = "".join(f'<link name="l{i + 1}"/>{joint.format(i, i + 1)}' for i in range(count - 1))
        return written(tmp_path / "chain.urdf", f'<robot name="chain"><link name="l0"/>{body}</robot>')

    assert len(read_robot(chain(limits.LINKS)).links) == limits.LINKS
    assert "the limit is" in errors(read_robot, chain(limits.LINKS + 1))[0].message
    assert "nested" in errors(read_robot, written(tmp_path / "deep.urdf", "<robot>" * 100_000))[0].message
