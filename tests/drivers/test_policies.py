from dataclasses import replace

import numpy as np
import pytest

from drivers.interface import Capabilities, Hand, Progress, SkillStatus
from drivers.jobs import Cause, Native, Outcome
from drivers.sim import SimDriver
from planner.model.skill import Policy, PolicyKind
from tests.drivers.bench import (
    Bench,
    Laggard,
    end,
    fingers,
    job,
    policy_job,
    reach,
    tool,
    with_skill,
)

PRESS = (0.0, 0.0, -10.0)


def block_on_table(bench):
    """The hand holds the block, which stands on the table."""
    down = reach(bench.state, (0.55, 0.5, 0.07))
    return bench.run(job(down, fingers(end(down), True, "block"))).state


def pressing(bench):
    return np.array([measurement.hands["left"].force[2] for measurement in bench.measurements])


def test_playback_yields_to_what_it_meets_and_ends_unloaded():
    with Bench(with_skill(policy=Policy(PolicyKind.PLAYBACK, stiffness=1000))) as bench:
        into = reach(block_on_table(bench), (0.55, 0.5, 0.05), 1.0)
        bench.reports.clear()
        assert bench.run(policy_job(into)).outcome is Outcome.DONE
        assert pressing(bench).max() == pytest.approx(1000 * 0.02, abs=3)
        assert all(segment.stiffness == {"left": 1000} for segment in bench.segments[:-1])
        for segment in bench.segments:
            assert tool(bench.state.at(segment.trajectory.positions[-1]))[2] > 0.062


def test_playback_works_the_fingers_between_its_motions():
    with Bench(with_skill(policy=Policy(PolicyKind.PLAYBACK))) as bench:
        down = reach(bench.state, (0.55, 0.5, 0.07), 1.5)
        close = fingers(end(down), True, "block")
        result = bench.run(policy_job(down, close, reach(end(close), (0.5, 0.4, 0.2), 1.5)))
        assert result.outcome is Outcome.DONE and result.state.held_by("left") == "block"
        assert bench.truth().pose("block")[:3, 3] == pytest.approx((0.5, 0.4, 0.17), abs=0.005)


class Numb(SimDriver):
    def measure(self):
        measurement = super().measure()
        return replace(measurement, hands={arm: Hand(None, h.holding, h.busy) for arm, h in measurement.hands.items()})


@pytest.mark.parametrize("driver", [SimDriver, Numb])
def test_too_much_force_halts_with_or_without_a_sensor(driver):
    with Bench(with_skill(policy=Policy(PolicyKind.PLAYBACK, stiffness=2000, force_limit=30)), driver) as bench:
        result = bench.run(policy_job(reach(block_on_table(bench), (0.55, 0.5, 0.03), 2.0)))
        assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.FORCE) and "30 N" in result.message
        assert 0.3 < result.fraction < 0.55


@pytest.mark.parametrize(
    ("error", "speed", "driver"),
    [(0.0, 1.0, SimDriver), (0.012, 1.0, SimDriver), (-0.008, 0.1, SimDriver), (0.005, 1.0, Laggard)],
)
def test_force_holds_ten_newtons_on_a_surface_that_is_not_where_it_was_thought(error, speed, driver):
    with Bench(with_skill(policy=Policy(PolicyKind.FORCE)), driver) as bench:
        held = bench.run(job(reach(block_on_table(bench), (0.55, 0.5, 0.1)))).state
        down = reach(held, (0.55, 0.5, 0.07 + error), 1.0)
        stroke = reach(end(down), (0.55, 0.3, 0.074 + error), 2.0, force=PRESS)
        bench.thread.set_speed(speed)
        bench.reports.clear()
        assert bench.run(policy_job(down, stroke, reach(end(stroke), (0.55, 0.3, 0.1), 1.0))).outcome is Outcome.DONE
        along = np.array([tool(held.at(measurement.q))[1] for measurement in bench.measurements])
        forces = pressing(bench)[(along < 0.495) & (along > 0.31)]
        assert len(forces) > 20 and np.abs(forces - 10).max() < 1.5 and abs(forces.mean() - 10) < 0.5
        assert abs(pressing(bench)[-1]) < 0.5


def test_a_sender_that_dies_while_pressing_leaves_the_arm_still_and_unloaded():
    with Bench(with_skill(policy=Policy(PolicyKind.FORCE))) as bench:
        stroke, left = reach(block_on_table(bench), (0.55, 0.3, 0.07), 2.0, force=PRESS), []

        def die():
            left.append(bench.driver.measure())
            for _ in range(round(1.5 / bench.driver.period)):
                bench.driver.wait(bench.driver.period, None)
            left.append(bench.driver.measure())
            bench.thread.stop()

        bench.at(0.5, die)
        bench.run(policy_job(stroke))
        assert left[0].hands["left"].force[2] == pytest.approx(10, abs=1)
        assert abs(left[1].hands["left"].force[2]) < 1.5 and np.abs(left[1].velocities).max() < 0.02


def test_force_fails_where_there_is_nothing_to_press_on():
    with Bench(with_skill(policy=Policy(PolicyKind.FORCE))) as bench:
        result = bench.run(policy_job(reach(bench.state, (0.55, 0.3, 0.3), 2.0, force=PRESS)))
        assert (result.outcome, result.cause) == (Outcome.FAILED, Cause.SKILL) and "no surface" in result.message


class Waving(SimDriver):
    """With a native skill that takes a second."""

    capabilities = Capabilities(native=frozenset(["wave"]))
    last = Progress.DONE

    def start_native(self, name, step, options):
        self.began = self.now()

    def native_status(self):
        part = self.now() - self.began
        return SkillStatus(Progress.RUNNING if part < 1 else self.last, min(part, 1), "It stalled.")


@pytest.mark.parametrize(
    ("last", "outcome", "cause"),
    [
        (Progress.DONE, Outcome.DONE, None),
        (Progress.FAILED, Outcome.FAILED, Cause.SKILL),
        (Progress.RUNNING, Outcome.HALTED, Cause.TIMEOUT),
    ],
)
def test_a_native_skill_ends_as_the_robot_says_or_at_its_time_limit(last, outcome, cause):
    with Bench(with_skill(policy=Policy(PolicyKind.NATIVE, source="wave", timeout=2)), Waving) as bench:
        bench.driver.last = last
        bench.thread.set_speed(0.1)
        result = bench.run(policy_job(reach(bench.state, (0.55, 0.3, 0.3))))
        assert (result.outcome, result.cause) == (outcome, cause) and bench.driver.now() < 2.5
        assert bench.commands[0] == Native("wave", result.job.step.action) and not bench.segments


def test_pause_stops_a_native_skill():
    with Bench(with_skill(policy=Policy(PolicyKind.NATIVE, source="wave")), Waving) as bench:
        bench.at(0.5, bench.thread.pause)
        result = bench.run(policy_job(reach(bench.state, (0.55, 0.3, 0.3))))
        assert result.outcome is Outcome.STOPPED and "cannot be paused" in result.message
