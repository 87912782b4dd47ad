"""Writes projects, and checks them. Whatever fails raises `InputError`, and leaves the files as they were."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.document import parse_yaml
from planner.formats.editing import edited, unshared
from planner.formats.pddl import rewrite_problem
from planner.formats.pddl.syntax import Source
from planner.formats.project import find_project, is_bundled, load_project
from planner.formats.project.arms import default_start
from planner.formats.project.describe import Describer, numbers
from planner.formats.project.draft import Draft
from planner.formats.project.folders import DOMAIN_FILE, PROBLEM_FILE, PROJECT_FILE, RESOURCES, SCHEMA_FILE
from planner.formats.report import Report, digest, refusal
from planner.formats.urdf.robot import read_robot_file
from planner.model.diagnostics import Diagnostic, InputError
from planner.model.facts import Fact
from planner.model.grasps import jaws_of
from planner.model.pddl import Formula
from planner.model.pose import IDENTITY, quat_xyzw_of, rpy_of, separation
from planner.model.project import Project
from planner.model.scene import WORLD, SceneObject
from planner.model.skill import Skill
from planner.model.state import Placement, WorldState

TOLERANCE = 1e-6
"""A change that is smaller, in metres or radians, leaves the text alone."""


def save_project(
    project: Project,
    state: WorldState,
    true_facts: Iterable[Fact],
    goal: Formula | None = None,
    types: Mapping[str, str | Sequence[str]] | None = None,
) -> Project:
    """Makes this the project's start, and returns the project as it now loads: use that for the next save.

    `types` are those in PDDL of added objects; one with none is only an obstacle. Spatial facts are not written, since
    they follow from the scene.
    """
    draft = Draft(project)
    saved = draft.read().state
    removed = saved.scene.keys() - state.scene.keys()
    _put_scene(draft, saved, state)
    _put_start(draft.data["robot"], saved, state)
    if draft.data.get("touch"):
        draft.data["touch"] = [pair for pair in draft.data["touch"] if removed.isdisjoint(map(str.lower, pair))]
    objects = {name: kind for name, kind in {**project.problem.objects, **(types or {})}.items() if name not in removed}
    stated = project.observers.keys() | project.given
    facts = [
        fact
        for fact in true_facts
        if removed.isdisjoint(fact.args) and (fact.predicate in stated or fact in project.problem.init)
    ]
    draft.texts[PROBLEM_FILE] = rewrite_problem(draft.texts[PROBLEM_FILE], facts, goal, objects)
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
        text = draft.texts[DOMAIN_FILE]
        end = Source(DOMAIN_FILE).definition(text, "domain")[1].end - 1
        lines = ["", "", *(f"  {line}" for line in action_pddl.strip().splitlines())]
        if text[:end].endswith("\n"):  # the last bracket has a line to itself
            lines = [*lines[1:], ""]
        lines += [""] * (";" in lines[-1])
        draft.texts[DOMAIN_FILE] = text[:end] + ("\r\n" if "\r\n" in text else "\n").join(lines) + text[end:]
    return draft.write()


def copy_project(source: Path | str, destination: Path | str) -> Path:
    """Into a folder that is new or empty. A copy of an example also gets the schema, for an editor's completion."""
    folder, target = find_project(source), Path(destination).resolve()
    try:
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise refusal(destination, 0, "already exists; choose a new or an empty folder")
        if target.is_relative_to(folder):
            raise refusal(destination, 0, f"is inside {folder}; choose a folder outside it")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".copying-", dir=target if target.exists() else target.parent) as spare:
            copy = Path(spare, "project")
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("__pycache__", ".git"))
            for path in (copy, *copy.rglob("*")):
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
            _adapt_copy(folder, copy)
            target.mkdir(exist_ok=True)
            for path in list(copy.iterdir()):
                path.rename(target / path.name)
    except OSError as error:
        raise refusal(destination, 0, f"cannot be written: {error.strerror or error}") from None
    return target


