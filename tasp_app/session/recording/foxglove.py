"""The scene in Foxglove's well-known schemas, so that Foxglove and Lichtblick draw a recording with no plug-in."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from planner.model.pose import Pose, quat_xyzw_of, translation
from planner.model.scene import WORLD
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Sphere
from planner.model.state import WorldState

TRANSFORMS, SCENE, POSES = "/tf", "/scene", "/tools"

Json = dict[str, Any]


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


_NUMBER, _INTEGER, _TEXT = {"type": "number"}, {"type": "integer"}, {"type": "string"}
_TIME = _object(sec=_INTEGER, nsec=_INTEGER)
_VECTOR, _QUATERNION, _COLOUR = (_object(**dict.fromkeys(keys, _NUMBER)) for keys in ("xyz", "xyzw", "rgba"))
_POSE = _object(position=_VECTOR, orientation=_QUATERNION)
_SOLID = {"pose": _POSE, "size": _VECTOR, "color": _COLOUR}
_SHAPES = {
    "cubes": _object(**_SOLID),
    "spheres": _object(**_SOLID),
    "cylinders": _object(**_SOLID, bottom_scale=_NUMBER, top_scale=_NUMBER),
    "triangles": _object(
        pose=_POSE, points=_list(_VECTOR), color=_COLOUR, colors=_list(_COLOUR), indices=_list(_INTEGER)
    ),
    **{unused: _object() for unused in ("metadata", "arrows", "lines", "texts", "models")},
}
_ENTITY = _object(
    timestamp=_TIME,
    frame_id=_TEXT,
    id=_TEXT,
    lifetime=_TIME,
    frame_locked={"type": "boolean"},
    **{name: _list(shape) for name, shape in _SHAPES.items()},
)
_TRANSFORM = _object(
    timestamp=_TIME, parent_frame_id=_TEXT, child_frame_id=_TEXT, translation=_VECTOR, rotation=_QUATERNION
)
_DELETION = _object(timestamp=_TIME, type=_INTEGER, id=_TEXT)
_DELETE_ALL = 1

SCHEMAS = {
    TRANSFORMS: ("foxglove.FrameTransforms", _object(transforms=_list(_TRANSFORM))),
    SCENE: ("foxglove.SceneUpdate", _object(deletions=_list(_DELETION), entities=_list(_ENTITY))),
    POSES: ("foxglove.PosesInFrame", _object(timestamp=_TIME, frame_id=_TEXT, poses=_list(_POSE))),
}
"""Each topic's schema: its name, and its JSON Schema."""


def transforms(state: WorldState, nanoseconds: int) -> Json:
    """A frame for each link and each object."""
    names = [frame for frame, _ in _bodies(state)]
    world_tform_body = [*state.robot.link_poses(state.q), *map(state.pose, state.scene)]
    return {
        "transforms": [
            {
                "timestamp": _stamp(nanoseconds),
                "parent_frame_id": WORLD,
                "child_frame_id": name,
                "translation": pose["position"],
                "rotation": pose["orientation"],
            }
            for name, pose in zip(names, _poses(world_tform_body), strict=True)
        ]
    }


def poses(state: WorldState, nanoseconds: int) -> Json:
    """Each arm's tool."""
    return {"timestamp": _stamp(nanoseconds), "frame_id": WORLD, "poses": _poses(map(state.pose, state.robot.arms))}


def scene(state: WorldState, nanoseconds: int) -> Json:
    """Every shape, fixed to its body's frame."""
    entities = []
    for frame, geoms in _bodies(state):
        shapes: dict[str, list[Json]] = {name: [] for name in _SHAPES}
        for geom in geoms:
            for name, shape in _primitives(geom):
                shapes[name].append(shape)
        header = {"timestamp": _stamp(nanoseconds), "frame_id": frame, "id": frame}
        entities.append({**header, "lifetime": _stamp(0), "frame_locked": True, **shapes})
    return {"deletions": [{"timestamp": _stamp(nanoseconds), "type": _DELETE_ALL, "id": ""}], "entities": entities}


def _bodies(state: WorldState) -> list[tuple[str, tuple[Geom, ...]]]:
    links = [(f"robot/{link.name}", link.visuals or link.collisions) for link in state.robot.links]
    return links + [(f"scene/{name}", thing.visuals or thing.geoms) for name, thing in state.scene.items()]


def _primitives(geom: Geom) -> Iterator[tuple[str, Json]]:
    def placed(along: float = 0.0, **rest: Any) -> Json:
        pose = _poses([geom.body_tform_geom @ translation((0, 0, along))])[0]
        return {"pose": pose, "color": dict(zip("rgba", geom.colour, strict=True)), **rest}

    match geom.shape:
        case Box(size):
            yield "cubes", placed(size=_vector(size))
        case Sphere(radius):
            yield "spheres", placed(size=_vector([2 * radius] * 3))
        case Cylinder(radius, length) | Capsule(radius, length):
            yield "cylinders", placed(size=_vector((2 * radius, 2 * radius, length)), bottom_scale=1, top_scale=1)
            for end in (-0.5, 0.5) if isinstance(geom.shape, Capsule) else ():
                yield "spheres", placed(end * length, size=_vector([2 * radius] * 3))
        case Mesh(vertices, faces):
            points = list(map(_vector, vertices.round(5).tolist()))
            yield "triangles", placed(points=points, colors=[], indices=faces.ravel().tolist())


def _poses(world_tform_body: Iterable[Pose]) -> list[Json]:
    stack = np.array(list(world_tform_body)).reshape(-1, 4, 4)
    return [
        {"position": _vector(xyz), "orientation": dict(zip("xyzw", quat, strict=True))}
        for xyz, quat in zip(stack[:, :3, 3].round(4).tolist(), quat_xyzw_of(stack).round(4).tolist(), strict=True)
    ]


def _vector(xyz: Iterable[float]) -> Json:
    return dict(zip("xyz", map(float, xyz), strict=True))


def _stamp(nanoseconds: int) -> Json:
    return {"sec": nanoseconds // 10**9, "nsec": nanoseconds % 10**9}
