"""Who may command the robot, and what it does when they fall silent."""

import time
import uuid

from bosdyn.api import lease_pb2

STALE = 5.0
RESOURCES = ("mobility", "arm", "gripper")
Result = lease_pb2.LeaseUseResult


class Leases:
    def __init__(self):
        self.epoch, self.root, self.owner = uuid.uuid4().hex, 0, ""
        self.retained = 0.0
        self.newest = dict.fromkeys(RESOURCES, (0,))
        self.policies = {}
        """Each `LivePolicy` and its last check-in, by id."""

    @property
    def stale(self):
        return time.monotonic() - self.retained > STALE

    def lease(self, sequence=None):
        return lease_pb2.Lease(resource="body", epoch=self.epoch, sequence=sequence or [self.root])

    def grant(self, owner):
        self.root, self.owner, self.retained = self.root + 1, owner, time.monotonic()
        self.newest = dict.fromkeys(RESOURCES, (self.root,))
        self.policies = {key: it for key, it in self.policies.items() if not it[0].policy.associated_leases}
        return self.lease()

    def active(self, lease):
        return bool(self.owner) and lease.epoch == self.epoch and list(lease.sequence[:1]) == [self.root]

    def use(self, lease, resources=RESOURCES, commanding=True):
        """A command needs a lease no older than the last; retaining may use the parent of the last."""
        sequence, newest = tuple(lease.sequence), max(self.newest[name] for name in resources)
        if lease.resource != "body" or not sequence or (lease.epoch == self.epoch and sequence[0] > self.root):
            status = Result.STATUS_INVALID_LEASE
        elif lease.epoch != self.epoch:
            status = Result.STATUS_WRONG_EPOCH
        elif sequence < (newest if commanding else newest[: len(sequence)]):
            status = Result.STATUS_OLDER
        elif not self.owner:
            status = Result.STATUS_REVOKED
        else:
            status = Result.STATUS_OK
            self.newest |= {name: max(sequence, self.newest[name]) for name in resources}
        latest, owner = self.lease(max(self.newest.values())), lease_pb2.LeaseOwner(client_name=self.owner)
        return Result(status=status, owner=owner, attempted_lease=lease, latest_known_lease=latest)

    def due(self, kind):
        """Whether a keepalive action of this kind is in force."""
        return any(
            action.HasField(kind) and time.monotonic() - heard > action.after.ToNanoseconds() / 1e9
            for live, heard in self.policies.values()
            for action in live.policy.actions
        )
