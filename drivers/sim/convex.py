"""A concave mesh as convex pieces, since MuJoCo collides a mesh's hull."""

import heapq
import itertools
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from planner.model.pose import Array
from planner.model.shapes import Mesh

MOST_PIECES = 96
TOLERANCE = 0.002
"""Metres that a piece's hull may stand proud of the surface."""
SKIN = 0.0005
"""Metres of thickness given to the surface, inwards, so that a flat piece has a volume."""
PROBES = 2000
ON_PLANE = 1e-7


class _Piece:
    """Some of the surface's triangles, of shape (n, 3, 3), and their hull."""

    def __init__(self, triangles: Array) -> None:
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        self.triangles, self.normals = triangles[areas > 0], normals[areas > 0] / areas[areas > 0, None]
        points = np.concatenate([self.triangles, self.triangles - SKIN * self.normals[:, None]]).reshape(-1, 3)
        hull = ConvexHull(points, qhull_options="QJ")
        self.corners, self.volume = points[hull.vertices], hull.volume
        stride = len(self.triangles) // PROBES + 1
        depths = -(self.triangles[::stride].mean(1) @ hull.equations[:, :3].T + hull.equations[:, 3]).max(1)
        self.depth, self.deepest = depths.max(), depths.argmax() * stride

    def halves(self) -> list["_Piece"]:
        """Cut along the deepest face, which is exact for flat-sided things, or through the middle if that is tighter."""
        middle = (self.corners.min(0) + self.corners.max(0)) / 2
        planes = [
            (self.normals[self.deepest], self.triangles[self.deepest, 0]),
            *((axis, middle) for axis in np.eye(3)),
        ]
        cuts = [[self._behind(side * normal, point) for side in (1, -1)] for normal, point in planes]
        options = [[_Piece(half) for half in cut] for cut in cuts if all(len(half) for half in cut)]
        return min(options, key=lambda pair: pair[0].volume + pair[1].volume, default=[])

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


@lru_cache(maxsize=256)
def convex_pieces(mesh: Mesh, most: int = MOST_PIECES) -> tuple[Array, ...]:
    """The corners of each piece. The least convex piece is cut until all are within `TOLERANCE`, or there are `most`."""
    order = itertools.count()
    whole = _Piece(mesh.vertices[mesh.faces])
    pieces = [(-whole.depth, next(order), whole)]
    while len(pieces) < most and -pieces[0][0] > TOLERANCE:
        piece = heapq.heappop(pieces)[2]
        for depth, part in [(half.depth, half) for half in piece.halves()] or [(0.0, piece)]:
            heapq.heappush(pieces, (-depth, next(order), part))
    return tuple(piece.corners for *_, piece in pieces)
