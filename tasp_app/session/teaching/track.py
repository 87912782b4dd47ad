"""One showing of a skill, as a dense path relative to an object: from a demonstration, or from a CSV file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from drivers.interface import Measurement
from drivers.merge import merge, within_reach
from planner.formats.paths import path_rows
from planner.formats.project.skills import WaypointSection
from planner.formats.report import Report, choices, quoted
from planner.model.diagnostics import bad
from planner.model.pose import IDENTITY, Array, Pose, invert, rpy_of, separation
from planner.model.project import Project
from planner.model.scene import WORLD
from planner.model.skill import Waypoint
from planner.model.state import WorldState
from planner.model.words import folded
from planner.search.job import owner
from tasp_app.session.teaching.demonstration import Demonstration

FINGERS = 0.05
"""The part of their stroke that the fingers must move for it to count as closing or opening."""
TRAVELLED = 0.03
"""The part of its travel that a joint must move for the skill to count as moving it."""
WALKED = 0.03
"""And the metres or radians that the base must."""
JUMP = 0.15
"""Metres between two measurements, past which some must have been lost."""


@dataclass(frozen=True, eq=False)
class Track:
    """The waypoints' poses are in `frame`, and their terms are the objects' own names."""

    label: str
    state: WorldState
    """As it begins."""
    frame: str
    arm: str
    points: tuple[Waypoint, ...]
    moves: str | None = None
    stance: Array | None = None
    """The base's x, y and yaw in the frame, as it begins."""
    notes: tuple[str, ...] = ()
    force: float = 0.0
    """The most newtons that were felt."""

    @property
    def tool(self) -> str | None:
        """What the hand holds as it begins, which is then what the path steers."""
        return self.state.held_by(self.arm)

    @cached_property
    def world_tform_frame(self) -> Pose:
        shut = owner(self.frame) == self.moves
        return (self.state.turned(owner(self.frame), 0.0) if shut else self.state).pose(self.frame)

    @cached_property
    def tool_tform_hand(self) -> Pose:
        return invert(self.state.placements[self.tool].parent_tform_object) if self.tool else IDENTITY

    @cached_property
    def poses(self) -> Pose:
        return np.array([point.start_tform_tool for point in self.points])

    @cached_property
    def hands(self) -> Pose:
        """`world_tform_hand` at each point."""
        return self.world_tform_frame @ self.poses @ self.tool_tform_hand

    @property
    def grips(self) -> list[int]:
        return [index for index, point in enumerate(self.points) if point.take or point.release]


def from_demonstration(shown: Demonstration, project: Project, frame: str, arm: str | None) -> Track:
    states = [_adopted(state, project, shown.label) for state in shown.states]
    first, robot = states[0], project.robot
    q = np.array([state.q for state in states])
    arm = arm or max(
        robot.arms, key=lambda name: np.abs(np.diff(q[:, robot.indices(robot.arms[name].joints)], axis=0)).sum()
    )
    hands, notes = robot.tool_pose(arm, q), list[str]()
    takes, releases = _grips(states, arm, [time - shown.times[0] for time in shown.times], notes)
    moves, travel = _travel(states, hands, takes, releases, shown.label)
    if takes and max(takes) > max(releases, default=-1) and _stays_on_joint(first, takes[max(takes)], moves, travel):
        releases[len(states) - 1] = takes[max(takes)]
        notes.append(f"it ends with {takes[max(takes)]} in the hand, so the skill lets go at its end")
    if (jump := separation(hands[:-1], hands[1:])[0].max(initial=0)) > JUMP:
        notes.append(f"the hand jumps {jump:.2f} m between two measurements, which becomes a straight line")
    track = Track(shown.label, first, frame, arm, (), moves, notes=tuple(notes), force=shown.force)
    poses = invert(track.world_tform_frame) @ hands @ invert(track.tool_tform_hand)
    base = _in_frame(q[:, robot.indices(robot.base.joints)], track.world_tform_frame) if robot.base else None
    walks = base is not None and np.abs(base - base[0]).max() > WALKED
    points = (
        Waypoint(
            time,
            poses[i],
            None if travel is None else float(travel[i]),
            tuple(base[i].tolist()) if walks and base is not None else None,
            take=takes.get(i),
            release=releases.get(i),
        )
        for i, time in enumerate(shown.times)
    )
    return replace(track, points=tuple(points), stance=None if base is None else base[0])


def from_csv(file: Path, project: Project, state: WorldState, frame: str, arm: str | None) -> Track:
    """The file has the columns of a skill's path, with poses in the frame. `state` says where things are."""
    report, points = Report(), list[Waypoint]()
    loose = [name for name, thing in state.scene.items() if not thing.fixed]
    for place in path_rows(file, report):
        if row := place.parse(WaypointSection, {}):
            take, release, onto = (name and folded(name) for name in (row.take, row.release, row.onto))
            for name in filter(None, (take, release)):
                place.known(name, loose, "movable or jointed object")
            if onto:
                place.known(onto, state.scene, "object")
            if points and row.time <= points[-1].time:
                place.error(
                    f"each time must be later than the one before, and {row.time:g} follows {points[-1].time:g}"
                )
            points.append(Waypoint(row.time, row.pose, row.travel, row.base, row.force, take, release, onto))
    report.finish()
    moves = None
    if points[0].travel is not None:
        named = (*(point.take for point in points), owner(frame))
        moves = next((name for name in named if name in loose and state.placements[name].joint is not None), None)
        if moves is None:
            raise bad(file, "has a travel column, so it must take a jointed object, or have one as its frame")
        state = state.turned(moves, points[0].travel * _limit(state, moves))
    if arm is None and len(project.robot.arms) > 1:
        raise bad(file, f"say which arm follows this path: {', '.join(project.robot.arms)}")
    notes = tuple(found.message for found in report.diagnostics)
    stance = np.array(points[0].base) if points[0].base else None
    return Track(file.name, state, frame, arm or next(iter(project.robot.arms)), tuple(points), moves, stance, notes)


