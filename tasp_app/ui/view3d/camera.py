"""A camera that orbits a point, with z up. Pixels are the widget's, whatever the screen's scale."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from planner.model.pose import Array, Pose, apply, invert

FOCAL = 1 / np.tan(np.radians(32) / 2)


@dataclass(frozen=True, eq=False)
class Camera:
    target: Array = field(default_factory=lambda: np.zeros(3))
    distance: float = 3.0
    azimuth: float = -0.6
    elevation: float = 0.5
    size: tuple[int, int] = (800, 500)

    @cached_property
    def world_tform_camera(self) -> Pose:
        """It looks along its own -z."""
        ca, sa, ce, se = np.cos(self.azimuth), np.sin(self.azimuth), np.cos(self.elevation), np.sin(self.elevation)
        out = np.eye(4)
        out[:3, :3] = np.array([[-sa, ca, 0], [-ca * se, -sa * se, ce], [ca * ce, sa * ce, se]]).T
        out[:3, 3] = self.target + self.distance * out[:3, 2]
        return out

    @property
    def eye(self) -> Array:
        return self.world_tform_camera[:3, 3]

    @cached_property
    def clip_tform_world(self) -> Array:
        near, far = self.distance / 15, self.distance * 8 + 20
        lens = np.diag([FOCAL * self.size[1] / self.size[0], FOCAL, (far + near) / (near - far), 0])
        lens[2, 3], lens[3, 2] = 2 * far * near / (near - far), -1
        return lens @ invert(self.world_tform_camera)

    def project(self, points: Array) -> tuple[Array, Array]:
        """Pixels (n, 2) from the top left, and depths (n,), which are negative behind the camera."""
        clip = points @ self.clip_tform_world[:, :3].T + self.clip_tform_world[:, 3]
        depth = clip[:, 3]
        return (clip[:, :2] / np.maximum(depth, 1e-9)[:, None] * (1, -1) + 1) / 2 * self.size, depth

    def ray(self, x: float, y: float) -> Array:
        """The unit direction from the eye through a pixel."""
        width, height = self.size
        direction = self.world_tform_camera[:3, :3] @ ((2 * x - width) / height, 1 - 2 * y / height, -FOCAL)
        return direction / np.linalg.norm(direction)

    def orbited(self, dx: float, dy: float) -> "Camera":
        elevation = float(np.clip(self.elevation + dy / 160, -0.15, np.pi / 2))
        return replace(self, azimuth=self.azimuth - dx / 160, elevation=elevation)

    def panned(self, dx: float, dy: float) -> "Camera":
        metres = 2 * self.distance / FOCAL / self.size[1]
        return replace(self, target=self.target + self.world_tform_camera[:3, :2] @ (-dx, dy) * metres)

    def zoomed(self, factor: float, x: float, y: float) -> "Camera":
        """What is under the pixel stays there."""
        distance = float(np.clip(self.distance * factor, 0.1, 200))
        direction = self.ray(x, y)
        anchor = self.eye + direction * self.distance / -(direction @ self.world_tform_camera[:3, 2])
        return replace(self, distance=distance, target=anchor + (self.target - anchor) * distance / self.distance)

    def framing(self, points: Array, slack: float = 1.12) -> "Camera":
        """From the same direction, as near as shows all of these points."""
        camera = replace(self, target=(points.min(0) + points.max(0)) / 2)
        for _ in range(3):
            local = apply(invert(camera.world_tform_camera), points) + np.array([0, 0, camera.distance])
            across = np.abs(local[:, :2]) * (self.size[1] / self.size[0], 1)
            camera = replace(camera, distance=max(float((across.max(1) * FOCAL * slack + local[:, 2]).max()), 0.35))
            pixels = camera.project(points)[0]
            camera = camera.panned(*(np.array(self.size) - pixels.min(0) - pixels.max(0)) / 2)
        return camera
