"""Shapes and regions, as scenes and skills write them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from planner.formats.assets import Assets
from planner.formats.maps import read_map
from planner.formats.place import Place
from planner.formats.project.folders import existing_file
from planner.formats.sections import AngleSpan, Posed, Positive, Rgba, Section, Span, Text, Triple
from planner.model.pose import Array
from planner.model.region import Region
from planner.model.shapes import GREY, Box, Capsule, Cylinder, Geom, Shape, Sphere

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
KINDS = ("box", "sphere", "cylinder", "capsule", "mesh", "map")


class BoundsSection(Section):
    """Each is [lowest, highest], in metres or radians."""

    x: Span | None = None
    y: Span | None = None
    z: Span | None = None
    roll: AngleSpan | None = None
    pitch: AngleSpan | None = None
    yaw: AngleSpan | None = None

    def array(self, default: Array | None = None) -> Array:
        rows = np.zeros((6, 2)) if default is None else default
        return np.array([row if span is None else span for (_, span), row in zip(self, rows, strict=True)], float)


class RegionSection(Posed):
    """A task space region: its origin's pose, then any displacement within `bounds`, then `offset`."""

    bounds: BoundsSection = Field(default_factory=BoundsSection)
    offset: Posed = Field(default_factory=Posed)

    @property
    def region(self) -> Region:
        return Region(self.pose, self.bounds.array(), self.offset.pose)


class SphereSection(Section):
    shorthand = "radius"
    radius: Positive


class RoundSection(Section):
    """Its axis is z. A capsule's length is between the centres of its caps."""

    radius: Positive
    length: Positive


class HollowSection(Section):
    wall: Positive
    depth: Positive


def _thrice(data: Any) -> Any:
    return [data] * 3 if isinstance(data, str) else data


class MeshSection(Section):
    shorthand = "file"
    file: Text
    """STL, OBJ, DAE, PLY or GLB."""
    units: Literal["m", "cm", "mm", "in"] | None = None
    """Of an STL, OBJ or PLY file; metres by default."""
    scale: Annotated[Triple, BeforeValidator(_thrice, json_schema_input_type=float | Triple)] = (1.0, 1.0, 1.0)


class MapSection(Section):
    shorthand = "file"
    file: Text
    """A ROS occupancy map's YAML file."""
    height: Positive = 2.0
    unknown: Literal["occupied", "free"] = "occupied"
    """What the cells that were never seen count as."""


class ShapeSection(Posed):
    """One of box, sphere, cylinder, capsule, mesh and map, with its pose."""

    box: tuple[Positive, Positive, Positive] | None = None
    """Full extents."""
    sphere: SphereSection | None = None
    cylinder: RoundSection | None = None
    capsule: RoundSection | None = None
    mesh: MeshSection | None = None
    map: MapSection | None = None
    hollow: HollowSection | None = None
    """A hollow in a cylinder's top."""
    colour: Rgba | None = None

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if len(self.model_fields_set.intersection(KINDS)) != 1:
            raise ValueError(f"a shape is exactly one of {', '.join(KINDS)}")
        hollow, solid = self.hollow, self.cylinder
        if hollow and not (solid and hollow.wall < solid.radius and hollow.depth < solid.length):
            raise ValueError("hollow needs a cylinder that is wider than its wall and longer than its depth")
        return self

    def primitive(self) -> Shape | None:
        if self.box:
            return Box(self.box)
        if self.cylinder:
            return Cylinder(self.cylinder.radius, self.cylinder.length)
        if self.capsule:
            return Capsule(self.capsule.radius, self.capsule.length)
        return Sphere(self.sphere.radius) if self.sphere else None


def read_geoms(sections: Sequence[ShapeSection], at: Place, assets: Assets) -> tuple[Geom, ...]:
    geoms: list[Geom] = []
    for index, section in enumerate(sections):
        with at.report.gathering():
            geoms += _geoms(section, at[index], assets)
    return tuple(geoms)


def _geoms(section: ShapeSection, at: Place, assets: Assets) -> list[Geom]:
    placed, colour = section.pose, section.colour or GREY
    if shape := section.primitive():
        return [Geom(shape, placed, colour, (section.hollow.wall, section.hollow.depth) if section.hollow else None)]
    if grid := section.map:
        boxes = read_map(existing_file(grid.file, at["map"]), grid.height, grid.unknown == "free", at.report)
        if not boxes:
            at["map"].warn("this map has no occupied cell")
        return [Geom(box, placed @ map_tform_box, colour) for box, map_tform_box in boxes]
    assert section.mesh
    path = existing_file(section.mesh.file, at["mesh"])
    if section.mesh.units and path.suffix.lower() in (".dae", ".glb"):
        raise at["mesh"]["units"].refusal(f"{path.name} says its own units; to resize it, use scale")
    mesh = assets.mesh(path, [factor * METRES[section.mesh.units or "m"] for factor in section.mesh.scale])
    if (size := np.ptp(mesh.vertices, axis=0).max()) > 25 and section.mesh.model_fields_set == {"file"}:
        at["mesh"].warn(f"{path.name} is {size:.0f} m across; say its units, as {{file: ..., units: mm}}")
    return [Geom(mesh, placed, colour)]
