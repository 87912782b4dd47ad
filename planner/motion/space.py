"""The world as one motion sees it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from planner.model.pose import Array, Pose
from planner.model.state import WorldState
from planner.model.trajectory import Trajectory
from planner.motion.contacts import Collision, Contacts, contacts_in
from planner.motion.kernels import lattice, planning
from planner.motion.kernels.layout import keep_upright
from planner.motion.kernels.queries import find_clearance, first_hit
from planner.motion.kernels.shorten import SPARE_ROWS
from planner.motion.kernels.upright import project_upright
from planner.motion.kinematics import SEEDS
from planner.motion.packed import PackedGroup, pose_stack
from planner.motion.timing import BASE_BLEND, CLOSE_BLEND, WIDE_BLEND, time_checked

if TYPE_CHECKING:
    from planner.motion.workspace import Workspace

Upright = Sequence[tuple[str, float]]
"""Carried objects, each with the largest angle that its z axis may make with the vertical."""

OMPL_COST = 20
"""When OMPL's constrained planner takes over from ours, each of its iterations counts as this many samples."""
LONGEST_WALK = 4096
"""Steps of the lattice."""


class Space:
    """Made by `Workspace.space`. Variables outside its joints are read from its state, whatever a `q` holds."""

    def __init__(
        self, workspace: "Workspace", state: WorldState, group: PackedGroup, margin: float, unchecked: Any
    ) -> None:
        self.workspace, self.state, self.group, self.margin = workspace, state, group, margin
        self._unchecked, self._rows = unchecked, workspace.packed.rows
        self._q = self._rows(state.q).reshape(workspace.packed.size)
        self._memory, self._world = workspace.lay_out(state.placements, self._q, group, margin, unchecked)
        self._variants: dict[Any, Space] = {}

    def __reduce__(self) -> Any:
        raise TypeError("a Space holds addresses; make another with Workspace.space")

    def contacts(self, q: Array) -> Contacts:
        """Judge N configurations (N, nq), or N paths (N, K, nq) at their samples."""
        rows = self._rows(q)
        if rows.ndim not in (2, 3):
            raise ValueError(f"expected configurations (N, nq) or paths (N, K, nq), but got shape {rows.shape}")
        samples = rows.shape[1] if rows.ndim == 3 else 1
        return contacts_in(self._world, rows, len(rows), samples, len(self.workspace.objects))

    def hand_contacts(self, arm: str, world_tform_tool: Pose) -> Contacts:
        """Judge the hand and its load alone, at tool poses (N, 4, 4) or (N, K, 4, 4)."""
        poses = pose_stack(world_tform_tool)
        if poses.ndim not in (3, 4):
            raise ValueError(f"expected poses (N, 4, 4) or (N, K, 4, 4), but got shape {poses.shape}")
        if (hand := self._variants.get(arm)) is None:
            hand = self._variants[arm] = self._again(self.workspace.packed.group(self.group.joints, arm))
        samples = poses.shape[1] if poses.ndim == 4 else 1
        return contacts_in(hand._world, poses, len(poses), samples, len(self.workspace.objects), floating=True)

    def clearance(self, q: Array) -> Array:
        """Metres (N,) from objects and other arms at each of (N, nq): the widest margin at which it would be free.

        It errs low, by at most 0.1 mm. It is 0 on any hit, the robot's own included, and at most 4.
        """
        rows = self._path(q)
        out = np.empty(len(rows))
        find_clearance(self._world, rows, out)
        return out

    def sweep(self, path: Array) -> set[str]:
        """Every standing object that the path (M, nq), straight between its rows, hits."""
        rows, spent, leg, hit = self._path(path), self._again(self.group), 0, set[int]()
        while len(rows) and (found := first_hit(spent._world, rows, leg, True))[0] >= 0:
            leg = found[0]
            hit.add(found[3])
        objects = self.workspace.objects
        return {objects[i] for i in hit if i < len(objects) and self.state.carrier(objects[i]) is None}

    def certify(self, path: Array, *, upright: Upright = ()) -> Collision | None:
        """None if the path (M, nq) is proved free, between its samples too. Too much tilt names the object twice."""
        rows = self._path(path)
        if not len(rows):
            raise ValueError("a path needs at least one waypoint")
        leg, share, first, second = first_hit(self.keeping(upright)._world, rows, 0, False)
        if leg < 0:
            return None
        q, columns, ends = self._q.copy(), self.group.columns, rows[leg : leg + 2]
        q[columns] = (ends[0] + share * (ends[-1] - ends[0]))[columns]
        return Collision(self.workspace.bodies[first], self.workspace.bodies[second], q)

    def plan(
        self,
        start: Array,
        goals: Array,
        *,
        seed: int,
        budget: int,
        upright: Upright = (),
        planner: str = "rrt-connect",
    ) -> Array | None:
        """A shortened, certified path (M, nq) to one of `goals` (G, nq), or None once `budget` samples are spent.

        A budget of 0 tries only straight edges; 2,000 solves most problems. Continuous joints go the short way and
        the path is unwrapped, so its end may differ from the goal by whole turns. `planner` may also be "ompl", which
        is OMPL's RRTConnect, or "ompl:NAME".
        """
        space, first, rows = self.keeping(upright), self._rows(start).reshape(self._q.shape), self._path(goals)
        seed, budget = int(seed) % SEEDS, max(int(budget), 0)
        if planner == "rrt-connect":
            path = space._walk(first, rows, budget) if self.group.is_base and budget else None
            if path is None:
                path = space._connect(first, rows, seed, budget)
            if path is not None or space is self or self.group.is_base or budget < OMPL_COST:
                return path
            planner, budget = "ompl", budget // OMPL_COST
        from planner.motion import ompl_planning

        return ompl_planning.plan(space, first, rows, seed, budget, planner, constrained=space is not self)

    def improve(self, path: Array, *, seed: int, budget: int, upright: Upright = ()) -> Array:
        """A certified path between the same ends that is shorter, by OMPL's AORRTC; or else `path` itself.

        A base's path is left alone: a shorter one would walk sideways and brush doorposts.
        """
        if self.group.is_base:
            return path
        from planner.motion import ompl_planning

        return ompl_planning.improve(self.keeping(upright), self._path(path), int(seed) % SEEDS, int(budget))

    def timed(self, path: Array, *, durations: Array | None = None, upright: Upright = ()) -> Trajectory | None:
        """A certified trajectory along the path, from rest to rest; None only if the path itself is not free.

        Corners are blended where that is free. With `durations` (M - 1,), no leg is faster than its entry.
        """
        world = self.keeping(upright)._world
        blend = CLOSE_BLEND if durations is not None else BASE_BLEND if self.group.is_base else WIDE_BLEND
        robot, joints = self.workspace.robot, self.group.joints
        return time_checked(robot, joints, path, self._q, durations, blend, lambda q: first_hit(world, q, 0, False)[0])

    def keeping(self, upright: Upright) -> "Space":
        """The same space, in which tilting these objects too far counts as a hit."""
        if not upright:
            return self
        key = tuple(map(tuple, upright))
        if (space := self._variants.get(key)) is None:
            space = self._again(self.group)
            for name, tilt in upright:
                keep_upright(space._world, self.workspace.objects.index(name), math.cos(min(tilt, math.pi)))
            self._variants[key] = space
        return space

    def levelled(self, q: Array) -> Array | None:
        """A configuration near `q` that is well within the tilts that this space keeps."""
        row = self._rows(q).reshape(self._q.shape)
        return row if project_upright(self._world, row) else None

    def shortened(self, path: Array, seed: int) -> Array:
        """Of a certified path."""
        rows = self._path(path)
        work, out = np.empty((2, len(rows) + SPARE_ROWS, len(self._q)))
        return (
            out[: planning.shorten_path(self._world, self._q, rows, seed, work, out)].copy() if len(rows) > 2 else rows
        )

    def _connect(self, start: Array, goals: Array, seed: int, budget: int) -> Array | None:
        capacity = min(budget, planning.MOST_NODES) + len(goals) + 64
        memory = np.empty(planning.search_bytes(len(self.group.joints), capacity), np.uint8)
        out = np.empty((planning.path_rows(capacity), len(start)))
        count = planning.plan(self._world, self._q, start, goals, seed, budget, capacity, memory, out)
        return out[:count].copy() if count else None

    def _walk(self, start: Array, goals: Array, budget: int) -> Array | None:
        sides = ((self.group.variables["upper"] - self.group.variables["lower"])[:2] / lattice.SPACING).tolist()
        if not sides[0] * sides[1] <= lattice.MOST_CELLS:
            return None
        shape = int(sides[0]) + 1, int(sides[1]) + 1
        memory = np.zeros(lattice.lattice_bytes(shape[0] * shape[1], len(goals), budget), np.uint8)
        work, out = np.empty(5 * LONGEST_WALK), np.empty((LONGEST_WALK, len(start)))
        count = lattice.walk(self._world, self._q, start, goals, shape, budget, memory, work, out)
        return out[:count].copy() if count else None

    def _again(self, group: PackedGroup) -> "Space":
        return Space(self.workspace, self.state, group, self.margin, self._unchecked)

    def _path(self, path: Array) -> Array:
        return self._rows(path).reshape(-1, len(self._q))
