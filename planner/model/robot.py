"""A robot: one kinematic tree, however many arms it has, and whether or not it walks.

A configuration `q` is an array with one value for each of `Robot.variables`.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planner.model.pose import Array, Pose, Vector, rotation, translation
from planner.model.shapes import Geom


class JointKind(StrEnum):
    FIXED = "fixed"
    REVOLUTE = "revolute"
    CONTINUOUS = "continuous"
    PRISMATIC = "prismatic"


@dataclass(frozen=True)
class Mimic:
    """The joint's value is `multiplier * q[joint] + offset`. `joint` is a variable, never another mimic."""

    joint: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Joint:
    """Limits are infinite where the joint has none, or where its file gives none."""

    name: str
    kind: JointKind
    parent: str
    child: str
    parent_tform_joint: Pose
    axis: Vector = (0.0, 0.0, 1.0)
    lower: float = -math.inf
    upper: float = math.inf
    velocity: float = math.inf
    acceleration: float = math.inf
    effort: float = math.inf
    mimic: Mimic | None = None

    @property
    def unit(self) -> str:
        return "m" if self.kind is JointKind.PRISMATIC else "rad"

    def parent_tform_child(self, value: ArrayLike) -> Pose:
        if self.kind is JointKind.FIXED:
            return self.parent_tform_joint
        if self.kind is JointKind.PRISMATIC:
            return self.parent_tform_joint @ translation(np.multiply.outer(value, self.axis))
        return self.parent_tform_joint @ rotation(self.axis, value)


@dataclass(frozen=True, eq=False)
class Inertia:
    mass: float
    centre: Vector
    matrix: Array
    """3x3, about the centre of mass, along the link's axes."""


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    collisions: tuple[Geom, ...] = ()
    visuals: tuple[Geom, ...] = ()
    inertia: Inertia | None = None


@dataclass(frozen=True)
class Gripper:
    """`open` and `closed` are values of `joint`; `width` is the gap between the open fingers."""

    joint: str
    open: float
    closed: float
    width: float

    def around(self, thickness: float) -> float:
        """The joint's value, roughly, with the fingers on something this thick."""
        return self.closed + (self.open - self.closed) * min(thickness / self.width, 1.0)


@dataclass(frozen=True)
class Arm:
    """A chain that steers the link `tool`, whose z axis points out of the hand and whose y axis is across the grip.

    An arm with no gripper holds things with its bare flange, as a suction cup or a magnet does.
    `home` is where the arm rests; on a mobile base it is the stowed pose.
    """

    name: str
    joints: tuple[str, ...]
    tool: str
    home: tuple[float, ...]
    gripper: Gripper | None = None


@dataclass(frozen=True)
class Base:
    """A mobile base: the variables x, y and yaw carry `link` over the floor. `legs` only move for show."""

    joints: tuple[str, str, str]
    link: str
    legs: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, eq=False)
class Robot:
    """`links[0]` is the root, at the world's origin. `joints[i]` carries `links[i + 1]`; parents come first."""

    name: str
    links: tuple[Link, ...]
    joints: tuple[Joint, ...]
    ignored_pairs: frozenset[frozenset[str]] | None = None
    """Links that are never checked against each other; None where no SRDF says, so they must be worked out."""
    arms: Mapping[str, Arm] = field(default_factory=dict)
    base: Base | None = None

    @cached_property
    def variables(self) -> tuple[Joint, ...]:
        """The joints that have a value of their own."""
        return tuple(j for j in self.joints if j.kind is not JointKind.FIXED and j.mimic is None)

    @cached_property
    def variable_index(self) -> Mapping[str, int]:
        return {joint.name: i for i, joint in enumerate(self.variables)}

    @cached_property
    def link_index(self) -> Mapping[str, int]:
        return {link.name: i for i, link in enumerate(self.links)}

    def indices(self, joints: Iterable[str]) -> NDArray[np.int64]:
        """Where these variables are in a configuration."""
        return np.array([self.variable_index[name] for name in joints], np.int64)

    def moved_by(self, joints: Iterable[str]) -> tuple[str, ...]:
        """The links that these variables move."""
        driving, moved = set(joints), dict[str, None]()
        for joint in self.joints:
            if (joint.mimic.joint if joint.mimic else joint.name) in driving or joint.parent in moved:
                moved[joint.child] = None
        return tuple(moved)

    @cached_property
    def hands(self) -> Mapping[str, tuple[str, ...]]:
        """For each arm, the links beyond its last joint."""
        return {name: self.moved_by(arm.joints[-1:]) for name, arm in self.arms.items()}

    def link_poses(self, q: Array) -> Pose:
        """`world_tform_link` for each link: shape (..., links, 4, 4) for `q` of shape (..., variables)."""
        parents, sources, multipliers, offsets, terms = self._tree
        padded = np.concatenate([q, np.zeros((*q.shape[:-1], 1))], -1)
        value = (padded[..., sources] * multipliers + offsets)[..., None, None]
        local = terms[0] + value * terms[1] + np.sin(value) * terms[2] + np.cos(value) * terms[3]
        out = np.empty((*q.shape[:-1], len(self.links), 4, 4))
        out[..., 0, :, :] = np.eye(4)
        for i, parent in enumerate(parents):
            np.matmul(out[..., parent, :, :], local[..., i, :, :], out=out[..., i + 1, :, :])
        return out

    def tool_pose(self, arm: str, q: Array) -> Pose:
        """`world_tform_tool`."""
        return self.link_poses(q)[..., self.link_index[self.arms[arm].tool], :, :]

    @cached_property
    def _tree(self) -> tuple[list[int], NDArray[np.int64], Array, Array, Array]:
        """Each joint's transform as `constant + value * slide + sin(value) * sine + cos(value) * cosine`."""
        drives = [joint.mimic or Mimic(joint.name) for joint in self.joints]
        terms = np.zeros((4, len(self.joints), 4, 4))
        for i, joint in enumerate(self.joints):
            at = joint.parent_tform_child
            if joint.kind in (JointKind.FIXED, JointKind.PRISMATIC):
                terms[0, i], terms[1, i] = at(0.0), at(1.0) - at(0.0)
            else:
                terms[0, i] = (at(0.0) + at(math.pi)) / 2
                terms[2, i], terms[3, i] = at(math.pi / 2) - terms[0, i], at(0.0) - terms[0, i]
        return (
            [self.link_index[joint.parent] for joint in self.joints],
            np.array([self.variable_index.get(drive.joint, -1) for drive in drives], np.int64),
            np.array([drive.multiplier for drive in drives]),
            np.array([drive.offset for drive in drives]),
            terms,
        )
