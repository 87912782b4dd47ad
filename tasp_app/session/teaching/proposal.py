"""A playback skill and its action, proposed from demonstrations, and saved into the project."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planner.formats.project.describe import Describer
from planner.formats.report import choices, quoted
from planner.formats.save import add_skill
from planner.model.diagnostics import bad
from planner.model.facts import Action
from planner.model.pose import invert, translation
from planner.model.project import Project
from planner.model.region import Region
from planner.model.scene import WORLD
from planner.model.shapes import Geom
from planner.model.skill import Hold, Policy, PolicyKind, Skill, Waypoint, Within
from planner.model.state import WorldState
from planner.model.words import folded
from planner.motion import Workspace
from planner.search.job import Job, owner
from tasp_app.session.teaching import actions, envelopes
from tasp_app.session.teaching.demonstration import Demonstration, read_demonstrations
from tasp_app.session.teaching.rehearsal import Rehearsal, rehearse
from tasp_app.session.teaching.thinning import features, rounded, thinned
from tasp_app.session.teaching.track import Track, check_frame, from_csv, from_demonstration

SLACKS = (0.03, 0.015)
"""Metres of room around the hand's paths: the first that takes in no bystander."""
LONGEST = 50
"""Metres of path in one demonstration."""
HOLD_ROOM = 0.03
PRESSING = 3.0
"""Newtons."""
_NAME = re.compile(r"[a-z][a-z0-9_-]*")

Source = Demonstration | str | Path


@dataclass(frozen=True, eq=False)
class Proposal:
    """Nothing is written until `save_skill`. Change any of it first with `dataclasses.replace`."""

    skill: Skill
    action: str
    """Its `(:action ...)`; empty if the domain has one already, which stays."""
    summary: tuple[str, ...]
    notes: tuple[str, ...]
    """What deserves a look before the skill is trusted."""

    @property
    def data(self) -> dict[str, object]:
        """The skill as `project.yaml` would have it."""
        return Describer().skill(self.skill)


def propose_skill(
    project: Project,
    name: str,
    sources: Source | Iterable[Source],
    frame: str,
    *,
    arm: str | None = None,
    needs: Iterable[str] = (),
    gives: Iterable[str] = (),
    state: WorldState | None = None,
) -> Proposal:
    """A skill that repeats the sources relative to `frame`. Bad input raises `InputError`.

    A source is a `Demonstration`, a CSV file, or a recording as `read_demonstrations` names it. `needs` and `gives` add
    facts that geometry does not show to the precondition and the effects. A CSV path is taken to start in `state`.
    """
    name, frame = folded(name.strip()), folded(frame)
    if not _NAME.fullmatch(name):
        raise bad("name", f"{quoted(name)} cannot name an action; use a letter, then letters, digits, - and _")
    if arm is not None and (arm := folded(arm)) not in project.robot.arms:
        raise bad("arm", f"there is no arm {quoted(arm)}; {choices(arm, project.robot.arms, 'arms')}")
    check_frame(frame, project)
    needed, given = actions.literals(needs, project, "needs"), actions.literals(gives, project, "gives")
    if name in project.skills and (needed or given):
        raise bad(name, "the domain has this action already, and it stays as written; edit it there")
    tracks, notes = _tracks(project, sources, frame, arm, state or project.state)
    workspace = Workspace(project.robot, project.scene)
    shown = [rehearse(track, project, workspace) for track in tracks]
    typical = shown[envelopes.most_typical(tracks)]
    skill, track = _geometry(name, typical, shown, notes), typical.track
    skill = replace(skill, volume=_volume(skill, project, track, tracks, workspace, notes))
    holder = track.state.carrier(owner(track.frame))
    names = [track.arm, *_objects(track), *([holder, skill.hold.object] if holder and skill.hold else [])]
    if name in project.skills:
        old, action = project.skills[name], ""
        parameters = actions.matched_parameters(project, old, skill, names)
        policy = old.policy if old.policy.kind is skill.policy.kind else skill.policy
        skill = replace(skill, parameters=old.parameters, policy=policy, motion_planner=old.motion_planner)
    else:
        seen_before, seen_after = actions.observed(project, shown, names)
        needed, given = [*seen_before, *needed], [*seen_after, *given]
        parameters = actions.new_parameters(project, [*names, *(a for it in (*needed, *given) for a in it.fact.args)])
        actions.check_types(project, parameters, track)
        action = actions.written(name, parameters, needed, given)
        skill = replace(skill, parameters=tuple(it.name for it in parameters.values()))
        if not given:
            notes.append("No fact changed, so no plan would use this skill: say what it gives.")
    lifted = _renamed(skill, lambda it: parameters[it].name if it in parameters else it)
    return Proposal(lifted, action, _summary(skill, track, len(tracks)), tuple(dict.fromkeys(notes)))


