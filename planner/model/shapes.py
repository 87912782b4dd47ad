"""Shapes, centred on their own frame. Round ones have their axis along z."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import IDENTITY, Array, Pose, Vector, apply

Colour: TypeAlias = tuple[float, float, float, float]
"""Red, green, blue and opacity, from 0 to 1."""

GREY: Colour = (0.7, 0.7, 0.72, 1.0)
CORNERS = np.array([[x, y, z] for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0)])


@dataclass(frozen=True)
class Box:
    size: Vector
    """Full extents."""


@dataclass(frozen=True)
class Sphere:
    radius: float


@dataclass(frozen=True)
class Cylinder:
    radius: float
    length: float


@dataclass(frozen=True)
class Capsule:
    radius: float
    length: float
    """Between the centres of the two caps."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in metres, with units and scale applied. It may be concave, and need not be centred."""

    vertices: Array
    faces: NDArray[np.int64]


Shape: TypeAlias = Box | Sphere | Cylinder | Capsule | Mesh


@dataclass(frozen=True, eq=False)
class Geom:
    """A shape placed on a body: a robot's link, or an object."""

    shape: Shape
    body_tform_geom: Pose = field(default_factory=lambda: IDENTITY)
    colour: Colour = GREY
    hollow: tuple[float, float] | None = None
    """Wall thickness and depth of a hollow in a cylinder's top. The planner takes the shape as solid."""

    @cached_property
    def corners(self) -> Array:
        """The eight corners of a box around the shape, in the body's frame."""
        return apply(self.body_tform_geom, box_corners(*bounds(self.shape)))


def box_corners(low: Array, high: Array) -> Array:
    """In the order of `CORNERS`."""
    return np.where(CORNERS > 0, high, low)


def bounds(shape: Shape) -> tuple[Array, Array]:
    """The lowest and highest corner of the shape's box, in its own frame."""
    match shape:
        case Mesh(vertices):
            return vertices.min(0), vertices.max(0)
        case Box(size):
            half = np.array(size) / 2
        case Sphere(radius):
            half = np.full(3, radius)
        case Cylinder(radius, length):
            half = np.array([radius, radius, length / 2])
        case Capsule(radius, length):
            half = np.array([radius, radius, length / 2 + radius])
    return -half, half
