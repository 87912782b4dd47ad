"""The `scene` section: objects, and where they start."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.place import Place
from planner.formats.project.arms import RESERVED
from planner.formats.project.geometry import RegionSection, ShapeSection, read_geoms
from planner.formats.report import quoted
from planner.formats.sections import (
    MOST_RADIANS,
    AngleSpan,
    Direction,
    Fraction,
    Name,
    NotNegative,
    Number,
    Posed,
    Positive,
    Section,
    Span,
)
from planner.model.grasps import Jaws, grasps_for, jaws_of, side_grasps, top_grasps
from planner.model.pose import translation
from planner.model.robot import Robot
from planner.model.scene import WORLD, Grasp, ObjectJoint, SceneObject, Surface, Travel
from planner.model.shapes import Geom
from planner.model.state import Placement
from planner.model.words import folded


class JointSection(Section):
    """The object moves about or along `axis`, through its own origin, from shut at 0 to `limit`."""

    kind: Travel
    axis: Direction
    limit: Positive
    """Radians or metres. To open the other way, reverse the axis."""
    pitch: Number = 0.0
    """Metres that a screw advances for each radian."""
    lets_go_at: Positive | None = None
    """Past this value, the object comes off."""
    friction: NotNegative = 0.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.lets_go_at and self.lets_go_at > self.limit:
            raise ValueError("lets_go_at cannot be past the limit")
        if self.pitch and self.kind is not Travel.SCREW:
            raise ValueError("only a screw has a pitch")
        if self.kind is Travel.HINGE and self.limit > MOST_RADIANS:
            raise ValueError(f"a limit of {self.limit:g} is more than a full turn; angles are in radians")
        return self


class SurfaceSection(Posed):
    """A level rectangle that things may rest on. The word `top` means the top of the object's shapes."""

    words: ClassVar[dict[str, dict[str, Any]]] = {"top": {}}
    size: tuple[Positive, Positive] | None = None

    @model_validator(mode="after")
    def _sized(self) -> Self:
        if self.model_fields_set and not self.size:
            raise ValueError("needs 'size'; or write surface: top")
        return self


class GraspSection(RegionSection):
    """A region of the tool's poses, or with `kind`, grasps that are generated for the object's first shape."""

    words: ClassVar[dict[str, dict[str, Any]]] = {"top": {"kind": "top"}, "side": {"kind": "side"}}
    thickness: NotNegative = 0.0
    """Of what the fingers close on."""
    kind: Literal["top", "side"] | None = None
    height: Span | None = None
    """From the shape's centre."""
    pitch: AngleSpan = (0.0, 0.0)
    """Tilts the hand downwards."""
    depth: Number | None = None
    """How far the tool goes past the surface."""
    standoff: NotNegative | None = None
    """How far a bare flange stays off the surface."""

    @model_validator(mode="after")
    def _keys_fit_kind(self) -> Self:
        generated = ["kind", "depth", "standoff"]
        listed = [*RegionSection.model_fields, "thickness"]
        allowed = {None: listed, "top": generated, "side": [*generated, "height", "pitch"]}[self.kind]
        if extra := sorted(self.model_fields_set - set(allowed)):
            which = f"a {self.kind} grasp" if self.kind else "a grasp with no 'kind'"
            raise ValueError(f"{which} has no {extra[0]!r}; it takes {', '.join(allowed)}")
        if self.depth is not None and self.standoff is not None:
            raise ValueError("give depth or standoff, not both")
        return self