def save_skill(project: Project, proposal: Proposal, *, overwrite: bool = False) -> Project:
    """Add the skill and its action to the project's files, whose other text stays, and give the new project.

    A skill of that name is replaced only with `overwrite`, and the file that had it is kept as a copy.
    """
    name = proposal.skill.name
    if name not in project.skills:
        return add_skill(project, proposal.skill, proposal.action)
    if not overwrite:
        raise bad(name, "the project has a skill of this name; choose another, or ask to replace it")
    return add_skill(project, proposal.skill, keep_copy=True)


def _tracks(
    project: Project, sources: Source | Iterable[Source], frame: str, arm: str | None, state: WorldState
) -> tuple[list[Track], list[str]]:
    tracks, notes = list[Track](), list[str]()
    for source in [sources] if isinstance(sources, Source) else sources:
        if not isinstance(source, Demonstration) and Path(source).suffix.lower() in (".csv", ".tsv", ".txt"):
            tracks.append(_thin(from_csv(Path(source), project, state, frame, arm), keep_pauses=True))
            continue
        for one in [source] if isinstance(source, Demonstration) else read_demonstrations(source):
            tracks.append(track := _thin(from_demonstration(one, project, frame, arm), keep_pauses=False))
            if len(track.points) == 1 and not track.grips:
                raise bad(one.label, f"{track.arm} does not move in its {one.seconds:.1f} s")
    if not tracks:
        raise bad("demonstrations", "give at least one")
    for track in tracks:
        notes += [f"{track.label}: {note}." for note in track.notes]
        if track.state.carrier(owner(frame)) == track.arm:
            raise bad(track.label, f"{owner(frame)} is in the hand that moves; choose a frame that it works on")
        if _story(track) != _story(tracks[0]):
            raise bad(track.label, f"{_story(track)}, but in {tracks[0].label} {_story(tracks[0])}; show the same task")
    return tracks, notes


def _thin(track: Track, *, keep_pauses: bool) -> Track:
    length = np.linalg.norm(np.diff(features(track.poses), axis=0), axis=1).sum()
    if not length <= LONGEST:
        raise bad(track.label, f"the path is {length:,.0f} m long, and the limit is {LONGEST} m; lengths are in metres")
    return replace(track, points=thinned(track.points, keep_pauses=keep_pauses))


def _story(track: Track) -> str:
    acts = [f"holds {track.tool}"] * bool(track.tool)
    for point in track.points:
        acts += [f"releases {point.release}"] * bool(point.release) + [f"takes {point.take}"] * bool(point.take)
    acts += [f"moves the joint of {track.moves}"] * bool(track.moves) + ["walks"] * bool(track.points[0].base)
    return f"{track.arm} {', '.join(acts) or 'grips nothing'}"


def _objects(track: Track) -> list[str]:
    gripped = (name for point in track.points for name in (point.take, point.release, point.onto))
    names = (owner(track.frame), track.moves, track.tool, *gripped)
    return [name for name in dict.fromkeys(names) if name and name != WORLD]


def _geometry(name: str, typical: Rehearsal, shown: Sequence[Rehearsal], notes: list[str]) -> Skill:
    """With the objects' own names."""
    track, tracks = typical.track, [one.track for one in shown]
    start = envelopes.start_region(typical, shown)
    touch = tuple(dict.fromkeys(pair for one in shown for pair in one.touch))
    for end, way in (("starts", typical.approach), ("ends", typical.retreat)):
        if way is None:
            notes.append(f"The hand {end} in contact, with no straight way clear; show it from and to free space.")
    (approach, lift_before), (retreat, lift_after) = typical.approach or (0, 0), typical.retreat or (0, 0)
    for first, second in touch:
        if second not in _objects(track):
            notes.append(f"The {first} came within 4 mm of {second}, so their collisions will go unchecked.")
    presses = any(point.force for point in track.points)
    if track.force > Policy.force_limit:
        notes.append(f"The hand felt {track.force:.0f} N, and playback halts past its force_limit.")
    elif track.force > PRESSING and touch and not (track.moves or track.grips):
        notes.append(f"It pressed with up to {track.force:.0f} N. Playback does not; give its waypoints a force.")
    origin_tform_frame = invert(start.frame_tform_origin)
    return Skill(
        name,
        (),
        track.frame,
        Within((start,)),
        arm=track.arm,
        tool=track.tool,
        path=tuple(rounded(it, origin_tform_frame) for it in track.points),
        end=envelopes.end_bounds(track, tracks),
        approach=approach,
        retreat=retreat,
        lift=max(lift_before, lift_after),
        stance=envelopes.stance_bounds(track, tracks),
        hold=_hold(track, tracks),
        moves=track.moves,
        touch=touch,
        policy=Policy(PolicyKind.FORCE if presses else PolicyKind.PLAYBACK),
    )


