"""A logged-in, time-synchronised connection to one robot."""

import logging
import time
from typing import Any

import bosdyn.client
from bosdyn.client import exceptions, time_sync

from drivers.interface import DriverError, FaultKind
from drivers.spot.errors import explained

CLIENT = "tasp-console"
TIMEOUT = 3.0
"""Seconds for one call. The SDK's own default is 30."""
DIALLING = 8.0
"""Seconds for each step of connecting."""
RESYNC = 10.0
"""Seconds between estimates of the clocks' difference."""


class Link:
    """It logs in with a user and a password, or with a token. Raises `DriverError`. The clients are thread-safe."""

    def __init__(self, address: str, port: int, certificate: str | None, login: tuple[str, str] | str) -> None:
        self.route = {"address": address, "port": port, "certificate": certificate}
        sdk = bosdyn.client.create_standard_sdk(CLIENT, cert_resource_glob=certificate)
        sdk.client_name = bosdyn.client.sdk.generate_client_name(f"{CLIENT}@")
        self.robot = robot = sdk.create_robot(address)
        robot.update_secure_channel_port(port)
        try:
            self.identity = self._greet()
            with explained("the log-in"):
                self._log_in(login)
                robot.sync_with_services_list(robot.ensure_client("directory").list(timeout=DIALLING))
            self._synchronise()
            with explained("a service"):
                self.state, self.command = robot.ensure_client("robot-state"), robot.ensure_client("robot-command")
                self.lease, self.keepalive = robot.ensure_client("lease"), robot.ensure_client("keepalive")
                self.estop, self.power = robot.ensure_client("estop"), robot.ensure_client("power")
                self.objects = robot.ensure_client("world-objects")
                self.manipulation, self.door = self._optional("manipulation"), self._optional("door")
        except bosdyn.client.robot.UnregisteredServiceError as error:
            self.close()
            raise DriverError(FaultKind.LINK, f"Spot lacks a service that the driver needs: {error}.") from None
        except BaseException:
            self.close()
            raise

    @property
    def skew(self) -> float:
        """Seconds by which the robot's clock is ahead of this machine's."""
        return float(self._clock.clock_skew.ToNanoseconds() / 1e9)

    @property
    def round_trip(self) -> float:
        return float(self._clock.round_trip_time.ToNanoseconds() / 1e9)

    def age_of(self, timestamp: Any) -> float:
        """Seconds since a time on the robot's clock."""
        return max(time.time() + self.skew - timestamp.ToNanoseconds() / 1e9, 0.0)

    def close(self) -> None:
        self.robot.shutdown()  # first, so that no thread is left waiting for an answer
        self.robot.__exit__(None, None, None)

    def _greet(self) -> Any:
        """Tried once: the SDK counts an untrusted certificate as worth retrying."""
        try:
            return self.robot.get_cached_robot_id(timeout=DIALLING)
        except exceptions.Error as error:
            where = f"{self.route['address']}:{self.route['port']}"
            mend = "Check the address, the network and the certificate."
            raise DriverError(FaultKind.LINK, f"No Spot answered at {where} ({type(error).__name__}). {mend}") from None

    def _log_in(self, login: tuple[str, str] | str) -> None:
        # At its debug level the SDK logs each request and answer whole, with the password and the token.
        logger = self.robot.ensure_client("auth").logger
        logger.setLevel(logging.WARNING)
        logger.propagate = False
        if isinstance(login, str):
            self.robot.update_user_token(login)
        else:
            self.robot.authenticate(*login, timeout=DIALLING)

    def _synchronise(self) -> None:
        try:
            with explained("time sync"):
                self.robot.start_time_sync(RESYNC)
                self.robot.time_sync.wait_for_sync(DIALLING)
        except (time_sync.TimeSyncError, DriverError) as error:
            why = error if isinstance(error, DriverError) else "The network may be too uneven."
            raise DriverError(FaultKind.LINK, f"The clocks could not be synchronised. {why}") from None
        self._clock = self.robot.time_sync.endpoint

    def _optional(self, service: str) -> Any:
        return self.robot.ensure_client(service) if service in self.robot.authorities_by_name else None
