"""The driver thread: the only caller of a driver."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from drivers.execution import Execution, Wait
from drivers.guard import stale, trouble
from drivers.interface import Capabilities, Check, Driver, DriverError, Fault, FaultKind, Measurement, Segment
from drivers.jobs import Cause, Commanded, Ended, Halt, Job, JobResult, Measured, Mode, Native, Outcome, Report
from drivers.joints import Joints
from drivers.latch import Latch
from drivers.needs import needs, policy_of
from drivers.perform import perform
from drivers.preflight import preflight, warm_up
from planner.model.facts import Fact
from planner.model.plan import Grip

T = TypeVar("T")
log = logging.getLogger(__name__)

STEADY = 0.1
"""Seconds for which the robot must be seen still before it counts as stopped, or seen moving before it no longer is."""
POLL = 0.1
"""Seconds of wall time between measurements while a simulation's own time stands still."""


class DriverThread:
    """Every method may be called from any thread, and none blocks but `close`.

    `listen` is called on the driver thread, in order, and must not block. `pace` is for a stepped driver: 1 runs it in
    real time, idle or not; None runs it as fast as it can, and its time stands still between jobs and while paused.
    `trusted` lets the project's own code run. A job is halted when `heartbeat` has not been called for `patience`
    seconds of wall time; submitting counts as one, and None turns that off.
    """

    def __init__(
        self,
        driver: Driver,
        listen: Callable[[Report], None],
        *,
        pace: float | None = None,
        trusted: bool = False,
        patience: float | None = 2.0,
    ) -> None:
        self.pace, self.trusted, self.patience = pace, trusted, patience
        self.capabilities = Capabilities()
        self.latest: Measurement | None = None
        self.speed = 0.1 if driver.real else 1.0
        self._driver, self._listen = driver, listen
        self._joints = Joints(driver.project.robot, driver.tolerances)
        self._wake = threading.Event()
        self._outbox: deque[Report] = deque()
        self._calls: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._connects: deque[Future[tuple[Check, ...]]] = deque()
        self._latch = Latch(self._outbox.append)
        self._admitting, self._commanding = threading.Lock(), threading.RLock()
        self._job: tuple[Job, Future[JobResult]] | None = None
        self._run: Execution | None = None
        self._connected = self._paused = self._ending = self._closing = False
        self._beat = self._due = time.monotonic()
        self._moved_at = self._still_at = 0.0
        self._thread = threading.Thread(target=self._main, name="driver", daemon=True)
        self._thread.start()

    @property
    def mode(self) -> Mode:
        return self._latch.mode

    def connect(self) -> Future[tuple[Check, ...]]:
        """Connect, or mend a lost link, and give the preflight list. It may fail with `DriverError`. A latch stays."""
        future: Future[tuple[Check, ...]] = Future()
        self._queue(future, lambda: self._connects.append(future))
        return future

    def preflight(self) -> Future[tuple[Check, ...]]:
        return self.call(lambda driver: preflight(driver, self._measure()))

    def submit(self, job: Job) -> Future[JobResult]:
        """Run one job. It is refused while another runs, or while latched. The listener gets the result too."""
        future: Future[JobResult] = Future()
        future.set_running_or_notify_cancel()
        self.heartbeat()
        with self._admitting:
            refusal = self._refusal(job)
            if refusal is None:
                self._job = job, future
        if refusal is not None:
            result = JobResult(job, Outcome.REFUSED, *refusal, job.state)
            self._outbox.append(result)
            future.set_result(result)
        self._wake.set()
        return future

    def stop(self) -> None:
        """Latch, and stop the robot ahead of all else. No command but a stop follows until `reset`."""
        self._latch.trip(Ended(Outcome.STOPPED, Cause.STOP, "Stopped by the operator."))
        self._wake.set()
        if self._commanding.acquire(timeout=0.05):  # a command that was already on its way out goes before we return
            self._commanding.release()

    def reset(self) -> bool:
        """Undo the latch and any pause, at once, moving nothing. False, and no change, if stopping or in alarm."""
        with self._admitting:
            if self._job is not None and not self._ending:  # resetting must never be a way to resume
                return self._latch.reason is None
            if free := self._latch.reset(Mode.IDLE if self._connected else Mode.DISCONNECTED):
                self._paused = False
        self._wake.set()
        return free

    def pause(self) -> None:
        """Slow to rest along the path. A native skill cannot, and is stopped. A job submitted now waits."""
        self._paused = True
        self._wake.set()

    def resume(self) -> None:
        self._paused = False
        self._wake.set()

    def set_speed(self, speed: float) -> None:
        """From 0.01 to 1. It starts at 0.1 on a real robot, and at 1 otherwise."""
        if not 0.01 <= speed <= 1:
            raise ValueError(f"The speed must be from 0.01 to 1, not {speed}.")
        self.speed = speed

    def heartbeat(self) -> None:
        self._beat = time.monotonic()

    def measure(self) -> Future[Measurement]:
        """A fresh measurement."""
        return self.call(lambda _: self._measure())

    def observe(self, fact: Fact) -> Future[bool | None]:
        return self.call(lambda driver: driver.observe(fact))

    def call(self, function: Callable[[Driver], T]) -> Future[T]:
        """Run something quick that is particular to one driver, such as injecting a fault, between two periods."""
        future: Future[T] = Future()
        self._queue(future, lambda: self._calls.append((partial(function, self._driver), future)))
        return future

    def close(self) -> None:
        """Stop the robot if it is moving, close the driver, and end the thread."""
        with self._admitting:
            self._closing = True
            if self._job is not None:
                self._latch.trip(Ended(Outcome.STOPPED, Cause.STOP, "Stopped because the driver was closed."))
        self._wake.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _queue(self, future: Future[Any], append: Callable[[], None]) -> None:
        future.set_running_or_notify_cancel()
        with self._admitting:
            if not (closed := self._closing):
                append()
        if closed:
            future.set_exception(DriverError(FaultKind.LINK, "The driver is closed."))
        self._wake.set()

    def _refusal(self, job: Job) -> tuple[Cause, str] | None:
        needed, skill = needs(self._driver.project, job.step), job.step.action.skill
        if self._latch.reason is not None:
            return Cause.LATCHED, "The robot was stopped, and has not been reset."
        if self._closing or not self._connected:
            return Cause.NOT_CONNECTED, "No robot is connected."
        if self._job is not None:
            return Cause.BUSY, "Another motion is running."
        if lacking := self.capabilities.lacking(needed.capabilities):
            return Cause.UNSUPPORTED, f"'{skill}' needs what this driver lacks: {', '.join(lacking)}."
        if needed.trust and not self.trusted:
            return Cause.UNTRUSTED, f"'{skill}' runs the project's own code, and its folder is not trusted."
        return None

    # All that follows runs on the driver thread.

    def _main(self) -> None:
        try:
            while not self._closing or self._job is not None or self._latch.pending:
                if self._job is not None:
                    self._work(*self._job)
                elif self._latch.pending:
                    self._halt()
                elif self._connects:
                    _settle(self._connect, self._connects.popleft())
                else:
                    self._idle()
            self._serve()
            for future in self._connects:
                future.set_exception(DriverError(FaultKind.LINK, "The driver is closed."))
        finally:
            self._connected = False
            self._driver.close()
            self._latch.enter(Mode.DISCONNECTED)
            self._tell()

    def _connect(self) -> tuple[Check, ...]:
        warm_up(self._driver.project)
        self._driver.connect()
        self._joints.tolerances = self._driver.tolerances
        self.capabilities, self.latest = self._driver.capabilities, self._driver.measure()
        self._connected = True
        if self._latch.reason is not None:  # the stop may never have arrived
            self._halt()
        self._latch.enter(Mode.IDLE)
        self._tell(Measured(self.latest))
        return preflight(self._driver, self.latest)

    def _idle(self) -> None:
        if not self._connected:
            self._rest()
            return
        if self._frozen and self.mode is not Mode.ALARM:
            self._rest()
        else:
            self._period(self.pace or 1.0)
        if self._job is None and not self._latch.pending:
            self._tell(Measured(measurement := self._measure()))
            if self._latch.reason is not None:
                self._judge_stop(measurement, overdue=measurement.time - self._still_at > 3 * STEADY)

    def _work(self, job: Job, future: Future[JobResult]) -> None:
        ended = self._attempt(job)
        run, self._ending = self._run, True
        if ended is not None and ended.outcome is not Outcome.REFUSED:
            self._latch.trip(ended)
        if self._latch.pending:
            self._halt()
        outcome, cause, message = (ended.outcome, ended.cause, ended.message) if ended else (Outcome.DONE, None, "")
        result = JobResult(job, outcome, cause, message, job.state)
        if run is not None:
            sound = stale(run.measurement, self._driver.tolerances) is None
            state = run.state if sound else run.believed
            result = replace(result, state=state, fraction=run.fraction, started=run.started)
        self._latch.enter(Mode.IDLE)
        with self._admitting:
            self._job, self._run, self._ending = None, None, False
        self._tell(result)
        future.set_result(result)

    def _attempt(self, job: Job) -> Ended | None:
        try:
            self._check_latch()
            measurement = self._measure()
            if (fault := trouble(measurement, self._driver.tolerances)) is not None:
                return Ended(Outcome.REFUSED, fault.cause, fault.message)
            self._run = run = Execution(self._driver, self._joints, job, measurement, self._command, self._wake.set)
            with closing(perform(run)) as periods:
                try:
                    self._steer(run)
                    for wait in periods:
                        self._between(run, wait)
                except Ended as ended:
                    if ended.outcome is not Outcome.REFUSED:  # stop the robot before tidying up after the policy
                        self._latch.trip(ended)
                        self._send_stop()
                    raise
            while self._latch.reason is None and self._coasting(run):
                self._between(run, Wait.PERIOD)
        except Ended as ended:
            return ended
        except DriverError as error:
            return Ended.by(error.fault)
        except Exception as error:
            log.exception("A job failed unexpectedly")
            return Ended(Outcome.HALTED, Cause.INTERNAL, f"Halted by an internal error: {error!r}.")
        return None

    def _coasting(self, run: Execution) -> bool:
        """Whether the last segment is still braking, as it is when the driver has cut a policy short."""
        segment = run.segment
        run.resting = run.resting or not segment or run.measurement.time > segment.start + segment.trajectory.duration
        return not run.resting

    def _between(self, run: Execution, wait: Wait) -> None:
        suspended = self._frozen and (wait is Wait.ANSWER or (self.mode is Mode.PAUSED and self._paused))
        if suspended:
            self._rest()
        else:
            self._period(self.pace)
        self._check_latch()
        measurement = self._measure()
        if (fault := trouble(measurement, self._driver.tolerances)) is not None:
            raise fault
        run.update(measurement)
        if self.patience is not None and time.monotonic() - self._beat > self.patience:
            raise Ended(Outcome.HALTED, Cause.HEARTBEAT, f"The supervisor was silent for {self.patience:g} s.")
        if not suspended:
            self._tell(Measured(measurement, run.job, run.believed, run.fraction))
        self._steer(run)

    def _steer(self, run: Execution) -> None:
        paused = self._paused
        held = run.speed == 0 and run.resting and self._joints.moving(run.measurement) is None
        run.speed = 0.0 if paused else self.speed
        self._latch.enter(Mode.RUNNING if not paused else Mode.PAUSED if held else Mode.PAUSING)
        self._tell()

    def _check_latch(self) -> None:
        if (reason := self._latch.reason) is not None:
            raise Ended(reason.outcome, reason.cause, reason.message)

    def _command(self, command: Segment | Grip | Native) -> None:
        assert self._run is not None
        job = self._run.job
        with self._commanding:
            self._check_latch()
            if isinstance(command, Segment):
                self._driver.send(command)
            elif isinstance(command, Grip):
                self._driver.grip(command)
            else:
                self._driver.start_native(command.name, job.step, policy_of(self._driver.project, job.step).options)
            self._tell(Commanded(self._driver.now(), command, job))

    def _send_stop(self) -> bool:
        try:
            self._driver.stop()
        except Exception as error:
            log.warning("The stop did not reach the robot: %s", error)
            return False
        self._tell(Commanded(self._driver.now(), Halt(), self._job[0] if self._job else None))
        return True

    def _halt(self) -> None:
        """Tell the driver to stop, again if that fails, and stay until the robot is still or overdue."""
        self._latch.take()
        if not self._connected:
            self._latch.enter(Mode.STOPPED)
            return
        sent, began = self._send_stop(), self._driver.now()
        self._moved_at, waited = began, 0.0
        while True:
            self._period(self.pace)
            if self._latch.pending or not sent:
                self._latch.take()
                sent = self._send_stop()
            measurement, run = self._measure(), self._run
            if run is not None and stale(measurement, self._driver.tolerances) is None:
                run.measurement = measurement
            self._tell(Measured(measurement, run.job, run.believed, run.fraction) if run else Measured(measurement))
            waited = max(waited + self._driver.period, self._driver.now() - began)
            if self._judge_stop(measurement, overdue=waited > self._driver.tolerances.settling):
                return

    def _judge_stop(self, measurement: Measurement, overdue: bool) -> bool:
        """Enter `STOPPED` or `ALARM`, if it is time to."""
        now = self._driver.now()
        lost = measurement.fault is not None and measurement.fault.kind is FaultKind.LINK
        if lost or stale(measurement, self._driver.tolerances):
            alarm, overdue = "The robot is out of touch, and may still be moving. Use its emergency stop.", True
        elif (worst := self._joints.moving(measurement)) is not None:
            speed = self._joints.describe(worst, measurement.velocities).replace(" is ", " still moves at ")
            alarm = f"{speed}/s after Stop. Use the robot's emergency stop."
        else:
            self._still_at = now
            if now - self._moved_at >= STEADY - 1e-9:
                self._latch.enter(Mode.STOPPED)
                return True
            return False
        self._moved_at = now
        if overdue:
            self._latch.enter(Mode.ALARM, alarm)
        return overdue

    @property
    def _frozen(self) -> bool:
        return self._driver.stepped and self.pace is None

    def _measure(self) -> Measurement:
        if not self._connected or self.latest is None:
            raise DriverError(FaultKind.LINK, "No robot is connected.")
        try:
            self.latest = self._driver.measure()
        except Exception as error:
            self.latest = replace(self.latest, fault=Fault(FaultKind.LINK, f"The driver could not measure: {error}"))
        return self.latest

    def _period(self, pace: float | None) -> None:
        """Let one period pass, serving calls meanwhile. Stop cuts it short."""
        driver = self._driver
        self._serve()
        if not driver.stepped:
            due = (self.latest.time if self.latest else driver.now()) + driver.period
            due = min(max(due, driver.now() + driver.period / 2), driver.now() + driver.period)
            while (left := due - driver.now()) > 0 and not self._latch.pending:
                self._wait(left)
                self._serve()
            return
        if pace is not None:
            self._due = max(self._due + driver.period / pace, time.monotonic() - POLL)
            while (left := self._due - time.monotonic()) > 0 and not self._latch.pending:
                self._wake.wait(left)
                self._serve()
        if not self._latch.pending:
            self._wait(driver.period)

    def _wait(self, seconds: float) -> None:
        try:
            self._driver.wait(seconds, self._wake)
        except Exception as error:
            if self._latch.reason is None:
                self._latch.trip(Ended(Outcome.HALTED, Cause.HARDWARE, f"The driver failed: {error}"))
            self._wake.wait(seconds)

    def _rest(self) -> None:
        """Wait for something to do, with the driver's clock left alone."""
        self._tell()
        self._wake.wait(POLL)
        self._serve()

    def _serve(self) -> None:
        self._wake.clear()
        while self._calls and not self._latch.pending:
            _settle(*self._calls.popleft())
        if self._calls:
            self._wake.set()
        self._tell()

    def _tell(self, *reports: Report) -> None:
        self._outbox.extend(reports)
        while self._outbox:
            try:
                self._listen(self._outbox.popleft())
            except Exception as error:
                log.exception("The driver thread's listener failed")
                if self._job is not None and self._latch.reason is None:
                    self._latch.trip(Ended(Outcome.HALTED, Cause.INTERNAL, f"Halted by an internal error: {error!r}."))


def _settle(function: Callable[[], T], future: Future[T]) -> None:
    try:
        result = function()
    except Exception as error:
        future.set_exception(error)
    else:
        future.set_result(result)
