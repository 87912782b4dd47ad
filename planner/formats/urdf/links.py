"""URDF links: shapes, colours and inertia."""

import numpy as np

from planner.formats.elements import Element
from planner.formats.report import Report, choices
from planner.formats.urdf.joints import origin
from planner.model.robot import Inertia, Link
from planner.model.shapes import GREY, Box, Capsule, Colour, Cylinder, Geom, Shape, Sphere

SHAPES = ("box", "sphere", "cylinder", "capsule", "mesh")


class LinkReader:
    def __init__(self, robot: Element, report: Report) -> None:
        self.report = report
        inline = [m for link in robot.all("link") for visual in link.all("visual") for m in visual.all("material")]
        self.materials = {
            material.attributes.get("name"): material
            for material in reversed(robot.all("material") + inline)
            if material.all("color")
        }

    def link(self, element: Element) -> Link:
        geoms: dict[str, list[Geom]] = {"collision": [], "visual": []}
        inertia = None
        for child in element.children:
            with self.report.gathering():
                if child.tag in geoms:
                    geoms[child.tag] += self._geoms(child)
                elif child.tag == "inertial":
                    inertia = _inertia(child)
        return Link(element.text("name"), tuple(geoms["collision"]), tuple(geoms["visual"]), inertia)

    def _geoms(self, element: Element) -> list[Geom]:
        geometry = element.required("geometry")
        if len(geometry.children) != 1:
            raise geometry.refusal(f"<geometry> needs exactly one of {', '.join(SHAPES)}")
        return [Geom(_primitive(geometry.children[0]), origin(element), self._colour(element) or GREY)]

    def _colour(self, element: Element) -> Colour | None:
        material = element.optional("material")
        if not material.all("color"):
            material = self.materials.get(material.attributes.get("name", ""), material)
        if not material.all("color"):
            return None
        red, green, blue, opacity = np.clip(material.required("color").numbers("rgba", 4), 0, 1).tolist()
        return red, green, blue, opacity


def _primitive(element: Element) -> Shape:
    kind = element.tag.removeprefix("drake:")
    if kind not in SHAPES:
        raise element.refusal(f"<{kind}> is no shape; {choices(kind, SHAPES, 'shapes')}")
    keys = ("radius",) if kind == "sphere" else ("radius", "length")
    sizes = element.vector("size") if kind == "box" else tuple(element.number(key) for key in keys)
    if min(sizes) < 0:
        raise element.refusal(f"the size of a <{kind}> cannot be negative")
    match kind:
        case "box":
            return Box(element.vector("size"))
        case "sphere":
            return Sphere(sizes[0])
        case "cylinder":
            return Cylinder(sizes[0], sizes[1])
    return Capsule(sizes[0], sizes[1])


def _inertia(element: Element) -> Inertia | None:
    if (mass := element.optional("mass").number("value", 0)) < 0:
        raise element.optional("mass").refusal("a mass cannot be negative")
    moments, at = element.optional("inertia"), origin(element)
    matrix = np.array([[moments.number(f"i{min(a, b)}{max(a, b)}", 0) for a in "xyz"] for b in "xyz"], float)
    x, y, z = at[:3, 3].tolist()
    return Inertia(mass, (x, y, z), at[:3, :3] @ matrix @ at[:3, :3].T) if mass else None
