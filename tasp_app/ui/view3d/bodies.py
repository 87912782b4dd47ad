"""A robot and its scene as one buffer of triangles, and a table that places and tints each part of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array, Pose, apply, invert, translation
from planner.model.shapes import Colour, Geom, Mesh, Sphere, box_corners
from planner.model.state import WorldState
from tasp_app.ui.view3d.tessellate import Triangles, tessellate

VERTEX = np.dtype([("position", "f4", 3), ("normal", "f4", 3), ("colour", "f4", 4), ("part", "f4")])
TEXELS = 5
"""For each part: three rows of its pose, its tint, and the height at which it is cut off."""
UNCUT = 1e6
WALL_HEIGHT, WALL_THICKNESS, STUB = 1.8, 0.4, 0.22


class Look(StrEnum):
    NATURAL = "Appearance"
    COLLISION = "Collision shapes"
    SPHERES = "Sphere covers"


@dataclass(frozen=True, eq=False)
class Part:
    """What moves or is cut away as one: a link, an object, or a single wall of an object."""

    body: str
    link: int | None
    """Which of the robot's links it is, if any."""
    wall: bool
    mesh: Triangles
    colours: Array

    @cached_property
    def corners(self) -> Array:
        return box_corners(self.mesh.points.min(0), self.mesh.points.max(0))


@dataclass(frozen=True)
class Hit:
    body: str
    distance: float


