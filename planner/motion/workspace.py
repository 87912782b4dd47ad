"""A robot and a scene, packed for the kernels."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array, Pose
from planner.model.robot import Robot
from planner.model.scene import Scene
from planner.model.shapes import Geom
from planner.model.state import WorldState
from planner.motion.space import Space


class Workspace:
    """Built once for a project. What depends on the robot alone is kept for each robot, so a new scene is cheap."""

    robot: Robot
    scene: Scene
    objects: tuple[str, ...]
    bodies: tuple[str, ...]
    """The objects, then the links."""

    def __init__(self, robot: Robot, scene: Scene) -> None:
        raise NotImplementedError

    def space(
        self,
        state: WorldState,
        joints: Sequence[str],
        *,
        margin: float,
        touch: frozenset[frozenset[str]] = frozenset(),
        without: Collection[str] = (),
    ) -> Space:
        """The world as a motion of `joints` sees it, with all else standing as in `state`."""
        raise NotImplementedError

    def ik(
        self, arm: str, world_tform_tool: Pose, q: Array, *, seed: int, restarts: int
    ) -> tuple[Array, NDArray[np.bool_], Array]:
        """Solutions (N, nq), which are solved (N,), and quality (N,), for poses (N, 4, 4) from q (nq,) or (N, nq)."""
        raise NotImplementedError

    def follow(self, arm: str, world_tform_tool: Pose, q: Array) -> tuple[Array, NDArray[np.bool_]]:
        """Paths (N, K, nq) and which are solved (N,), along poses (N, K, 4, 4), from q (N, nq) or (N, K, nq)."""
        raise NotImplementedError

    def overlapping(self, state: WorldState, geoms: Sequence[Geom], exclude: Collection[str] = ()) -> set[str]:
        """The objects that intersect any of `geoms`, whose `body_tform_geom` are poses in the world."""
        raise NotImplementedError

    def cover(self, body: str) -> Array:
        """Spheres that contain a link or an object: rows of x, y, z and radius, in its frame."""
        raise NotImplementedError
