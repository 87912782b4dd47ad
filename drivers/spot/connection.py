"""Everything that lasts as long as one connection, and the threads that keep it current."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from bosdyn.api import manipulation_api_pb2
from bosdyn.api.robot_state_pb2 import ManipulatorState
from bosdyn.client.exceptions import ResponseError

from drivers.interface import Fault, FaultKind
from drivers.spot import fiducials
from drivers.spot.anchor import Anchor
from drivers.spot.body import Body
from drivers.spot.commands import halt
from drivers.spot.door import PushDoor
from drivers.spot.errors import explained, fault_of
from drivers.spot.link import TIMEOUT, Link
from drivers.spot.orders import Orders
from drivers.spot.poller import Poller
from drivers.spot.reading import Reading, read
from drivers.spot.settings import Settings
from drivers.spot.tenure import Grant, Tenure
from planner.model.project import Project

CARRIABLE = ManipulatorState.CARRY_STATE_CARRIABLE
OVERDUE = 0.5
"""Seconds of silence, beyond those that halt the run, after which the robot halts by itself."""


class Connection:
    """Its threads replace its attributes whole, so any thread may read them."""

    def __init__(self, project: Project, settings: Settings, body: Body, earlier: Grant | None, take: bool) -> None:
        self._frame = settings.frame
        self.fault: Fault | None = None
        """The first failure of a call that the robot's safety rests on. Only a new connection mends it."""
        self.closed = False
        self.door: PushDoor | None = None
        self.sightings: dict[int, fiducials.Sighting] = {}
        self._pollers: list[Poller] = []
        certificate = str(settings.certificate.resolve()) if settings.certificate else None
        self.link = link = Link(settings.address, settings.port, certificate, settings.credentials())
        with ExitStack() as undo:
            undo.callback(link.close)
            with explained("its state"):
                self.reading = self._read()
                self.estop: Any = link.estop.get_status(timeout=TIMEOUT)
            body.require_joints(self.reading)
            self.tenure = Tenure(link, earlier, take)
            undo.callback(self.close, give_back=True)
            self.orders = Orders(link, self.tenure, settings.stale_after)
            if self.tenure.abandoned and self.tenure.held and self.reading.powered:
                self.orders.stop(halt(self.reading.standing))
            self.anchor = Anchor(project, settings, body, link.identity.serial_number, self.tenure.boot, self.reading)
            self._poll("lease", 0.2, self.tenure.keep)
            self.tenure.guard(settings.stale_after + OVERDUE, settings.motors_off_after)
            with explained("its state"):
                if settings.fiducials:
                    self._look()
                    self._poll("fiducials", 0.1, self._look)
                self._update()
            self._poll("state", 0.03, self._update)
            self._poll("feedback", 0.1, self._follow_up)
            self._poll("e-stop", 1.0, self._ask_estop)
            undo.pop_all()

    def close(self, give_back: bool) -> None:
        if self.closed:
            return
        self.closed, self.fault = True, self.fault or Fault(FaultKind.LINK, "The link to Spot is closed.")
        for poller in self._pollers:
            poller.end()
        self.tenure.give_back(give_back)
        self.tenure.dismiss()
        self.link.close()
        for poller in self._pollers:
            poller.join()

    def _poll(self, name: str, period: float, poll: Callable[[], None]) -> None:
        def failed(error: Exception) -> None:
            self.fault = self.fault or fault_of(error, f"a call for its {name}")

        self._pollers.append(Poller(name, period, poll, failed))

    def _read(self) -> Reading:
        state = self.link.state.get_robot_state(timeout=TIMEOUT)
        return read(state, self.link.age_of(state.kinematic_state.acquisition_timestamp), self._frame)

    def _update(self) -> None:
        self.reading = self._read()

    def _look(self) -> None:
        try:
            self.sightings = fiducials.look(self.link, self._frame)
        except ResponseError:  # the earlier sightings soon age, and the objects then count as out of sight
            return
        self.anchor.notice(self.sightings)

    def _ask_estop(self) -> None:
        self.estop = self.link.estop.get_status(timeout=TIMEOUT)

    def _follow_up(self) -> None:
        if not self.tenure.held:
            return
        self.orders.poll()
        if door := self.door:
            door.poll()
        # By default the robot drops what it holds and stows its arm if it loses us. So marked, it stops and holds on.
        hand = self.reading.state.manipulator_state
        if hand.is_gripper_holding_item and hand.carry_state != CARRIABLE and self.link.manipulation:
            request = manipulation_api_pb2.ApiGraspOverrideRequest()
            request.carry_state_override.override_request = CARRIABLE
            self.link.manipulation.grasp_override_command(request, timeout=TIMEOUT)
