"""Connecting, measuring and commanding."""

import math
from dataclasses import replace

import numpy as np
import pytest

from drivers.interface import Capability, DriverError, Segment
from drivers.jobs import Outcome
from drivers.playhead import eased
from planner.model.facts import Fact
from tests.drivers.bench import end, eventually, fingers, job, reach
from tests.ros2.bench import arms, example, sweep


def test_joints_are_mapped_by_name_and_both_arms_start_together_on_a_clock_that_is_behind(start, connect):
    cell = start(prefix="lbr", skew=-30.0)
    bench = connect(cell, arms=arms(joints=[f"lbr_A{number}" for number in range(1, 8)]))
    assert all(check.passed for check in bench.checks if check.name != "Perception")
    assert "left -30.0" in bench.preflight()["Clocks"].detail
    assert np.allclose(bench.measurement().q, bench.state.q, atol=1e-3)
    assert bench.run(sweep(bench.state, 0.3)).outcome is Outcome.DONE
    assert cell.travelled("left_A1") == pytest.approx(0.3, abs=0.02)
    assert cell.travelled("right_A1") == pytest.approx(-0.3, abs=0.02)
    left, right = cell.call("stamps", "left"), cell.call("stamps", "right")
    assert len(left) > 3 and np.allclose(left, right, rtol=0, atol=0.005)


def test_connecting_names_all_that_is_missing(start):
    cell = start()
    cell.call("set", "left.left_out", "left_A4")
    given = arms()
    given["right"] |= {"trajectory": "right/nothing", "joints": [f"lbr_A{number}" for number in range(1, 8)]}
    with pytest.raises(DriverError) as raised:
        cell.driver(arms=given, connect_within=3).connect()
    for words in (
        f"{cell.namespace}/left/joint_states lacks left_A4",
        f"{cell.namespace}/right/joint_states lacks lbr_A1",
        "turntable",
        f"nothing serves {cell.namespace}/right/nothing",
    ):
        assert words in str(raised.value)


def test_what_would_end_the_cabinets_session_is_sent_to_neither_arm(start, stack):
    cell = start(stiff=True)
    driver, q, index = cell.driver(), cell.project.state.q, cell.project.robot.variable_index
    stack.callback(driver.close)
    driver.connect()

    def segment(first, last, seconds, stiffness=None):
        ends = np.array([q, q])
        ends[:, index["right_A2"]] += first, last
        return Segment(driver.now(), eased(("left_A1", "right_A2"), *ends, seconds), stiffness or {})

    for bad, words in (
        (segment(0, 1.8, 9), "'right_A2' was given a position beyond its limits"),
        (segment(0, 1.0, 0.5), "'right_A2' was given a speed beyond its limit"),
        (segment(0.4, 0.5, 2), "'right_A2' was given a motion that starts away"),
        (segment(0, 0.1, 2, {"right": 800}), "'right' is stiff"),
    ):
        with pytest.raises(DriverError, match=words):
            driver.send(bad)
    with pytest.raises(DriverError, match="not numbers"):
        driver.send(segment(0, math.nan, 2))
    assert Capability.COMPLIANCE not in driver.capabilities.kinds
    assert "contact skills are refused" in {it.name: it for it in driver.preflight()}["Control mode of left"].detail
    assert cell.truth()["counts"] == {}


@pytest.mark.parametrize("knuckle", [False, True])
def test_a_grasp_that_is_reported_as_aborted_holds_through_a_stop_and_a_new_connection(start, connect, knuckle):
    cell = start(knuckle=knuckle)
    gripper = {"action": "{arm}/gripper_controller/gripper_cmd", "type": "GripperCommand", "effort": 40}
    gripper |= {"joint_states": "{arm}/gripper/joint_states", "joint": "knuckle", "open": 0, "closed": 0.8}
    bench = connect(cell, arms=arms(state=None, gripper=gripper) if knuckle else arms(state=None))
    assert bench.preflight()["Control mode of left"].passed is None, "with no topic, the operator confirms it"
    down = reach(bench.state, (0.55, 0.5, 0.07))
    held = bench.run(job(down, fingers(end(down), True, "block"))).state
    assert held.held_by("left") == "block" and cell.count("stalled") == 1
    assert held.q[held.robot.variable_index["left_finger"]] == pytest.approx(0.02, abs=0.002)
    bench.thread.stop()
    bench.thread.connect().result(120)
    assert bench.measurement().hands["left"].holding and cell.truth()["held"]["left"] == "block"
    eventually(bench.thread.reset)
    assert bench.run(job(fingers(held, False, "block"))).outcome is Outcome.DONE
    assert bench.measurement().hands["left"].holding is False and cell.truth()["held"]["left"] is None


def test_a_quarter_turn_of_yaw_survives_in_any_known_frame_and_what_is_unseen_is_forgotten(start, connect):
    cell, project = start(example()), example()
    given = {key: project.drivers["ros2"][key] for key in ("poses", "facts")}
    frames, travels = {"world": "world", "base": "right_link_0"}, {"lid": "perception/lid/travel"}
    bench = connect(cell, replace(project, drivers={}), **given, frames=frames, travels=travels, forget_after=1.0)

    def observed(*fact):
        return bench.thread.observe(Fact(fact[0], fact[1:])).result(60)

    def seen_turned():
        seen = bench.measurement().poses.get("bread")
        return seen is not None and np.allclose(seen, quarter_turn, atol=0.002)

    quarter_turn = np.array([[0, -1, 0, 0.4], [1, 0, 0, -0.1], [0, 0, 1, 0.008], [0, 0, 0, 1]])
    cell.call("place", "bread", (0.4, -0.1, 0.008), (0, 0, math.pi / 2))
    eventually(seen_turned)
    eventually(lambda: (observed("has-paste", "jar"), observed("covered", "bread")) == (True, False))
    eventually(lambda: abs(bench.measurement().joints.get("lid", 1)) < 0.01)

    cell.call("mount_camera", "camera", (1, 0, 1), (0, 2, 0))
    eventually(lambda: bench.preflight()["Perception"].passed is False and not bench.measurement().poses)
    assert "is in the frame 'camera'" in bench.preflight()["Perception"].detail
    cell.call("mount_camera", "base", (0, -0.42, 0), (0, 0, 0))
    eventually(seen_turned)

    cell.call("set", "camera.skew", -10)
    eventually(lambda: "s from when it arrives" in bench.preflight()["Perception"].detail)
    cell.call("set", "camera.skew", -30)  # our own clock
    eventually(seen_turned)

    cell.call("set", "camera.blind", True)
    eventually(lambda: not bench.measurement().poses and observed("has-paste", "jar") is None)
    assert "Nothing lately" in bench.preflight()["Perception"].detail
