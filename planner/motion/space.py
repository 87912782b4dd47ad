"""The world as one motion sees it."""

from collections.abc import Sequence

from planner.model.pose import Array, Pose
from planner.model.trajectory import Trajectory
from planner.motion.contacts import Collision, Contacts


class Space:
    """Made by `Workspace.space`. Variables outside its joints are read from its state, whatever a `q` holds."""

    def contacts(self, q: Array) -> Contacts:
        """Judge N configurations (N, nq), or N paths (N, K, nq) at their samples."""
        raise NotImplementedError

    def hand_contacts(self, arm: str, world_tform_tool: Pose) -> Contacts:
        """Judge the hand and its load alone, at tool poses (N, 4, 4) or (N, K, 4, 4)."""
        raise NotImplementedError

    def clearance(self, q: Array) -> Array:
        """Metres (N,) between the nearest checked pair at each of (N, nq); the margin is not taken off."""
        raise NotImplementedError

    def sweep(self, path: Array) -> set[str]:
        """Every standing object that the path (M, nq), straight between its rows, hits."""
        raise NotImplementedError

    def certify(self, path: Array) -> Collision | None:
        """None if the path (M, nq) is proved free, between its samples too."""
        raise NotImplementedError

    def plan(
        self,
        start: Array,
        goals: Array,
        *,
        seed: int,
        budget: int,
        upright: Sequence[tuple[str, float]] = (),
        planner: str = "rrt-connect",
    ) -> Array | None:
        """A shortened, certified path (M, nq) to one of `goals` (G, nq); a budget of 2,000 samples is a good start."""
        raise NotImplementedError

    def improve(self, path: Array, *, seed: int, budget: int, upright: Sequence[tuple[str, float]] = ()) -> Array:
        """A certified path between the same ends that is no longer."""
        raise NotImplementedError

    def timed(self, path: Array, *, durations: Array | None = None) -> Trajectory | None:
        """A certified trajectory along the path; None only if the path itself is not free."""
        raise NotImplementedError
