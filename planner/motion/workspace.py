"""A robot and a scene, packed for the kernels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import IDENTITY, Array, Pose
from planner.model.robot import Joint, JointKind, Link, Robot
from planner.model.scene import WORLD, ObjectJoint, Scene
from planner.model.shapes import Geom
from planner.model.state import Placement, WorldState
from planner.motion import kinematics
from planner.motion.contacts import contacts_in
from planner.motion.ignored import work_out_ignored
from planner.motion.kernels.layout import lay_out, world_bytes
from planner.motion.packed import PackedGroup, pack
from planner.motion.space import Space
from planner.motion.trees import Trees, stacked

_ALL_CHECKED = np.empty((0, 2), np.int64)
_travel = lru_cache(256)(ObjectJoint.motion)


class Workspace:
    """Built once for a project. What depends on the robot alone is kept for each robot, so a new scene is cheap.

    Any thread may use a workspace; each `Space` is for one thread at a time.
    """

    def __init__(self, robot: Robot, scene: Scene, trees: Trees | None = None) -> None:
        self.robot, self.scene = robot, scene
        self.packed = packed = pack(robot)
        self.objects: tuple[str, ...] = tuple(scene)
        self.bodies: tuple[str, ...] = self.objects + packed.names
        """The objects, then the links."""
        self._link_trees = packed.trees()
        things = scene.values()
        fixed = [not thing.movable and thing.joint is None for thing in things]
        self._trees = trees or Trees([(thing.geoms, not still) for thing, still in zip(things, fixed, strict=True)])
        self._fixed = np.array(fixed, bool)
        self._placed: tuple[Mapping[str, Placement] | None, Any] = None, None
        self._unchecked: dict[Any, NDArray[np.int64]] = {}
        if not packed.knows_ignored:
            packed.ignored[:] = work_out_ignored(Workspace(replace(robot, ignored_pairs=frozenset()), {}))
            packed.knows_ignored = True

    def __reduce__(self) -> tuple[Any, ...]:
        """The tables hold addresses, so a copy is built afresh."""
        return Workspace, (self.robot, self.scene)

    def with_robot(self, robot: Robot) -> "Workspace":
        """Another robot in the same scene, which is not packed again."""
        return Workspace(robot, self.scene, self._trees)

    def space(
        self,
        state: WorldState,
        joints: Sequence[str],
        *,
        margin: float,
        touch: frozenset[frozenset[str]] = frozenset(),
        without: Collection[str] = (),
    ) -> Space:
        """The world as a motion of `joints` sees it, with all else standing as in `state`.

        Links that the joints move, and the objects that those carry, are checked against objects, against still links
        and against each other; a load never against the hand that holds it. `margin` is kept from objects and from
        other arms. `touch` lists pairs that may touch, each of two names: object, link, or arm, meaning its hand.
        `without` leaves objects out.
        """
        if not 0 <= margin < np.inf:
            raise ValueError(f"the margin must be finite and not negative, but is {margin}")
        unchecked = self._unchecked_pairs(touch, without) if touch or without else _ALL_CHECKED
        return Space(self, state, self.packed.group(joints), float(margin), unchecked)

    def ik(
        self, arm: str, world_tform_tool: Pose, q: Array, *, seed: int, restarts: int
    ) -> tuple[Array, NDArray[np.bool_], Array]:
        """Solutions (N, nq), which are solved (N,), and quality (N,), for poses (N, 4, 4) from q (nq,) or (N, nq).

        Row i starts from `q[i]`, whose other variables stay, and then from random restarts. Solutions are within
        limits, 0.1 mm and 1 mrad. Quality is `sqrt(det(J J^T))`, fading to 0 in the last 15% of any joint's range.
        """
        return kinematics.ik(self.robot, arm, world_tform_tool, q, seed=seed, restarts=restarts)

    def follow(self, arm: str, world_tform_tool: Pose, q: Array) -> tuple[Array, NDArray[np.bool_]]:
        """Paths (N, K, nq) and which are solved (N,), along poses (N, K, 4, 4) that are a few centimetres apart.

        The arm starts from its joints in `q`, (N, nq), drifts away from limits, and fails on a jump. With `q` of shape
        (N, K, nq) the other variables, such as a walking base, are given for each sample.
        """
        return kinematics.follow(self.robot, arm, world_tform_tool, q)

    def overlapping(self, state: WorldState, geoms: Sequence[Geom], exclude: Collection[str] = ()) -> set[str]:
        """The objects, carried ones too, that intersect any of `geoms`, whose `body_tform_geom` are world poses."""
        packed = pack(_PROBE)
        trees, links = Trees([(geoms, True)]), packed.links.copy()
        links["tree"][1] = trees.roots[0]
        poses, parents, carried = self._placements(state.placements)
        if carried:
            poses, parents = stacked([state.pose(name) for name in self.objects]), np.full(len(parents), -1)
        group = packed.group(("slide",)).with_links(links)
        left_out = np.array([[self._index[name]] * 2 for name in exclude if name in self.scene], np.int64).reshape(
            -1, 2
        )
        memory, q = np.empty(world_bytes(2, len(parents), 0), np.uint8), np.zeros((1, 1))
        world = lay_out(memory, group.address, q[0], 0.0, self._trees.roots, self._fixed, poses, parents, left_out)
        return {self.objects[i] for i in np.flatnonzero(contacts_in(world, q, 1, 1, len(parents)).objects)}

    def cover(self, body: str) -> Array:
        """Spheres that contain an object or a link: rows of x, y, z and radius, in its frame."""
        index = self._index[body] - len(self.objects)
        return self._trees.cover(self._index[body]) if index < 0 else self._link_trees.cover(index)

    def lay_out(
        self, placements: Mapping[str, Placement], q: Array, group: PackedGroup, margin: float, unchecked: Any
    ) -> tuple[NDArray[np.uint8], int]:
        """For `Space`: the memory of a new world for the kernels, and its address."""
        poses, parents, carried = self._placements(placements)
        memory = np.empty(world_bytes(len(self.packed.names), len(parents), carried), np.uint8)
        roots = self._trees.roots
        return memory, lay_out(memory, group.address, q, margin, roots, self._fixed, poses, parents, unchecked)

    def _placements(self, placements: Mapping[str, Placement]) -> tuple[Array, NDArray[np.int64], int]:
        """Each object's pose on its parent, that parent as a body, and how many are carried."""
        known, packed = self._placed
        if known is not placements:
            chosen = [placements[name] for name in self.objects]
            poses, parents, carried = [p.parent_tform_object for p in chosen], np.empty(len(chosen), np.int64), 0
            children: dict[str, list[str]] = {}
            parents.fill(-1)
            for i, placement in enumerate(chosen):
                if placement.parent != WORLD:
                    tool = self.packed.tools.get(placement.parent)
                    parents[i] = self._index[placement.parent] if tool is None else len(chosen) + tool
                    children.setdefault(placement.parent, []).append(self.objects[i])
                if placement.joint is not None and (joint := self.scene[self.objects[i]].joint):
                    poses[i] = poses[i] @ _travel(joint, float(placement.joint))
            riders = [name for name in children if name in self.packed.tools]
            while riders := [child for name in riders for child in children.pop(name, ())]:
                carried += len(riders)
            packed = stacked(poses), parents, carried
            self._placed = placements, packed
        return packed

    @cached_property
    def _index(self) -> dict[str, int]:
        """Where a link and an object share a name, it means the object."""
        return {name: i for i, name in reversed(list(enumerate(self.bodies)))}

    def _unchecked_pairs(self, touch: frozenset[frozenset[str]], without: Collection[str]) -> NDArray[np.int64]:
        key = touch, frozenset(without)
        if (pairs := self._unchecked.get(key)) is None:
            rows = [(i, i) for name in without for i in self._named(name)]
            for first, second in (pair for pair in touch if len(pair) > 1):
                rows += [(a, b) for a in self._named(first) for b in self._named(second) if a != b]
            if len(self._unchecked) > 4096:
                self._unchecked.clear()
            pairs = self._unchecked[key] = np.array(rows, np.int64).reshape(-1, 2)
        return pairs

    def _named(self, name: str) -> list[int]:
        if name in self.robot.arms:
            return [len(self.objects) + self.robot.link_index[link] for link in self.robot.hands[name]]
        if name not in self._index:
            raise ValueError(f"no object, link or arm is called {name!r}")
        return [self._index[name]]


_PROBE = Robot(
    "probe",
    (Link("world"), Link("shapes")),
    (Joint("slide", JointKind.PRISMATIC, "world", "shapes", IDENTITY),),
    frozenset(),
)
"""Carries the shapes that `overlapping` asks about."""