class Bodies:
    """Built for a robot and a scene. It never changes, so the drawing thread may read it."""

    def __init__(self, state: WorldState, floor: float, look: Look = Look.NATURAL) -> None:
        self.robot, self.scene, self.floor, self.look = state.robot, state.scene, floor, look
        self.parts: list[Part] = []
        covers = _covers(state) if look is Look.SPHERES else {}
        natural = look is Look.NATURAL
        for i, link in enumerate(self.robot.links):
            self._add(link.name, i, covers.get(link.name) or (natural and link.visuals) or link.collisions)
        for name, thing in self.scene.items():
            geoms = covers.get(name) or (natural and thing.visuals) or thing.geoms
            walls = [geom for geom in geoms if thing.fixed and self._is_wall(geom, state.pose(name))]
            self._add(name, None, [geom for geom in geoms if geom not in walls])
            for wall in walls:
                self._add(name, None, [wall], wall=True)
        self._starts = np.cumsum([0] + [len(part.colours) for part in self.parts])
        self.vertices = np.zeros(self._starts[-1], VERTEX)
        for i, part in enumerate(self.parts):
            rows = self.vertices[self._starts[i] : self._starts[i + 1]]
            rows["position"], rows["normal"] = part.mesh.points, part.mesh.normals
            rows["colour"], rows["part"] = part.colours, (i + 0.5) / len(self.parts)
        self._corners = np.array([part.corners for part in self.parts]).reshape(-1, 8, 3)
        self.links = np.array([part.link is not None for part in self.parts], bool)
        self.walls = np.array([part.wall for part in self.parts], bool)
        corners = self.corners(self.poses(state))
        self.bounds = np.array([corners.min((0, 1)), corners.max((0, 1))]) if self.parts else np.eye(2, 3)

    def _add(self, body: str, link: int | None, geoms: Sequence[Geom], wall: bool = False) -> None:
        if not geoms:
            return
        meshes = [tessellate(geom) for geom in geoms]
        counts = [len(mesh.points) for mesh in meshes]
        merged = Triangles(
            np.concatenate([mesh.points for mesh in meshes]),
            np.concatenate([mesh.normals for mesh in meshes]),
            np.concatenate([mesh.faces + start for mesh, start in zip(meshes, np.cumsum([0, *counts]), strict=False)]),
        )
        self.parts.append(Part(body, link, wall, merged, np.repeat([geom.colour for geom in geoms], counts, 0)))

    def _is_wall(self, geom: Geom, world_tform_body: Pose) -> bool:
        """Taller than a person, and either a long thin slab or a mesh as large as a room."""
        corners = apply(world_tform_body, geom.corners)
        sides = np.linalg.norm(corners[[4, 2, 1]] - corners[0], axis=1)
        level = np.sort(np.delete(sides, np.abs(corners[[4, 2, 1], 2] - corners[0, 2]).argmax()))
        slab, room = level[0] <= WALL_THICKNESS and level[1] >= 0.5, isinstance(geom.shape, Mesh) and level[0] > 2
        return bool(corners[:, 2].max() - self.floor >= WALL_HEIGHT and (slab or room))

    def faces(self, parts: Iterable[int], opaque: bool | None = None) -> NDArray[np.uint32]:
        """Indices into `vertices`: of every face of these parts, or only of those that are opaque, or are not."""
        faces = np.concatenate([self.parts[i].mesh.faces + self._starts[i] for i in parts] or [np.zeros((0, 3), int)])
        if opaque is not None:
            faces = faces[(self.vertices["colour"][faces[:, 0], 3] > 0.99) == opaque]
        return faces.astype(np.uint32).ravel()

    def poses(self, state: WorldState) -> Pose:
        """`world_tform_body` for each part."""
        links = self.robot.link_poses(state.q)
        poses = [state.pose(part.body) if part.link is None else links[part.link] for part in self.parts]
        return np.array(poses).reshape(-1, 4, 4)

    def corners(self, poses: Pose) -> Array:
        """(parts, 8, 3): a box around each part, in the world."""
        return apply(poses, self._corners)

    def named(self, bodies: Iterable[str]) -> NDArray[np.bool_]:
        wanted = set(bodies)
        return np.array([part.body in wanted for part in self.parts], bool)

    def cuts(self, poses: Pose, eye: Array) -> Array:
        """The height at which each part is cut off. A wall that hides the room or the robot is cut to a stub."""
        cuts = np.full(len(self.parts), UNCUT)
        if not self.walls.any():
            return cuts
        corners = self.corners(poses)
        walls = corners[self.walls]
        edges = walls[:, [4, 2, 1]] - walls[:, :1]
        lengths = np.linalg.norm(edges, axis=2)
        thinnest = (lengths + 100 * np.abs(edges[..., 2])).argmin(1)
        rows, centres = np.arange(len(walls)), walls.mean(1)
        thickness = np.maximum(lengths[rows, thinnest], 1e-9)
        normals = edges[rows, thinnest] / thickness[:, None]
        normals *= np.sign(((eye - centres) * normals).sum(1, keepdims=True))
        hides = (((self.bounds.mean(0) - centres) * normals).sum(1) < 0.6) | (thickness > WALL_THICKNESS)
        if self.links.any():
            to_robot = corners[self.links].mean((0, 1)) - eye
            hides |= self._box_distances(poses, eye, to_robot)[self.walls] < 1
        cuts[np.flatnonzero(self.walls)[hides]] = self.floor + STUB
        return cuts

    def table(self, poses: Pose, tints: Mapping[str, Colour], cuts: Array) -> NDArray[np.float32]:
        """What the vertex shader reads."""
        table = np.zeros((len(self.parts), TEXELS, 4), np.float32)
        table[:, :3], table[:, 4, 0] = poses[:, :3], cuts
        for i, part in enumerate(self.parts):
            if part.body in tints:
                table[i, 3] = tints[part.body]
        table[self.corners(poses)[..., 2].min(1) > cuts, :3] = 0
        return table

    def pick(self, poses: Pose, cuts: Array, eye: Array, direction: Array) -> Hit | None:
        """The nearest body along a ray, as it is drawn."""
        best: Hit | None = None
        entries = self._box_distances(poses, eye, direction)
        for i in np.argsort(entries):
            if entries[i] >= (best.distance if best else np.inf):
                break
            part, body_tform_world = self.parts[i], invert(poses[i])
            distance = _ray_distance(part.mesh, apply(body_tform_world, [eye])[0], body_tform_world[:3, :3] @ direction)
            if distance < (best.distance if best else np.inf) and eye[2] + distance * direction[2] <= cuts[i]:
                best = Hit(part.body, distance)
        return best

    def _box_distances(self, poses: Pose, origin: Array, direction: Array) -> Array:
        """Where a ray enters each part's box, in lengths of `direction`; infinite where it misses."""
        body_tform_world = invert(poses)
        along = body_tform_world[:, :3, :3] @ direction
        ends = (self._corners[:, [0, 7]] - apply(body_tform_world, [origin])) / np.where(along, along, 1e-12)[:, None]
        enter, leave = ends.min(1).max(1), ends.max(1).min(1)
        return np.where((enter <= leave) & (leave > 0), enter, np.inf)


def _covers(state: WorldState) -> dict[str, list[Geom]]:
    """The spheres that the planner puts around each link and movable object."""
    from planner.motion.workspace import Workspace

    workspace = Workspace(state.robot, state.scene)
    names = [*state.robot.link_index, *(name for name, thing in state.scene.items() if thing.movable)]
    return {
        name: [Geom(Sphere(row[3]), translation(row[:3]), (0.45, 0.72, 0.62, 1)) for row in workspace.cover(name)]
        for name in names
    }


def _ray_distance(mesh: Triangles, origin: Array, direction: Array) -> float:
    """To the nearest front face, after Möller and Trumbore."""
    a, b, c = mesh.points[mesh.faces].transpose(1, 0, 2)
    across, turned = np.cross(direction, c - a), np.cross(origin - a, b - a)
    scale = ((b - a) * across).sum(1)
    u, v, t = ((origin - a) * across).sum(1), turned @ direction, ((c - a) * turned).sum(1)
    hit = (scale > 1e-14) & (u >= 0) & (v >= 0) & (u + v <= scale) & (t > 0)
    return float((t[hit] / scale[hit]).min(initial=np.inf))
