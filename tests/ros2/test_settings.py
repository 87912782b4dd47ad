"""Bad settings are refused before anything is connected, under their keys."""

import re
import sys
from dataclasses import replace

import pytest

from drivers import registry
from drivers.ros2.native import request_of
from drivers.ros2.settings import Settings, SkillSettings
from planner.model.diagnostics import InputError
from planner.model.skill import Policy, PolicyKind
from tests.drivers.bench import rig, with_skill
from tests.ros2.bench import arms, example

TWIST = {"action": "twist", "type": "lab_skills/action/Twist"}
GRIPPER = {"action": "hand", "type": "GripperCommand"}


def refusal(project, **settings):
    with pytest.raises(InputError) as raised:
        registry.create("ros2", project, settings)
    return str(raised.value)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"adress": "x"}, "adress: there is no such setting; known: arms, namespace,"),
        (
            {"arms": arms(wrench={"topic": "w", "link": "left_hand", "tara": 1})},
            "arms.left.wrench.tara: there is no such setting; known: topic,",
        ),
        ({"period": 1}, "period: input should be less than or equal to 0.1"),
        ({"stale_after": float("nan")}, "stale_after: "),
        ({"namespace": "cell"}, "namespace: give a ROS namespace"),
        ({"arms": {"left": arms()["left"]}}, "arms.right: every arm needs settings"),
        ({"arms": {**arms(), "third": arms()["left"]}}, "arms: the project has no arm 'third'; it has: left, right"),
        ({"arms": arms(joint_states="joint states")}, "arms.left.joint_states: give a ROS name"),
        ({"arms": arms(trajectory="shared")}, "arms: each arm needs a trajectory controller of its own"),
        ({"arms": arms(joints=["a"] * 7)}, "arms.left.joints: give 7 different names"),
        ({"arms": arms(impedance=True)}, "arms.left.impedance: leave this out"),
        ({"arms": arms(wrench=None, open_loop_stiffness=900)}, "arms.left.open_loop_stiffness: this needs `wrench`"),
        ({"arms": arms(wrench={"topic": "w", "link": "ee"})}, "arms.left.wrench.link: the project has no link 'ee'"),
        ({"arms": arms(gripper=None)}, "arms.left.gripper: the arm's gripper needs settings"),
        ({"arms": arms(gripper={**GRIPPER, "open": 0})}, "arms.left.gripper: give both `open` and `closed`"),
        ({"poses": {"jarr": "jar"}}, "poses: the project has no moving object 'jarr'"),
        ({"travels": {"jar": "jar"}}, "travels: the project has no jointed object 'jar'; it has: lid"),
        ({"frames": {"camera": "jar"}}, "frames: the project has no link or fixed frame 'jar'"),
        ({"facts": {"(on jar table)": "on"}}, "facts.(on jar table): the project has no observation predicate 'on'"),
        ({"facts": {"(covered)": "covered"}}, "facts.(covered): 'covered' takes 1 object, not 0"),
        ({"skills": {"x": {**TWIST, "service": "s"}}}, "skills.x: give either `action` or `service`"),
        ({"skills": {"x": {**TWIST, "type": "std_srvs/srv/Trigger"}}}, "skills.x.type: 'std_srvs/srv/Trigger' is not"),
        ({"skills": {"x": {**TWIST, "type": "lab/action/Pour"}}}, "skills.x.type: this ROS has no lab/action/Pour"),
    ],
)
def test_a_bad_setting_is_named(settings, words):
    stored = replace(example(), drivers={"ros2": {**example().drivers["ros2"], **settings}})
    assert re.search(rf"project.yaml:\d+: drivers.ros2.{re.escape(words)}", refusal(stored))
    assert f"ros2 settings: {words}" in refusal(example(), **settings), "the file is not blamed for the caller's"


def test_every_key_of_version_1_of_the_project_file_is_still_read():
    """Add to this sample, and never change it: labs have such files."""
    gripper = {**GRIPPER, "joint_states": "fingers", "joint": "knuckle", "open": 0, "closed": 0.8, "effort": 40}
    wrench = {"topic": "wrench", "link": "left_hand", "negate": True, "tare": 5}
    left = {"trajectory": "left", "joint_states": "joints", "joints": list("abcdefg"), "state": "state"}
    left |= {"open_loop_stiffness": 2000, "wrench": wrench, "gripper": gripper}
    right = {"trajectory": "right", "joint_states": "joints", "impedance": True, "gripper": GRIPPER}
    press = {"service": "press", "type": "std_srvs/srv/Trigger", "stop": "halt"}
    stored = {"arms": {"left": left, "right": right}, "skills": {"a": {**TWIST, "fields": {"seconds": 1}}, "b": press}}
    stored |= {"poses": {"jar": "jar"}, "travels": {"lid": "lid"}, "facts": {"(covered bread)": "covered"}}
    stored |= {"frames": {"map": "world"}, "namespace": "/cell", "domain_id": 61, "period": 0.04, "tracking": 0.2}
    stored |= {"stale_after": 0.2, "watchdog_after": 2, "forget_after": 2, "connect_within": 5}
    registry.create("ros2", replace(example(), drivers={"ros2": stored}))
    assert Settings.model_validate(stored).model_dump(mode="json", exclude_unset=True) == stored
    assert set(Settings.model_fields) == set(stored)


def test_no_robot_is_found_by_default():
    assert "drivers.ros2.arms: this is required, and has no default" in refusal(rig())


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"angle": 1}, "Twist_Goal has no field 'angle'; it has: arm, thing, radians, seconds"),
        ({"radians": "far"}, "the field 'radians' is a double, which 'far' is not"),
        ({"thing": 3}, "the field 'thing' is a string, which 3 is not"),
        ({"thing": ["a"]}, "the field 'thing' is a string, which ['a'] is not"),
        ({"thing": "?j"}, "there is no parameter ?j; there are: ?i"),
    ],
)
def test_a_native_skills_fields_are_checked_against_its_type(fields, words):
    project = with_skill(policy=Policy(PolicyKind.NATIVE, source="twist"))
    assert words in refusal(project, arms=arms(), skills={"twist": {**TWIST, "fields": fields}})


def test_nested_fields_and_lists_are_filled():
    settings = SkillSettings(action="arm", type="control_msgs/action/FollowJointTrajectory")
    point = {"positions": [1, 0.5], "time_from_start": {"sec": 2}}
    goal = request_of(settings, {"trajectory": {"joint_names": ["?a", "b"], "points": [point]}}, str.upper)
    (filled,) = goal.trajectory.points
    assert (goal.trajectory.joint_names, list(filled.positions), filled.time_from_start.sec) == (
        ["?A", "b"],
        [1, 0.5],
        2,
    )


@pytest.mark.parametrize("module", ["rclpy.node", "control_msgs.action"])
def test_a_ros_that_does_not_load_gives_one_sentence(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    sentence = refusal(example())
    assert sentence.startswith("The ros2 driver needs ROS 2 with control_msgs: source") and module in sentence
    assert "\n" not in sentence and ". " not in sentence
