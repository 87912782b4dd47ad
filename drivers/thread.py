"""The driver thread: the only caller of a driver."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from drivers.interface import Capabilities, Check, Driver, Measurement
from drivers.jobs import Job, JobResult, Mode, Report
from planner.model.facts import Fact

T = TypeVar("T")


class DriverThread:
    """Every method may be called from any thread, and none blocks but `close`.

    `listen` is called on the driver thread, in order, and must not block. `pace` is for a stepped driver: 1 runs it in
    real time, idle or not; None runs it as fast as it can, and its time stands still between jobs and while paused.
    `trusted` lets the project's own code run. A job is halted when `heartbeat` has not been called for `patience`
    seconds of wall time; submitting counts as one, and None turns that off.
    """

    mode: Mode
    capabilities: Capabilities
    latest: Measurement | None
    speed: float
    """From 0.01 to 1. It starts at 0.1 on a real robot, and at 1 otherwise."""

    def __init__(
        self,
        driver: Driver,
        listen: Callable[[Report], None],
        *,
        pace: float | None = None,
        trusted: bool = False,
        patience: float | None = 2.0,
    ) -> None:
        raise NotImplementedError

    def connect(self) -> Future[tuple[Check, ...]]:
        """Connect, or mend a lost link, and give the preflight list. It may fail with `DriverError`. A latch stays."""
        raise NotImplementedError

    def preflight(self) -> Future[tuple[Check, ...]]:
        raise NotImplementedError

    def submit(self, job: Job) -> Future[JobResult]:
        """Run one job. It is refused while another runs, or while latched. The listener gets the result too."""
        raise NotImplementedError

    def stop(self) -> None:
        """Latch, and stop the robot ahead of all else. No command but a stop follows until `reset`."""
        raise NotImplementedError

    def reset(self) -> bool:
        """Undo the latch and any pause, at once, moving nothing. False, and no change, if stopping or in alarm."""
        raise NotImplementedError

    def pause(self) -> None:
        """Slow to rest along the path. A native skill cannot, and is stopped. A job submitted now waits."""
        raise NotImplementedError

    def resume(self) -> None:
        raise NotImplementedError

    def set_speed(self, speed: float) -> None:
        raise NotImplementedError

    def heartbeat(self) -> None:
        raise NotImplementedError

    def measure(self) -> Future[Measurement]:
        """A fresh measurement."""
        raise NotImplementedError

    def observe(self, fact: Fact) -> Future[bool | None]:
        raise NotImplementedError

    def call(self, function: Callable[[Driver], T]) -> Future[T]:
        """Run something quick that is particular to one driver, such as injecting a fault, between two periods."""
        raise NotImplementedError

    def close(self) -> None:
        """Stop the robot if it is moving, close the driver, and end the thread."""
        raise NotImplementedError
