"""Motions during which a door, drawer or lid travels along its joint without being held.

The object's joint is grafted onto the robot as one more variable. So the one proof between samples bounds the travel
of both, and keeps the object and its riders clear of the robot and of the scene.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from planner.model.plan import Pairs
from planner.model.pose import IDENTITY, Array, invert
from planner.model.robot import Arm, Joint, JointKind, Link, Mimic, Robot
from planner.model.scene import WORLD, ObjectJoint, Travel
from planner.model.state import Placement, WorldState
from planner.model.trajectory import Trajectory
from planner.motion.contacts import Collision
from planner.motion.packed import pack
from planner.motion.workspace import Workspace

GRAFT, ADVANCE = "(pushed)", "(advance)"
"""The grafted variable, its link and the arm that they make; and the joint and link of a screw's advance."""
SPEED, ACCELERATION = 10.0, 1000.0
"""Of the graft: so high that the robot sets the pace."""
FITTED = 1e-4
"""Metres within which a fixture counts as the frame that the object runs in."""


@lru_cache(16)
def _grafted(robot: Robot, carrier: str | None, joint: ObjectJoint, carrier_tform_shut: bytes) -> Robot:
    mount = robot.arms[carrier].tool if carrier else robot.links[0].name
    kind = JointKind.PRISMATIC if joint.kind is Travel.SLIDE else JointKind.REVOLUTE
    origin = np.frombuffer(carrier_tform_shut).reshape(4, 4)
    joints = [Joint(GRAFT, kind, mount, GRAFT, origin, joint.axis, velocity=SPEED, acceleration=ACCELERATION)]
    if joint.kind is Travel.SCREW:
        advance = Mimic(GRAFT, joint.pitch)
        joints.append(Joint(ADVANCE, JointKind.PRISMATIC, GRAFT, ADVANCE, IDENTITY, joint.axis, mimic=advance))
    packed = pack(robot)
    return replace(
        robot,
        links=(*robot.links, *(Link(added.child) for added in joints)),
        joints=(*robot.joints, *joints),
        ignored_pairs=frozenset(frozenset(packed.names[i] for i in pair) for pair in np.argwhere(packed.ignored)),
        arms={**robot.arms, GRAFT: Arm(GRAFT, (GRAFT,), joints[-1].child, (0.0,))},
    )


class PushingSpace:
    """As a `Space` with no margin, for paths (M, nq) along which the object `name` has the joint `values` (M,).

    Besides `touch`, the object may touch its parent; and it and its riders, any fixture that they touch at the start.
    """

    def __init__(self, workspace: Workspace, state: WorldState, joints: tuple[str, ...], touch: Pairs, name: str):
        joint, placement, carrier = state.scene[name].joint, state.placements[name], state.carrier(name)
        assert joint is not None
        carrier_tform_shut = invert(state.pose(carrier or WORLD)) @ state.shut_pose(name)
        robot = _grafted(state.robot, carrier, joint, carrier_tform_shut.tobytes())
        workspace, q = workspace.with_robot(robot), np.append(state.q, placement.joint or 0.0)
        grafted = WorldState(robot, state.scene, q, {**state.placements, name: Placement(GRAFT, IDENTITY)})
        pushed = {name, *state.riders(name)}
        fitted = [(name, placement.parent)] if placement.parent in state.scene else []
        for body in pushed:
            hit = workspace.space(grafted, (GRAFT,), margin=FITTED, without=pushed - {body}).contacts(q[None]).objects
            near = (workspace.objects[i] for i in np.flatnonzero(hit[0]))
            fitted += [(body, other) for other in near if not state.scene[other].movable]
        self._state, self._joints, self._pushed = state, joints, pushed
        self._space = workspace.space(grafted, (*joints, GRAFT), margin=0, touch=touch.union(map(frozenset, fitted)))

    def certify(self, path: Array, values: Array) -> Collision | None:
        """Where the robot's moving part meets the object, the object is named second, as the obstacle."""
        if (hit := self._space.certify(np.column_stack([path, values]))) is None:
            return None
        state, first, second = self._state, hit.first, hit.second
        arm = state.carrier(second) if second in state.scene else None
        link = state.robot.arms[arm].tool if arm else second
        if first in self._pushed and link in state.robot.moved_by(self._joints):
            first, second = second, first
        return Collision(first, second, hit.q[:-1])

    def sweep(self, path: Array, values: Array) -> set[str]:
        """Every standing object that the robot or the pushed object hits."""
        return self._space.sweep(np.column_stack([path, values]))

    def timed(self, path: Array, values: Array, durations: Array | None) -> tuple[Trajectory, Array] | None:
        """A certified trajectory, and the joint's value at each of its samples."""
        if (both := self._space.timed(np.column_stack([path, values]), durations=durations)) is None:
            return None
        positions, velocities = both.positions[:, :-1].copy(), both.velocities[:, :-1].copy()
        return Trajectory(self._joints, both.times, positions, velocities), both.positions[:, -1].copy()