def check_frame(frame: str, project: Project) -> None:
    frames = [WORLD, *project.scene, *(f"{name}/{part}" for name, it in project.scene.items() for part in it.frames)]
    if frame not in frames:
        raise bad("frame", f"there is no {quoted(frame)} in the scene; {choices(frame, frames, 'frames')}")


def _adopted(state: WorldState, project: Project, label: str) -> WorldState:
    """Among the project's objects as they are now, which may have changed since the recording."""
    if list(state.robot.variable_index) != list(project.robot.variable_index):
        raise bad(label, f"was shown on a robot with other joints than this project's: {state.robot.name}")
    return state.among(project.state)


def _limit(state: WorldState, name: str) -> float:
    joint = state.scene[name].joint
    assert joint is not None
    return joint.limit


def _finger_moves(closure: Array) -> Iterator[tuple[int, bool]]:
    """Where the fingers have just closed, and where they are about to open."""
    closed, extreme = bool(closure[0] > FINGERS), 0
    if closed:
        yield 0, True
    for index in range(1, len(closure)):
        change = (closure[index] - closure[extreme]) * (1 if closed else -1)
        if change > -FINGERS / 10:
            extreme = index if change > 0 else extreme
        elif change < -FINGERS and index > extreme:
            closed, extreme = not closed, index
            if closed:
                while extreme + 1 < len(closure) and closure[extreme + 1] > closure[extreme] + FINGERS / 10:
                    extreme += 1
            yield (extreme, True) if closed else (index - 1, False)


def _grips(
    states: Sequence[WorldState], arm: str, times: Sequence[float], notes: list[str]
) -> tuple[dict[int, str], dict[int, str]]:
    """What is taken and what is released, by sample. The fingers tell, so no object need be seen."""
    robot, held = states[0].robot, states[0].held_by(arm)
    if gripper := robot.arms[arm].gripper:
        fingers = np.array([state.q[robot.variable_index[gripper.joint]] for state in states])
        moves = list(_finger_moves((fingers - gripper.open) / (gripper.closed - gripper.open)))
    else:
        loads = [state.held_by(arm) for state in states]
        moves = [(i + bool(new), bool(new)) for i, (old, new) in enumerate(pairwise(loads)) if old != new]
    takes, releases = dict[int, str](), dict[int, str]()
    for index, closes in moves:
        if closes and held is None:
            if held := states[index].held_by(arm) or within_reach(states[index], arm):
                takes[index] = held
            else:
                notes.append(
                    f"at {times[index]:.1f} s the fingers are shut on no known object; the skill keeps them open"
                )
        elif held and not closes:
            releases[index + (index in takes)], held = held, None
    return takes, releases


def _travel(
    states: Sequence[WorldState], hands: Pose, takes: dict[int, str], releases: dict[int, str], label: str
) -> tuple[str | None, Array | None]:
    """The jointed object that moves, and its travel: as it was seen, or else as the hand that holds it implies."""
    first, found = states[0], {}
    for name in (name for name, placement in first.placements.items() if placement.joint is not None):
        values = [state.placements[name].joint for state in states]
        if len(set(values)) == 1 and name in takes.values():
            values = list(_dragged(first, name, hands, takes, releases))
        travel = np.clip([1.0 if value is None else value / _limit(first, name) for value in values], 0, 1)
        if np.ptp(travel) > TRAVELLED:
            found[name] = travel
    if len(found) > 1:
        raise bad(label, f"moves both {' and '.join(found)}, and a skill moves one joint; show each by itself")
    return next(iter(found.items()), (None, None))


def _dragged(
    state: WorldState, name: str, hands: Pose, takes: dict[int, str], releases: dict[int, str]
) -> Iterator[float | None]:
    value, hand_tform_object = state.placements[name].joint, None
    for index, hand in enumerate(hands):
        if value is not None and hand_tform_object is not None:
            sighting = Measurement(0.0, 0.0, state.q, state.q * 0, poses={name: hand @ hand_tform_object})
            value = merge(state.turned(name, value), sighting).placements[name].joint
        if value is not None and takes.get(index) == name:
            hand_tform_object = invert(hand) @ state.turned(name, value).pose(name)
        elif index in releases:
            hand_tform_object = None
        yield value


def _stays_on_joint(state: WorldState, name: str, moves: str | None, travel: Array | None) -> bool:
    joint = state.scene[name].joint
    if joint is None or state.placements[name].joint is None:
        return False
    return name != moves or travel is None or joint.lets_go_at is None or travel[-1] * joint.limit < joint.lets_go_at


def _in_frame(base: Array, world_tform_frame: Pose) -> Array:
    """A base's x, y and yaw, from the point of the floor under the frame. The yaw starts within half a turn."""
    yaw = float(rpy_of(world_tform_frame)[2])
    turn = np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])
    heading = np.unwrap(base[:, 2] - yaw)
    heading -= 2 * np.pi * np.round(heading[0] / (2 * np.pi))
    return np.column_stack([(base[:, :2] - world_tform_frame[:2, 3]) @ turn, heading])
