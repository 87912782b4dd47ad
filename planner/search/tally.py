"""The running verdict on a batch of samples."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array, Pose
from planner.model.trace import Samples, Verdict
from planner.motion import Collision, Contacts
from planner.search.context import Context

Rows = NDArray[np.int64]
Blockers = set[frozenset[str]]


class Tally:
    """A sample is *hopeless* once something is against it that no skill could clear away."""

    def __init__(self, context: Context, world_tform_tool: Pose, q: Array) -> None:
        count = len(q)
        self.context, self.world_tform_tool, self.q = context, world_tform_tool.copy(), q.copy()
        self.verdicts = np.full(count, int(Verdict.SPARE))
        self.bodies = np.full((count, 2), -1)
        self.hits = np.zeros((count, len(context.workspace.objects)), bool)
        self.hopeless = np.zeros(count, bool)
        self.examined = np.zeros(count, bool)
        """Whether the whole arm was checked, so that `hits` is all that stands in the way."""

    @property
    def clean(self) -> NDArray[np.bool_]:
        return self.verdicts == Verdict.SPARE.value

    def reject(self, rows: Rows, verdict: Verdict) -> None:
        """These samples are hopeless. One that was already rejected keeps its first reason."""
        self.verdicts[rows[self.clean[rows]]] = verdict
        self.hopeless[rows] = True

    def reject_for(self, row: int, hit: Collision, arm: str) -> None:
        """The sample is hopeless, for a hit that a proof found."""
        workspace = self.context.workspace
        if self.clean[row]:
            self.bodies[row] = workspace.bodies.index(hit.first), workspace.bodies.index(hit.second)
            self.q[row], self.world_tform_tool[row] = hit.q, workspace.robot.tool_pose(arm, hit.q)
        self.reject(np.array([row]), Verdict.ROBOT_HITS)

    def collide(
        self, rows: Rows, contacts: Contacts, verdict: Verdict, poses: Pose | None = None, q: Array | None = None
    ) -> None:
        """Record what these samples hit. `poses` (N, K, 4, 4) and `q` (N, K, nq) are what was checked."""
        if contacts.free.all():
            return
        new = np.flatnonzero(~contacts.free & self.clean[rows])
        self.verdicts[rows[new]], self.bodies[rows[new]] = verdict, contacts.pair[new]
        if poses is not None:
            self.world_tform_tool[rows[new]] = poses[new, contacts.sample[new]]
        if q is not None:
            self.q[rows[new]] = q[new, contacts.sample[new]]
        self.hits[rows] |= contacts.objects
        self.hopeless[rows] |= contacts.robot | (contacts.objects & ~self.context.is_clearable).any(1)

    def block(self, rows: Rows, names: Iterable[str]) -> None:
        """These objects stand in the volume that each of these samples would sweep."""
        for name in sorted(names):
            index, new = self.context.workspace.objects.index(name), rows[self.clean[rows]]
            self.verdicts[new], self.bodies[new, 1] = Verdict.VOLUME_BLOCKED, index
            self.hits[rows, index] = True
            self.hopeless[rows] |= name not in self.context.clearable

    def blockers(self) -> Blockers:
        """For each sample that would do if some objects were cleared, those objects."""
        names, hits = self.context.workspace.objects, self.hits[self.examined & ~self.hopeless & ~self.clean]
        return {frozenset(names[i] for i in np.flatnonzero(row)) for row in hits} - {frozenset()}

    def samples(self) -> Samples:
        """Those that were judged: rejected, or examined in full."""
        rows = self.examined | ~self.clean
        names = self.context.workspace.bodies
        return Samples(self.world_tform_tool[rows], self.q[rows], self.verdicts[rows], self.bodies[rows], names)
