"""What the readers of one project share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from planner.formats import limits
from planner.formats.meshes import TOO_MANY, Piece, joined, read_mesh
from planner.formats.report import Report
from planner.model.diagnostics import bad
from planner.model.shapes import Mesh


class Assets:
    """Reads each mesh file once, and counts its triangles each time that it is used."""

    def __init__(self, report: Report, trusted: bool = False) -> None:
        self.report, self.trusted = report, trusted
        self._read: dict[Path, list[Piece]] = {}
        self._room = limits.TRIANGLES

    def pieces(self, path: Path, scale: Sequence[float]) -> list[Piece]:
        """One mesh for each of the file's colours."""
        if not all(scale):
            raise bad(path, "cannot be scaled by 0")
        if path not in self._read:
            self._read[path] = read_mesh(path, self.report.read_bytes(path, limits.MESH_BYTES), self._room)
        if (count := sum(len(mesh.faces) for mesh, _ in self._read[path])) > self._room:
            raise bad(path, TOO_MANY)
        self._room -= count
        mirrored = np.prod(scale) < 0
        return [
            (Mesh(mesh.vertices * scale, mesh.faces[:, ::-1].copy() if mirrored else mesh.faces), colour)
            for mesh, colour in self._read[path]
        ]

    def mesh(self, path: Path, scale: Sequence[float]) -> Mesh:
        """The whole file as one mesh."""
        return joined([mesh for mesh, _ in self.pieces(path, scale)])
