import numpy as np
import pytest
from PIL import Image

from planner.formats import limits
from planner.formats.maps import rectangles
from planner.model.pose import apply, invert, pose
from tests.formats.samples import errors, load

FREE, UNKNOWN, OCCUPIED = 254, 205, 0
MAP = "image: {}\nresolution: 5e-2\norigin: [-1, 2, 0.3]\nnegate: {}\noccupied_thresh: 0.65\nfree_thresh: 0.25\n"


def office():
    pixels = np.full((40, 60), UNKNOWN, np.uint8)
    pixels[5:35, 5:55] = OCCUPIED
    pixels[7:33, 7:53] = FREE
    pixels[7:20, 30] = OCCUPIED
    return pixels


def walls(folder, pixels, image="office.pgm", negate=0, options=""):
    Image.fromarray(pixels).save(folder / image)
    (folder / "office.yaml").write_text(MAP.format(image, negate))
    entry = f"scene:\n  walls: {{shapes: [{{map: {{file: office.yaml, height: 1.5{options}}}}}]}}"
    return load(folder, ("scene:", entry)).scene["walls"].geoms


def covered(geoms, shape):
    """Which pixels' centres lie in a box. The image's first row is the map's far edge."""
    rows, columns = np.indices(shape).reshape(2, -1)
    centres = np.stack([(columns + 0.5) * 0.05, (shape[0] - rows - 0.5) * 0.05, np.full(len(rows), 1.49)], 1)
    points = apply(pose((-1, 2, 0), (0, 0, 0.3)), centres)
    inside = [(np.abs(apply(invert(g.body_tform_geom), points)) < np.array(g.shape.size) / 2).all(1) for g in geoms]
    return np.any(inside, 0).reshape(shape)


@pytest.mark.parametrize("image, negate", [("office.pgm", 0), ("office.png", 0), ("office.png", 1)])
def test_a_map_becomes_a_few_boxes_over_exactly_its_walls(tmp_path, image, negate):
    geoms = walls(tmp_path, 255 - office() if negate else office(), image, negate, ", unknown: free")
    assert len(geoms) == 5
    assert (covered(geoms, office().shape) == (office() == OCCUPIED)).all()


def test_what_was_never_seen_is_an_obstacle_by_default(tmp_path):
    assert (covered(walls(tmp_path, office()), office().shape) == (office() != FREE)).all()


@pytest.mark.parametrize("seed", range(20))
def test_rectangles_cover_any_cells_exactly(seed):
    rng = np.random.default_rng(seed)
    cells = rng.random(rng.integers(1, 30, 2)) < rng.random()
    painted = np.zeros_like(cells)
    for left, bottom, right, top in rectangles(cells, "map"):
        painted[bottom:top, left:right] = True
    assert (painted == cells).all()


def test_a_map_past_a_limit_is_refused(tmp_path, monkeypatch):
    speckle = np.where(np.indices((400, 400)).sum(0) % 2, FREE, OCCUPIED).astype(np.uint8)
    assert "speckle" in errors(walls, tmp_path, speckle)[0].message
    monkeypatch.setattr(limits, "MAP_CELLS", 1000)
    assert "cells, which is the limit" in errors(walls, tmp_path, office())[0].message
