import threading
from dataclasses import replace

import numpy as np
import pytest

from drivers.guard import Polyline
from drivers.interface import Capabilities, Capability, DriverError, Fault, FaultKind, Procedure
from drivers.jobs import Cause, Halt, JobResult, Measured, Mode, ModeChanged, Outcome
from drivers.needs import needs
from drivers.sim import SimDriver
from drivers.sim.faults import parse_fault
from planner.model.diagnostics import InputError
from planner.model.skill import Policy, PolicyKind
from tests.drivers.bench import PATIENCE, Bench, end, fingers, job, policy_job, reach, rig, swing, tool, with_skill

BOTH = {"left_A1": 1.2, "left_A2": -0.3, "right_A1": -1.2}


class Tampered(SimDriver):
    """The simulator, with its measurements changed on their way out."""

    tamper = staticmethod(lambda measurement: measurement)

    def measure(self):
        return self.tamper(super().measure())


@pytest.fixture
def bench():
    with Bench(driver=Tampered) as bench:
        yield bench


def tamper(bench, **changes):
    return lambda: setattr(bench.driver, "tamper", lambda measurement: replace(measurement, **changes))


def pick(bench):
    down = reach(bench.state, (0.55, 0.5, 0.07))
    close = fingers(end(down), True, "block")
    return bench.run(job(down, close, reach(end(close), (0.55, 0.5, 0.3))))


def test_a_motion_arrives_and_reports_its_progress(bench):
    motion = swing(bench.state, BOTH)
    result = bench.run(job(motion))
    assert (result.outcome, result.cause, result.fraction, result.started) == (Outcome.DONE, None, 1, True)
    assert bench.truth().q == pytest.approx(end(motion).q, abs=2e-3)
    fractions = [report.fraction for report in bench.reports if isinstance(report, Measured) and report.job]
    assert fractions == sorted(fractions) and len(set(fractions)) > 10
    assert bench.modes == [Mode.IDLE, Mode.RUNNING, Mode.IDLE] and result in bench.reports
    assert all(not segment.trajectory.velocities[-1].any() for segment in bench.segments)


def test_a_headless_run_repeats_exactly_however_long_it_idles():
    ends = []
    for idle in (0, 20):
        with Bench() as bench:
            for _ in range(idle):
                bench.measured()
            pick(bench)
            ends.append((bench.driver.now(), bench.truth().pose("block").tolist(), len(bench.commands)))
    assert ends[0] == ends[1]


def test_a_paced_simulation_keeps_measuring_and_running_while_idle():
    with Bench(pace=1.0) as bench:
        later = threading.Event()
        bench.when(lambda report: isinstance(report, Measured) and report.measurement.time > 0.1, later.set)
        assert later.wait(PATIENCE) and not bench.commands


def test_what_is_gripped_is_held_and_then_rests_on_its_support(bench):
    held = pick(bench).state
    assert held.held_by("left") == "block" and held.pose("block")[2, 3] > 0.2
    down = reach(held, (0.6, 0.4, 0.071))
    placed = bench.run(job(down, fingers(end(down), False, "block", "table"))).state
    assert placed.placements["block"].parent == "table"
    assert placed.pose("block") == pytest.approx(bench.truth().pose("block"), abs=2e-3)


def test_closing_on_nothing_fails(bench):
    result = bench.run(job(fingers(bench.state, True, "block")))
    assert (result.outcome, result.cause) == (Outcome.FAILED, Cause.GRIP) and "'block'" in result.message
    assert result.state.held_by("left") is None


def test_losing_the_load_fails_the_motion(bench):
    held = pick(bench).state
    bench.when(lambda report: isinstance(report, Measured) and report.job, lambda: bench.driver.grip(opening))
    opening = fingers(held, False).grip
    result = bench.run(job(swing(held, BOTH)))
    assert (result.outcome, result.cause) == (Outcome.FAILED, Cause.GRIP) and result.state.held_by("left") is None


def test_stop_at_40_percent_keeps_the_grip_and_reset_moves_nothing(bench):
    held = pick(bench).state
    carry = job(swing(held, BOTH))
    bench.at(0.4, bench.thread.stop)
    result = bench.run(carry)
    assert (result.outcome, result.cause) == (Outcome.STOPPED, Cause.STOP) and 0.4 <= result.fraction < 0.5
    assert bench.modes[-2:] == [Mode.STOPPING, Mode.STOPPED]
    assert np.abs(bench.measurements[-1].velocities).max() < 0.02
    assert bench.truth().held_by("left") == result.state.held_by("left") == "block"
    assert bench.run(job(swing(result.state, BOTH))).cause is Cause.LATCHED
    assert bench.thread.reset() and bench.thread.mode is Mode.IDLE
    assert bench.run(carry).cause is Cause.WRONG_START
    assert bench.only_stops_follow_the_first_stop()
    assert bench.run(job(swing(result.state, {"left_A1": -0.2}))).outcome is Outcome.DONE


