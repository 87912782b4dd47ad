"""The door service's work. It is told only where to push and which side the hinge is on.

Its route is the one that the project declares for the robot's door opener, and only contact moves the leaf.
"""

import numpy as np
from bosdyn.api.spot.door_pb2 import DoorCommand

from drivers.interface import Progress
from drivers.sim.door import PushDoor
from planner.model.facts import Action
from planner.model.plan import Motion, Step
from planner.model.pose import apply, interpolate, invert, pose, rpy_of
from planner.model.scene import Travel
from planner.model.trajectory import Trajectory
from planner.motion.kinematics import servo

PERIOD = 0.04
Feedback = DoorCommand.Feedback


class Doorway:
    def __init__(self, limbs, point, hinge_side):
        """`name` is None if the point is on no door."""
        self.world, self.limbs, state = limbs.world, limbs, limbs.world.state()
        self.name = next((name for name in state.scene if _on_leaf(state, name, point)), None)
        self.pushing, self.overridden = None, False
        if self.name is not None:
            self.world_tform_shut = state.shut_pose(self.name)
            x, y, yaw = state.q[limbs.base]
            leftwards = (invert(pose((x, y, 0), (0, 0, yaw))) @ self.world_tform_shut)[1, 3] > 0
            if hinge_side == (DoorCommand.HINGE_SIDE_LEFT if leftwards else DoorCommand.HINGE_SIDE_RIGHT):
                self.pushing = PushDoor(self.world, self._route(state))

    @property
    def steering(self):
        return not self.overridden and self.pushing is not None and self.pushing.status.progress is Progress.RUNNING

    @property
    def feedback(self):
        """A door that is locked, or not where it was said to be, is tried for ever."""
        told = {Progress.RUNNING: Feedback.STATUS_IN_PROGRESS, Progress.DONE: Feedback.STATUS_COMPLETED}
        status = (
            told.get(self.pushing.status.progress, Feedback.STATUS_STALLED)
            if self.pushing
            else Feedback.STATUS_NOT_DETECTED
        )
        past = apply(invert(self.world_tform_shut), [[*self.world.q[self.limbs.base[:2]], 0]])[0, 0]
        return Feedback(status=status, distance_past_threshold=past)

    def _route(self, state):
        limbs, robot, frame = self.limbs, state.robot, self.world_tform_shut
        skill = next(it for it in self.world.project.skills.values() if it.policy.source == "push-door")
        knots = np.array([point.time for point in skill.path])
        tools = np.array([state.pose(limbs.name), *(frame @ point.start_tform_tool for point in skill.path[1:])])
        stances = np.array([frame @ pose((*point.base[:2], 0), (0, 0, point.base[2])) for point in skill.path[1:]])
        bases = np.vstack([state.q[limbs.base], np.column_stack([stances[:, :2, 3], rpy_of(stances)[:, 2]])])
        bases[:, 2] = np.unwrap(bases[:, 2])
        times, rows = np.arange(0, knots[-1] + PERIOD / 2, PERIOD), [state.q]
        for time in times[1:]:
            i, q = min(knots.searchsorted(time), len(knots) - 1) - 1, rows[-1].copy()
            part = (time - knots[i]) / (knots[i + 1] - knots[i])
            q[limbs.base] = bases[i] + part * (bases[i + 1] - bases[i])
            rows.append(servo(robot, limbs.name, q, interpolate(tools[i], tools[i + 1], part)))
        angles = np.interp(times, knots, [point.travel for point in skill.path]) * state.scene[self.name].joint.limit
        trajectory = Trajectory(
            (*limbs.model.joints, *robot.base.joints), times, np.array(rows), np.gradient(rows, PERIOD, axis=0)
        )
        motion = Motion(state, trajectory, pushed=(self.name, angles))
        return Step(Action(skill.name, (self.name,)), state, (), (motion,), (), state, arm=limbs.name)


def _on_leaf(state, name, point):
    thing = state.scene[name]
    if thing.joint is None or thing.joint.kind is not Travel.HINGE:
        return False
    local = apply(invert(state.pose(name)), [point])[0]
    return bool((thing.bounds[0] - 0.1 <= local).all() and (local <= thing.bounds[1] + 0.1).all())
