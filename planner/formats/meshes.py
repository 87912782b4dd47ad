"""STL, OBJ, DAE, PLY and GLB files as triangles in metres."""

import codecs
import contextlib
import io
import itertools
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np

from planner.formats import limits
from planner.formats.elements import Element, parse_xml
from planner.model.diagnostics import InputError, bad
from planner.model.pose import apply
from planner.model.shapes import Colour, Mesh

Piece: TypeAlias = tuple[Mesh, Colour | None]
KINDS = ("stl", "obj", "dae", "ply", "glb")
TOO_MANY = f"brings the triangles to more than {limits.TRIANGLES:,}, which is the limit"
_NOT_SHAPE = re.compile(r"(bind_material|_(images|effects|materials|animations|cameras?|lights?))$")


def read_mesh(path: Path, data: bytes, room: int) -> list[Piece]:
    """One mesh for each colour, of at most `room` triangles in all. As in ROS, a DAE's up axis is not applied."""
    if (kind := path.suffix.lower()[1:]) not in KINDS:
        raise bad(path, f"is no mesh file that can be read; convert it to {', '.join(KINDS)}")
    if data.startswith(b"version https://git-lfs"):
        raise bad(path, "is a Git LFS pointer, not the mesh; fetch it with: git lfs pull")
    too_many = bad(path, TOO_MANY)
    if kind == "obj":
        # trimesh skips a vertex that does not start its line with "v ", and the faces then name the wrong ones.
        data = re.sub(rb"\n +", b"\n", b"\n" + data.removeprefix(codecs.BOM_UTF8).replace(b"\t", b" "))
        # A face takes so few bytes that the file's size does not bound the memory.
        counts = itertools.accumulate(len(face[0].split()) - 3 for face in re.finditer(rb"\nf\s.*", data))
        if any(count > room for count in counts):
            raise too_many
    by_colour = defaultdict[Colour | None, list[Mesh]](list)
    try:
        for mesh, colour in _collada(path, data) if kind == "dae" else _trimesh(path, data, kind):
            if (room := room - len(mesh.faces)) < 0:
                raise too_many
            if len(mesh.faces):
                by_colour[colour].append(_welded(mesh))
    except InputError:
        raise
    except Exception as error:  # The libraries raise anything at all on a damaged file.
        raise bad(path, f"cannot be read as {kind.upper()}: {str(error)[:200]}") from None
    pieces = [(joined(meshes), colour) for colour, meshes in by_colour.items()]
    if not pieces:
        raise bad(path, "has no triangles; it may be damaged or cut short")
    declared = re.search(rb"element face (\d{1,15})", data) if kind == "ply" else None
    if declared and sum(len(mesh.faces) for mesh, _ in pieces) < int(declared[1]):
        raise bad(path, f"has fewer than the {int(declared[1]):,} faces that its header gives; it may be cut short")
    if not all((np.abs(mesh.vertices) <= limits.MAGNITUDE).all() for mesh, _ in pieces):
        raise bad(path, "has a vertex that is not a finite number")
    return pieces


def joined(meshes: Sequence[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))


def _welded(mesh: Mesh) -> Mesh:
    """With each point stored once, and none that no triangle uses."""
    corners = mesh.vertices[mesh.faces.ravel()] + 0.0
    order = np.lexsort(corners.T)
    ordered = corners[order]
    new = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(1)])
    faces = np.empty(len(corners), np.int64)
    faces[order] = np.cumsum(new) - 1
    return Mesh(ordered[new], faces.reshape(-1, 3))


def _placed(vertices: Any, faces: Any, matrix: Any) -> Mesh:
    faces = np.asarray(faces, np.int64)
    return Mesh(apply(np.asarray(matrix, float), vertices), faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces)


def _trimesh(path: Path, data: bytes, kind: str) -> Iterator[Piece]:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.ERROR)
    resolver = trimesh.resolvers.FilePathResolver(str(path))
    scene = trimesh.load_scene(io.BytesIO(data), file_type=kind, resolver=resolver, process=False)
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if isinstance(geometry := scene.geometry[name], trimesh.Trimesh):
            material: Any = getattr(geometry.visual, "material", None)
            named = getattr(material, "name", None) not in (None, "material_0")  # That is trimesh's own default.
            colour = _colour(material.main_color / 255) if named else None
            yield _placed(geometry.vertices, geometry.faces, matrix), colour


def _collada(path: Path, data: bytes) -> Iterator[Piece]:
    """pycollada either refuses a file whose textures or materials are faulty, as many are, or silently drops the
    shapes that use them. So it is given the shapes alone."""
    import collada

    _check_instances(parse_xml(data, path))
    root = ElementTree.fromstring(data)
    colours = _symbol_colours(root)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not _NOT_SHAPE.search(child.tag)]
    document = collada.Collada(io.BytesIO(ElementTree.tostring(root)))
    metres = np.diag([document.assetInfo.unitmeter or 1.0] * 3 + [1.0])
    for bound in (document.scene or document.scenes[0]).objects("geometry"):
        for primitive in bound.primitives():
            triangles = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if isinstance(triangles, collada.triangleset.BoundTriangleSet) and len(triangles):
                faces = triangles.vertex_index[:, :: 1 if np.linalg.det(bound.matrix) > 0 else -1]
                yield _placed(triangles.vertex, faces, metres), colours.get(primitive.original.material)


def _symbol_colours(root: ElementTree.Element) -> dict[str | None, Colour]:
    """The diffuse colour of each material that has one, by the symbol that triangles name."""
    effects = {f"#{one.get('id')}": one.findtext(".//{*}diffuse/{*}color", "") for one in root.iterfind(".//{*}effect")}
    materials = {
        f"#{material.get('id')}": effects.get(instance.get("url", ""), "")
        for material in root.iterfind(".//{*}material")
        for instance in material.iterfind("{*}instance_effect")
    }
    colours = {}
    for instance in root.iterfind(".//{*}instance_material"):
        with contextlib.suppress(ValueError):
            colours[instance.get("symbol")] = _colour(
                np.array(materials.get(instance.get("target", ""), "").split(), float)
            )
    return colours


def _check_instances(root: Element) -> None:
    """Nodes that repeat each other can stand for billions, in a small file."""
    nodes = {f"#{element.attributes.get('id')}": element for element in root.walk()}
    waiting, count = root.all("library_visual_scenes"), 0
    while waiting:
        element = waiting.pop()
        waiting += element.children
        if element.tag == "instance_node" and (target := nodes.get(element.attributes.get("url", ""))):
            waiting.append(target)
        if (count := count + 1) > limits.XML_ELEMENTS:
            raise element.refusal(f"its nodes repeat to more than {limits.XML_ELEMENTS:,} elements, which is the limit")


def _colour(values: Any) -> Colour:
    red, green, blue = np.clip(values[:3], 0, 1).tolist()
    return red, green, blue, 1.0
