"""Where everything is at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from planner.model.pose import IDENTITY, Array, Pose, invert
from planner.model.robot import Robot
from planner.model.scene import WORLD, Scene


@lru_cache(maxsize=512)
def _tool_pose(robot: Robot, arm: str, q: bytes) -> Pose:
    """Many states share a configuration, and differ only in where objects are."""
    pose = robot.tool_pose(arm, np.frombuffer(q)).copy()
    pose.flags.writeable = False
    return pose


@dataclass(frozen=True, eq=False)
class Placement:
    """An object's pose on its parent, with which it moves.

    The parent is `WORLD`, an object, or an arm, which means that the arm holds it and the pose is from the tool.
    While an object is on its joint, `parent_tform_object` is its shut pose and `joint` is how far it has travelled.
    """

    parent: str
    parent_tform_object: Pose
    joint: float | None = None


@dataclass(frozen=True, eq=False)
class WorldState:
    robot: Robot = field(repr=False)
    scene: Scene = field(repr=False)
    q: Array
    placements: Mapping[str, Placement]

    def pose(self, frame: str) -> Pose:
        """`world_tform_frame` for `WORLD`, an arm's tool, an object, or `object/frame`."""
        known = self.__dict__.setdefault("_poses", {WORLD: IDENTITY})
        if frame not in known:
            known[frame] = self._pose(frame)
        return known[frame]

    def _pose(self, frame: str) -> Pose:
        if frame in self.robot.arms:
            return _tool_pose(self.robot, frame, np.asarray(self.q, float).tobytes())
        name, _, part = frame.partition("/")
        if part:
            return self.pose(name) @ self.scene[name].frames[part]
        value, joint = self.placements[name].joint, self.scene[name].joint
        return self.shut_pose(name) if value is None or joint is None else self.shut_pose(name) @ joint.motion(value)

    def shut_pose(self, name: str) -> Pose:
        """`world_tform_object` with the object's own joint at zero."""
        placement = self.placements[name]
        if placement.parent == WORLD:
            return placement.parent_tform_object
        return self.pose(placement.parent) @ placement.parent_tform_object

    def travel(self, name: str) -> float:
        """How far an object is along its joint, from 0 to 1. One that has come off counts as 1."""
        value, joint = self.placements[name].joint, self.scene[name].joint
        return 1.0 if value is None or joint is None else value / joint.limit

    def held_by(self, arm: str) -> str | None:
        return next((name for name, placement in self.placements.items() if placement.parent == arm), None)

    def carrier(self, name: str) -> str | None:
        """The arm that carries this object, itself or on something that it holds."""
        while name in self.placements:
            name = self.placements[name].parent
        return None if name == WORLD else name

    def riders(self, name: str) -> tuple[str, ...]:
        """Every object that moves with this object or arm."""
        children = [child for child, placement in self.placements.items() if placement.parent == name]
        return tuple(rider for child in children for rider in (child, *self.riders(child)))

    def at(self, q: Array) -> "WorldState":
        return WorldState(self.robot, self.scene, q, self.placements)

    def placed(self, name: str, placement: Placement) -> "WorldState":
        return WorldState(self.robot, self.scene, self.q, {**self.placements, name: placement})

    def moved(self, name: str, world_tform_shut: Pose) -> "WorldState":
        """The object is put here, and keeps its parent and its joint's value."""
        placement = self.placements[name]
        parent_tform_object = invert(self.pose(placement.parent)) @ world_tform_shut
        return self.placed(name, replace(placement, parent_tform_object=parent_tform_object))

    def attached(self, name: str, parent: str) -> "WorldState":
        """The object stays where it is, and from now on moves rigidly with `parent`."""
        return self.placed(name, Placement(parent, invert(self.pose(parent)) @ self.pose(name)))

    def turned(self, name: str, value: float) -> "WorldState":
        """With the object's joint at this value."""
        return self.placed(name, replace(self.placements[name], joint=value))

    def with_fingers(self, arm: str, thickness: float) -> "WorldState":
        """With the arm's gripper, if it has one, around something this thick; open, for anything wider than it."""
        if (gripper := self.robot.arms[arm].gripper) is None:
            return self
        q = self.q.copy()
        q[self.robot.variable_index[gripper.joint]] = gripper.around(thickness)
        return self.at(q)

    def among(self, other: "WorldState") -> "WorldState":
        """In another state's scene. An object that this state cannot place there is where the other has it."""
        parents = {WORLD, *other.scene, *other.robot.arms}
        kept = {name: it for name, it in self.placements.items() if name in other.scene and it.parent in parents}
        return WorldState(other.robot, other.scene, self.q, {**other.placements, **kept})