def test_stop_reaches_the_driver_before_more_time_passes_and_ahead_of_queued_calls(bench):
    seen = {}

    def stop():
        seen["time"] = bench.driver.now()
        seen["call"] = bench.thread.call(lambda _: Halt() in bench.commands)
        bench.thread.stop()

    bench.at(0.3, stop)
    bench.run(job(swing(bench.state, BOTH)))
    first = next(report for report in bench.reports if getattr(report, "command", None) == Halt())
    assert first.time == seen["time"] and seen["call"].result(PATIENCE)


def test_a_job_that_stop_overtakes_never_runs_even_after_reset(bench):
    def submit_stop_reset(_):
        future = bench.thread.submit(job(swing(bench.state, BOTH)))
        bench.thread.stop()
        return future, bench.thread.reset()

    future, was_reset = bench.thread.call(submit_stop_reset).result(PATIENCE)
    result = future.result(PATIENCE)
    assert (result.outcome, result.started, was_reset) == (Outcome.STOPPED, False, False)
    assert not bench.segments


def test_pause_at_peak_speed_stays_on_the_path_within_limits_and_resumes(bench):
    motion = swing(bench.state, BOTH, {**BOTH, "left_A2": -0.8, "left_A1": 1.5})
    bench.at(0.3, bench.thread.pause)
    future = bench.thread.submit(job(motion))
    bench.until(Mode.PAUSED)
    speeds = np.array([measurement.velocities for measurement in bench.measurements])
    assert np.abs(speeds).max() > 1.5 and np.abs(speeds[-1]).max() < 0.02 and not future.done()
    bench.thread.resume()
    assert future.result(PATIENCE).outcome is Outcome.DONE
    assert bench.modes == [Mode.IDLE, Mode.RUNNING, Mode.PAUSING, Mode.PAUSED, Mode.RUNNING, Mode.IDLE]
    assert (
        max(Polyline(motion.trajectory.positions).distance(measurement.q) for measurement in bench.measurements) < 0.01
    )
    sent = np.array([segment.trajectory.velocities[0, 0] for segment in bench.segments])
    assert np.abs(np.diff(sent)).max() / bench.driver.period <= 4 * 1.05


def test_pause_and_then_stop_sends_no_more_motion(bench):
    bench.at(0.3, bench.thread.pause)
    future = bench.thread.submit(job(swing(bench.state, BOTH)))
    bench.until(Mode.PAUSED)
    bench.thread.stop()
    bench.thread.resume()
    assert future.result(PATIENCE).outcome is Outcome.STOPPED
    assert bench.thread.reset() and bench.measured()
    assert bench.only_stops_follow_the_first_stop()


def test_a_job_submitted_while_paused_waits(bench):
    bench.thread.pause()
    future = bench.thread.submit(job(fingers(bench.state, True)))
    bench.until(Mode.PAUSED)
    assert not bench.commands and bench.run(job(fingers(bench.state, True))).cause is Cause.BUSY
    bench.thread.resume()
    assert future.result(PATIENCE).outcome is Outcome.DONE


def test_a_real_robot_starts_at_a_tenth_of_full_speed():
    with Bench(driver=type("Real", (SimDriver,), {"real": True})) as bench:
        motion = swing(bench.state, {"left_A1": 0.2})
        assert bench.run(job(motion)).outcome is Outcome.DONE
        assert bench.driver.now() == pytest.approx(10 * motion.trajectory.duration, rel=0.05)
        with pytest.raises(InputError, match=r"from 0\.01 to 1"):
            bench.thread.set_speed(float("nan"))


@pytest.mark.parametrize("joint", ["left_A1", "right_A4"])
def test_a_motion_that_starts_elsewhere_is_refused(bench, joint):
    result = bench.run(job(swing(end(swing(bench.state, {joint: 0.2})), {"left_A1": 0.3})))
    assert (result.outcome, result.cause, result.started) == (Outcome.REFUSED, Cause.WRONG_START, False)
    assert f"'{joint}' is 0.200 rad" in result.message
    assert not bench.commands and bench.thread.mode is Mode.IDLE


