"""Saves changes into a project's files. Whatever fails raises `InputError`, and leaves the files as they were."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from planner.formats.pddl import rewrite_problem, with_action
from planner.formats.project.arms import default_start
from planner.formats.project.describe import Describer, numbers
from planner.formats.project.draft import Draft
from planner.formats.project.folders import DOMAIN_FILE, PROBLEM_FILE, PROJECT_FILE
from planner.formats.report import digest
from planner.model.diagnostics import bad
from planner.model.facts import Fact
from planner.model.grasps import jaws_of
from planner.model.pddl import Formula
from planner.model.pose import IDENTITY, Array, quat_xyzw_of, rpy_of, separation
from planner.model.project import Project
from planner.model.scene import WORLD, SceneObject
from planner.model.skill import Skill
from planner.model.state import Placement, WorldState
from planner.model.words import folded

TOLERANCE = 1e-6
"""A change that is smaller, in metres or radians, leaves the text alone."""


def save_project(
    project: Project,
    state: WorldState,
    true_facts: Iterable[Fact],
    goal: Formula | None = None,
    types: Mapping[str, str | Sequence[str]] | None = None,
    unknown_facts: Iterable[Fact] = (),
) -> Project:
    """Makes this the project's start, and returns the project as it now loads: use that for the next save.

    `types` are those in PDDL of added or replaced objects; one with none is only an obstacle. Spatial facts follow
    from the scene, so they are written only where they are unknown.
    """
    draft = Draft(project)
    stored = draft.stored()
    saved = stored.state
    removed = saved.scene.keys() - state.scene.keys()
    _put_scene(draft, saved, state)
    _put_start(draft.data["robot"], saved, state)
    if draft.data.get("touch"):
        draft.data["touch"] = [pair for pair in draft.data["touch"] if removed.isdisjoint(map(folded, pair))]
    typed = {**project.problem.objects, **(types or {})}
    objects = {name: kinds for name, kinds in typed.items() if kinds and name not in removed}
    dropped = removed | (stored.problem.objects.keys() - objects.keys())
    stated = project.observers.keys() | project.given
    facts = [
        fact
        for fact in true_facts
        if dropped.isdisjoint(fact.args) and (fact.predicate in stated or fact in project.problem.init)
    ]
    draft.texts[PROBLEM_FILE] = rewrite_problem(
        draft.texts[PROBLEM_FILE],
        facts,
        None if goal == stored.problem.goal else goal,
        objects,
        stored.domain.constants,
        [fact for fact in unknown_facts if dropped.isdisjoint(fact.args)],
    )
    return draft.write()


def add_skill(project: Project, skill: Skill, action_pddl: str | None = None, *, keep_copy: bool = False) -> Project:
    """Adds a skill, or replaces the one of that name. `action_pddl` is its `(:action ...)`, if the domain lacks it.

    With `keep_copy`, project.yaml as it was stays beside it, under a name that ends in `.old`.
    """
    draft = Draft(project)
    if keep_copy:
        old = draft.texts[PROJECT_FILE].encode()
        draft.describer.files[f"{PROJECT_FILE}.{digest(old)[:8]}.old"] = old
    skills = draft.data["skills"] = draft.data.get("skills") or {}
    skills[_key(skills, skill.name)] = draft.describer.skill(skill)
    if action_pddl:
        draft.texts[DOMAIN_FILE] = with_action(draft.texts[DOMAIN_FILE], action_pddl)
    return draft.write()


def _key(section: Mapping[str, Any], name: str) -> str:
    """A name as the file spells it."""
    return name if name in section else next((key for key in section if folded(key) == name), name)


def _updated(written: Sequence[Any] | None, values: Array) -> list[Any]:
    """The values, with the file's own digits for each that has not changed."""
    pairs = zip(written or [np.nan] * len(values), values, strict=True)
    return [old if abs(float(old) - value) <= TOLERANCE else numbers(value) for old, value in pairs]


def _put_scene(draft: Draft, saved: WorldState, state: WorldState) -> None:
    written, jaws = draft.data.get("scene") or {}, jaws_of(state.robot)
    keys = {folded(key): key for key in written if folded(key) in state.scene}
    scene = {}
    for name in [*keys, *(name for name in state.scene if name not in keys)]:
        thing, key = state.scene[name], keys.get(name, name)
        if name in keys and Describer().scene_object(thing, jaws) == Describer().scene_object(saved.scene[name], jaws):
            entry, before = written[key] or {}, saved.placements[name]
        else:
            entry = draft.describer.scene_object(thing, jaws)
            before = Placement(WORLD, IDENTITY, 0.0 if thing.joint else None)
        entry = _placed(entry, thing, before, state.placements[name])
        scene[key] = entry if entry or written.get(key) else written.get(key)
    if scene != written:
        draft.data["scene"] = scene


def _placed(entry: dict[str, Any], thing: SceneObject, before: Placement, after: Placement) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    metres, radians = separation(before.parent_tform_object, after.parent_tform_object)
    if after.parent != before.parent:
        changes["parent"] = None if after.parent == WORLD else after.parent
    if metres > TOLERANCE:
        changes["xyz"] = _updated(entry.get("xyz"), after.parent_tform_object[:3, 3])
    if radians > TOLERANCE:
        quat = quat_xyzw_of(after.parent_tform_object)
        turns = {"quat_xyzw": quat, "quat_wxyz": np.roll(quat, 1), "rpy": rpy_of(after.parent_tform_object)}
        key = next((key for key in turns if entry.get(key)), "rpy")
        changes[key] = _updated(entry.get(key), turns[key])
    if thing.joint and (before.joint is None) != (after.joint is None):
        changes |= {"detached": after.joint is None or None, "travel": None}
    if thing.joint and after.joint is not None and abs(after.joint - (before.joint or 0)) > TOLERANCE:
        changes["travel"] = numbers(np.clip(after.joint / thing.joint.limit, 0, 1))
    merged = {key: value for key, value in (entry | changes).items() if value is not None or key not in changes}
    first = [key for key in ("movable", "parent", "xyz", "rpy") if key in merged]
    return {key: merged[key] for key in (*first, *merged)}


def _put_start(section: dict[str, Any], saved: WorldState, state: WorldState) -> None:
    robot, start = saved.robot, section.get("start") or {}
    if [joint.name for joint in robot.variables] != [joint.name for joint in state.robot.variables]:
        raise bad(PROJECT_FILE, "the robot's joints have changed on disk; reload the project")
    base = robot.base.joints if robot.base else ()
    for joint, old, value, default in zip(robot.variables, saved.q, state.q, default_start(robot), strict=True):
        if abs(value - old) <= TOLERANCE:
            continue
        if joint.name in base:
            section["base"]["start"] = _updated(section["base"].get("start"), state.q[robot.indices(base)])
        if joint.name in base or abs(value - default) <= TOLERANCE:
            start.pop(joint.name, None)
        else:
            start[joint.name] = numbers(np.clip(value, joint.lower, joint.upper))
    if start or section.get("start") is not None:
        section["start"] = start
