"""The session's end of a connection to a robot: it turns the driver thread's reports into events."""

import asyncio
import contextlib
import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from drivers import jobs, registry
from drivers.guard import trouble
from drivers.interface import Capabilities, Check, Driver, DriverError, Measurement, Segment
from drivers.merge import merge
from drivers.thread import DriverThread
from planner.model.diagnostics import InputError
from planner.model.project import Project
from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session.background import in_background
from tasp_app.session.setbacks import Refused, Setback
from tasp_app.session.signals import Gauges
from tasp_app.session.stream import Stream
from tasp_app.session.trust import is_trusted
from tasp_app.session.values import Cause, Link, Outcome, Signals

T = TypeVar("T")

SIMULATOR = "sim"
NO_DRIVER = "Driver"
"""The name of the preflight line that fails when a driver is not installed, or its settings are wrong."""
MOVING_SECONDS, RESTING_SECONDS = 0.039, 0.2
"""Between the measurements that are passed on."""
PATIENCE = 2.0
"""Seconds without a heartbeat after which a real robot is halted."""
SIMULATED_PATIENCE = 30.0

_LINK = (jobs.Cause.LINK, jobs.Cause.STALE, jobs.Cause.NOT_CONNECTED)
_FAULT = (jobs.Cause.LEASE, jobs.Cause.ESTOP, jobs.Cause.HARDWARE, jobs.Cause.REJECTED, jobs.Cause.INTERNAL)


def create_driver(name: str, project: Project, settings: Mapping[str, Any] | None = None) -> Driver:
    """A driver that is not yet connected, named as for `--driver`. A project's own needs its folder to be trusted."""
    return registry.create(name, project, settings, is_trusted(project.folder))


def cause_of(cause: jobs.Cause | None) -> Cause:
    if cause in (jobs.Cause.STOP, jobs.Cause.LATCHED):
        return Cause.OPERATOR
    return Cause.LINK if cause in _LINK else Cause.FAULT if cause in _FAULT else Cause.GUARD


def setback_of(result: jobs.JobResult, doing: str) -> Setback:
    """For a job that did not run to its end."""
    why = f"{doing}: {result.message}"
    if result.outcome is jobs.Outcome.FAILED:
        return Setback(why, Outcome.FAILED)
    if result.outcome is jobs.Outcome.REFUSED and cause_of(result.cause) is Cause.GUARD:
        return Setback(why)
    return Setback(why, Outcome.STOPPED, cause_of(result.cause))


class Watcher(Protocol):
    """Who hears of what the robot does unasked."""

    def halt(self, cause: Cause, why: str) -> None: ...
    def mode_changed(self, report: jobs.ModeChanged) -> None: ...
    def job_ended(self, result: jobs.JobResult) -> None: ...
    def rested(self, state: WorldState) -> None: ...


