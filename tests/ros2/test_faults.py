"""What goes wrong in the middle of a motion."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from control_msgs.action import FollowJointTrajectory
from trajectory_msgs.msg import JointTrajectoryPoint

from drivers.interface import DriverError, Segment
from drivers.jobs import Cause, Mode, Outcome
from drivers.playhead import eased
from drivers.ros2.action import Action
from drivers.ros2.link import Link
from planner.model.plan import Grip
from tests.drivers.bench import eventually
from tests.ros2.bench import ROOT, sweep

QUICK = 0.7
"""Over twice the default of `stale_after`, for a busy machine."""


def test_a_killed_robot_halts_the_run_within_a_second_and_a_new_one_can_be_connected(start, connect):
    cell = start()
    bench = connect(cell, stale_after=QUICK)
    seconds, result = bench.seconds_to_halt(cell.process.kill)
    assert seconds <= 1 and (result.outcome, result.cause) == (Outcome.HALTED, Cause.LINK)
    assert cell.namespace in result.message or "cabinet" in result.message
    assert bench.thread.mode is Mode.ALARM
    cell.process.communicate()
    cell.launch()
    assert all(check.passed is not False for check in bench.thread.connect().result(120) if check.name != "Controllers")
    assert bench.run(sweep(bench.measured(), 0.1)).cause is Cause.LATCHED
    assert bench.thread.reset()
    assert bench.run(sweep(bench.measured(), 0.1)).outcome is Outcome.DONE


def test_each_fault_of_one_arm_halts_both_within_a_second_and_is_named(start, connect):
    cell = start()
    bench = connect(cell, stale_after=QUICK)
    for path, broken, mended, cause, words in (
        ("left.silent", True, False, Cause.LINK, "left/joint_states has given nothing new"),
        ("left.left_out", "left_A4", None, Cause.LINK, "left/joint_states lacks left_A4"),
        ("left.controller.active", False, True, Cause.REJECTED, "The controller of 'left' rejected the motion"),
        ("left.state.safety_state", 1, 0, Cause.ESTOP, "The cabinet of 'left' is in a safety stop"),
        ("left.state.session_state", 2, 4, Cause.HARDWARE, "'left' is in MONITORING_READY"),
        ("left.hung", True, False, Cause.LINK, "The cabinet of 'left' has sent nothing new"),
        ("left.numb", True, False, Cause.HARDWARE, "The force on 'left' is no longer heard"),
    ):
        began = cell.travelled("right_A1")
        seconds, result = bench.seconds_to_halt(partial(cell.call, "set", path, broken))
        assert (result.outcome, result.cause) == (Outcome.HALTED, cause) and words in result.message, result.message
        assert seconds <= 1 and bench.only_stops_follow_the_first_stop()
        cell.at_rest()
        assert abs(began - cell.travelled("right_A1")) < 0.7, "the sound arm did not finish its motion"
        cell.call("mend", "left", path, mended)
        eventually(lambda: bench.measurement().fault is None and bench.thread.reset())


@pytest.mark.parametrize("humble", [False, True])
def test_another_program_that_takes_an_arm_is_not_fought(start, connect, stack, humble):
    cell = start(humble=humble)
    bench, link = connect(cell, period=0.1), Link("rival", cell.namespace, None)
    stack.callback(link.close)
    rival = Action(link, "left/joint_trajectory_controller/follow_joint_trajectory", FollowJointTrajectory)
    assert link.until(lambda: rival.ready, 60)
    future, goal = bench.under_way(), FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = list(bench.project.robot.arms["left"].joints)
    goal.trajectory.points = [JointTrajectoryPoint(positions=bench.project.robot.arms["left"].home)]
    goal.trajectory.points[0].time_from_start.sec = 30
    while not future.done():  # a goal that lands just before one of ours is replaced unseen
        rival.send(goal)
        link.until(future.done, 0.23)
    result = future.result()
    assert result.cause is Cause.LEASE and "Another program has taken" in result.message and "'left'" in result.message
    assert bench.only_stops_follow_the_first_stop()


def test_stop_brakes_within_the_limits_and_latches_and_closing_stops_too(start, connect):
    cell = start(lag=0.0, stiff=True)
    bench = connect(cell)
    bench.at(0.4, bench.thread.stop)
    assert bench.run(sweep(bench.state, 1.5)).outcome is Outcome.STOPPED
    truth = cell.at_rest()
    assert bench.thread.mode is Mode.STOPPED and 0.2 < cell.travelled("left_A1") < 1.4
    assert "cancelled" not in truth["counts"], "a cancel holds at once, with no braking"
    assert truth["sessions"] == [4, 4]
    bench.thread.heartbeat()
    assert bench.run(sweep(bench.measured(), -0.1)).cause is Cause.LATCHED
    assert cell.count("accepted") == truth["counts"]["accepted"]

    assert bench.thread.reset()
    stopped_at = cell.travelled("left_A1")
    future = bench.under_way()
    bench.thread.close()
    cell.at_rest()
    assert future.result().outcome is Outcome.STOPPED and abs(cell.travelled("left_A1") - stopped_at) < 0.7


def test_a_clock_that_is_set_in_a_motion_halts_it(start, connect):
    cell = start()
    bench = connect(cell)
    _, result = bench.seconds_to_halt(lambda: cell.call("step_clock", 5.0))
    assert result.outcome is Outcome.HALTED and result.cause in (Cause.HARDWARE, Cause.REJECTED)
    assert bench.thread.reset()
    assert bench.run(sweep(bench.measured(), 0.1)).outcome is Outcome.DONE


def test_the_watchdog_waits_for_a_slow_console_at_rest_and_nothing_starts_once_it_has_fired(start, stack):
    cell = start()
    driver, state = cell.driver(watchdog_after=1.0), cell.project.state
    stack.callback(driver.close)
    driver.connect()
    driver.measure()
    time.sleep(2)
    assert driver.measure().fault is None

    goal = sweep(state).step.after.q
    driver.send(Segment(driver.now(), eased(("left_A1", "right_A1"), state.q, goal, 8.0)))
    eventually(lambda: cell.count("cancelled") == 2)
    with pytest.raises(DriverError, match="the watchdog stopped the robot"):
        driver.grip(Grip("left", True))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_the_watchdog_stops_the_arms_of_a_console_that_is_killed_or_frozen(start, how):
    cell = start()
    skills = {"twist": {"action": "lab/twist", "type": "lab_skills/action/Twist"}}
    settings = cell.settings(skills=skills, watchdog_after=1.0)
    command = [sys.executable, "-m", "tests.ros2.console", json.dumps(settings)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as console:
        try:
            eventually(lambda: cell.travelled("right_A1") < -0.02 and cell.travelled("left_A7") > 0.02)
            assert cell.truth()["still_for"] < 0.1
            os.kill(console.pid, how)
            struck = time.monotonic()
            truth = cell.at_rest()
            assert truth["moved"] - struck < 2
            assert truth["counts"]["cancelled"] == 2
            if how == signal.SIGSTOP:
                os.kill(console.pid, signal.SIGCONT)
                assert "the watchdog stopped the robot" in console.communicate(timeout=60)[0]
        finally:
            console.kill()