class ObjectSection(Posed):
    """An object. With no shapes it is a marker, which nothing can hit."""

    parent: Name = WORLD
    """What the pose is from, and what the object moves with: an object, or the arm that holds it."""
    movable: bool = False
    shapes: tuple[ShapeSection, ...] = ()
    decor: tuple[ShapeSection, ...] = ()
    """Shapes that are only drawn."""
    joint: JointSection | None = None
    travel: Fraction = 0.0
    """How far along its joint it starts, from 0 to 1."""
    detached: bool = False
    """It starts off its joint."""
    frames: dict[Name, Posed] = Field(default_factory=dict)
    grasps: tuple[GraspSection, ...] | None = None
    """By default, generated for a movable box or cylinder."""
    surface: SurfaceSection | None = None
    mass: Positive = SceneObject.mass
    max_tilt: Positive | None = None
    """Radians from upright, while it is carried."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.max_tilt and self.max_tilt > math.pi + 0.01:
            raise ValueError(f"a max_tilt of {self.max_tilt:g} is past upside down; angles are in radians")
        lets_go = self.joint is not None and self.joint.lets_go_at is not None
        if self.travel and (self.joint is None or self.detached):
            raise ValueError("travel is only for an object that is on a joint")
        if self.detached and not lets_go:
            raise ValueError("detached is only for an object whose joint has lets_go_at")
        if lets_go and not self.movable:
            raise ValueError("an object whose joint lets go must have movable: true")
        if (self.movable or self.joint) and not self.shapes:
            raise ValueError("an object that moves needs shapes")
        return self


@dataclass(frozen=True)
class Objects:
    """`names` also has the objects that could not be read, so that naming one is no further error."""

    scene: dict[str, SceneObject]
    placements: dict[str, Placement]
    names: frozenset[str]


def read_scene(at: Place, robot: Robot | None, assets: Assets) -> Objects:
    if isinstance(at.data, dict) and len(at.data) > limits.OBJECTS:
        raise at.refusal(f"has {len(at.data):,} objects; the limit is {limits.OBJECTS:,}")
    places = dict(at.entries())
    objects = Objects({}, {}, frozenset(places))
    taken = dict.fromkeys(RESERVED, "a word with a meaning of its own")
    if robot:
        taken |= {folded(link.name): "a link" for link in robot.links[1:]} | dict.fromkeys(robot.arms, "an arm")
    jaws = jaws_of(robot) if robot else None
    for name, here in places.items():
        if name in taken:
            here.error(f"{quoted(name)} is already {taken[name]}; give the object another name")
        errors = at.report.errors
        if (section := here.parse(ObjectSection, {})) is None:
            continue
        thing = _object(name, section, here, jaws, assets)
        if at.report.errors == errors:
            value = section.travel * section.joint.limit if section.joint and not section.detached else None
            objects.scene[name], objects.placements[name] = thing, Placement(section.parent, section.pose, value)
    _check_parents(objects, places, robot)
    return objects


def _object(name: str, section: ObjectSection, at: Place, jaws: Jaws | None, assets: Assets) -> SceneObject:
    geoms, joint = read_geoms(section.shapes, at["shapes"], assets), section.joint
    if section.grasps is None:
        grasps = grasps_for(geoms, jaws) if section.movable else ()
    else:
        grasps = tuple(g for i, one in enumerate(section.grasps) for g in _grasps(one, geoms, jaws, at["grasps"][i]))
    thing = SceneObject(
        name,
        geoms,
        geoms + read_geoms(section.decor, at["decor"], assets),
        section.movable,
        ObjectJoint(**dict(joint)) if joint else None,
        {frame: section.frames[frame].pose for frame, _ in at["frames"].entries()},
        grasps,
        mass=section.mass,
        max_tilt=section.max_tilt,
    )
    return replace(thing, surface=_surface(section.surface, thing, at["surface"])) if section.surface else thing


def _grasps(section: GraspSection, geoms: tuple[Geom, ...], jaws: Jaws | None, at: Place) -> tuple[Grasp, ...]:
    if section.kind is None:
        if jaws and section.thickness > jaws.width:
            at["thickness"].error(f"the widest gripper opens only {jaws.width:g} m")
        return (Grasp(section.region, section.thickness),)
    if not geoms:
        at.error("grasps are generated for an object's first shape, and this has none")
        return ()
    if section.kind == "top":
        grasps = top_grasps(geoms[0], jaws, depth=section.depth, standoff=section.standoff)
    else:
        grasps = side_grasps(
            geoms[0], jaws, height=section.height, pitch=section.pitch, depth=section.depth, standoff=section.standoff
        )
    if jaws and not grasps:
        at.error(f"the object's first shape is too wide for the widest gripper, which opens {jaws.width:g} m")
    return grasps


def _surface(section: SurfaceSection, thing: SceneObject, at: Place) -> Surface | None:
    if section.size:
        return Surface(section.pose, section.size)
    if not thing.visuals:
        at.error("an object with no shapes has no top; give its surface a size")
        return None
    highest = max(thing.geoms or thing.visuals, key=lambda geom: (round(geom.corners[:, 2].max(), 6), _area(geom)))
    low, high = highest.corners.min(0), highest.corners.max(0)
    return Surface(translation((*(low + high)[:2] / 2, high[2])), (float(high[0] - low[0]), float(high[1] - low[1])))


def _area(geom: Geom) -> float:
    return float(np.ptp(geom.corners[:, :2], axis=0).prod())


def _check_parents(objects: Objects, places: Mapping[str, Place], robot: Robot | None) -> None:
    arms = robot.arms if robot else {}
    parents = {WORLD, *objects.names, *arms}
    held: dict[str, str] = {}
    for name, placement in objects.placements.items():
        at, parent = places[name]["parent"], placement.parent
        if robot and not at.known(parent, parents, "parent"):
            continue
        if parent in arms and (not objects.scene[name].movable or placement.joint is not None):
            at.error("an arm can only hold an object that is movable, and on no joint")
        elif parent in arms and held.setdefault(parent, name) != name:
            at.error(f"{quoted(parent)} already holds {quoted(held[parent])}")
        chain = {name: None}
        while parent in objects.placements and parent not in chain and len(chain) <= limits.PARENTS:
            chain[parent] = None
            parent = objects.placements[parent].parent
        if len(chain) > limits.PARENTS:
            raise at.refusal(f"has a chain of more than {limits.PARENTS} parents, which is the limit")
        if parent == name:
            at.error(f"parents form a cycle, {' -> '.join([*chain, name])}; one of them must stand in the world")
