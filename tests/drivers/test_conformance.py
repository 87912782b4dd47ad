from dataclasses import replace

import pytest

from drivers.conformance import check_driver
from drivers.sim import SimDriver
from planner.formats.project import load_project
from tests.drivers.bench import rig


@pytest.mark.parametrize("name", ["bimanual-spread", "spot-erase"])
def test_the_simulator_conforms(name):
    checks = check_driver(SimDriver(load_project(name), {}), move=True)
    assert [check for check in checks if not check.passed] == []
    assert any("the base" in check.name for check in checks) == (name == "spot-erase")


def test_nothing_is_commanded_unless_asked():
    class Untouchable(SimDriver):
        send = grip = stop = None

    assert {check.passed for check in check_driver(Untouchable(rig(), {}))} == {True, None}


class Unstoppable(SimDriver):
    def stop(self):
        pass


class Speedless(SimDriver):
    def measure(self):
        measurement = super().measure()
        return replace(measurement, velocities=0 * measurement.velocities)


class Hasty(SimDriver):
    def measure(self):
        measurement = super().measure()
        return replace(measurement, hands={arm: replace(hand, busy=False) for arm, hand in measurement.hands.items()})


class Guessing(SimDriver):
    def observe(self, fact):
        return False


@pytest.mark.parametrize(
    ("driver", "failed"),
    [
        (Unstoppable, "left: stops, and then moves again"),
        (Speedless, "left: comes to rest when segments cease"),
        (Hasty, "left: closes on nothing, and opens"),
        (Guessing, "refuses what it does not know"),
    ],
)
def test_a_broken_driver_fails_the_check_that_names_its_fault(driver, failed):
    assert [check.name for check in check_driver(driver(rig(), {}), move=True) if check.passed is False] == [failed]
