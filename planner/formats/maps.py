"""ROS occupancy maps, as boxes."""

import io
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from planner.formats import limits
from planner.formats.place import Place
from planner.formats.report import Report, is_file
from planner.formats.sections import Fraction, Positive, Section, Text, Triple
from planner.model.diagnostics import InputError, bad
from planner.model.pose import Pose, pose, translation
from planner.model.shapes import Box


class MapFile(Section):
    """As map_server reads it. `origin` is the x, y and yaw of the image's lower left corner."""

    image: Text
    resolution: Positive
    origin: Triple
    negate: bool = False
    occupied_thresh: Fraction = 0.65
    free_thresh: Fraction = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map(path: Path, height: float, unknown_is_free: bool, report: Report) -> list[tuple[Box, Pose]]:
    """Boxes of this height that cover exactly the cells that are not free, each with `map_tform_box`."""
    at = Place.read(path, report)
    if (spec := at.parse(MapFile, {})) is None:
        raise InputError(())
    if spec.free_thresh > spec.occupied_thresh:
        raise at["free_thresh"].refusal("must not be above occupied_thresh")
    if not is_file(image := path.parent / spec.image):
        raise at["image"].refusal(f"there is no file {image}")
    grey, opaque = _pixels(image, report)
    levels = np.arange(256)
    occupancy = levels / 100 if spec.mode == "raw" else (levels if spec.negate else 255 - levels) / 255
    occupied = (occupancy > spec.occupied_thresh) & (occupancy <= 1)
    free = occupancy < spec.free_thresh
    if spec.mode == "trinary" and not spec.negate:
        free[205] = False  # What map_saver writes for unknown, though its free_thresh of 0.25 reads that as free.
    blocked = occupied[grey] & opaque if unknown_is_free else ~(free[grey] & opaque)
    map_tform_corner = pose((*spec.origin[:2], 0), (0, 0, spec.origin[2]))
    boxes = []
    for left, bottom, right, top in (rectangles(blocked[::-1], image) * spec.resolution).tolist():
        centre = translation(((left + right) / 2, (bottom + top) / 2, height / 2))
        boxes.append((Box((right - left, top - bottom, height)), map_tform_corner @ centre))
    return boxes


def _pixels(path: Path, report: Report) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Each pixel's grey level, and whether it is opaque."""
    from PIL import Image

    data = report.read_bytes(path, limits.MESH_BYTES)
    try:
        image = Image.open(io.BytesIO(data), formats=("PPM", "PNG", "BMP"))
        if image.width * image.height > limits.MAP_CELLS:
            raise Image.DecompressionBombError
        if image.mode.startswith("I"):
            return (np.asarray(image) >> 8).astype(np.uint8), np.ones((image.height, image.width), bool)
        rgba = np.asarray(image.convert("RGBA"))
    except Image.DecompressionBombError:
        raise bad(path, f"has more than {limits.MAP_CELLS:,} cells, which is the limit") from None
    except (OSError, ValueError, SyntaxError):
        raise bad(path, "cannot be read as a PGM, PNG or BMP image") from None
    return (rgba[..., :3].sum(-1, np.uint16) // 3).astype(np.uint8), rgba[..., 3] == 255


def rectangles(cells: NDArray[np.bool_], file: Path) -> NDArray[np.int64]:
    """Rows of left, bottom, right and top, which cover the true cells and no others.

    Each run of uncovered cells is widened over its whole row, then grown as far up as it stays full. Rectangles may
    overlap, so a wall stays one box where another crosses it.
    """
    found: list[tuple[int, int, int, int]] = []
    uncovered = cells.copy()
    for bottom, row in enumerate(cells):
        if not uncovered[bottom].any():
            continue
        for left, right in np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2).tolist():
            if not uncovered[bottom, left:right].any():
                continue
            top = bottom + 1
            while top < len(cells) and cells[top, left:right].all():
                top += 1
            uncovered[bottom:top, left:right] = False
            found.append((left, bottom, right, top))
        if len(found) > limits.MAP_BOXES:
            hint = "crop it, remove its speckle, or use a coarser resolution"
            raise bad(file, f"needs more than {limits.MAP_BOXES:,} boxes, which is the limit; {hint}")
    return np.array(found, np.int64).reshape(-1, 4)
