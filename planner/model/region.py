"""Task space regions (Berenson, Srinivasa and Kuffner, 2011)."""

from dataclasses import dataclass, field

import numpy as np

from planner.model.pose import IDENTITY, Array, Pose, invert, pose, rpy_of


@dataclass(frozen=True, eq=False)
class Region:
    """The poses `frame_tform_origin @ displacement @ origin_tform_tool`, for each displacement within `bounds`."""

    frame_tform_origin: Pose = field(default_factory=lambda: IDENTITY)
    bounds: Array = field(default_factory=lambda: np.zeros((6, 2)))
    """Lowest and highest x, y, z, roll, pitch and yaw."""
    origin_tform_tool: Pose = field(default_factory=lambda: IDENTITY)

    def at(self, fractions: Array) -> Pose:
        """`frame_tform_tool` for points of the unit cube, of shape (..., 6)."""
        low, high = self.bounds.T
        displacement = low + fractions * (high - low)
        return self.frame_tform_origin @ pose(displacement[..., :3], displacement[..., 3:]) @ self.origin_tform_tool

    def distance(self, frame_tform_tool: Pose) -> tuple[float, float]:
        """How far outside the region a pose is: metres, and radians."""
        displacement = invert(self.frame_tform_origin) @ frame_tform_tool @ invert(self.origin_tform_tool)
        centre, half = self.bounds.mean(1), np.ptp(self.bounds, axis=1) / 2
        metres = np.linalg.norm(np.maximum(np.abs(displacement[:3, 3] - centre[:3]) - half[:3], 0))
        rpy = rpy_of(displacement)
        same_turn = np.array([rpy, rpy * (1, -1, 1) + np.pi])
        off = np.abs((same_turn - centre[3:] + np.pi) % (2 * np.pi) - np.pi)
        return float(metres), float(np.linalg.norm(np.maximum(off - half[3:], 0), axis=1).min())
