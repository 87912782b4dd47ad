"""Checks the names in skills and predicates against the robot, the scene and the PDDL."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from planner.formats.place import Place
from planner.formats.project.scene import Objects
from planner.formats.report import choices, quoted
from planner.model.pddl import Domain, Parameter, Problem, objects_for
from planner.model.robot import Robot
from planner.model.scene import WORLD, SceneObject
from planner.model.skill import HAND
from planner.model.words import folded


class Role(Enum):
    """What a name must be."""

    ARM = "an arm"
    OBJECT = "an object of the scene"
    MOVING = "a movable or jointed object"
    JOINTED = "a jointed object"
    HELD = "a movable object, or a frame on one"
    FRAME = "an object, a frame on one, or the world"
    BODY = "an object, an arm or a link"


@dataclass(frozen=True)
class Names:
    """What could not be read is None, and nothing is checked against it."""

    robot: Robot | None
    objects: Objects
    domain: Domain | None
    problem: Problem | None

    def arguments(self, parameter: Parameter) -> tuple[str, ...]:
        return objects_for(parameter, self.domain, self.problem) if self.domain and self.problem else ()

    def check_parameter(self, parameter: Parameter, role: Role, at: Place, frame: str = "") -> None:
        for name in self.arguments(parameter):
            if flaw := self._flaw(name, frame, role):
                at.error(f"({parameter}) may be {quoted(name)}, but {flaw}")
                return

    def term(self, text: str, parameters: Sequence[Parameter] | None, role: Role, at: Place) -> str:
        """The term as the model spells it. It must fit its role for every argument of the right type."""
        if role is Role.BODY and self.robot and text in self.robot.link_index:
            return text
        term = folded(text)
        name, slash, frame = term.partition("/")
        if slash and (not frame or role not in (Role.FRAME, Role.HELD)):
            at.error(f"{quoted(text)} must be {role.value}")
        elif name.startswith("?"):
            by_name = {parameter.name: parameter for parameter in parameters or ()}
            if parameters is not None and at.known(name, by_name, "parameter"):
                self.check_parameter(by_name[name], role, at, frame)
        elif not (name == HAND and role is Role.BODY) and (flaw := self._flaw(name, frame, role)):
            at.error(flaw)
        return term

    def lacking(self, term: str, parameters: Sequence[Parameter], has: Callable[[SceneObject], object]) -> list[str]:
        """The objects that a term may stand for, and that fail a test."""
        names = next((self.arguments(parameter) for parameter in parameters if parameter.name == term), (term,))
        return [name for name in names if name in self.objects.scene and not has(self.objects.scene[name])]

    def _flaw(self, name: str, frame: str, role: Role) -> str:
        if role is Role.ARM or (role is Role.BODY and name not in self.objects.names):
            if self.robot is None or name in self.robot.arms or (role is Role.BODY and name in self.robot.link_index):
                return ""
            if role is Role.ARM:
                return f"the robot has no arm {quoted(name)}; {choices(name, self.robot.arms, 'arms')}"
            bodies = [*self.objects.names, *self.robot.arms, *self.robot.link_index]
            return f"there is no object, arm or link {quoted(name)}; {choices(name, bodies, 'names')}"
        if name == WORLD and role is Role.FRAME and not frame:
            return ""
        if name not in self.objects.names:
            return f"the scene has no object {quoted(name)}; {choices(name, self.objects.names, 'objects')}"
        return _object_flaw(self.objects.scene, name, frame, role)


def _object_flaw(scene: Mapping[str, SceneObject], name: str, frame: str, role: Role) -> str:
    if (thing := scene.get(name)) is None:
        return ""
    if frame and frame not in thing.frames:
        return f"{quoted(name)} has no frame {quoted(frame)}; {choices(frame, thing.frames, 'frames')}"
    if (role is Role.MOVING and thing.fixed) or (role is Role.HELD and not thing.movable):
        return f"{quoted(name)} cannot be moved; give it movable: true"
    if role is Role.JOINTED and thing.joint is None:
        return f"{quoted(name)} has no joint"
    return ""
