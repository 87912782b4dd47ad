"""The simulator's policies on the stand-in, and a lab's own skills."""

from dataclasses import replace

import numpy as np
import pytest

from drivers.jobs import Cause, Measured, Native, Outcome
from planner.model.skill import Policy, PolicyKind
from tests.drivers.bench import end, eventually, fingers, job, policy_job, reach, tool, with_skill
from tests.drivers.networks import linear_network, sideways

SKILLS = {
    "twist": {"action": "lab/twist", "type": "lab_skills/action/Twist", "fields": {"arm": "left", "thing": "?i"}},
    "called": {"service": "lab/twist_left", "type": "std_srvs/srv/Trigger", "stop": "lab/halt"},
    "unstoppable": {"service": "lab/twist_left", "type": "std_srvs/srv/Trigger"},
}


def use(bench, policy):
    """One connection serves several policies."""
    bench.driver.project = replace(with_skill(policy=policy), folder=bench.project.folder)


def pressing(cell):
    return cell.truth()["forces"]["left"][2]


def test_force_is_held_through_a_drifting_sensor_and_an_open_loop_arm_is_unloaded_by_stop(start, connect):
    cell, forces = start(drift=3.0), []
    project = with_skill(policy=Policy(PolicyKind.FORCE, stiffness=2000))
    bench = connect(cell, project)
    down = reach(bench.state, (0.55, 0.5, 0.07))
    held = bench.run(job(down, fingers(end(down), True, "block"))).state
    stroke = policy_job(reach(held, (0.55, 0.35, 0.07), 5.0, force=(0.0, 0.0, -15.0)))
    for fraction in (0.3, 0.4, 0.5):
        bench.at(fraction, lambda: forces.append(pressing(cell)))
    bench.at(0.55, bench.thread.stop)
    result = bench.run(stroke)
    assert result.outcome is Outcome.STOPPED, result.message
    assert np.median(forces) == pytest.approx(15, abs=2.5)
    cell.at_rest()
    assert pressing(cell) < 5 and cell.truth()["held"]["left"] == "block"

    assert bench.thread.reset()
    here = held.at(bench.measurement().q)
    bench.at(0.05, lambda: cell.call("set", "left.numb", True))
    result = bench.run(policy_job(reach(here, (0.55, 0.55, 0.07), 20.0, force=(0.0, 0.0, -5.0))))
    assert result.outcome is Outcome.HALTED and "force on 'left' is no longer" in result.message


def test_a_learned_policy_runs_in_closed_loop(start, connect, tmp_path):
    linear_network(tmp_path / "net.onnx", *sideways())
    policy = Policy(PolicyKind.LEARNED, source="net.onnx", timeout=60, options={"answer_within": 60})
    cell = start()
    bench = connect(cell, with_skill(tmp_path, policy=policy))
    result = bench.run(policy_job(reach(bench.state, tool(bench.state) + np.array([0, -0.3, 0]), 3.0)))
    assert result.outcome is Outcome.DONE, result.message
    assert 0.22 < tool(bench.state.at(np.array(cell.truth()["q"])))[1] < 0.31


def test_a_labs_action_and_service_are_skills_that_succeed_fail_and_stop(start, connect):
    cell = start()
    bench = connect(cell, skills=SKILLS)
    assert bench.preflight()["Skill unstoppable"].passed is None and "Skill called" not in bench.preflight()

    def native(source, **options):
        use(bench, Policy(PolicyKind.NATIVE, source=source, options=options, timeout=60))
        assert bench.thread.reset()
        return policy_job(reach(bench.measured(), tool(bench.state) + np.array([0, 0, 0.01])))

    assert bench.run(native("twist", radians=0.4, seconds=1)).outcome is Outcome.DONE
    assert cell.truth()["requests"] == [["left", "block", 0.4]]
    assert cell.travelled("left_A7") == pytest.approx(0.4, abs=0.02)
    assert any(0 < report.fraction < 1 for report in bench.reports if isinstance(report, Measured))
    assert bench.run(native("called")).outcome is Outcome.DONE
    assert cell.travelled("left_A7") == pytest.approx(0.9, abs=0.03)

    for options, words in (({"thing": "stuck", "seconds": 0.1}, "failed: it is stuck"), ({}, "was rejected.")):
        result = bench.run(native("twist", **options))
        assert (result.cause, result.message) == (Cause.SKILL, f"The native skill 'twist' {words}")

    cell.call("set", "twister.service_seconds", 2.5)
    for source, options in (("twist", {"radians": 0.5, "seconds": 2.5}), ("called", {})):
        before, future = cell.travelled("left_A7"), bench.under_way(native(source, **options))
        bench.thread.stop()
        assert future.result(60).outcome is Outcome.STOPPED
        cell.at_rest()
        assert cell.travelled("left_A7") - before < 0.4


def test_a_service_is_told_to_stop_until_it_ends_and_one_that_goes_on_fails_preflight(start, connect):
    cell = start()
    bench = connect(cell, skills=SKILLS)
    cell.call("set", "twister.service_seconds", 20.0)
    cell.call("set", "twister.deaf_for", 0.5)
    for source, ends in (("called", True), ("unstoppable", False)):
        use(bench, Policy(PolicyKind.NATIVE, source=source, timeout=60))
        eventually(bench.thread.reset)
        bench.when(lambda report: isinstance(getattr(report, "command", None), Native), bench.thread.stop)
        before = cell.travelled("left_A7")
        result = bench.run(policy_job(reach(bench.measured(), tool(bench.state) + np.array([0, 0, 0.01]))))
        assert result.outcome is Outcome.STOPPED
        if ends:
            eventually(lambda: cell.truth()["requests"])
            cell.at_rest()
            assert cell.travelled("left_A7") - before < 0.25
    assert bench.preflight()["Skill unstoppable"].passed is False and "Skill called" not in bench.preflight()