def check_file(path: Path | str, trusted: bool = False) -> tuple[Diagnostic, ...]:
    """Every error and warning of a project, or of a URDF or xacro file with any SRDF of the same name."""
    try:
        if Path(path).suffix.lower() not in (".urdf", ".xacro", ".xml"):
            return load_project(path, trusted).warnings
        report, srdf = Report(), Path(path).with_suffix(".srdf")
        with report.gathering():
            file = read_robot_file(Path(path), srdf if os.path.lexists(srdf) else None, Assets(report, trusted))
            file.warn_of_speeds(report)
        return report.diagnostics
    except InputError as error:
        return error.diagnostics


def _adapt_copy(source: Path, copy: Path) -> None:
    def anchored(data: Any) -> Any:
        """Paths that lead out of the folder would be wrong from the copy."""
        if isinstance(data, dict):
            return {key: anchored(value) for key, value in data.items()}
        if isinstance(data, list):
            return [anchored(value) for value in data]
        return os.path.normpath(source / data) if isinstance(data, str) and data.startswith("../") else data

    file = copy / PROJECT_FILE
    text = Report().read_text(source / PROJECT_FILE, limits.TEXT_BYTES)
    root = parse_yaml(text, source / PROJECT_FILE, Report())
    if (data := anchored(unshared(root.data))) != root.data:
        file.write_bytes(edited(text, root, data, str(source / PROJECT_FILE)).encode())
    if is_bundled(source):
        shutil.copyfile(RESOURCES / SCHEMA_FILE, copy / SCHEMA_FILE)
        file.write_bytes(f"# yaml-language-server: $schema={SCHEMA_FILE}\n".encode() + file.read_bytes())


def _key(section: Mapping[str, Any], name: str) -> str:
    """A name as the file spells it."""
    return name if name in section else next((key for key in section if key.lower() == name), name)


def _put_scene(draft: Draft, saved: WorldState, state: WorldState) -> None:
    written, jaws = draft.data.get("scene") or {}, jaws_of(state.robot)
    keys = {key.lower(): key for key in written if key.lower() in state.scene}
    scene = {}
    for name in [*keys, *(name for name in state.scene if name not in keys)]:
        thing, key = state.scene[name], keys.get(name, name)
        if name in keys and Describer().scene_object(thing, jaws) == Describer().scene_object(saved.scene[name], jaws):
            entry, before = written[key] or {}, saved.placements[name]
        else:
            entry = draft.describer.scene_object(thing, jaws)
            before = Placement(WORLD, IDENTITY, 0.0 if thing.joint else None)
        scene[key] = _placed(entry, thing, before, state.placements[name]) or written.get(key)
    if scene != written:
        draft.data["scene"] = scene


def _placed(entry: dict[str, Any], thing: SceneObject, before: Placement, after: Placement) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    metres, radians = separation(before.parent_tform_object, after.parent_tform_object)
    if after.parent != before.parent:
        changes["parent"] = None if after.parent == WORLD else after.parent
    if metres > TOLERANCE:
        changes["xyz"] = numbers(after.parent_tform_object[:3, 3])
    if radians > TOLERANCE:
        quat = quat_xyzw_of(after.parent_tform_object)
        turns = {"quat_xyzw": quat, "quat_wxyz": np.roll(quat, 1), "rpy": rpy_of(after.parent_tform_object)}
        key = next((key for key in turns if entry.get(key)), "rpy")
        changes[key] = numbers(turns[key])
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
        raise refusal(PROJECT_FILE, 0, "the robot's joints have changed on disk; reload the project")
    base = robot.base.joints if robot.base else ()
    for joint, old, value, default in zip(robot.variables, saved.q, state.q, default_start(robot), strict=True):
        if abs(value - old) <= TOLERANCE:
            continue
        if joint.name in base:
            section["base"]["start"] = numbers(state.q[robot.indices(base)])
        if joint.name in base or abs(value - default) <= TOLERANCE:
            start.pop(joint.name, None)
        else:
            start[joint.name] = numbers(np.clip(value, joint.lower, joint.upper))
    if start or section.get("start") is not None:
        section["start"] = start
