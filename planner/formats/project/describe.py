"""Objects and skills as the data of a project file."""

import csv
import dataclasses
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planner.formats.paths import COLUMNS, VECTORS
from planner.formats.project.geometry import BoundsSection
from planner.formats.report import digest
from planner.model.grasps import Jaws, grasps_for
from planner.model.pose import Array, Pose, rpy_of
from planner.model.region import Region
from planner.model.scene import Grasp, SceneObject
from planner.model.shapes import GREY, Box, Geom, Mesh, Sphere
from planner.model.skill import END_BOUNDS, Beside, Resting, Sampled, Skill, Start, Waypoint, Within

LONGEST_LISTED = 24
"""A path with more waypoints goes into a CSV file."""


def numbers(values: ArrayLike) -> Any:
    """To a micrometre or a microradian."""
    rounded = np.asarray(values, float).round(6).tolist()
    if isinstance(rounded, list):
        return [numbers(value) for value in rounded]
    return int(rounded) if rounded == int(rounded) else rounded


def pose_data(a_tform_b: Pose) -> dict[str, Any]:
    return {key: v for key, v in (("xyz", numbers(a_tform_b[:3, 3])), ("rpy", numbers(rpy_of(a_tform_b)))) if any(v)}


def _settings(value: Any, *names: str) -> dict[str, Any]:
    """Those of a dataclass's plain fields that differ from their defaults; by default, of all its fields."""
    data = {}
    for field in dataclasses.fields(value):
        if field.name in names or not names:
            given = getattr(value, field.name)
            if given != field.default and given != {}:
                numeric = np.asarray(given).dtype.kind == "f" and given != ()
                data[field.name] = numbers(given) if numeric else str(given) if isinstance(given, str) else given
    return data


def _bounds(bounds: Array) -> dict[str, Any]:
    return dict(zip(BoundsSection.model_fields, numbers(bounds), strict=True))


def _region(region: Region) -> dict[str, Any]:
    bounds = {axis: span for axis, span in _bounds(region.bounds).items() if any(span)}
    return pose_data(region.frame_tform_origin) | _present(bounds=bounds, offset=pose_data(region.origin_tform_tool))


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _grasps(grasps: Sequence[Grasp]) -> list[dict[str, Any]]:
    return [_region(grasp.region) | _settings(grasp, "thickness") for grasp in grasps]


def _start(start: Start) -> Any:
    match start:
        case Within(regions):
            return {"regions": [_region(region) for region in regions]}
        case Sampled(source):
            return {"sampler": source}
        case Resting() | Beside():
            word = type(start).__name__.lower()
            return {word: _settings(start)} if _settings(start) else word
    return "grasps"


class Describer:
    """`files` gathers the new files that the data names. Each name holds a digest, so none replaces another."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def scene_object(self, thing: SceneObject, jaws: Jaws | None) -> dict[str, Any]:
        """Without its placement."""
        data = _settings(thing, "movable", "mass", "max_tilt") | _present(
            joint=thing.joint and _settings(thing.joint),
            shapes=[self._geom(geom, thing.name) for geom in thing.geoms],
            decor=[self._geom(geom, thing.name) for geom in _decor(thing.visuals, thing.geoms)],
            frames={name: pose_data(at) for name, at in thing.frames.items()},
        )
        if _grasps(thing.grasps) != _grasps(grasps_for(thing.geoms, jaws) if thing.movable else ()):
            data["grasps"] = _grasps(thing.grasps)
        if thing.surface:
            data["surface"] = pose_data(thing.surface.object_tform_surface) | {"size": numbers(thing.surface.size)}
        return data

    def skill(self, skill: Skill) -> dict[str, Any]:
        data = _settings(skill, "arm", "tool", "frame", "moves") | {"start": _start(skill.start)}
        if hold := skill.hold:
            data["hold"] = _settings(hold, "object", "frame") | {"regions": [_region(one) for one in hold.regions]}
        if skill.stance is not None:
            data["stance"] = dict(zip(("x", "y", "yaw"), numbers(skill.stance), strict=True))
        if (path := self._path(skill.path, skill.name)) != [{"time": 0}]:
            data["path"] = path
        if not np.array_equal(skill.end, END_BOUNDS):
            data["end"] = _bounds(skill.end)
        data |= _settings(skill, "approach", "retreat", "lift", "touch", "corridor", "motion_planner")
        return data | _present(volume=[self._geom(g, skill.name) for g in skill.volume], policy=_settings(skill.policy))

    def _path(self, path: Sequence[Waypoint], name: str) -> Any:
        points = [
            {"time": numbers(point.time)}
            | pose_data(point.start_tform_tool)
            | _settings(point, "travel", "base", "force", "take", "release", "onto")
            for point in path
        ]
        return points if len(points) <= LONGEST_LISTED else self._file(name, ".csv", _table(points))

    def _geom(self, geom: Geom, owner: str) -> dict[str, Any]:
        data: dict[str, Any]
        match geom.shape:
            case Box(size):
                data = {"box": numbers(size)}
            case Sphere(radius):
                data = {"sphere": numbers(radius)}
            case Mesh(vertices, faces):
                lines = [f"v {x:.9g} {y:.9g} {z:.9g}\n" for x, y, z in vertices.tolist()]
                lines += [f"f {a} {b} {c}\n" for a, b, c in (faces + 1).tolist()]
                data = {"mesh": {"file": self._file(owner, ".obj", "".join(lines)), "units": "m"}}
            case shape:
                data = {type(shape).__name__.lower(): _settings(shape)}
        if geom.hollow:
            data["hollow"] = dict(zip(("wall", "depth"), numbers(geom.hollow), strict=True))
        data |= pose_data(geom.body_tform_geom)
        if geom.colour != GREY:
            channels = geom.colour[: 3 if geom.colour[3] == 1 else 4]
            data["colour"] = f"#{bytes(round(channel * 255) for channel in channels).hex()}"
        return data

    def _file(self, owner: str, suffix: str, text: str) -> str:
        stem = re.sub(r"[^\w-]", "_", owner)[:60]
        name = f"{stem}-{digest(text.encode())[:8]}{suffix}"
        self.files[name] = text.encode()
        return name


def _decor(visuals: Sequence[Geom], geoms: Sequence[Geom]) -> list[Geom]:
    solid = set(geoms)
    return [geom for geom in visuals if geom not in solid]


def _table(points: Sequence[Mapping[str, Any]]) -> str:
    rows = []
    for point in points:
        row = dict.fromkeys(VECTORS["xyz"] + VECTORS["rpy"], 0)
        for key, value in point.items():
            row.update(zip(VECTORS[key], value, strict=True) if key in VECTORS else [(key, value)])
        rows.append(row)
    text = io.StringIO()
    writer = csv.DictWriter(text, [c for c in COLUMNS if any(c in row for row in rows)], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
