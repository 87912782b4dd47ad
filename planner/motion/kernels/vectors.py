"""Vectors and poses, of scalars or lanes. A pose is four rows: its x, y and z axes, and its origin."""

from typing import Any

import numpy as np

from planner.motion.kernels.lanes import maximum, minimum, precise, sine_and_cosine, sqrt
from planner.motion.kernels.tracing import Doubles, traced

ORIGIN = (0.0, 0.0, 0.0)
AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
IDENTITY = (*AXES, ORIGIN)


@traced
def dot(a: Any, b: Any) -> Any:
    return a @ b


@traced
def norm(a: Any) -> Any:
    return sqrt(a @ a)


@traced
def cross(a: Any, b: Any) -> Any:
    return a[[1, 2, 0]] * b[[2, 0, 1]] - a[[2, 0, 1]] * b[[1, 2, 0]]


@traced
def minus(a: Any, b: Any) -> Any:
    return a - b


@traced
def scaled(a: Any, factor: Any) -> Any:
    return a * factor


@traced
def exact(a: Any) -> Any:
    """In float64."""
    return precise(a)


@traced
def rotate(a_tform_b: Any, vector_in_b: Any) -> Any:
    return vector_in_b @ a_tform_b[:3]


@traced
def unrotate(a_tform_b: Any, vector_in_a: Any) -> Any:
    return a_tform_b[:3] @ vector_in_a


@traced
def apply(a_tform_b: Any, point_in_b: Any) -> Any:
    return sum((a_tform_b[i] * point_in_b[i] for i in range(3)), a_tform_b[3])


@traced
def compose(a_tform_b: Any, b_tform_c: Any) -> Any:
    return np.vstack([b_tform_c[:3] @ a_tform_b[:3], apply(a_tform_b, b_tform_c[3])])


@traced
def between(a_tform_b: Any, a_tform_c: Any) -> Any:
    """`b_tform_c`."""
    return np.vstack([a_tform_c[:3], a_tform_c[3] - a_tform_b[3]]) @ a_tform_b[:3].T


@traced
def turned(pose: Any, angle: Any) -> Any:
    """About its own z axis."""
    sine, cosine = sine_and_cosine(angle)
    return np.array([pose[0] * cosine + pose[1] * sine, pose[1] * cosine - pose[0] * sine, pose[2], pose[3]])


@traced
def slid(pose: Any, distance: Any) -> Any:
    """Along its own z axis."""
    return np.vstack([pose[:3], pose[3] + pose[2] * distance])


@traced
def read_pose(matrices: Doubles, index: Any) -> Any:
    """From a stack of 4x4 matrices."""
    matrix = matrices + index * 16
    return np.array([[matrix[4 * row + column] for row in range(3)] for column in range(4)])


@traced
def widened(low: Any, high: Any, centre: Any, half: Any) -> Any:
    """The corners of a box that also holds another."""
    return minimum(low, centre - half), maximum(high, centre + half)
