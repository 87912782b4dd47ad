"""Nothing here connects."""

import importlib.util
import json
import math
import sys
from dataclasses import replace

import numpy as np
import pytest

from drivers import registry
from drivers.interface import Segment
from drivers.playhead import eased
from drivers.spot.body import Body
from drivers.spot.commands import Commands
from drivers.spot.settings import OPERATORS_OWN, Settings, Tag, read_settings
from planner.formats.project import load_project
from planner.model.diagnostics import InputError
from planner.model.pose import IDENTITY, pose

HERE = {"address": "127.0.0.1"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "address: this is required, and has no default"),
        ({"address": " "}, "spot settings: address: give the robot's host name"),
        ({"address": "127.0.0.1:443"}, "with no port"),
        (HERE | {"port": 70000}, "port: input should be less"),
        (HERE | {"take_leese": True}, "take_leese: there is no such setting; known: address,"),
        (HERE | {"frame": "body"}, "'vision' or 'odom'"),
        (HERE | {"door_timeout": math.nan}, "door_timeout"),
        (HERE | {"certificate": "no-such.pem"}, "is not a file"),
        (HERE | {"anchor": 9}, "fiducial 9, which 'fiducials' does not list"),
        (HERE | {"anchor": 2}, "'door', which can move"),
        (HERE | {"fiducials": {1: {"object": "wal"}}}, "fiducials.1: the project has no object 'wal'; it has: board"),
        (HERE | {"fiducials": {1: {"object": "walls", "xzy": 0}}}, "known: object, xyz,"),
        (HERE | {"fiducials": {1: {"object": "walls", "rpy": [0, 0, 0, 1]}}}, "quat_xyzw or quat_wxyz"),
        (HERE | {"fiducials": {1: {"object": "walls", "quat_xyzw": [0, 0, 0, 0]}}}, "length 1"),
        (HERE | {"fiducials": {1: {"object": "walls", "rpy": [0, -90, 0]}}}, "rpy.1: give radians"),
    ],
)
def test_a_bad_setting_is_refused_by_name(project, settings, words):
    with pytest.raises(InputError) as refusal:
        registry.create("spot", project, settings)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "key", ["password", "take_lease", "stand", "unstow", "anchor_here", "sit_on_close", "certificate"]
)
def test_a_project_file_cannot_act_for_the_operator(project, key):
    with pytest.raises(InputError, match=f"drivers.spot.{key}: this is the operator's to give"):
        registry.create("spot", replace(project, drivers={"spot": {key: True}}), HERE)


def test_every_key_of_version_1_of_the_project_file_is_still_read(project):
    """Add to this sample, and never change it: labs have such files."""
    turns = ({"rpy": [0, 0, 1]}, {"quat_xyzw": [0, 0, 0, 1]}, {"quat_wxyz": [1, 0, 0, 0]})
    stored = HERE | {"port": 4443, "username": "lab", "frame": "odom", "anchor": 1, "fiducial_noise": 0.02}
    stored |= {"fiducials": {i: {"object": "walls", "xyz": [0, 1, 2], **turn} for i, turn in enumerate(turns)}}
    stored |= {"max_stiffness": 400, "grip_torque": 4, "door_timeout": 20, "min_battery": 30}
    stored |= {"stale_after": 1, "motors_off_after": 5}
    settings = read_settings(replace(project, drivers={"spot": stored}), stored)
    assert settings.model_dump(mode="json", exclude_unset=True) == json.loads(json.dumps(stored))
    assert set(Settings.model_fields) == {*stored, *OPERATORS_OWN}


def test_no_refusal_or_description_repeats_the_password(project):
    with pytest.raises(InputError) as refusal:
        registry.create("spot", project, HERE | {"pasword": "hunter2", "password": ["hunter2"]})
    assert "hunter2" not in f"{refusal.value} {refusal.value.__context__}"
    assert "hunter2" not in repr(vars(registry.create("spot", project, HERE | {"password": "hunter2"})))


def test_a_password_of_digits_is_text(project):
    assert read_settings(project, HERE | {"username": "u", "password": 1234}).credentials() == ("u", "1234")


def test_another_robot_is_refused():
    with pytest.raises(InputError, match="needs a robot with a mobile base"):
        registry.create("spot", load_project("wipe"), HERE)


def test_without_the_sdk_one_sentence_says_what_to_install(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "bosdyn")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"^The spot driver needs .*pip install bosdyn-client`\.$"):
        registry.create("spot", project, HERE)


def test_a_quarter_turn_is_the_same_however_a_tag_gives_it():
    half = math.sqrt(0.5)
    for turn in ({"rpy": (0, 0, math.pi / 2)}, {"quat_xyzw": (0, 0, half, half)}, {"quat_wxyz": (half, 0, 0, half)}):
        assert np.allclose(Tag(object="a", **turn).object_tform_tag, pose(rpy=(0, 0, math.pi / 2)))


def test_a_long_motion_keeps_within_the_point_limit_and_ends_at_rest(project):
    body, start = Body(project), project.state.q
    goal, driver = start.copy(), registry.create("spot", project, HERE)
    goal[body.arm[0]] += 1
    segment = Segment(driver.now(), eased(body.arm_joints, start, goal, 60.0))
    command = Commands(body, read_settings(project, HERE)).follow(segment, IDENTITY, None).proto
    points = command.synchronized_command.arm_command.arm_joint_move_command.trajectory.points
    assert len(points) == 250
    assert (points[-1].position.sh0.value, points[-1].velocity.sh0.value) == (1, 0)
