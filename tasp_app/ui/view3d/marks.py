"""What is drawn over the bodies, as coloured vertices in the world: points, lines and see-through triangles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planner.model.plan import Envelope, Motion
from planner.model.pose import Array, Pose, apply
from planner.model.shapes import Colour, Geom, box_corners
from planner.model.state import WorldState
from tasp_app.ui.view3d.tessellate import tessellate

MARK = np.dtype([("position", "f4", 3), ("colour", "f4", 4), ("size", "f4")])
Vertices = NDArray[np.void]
BOX_EDGES = [end for corner in range(8) for bit in (1, 2, 4) if not corner & bit for end in (corner, corner | bit)]
BOX_FACES = [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3]


def vertices(positions: ArrayLike = (), colour: ArrayLike = (0, 0, 0, 1), size: ArrayLike = 1.0) -> Vertices:
    """`size` is a point's, in pixels."""
    positions = np.reshape(positions, (-1, 3))
    out = np.empty(len(positions), MARK)
    out["position"], out["colour"], out["size"] = positions, colour, size
    return out


@dataclass(frozen=True, eq=False)
class Marks:
    lines: Vertices = field(default_factory=vertices)
    triangles: Vertices = field(default_factory=vertices)


def joined(marks: Iterable[Marks]) -> Marks:
    every = [Marks(), *marks]
    return Marks(np.concatenate([m.lines for m in every]), np.concatenate([m.triangles for m in every]))


def faded(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], opacity)


def box(corners: Array, colour: Colour, fill: float = 0.0) -> Marks:
    faces = corners[BOX_FACES] if fill else ()
    return Marks(vertices(corners[..., BOX_EDGES, :], colour), vertices(faces, faded(colour, fill)))


def axes(world_tform_frame: Pose, length: float) -> Marks:
    ends = apply(world_tform_frame, np.stack([np.zeros((3, 3)), np.eye(3) * length], 1).reshape(6, 3))
    return Marks(vertices(ends, np.repeat([(0.86, 0.2, 0.2, 1), (0.2, 0.68, 0.25, 1), (0.2, 0.4, 0.9, 1)], 2, 0)))


def path(motions: Sequence[Motion], colour: Colour, dashed: bool = False) -> Marks:
    """The way that each moving hand goes, and the base."""
    lines = [vertices()]
    for motion in motions:
        robot, trajectory = motion.start.robot, motion.trajectory
        links = robot.link_poses(trajectory.at(np.linspace(0, trajectory.duration, 80)))
        moving = set(trajectory.joints)
        traced = [arm.tool for arm in robot.arms.values() if not moving.isdisjoint(arm.joints)]
        if robot.base and not moving.isdisjoint(robot.base.joints):
            traced.append(robot.base.link)
        for link in traced:
            points = links[:, robot.link_index[link], :3, 3]
            segments = np.stack([points[:-1], points[1:]], 1)
            lines.append(vertices(segments[::2] if dashed else segments, colour))
    return Marks(np.concatenate(lines))


def envelope(bounds: Envelope, state: WorldState, colour: Colour) -> Marks:
    """For each region, a box around where the hand may be, and the hand's axes at its middle."""
    world_tform_frame, marks = bounds.world_tform_frame(state), []
    fractions = np.random.default_rng(0).random((256, 6)).round(1)
    for region in bounds.regions:
        middle = region.at(np.full(6, 0.5))
        reach = region.at(fractions)[:, :3, 3]
        local = (reach - region.frame_tform_origin[:3, 3]) @ region.frame_tform_origin[:3, :3]
        corners = box_corners(local.min(0) - 0.008, local.max(0) + 0.008)
        marks.append(box(apply(world_tform_frame @ region.frame_tform_origin, corners), colour, 0.16))
        marks.append(axes(world_tform_frame @ middle, 0.04))
    return joined(marks)


def solids(geoms: Iterable[Geom], colour: Colour) -> Marks:
    """Geoms whose poses are in the world."""
    meshes = [tessellate(geom) for geom in geoms]
    return joined(Marks(triangles=vertices(mesh.points[mesh.faces], colour)) for mesh in meshes)


def swept(motions: Sequence[Motion], arm: str, radius: float, colour: Colour) -> Marks:
    """A tube around the hand's nominal motion."""
    if not motions:
        return Marks()
    robot = motions[0].start.robot
    q = np.concatenate([m.trajectory.at(np.linspace(0, m.trajectory.duration, 60)) for m in motions])
    line = robot.tool_pose(arm, q)[:, :3, 3]
    run = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))])
    if run[-1] < 1e-3:
        return Marks()
    line = np.column_stack([np.interp(np.linspace(0, run[-1], 48), run, column) for column in line.T])
    along = np.gradient(line, axis=0) + 1e-9
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    angle = np.linspace(0, 2 * np.pi, 13)[:, None]
    side, rings = np.array([0.31, 0.57, 0.76]), []
    for centre, direction in zip(line, along, strict=True):
        side = side - direction * (side @ direction) + 1e-9
        side /= np.linalg.norm(side)
        rings.append(centre + radius * (np.cos(angle) * side + np.sin(angle) * np.cross(direction, side)))
    tube = np.array(rings)
    a, b, c, d = tube[:-1, :-1], tube[:-1, 1:], tube[1:, 1:], tube[1:, :-1]
    return Marks(triangles=vertices(np.stack([a, b, c, a, c, d], 2), colour))


def grid(bounds: Array, floor: float, colour: Colour) -> Vertices:
    """Lines a round distance apart, which fade away from the scene."""
    centre, radius = ground_disc(bounds)
    pitch = next((p for p in (0.25, 0.5, 1, 2, 5) if radius / p <= 18), 10)
    count = int(radius / pitch) + 1
    across, along = np.meshgrid(np.arange(-count, count + 1) * pitch, np.linspace(-radius, radius, 13), indexing="ij")
    points = np.stack([across, along], -1)
    segments = np.stack([points[:, :-1], points[:, 1:]], 2).reshape(-1, 2)
    flat = np.concatenate([segments, segments[:, ::-1]])
    out = vertices(
        np.column_stack([flat + np.round(centre / pitch) * pitch, np.full(len(flat), floor + 0.003)]), colour
    )
    out["colour"][:, 3] *= np.clip(2 - 2 * np.linalg.norm(flat, axis=1) / radius, 0, 1)
    return out


def ground_disc(bounds: Array) -> tuple[Array, float]:
    """The centre and radius of the ground that is drawn."""
    return bounds.mean(0)[:2], float(np.linalg.norm(np.ptp(bounds, axis=0)[:2]) * 0.7 + 1.2)


def handle(world_tform_object: Pose, bounds: Array, colour: Colour) -> Marks:
    """A ring with four arrows around an object's foot, which says that it can be dragged."""
    corners = apply(world_tform_object, box_corners(*bounds))
    centre = np.array([*corners.mean(0)[:2], corners[:, 2].min() + 0.002])
    radius = np.linalg.norm(np.ptp(corners, axis=0)[:2]) / 2 + 0.012

    def around(angles: Array, scale: ArrayLike) -> Array:
        return centre + radius * np.stack([np.cos(angles) * scale, np.sin(angles) * scale, 0 * angles], -1)

    ring = np.linspace(0, 2 * np.pi, 41).repeat(2)[1:-1]
    arrows = np.arange(4)[:, None] * np.pi / 2 + np.array([-0.25, 0, 0.25])
    return Marks(vertices(around(ring, 1), colour), vertices(around(arrows, [1.1, 1.5, 1.1]), colour))
