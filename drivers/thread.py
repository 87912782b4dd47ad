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

from drivers.background import settle
from drivers.brake import Brake
from drivers.execution import Execution, Wait
from drivers.guard import trouble
from drivers.interface import Capabilities, Check, Driver, DriverError, FaultKind, Measurement, Segment
from drivers.jobs import Cause, Commanded, Ended, Job, JobResult, Measured, Mode, Native, Outcome, Report
from drivers.joints import Joints
from drivers.needs import needs
from drivers.perform import perform
from drivers.preflight import preflight, warm_up
from drivers.pulse import Pulse
from planner.model.diagnostics import bad
from planner.model.facts import Fact
from planner.model.plan import Grip

T = TypeVar("T")
log = logging.getLogger(__name__)

SLOWEST = 0.01


def check_speed(speed: float) -> None:
    if not SLOWEST <= speed <= 1:
        raise bad("speed", f"give a fraction from {SLOWEST:g} to 1, not {speed:g}")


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
        self.trusted, self.patience = trusted, patience
        self.capabilities = Capabilities()
        self.speed = 0.1 if driver.real else 1.0
        self._driver, self._pulse = driver, Pulse(driver, listen, pace)
        self._latch, self._joints = self._pulse.latch, Joints(driver.project.robot, driver.tolerances)
        self._brake = Brake(self._pulse, self._joints)
        self._connects: deque[Future[tuple[Check, ...]]] = deque()
        self._admitting, self._commanding = threading.Lock(), threading.Lock()
        self._job: tuple[Job, Future[JobResult]] | None = None
        self._run: Execution | None = None
        self._paused = self._ending = self._closing = False
        self._beat = time.monotonic()
        self._thread = threading.Thread(target=self._main, name="driver", daemon=True)
        self._thread.start()

    @property
    def mode(self) -> Mode:
        return self._latch.mode

    @property
    def latest(self) -> Measurement | None:
        """None until the driver has connected."""
        return self._pulse.latest

    def connect(self) -> Future[tuple[Check, ...]]:
        """Connect, or mend a lost link, and give the preflight list. It may fail with `DriverError`. A latch stays."""
        future: Future[tuple[Check, ...]] = Future()
        self._queue(future, lambda: self._connects.append(future))
        return future

    def preflight(self) -> Future[tuple[Check, ...]]:
        return self.call(lambda driver: preflight(driver, self._pulse.measure()))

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
            self._pulse.outbox.append(result)
            future.set_result(result)
        self._pulse.wake.set()
        return future

    def stop(self) -> None:
        """Latch, and stop the robot ahead of all else. No command but a stop follows until `reset`."""
        self._latch.trip(Ended(Outcome.STOPPED, Cause.STOP, "Stopped by the operator."))
        self._pulse.wake.set()
        self._driver.interrupt()
        if self._commanding.acquire(timeout=0.05):  # a command that was already on its way out goes before we return
            self._commanding.release()

    def reset(self) -> bool:
        """Undo the latch and any pause, at once, moving nothing. False, and no change, if stopping or in alarm."""
        with self._admitting:
            if self._job is not None and not self._ending:  # resetting must never be a way to resume
                return self._latch.reason is None
            if free := self._latch.reset(Mode.IDLE if self.latest else Mode.DISCONNECTED):
                self._paused = False
        self._pulse.wake.set()
        return free

    def pause(self) -> None:
        """Slow to rest along the path. A native skill cannot, and is stopped. A job submitted now waits."""
        self._paused = True
        self._pulse.wake.set()

    def resume(self) -> None:
        self._paused = False
        self._pulse.wake.set()

    def set_speed(self, speed: float) -> None:
        """It starts at 0.1 on a real robot, and at 1 otherwise."""
        check_speed(speed)
        self.speed = speed

    def heartbeat(self) -> None:
        self._beat = time.monotonic()

    def measure(self) -> Future[Measurement]:
        """A fresh measurement."""
        return self.call(lambda _: self._pulse.measure())

    def observe(self, fact: Fact) -> Future[bool | None]:
        return self.call(lambda driver: driver.observe(fact))

    def start_procedure(self, name: str) -> Future[None]:
        """One of the driver's `procedures`. It fails with `DriverError` during a job, or if it moves while latched."""

        def start(driver: Driver) -> None:
            moves = any(procedure.moves for procedure in driver.procedures if procedure.name == name)
            with self._commanding:
                if self._job is not None:
                    raise DriverError(FaultKind.REJECTED, "A motion is running.")
                if moves and self._latch.reason is not None:
                    raise DriverError(FaultKind.REJECTED, "The robot was stopped, and has not been reset.")
                driver.start_procedure(name)

        return self.call(start)

    def call(self, function: Callable[[Driver], T]) -> Future[T]:
        """Run something quick that is particular to one driver, such as injecting a fault, between two periods."""
        future: Future[T] = Future()
        self._queue(future, lambda: self._pulse.calls.append((partial(function, self._driver), future)))
        return future

    def close(self) -> None:
        """Stop the robot if it is moving, close the driver, and end the thread."""
        with self._admitting:
            self._closing = True
            if self._job is not None:
                self._latch.trip(Ended(Outcome.STOPPED, Cause.STOP, "Stopped because the driver was closed."))
        self._pulse.wake.set()
        self._driver.interrupt()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _queue(self, future: Future[Any], append: Callable[[], None]) -> None:
        future.set_running_or_notify_cancel()
        with self._admitting:
            if not (closed := self._closing):
                append()
        if closed:
            future.set_exception(_closed())
        self._pulse.wake.set()

    def _refusal(self, job: Job) -> tuple[Cause, str] | None:
        needed, skill = needs(self._driver.project, job.step), job.step.action.skill
        if self._latch.reason is not None:
            return Cause.LATCHED, "The robot was stopped, and has not been reset."
        if self._closing or self.latest is None:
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
        pulse = self._pulse
        try:
            while not self._closing or self._job is not None or self._latch.pending:
                if self._job is not None:
                    self._work(*self._job)
                elif self._latch.pending:
                    self._brake.halt()
                elif self._connects:
                    settle(self._connect, self._connects.popleft())
                else:
                    self._idle()
            pulse.serve()
        finally:  # even if the thread itself has failed, the driver is closed and nobody is left waiting
            with self._admitting:
                self._closing = True
            for future in (*self._connects, *(future for _, future in pulse.calls), *(self._job or ())[1:]):
                future.set_exception(_closed())
            self._driver.close()
            self._latch.enter(Mode.DISCONNECTED)
            pulse.tell()

    def _connect(self) -> tuple[Check, ...]:
        driver = self._driver
        warm_up(driver.project)
        driver.connect()
        self._joints.tolerances, self.capabilities = driver.tolerances, driver.capabilities
        self._pulse.latest = driver.measure()
        if self._latch.reason is not None and self._job is None:  # the stop may never have arrived
            self._brake.halt()
        self._latch.enter(Mode.IDLE)
        self._pulse.tell(Measured(self._pulse.latest))
        return preflight(driver, self._pulse.latest)

    def _idle(self) -> None:
        pulse = self._pulse
        if pulse.latest is None or (pulse.headless and self.mode not in (Mode.STOPPING, Mode.ALARM)):
            pulse.rest()
        else:
            pulse.period(pulse.pace or 1.0)
        if pulse.latest is not None and self._job is None and not self._latch.pending:
            pulse.tell(Measured(measurement := pulse.measure()))
            if self._latch.reason is not None:
                self._brake.watch(measurement)

    def _work(self, job: Job, future: Future[JobResult]) -> None:
        ended = self._attempt(job)
        run, self._ending = self._run, True
        if ended is not None and ended.outcome is not Outcome.REFUSED:
            self._latch.trip(ended)
        if self._latch.pending:
            self._brake.halt(run)
        outcome, cause, message = (ended.outcome, ended.cause, ended.message) if ended else (Outcome.DONE, None, "")
        result = JobResult(job, outcome, cause, message, job.state)
        if run is not None:
            result = replace(result, state=run.state, fraction=run.fraction, started=run.started)
        self._latch.enter(Mode.IDLE)
        with self._admitting:
            self._job, self._run, self._ending = None, None, False
        self._pulse.tell(result)
        future.set_result(result)

    def _attempt(self, job: Job) -> Ended | None:
        try:
            self._latch.permit()
            measurement = self._pulse.measure()
            if (fault := trouble(measurement, self._driver.tolerances)) is not None:
                return Ended(Outcome.REFUSED, fault.cause, fault.message)
            self._run = Execution(self._driver, self._joints, job, measurement, self._command, self._pulse.wake.set)
            self._steer(self._run)
            with closing(perform(self._run)) as periods:
                for wait in periods:
                    self._between(self._run, wait)
        except Ended as ended:
            return ended
        except DriverError as error:
            return Ended.by(error.fault)
        except Exception as error:
            log.exception("A job failed unexpectedly")
            return Ended.unexpectedly(error)
        return None

    def _between(self, run: Execution, wait: Wait) -> None:
        pulse = self._pulse
        suspended = pulse.headless and (wait is Wait.ANSWER or (self.mode is Mode.PAUSED and self._paused))
        if suspended:
            pulse.rest()
        else:
            pulse.period(pulse.pace)
        self._latch.permit()
        measurement = pulse.measure()
        if (fault := trouble(measurement, self._driver.tolerances)) is not None:
            raise fault
        run.update(measurement)
        if self.patience is not None and time.monotonic() - self._beat > self.patience:
            raise Ended(Outcome.HALTED, Cause.HEARTBEAT, f"The supervisor was silent for {self.patience:g} s.")
        if not suspended:
            pulse.tell(Measured(measurement, run.job, run.believed, run.fraction))
        self._steer(run)

    def _steer(self, run: Execution) -> None:
        paused = self._paused
        held = run.speed == 0 and run.resting and self._joints.moving(run.measurement) is None
        run.speed = 0.0 if paused else self.speed
        self._latch.enter(Mode.RUNNING if not paused else Mode.PAUSED if held else Mode.PAUSING)
        self._pulse.tell()

    def _command(self, command: Segment | Grip | Native) -> None:
        run, driver = self._run, self._driver
        assert run is not None
        with self._commanding:
            self._latch.permit(Commanded(driver.now(), command, run.job))
            if isinstance(command, Segment):
                driver.send(command)
            elif isinstance(command, Grip):
                driver.grip(command)
            else:
                driver.start_native(command.name, run.step, run.policy.options)


def _closed() -> DriverError:
    return DriverError(FaultKind.LINK, "The driver is closed.")
