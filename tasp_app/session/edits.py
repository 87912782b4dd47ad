"""The operator's edits, as functions from one belief to the next. Each raises `Refused` if it makes no sense."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from drivers.merge import set_down
from planner.formats import limits
from planner.formats.pddl import parse_fact, parse_goal
from planner.model.facts import Fact
from planner.model.pddl import Formula, all_objects, atoms
from planner.model.pose import Pose, invert, separation
from planner.model.project import Project
from planner.model.scene import WORLD, SceneObject
from planner.model.state import Placement, WorldState
from planner.model.words import folded
from tasp_app.session.belief import Belief, Known, Source
from tasp_app.session.setbacks import Refused

K = TypeVar("K")
V = TypeVar("V")

IN_HAND = 0.15
"""Metres from the tool within which an object that is said to be held is left where it is."""


class Draft(NamedTuple):
    """All that an edit can change. The project changes only when an object is added or removed."""

    project: Project
    belief: Belief

    def patched(self, before: "Draft", after: "Draft") -> "Draft":
        """With the differences from `before` to `after`, and with all else left as it is."""
        mine, old, new = self.belief, before.belief, after.belief
        project = self.project if after.project is before.project else after.project
        q = np.where(old.state.q == new.state.q, mine.state.q, new.state.q)
        placements = _patched(mine.state.placements, old.state.placements, new.state.placements)
        state = WorldState(project.robot, project.scene, q, placements)
        goal = mine.goal if new.goal is old.goal else new.goal
        return Draft(project, Belief(state, _patched(mine.facts, old.facts, new.facts), goal))

    def with_facts(self, values: Mapping[Fact, bool | None] | Mapping[Fact | str, bool | None], now: float) -> "Draft":
        domain, problem = self.project.domain, self.project.problem
        told = [(parse_fact(str(fact), domain, problem), value) for fact, value in values.items()]
        return self._replace(belief=self.belief.told(told, Source.OPERATOR, now))

    def with_goal(self, goal: Formula | str) -> "Draft":
        parsed = parse_goal(str(goal), self.project.domain, self.project.problem)
        return self._replace(belief=replace(self.belief, goal=parsed))

    def with_pose(self, name: str, world_tform_object: Pose, now: float) -> "Draft":
        state, placement = self.belief.state, self._placement(name)
        state = state.moved(name, _rigid(world_tform_object))
        loose = state.scene[name].movable and placement.joint is None and placement.parent not in state.robot.arms
        return self._moved(set_down(state, name) if loose else state, now, name)

    def with_travel(self, name: str, value: float | None, now: float) -> "Draft":
        state, placement = self.belief.state, self._placement(name)
        if (joint := state.scene[name].joint) is None:
            raise Refused(f"{name} has no joint.")
        if value is None:
            if joint.lets_go_at is None:
                raise Refused(f"{name} cannot come off its joint.")
            return self._moved(state if placement.joint is None else set_down(state, name), now, name)
        if not 0 <= value <= joint.limit:
            raise Refused(f"{name} travels from 0 to {joint.limit:g}, so it cannot be at {value:g}.")
        if placement.joint is None:
            placement = self.project.state.placements[name]
            if placement.joint is None or placement.parent in state.riders(name):
                raise Refused(f"The project does not say where {name} goes back on.")
        return self._moved(state.placed(name, replace(placement, joint=float(value))), now, name)

    def with_joints(self, positions: Mapping[str, float], now: float) -> "Draft":
        robot, q = self.project.robot, self.belief.state.q.copy()
        for name, value in positions.items():
            if name not in robot.variable_index:
                raise Refused(f"There is no joint '{name}'; the joints are: {', '.join(robot.variable_index)}.")
            joint = robot.variables[robot.variable_index[name]]
            if not (math.isfinite(value) and joint.lower <= value <= joint.upper):
                raise Refused(f"{name} goes from {joint.lower:g} to {joint.upper:g}, so it cannot be at {value:g}.")
            q[robot.variable_index[name]] = value
        return self._moved(self.belief.state.at(q), now)

    def with_held(self, arm: str, name: str | None, now: float) -> "Draft":
        state, robot = self.belief.state, self.project.robot
        if arm not in robot.arms:
            raise Refused(f"There is no arm '{arm}'; the arms are: {', '.join(robot.arms)}.")
        if (old := state.held_by(arm)) and old != name:
            state = set_down(state, old)
        thickness = math.inf
        if name is not None:
            if self._placement(name).joint is not None or not state.scene[name].movable:
                raise Refused(f"{name} cannot be held: it is fixed, or still on its joint.")
            grasps = state.scene[name].grasps
            thickness, state = grasps[0].thickness if grasps else 0.0, state.attached(name, arm)
            if grasps and separation(state.pose(arm), state.pose(name))[0] > IN_HAND:
                state = state.placed(name, Placement(arm, invert(grasps[0].region.at(np.full(6, 0.5)))))
        if old != name:
            state = state.with_fingers(arm, thickness)
        return self._moved(state, now, arm, *filter(None, (old, name)))

    def with_object(self, thing: SceneObject, world_tform_object: Pose, types: tuple[str, ...], now: float) -> "Draft":
        project, state, name = self.project, self.belief.state, folded(thing.name)
        if not re.fullmatch(r"[^\W\d_][\w-]*", name):
            raise Refused(f"{name!r} cannot be a name: start with a letter, and use letters, digits, - and _.")
        robot = project.robot
        if name in {WORLD, *state.scene, *robot.arms, *robot.link_index, *all_objects(project.domain, project.problem)}:
            raise Refused(f"The name '{name}' is taken.")
        if unknown := set(types) - project.domain.supertypes(project.domain.types):
            raise Refused(f"There is no type '{min(unknown)}'; the types are: {', '.join(project.domain.types)}.")
        if len(state.scene) >= limits.OBJECTS:
            raise Refused(f"A scene has at most {limits.OBJECTS} objects.")
        scene = {**state.scene, name: replace(thing, name=name, visuals=thing.visuals or thing.geoms)}
        placement = Placement(WORLD, _rigid(world_tform_object), 0.0 if thing.joint else None)
        state = WorldState(robot, scene, state.q, {**state.placements, name: placement})
        state = set_down(state, name) if thing.movable and not thing.joint else state
        objects = {**project.problem.objects, **({name: tuple(types)} if types else {})}
        project = replace(project, state=project.state.among(state), problem=replace(project.problem, objects=objects))
        facts = {fact: Known(True, Source.OPERATOR, now) for fact in project.spatial_facts(state) if name in fact.args}
        return Draft(project, replace(self.belief, state=state, facts={**self.belief.facts, **facts}))

    def without_object(self, name: str, now: float) -> "Draft":
        project, state = self.project, self.belief.state
        self._placement(name)
        if user := next((user for user, named in self._uses() if named.partition("/")[0] == name), None):
            raise Refused(f"{name} cannot be removed, since {user} names it.")
        for child, placement in state.placements.items():
            if placement.parent == name:
                state = state.placed(child, Placement(WORLD, state.shut_pose(child), placement.joint))
        belief = self._moved(state.attached(name, WORLD), now).belief
        state = WorldState(project.robot, _without(state.scene, name), state.q, _without(state.placements, name))
        problem = replace(
            project.problem,
            objects=_without(project.problem.objects, name),
            init=frozenset(fact for fact in project.problem.init if name not in fact.args),
            unknown=frozenset(fact for fact in project.problem.unknown if name not in fact.args),
            goal=belief.goal,
        )
        touch = frozenset(pair for pair in project.touch if name not in pair)
        project = replace(project, state=project.state.among(state), problem=problem, touch=touch)
        return Draft(
            project, Belief(state, {f: it for f, it in belief.facts.items() if name not in f.args}, belief.goal)
        )

    def _uses(self) -> Iterator[tuple[str, str]]:
        """Who names what."""
        project, physics = self.project, self.project.physics
        yield from (("the goal", name) for atom, _ in atoms(self.belief.goal) for name in atom.args)
        yield from (("the domain", name) for name in project.domain.constants)
        for skill in project.skills.values():
            terms = [skill.frame, skill.tool, skill.moves, *(term for pair in skill.touch for term in pair)]
            terms += [skill.hold.object, skill.hold.frame] if skill.hold else []
            terms += [term for point in skill.path for term in (point.take, point.release, point.onto)]
            yield from ((f"the skill '{skill.name}'", term) for term in terms if term)
        simulated = [it.object for it in physics.quantities.values()] + [it.by for it in physics.transfers]
        yield from (
            ("the simulation", name) for name in (*simulated, *(arg for it in physics.facts for arg in it.args))
        )

    def _placement(self, name: str) -> Placement:
        if name not in self.belief.state.placements:
            raise Refused(f"There is no object '{name}'; the objects are: {', '.join(self.belief.state.scene)}.")
        return self.belief.state.placements[name]

    def _moved(self, state: WorldState, now: float, *names: str) -> "Draft":
        return self._replace(belief=self.belief.moved(self.project, state, names, now))


def _without(mapping: Mapping[str, V], name: str) -> dict[str, V]:
    return {key: value for key, value in mapping.items() if key != name}


def _patched(mine: Mapping[K, V], old: Mapping[K, V], new: Mapping[K, V]) -> dict[K, V]:
    kept = {key: value for key, value in mine.items() if key in new or key not in old}
    return kept | {key: value for key, value in new.items() if value is not old.get(key)}


def _rigid(matrix: Pose) -> Pose:
    matrix = np.array(matrix, float)
    if matrix.shape == (4, 4) and (np.abs(matrix) < limits.MAGNITUDE).all():
        turn = matrix[:3, :3]
        if (
            np.allclose(turn @ turn.T, np.eye(3), atol=1e-4)
            and np.linalg.det(turn) > 0
            and (matrix[3] == (0, 0, 0, 1)).all()
        ):
            return matrix
    raise Refused("A pose is a 4x4 matrix of a rotation and a position.")
