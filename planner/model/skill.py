"""What the planner knows of a skill's geometry, and what runs it.

A *term* names something once the action's arguments are known: a parameter (`?cup`), a name (`table`), or a frame on
either (`?cup/rim`). In `touch`, the term `hand` is the skill's own arm.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np

from planner.model.facts import Action
from planner.model.pose import IDENTITY, Array, Pose, Vector
from planner.model.region import Region
from planner.model.shapes import Geom

Term: TypeAlias = str
HAND = "hand"


class PolicyKind(StrEnum):
    MOTION = "motion"
    PLAYBACK = "playback"
    FORCE = "force"
    LEARNED = "learned"
    NATIVE = "native"
    EXTERNAL = "external"

    @property
    def black_box(self) -> bool:
        """Whether the robot may leave the nominal motion of its own accord."""
        return self in (PolicyKind.LEARNED, PolicyKind.NATIVE, PolicyKind.EXTERNAL)


@dataclass(frozen=True)
class Policy:
    """What runs the skill. The planner never looks inside."""

    kind: PolicyKind = PolicyKind.MOTION
    stiffness: float = 800.0
    """Newtons a metre, at the tool, under impedance control."""
    force_limit: float = 40.0
    """Newtons at the tool, past which the policy is halted."""
    timeout: float | None = None
    """Seconds at full speed; by default it follows from the nominal motion."""
    source: str = ""
    """`learned`: an ONNX file. `native`: the robot's name for the skill. `external`: `file.py:function` or an
    entry point. Files are relative to the project's folder."""
    command: tuple[str, ...] = ()
    """`external`: a process to run, in place of `source`."""
    rate: float = 10.0
    """`learned` and `external`: actions a second."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Plain data, handed to the policy."""


@dataclass(frozen=True, eq=False)
class Waypoint:
    """A point of the nominal motion. Whatever it takes or releases, it does on arriving, at rest."""

    time: float = 0.0
    start_tform_tool: Pose = field(default_factory=lambda: IDENTITY)
    """From the sampled point of the start envelope."""
    travel: float | None = None
    """How far the skill's `moves` object is along its joint, from 0 to 1. Given at every waypoint, or none."""
    base: Vector | None = None
    """The base's x, y and yaw in the skill's frame. Given at every waypoint, or none."""
    force: Vector | None = None
    """Newtons that the tool applies on the way to this waypoint, along the axes of the skill's frame."""
    take: Term | None = None
    release: Term | None = None
    onto: Term | None = None
    """What the released object rests on."""


@dataclass(frozen=True, eq=False)
class Within:
    """A start envelope: regions in the skill's frame."""

    regions: tuple[Region, ...]


@dataclass(frozen=True)
class Grasping:
    """A start envelope: the grasps of the object that is the skill's frame."""


@dataclass(frozen=True)
class Resting:
    """A start envelope: wherever the skill's `tool`, a held object, stands on the surface that is the skill's frame."""

    gap: float = 0.001


@dataclass(frozen=True)
class Beside:
    """The whole of a skill that only walks: the base ends within this distance of the skill's frame.

    Where it ends is chosen together with the next skill's endpoints.
    """

    within: float = 1.5


@dataclass(frozen=True)
class Sampled:
    """A start envelope that a lab's function samples: `file.py:function`, or an entry point.

    It is called as `function(state, action, rng, count)`, and returns `count` poses in the skill's frame.
    """

    source: str


Start: TypeAlias = Within | Grasping | Resting | Beside | Sampled


@dataclass(frozen=True, eq=False)
class Hold:
    """Before the skill starts, the arm that holds `object` brings it into these regions of `frame`."""

    object: Term
    frame: Term
    regions: tuple[Region, ...]


END_BOUNDS: Array = np.outer([0.03] * 3 + [0.3] * 3, [-1.0, 1.0])
"""Of an end envelope, where a skill gives none."""


@dataclass(frozen=True, eq=False)
class Skill:
    """The tool follows `world_tform_frame @ sample of start @ waypoint.start_tform_tool`.

    Where `frame` is on the object that the skill `moves`, it is taken with that object shut. If the object is already
    part of the way, the path is joined there, and the waypoints before the joint starts to move shift with it.
    """

    name: str
    parameters: tuple[str, ...]
    """The PDDL action's, in order, each with its question mark."""
    frame: Term
    start: Start
    arm: Term | None = None
    """None only with `Beside`."""
    tool: Term | None = None
    """A held object, or a frame on one, which the path steers in place of the hand."""
    path: tuple[Waypoint, ...] = (Waypoint(),)
    end: Array = field(default_factory=END_BOUNDS.copy)
    """The end envelope: bounds, as a region's, around where the path leaves the hand."""
    approach: float = 0.0
    """The head ends with a straight move of this length along the hand's z axis."""
    retreat: float = 0.0
    """The tail starts with one, backwards."""
    lift: float = 0.0
    """A vertical move between the skill and its approach or retreat, on whichever side the hand is loaded."""
    stance: Array | None = None
    """Bounds on the base's x, y and yaw, of shape (3, 2), in the skill's frame, or from the path's `base` where it
    has one. By default the base stands anywhere within reach, facing the work."""
    hold: Hold | None = None
    moves: Term | None = None
    """The jointed object whose travel the waypoints give."""
    touch: tuple[tuple[Term, Term], ...] = ()
    """Pairs that may touch from approach to retreat. What is taken or released may always touch its support."""
    volume: tuple[Geom, ...] = ()
    """Convex shapes in the skill's frame that the policy may sweep: only what the action names, and what that rests
    on, may stand in them, and the hand may not leave them. With none, it must stay within `corridor` of its path."""
    corridor: float = 0.05
    motion_planner: str | None = None
    """For this skill's head and tail, in place of the project's."""
    policy: Policy = Policy()

    def bind(self, action: Action, term: Term) -> str:
        """The name that a term stands for in this action."""
        if term == HAND and self.arm is not None:
            return self.bind(action, self.arm)
        name, slash, part = term.partition("/")
        return (action.args[self.parameters.index(name)] if name[0] == "?" else name) + slash + part
