import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from drivers.sim.convex import MOST_TRIANGLES, convex_pieces
from planner.model.shapes import Mesh


def test_a_very_fine_mesh_keeps_its_size_and_its_hole():
    ring = trimesh.creation.torus(0.1, 0.02, major_sections=400, minor_sections=100)
    assert len(ring.faces) > 3 * MOST_TRIANGLES
    pieces = convex_pieces(Mesh(np.array(ring.vertices), np.array(ring.faces)), 96)
    corners = np.concatenate(pieces)
    np.testing.assert_allclose([corners.min(0), corners.max(0)], ring.bounds, atol=0.002)
    in_hole = np.array([[0, 0, 0], [0.07, 0, 0], [0, -0.07, 0]])
    for piece in pieces:
        faces = ConvexHull(piece, qhull_options="QJ").equations
        assert ((in_hole @ faces[:, :3].T + faces[:, 3]).max(1) > 0).all()
