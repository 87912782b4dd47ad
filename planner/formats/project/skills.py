"""The `skills` section: the geometry and the policy of each action."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field, SkipValidation, model_validator

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.paths import path_rows
from planner.formats.place import Place
from planner.formats.project.folders import checked_function, existing_file, local_name
from planner.formats.project.geometry import BoundsSection, RegionSection, ShapeSection, read_geoms
from planner.formats.project.names import Names, Role
from planner.formats.report import choices, quoted
from planner.formats.sections import (
    Data,
    Fraction,
    Nothing,
    NotNegative,
    OneOf,
    Posed,
    Positive,
    Section,
    Span,
    Text,
    Triple,
)
from planner.model.diagnostics import InputError
from planner.model.pddl import Parameter
from planner.model.planners import MOTION_PLANNERS
from planner.model.scene import WORLD
from planner.model.skill import (
    Beside,
    Grasping,
    Hold,
    Policy,
    PolicyKind,
    Resting,
    Sampled,
    Skill,
    Start,
    Waypoint,
    Within,
)

Regions = Annotated[tuple[RegionSection, ...], Field(min_length=1)]
Word = Annotated[Text, Field(json_schema_extra={"type": ["string", "number"]})]


def _known_planner(name: str) -> str:
    if name not in MOTION_PLANNERS:
        raise ValueError(f"there is no planner {quoted(name)}; {choices(name, MOTION_PLANNERS, 'planners')}")
    return name


MotionPlanner = Annotated[str, AfterValidator(_known_planner), Field(json_schema_extra={"enum": [*MOTION_PLANNERS]})]


class RestingSection(Section):
    gap: NotNegative = Resting.gap
    """Metres above the surface at which the object is let go."""


class BesideSection(Section):
    within: Positive = Beside.within


class StartSection(OneOf):
    """The start envelope."""

    words: ClassVar[dict[str, dict[str, Any]]] = {word: {word: {}} for word in ("grasps", "resting", "beside")}
    grasps: Nothing | None = None
    resting: RestingSection | None = None
    regions: Regions | None = None
    beside: BesideSection | None = None
    sampler: Text | None = None
    """file.py:function, or an entry point."""


class WaypointSection(Posed):
    """The tool's pose, from the sampled point of the start envelope."""

    time: Annotated[float, Field(ge=0, le=1e11)] = 0.0
    """Seconds. The path starts at its first waypoint's time."""
    travel: Fraction | None = None
    """How far the object that the skill moves is along its joint."""
    base: Triple | None = None
    """The base's x, y and yaw in the skill's frame."""
    force: Triple | None = None
    """Newtons that the tool applies on the way here, in the skill's frame."""
    take: Text | None = None
    release: Text | None = None
    onto: Text | None = None

    @model_validator(mode="after")
    def _onto_with_release(self) -> Self:
        if self.onto and not self.release:
            raise ValueError("onto says where a released object rests, so it needs release")
        return self


class HoldSection(Section):
    """Before the skill starts, the arm that holds `object` brings it into these regions of `frame`."""

    object: Text
    frame: Text
    regions: Regions


class StanceSection(Section):
    """Where the base may stand, in the skill's frame."""

    x: Span = (0.0, 0.0)
    y: Span = (0.0, 0.0)
    yaw: Span = (0.0, 0.0)


class PolicySection(Section):
    """What runs the skill."""

    shorthand = "kind"
    kind: PolicyKind = PolicyKind.MOTION
    stiffness: Positive = Policy.stiffness
    """Newtons a metre."""
    force_limit: Positive = Policy.force_limit
    """Newtons at the tool, past which the policy is halted."""
    timeout: Positive | None = None
    source: Text = ""
    """learned: an ONNX file. native: the robot's name for the skill. external: file.py:function or an entry point."""
    command: tuple[Word, ...] = ()
    """external: a program and its arguments, in place of source."""
    rate: Positive = Policy.rate
    """Actions a second."""
    options: Data = Field(default_factory=dict)

    @model_validator(mode="after")
    def _sourced(self) -> Self:
        if self.command and (self.source or self.kind is not PolicyKind.EXTERNAL):
            raise ValueError("command is for an external policy, in place of source")
        if self.kind.black_box and not (self.source or self.command):
            raise ValueError(f"a {self.kind} policy needs a source")
        if self.source and not self.kind.black_box:
            raise ValueError(f"a {self.kind} policy follows the skill's path, and has no source")
        return self


