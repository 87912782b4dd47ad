"""A track played through the scene with a free-flying hand: what it touches, and how it leaves the world."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from planner.model.diagnostics import bad
from planner.model.pose import Pose, apply, interpolate, invert, separation, translation
from planner.model.project import Project
from planner.model.scene import WORLD
from planner.model.skill import HAND, Waypoint
from planner.model.spatial import On
from planner.model.state import Placement, WorldState
from planner.motion import Workspace
from planner.search.job import way_out
from tasp_app.session.teaching.track import Track

TOUCHING = 0.004
"""Metres within which two things count as touching: what thinning and measuring can be out by."""
SPACING = 0.005
DROP = 0.1
"""Metres that a released object may fall to a surface."""
WAYS_OUT = ((0.0, 0.0), (0.0, 0.05), (0.08, 0.0), (0.08, 0.05), (0.15, 0.0), (0.15, 0.05))
"""Lengths of an approach or a retreat, each with a lift, from the least."""


@dataclass(frozen=True, eq=False)
class Rehearsal:
    track: Track
    """With `onto` filled in."""
    after: WorldState
    touch: tuple[tuple[str, str], ...]
    """Only the pairs that the planner would not allow by itself."""
    contacts: tuple[Pose, ...]
    """The tool in the frame, where it first and where it last touched something."""
    approach: tuple[float, float] | None
    retreat: tuple[float, float] | None
    """The first of `WAYS_OUT` that leads to free space."""


def rehearse(track: Track, project: Project, workspace: Workspace) -> Rehearsal:
    stage = _Stage(track, project, workspace)
    approach, points = stage.way_clear(track.hands[0]), [stage.grip(track.points[0], track.hands[0])]
    for (before, point), hands in zip(pairwise(track.points), pairwise(track.hands), strict=True):
        metres, radians = separation(*hands)
        for fraction in np.linspace(0, 1, int(max(metres, radians / 10) / SPACING) + 2)[1:]:
            if before.travel is not None and point.travel is not None:
                stage.push(before.travel + fraction * (point.travel - before.travel))
            stage.feel(interpolate(*hands, fraction))
        points.append(stage.grip(point, hands[1]))
    contacts = invert(track.world_tform_frame) @ np.reshape(stage.contacts, (-1, 4, 4)) @ invert(track.tool_tform_hand)
    return Rehearsal(
        replace(track, points=tuple(points)),
        stage.after(),
        tuple(pair for pair in stage.touch if frozenset(pair) not in stage.allowed),
        tuple(contacts[[0, -1]]) if len(contacts) else (),
        approach,
        stage.way_clear(track.hands[-1]),
    )


class _Stage:
    """The arm stays where it is. What it holds is placed on it as on the flying hand."""

    def __init__(self, track: Track, project: Project, workspace: Workspace) -> None:
        self.track, self.project, self.workspace, self.arm = track, project, workspace, track.arm
        self.state = track.state
        for name in filter(None, (track.state.held_by(arm) for arm in project.robot.arms if arm != track.arm)):
            self.state = self.state.attached(name, WORLD)  # so that touching it is told apart from touching that arm
        self.touch: dict[tuple[str, str], None] = {}
        self.allowed: set[frozenset[str]] = set(project.touch)
        self.contacts: list[Pose] = []
        self._travel = track.points[0].travel
        if track.tool is None:
            self._set_fingers(None)
        else:
            self.allowed.add(frozenset((HAND, track.tool)))

    def after(self) -> WorldState:
        """With what other arms hold back in their hands."""
        first, others = self.track.state, self.project.robot.arms.keys() - {self.arm}
        held = {name: placement for name, placement in first.placements.items() if placement.parent in others}
        return replace(self.state, placements={**self.state.placements, **held})

    def push(self, travel: float) -> None:
        name, self._travel = self.track.moves, travel
        if name and self.state.placements[name].joint is not None and (joint := self.state.scene[name].joint):
            self.state = self.state.turned(name, travel * joint.limit)

    def feel(self, hand: Pose) -> None:
        load = self.state.held_by(self.arm)
        by_hand = self._hits(hand, TOUCHING, without=self.state.riders(self.arm))
        by_load = self._hits(hand, TOUCHING, frozenset(frozenset((self.arm, it)) for it in by_hand)) if load else []
        pairs = [*((HAND, name) for name in by_hand), *((str(load), name) for name in by_load)]
        self.touch.update(dict.fromkeys(pairs))
        if pairs:
            self.contacts.append(hand)

    def grip(self, point: Waypoint, hand: Pose) -> Waypoint:
        state, held = self.state, self.state.held_by(self.arm)
        if point.take and held:
            raise bad(self.track.label, f"takes {point.take} while {self.arm} still holds {held}")
        if point.release and point.release != held:
            raise bad(self.track.label, f"releases {point.release}, which {self.arm} does not hold by then")
        if name := point.take:
            self.allowed |= {frozenset((HAND, name)), frozenset((name, state.placements[name].parent))}
            self.state = state.placed(name, Placement(self.arm, invert(hand) @ state.pose(name)))
            self._set_fingers(name)
        elif name := point.release:
            point = replace(point, onto=self._release(name, hand, point.onto))
            self.allowed.add(frozenset((name, point.onto or WORLD)))
            self._set_fingers(None)
        return point

    def way_clear(self, hand: Pose) -> tuple[float, float] | None:
        loaded = self.state.held_by(self.arm) is not None
        for distance, lift in (way for way in WAYS_OUT if loaded or not way[1]):
            end = way_out(hand[None], distance, lift)[0, -1] if distance or lift else hand
            if not self._hits(end, self.project.margin + TOUCHING):
                return distance, lift
        return None

    def _hits(
        self, hand: Pose, margin: float, touch: frozenset[frozenset[str]] = frozenset(), without: tuple[str, ...] = ()
    ) -> list[str]:
        joints = self.state.robot.arms[self.arm].joints
        space = self.workspace.space(self.state, joints, margin=margin, touch=touch, without=without)
        return [self.workspace.objects[i] for i in np.flatnonzero(space.hand_contacts(self.arm, hand[None]).objects[0])]

    def _set_fingers(self, around: str | None) -> None:
        """Open, or for a load half shut: the planner never checks a load against its hand."""
        if gripper := self.state.robot.arms[self.arm].gripper:
            self.state = self.state.with_fingers(self.arm, gripper.width / 2 if around else gripper.width)

    def _release(self, name: str, hand: Pose, onto: str | None) -> str | None:
        state, was, joint = self.state, self.track.state.placements[name], self.state.scene[name].joint
        if joint and was.joint is not None:
            value = self._travel * joint.limit if name == self.track.moves and self._travel is not None else was.joint
            if joint.lets_go_at is None or value < joint.lets_go_at:
                self.state = state.placed(name, replace(was, joint=value))
                return None
        self.state = state.placed(name, Placement(WORLD, hand @ state.placements[name].parent_tform_object))
        landings = [found for support in ([onto] if onto else state.scene) if (found := self._landing(name, support))]
        if landings:
            _, onto, self.state = min(landings, key=lambda landing: landing[0])
        return onto

    def _landing(self, name: str, support: str) -> tuple[float, str, WorldState] | None:
        """How far the object would fall to this support, and the world once it has."""
        state, surface = self.state, self.state.scene[support].surface
        if surface is None or support in (name, *state.riders(name)) or not state.scene[name].geoms:
            return None
        corners = np.concatenate([geom.corners for geom in state.scene[name].geoms])
        fall = apply(state.pose(name), corners)[:, 2].min() - (state.pose(support) @ surface.object_tform_surface)[2, 3]
        fallen = state.placed(name, Placement(WORLD, translation((0, 0, -fall)) @ state.pose(name)))
        lands = -On.tolerance <= fall <= DROP and On().holds(fallen, (name, support))
        return (float(fall), support, fallen.attached(name, support)) if lands else None
