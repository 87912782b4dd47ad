"""The objects around the robot. Where they are is a `WorldState`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from planner.model.pose import Array, Pose, Vector, rotation, translation
from planner.model.region import Region
from planner.model.shapes import Geom

WORLD = "world"


class Travel(StrEnum):
    HINGE = "hinge"
    SLIDE = "slide"
    SCREW = "screw"


@dataclass(frozen=True)
class ObjectJoint:
    """How a door, drawer or lid moves: about or along `axis`, through its own origin, from shut at 0 to `limit`."""

    kind: Travel
    axis: Vector
    limit: float
    """Radians or metres, above zero."""
    pitch: float = 0.0
    """Metres that a screw advances for each radian."""
    lets_go_at: float | None = None
    """Past this value the object comes off, and is from then on a movable like any other."""
    friction: float = 0.0
    """Newtons or newton-metres needed to move it; the simulator alone reads this."""

    @property
    def unit(self) -> str:
        return "m" if self.kind is Travel.SLIDE else "rad"

    def motion(self, value: ArrayLike) -> Pose:
        """`shut_tform_object`."""
        along = np.multiply.outer(value, self.axis)
        if self.kind is Travel.SLIDE:
            return translation(along)
        return translation(along * self.pitch) @ rotation(self.axis, value)


@dataclass(frozen=True, eq=False)
class Grasp:
    region: Region
    """Poses of the tool in the object's frame."""
    thickness: float = 0.0
    """Of what the fingers close on."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A level rectangle that things may rest on: its centre, with z up, and its full extents."""

    object_tform_surface: Pose
    size: tuple[float, float]


@dataclass(frozen=True, eq=False)
class SceneObject:
    """An object with no `geoms` is a marker: a place or a region, which nothing can hit."""

    name: str
    geoms: tuple[Geom, ...] = ()
    visuals: tuple[Geom, ...] = ()
    """What is drawn: the `geoms`, and any decoration."""
    movable: bool = False
    joint: ObjectJoint | None = None
    frames: Mapping[str, Pose] = field(default_factory=dict)
    """`object_tform_frame` by name. Elsewhere such a frame is called `object/frame`."""
    grasps: tuple[Grasp, ...] = ()
    surface: Surface | None = None
    mass: float = 0.2
    max_tilt: float | None = None
    """While it is carried in free motion, its z axis stays within this angle of the vertical."""

    @property
    def fixed(self) -> bool:
        return not self.movable and self.joint is None

    @cached_property
    def bounds(self) -> Array:
        """The lowest and highest corner of a box around the object, in its own frame."""
        corners = np.concatenate([geom.corners for geom in self.geoms or self.visuals] or [np.zeros((1, 3))])
        return np.array([corners.min(0), corners.max(0)])


Scene: TypeAlias = Mapping[str, SceneObject]
"""Objects by name. The floor is an object like any other, where a project wants one."""
