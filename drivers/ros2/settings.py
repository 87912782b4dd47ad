"""What `drivers: ros2:` may say. No robot's topic or action has a default."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from drivers.interface import Tolerances
from drivers.settings import Problem, Section, matching, unknown
from planner.model.facts import Fact
from planner.model.pddl import all_objects
from planner.model.project import Project
from planner.model.scene import WORLD
from planner.model.words import counted, folded

_WORD = "[A-Za-z_][A-Za-z0-9_]*"
_PATH = f"{_WORD}(/{_WORD})*"
Name = Annotated[str, Field(max_length=200), matching(f"/?{_PATH}", "a ROS name, such as lbr/joint_states")]
Namespace = Annotated[str, Field(max_length=200), matching(f"/({_PATH})?", "a ROS namespace, such as /cell")]
Positive = Annotated[float, Field(gt=0)]


class GripperSettings(Section):
    action: Name
    type: Literal["GripperCommand", "ParallelGripperCommand"]
    joint_states: Name | None = None
    joint: str | None = None
    open: float | None = None
    closed: float | None = None
    """In the controller's units, where they are not the project's."""
    effort: Positive | None = None


class WrenchSettings(Section):
    topic: Name
    link: str
    """The project's link along whose axes the force is given."""
    negate: bool = False
    tare: Annotated[float, Field(ge=0)] = 10.0


class ArmSettings(Section):
    trajectory: Name
    joint_states: Name
    joints: tuple[str, ...] | None = None
    state: Name | None = None
    impedance: bool | None = None
    open_loop_stiffness: Annotated[float, Field(ge=100)] | None = None
    """The cabinet's newtons a metre, for an arm whose joint states only echo its commands."""
    wrench: WrenchSettings | None = None
    gripper: GripperSettings | None = None


class SkillSettings(Section):
    action: Name | None = None
    service: Name | None = None
    type: Annotated[str, matching(f"{_WORD}/(action|srv)/{_WORD}", "a ROS type, such as my_lab/action/Pour")]
    fields: dict[str, Any] = Field(default_factory=dict)
    stop: Name | None = None


class Settings(Section):
    arms: dict[str, ArmSettings]
    namespace: Namespace = "/"
    domain_id: Annotated[int, Field(ge=0, le=232)] | None = None
    poses: dict[str, Name] = Field(default_factory=dict)
    travels: dict[str, Name] = Field(default_factory=dict)
    facts: dict[str, Name] = Field(default_factory=dict)
    frames: dict[str, str] = Field(default_factory=lambda: {WORLD: WORLD})
    skills: dict[str, SkillSettings] = Field(default_factory=dict)
    period: Annotated[float, Field(ge=0.02, le=0.1)] = 0.05
    tracking: Annotated[float, Field(gt=0, le=0.5)] = Tolerances().tracking[0]
    stale_after: Annotated[float, Field(gt=0, le=5)] = Tolerances().age
    watchdog_after: Annotated[float, Field(ge=0.2, le=5)] = 1.0
    forget_after: Positive = 1.0
    connect_within: Annotated[float, Field(gt=0, le=120)] = 10.0


def misfits(project: Project, settings: Settings) -> list[Problem]:
    """Where the settings contradict the project, or each other."""
    return [*_of_arms(project, settings), *_of_perception(project, settings), *_of_skills(settings)]


def fact_of(text: str) -> Fact:
    predicate, *args = folded(text).strip().strip("()").split() or [""]
    return Fact(predicate, tuple(args))


def _of_arms(project: Project, settings: Settings) -> Iterator[Problem]:
    robot, reached = project.robot, set[str]()
    yield from unknown("arms", settings.arms, robot.arms, "arm")
    for name, arm in robot.arms.items():
        reached |= {*arm.joints, *([arm.gripper.joint] if arm.gripper else [])}
        key, own = f"arms.{name}", settings.arms.get(name)
        if own is None:
            yield key, "every arm needs settings"
            continue
        if own.joints is not None and not len(set(own.joints)) == len(own.joints) == len(arm.joints):
            yield f"{key}.joints", f"give {len(arm.joints)} different names, for {', '.join(arm.joints)}"
        if own.state and own.impedance is not None:
            yield f"{key}.impedance", "leave this out, since `state` gives the control mode"
        if own.open_loop_stiffness and not own.wrench:
            yield f"{key}.open_loop_stiffness", "this needs `wrench`"
        if own.wrench:
            yield from unknown(f"{key}.wrench.link", [own.wrench.link], robot.link_index, "link")
        if bool(own.gripper) != bool(arm.gripper):
            yield f"{key}.gripper", "the arm's gripper needs settings" if arm.gripper else "the arm has no gripper"
        if own.gripper and (ends := {own.gripper.open, own.gripper.closed}) != {None} and len(ends - {None}) < 2:
            yield f"{key}.gripper", "give both `open` and `closed`, and make them differ, or give neither"
    if others := [name for name in robot.variable_index if name not in reached]:
        yield "arms", f"this driver moves only arms and grippers, and the robot also has {', '.join(others)}"
    actions = [arm.trajectory for arm in settings.arms.values()]
    if len(set(actions)) < len(actions):
        yield "arms", "each arm needs a trajectory controller of its own"


def _of_perception(project: Project, settings: Settings) -> Iterator[Problem]:
    scene = project.scene
    yield from unknown("poses", settings.poses, (it for it in scene if not scene[it].fixed), "moving object")
    yield from unknown("travels", settings.travels, (it for it in scene if scene[it].joint), "jointed object")
    fixed = [name for name, thing in scene.items() if thing.fixed]
    frames = [WORLD, *project.robot.link_index, *fixed, *(f"{it}/{part}" for it in fixed for part in scene[it].frames)]
    yield from unknown("frames", settings.frames.values(), frames, "link or fixed frame")
    objects = all_objects(project.domain, project.problem)
    for text in settings.facts:
        fact, key = fact_of(text), f"facts.{text}"
        yield from unknown(key, [fact.predicate], project.observers, "observation predicate")
        yield from unknown(key, fact.args, objects, "object")
        predicate = project.domain.predicates.get(fact.predicate)
        if predicate and len(predicate.parameters) != len(fact.args):
            yield key, f"'{fact.predicate}' takes {counted(len(predicate.parameters), 'object')}, not {len(fact.args)}"


def _of_skills(settings: Settings) -> Iterator[Problem]:
    for name, skill in settings.skills.items():
        if bool(skill.action) == bool(skill.service):
            yield f"skills.{name}", "give either `action` or `service`"
        elif bool(skill.action) != ("/action/" in skill.type):
            yield (
                f"skills.{name}.type",
                f"'{skill.type}' is not the type of {'an action' if skill.action else 'a service'}",
            )