def _hold(track: Track, tracks: Sequence[Track]) -> Hold | None:
    """Where another arm carries the frame, it is to bring it to where the demonstrations had it."""
    holder = track.state.carrier(owner(track.frame))
    if holder is None or (held := track.state.held_by(holder)) is None:
        return None
    own = track.state.pose(held)
    offsets = np.array([one.state.pose(held)[:3, 3] for one in tracks]) - own[:3, 3]
    bounds = np.zeros((6, 2))
    bounds[:3] = np.column_stack([offsets.min(0), offsets.max(0)]).round(3)
    bounds[:2] += (-HOLD_ROOM, HOLD_ROOM)  # Not in height: the path may go on to set something down.
    origin = translation(own[:3, 3].round(3))
    return Hold(held, WORLD, (Region(origin, bounds, translation(-own[:3, 3]) @ own),))


def _volume(
    skill: Skill, project: Project, track: Track, tracks: Sequence[Track], workspace: Workspace, notes: list[str]
) -> tuple[Geom, ...]:
    """A bystander in the volume would block the skill in the very scene that it was shown in."""
    assert isinstance(skill.start, Within)
    state, start = track.state, skill.start.regions[0]
    expected = Job(replace(project, skills={skill.name: skill}), Action(skill.name), state).expected
    for covered, slack in ((covered, slack) for covered in (tracks, [track]) for slack in SLACKS):
        volume = envelopes.swept(track, covered, start, slack)
        in_world = [Geom(geom.shape, track.world_tform_frame @ geom.body_tform_geom) for geom in volume]
        if not (bystanders := workspace.overlapping(state, in_world, expected)):
            return volume
    notes.append(f"A swept volume would take in {', '.join(sorted(bystanders))}, so the skill keeps to a corridor.")
    return ()


def _renamed(skill: Skill, rename: Callable[[str], str]) -> Skill:
    def term(text: str) -> str:
        name, slash, part = text.partition("/")
        return rename(name) + slash + part

    def point(it: Waypoint) -> Waypoint:
        take, release, onto = (name and term(name) for name in (it.take, it.release, it.onto))
        return replace(it, take=take, release=release, onto=onto)

    return replace(
        skill,
        frame=term(skill.frame),
        arm=skill.arm and term(skill.arm),
        tool=skill.tool and term(skill.tool),
        moves=skill.moves and term(skill.moves),
        hold=skill.hold and replace(skill.hold, object=term(skill.hold.object)),
        path=tuple(map(point, skill.path)),
        touch=tuple((term(first), term(second)) for first, second in skill.touch),
    )


def _summary(skill: Skill, track: Track, count: int) -> tuple[str, ...]:
    assert isinstance(skill.start, Within)
    spans = np.ptp(skill.start.regions[0].bounds, axis=1)
    room = [f"{span * 1000:.0f} mm in {axis}" for axis, span in zip("xyz", spans[:3], strict=True) if span]
    room += [
        f"{span:.2f} rad of {axis}" for axis, span in zip(("roll", "pitch", "yaw"), spans[3:], strict=True) if span
    ]
    source = track.label + f", the most typical of {count}" * (count > 1)
    return (
        f"Path: {len(skill.path)} waypoints in {skill.path[-1].time:.1f} s, relative to {skill.frame}, from {source}",
        f"Does: {_story(track)}",
        f"Start envelope: {', '.join(room) or 'one pose; more demonstrations widen it'}",
        f"May touch: {', '.join(' and '.join(pair) for pair in skill.touch) or 'only what it grips'}",
        f"Swept volume: {len(skill.volume)} box{'es' * (len(skill.volume) != 1)}",
    )
