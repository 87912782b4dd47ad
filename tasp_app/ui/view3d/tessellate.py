"""Shapes as triangles with normals, wound anticlockwise from outside."""

import itertools
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array, apply
from planner.model.shapes import CORNERS, Box, Capsule, Cylinder, Geom, Mesh, Sphere

CREASE = np.cos(np.radians(32))
"""Faces that meet at a sharper angle than this are not smoothed together."""


class Triangles(NamedTuple):
    points: Array
    normals: Array
    faces: NDArray[np.int64]


def tessellate(geom: Geom) -> Triangles:
    """In the frame of the geom's body."""
    match geom.shape:
        case Box(size):
            local = _box(np.array(size) / 2)
        case Sphere(radius):
            local = _capsule(radius, 0.0)
        case Capsule(radius, length):
            local = _capsule(radius, length / 2)
        case Cylinder(radius, length):
            local = _cylinder(radius, length / 2, geom.hollow)
        case Mesh(vertices, faces):
            local = _mesh(vertices, faces)
    turn = geom.body_tform_geom[:3, :3]
    return Triangles(apply(geom.body_tform_geom, local.points), local.normals @ turn.T, local.faces)


def _box(half: Array) -> Triangles:
    """With a small bevel, which catches the light and so draws the edges."""
    bevel = min(0.006, 0.2 * half.min())
    normals = (CORNERS[:, None, :] * np.eye(3)).reshape(24, 3)
    return Triangles(np.repeat(CORNERS, 3, 0) * (half - bevel) + bevel * normals, normals, _box_faces())


@cache
def _box_faces() -> NDArray[np.int64]:
    """Point `3 * corner + axis` is on the face across that axis. A corner's bits are its x, y and z."""
    faces = [[3 * corner, 3 * corner + 1, 3 * corner + 2] for corner in range(8)]
    for axis, corner in itertools.product(range(3), range(8)):
        others = [other for other in range(3) if other != axis]
        along, first, second = 4 >> axis, 4 >> others[0], 4 >> others[1]
        quads = []
        if not corner & (first | second):
            quads.append([3 * (corner | bits) + axis for bits in (0, first, first | second, second)])
        if not corner & along:
            quads.append([3 * corner + o for o in others] + [3 * (corner | along) + o for o in others[::-1]])
        faces += [triangle for a, b, c, d in quads for triangle in ([a, b, c], [a, c, d])]
    out = np.array(faces)
    corners = (CORNERS[:, None, :] * (1 + np.eye(3))).reshape(24, 3)[out]
    return np.where(np.linalg.det(corners)[:, None] > 0, out, out[:, ::-1])


def _capsule(radius: float, half: float) -> Triangles:
    arc = np.linspace(0, np.pi / 2, 6 if radius > 0.03 else 4)
    outward = np.column_stack([np.cos(arc), np.sin(arc)])
    normals = np.concatenate([outward[::-1] * (1, -1), outward])
    return _lathe(normals * radius + np.repeat([[0, -half], [0, half]], len(arc), 0), normals)


def _cylinder(radius: float, half: float, hollow: tuple[float, float] | None) -> Triangles:
    bevel = min(0.003, 0.2 * half, 0.2 * radius, hollow[0] / 2 if hollow else 1)
    up, down, out, inward = (0, 1), (0, -1), (1, 0), (-1, 0)
    profile = [
        ((0, -half), down),
        ((radius - bevel, -half), down),
        ((radius, bevel - half), out),
        ((radius, half - bevel), out),
        ((radius - bevel, half), up),
    ]
    top = half
    if hollow:
        inner, top = radius - hollow[0], half - hollow[1]
        profile += [((inner, half), up), ((inner, half), inward), ((inner, top), inward), ((inner, top), up)]
    points, normals = zip(*profile, ((0, top), up), strict=True)
    return _lathe(np.array(points, float), np.array(normals, float))


def _lathe(profile: Array, normals: Array) -> Triangles:
    """Turns a profile of (radius, z), listed from the bottom, about z."""
    sides = 24 if profile[:, 0].max() > 0.025 else 12
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    spin = np.column_stack([np.cos(angle), np.sin(angle), np.ones(sides)])
    ring, side = np.mgrid[: len(profile) - 1, :sides].reshape(2, -1)
    a, b = ring * sides + side, ring * sides + (side + 1) % sides
    faces = np.concatenate([np.column_stack([a, b, b + sides]), np.column_stack([a, b + sides, a + sides])])
    points, turned = ((rows[:, None, [0, 0, 1]] * spin).reshape(-1, 3) for rows in (profile, normals))
    return Triangles(points, turned, faces[np.linalg.norm(_areas(points, faces), axis=1) > 1e-12])


def _mesh(vertices: Array, faces: NDArray[np.int64]) -> Triangles:
    if np.linalg.det(vertices[faces] - vertices.mean(0)).sum() < 0:
        faces = faces[:, ::-1]
    areas = _areas(vertices, faces)
    smooth = np.zeros_like(vertices)
    np.add.at(smooth, faces, areas[:, None])
    flat, smooth = _unit(areas), _unit(smooth)
    creased = (smooth[faces] * flat[:, None]).sum(-1) < CREASE
    keys = np.where(creased, len(vertices) + np.arange(faces.size).reshape(-1, 3), faces)
    _, first, inverse = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    normals = np.where(creased[..., None], flat[:, None], smooth[faces]).reshape(-1, 3)
    return Triangles(vertices[faces.ravel()[first]], normals[first], inverse.reshape(-1, 3))


def _areas(points: Array, faces: NDArray[np.int64]) -> Array:
    a, b, c = points[faces].transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
