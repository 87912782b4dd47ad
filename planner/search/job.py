"""One action's geometry in one state of the world."""

import functools
import math
from functools import cached_property

import numpy as np

from planner.model.facts import Action
from planner.model.plan import BASE, Pairs
from planner.model.pose import IDENTITY, Array, Pose, invert
from planner.model.project import Project
from planner.model.shapes import Geom
from planner.model.skill import Beside, Skill, Within
from planner.model.state import WorldState
from planner.search.nominal import STEP_METRES, Hinge, Nominal, nominal


def owner(frame: str) -> str:
    """The object that a frame is on."""
    return frame.partition("/")[0]


def walks(skill: Skill) -> bool:
    """Whether walking is all that the skill does."""
    return isinstance(skill.start, Beside)


def changed_by(skill: Skill, action: Action) -> tuple[str, ...]:
    """The objects that an action moves, and `BASE` if it walks."""
    terms = (skill.moves, *(term for waypoint in skill.path for term in (waypoint.take, waypoint.release)))
    names = tuple(dict.fromkeys(skill.bind(action, term) for term in terms if term))
    return (*names, BASE) if walks(skill) or skill.path[0].base else names


def ancestors(state: WorldState, name: str) -> list[str]:
    """The objects that this one rides on, nearest first."""
    found = []
    while (name := state.placements[name].parent) in state.placements:
        found.append(name)
    return found


@functools.cache
def _way_out(distance: float, lift: float) -> tuple[Array, Array]:
    """How far up and how far back the hand is at each sample of a retreat, leaving out where it starts."""
    ups, backs = (np.linspace(0, far, math.ceil(far / STEP_METRES) + 1)[1:] for far in (lift, distance))
    return np.concatenate([ups, np.full(len(backs), lift)]), np.concatenate([np.zeros(len(ups)), backs])


def way_out(world_tform_hand: Pose, distance: float, lift: float) -> Pose:
    """For hand poses (N, 4, 4), the poses (N, K, 4, 4) of a lift and then a straight draw backwards."""
    ups, backs = _way_out(distance, lift)
    poses = np.repeat(world_tform_hand[:, None], len(ups), 1)
    poses[..., :3, 3] -= backs[:, None] * poses[..., :3, 2]
    poses[..., 2, 3] += ups
    return poses


