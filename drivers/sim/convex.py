"""A concave mesh as convex pieces, since MuJoCo collides a mesh's hull."""

import heapq
import itertools
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from planner.model.pose import Array
from planner.model.shapes import Mesh

TOLERANCE = 0.002
"""Metres that a piece's hull may stand proud of the surface."""
SKIN = 0.0005
"""Metres behind a piece's largest face at which it has one more point, so that a flat piece has a volume."""
SLIVER = 1e-6
PROBES = 500
MOST_TRIANGLES = 20_000
"""A few dozen convex pieces cannot follow more detail than this, and cutting them costs time for each triangle."""
ON_PLANE = 1e-6


class _Piece:
    """Some of the surface's triangles, of shape (n, 3, 3), and their hull."""

    def __init__(self, triangles: Array) -> None:
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        real = areas >= SLIVER * areas.max()
        self.triangles, self.normals, areas = triangles[real], normals[real] / areas[real, None], areas[real]
        behind = self.triangles[areas.argmax()].mean(0) - SKIN * self.normals[areas.argmax()]
        points = np.vstack([np.unique(self.triangles.reshape(-1, 3).round(7), axis=0), behind])
        hull = ConvexHull(points, qhull_options="QJ")
        self.corners = points[hull.vertices]
        stride = len(self.triangles) // PROBES + 1
        inside = -(self.triangles[::stride].mean(1) @ hull.equations[:, :3].T + hull.equations[:, 3])
        facing = self.normals[::stride] @ hull.equations[:, :3].T
        depths = np.where(facing > 1e-3, inside / np.maximum(facing, 1e-3), np.inf).min(1)  # Along each face's normal.
        pockets = np.where(depths > TOLERANCE, depths, 0) * areas[::stride] * stride
        self.excess, self.deepest = pockets.sum(), pockets.argmax() * stride
        """Roughly, the volume by which the hull stands proud of the faces, and the face with the most before it."""

    def halves(self) -> list["_Piece"]:
        """Cut along the deepest face, which is exact for flat-sided things, or in half if that is tighter."""
        low, high = self.corners.min(0), self.corners.max(0)
        longest = np.eye(3)[np.argmax(high - low)]
        planes = [(self.normals[self.deepest], self.triangles[self.deepest, 0]), (longest, (low + high) / 2)]
        cuts = [[self._behind(side * normal, point) for side in (1, -1)] for normal, point in planes]
        options = [[_Piece(half) for half in cut] for cut in cuts if all(len(half) for half in cut)]
        return min(options, key=lambda pair: pair[0].excess + pair[1].excess, default=[])

    def _behind(self, normal: Array, point: Array) -> Array:
        heights = (self.triangles - point) @ normal
        heights[np.abs(heights) < ON_PLANE] = 0
        below, above = (heights < 0).any(1), (heights > 0).any(1)
        kept = list(self.triangles[~above & (below | (self.normals @ normal > 0))])
        for corners, height in zip(self.triangles[below & above], heights[below & above], strict=True):
            outline = []
            for i, j in ((0, 1), (1, 2), (2, 0)):
                if height[i] <= 0:
                    outline.append(corners[i])
                if height[i] * height[j] < 0:
                    outline.append(corners[i] + (corners[j] - corners[i]) * height[i] / (height[i] - height[j]))
            kept += [[outline[0], *edge] for edge in itertools.pairwise(outline[1:])]
        return np.array(kept)


def _coarse_triangles(mesh: Mesh) -> Array:
    """Vertices that share a cell of a grid are merged, in cells that grow until few enough triangles are left."""
    vertices, faces, cell = mesh.vertices, mesh.faces, TOLERANCE
    while len(faces) > MOST_TRIANGLES:
        cells = ((vertices - vertices.min(0)) / cell).astype(np.int64)
        _, merged, counts = np.unique(cells @ (1, 1 << 21, 1 << 42), return_inverse=True, return_counts=True)
        vertices = np.stack([np.bincount(merged, column) for column in vertices.T], -1) / counts[:, None]
        faces = merged[faces]
        faces, cell = faces[(faces != np.roll(faces, 1, 1)).all(1)], cell * 1.5
    return vertices[faces] if len(faces) else mesh.vertices[mesh.faces]


@lru_cache(maxsize=256)
def convex_pieces(mesh: Mesh, most: int) -> tuple[Array, ...]:
    """Each piece's corners. The least convex is cut until all are within `TOLERANCE`, or there are `most`."""
    order = itertools.count()
    whole = _Piece(_coarse_triangles(mesh))
    pieces = [(-whole.excess, next(order), whole)]
    while len(pieces) < most and pieces[0][0] < 0:
        piece = heapq.heappop(pieces)[2]
        for excess, part in [(half.excess, half) for half in piece.halves()] or [(0.0, piece)]:
            heapq.heappush(pieces, (-excess, next(order), part))
    return tuple(piece.corners for *_, piece in pieces)
