"""Learned and external policies, which choose their own motion."""

import os
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from drivers.jobs import Cause, Halt, Measured, Mode, Outcome
from drivers.policies.learned import decode, encode
from drivers.sim import SimDriver
from planner.model.pose import pose, translation
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Geom
from planner.model.skill import Policy, PolicyKind
from planner.model.state import Placement, WorldState
from planner.motion.kinematics import servo
from tests.drivers.bench import (
    PATIENCE,
    Bench,
    Laggard,
    end,
    eventually,
    fingers,
    policy_job,
    reach,
    rig,
    tool,
    with_skill,
)
from tests.drivers.networks import linear_network, sideways


def run_network(folder, weights, bias, speed=1.0):
    linear_network(folder / "net.onnx", weights, bias)
    with Bench(with_skill(folder, policy=Policy(PolicyKind.LEARNED, source="net.onnx"))) as bench:
        bench.thread.set_speed(speed)
        return bench, bench.run(policy_job(reach(bench.state, tool(bench.state) + np.array([0, -0.3, 0]), 3.0)))


def test_a_network_runs_in_closed_loop_until_it_says_that_it_is_done_and_repeats_exactly(tmp_path):
    (first, result), (second, again) = run_network(tmp_path, *sideways()), run_network(tmp_path, *sideways())
    assert result.outcome is Outcome.DONE and 0.25 < tool(result.state)[1] < 0.3
    assert np.array_equal(result.state.q, again.state.q) and len(first.commands) == len(second.commands)


def test_a_network_obeys_the_speed(tmp_path):
    fast, slow = (run_network(tmp_path, *sideways(), speed)[0].driver.now() for speed in (1.0, 0.25))
    assert 3 < slow / fast < 5


def test_a_network_that_strays_is_halted_at_the_corridor(tmp_path):
    bench, result = run_network(tmp_path, *sideways(axis=4))
    assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.VOLUME)
    assert tool(bench.state)[0] - tool(result.state)[0] < 0.06


def test_a_network_that_emits_nan_or_has_the_wrong_shape_moves_nothing(tmp_path):
    weights, bias = sideways()
    for network, words in (((weights, bias * np.nan), "not a number"), ((weights[:9], bias), "(1, 15)")):
        bench, result = run_network(tmp_path, *network)
        assert result.cause is Cause.BAD_ACTION and words in result.message and not bench.segments


def test_a_place_survives_encoding():
    base, hand = np.array([1.0, -2.0, 3.1]), pose((0.1, 0.2, 0.3), (2.0, -1.0, 0.5))
    move = decode(encode(base, hand, 0, -1))
    assert np.allclose(move.base, base) and np.allclose(move.hand, hand) and move.close is False


def external(folder, body, corridor=0.05, **options):
    (folder / "lab.py").write_text(
        "import os, re\n\ndef act(seen, start):\n" + textwrap.indent(textwrap.dedent(body), "    ")
    )
    policy = Policy(PolicyKind.EXTERNAL, source="lab.py:act", options={"answer_within": PATIENCE, **options})
    return with_skill(folder, policy=policy, corridor=corridor)


def down(bench, **fields):
    lower = reach(bench.state, (0.55, 0.5, 0.07), 2.0)
    return policy_job(lower, fingers(end(lower), True, "block"), objects=("block",), **fields)


PICK = """
    print("chatter that is no part of the protocol")
    if seen["holding"]:
        return {"done": True}
    x, y, z = seen["objects"][start["args"][0]]["xyz"]
    height = max(seen["hand"]["xyz"][2] - 0.03, z + start["options"]["above"])
    hand = {"xyz": [x, y, height], "quat_xyzw": seen["hand"]["quat_xyzw"]}
    return {"actions": [{"hand": hand, "close": seen["hand"]["xyz"][2] - height < 0.003}]}
"""


