"""Bringing the robot to a stop, and judging by measurement whether it has stopped."""

import logging

from drivers.execution import Execution
from drivers.guard import stale
from drivers.interface import FaultKind, Measurement
from drivers.jobs import Commanded, Halt, Measured, Mode
from drivers.joints import Joints
from drivers.pulse import Pulse

log = logging.getLogger(__name__)

STEADY = 0.1
"""Seconds for which the robot must be seen still before it counts as stopped."""
STIRRING = 0.3
"""Seconds for which a robot that had stopped must be seen moving again before the alarm is raised."""


class Brake:
    """For the driver thread alone."""

    def __init__(self, pulse: Pulse, joints: Joints) -> None:
        self._pulse, self._joints = pulse, joints
        self._driver, self._latch = pulse.driver, pulse.latch
        self._moved_at = self._still_at = 0.0

    def halt(self, run: Execution | None = None) -> None:
        """Tell the driver to stop, again if that fails, and stay until the robot is still or overdue."""
        pulse, driver = self._pulse, self._driver
        if pulse.latest is None:
            self._latch.take()
            self._latch.enter(Mode.STOPPED)
            return
        sent, began = self._send(run), driver.now()
        self._moved_at, waited = began, 0.0
        while True:
            pulse.period(pulse.pace)
            if self._latch.pending or not sent:
                sent = self._send(run)
            measurement = pulse.measure()
            if run is not None and stale(measurement, driver.tolerances) is None:
                run.measurement = measurement
            pulse.tell(Measured(measurement, run.job, run.believed, run.fraction) if run else Measured(measurement))
            waited = max(waited + driver.period, driver.now() - began)  # a broken simulator's clock may not move
            if self._judge(measurement, overdue=waited > driver.tolerances.settling):
                return

    def watch(self, measurement: Measurement) -> None:
        """While latched: an alarm ends when the robot is seen still, and starts when it moves or goes out of touch."""
        self._judge(measurement, overdue=self._driver.now() - self._still_at > STIRRING)

    def _send(self, run: Execution | None) -> bool:
        self._latch.take()
        try:
            self._driver.stop()
        except Exception as error:
            log.info("The stop did not reach the robot: %s", error)
            return False
        self._pulse.tell(Commanded(self._driver.now(), Halt(), run.job if run else None))
        return True

    def _judge(self, measurement: Measurement, overdue: bool) -> bool:
        """Enter `STOPPED` or `ALARM`, if it is time to."""
        now, fault = self._driver.now(), measurement.fault and measurement.fault.kind
        if out_of_touch := fault is FaultKind.LINK or stale(measurement, self._driver.tolerances) is not None:
            alarm, overdue = "The robot is out of touch, and may still be moving. Use its emergency stop.", True
        elif (worst := self._joints.moving(measurement)) is not None:
            speed = self._joints.describe(worst, measurement.velocities, "still moves at")
            alarm = f"{speed}/s after Stop. Use the robot's emergency stop."
        else:
            self._still_at = now
            if steady := now - self._moved_at >= STEADY - 1e-9:
                self._latch.enter(Mode.STOPPED)
            return steady
        self._moved_at = now
        if overdue and fault is FaultKind.LEASE and not out_of_touch:  # whoever has the lease is driving it
            self._latch.enter(Mode.STOPPING)
        elif overdue:
            self._latch.enter(Mode.ALARM, alarm)
        return overdue