def test_a_small_gap_at_the_start_is_closed_without_a_jump(bench):
    assert bench.run(job(swing(end(swing(bench.state, {"left_A1": 0.015})), {"left_A1": 0.3}))).outcome is Outcome.DONE
    assert bench.segments[0].trajectory.positions[0] == pytest.approx(bench.state.q, abs=1e-3)


def test_drifting_after_stop_is_stopping_and_then_an_alarm(bench):
    bench.at(0.3, tamper(bench, velocities=np.full(len(bench.state.q), 0.1)))
    bench.at(0.3, bench.thread.stop)
    assert bench.run(job(swing(bench.state, BOTH))).outcome is Outcome.STOPPED
    assert bench.modes[-2:] == [Mode.STOPPING, Mode.ALARM] and not bench.thread.reset()
    assert "still moves" in [report for report in bench.reports if isinstance(report, ModeChanged)][-1].message
    tamper(bench)()
    bench.until(Mode.STOPPED)
    assert bench.thread.reset()


def test_a_robot_that_another_controller_drives_is_not_stopped_and_is_no_alarm(bench):
    taken = Fault(FaultKind.LEASE, "The tablet took the lease.")
    bench.at(0.3, tamper(bench, velocities=np.full(len(bench.state.q), 0.1), fault=taken))
    assert bench.run(job(swing(bench.state, BOTH))).cause is Cause.LEASE
    assert bench.modes[-1] is Mode.STOPPING and not bench.thread.reset()
    tamper(bench)()
    bench.until(Mode.STOPPED)
    assert Mode.ALARM not in bench.modes


@pytest.mark.parametrize(
    ("changes", "cause", "mode"),
    [
        ({"age": 1.0}, Cause.STALE, Mode.ALARM),
        ({"q": np.full(16, np.nan)}, Cause.STALE, Mode.ALARM),
        ({"fault": Fault(FaultKind.LEASE, "The tablet took the lease.")}, Cause.LEASE, Mode.STOPPED),
        ({"fault": Fault(FaultKind.HARDWARE, "The right arm's drive failed.")}, Cause.HARDWARE, Mode.STOPPED),
    ],
)
def test_trouble_halts_both_arms(bench, changes, cause, mode):
    bench.at(0.3, tamper(bench, **changes))
    result = bench.run(job(swing(bench.state, BOTH)))
    assert (result.outcome, result.cause, bench.thread.mode) == (Outcome.HALTED, cause, mode)
    assert bench.only_stops_follow_the_first_stop() and np.isfinite(result.state.q).all()
    tamper(bench)()
    bench.until(Mode.STOPPED)
    left, right = bench.truth().q[bench.state.robot.indices(["left_A1", "right_A1"])]
    assert 0.1 < left < 0.8 and right == pytest.approx(-left, abs=0.01)


def test_an_arm_that_does_not_follow_stops_the_other():
    class Seized(SimDriver):
        def send(self, segment):
            super().send(replace(segment, trajectory=replace(segment.trajectory, joints=("left_A1", "left_A2"))))

    with Bench(driver=Seized) as bench:
        result = bench.run(job(swing(bench.state, BOTH)))
        assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.TRACKING) and "right_A1" in result.message
        assert bench.truth().q[0] < 0.3
        assert bench.thread.reset()
        short = bench.run(job(swing(result.state, {"left_A1": 0.05, "right_A1": 0.05})))
        assert (short.outcome, short.cause) == (Outcome.FAILED, Cause.NOT_ARRIVED)


def test_a_lost_link_halts_and_nothing_resumes_when_it_is_mended(bench):
    bench.driver.inject(parse_fault("link=probe@0.5", bench.project))
    result = bench.run(policy_job(swing(bench.state, BOTH)))
    assert (result.outcome, result.cause, bench.thread.mode) == (Outcome.HALTED, Cause.LINK, Mode.ALARM)
    sent = len(bench.segments)
    assert all(check.passed for check in bench.thread.connect().result(PATIENCE))
    assert bench.thread.mode is Mode.STOPPED and bench.thread.reset()
    assert len(bench.segments) == sent and bench.truth().q[0] < 1.15


def test_a_rejected_command_halts_with_its_reason():
    class Rejecting(SimDriver):
        def send(self, segment):
            raise DriverError(FaultKind.REJECTED, "The controller is inactive.")

    with Bench(driver=Rejecting) as bench:
        result = bench.run(job(swing(bench.state, BOTH)))
        assert (result.cause, result.message) == (Cause.REJECTED, "The controller is inactive.")


def test_a_silent_supervisor_halts_the_robot(bench):
    bench.at(0.3, lambda: setattr(bench.thread, "patience", 0.0))
    result = bench.run(job(swing(bench.state, BOTH)))
    assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.HEARTBEAT)