@pytest.mark.parametrize("driver", [SimDriver, Laggard])
def test_a_labs_function_picks_the_block(tmp_path, driver):
    with Bench(external(tmp_path, PICK, above=0.03), driver, trusted=True) as bench:
        result = bench.run(down(bench))
        assert result.outcome is Outcome.DONE, result.message
        assert result.state.held_by("left") == bench.truth().held_by("left") == "block"


def test_the_manuals_function_runs_as_written(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "skills.md").read_text()
    (tmp_path / "lower.py").write_text(manual.split("```python\n")[1].split("```")[0])
    policy = Policy(PolicyKind.EXTERNAL, source="lower.py:act", options={"depth": 0.2, "answer_within": PATIENCE})
    with Bench(with_skill(tmp_path, policy=policy), trusted=True) as bench:
        result = bench.run(down(bench))
        assert result.outcome is Outcome.DONE and 0.17 < tool(result.state)[2] <= 0.2, result.message


def test_project_code_does_not_run_until_its_folder_is_trusted(tmp_path):
    project = external(tmp_path, "return {'done': True}")
    with (tmp_path / "lab.py").open("a") as file:
        file.write("\nopen('ran', 'w')\n")
    for trusted, cause in ((False, Cause.UNTRUSTED), (True, None)):
        with Bench(project, trusted=trusted) as bench:
            assert bench.run(down(bench)).cause is cause and (tmp_path / "ran").exists() == trusted


def test_a_command_in_a_bare_python_speaks_the_protocol_in_joints(tmp_path):
    (tmp_path / "serve.py").write_text(
        "import json, sys\n"
        "assert json.loads(input())['protocol'] == 1\n"
        "print(json.dumps({'ready': True}), flush=True)\n"
        "turn = json.loads(input())['joints']['left_A7'] + 1.0\n"
        "print(json.dumps({'actions': [{'joints': {'left_A7': turn}}], 'done': True}), flush=True)\n"
    )
    policy = Policy(PolicyKind.EXTERNAL, command=(sys.executable, "-I", "-S", "serve.py"))
    with Bench(with_skill(tmp_path, policy=policy), trusted=True) as bench:
        result, wrist = bench.run(down(bench)), bench.state.robot.variable_index["left_A7"]
        assert result.outcome is Outcome.DONE and result.state.q[wrist] == pytest.approx(1.0, abs=0.01)
        joint = bench.state.robot.variables[wrist]
        for segment in bench.segments[:-1]:
            speeds = segment.trajectory.velocities[:, wrist]
            assert np.abs(speeds).max() <= joint.velocity and abs(speeds[-1]) < 1e-12
            assert np.abs(np.diff(speeds[:11]) / 0.01).max() <= joint.acceleration * 1.001


@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        ("raise KeyError('camera')", Cause.CRASHED, "KeyError: 'camera'"),
        ("os._exit(7)", Cause.CRASHED, "status 7"),
        ("return {'failed': 'I see no block.'}", Cause.SKILL, "I see no block."),
        ("return {'actions': [{'base': [0, float('nan'), 0]}]}", Cause.BAD_ACTION, "finite number"),
        ("return {'action': []}", Cause.BAD_ACTION, "action: Extra inputs"),
        ("return {'actions': [{'joints': {'right_A1': 1}}]}", Cause.BAD_ACTION, "left_A1"),
        ("return {'actions': [{'joints': {'left_A1': 1}}]}", Cause.VOLUME, "about to leave"),
        ("return {}", Cause.TIMEOUT, "did not finish"),
    ],
)
def test_a_broken_policy_moves_nothing_and_is_named(tmp_path, body, cause, words):
    with Bench(external(tmp_path, body), trusted=True) as bench:
        result = bench.run(down(bench))
        assert result.cause is cause and words in result.message and not bench.segments
        assert bench.thread.mode is Mode.STOPPED


def test_a_bad_option_is_named(tmp_path):
    with Bench(external(tmp_path, PICK, ready_within="soon"), trusted=True) as bench:
        assert "'ready_within' of 'probe' must be a number" in bench.run(down(bench)).message