class Job:
    """The hand's *track* is the approach, the nominal motion and the retreat, as one run of poses."""

    def __init__(self, project: Project, action: Action, state: WorldState) -> None:
        self.project, self.action, self.state = project, action, state
        self.skill = skill = project.skills[action.skill]
        self.frame = self.name(skill.frame)
        self.arm = self.name(skill.arm) if skill.arm else ""
        self.moves = self.name(skill.moves) if skill.moves else None
        self.taken = [self.name(waypoint.take) for waypoint in skill.path if waypoint.take]
        self.load = state.held_by(self.arm) if self.arm else None
        on_joint = self.moves is not None and state.placements[self.moves].joint is not None
        self.shut = on_joint and owner(self.frame) == self.moves
        self.pushed = self.moves if on_joint and self.moves not in self.taken else None
        """The object that the skill moves along its joint, if it never holds it."""
        self.world_tform_frame = (state.turned(owner(self.frame), 0.0) if self.shut else state).pose(self.frame)

    def name(self, term: str) -> str:
        return self.skill.bind(self.action, term)

    def fault(self) -> str | None:
        """Why the geometry makes no sense in this state, though the domain allows the action."""
        state, skill = self.state, self.skill
        if skill.tool and state.carrier(tool := owner(self.name(skill.tool))) != self.arm:
            return f"{self.arm} does not hold {tool}"
        if skill.hold and state.carrier(held := self.name(skill.hold.object)) in (None, self.arm):
            return f"no other arm holds {held}"
        load = self.load
        for waypoint in skill.path:
            if waypoint.release and load != (released := self.name(waypoint.release)):
                return f"{self.arm} does not hold {released}"
            if waypoint.take and load:
                return f"{self.arm} already holds {load}"
            load = self.name(waypoint.take) if waypoint.take else None if waypoint.release else load
        return None

    @cached_property
    def nominal(self) -> Nominal:
        state, start = self.state, self.skill.start
        if self.moves is None:
            return nominal(self.skill, None)
        joint, value = state.scene[self.moves].joint, state.placements[self.moves].joint
        if joint is None or value is None:
            return nominal(self.skill, None)
        middle = start.regions[0].at(np.full(6, 0.5)) if isinstance(start, Within) else IDENTITY
        start_tform_shut = invert(self.world_tform_frame @ middle) @ state.shut_pose(self.moves)
        return nominal(self.skill, Hinge(joint, start_tform_shut, value / joint.limit))

    @cached_property
    def start_tform_hand(self) -> Pose:
        """At each sample of the nominal motion."""
        if self.skill.tool is None:
            return self.nominal.poses
        return self.nominal.poses @ (invert(self.state.pose(self.name(self.skill.tool))) @ self.state.pose(self.arm))

    @cached_property
    def _lifts(self) -> tuple[float, float]:
        grips = [waypoint for waypoint in self.skill.path if waypoint.take or waypoint.release]
        loaded_at_end = grips[-1].take if grips else self.load
        return self.skill.lift * bool(self.load), self.skill.lift * bool(loaded_at_end)

    @cached_property
    def first(self) -> int:
        """The sample of the track at which the policy starts."""
        return len(_way_out(self.skill.approach, self._lifts[0])[0])

    @cached_property
    def last(self) -> int:
        """The sample of the track at which the policy ends."""
        return self.first + len(self.nominal.poses) - 1

    def tracks(self, frame_tform_start: Pose) -> Pose:
        """`world_tform_hand`, of shape (N, K, 4, 4), for N samples of the start envelope."""
        policy = (self.world_tform_frame @ frame_tform_start)[:, None] @ self.start_tform_hand
        approach = way_out(policy[:, 0], self.skill.approach, self._lifts[0])[:, ::-1]
        return np.concatenate([approach, policy, way_out(policy[:, -1], self.skill.retreat, self._lifts[1])], 1)

    @cached_property
    def joints(self) -> tuple[str, ...]:
        """Those that the policy moves."""
        robot = self.state.robot
        walking = robot.base.joints if robot.base and self.nominal.base is not None else ()
        return (*walking, *robot.arms[self.arm].joints)

    @cached_property
    def touch(self) -> Pairs:
        """The pairs that go unchecked from approach to retreat."""
        pairs = [(self.name(first), self.name(second)) for first, second in self.skill.touch]
        pairs += [(self.arm, name) for name in (*self.taken, self.load) if name]
        placements = self.state.placements
        pairs += [(name, placements[name].parent) for name in self.taken if placements[name].joint is not None]
        known = (*self.state.scene, *self.state.robot.arms, *self.state.robot.link_index)
        return self.project.touch | {frozenset(pair) for pair in pairs if pair[0] in known and pair[1] in known}

    @cached_property
    def objects(self) -> tuple[str, ...]:
        """Those whose poses the policy relies on."""
        terms = (self.skill.frame, self.skill.tool, self.skill.moves, self.skill.hold and self.skill.hold.object)
        names = (*(owner(self.name(term)) for term in terms if term), *self.taken)
        return tuple(name for name in dict.fromkeys(names) if name in self.state.scene)

    @cached_property
    def expected(self) -> set[str]:
        """The objects that may stand in the policy's volume: those it is about, and what they rest on or carry."""
        state = self.state
        named = {*self.objects, *self.action.args, *(name for pair in self.touch for name in pair)} & set(state.scene)
        named.update(self.name(waypoint.onto) for waypoint in self.skill.path if waypoint.onto)
        carriers = (self.arm, *self.taken, *filter(None, [self.moves]))
        return named.union(*(ancestors(state, name) for name in named), *map(state.riders, carriers))

    @cached_property
    def volume(self) -> tuple[Geom, ...]:
        return tuple(Geom(geom.shape, self.world_tform_frame @ geom.body_tform_geom) for geom in self.skill.volume)
