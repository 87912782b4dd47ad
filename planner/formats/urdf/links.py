"""URDF links: shapes, colours and inertia."""

import numpy as np

from planner.formats.assets import Assets
from planner.formats.elements import Element
from planner.formats.report import choices
from planner.formats.urdf.joints import origin
from planner.formats.urdf.packages import Packages
from planner.model.diagnostics import InputError
from planner.model.robot import Inertia, Link
from planner.model.shapes import GREY, Box, Capsule, Colour, Cylinder, Geom, Shape, Sphere

SHAPES = ("box", "sphere", "cylinder", "capsule", "mesh")


class LinkReader:
    def __init__(self, robot: Element, packages: Packages, assets: Assets) -> None:
        self.packages, self.assets, self.report = packages, assets, assets.report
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
        shape, at, colour = geometry.children[0], origin(element), self._colour(element)
        if shape.tag != "mesh":
            return [Geom(_primitive(shape), at, colour or GREY)]
        one_factor = len(shape.attributes.get("scale", "").split()) == 1
        scale = shape.numbers("scale", 1) * 3 if one_factor else shape.vector("scale", (1, 1, 1))
        try:
            path = self.packages.locate(shape.text("filename"), shape)
            if element.tag == "visual":
                return [Geom(mesh, at, own or colour or GREY) for mesh, own in self.assets.pieces(path, scale)]
            mesh = self.assets.mesh(path, scale)
        except InputError as error:
            found = error.diagnostics[0]
            cause = found.message if found.file == shape.file else str(found)
            if element.tag != "visual":
                raise shape.refusal(cause) from None
            self.report.warn(shape.file, shape.line, f"this visual is not drawn: {cause}")
            return []
        if (size := np.ptp(mesh.vertices, axis=0).max()) > 10:
            hint = 'if it is in millimetres, add scale="0.001 0.001 0.001"'
            self.report.warn(shape.file, shape.line, f"{path.name} is {size:.0f} m across; {hint}")
        return [Geom(mesh, at, colour or GREY)]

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
            return Box((sizes[0], sizes[1], sizes[2]))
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
