"""Poses and shapes as MuJoCo takes them."""

import math
from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np

from planner.model.pose import Array, Pose, pose, quat_xyzw_of, translation
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Sphere

Kind = mujoco.mjtGeom
STAVES = 16
"""Flat pieces in the wall of a hollow cylinder."""
HULL_CORNERS = 64


def quat_wxyz_of(a_tform_b: Pose) -> Array:
    return np.roll(quat_xyzw_of(a_tform_b), 1, -1)


def placed(parent_tform_child: Pose) -> dict[str, Array]:
    return {"pos": parent_tform_child[:3, 3], "quat": quat_wxyz_of(parent_tform_child)}


def add_geom(spec: mujoco.MjSpec, body: mujoco.MjsBody, geom: Geom, *, most: int, **settings: Any) -> None:
    """A mesh is cut into at `most` this many convex pieces."""
    for body_tform_piece, shape in _pieces(spec, geom, most):
        body.add_geom(**placed(body_tform_piece), **shape, **settings)


def _pieces(spec: mujoco.MjSpec, geom: Geom, most: int) -> Iterator[tuple[Pose, dict[str, Any]]]:
    at = geom.body_tform_geom
    match geom.shape:
        case Box(size):
            yield at, {"type": Kind.mjGEOM_BOX, "size": np.array(size) / 2}
        case Sphere(radius):
            yield at, {"type": Kind.mjGEOM_SPHERE, "size": (radius, 0, 0)}
        case Capsule(radius, length):
            yield at, {"type": Kind.mjGEOM_CAPSULE, "size": (radius, max(length / 2, 1e-6), 0)}
        case Cylinder(radius, length):
            wall, depth = geom.hollow or (0.0, 0.0)
            if depth < length:
                solid = (radius, (length - depth) / 2, 0)
                yield at @ translation((0, 0, -depth / 2)), {"type": Kind.mjGEOM_CYLINDER, "size": solid}
            half = math.pi / STAVES
            stave = {"type": Kind.mjGEOM_BOX, "size": (wall / 2, radius * math.sin(half), depth / 2)}
            outward = translation((radius * math.cos(half) - wall / 2, 0, (length - depth) / 2))
            for i in range(STAVES if depth else 0):
                yield at @ pose(rpy=(0, 0, 2 * half * i)) @ outward, stave
        case Mesh() as mesh:
            from drivers.sim.convex import convex_pieces

            for corners in convex_pieces(mesh, most):
                name = f"mesh {len(spec.meshes)}"
                spec.add_mesh(name=name, uservert=corners.ravel(), maxhullvert=HULL_CORNERS)
                yield at, {"type": Kind.mjGEOM_MESH, "meshname": name}
