"""What the watchdog's process does when the console dies or freezes."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from bosdyn.client.exceptions import LeaseUseError
from bosdyn.client.robot_command import NotPoweredOnError, RobotCommandBuilder

from drivers.spot.link import TIMEOUT, Link
from drivers.spot.tenure import Grant


def canceller(order: Mapping[str, Any]) -> Callable[[], None]:
    """It is given a token and a share of the lease, so it needs no password, and cannot override the tablet."""
    link = Link(order["address"], order["port"], order["certificate"], order["token"])
    lease = Grant(order["epoch"], tuple(order["sequence"])).lease().lease_proto

    def cancel() -> None:
        with suppress(LeaseUseError, NotPoweredOnError):  # either way, nothing of ours is running
            link.command.robot_command(RobotCommandBuilder.stop_command(), lease=lease, timeout=TIMEOUT)

    return cancel
