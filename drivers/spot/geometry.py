"""Between the SDK's geometry and ours. Its quaternions have named fields, so no order is ever assumed."""

import math
from typing import Any

import numpy as np
from bosdyn.client.frame_helpers import get_a_tform_b

from planner.model.pose import Array, Pose, pose, quat_xyzw_of


def vector_of(vec3: Any) -> Array:
    return np.array([vec3.x, vec3.y, vec3.z])


def write_pose(se3: Any, a_tform_b: Pose) -> None:
    se3.position.x, se3.position.y, se3.position.z = a_tform_b[:3, 3]
    se3.rotation.x, se3.rotation.y, se3.rotation.z, se3.rotation.w = quat_xyzw_of(a_tform_b)


def between(snapshot: Any, a: str, b: str) -> Pose | None:
    """`a_tform_b`, or None if the snapshot lacks either."""
    found = get_a_tform_b(snapshot, a, b, validate=False)
    return None if found is None else found.to_matrix()


def heading(a_tform_b: Pose) -> float:
    """Of b's x axis, about a's z."""
    return math.atan2(a_tform_b[1, 0], a_tform_b[0, 0])


def on_floor(x: float, y: float, yaw: float, z: float = 0.0) -> Pose:
    return pose((x, y, z), (0, 0, yaw))