def test_a_listener_that_raises_halts_the_robot_and_the_thread_lives(bench):
    bench.at(0.3, lambda: 1 / 0)
    assert bench.run(job(swing(bench.state, BOTH))).cause is Cause.INTERNAL
    assert bench.thread.reset()


def test_closing_in_motion_stops_first(bench):
    bench.at(0.3, bench.thread.close)
    assert bench.run(job(swing(bench.state, BOTH))).outcome is Outcome.STOPPED
    bench.thread.close()
    assert np.abs(bench.measurements[-1].velocities).max() < 0.02
    with pytest.raises(DriverError, match="closed"):
        bench.measured()


def test_the_simulator_can_fail_a_policy_half_way_or_pass_it_in_silence(bench):
    bench.driver.inject(parse_fault("fail=probe@0.5", bench.project))
    failed = bench.run(policy_job(swing(bench.state, BOTH)))
    assert (failed.outcome, failed.cause) == (Outcome.FAILED, Cause.SKILL) and 0.5 <= failed.fraction < 0.55
    assert bench.thread.reset()
    bench.driver.inject(parse_fault("silent=probe", bench.project))
    assert bench.run(policy_job(swing(failed.state, BOTH))).outcome is Outcome.DONE
    assert tool(bench.truth()) == pytest.approx(tool(failed.state), abs=1e-3)


def test_a_step_that_needs_more_than_the_driver_has_is_refused_before_its_head_moves():
    stiff = type("Stiff", (SimDriver,), {"capabilities": Capabilities(frozenset([Capability.TRAJECTORY]))})
    with Bench(with_skill(policy=Policy(PolicyKind.FORCE)), stiff) as bench:
        head = job(swing(bench.state, BOTH))
        result = bench.run(replace(head, step=replace(head.step, policy=(fingers(head.step.after, True),))))
        assert result.cause is Cause.UNSUPPORTED and "compliance, force, gripper" in result.message
        assert not bench.commands
        assert [check.name for check in bench.checks if not check.passed] == ["Capabilities"]


def test_a_procedure_that_moves_is_refused_while_latched():
    started = []

    class Standing(SimDriver):
        procedures = (Procedure("stand", "Stand", moves=True), Procedure("anchor", "Anchor", moves=False))
        start_procedure = staticmethod(started.append)

    with Bench(driver=Standing) as bench:
        bench.thread.stop()
        bench.thread.start_procedure("anchor").result(PATIENCE)
        with pytest.raises(DriverError, match="not been reset"):
            bench.thread.start_procedure("stand").result(PATIENCE)
        bench.until(Mode.STOPPED)
        assert bench.thread.reset() and started == ["anchor"]
        bench.thread.start_procedure("stand").result(PATIENCE)
        assert started == ["anchor", "stand"]


def test_only_a_native_skill_cannot_be_slowed():
    step = policy_job(swing(rig().state, BOTH)).step
    for kind in PolicyKind:
        needed = needs(with_skill(policy=Policy(kind, source="wave")), step)
        assert needed.slowable == (not needed.capabilities.native) == (kind is not PolicyKind.NATIVE)


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_operator_does_no_motion_is_commanded_while_latched(bench, seed):
    rng, thread, futures = np.random.default_rng(seed), bench.thread, []

    def submit():
        futures.append(thread.submit(job(swing(bench.measured(), {"left_A1": rng.uniform(-0.3, 0.3)}))))

    acts = [submit, submit, thread.stop, thread.reset, thread.reset, thread.pause, thread.resume, thread.resume]
    for _ in range(150):
        rng.choice([*acts, bench.measured, lambda: thread.set_speed(rng.uniform(0.3, 1))])()
    thread.close()
    latched = False
    for report in bench.reports:
        if isinstance(report, ModeChanged):
            latched = report.mode in (Mode.STOPPING, Mode.STOPPED, Mode.ALARM)
        elif hasattr(report, "command"):
            assert not latched or report.command == Halt()
    results = [future.result(0) for future in futures]
    assert len(results) == sum(isinstance(report, JobResult) for report in bench.reports)
    assert not {Cause.INTERNAL, Cause.TRACKING} & {result.cause for result in results}


def test_a_head_that_meets_something_unforeseen_is_halted_by_its_force():
    with Bench() as bench:
        x, y, _ = tool(bench.state)
        result = bench.run(job(reach(bench.state, (x, y, -0.1), seconds=8)))
        assert (result.outcome, result.cause) == (Outcome.HALTED, Cause.FORCE)
        assert tool(bench.truth())[2] > -0.02
