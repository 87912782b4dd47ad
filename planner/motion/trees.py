"""Packs bodies' shapes into the trees that the kernels search."""

import hashlib
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner.compiled import cache_folder
from planner.model.pose import Array, apply
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Sphere
from planner.motion.kernels import trees
from planner.motion.kernels.records import BRANCH, CYLINDER, ROUNDED, Node

MESH_COVER = 64
"""The most spheres that are shown for one mesh."""
CACHED_TRIANGLES = 2000
"""Fewer are built faster than they are read."""
_NODE_BYTES = Node.dtype.itemsize
_NO_TRIANGLES = np.empty((0, 3, 3))


class Trees:
    """One tree for each body, given as its geoms and whether it may move. `roots` has their addresses, or 0."""

    def __init__(self, bodies: Iterable[tuple[Sequence[Geom], bool]], triangles: Array | None = None) -> None:
        table: list[float] = []
        poses: list[Array] = []
        meshed: dict[int, tuple[Sequence[Geom], bool]] = {}
        count = nodes = 0
        for geoms, moves in bodies:
            head, first = len(table), len(poses)
            table += (0, moves)
            for geom in geoms:
                shape = geom.shape
                if isinstance(shape, Box):
                    x, y, z = shape.size
                    table += (ROUNDED, x / 2, y / 2, z / 2, 0.0)
                elif isinstance(shape, Capsule):
                    table += (ROUNDED, 0.0, 0.0, shape.length / 2, shape.radius)
                elif isinstance(shape, Cylinder):
                    table += (CYLINDER, shape.radius, shape.radius, shape.length / 2, 0.0)
                elif isinstance(shape, Sphere):
                    table += (ROUNDED, 0.0, 0.0, 0.0, shape.radius)
                elif triangles is None:
                    meshed[count] = geoms, moves
                    del table[head + 2 :], poses[first:]
                    break
                else:
                    continue
                poses.append(geom.body_tform_geom)
            table[head] = shapes = len(poses) - first
            count += 1
            nodes += shapes * (2 + trees.COVER * moves)
        triangles = _NO_TRIANGLES if triangles is None else triangles
        self.memory = np.empty((nodes + 2 * len(triangles)) * _NODE_BYTES, np.uint8)
        self.roots = np.empty(count, np.int64)
        self.used = trees.build_trees(np.array(table, float), stacked(poses), triangles, self.memory, self.roots)
        self._meshes = {body: _mesh_tree(*meshed[body]) for body in meshed}
        for body, (memory, root) in self._meshes.items():
            self.roots[body] = memory.ctypes.data + root * _NODE_BYTES

    def cover(self, body: int) -> Array:
        """Spheres that contain the body's shapes, and the surface of its meshes: rows of x, y, z and radius."""
        if not self.roots[body]:
            return np.empty((0, 4))
        memory = self._meshes[body][0] if body in self._meshes else self.memory
        nodes = memory.view(Node.dtype)

        def below(index: int) -> range:
            return range(index + nodes["first"][index], index + nodes["first"][index] + nodes["count"][index])

        chosen = [int(self.roots[body] - memory.ctypes.data) // _NODE_BYTES]
        while branches := [i for i in chosen if nodes["kind"][i] == BRANCH]:
            if body in self._meshes and len(chosen) >= MESH_COVER:
                break
            widest = branches if body not in self._meshes else [max(branches, key=lambda i: nodes["bound"][i])]
            chosen = sorted({*chosen} - {*widest} | {child for i in widest for child in below(i)})
        spheres = nodes[[k for i in chosen for k in ([i] if nodes["kind"][i] == BRANCH else below(i))]]
        return np.column_stack([spheres["centre"], spheres["bound"]]).astype(float)


def stacked(poses: list[Array]) -> Array:
    """The poses' rows, one after another."""
    return np.ascontiguousarray(np.concatenate(poses, dtype=float)) if poses else np.empty((0, 4))


def _mesh_tree(geoms: Sequence[Geom], moves: bool) -> tuple[NDArray[Any], int]:
    """The nodes of a body that has meshes, and which of them is the root. Large ones are kept on disk."""
    meshes = [(geom.body_tform_geom, geom.shape) for geom in geoms if isinstance(geom.shape, Mesh)]
    if sum(len(mesh.faces) for _, mesh in meshes) < CACHED_TRIANGLES:
        return _build(geoms, moves)
    digest = hashlib.sha256(bytes([moves]))
    for geom in geoms:
        shape = geom.shape
        digest.update(geom.body_tform_geom.tobytes())
        digest.update(
            shape.vertices.tobytes() + shape.faces.tobytes() if isinstance(shape, Mesh) else repr(shape).encode()
        )
    file = cache_folder(Path(trees.__file__).parent) / "meshes" / f"{digest.hexdigest()[:32]}.npz"
    if file.exists():
        with np.load(file) as saved:
            return saved["nodes"], int(saved["root"])
    nodes, root = _build(geoms, moves)
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as whole:
        np.savez(whole, nodes=nodes, root=root)
    Path(whole.name).replace(file)
    return nodes, root


def _build(geoms: Sequence[Geom], moves: bool) -> tuple[NDArray[Any], int]:
    corners = [apply(g.body_tform_geom, g.shape.vertices)[g.shape.faces] for g in geoms if isinstance(g.shape, Mesh)]
    built = Trees([(geoms, moves)], np.ascontiguousarray(np.concatenate(corners)))
    if not built.used:
        raise ValueError("a mesh has no triangles")
    return built.memory[: built.used * _NODE_BYTES], int(built.roots[0] - built.memory.ctypes.data) // _NODE_BYTES
