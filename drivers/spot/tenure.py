"""Holding the robot: its lease, its keepalive policy, and the watchdog that is given a share of the lease.

The robot obeys the newest lease. If it granted [6], our commands carry [6, 0, n] and the watchdog holds [6, 1], so its
stop outranks whatever a frozen console may still send. Connecting again moves on to [6, 2, n] and [6, 3].
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bosdyn.api import lease_pb2
from bosdyn.api.keepalive import keepalive_pb2
from bosdyn.client.exceptions import InvalidRequestError, LeaseUseError
from bosdyn.client.keepalive import Policy
from bosdyn.client.lease import Lease, ResourceAlreadyClaimedError

from drivers.interface import Check, Fault, FaultKind
from drivers.spot.errors import SdkError, explained, owner_of
from drivers.spot.link import CLIENT, TIMEOUT, Link
from drivers.watchdog import Watchdog

FROZEN = 1.5
"""Seconds without a measurement, in motion, after which the console counts as frozen."""
RETAKE = "To drive, connect again and take it."


@dataclass(frozen=True)
class Grant:
    """A lease as the robot gave it, and which pair of its sub-leases is in use."""

    epoch: str
    sequence: tuple[int, ...]
    turn: int = 0

    def lease(self, *below: int) -> Lease:
        return Lease(lease_pb2.Lease(resource="body", epoch=self.epoch, sequence=(*self.sequence, *below)))

    def covers(self, proto: Any, *below: int) -> bool:
        prefix = (*self.sequence, *below)
        return bool(proto.epoch == self.epoch and tuple(proto.sequence[: len(prefix)]) == prefix)


class Tenure:
    """It asks for the lease once, on being made, and never again."""

    def __init__(self, link: Link, earlier: Grant | None, take: bool) -> None:
        self._link = link
        self.fault: Fault | None = None
        """Set once a lease that was held has been lost."""
        self._holder = ""
        self._policy: int | None = None
        self._watchdog: Watchdog | None = None
        self.unheard: Check | None = None
        """What the robot would do if it stopped hearing us."""
        with explained("the lease"):
            self.abandoned = bool(self._policies())
            """Whether an earlier console left without seeing the robot stop. Its last command may still be in force."""
            self.grant = self._resumed(earlier) or self._obtained(take)
            self.boot = self.grant.epoch if self.grant else self._listed().lease.epoch
            """The lease service draws a new epoch each time that the robot starts."""
        if self.grant:
            link.robot.lease_wallet.add(self.grant.lease(self.grant.turn))

    @property
    def held(self) -> bool:
        return self.grant is not None and self.fault is None

    def guard(self, halt_after: float, motors_off_after: float) -> None:
        """Arrange for the robot to stop without us. The e-stop's configuration is never touched."""
        if self.grant is None:
            return
        link, grant = self._link, self.grant
        policy = Policy(keepalive_pb2.Policy(name=CLIENT))
        policy.add_associated_lease(grant.lease())  # so it goes when anybody else gets the lease
        policy.add_controlled_motors_off_action(motors_off_after)
        halt = policy.policy_proto.actions.add(halt_robot={})
        halt.after.FromNanoseconds(round(halt_after * 1e9))
        later = f"after {motors_off_after:g} s"
        with explained("the keepalive policy"):
            try:
                self._replace_policies(policy)
                self.unheard = Check("Lost link", True, f"Spot would halt after {halt_after:g} s, and sit {later}")
            except InvalidRequestError:  # software before 5.2 does not know the halt
                policy.policy_proto.actions.remove(halt)
                self._replace_policies(policy)
                detail = f"This Spot cannot halt by itself: unheard, its door skill goes on until it sits, {later}."
                self.unheard = Check("Lost link", None, detail)
        # This takes seconds, so it comes once the policy that an earlier connection left can no longer fire.
        order = {"token": link.robot.user_token, "epoch": grant.epoch, "sequence": [*grant.sequence, grant.turn + 1]}
        source = "drivers.spot.canceller:canceller"
        self._watchdog = Watchdog(source, link.route | order, timeout=FROZEN, ready_within=60)

    def feed(self, resting: bool) -> Fault | None:
        return self._watchdog.feed(resting=resting) if self._watchdog and self.held else None

    def keep(self) -> None:
        """Tell the robot that we are still here, or else find out who holds it."""
        if not self.held:
            listed = self._listed()
            self._holder = owner_of(listed.lease_owner) if listed.lease_owner.client_name else ""
            return
        try:
            self._link.lease.retain_lease(self._link.robot.lease_wallet.get_lease(), timeout=TIMEOUT)
            if self._policy is not None:
                self._link.keepalive.check_in(self._policy, timeout=TIMEOUT)
        except LeaseUseError as error:
            self.refused(error.lease_use_result)
        except SdkError:
            # The wallet may have heard of a loss before we did, and the policy goes with the lease.
            listed = self._listed()
            if self.grant and not self.grant.covers(listed.lease):
                self._lose(listed.lease_owner)
            elif self.held:
                raise

    def refused(self, result: Any) -> None:
        """Take note of a `LeaseUseResult` that is not OK. One of our own calls overtaking another is no loss."""
        grant, newest = self.grant, result.latest_known_lease
        if grant is None or self.fault is not None:
            return
        if result.status != result.STATUS_OLDER or not grant.covers(newest):
            self._lose(result.owner)
        elif not grant.covers(newest, grant.turn):
            self.fault = Fault(FaultKind.LINK, "The console froze, and the watchdog stopped the robot. Connect again.")

    @property
    def holder(self) -> str:
        """Who has the lease, and what to do about it."""
        if self.held:
            return "Held by this console"
        return f"Held by {self._holder}. {RETAKE}" if self._holder else "Not held. Connect again."

    def dismiss(self) -> None:
        if self._watchdog:
            self._watchdog.close()
            self._watchdog = None

    def give_back(self, stopped: bool) -> None:
        """If the robot was not seen to stop, the lease and its policy stay, and the robot halts and sits by itself."""
        if self.grant and stopped and (self.fault is None or self.fault.kind is not FaultKind.LEASE):
            with suppress(*SdkError):
                self._link.keepalive.modify_policy(None, [self._policy] if self._policy else [], timeout=TIMEOUT)
            with suppress(*SdkError):
                self._link.lease.return_lease(self.grant.lease(), timeout=TIMEOUT)

    def _policies(self) -> list[int]:
        """Those that any console has put on the robot."""
        status = self._link.keepalive.get_status(timeout=TIMEOUT).status
        return [it.policy_id for it in status if it.policy.name == CLIENT]

    def _replace_policies(self, policy: Policy) -> None:
        answer = self._link.keepalive.modify_policy(policy, self._policies(), timeout=TIMEOUT)
        self._policy = answer.added_policy.policy_id

    def _lose(self, owner: Any) -> None:
        self._holder = owner_of(owner) if owner.client_name else ""
        message = (
            f"The lease was taken by {self._holder}. {RETAKE}" if self._holder else "The lease was lost. Connect again."
        )
        self.fault = Fault(FaultKind.LEASE, message)

    def _resumed(self, earlier: Grant | None) -> Grant | None:
        if earlier is None:
            return None
        grant = replace(earlier, turn=earlier.turn + 2)
        try:
            self._link.lease.retain_lease(grant.lease(grant.turn, 0), timeout=TIMEOUT)
        except LeaseUseError:
            return None
        return grant

    def _obtained(self, take: bool) -> Grant | None:
        try:
            given = (self._link.lease.take if take else self._link.lease.acquire)(timeout=TIMEOUT).lease_proto
        except ResourceAlreadyClaimedError as error:
            self._holder = owner_of(error.response.lease_owner)
            return None
        return Grant(given.epoch, tuple(given.sequence))

    def _listed(self) -> Any:
        listed = self._link.lease.list_leases(timeout=TIMEOUT)
        return next((it for it in listed if it.resource == "body"), lease_pb2.LeaseResource())
