"""Reads a project's folder, and finds all of its problems in one pass."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from planner.formats.assets import Assets
from planner.formats.document import Keyed
from planner.formats.loaded import LoadedProject
from planner.formats.pddl import parse_domain, parse_problem
from planner.formats.pddl.problem import section_of
from planner.formats.pddl.quantifiers import Quantifiers
from planner.formats.pddl.syntax import MAX_BYTES, contents
from planner.formats.place import Place
from planner.formats.project.folders import DOMAIN_FILE, PROBLEM_FILE, PROJECT_FILE, find_project, is_bundled
from planner.formats.project.names import Names
from planner.formats.project.predicates import PredicateSection, read_predicates
from planner.formats.project.robot import RobotSection, read_robot_section
from planner.formats.project.scene import ObjectSection, read_scene
from planner.formats.project.simulation import SimulationSection, read_physics
from planner.formats.project.skills import MotionPlanner, SkillSection, read_skills, touching
from planner.formats.report import Report, quoted
from planner.formats.sections import Data, NotNegative, Section, Text
from planner.model.diagnostics import InputError
from planner.model.pddl import Domain, Problem, objects_for
from planner.model.project import Project
from planner.model.skill import HAND
from planner.model.spatial import On
from planner.model.state import WorldState

VERSION = 1


class ProjectFile(Section):
    """A TASP Console project. Units are metres, radians, seconds, kilograms and newtons."""

    version: Annotated[int, Field(json_schema_extra={"const": VERSION})]
    description: str = ""
    robot: RobotSection
    touch: tuple[tuple[Text, Text], ...] = ()
    """Pairs of objects, arms or links that may always touch."""
    margin: NotNegative = Project.margin
    """Metres of clearance that free motion keeps."""
    motion_planner: MotionPlanner = Project.motion_planner
    scene: dict[str, ObjectSection | None] = Field(default_factory=dict)
    predicates: dict[str, PredicateSection] = Field(default_factory=dict)
    observers: dict[str, Annotated[str, Field(examples=["driver", "operator", "file.py:function"])]] = Field(
        default_factory=dict
    )
    """How each observation predicate is read. One that is left out is asked of the operator."""
    skills: dict[str, SkillSection] = Field(default_factory=dict)
    """One for each action of the domain."""
    simulation: SimulationSection | None = None
    drivers: dict[str, Data] = Field(default_factory=dict)
    """Each driver's settings, by its name."""


def load_project(path_or_bundled_name: Path | str, trusted: bool = False) -> Project:
    """Raises `InputError` with every problem. None of the project's code is run, but for xacro if it is `trusted`."""
    folder = find_project(path_or_bundled_name)
    return read_project(folder, Assets(Report(), trusted or is_bundled(folder)))


def read_project(folder: Path, assets: Assets) -> LoadedProject:
    report = assets.report
    domain: Domain | None = None
    problem: Problem | None = None
    problem_text = ""
    with report.gathering():
        domain = parse_domain(report.read_text(folder / DOMAIN_FILE, MAX_BYTES), str(folder / DOMAIN_FILE))
        problem_text = report.read_text(folder / PROBLEM_FILE, MAX_BYTES)
        problem = parse_problem(problem_text, domain, str(folder / PROBLEM_FILE))
        _check_quantifiers(domain, problem, problem_text, report)
    with report.gathering():
        project = _project(at := Place.read(folder / PROJECT_FILE, report), domain, problem, assets)
        if not report.errors:
            _check_init(project, problem_text, report)
            _check_supports(project, at["scene"])
    report.finish()
    return replace(project, files=tuple(report.files), digests=report.files, warnings=report.diagnostics)


def _project(at: Place, domain: Domain | None, problem: Problem | None, assets: Assets) -> LoadedProject:
    _check_outline(at)
    errors = at.report.errors
    mounted = read_robot_section(at["robot"], assets)
    objects = read_scene(at["scene"], mounted[0] if mounted else None, assets)
    placed = at.report.errors == errors
    names = Names(mounted[0] if mounted else None, objects, domain, problem)
    predicates = read_predicates(at["predicates"], at["observers"], names)
    skills = read_skills(at["skills"], names, assets)
    touch = touching(_setting(at, "touch"), (), names, at["touch"])
    if any(HAND in pair and not (names.robot and HAND in names.robot.link_index) for pair in touch):
        at["touch"].error(f"only a skill has a {HAND!r}; name the arm")
    settings = {key: _setting(at, key) for key in ("description", "margin", "motion_planner", "drivers")}
    if not (mounted and domain and problem and placed):
        at["simulation"].parse(SimulationSection, {})
        raise InputError(())
    return LoadedProject(
        at.file.parent.name,
        at.file.parent,
        domain,
        problem,
        WorldState(mounted[0], objects.scene, mounted[1], objects.placements),
        skills,
        predicates.spatial,
        predicates.observers,
        frozenset(predicates.given),
        frozenset(map(frozenset, touch)),
        physics=read_physics(at["simulation"], objects.scene, domain, problem, predicates.observers),
        setting_lines={place.label.lower(): place.line for place in at["drivers"].below()},
        trusted=assets.trusted,
        **settings,
    )


def _check_outline(at: Place) -> None:
    if not isinstance(at.data, Keyed):
        raise at.refusal(f"expected a project, which starts with 'version: {VERSION}' and has a robot and a scene")
    if at["version"].data is None:
        at.error(f"add 'version: {VERSION}' at the top")
    elif (version := at["version"].parse(int)) not in (VERSION, None):
        raise at["version"].refusal(f"this program reads version {VERSION}, not {version}")
    for key, line in at.data.lines.items():
        if key not in ProjectFile.model_fields:
            at.unknown_key(line, key, ProjectFile.model_fields)


def _setting(at: Place, key: str) -> Any:
    field = ProjectFile.model_fields[key]
    value = None if at[key].data is None else at[key].parse(ProjectFile.__annotations__[key])
    return field.get_default(call_default_factory=True) if value is None else value


def _check_quantifiers(domain: Domain, problem: Problem, problem_text: str, report: Report) -> None:
    quantifiers = Quantifiers(domain, problem)
    for found in quantifiers.of_domain():
        report.add(found)
    if excess := quantifiers.of_goal(problem.goal):
        report.error(problem.file, section_of(problem_text, ":goal")[0].line, excess)


def _check_supports(project: Project, scene: Place) -> None:
    """An object that is set on its parent, but not so that the domain's `on` holds, would show only as no plan."""
    for predicate, rule in project.spatial.items():
        if not isinstance(rule, On):
            continue
        parameters = project.domain.predicates[predicate].parameters
        things, supports = (set(objects_for(it, project.domain, project.problem)) for it in parameters)
        for name, here in scene.entries():
            parent, value = project.state.placements[name].parent, project.state.placements[name].joint
            if (
                name in things
                and parent in supports
                and value is None
                and not rule.holds(project.state, (name, parent))
            ):
                why = f"it is not wholly over that surface, and level with it, to within {rule.tolerance:g} m"
                why = why if project.scene[parent].surface else f"{quoted(parent)} has no 'surface'"
                here.warn(f"({predicate} {name} {parent}) is false, though that is its parent: {why}")


def _check_init(project: Project, problem_text: str, report: Report) -> None:
    wrong = {
        str(fact)
        for fact in project.problem.init
        if fact.predicate in project.spatial and not project.spatial[fact.predicate].holds(project.state, fact.args)
    }
    if wrong:
        file = project.problem.file
        for node in contents(section_of(problem_text, ":init")):
            if str(node) in wrong:
                report.warn(file, node.line, f"{node} is false in the scene, and the scene decides; remove it")
