"""How far a point is from shapes."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from planner.model.pose import Array, invert
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Shape, Sphere


def distance_to(geoms: Iterable[Geom], point_in_body: Array) -> float:
    """Zero inside any of them. A mesh counts as its convex hull, from which the distance may be underestimated."""
    point = np.append(point_in_body, 1.0)
    return min((_outside(g.shape, (invert(g.body_tform_geom) @ point)[:3]) for g in geoms), default=np.inf)


def _outside(shape: Shape, point: Array) -> float:
    beyond: Array | list[float]
    match shape:
        case Box(size):
            beyond = np.abs(point) - np.array(size) / 2
        case Sphere(radius):
            beyond = [float(np.linalg.norm(point)) - radius]
        case Cylinder(radius, length):
            beyond = [np.hypot(point[0], point[1]) - radius, abs(point[2]) - length / 2]
        case Capsule(radius, length):
            beyond = [np.hypot(np.hypot(point[0], point[1]), max(abs(point[2]) - length / 2, 0)) - radius]
        case Mesh():
            beyond = [(_faces(shape) @ np.append(point, 1.0)).max()]
    return float(np.linalg.norm(np.maximum(beyond, 0)))


@lru_cache(maxsize=256)
def _faces(mesh: Mesh) -> Array:
    from scipy.spatial import ConvexHull

    return ConvexHull(mesh.vertices, qhull_options="QJ").equations  # joggled, so that a flat mesh has a hull too