def test_a_declared_volume_takes_the_place_of_the_corridor(tmp_path):
    with Bench(external(tmp_path, PICK, corridor=1.0, above=0.03), trusted=True) as bench:
        volume = (Geom(Box((0.2, 0.2, 0.2)), translation(tool(bench.state))),)
        result = bench.run(down(bench, volume=volume))
        assert result.cause is Cause.VOLUME and "volume" in result.message
        assert 0.05 < tool(bench.state)[2] - tool(result.state)[2] < 0.12


ELBOW = """
    if seen["time"] > 4:
        return {"done": True}
    return {"actions": [{"joints": start["options"]["joints"]}]}
"""


@pytest.mark.parametrize("post", [False, True])
def test_an_elbow_is_not_swung_into_something_while_the_hand_stays_in_its_corridor(tmp_path, post):
    state = rig().state
    robot, swung = state.robot, state.q.copy()
    for _ in range(20):  # about the line from shoulder to wrist
        swung[robot.variable_index["left_A3"]] += 0.12
        swung = servo(robot, "left", swung, state.pose("left"))
        if np.linalg.norm(elbow(state.at(swung)) - elbow(state)) > 0.17:
            break
    joints = {name: float(swung[robot.variable_index[name]]) for name in robot.arms["left"].joints}
    project = external(tmp_path, ELBOW, corridor=0.1, joints=joints)
    if post:
        scene = {**state.scene, "post": SceneObject("post", (Geom(Box((0.03, 0.03, 0.03))),))}
        placements = {**state.placements, "post": Placement(WORLD, translation(elbow(state.at(swung))))}
        project = replace(project, state=WorldState(robot, scene, state.q, placements))
    with Bench(project, trusted=True) as bench:
        result = bench.run(down(bench))
        moved = np.linalg.norm(elbow(bench.truth()) - elbow(state))
        if post:
            assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.VOLUME) and "post" in result.message
            assert moved < 0.005
        else:
            assert result.outcome is Outcome.DONE and moved > 0.15, result.message


def elbow(state):
    robot = state.robot
    joint = robot.variables[robot.variable_index["left_A4"]]
    return robot.link_poses(state.q)[robot.link_index[joint.child], :3, 3]


HANG = """
    if seen["time"] < 0.3:
        return {"actions": [{"joints": {"left_A7": 1.0}}]}
    open("pid.new", "w").write(str(os.getpid()))
    os.rename("pid.new", "pid")
    re.match("(a*)*b", "a" * 100)  # never returns, and holds its interpreter's lock
"""


def gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.parametrize("pace", [None, 1.0])
def test_stop_works_while_a_policy_hangs_and_the_policy_is_killed(tmp_path, pace):
    with Bench(external(tmp_path, HANG), trusted=True, pace=pace) as bench:
        future = bench.thread.submit(down(bench))
        eventually((tmp_path / "pid").exists)
        bench.thread.stop()
        assert future.result(PATIENCE).outcome is Outcome.STOPPED
        assert bench.segments and bench.only_stops_follow_the_first_stop()
        eventually(lambda: gone(int((tmp_path / "pid").read_text())))


def test_a_policy_that_hangs_is_halted(tmp_path):
    with Bench(external(tmp_path, HANG, answer_within=0.5), trusted=True) as bench:
        result = bench.run(down(bench))
        assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.HUNG) and Halt() in bench.commands


def test_a_black_box_can_be_paused_and_resumed(tmp_path):
    with Bench(external(tmp_path, PICK, above=0.03), trusted=True) as bench:
        bench.when(lambda report: isinstance(report, Measured) and report.fraction > 0.2, bench.thread.pause)
        future = bench.thread.submit(down(bench))
        bench.until(Mode.PAUSED)
        assert tool(bench.measured())[2] > 0.1
        bench.thread.resume()
        assert future.result(PATIENCE).state.held_by("left") == "block"
