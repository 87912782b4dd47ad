"""Rigid poses as 4x4 matrices, in metres and radians.

`a_tform_b` is frame b's pose in frame a, so `a_tform_c = a_tform_b @ b_tform_c`. Every function also takes
stacks of its arguments, with the stack's axes first.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Pose: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = tuple[float, float, float]

IDENTITY: Pose = np.eye(4)
IDENTITY.flags.writeable = False

_GENERATORS = np.zeros((3, 4, 4))
_GENERATORS[[0, 1, 2], [2, 0, 1], [1, 2, 0]] = 1
_GENERATORS[[0, 1, 2], [1, 2, 0], [2, 0, 1]] = -1


def translation(xyz: ArrayLike) -> Pose:
    xyz = np.asarray(xyz, float)
    out = np.empty((*xyz.shape[:-1], 4, 4))
    out[...] = IDENTITY
    out[..., :3, 3] = xyz
    return out


def rotation(axis: ArrayLike, angle: ArrayLike) -> Pose:
    """A turn about a unit axis through the origin."""
    axis = np.asarray(axis, float)
    cross = (axis @ _GENERATORS.reshape(3, 16)).reshape(*axis.shape[:-1], 4, 4)
    angle = np.asarray(angle, float)[..., None, None]
    return IDENTITY + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def pose(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Pose:
    """Roll, pitch and yaw are URDF's: about the fixed x, y and z axes, in that order."""
    rpy = np.asarray(rpy, float)
    (cr, cp, cy), (sr, sp, sy) = np.cos(rpy).T, np.sin(rpy).T
    turn = np.array([
        [cy * cp, sy * cp, -sp],
        [cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr],
        [cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr],
    ]).T  # fmt: skip
    out = translation(np.asarray(xyz, float) + np.zeros_like(rpy))
    out[..., :3, :3] = turn
    return out


def rpy_of(a_tform_b: Pose) -> Array:
    """Roll, pitch and yaw. Where pitch is a quarter turn, all of the remaining turn is given as roll."""
    r = a_tform_b
    level = np.hypot(r[..., 0, 0], r[..., 1, 0])
    locked = level < 1e-9
    roll = np.where(locked, np.arctan2(-r[..., 1, 2], r[..., 1, 1]), np.arctan2(r[..., 2, 1], r[..., 2, 2]))
    yaw = np.where(locked, 0.0, np.arctan2(r[..., 1, 0], r[..., 0, 0]))
    return np.stack([roll, np.arctan2(-r[..., 2, 0], level), yaw], -1)


def from_quat_xyzw(xyz: ArrayLike, quat_xyzw: ArrayLike) -> Pose:
    quat = np.asarray(quat_xyzw, float)
    sine = np.linalg.norm(quat[..., :3], axis=-1)
    axis = quat[..., :3] / np.maximum(sine, 1e-300)[..., None]
    return translation(xyz) @ rotation(axis, 2 * np.arctan2(sine, quat[..., 3]))


def quat_xyzw_of(a_tform_b: Pose) -> Array:
    """The unit quaternion whose w is not negative."""
    r = a_tform_b[..., :3, :3]
    trace = np.trace(r, axis1=-2, axis2=-1)
    outer = np.empty((*r.shape[:-2], 4, 4))  # 4 q q^T, whose largest row is the best conditioned
    outer[..., :3, :3] = r + np.swapaxes(r, -1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    outer[..., 3, :3] = outer[..., :3, 3] = r[..., [2, 0, 1], [1, 2, 0]] - r[..., [1, 2, 0], [2, 0, 1]]
    outer[..., 3, 3] = 1 + trace
    best = np.argmax(np.diagonal(outer, axis1=-2, axis2=-1), -1)
    quat = np.take_along_axis(outer, best[..., None, None], -2)[..., 0, :]
    return quat / np.copysign(np.linalg.norm(quat, axis=-1, keepdims=True), quat[..., 3:])


def rotation_vector_of(a_tform_b: Pose) -> Array:
    """The axis of the shortest turn, times its angle."""
    quat = quat_xyzw_of(a_tform_b)
    sine = np.linalg.norm(quat[..., :3], axis=-1, keepdims=True)
    return quat[..., :3] * (2 * np.arctan2(sine, quat[..., 3:]) / np.maximum(sine, 1e-300))


def from_rotation_vector(xyz: ArrayLike, vector: ArrayLike) -> Pose:
    vector = np.asarray(vector, float)
    angle = np.linalg.norm(vector, axis=-1)
    return translation(xyz) @ rotation(vector / np.maximum(angle, 1e-300)[..., None], angle)


def invert(a_tform_b: Pose) -> Pose:
    out = np.zeros_like(a_tform_b)
    turn = np.swapaxes(a_tform_b[..., :3, :3], -1, -2)
    out[..., :3, :3] = turn
    out[..., :3, 3:] = -turn @ a_tform_b[..., :3, 3:]
    out[..., 3, 3] = 1
    return out


def apply(a_tform_b: Pose, points_in_b: ArrayLike) -> Array:
    """Points of shape (n, 3), expressed in frame a."""
    return np.asarray(points_in_b, float) @ np.swapaxes(a_tform_b[..., :3, :3], -1, -2) + a_tform_b[..., None, :3, 3]


def separation(first: Pose, second: Pose) -> tuple[Array, Array]:
    """How far apart two poses are: metres, and radians."""
    chord = np.linalg.norm(first[..., :3, :3] - second[..., :3, :3], axis=(-2, -1))
    metres = np.linalg.norm(first[..., :3, 3] - second[..., :3, 3], axis=-1)
    return metres, 2 * np.arcsin(np.minimum(chord / np.sqrt(8), 1))


def interpolate(first: Pose, second: Pose, fraction: ArrayLike) -> Pose:
    """The origin moves on a straight line, and the axes turn steadily the shortest way."""
    relative = invert(first) @ second
    fraction = np.asarray(fraction, float)[..., None]
    return first @ from_rotation_vector(fraction * relative[..., :3, 3], fraction * rotation_vector_of(relative))