class Rig:
    """Only `stop` may be called from another thread than the session's."""

    watcher: Watcher

    def __init__(self, stream: Stream, realtime: bool) -> None:
        self.realtime = realtime
        self.driver: Driver | None = None
        self.busy = False
        """Whether a job's result is still to come."""
        self.attentive = False
        """Whether measurements at rest are passed on as often as in motion, since somebody may be guiding the robot."""
        self.gauges = Gauges()
        self._stream = stream
        self._thread: DriverThread | None = None
        self._ids = itertools.count(1)
        self._result: asyncio.Future[jobs.JobResult] | None = None
        self._clocks: tuple[float, float] | None = None
        """The driver's time and the session's, at the last measurement."""
        self._rearranging = 0
        self._password = ""

    @property
    def mode(self) -> jobs.Mode:
        return self._thread.mode if self._thread else jobs.Mode.DISCONNECTED

    @property
    def thread(self) -> DriverThread:
        if self._thread is None:
            raise Setback("No robot is connected.")
        return self._thread

    @property
    def capabilities(self) -> Capabilities:
        return self.thread.capabilities

    @property
    def simulated(self) -> bool:
        """Whether this is the bundled simulator, whose true world can be read and set."""
        return self.driver is not None and not self.driver.real and hasattr(self.driver, "rearrange")

    @property
    def patience(self) -> float:
        return PATIENCE if self.driver and self.driver.real else SIMULATED_PATIENCE

    def stop(self) -> None:
        if thread := self._thread:
            thread.stop()

    def reset(self) -> bool:
        return self._thread is None or self._thread.reset()

    def set_paused(self, paused: bool) -> None:
        (self.thread.pause if paused else self.thread.resume)()

    def heartbeat(self) -> None:
        if self._thread:
            self._thread.heartbeat()

    def trust(self) -> None:
        if self._thread:
            self._thread.trusted = True

    async def connect(self, name: str, project: Project, settings: Mapping[str, Any]) -> None:
        """In place of any earlier connection. Whether it worked is in the link's event."""
        await self.disconnect()
        self._password = str({**project.drivers.get(name, {}), **settings}.get("password") or "")
        try:
            self.driver = driver = await in_background(lambda: create_driver(name, project, settings))
        except Exception as error:
            detail = str(error) if isinstance(error, InputError | DriverError | ValueError) else repr(error)
            self._linked(name, name == SIMULATOR, False, Check(NO_DRIVER, False, detail))
            return
        self._clocks, self.gauges.status = None, ()
        self._thread = DriverThread(
            driver,
            _Relay(self, driver).hear,
            pace=1.0 if self.realtime else None,
            trusted=is_trusted(project.folder),
            patience=self.patience,
        )
        self._stream.configure(speed=self._thread.speed)
        if not await self.mend(name):
            await self.disconnect()

    async def mend(self, name: str) -> bool:
        """Connect the present driver, again if its link was lost. A latch stays."""
        assert self.driver is not None
        connecting = f"Connecting to {name}"
        if self.driver.real and not self._stream.view.busy:
            self._stream.emit(e.Busy(connecting))
        try:
            checks = await asyncio.wrap_future(self.thread.connect())
        except Exception as error:
            self._linked(name, not self.driver.real, False, Check("Connection", False, str(error) or repr(error)))
            return False
        finally:
            if self._stream.view.busy == connecting:
                self._stream.emit(e.Busy(""))
        self._linked(name, not self.driver.real, True, *checks)
        return True

    async def disconnect(self) -> None:
        if thread := self._thread:
            await in_background(thread.close)
            self._thread, self.driver, self.busy = None, None, False
            self._unlinked()

    async def preflight(self) -> tuple[Check, ...]:
        """The list as it is now."""
        return await asyncio.wrap_future(self.thread.preflight())

    async def poll(self) -> None:
        """Keep a real robot's preflight list current, and its own lines, such as who holds its lease."""
        link = self._stream.view.link
        if not (self.driver and self.driver.real and link and link.connected):
            return
        with contextlib.suppress(DriverError, Setback):  # a lost link is reported with the measurements
            self.gauges.status = tuple((it.name, it.detail) for it in await self.call(lambda it: it.preflight()))
            checks = await self.preflight()
            changed = [(it.name, it.passed) for it in checks] != [(it.name, it.passed) for it in link.preflight]
            if changed and link is self._stream.view.link:
                self._stream.emit(e.LinkChanged(replace(link, preflight=checks)))

    async def measure(self) -> Measurement:
        """A sound measurement, or else a setback."""
        try:
            measurement = await asyncio.wrap_future(self.thread.measure())
        except DriverError as error:
            raise Setback(str(error), Outcome.STOPPED, Cause.LINK) from None
        assert self.driver is not None
        if ended := trouble(measurement, self.driver.tolerances):
            raise Setback(ended.message, Outcome.STOPPED, cause_of(ended.cause))
        return measurement

    async def call(self, function: Callable[[Any], T]) -> T:
        return await asyncio.wrap_future(self.thread.call(function))

    async def on_simulator(self, function: Callable[[Any], T]) -> T:
        if not self.simulated:
            raise Refused("That is only for the simulator.")
        return await self.call(function)

    async def rearrange(self) -> None:
        """Put the simulator's world where the belief has it."""
        project = replace(self._stream.project, state=self._stream.belief.state)
        self._rearranging += 1
        try:
            measurement = await self.on_simulator(lambda sim: (sim.rearrange(project), sim.measure())[1])
        finally:
            self._rearranging -= 1
        self._stream.emit(e.Measured(merge(project.state, measurement), Signals(), measurement.amounts))

    def run(self, job: jobs.Job, speed: float) -> asyncio.Future[jobs.JobResult]:
        """The watcher hears the result, even if whoever waits for it has been cancelled."""
        self.thread.set_speed(speed)
        self.set_paused(self._stream.view.paused)  # undoing the latch after a failed skill also undoes a pause
        self.busy, self._result = True, asyncio.get_running_loop().create_future()
        self.thread.submit(job)
        return self._result

    def _linked(self, name: str, simulated: bool, connected: bool, *checks: Check) -> None:
        procedures = self.driver.procedures if self.driver and connected else ()
        if not connected and self._password:  # an error may quote the settings that it refuses
            checks = tuple(replace(it, detail=it.detail.replace(self._password, "***")) for it in checks)
        self._stream.emit(e.LinkChanged(Link(next(self._ids), name, simulated, connected, checks, procedures)))

    def _unlinked(self) -> None:
        if (link := self._stream.view.link) and link.connected:
            self._stream.emit(e.LinkChanged(replace(link, connected=False, preflight=(), procedures=())))

    def take(self, driver: Driver, report: jobs.Report, segment: Segment | None) -> None:
        if driver is not self.driver:
            return
        match report:
            case jobs.ModeChanged():
                self.watcher.mode_changed(report)
            case jobs.Measured():
                self._measured(driver, report, segment)
            case jobs.JobResult():
                self.busy = False
                if self._result and not self._result.done():
                    self._result.set_result(report)
                self.watcher.job_ended(report)

    def _measured(self, driver: Driver, report: jobs.Measured, segment: Segment | None) -> None:
        stream, measurement = self._stream, report.measurement
        if self._rearranging:
            return
        if self._clocks and driver.stepped:
            stream.catch_up(self._clocks[1] + measurement.time - self._clocks[0])
        self._clocks = measurement.time, stream.now
        if ended := trouble(measurement, driver.tolerances):
            if ended.cause is jobs.Cause.LINK:
                self._unlinked()
            signals = Signals(age=measurement.age, status=self.gauges.status)
            stream.emit(e.Measured(stream.view.measured or stream.belief.state, signals, stream.view.amounts))
            if not self.busy:
                self.watcher.halt(cause_of(ended.cause), ended.message)
            return
        state = merge(report.state or stream.belief.state, measurement)
        stream.emit(e.Measured(state, self.gauges.read(stream.project, report, segment, state), measurement.amounts))
        if report.job is None and not self.busy:
            self.watcher.rested(state)


class _Relay:
    """Runs on the driver thread, and passes on only as many measurements as a display and a recording need."""

    def __init__(self, rig: Rig, driver: Driver) -> None:
        self._rig, self._driver, self._loop = rig, driver, asyncio.get_running_loop()
        self._segment: Segment | None = None
        self._passed = -math.inf
        self._faulty = False

    def hear(self, report: jobs.Report) -> None:
        match report:
            case jobs.Commanded(command=command):
                self._segment = command if isinstance(command, Segment) else None
                return
            case jobs.Measured(measurement, job):
                now, faulty = self._driver.now(), measurement.fault is not None
                interval = MOVING_SECONDS if job or self._rig.attentive else RESTING_SECONDS
                if now - self._passed < interval and faulty == self._faulty:
                    return
                self._passed, self._faulty = now, faulty
            case jobs.JobResult():
                self._segment = None
        self._loop.call_soon_threadsafe(self._rig.take, self._driver, report, self._segment)