class SkillSection(Section):
    """Names may be the action's parameters, as ?cup, and frames, as ?cup/rim."""

    frame: Text
    start: StartSection
    arm: Text | None = None
    """May be left out if the robot has one arm."""
    tool: Text | None = None
    """A held object, or a frame on one, which the path steers in place of the hand."""
    path: SkipValidation[tuple[WaypointSection, ...] | str | None] = None
    """The nominal motion: waypoints, or a CSV file."""
    end: BoundsSection | None = None
    """The end envelope, around where the path leaves the hand."""
    approach: NotNegative = 0.0
    retreat: NotNegative = 0.0
    lift: NotNegative = 0.0
    stance: StanceSection | None = None
    hold: HoldSection | None = None
    moves: Text | None = None
    """The jointed object whose travel the waypoints give."""
    touch: tuple[tuple[Text, Text], ...] = ()
    """Pairs that may touch. `hand` is the skill's own arm."""
    volume: tuple[ShapeSection, ...] = ()
    """Convex shapes that the policy may sweep."""
    corridor: Positive = Skill.corridor
    motion_planner: MotionPlanner | None = None
    policy: PolicySection = Field(default_factory=PolicySection)


def read_skills(at: Place, names: Names, assets: Assets) -> dict[str, Skill]:
    skills, places, domain = {}, dict(at.entries()), names.domain
    for name, here in places.items():
        action = domain.actions[name] if domain and here.known(name, domain.actions, "action") else None
        with at.report.gathering():
            skills[name] = _SkillReader(here, action.parameters if action else None, names).skill(name, assets)
    if domain:
        for name in sorted(domain.actions.keys() - places.keys()):
            hint = f"add '{name}:' under 'skills:' in {at.file.name}, or leave the action to `tasp teach`"
            at.report.error(domain.file, domain.actions[name].line, f"action {quoted(name)} has no skill; {hint}")
    return skills


class _SkillReader:
    def __init__(self, at: Place, parameters: Sequence[Parameter] | None, names: Names) -> None:
        self.at, self.parameters, self.names = at, parameters, names

    def term(self, text: str | None, role: Role, at: Place) -> str | None:
        return text and self.names.term(text, self.parameters, role, at)

    def skill(self, name: str, assets: Assets) -> Skill:
        at = self.at
        if (section := at.parse(SkillSection, {})) is None:
            self._path()
            raise InputError(())
        skill = Skill(
            name,
            tuple(parameter.name for parameter in self.parameters or ()),
            self.names.term(section.frame, self.parameters, Role.FRAME, at["frame"]),
            self._start(section.start),
            arm=self._arm(section),
            tool=self.term(section.tool, Role.HELD, at["tool"]),
            approach=section.approach,
            retreat=section.retreat,
            lift=section.lift,
            stance=np.array([span for _, span in section.stance]) if section.stance else None,
            hold=self._hold(section.hold) if section.hold else None,
            moves=self.term(section.moves, Role.JOINTED, at["moves"]),
            touch=touching(section.touch, self.parameters, self.names, at["touch"]),
            volume=read_geoms(section.volume, at["volume"], assets),
            corridor=section.corridor,
            motion_planner=section.motion_planner,
            policy=self._policy(section.policy),
            path=self._path(),
        )
        self._check(skill)
        return replace(skill, end=section.end.array(skill.end)) if section.end else skill

    def _start(self, section: StartSection) -> Start:
        if section.regions:
            return Within(tuple(one.region for one in section.regions))
        if section.sampler:
            return Sampled(checked_function(section.sampler, self.at["start"]["sampler"]))
        if section.beside:
            return Beside(section.beside.within)
        return Resting(section.resting.gap) if section.resting else Grasping()

    def _arm(self, section: SkillSection) -> str | None:
        robot = self.names.robot
        if section.start.beside:
            for key in sorted(section.model_fields_set - {"frame", "start", "motion_planner", "policy", "touch"}):
                self.at[key].error("a skill that starts 'beside' only walks, so leave this out")
            return None
        if section.arm is None and robot:
            if len(robot.arms) == 1:
                return next(iter(robot.arms))
            self.at.error(f"needs 'arm': a parameter, or one of {', '.join(robot.arms) or 'the arms'}")
        return self.term(section.arm, Role.ARM, self.at["arm"])

    def _hold(self, section: HoldSection) -> Hold:
        return Hold(
            self.names.term(section.object, self.parameters, Role.HELD, self.at["hold"]["object"]),
            self.names.term(section.frame, self.parameters, Role.FRAME, self.at["hold"]["frame"]),
            tuple(one.region for one in section.regions),
        )

    def _policy(self, section: PolicySection) -> Policy:
        at, source = self.at["policy"]["source"], section.source
        if section.kind is PolicyKind.LEARNED:
            with at.report.gathering():
                existing_file(source, at)
            source = local_name(source)
        elif section.kind is PolicyKind.EXTERNAL and source:
            source = checked_function(source, at)
        return replace(Policy(**dict(section)), source=source)

    def _path(self) -> tuple[Waypoint, ...]:
        at = self.at["path"]
        if at.data is None:
            return (Waypoint(),)
        if isinstance(at.data, str):
            if (name := at.parse(Text)) is None:
                raise InputError(())
            places = list(path_rows(existing_file(name, at), at.report))
        else:
            places = [at[index] for index in range(len(at.data))] if isinstance(at.data, list) else []
        if not 0 < len(places) <= limits.WAYPOINTS:
            raise at.refusal(f"expected from 1 to {limits.WAYPOINTS:,} waypoints, as a list or in a CSV file")
        sections = [here.parse(WaypointSection, {}) for here in places]
        points = [self._waypoint(one, here) for one, here in zip(sections, places, strict=True) if one]
        if len(points) < len(places):
            raise InputError(())
        for (before, point), here in zip(pairwise(points), places[1:], strict=True):
            if point.time <= before.time:
                raise here.refusal(
                    f"each time must be later than the one before, and {point.time:.15g} follows {before.time:.15g}"
                )
            for key in ("travel", "base"):
                if (getattr(before, key) is None) != (getattr(point, key) is None):
                    raise here.refusal(f"give {key} at every waypoint, or at none")
        return tuple(replace(point, time=point.time - points[0].time) for point in points)

    def _waypoint(self, section: WaypointSection, at: Place) -> Waypoint:
        take, release, onto = (
            self.term(text, role, at[key]) if (text := getattr(section, key)) else None
            for key, role in (("take", Role.MOVING), ("release", Role.MOVING), ("onto", Role.OBJECT))
        )
        return Waypoint(section.time, section.pose, section.travel, section.base, section.force, take, release, onto)

    def _check(self, skill: Skill) -> None:
        at, robot = self.at, self.names.robot
        if (skill.moves is None) != (skill.path[0].travel is None):
            at["moves" if skill.moves else "path"].error("'moves' and the waypoints' 'travel' go together; give both")
        walks = {
            "start": isinstance(skill.start, Beside),
            "stance": skill.stance is not None,
            "path": skill.path[0].base,
        }
        for key in walks:
            if walks[key] and robot and robot.base is None:
                at[key].error("this moves the base, and the robot has no 'base'")
        if isinstance(skill.start, Resting) and (skill.tool is None or "/" in skill.tool):
            at["tool"].error("a skill that starts 'resting' needs the held object as its tool")
        if isinstance(skill.start, Grasping | Resting):
            key = "grasps" if isinstance(skill.start, Grasping) else "surface"
            if "/" in skill.frame or skill.frame == WORLD:
                at["frame"].error(f"this start uses an object's {key}, so the frame must be an object")
            for name in self.names.lacking(skill.frame, self.parameters or (), lambda thing: getattr(thing, key)):
                at["start"].warn(f"{quoted(name)} has no '{key}', so this skill cannot be used on it")
        if skill.policy.kind is PolicyKind.FORCE and not any(point.force for point in skill.path):
            at["policy"].error("a force policy needs a 'force' on some of its waypoints")
        for index, point in enumerate(skill.path):
            if point.force and np.linalg.norm(point.force) >= skill.policy.force_limit:
                raise at["path"][index].refusal(f"this force reaches the force_limit, {skill.policy.force_limit:g} N")


def touching(
    pairs: Sequence[tuple[str, str]], parameters: Sequence[Parameter] | None, names: Names, at: Place
) -> tuple[tuple[str, str], ...]:
    return tuple(
        (names.term(first, parameters, Role.BODY, at[index]), names.term(second, parameters, Role.BODY, at[index]))
        for index, (first, second) in enumerate(pairs)
    )
