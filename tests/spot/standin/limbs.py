"""The robot's own controllers: from its commands to targets for the simulated joints."""

from typing import NamedTuple

import numpy as np
from bosdyn.api.spot.robot_command_pb2 import MobilityParams
from bosdyn.client.math_helpers import SE3Pose

from planner.model.pose import invert, pose, rpy_of
from planner.model.trajectory import Trajectory
from planner.motion.kinematics import servo

ARM = ("sh0", "sh1", "el0", "el1", "wr0", "wr1")
STEP = 0.02
WALKING_LAG = 0.08
STOWED, READY = (0, -3.115, 3.13, 1.57, 0, -1.57), (0, -0.9, 1.8, 0, -0.9, 0)
DEFAULT_TOOL = pose((0.19557, 0, 0))


class Invalid(Exception):
    pass


class Path(NamedTuple):
    times: np.ndarray
    """The world's."""
    positions: np.ndarray

    def at(self, times):
        return np.stack([np.interp(times, self.times, column) for column in self.positions.T], -1)


def seconds(stamp):
    return stamp.ToNanoseconds() / 1e9


def matrix(se3):
    turn = se3.rotation
    if abs(np.linalg.norm([turn.w, turn.x, turn.y, turn.z]) - 1) > 1e-3:
        raise Invalid("A rotation is not a unit quaternion")
    return SE3Pose.from_proto(se3).to_matrix()


class Limbs:
    """Each `plan_` method checks a request and gives a path, so that a command is taken whole or not at all."""

    def __init__(self, world, clock, frames):
        self.world, self.clock, self.frames = world, clock, frames
        self.robot = robot = world.project.robot
        ((self.name, self.model),) = robot.arms.items()
        self.arm, self.base = robot.indices(self.model.joints), robot.indices(robot.base.joints)
        self.wrist_link = robot.link_index[robot.variables[self.arm[-1]].child]
        self.body_link = robot.link_index[robot.variables[self.arm[0]].parent]
        self.arm_path = self.base_path = self.stiffness = self.obstacle = None
        self.blocked = False
        self.deadband = 0.0
        """Metres or radians within which a goal is not worth a step."""

    def times(self, trajectory):
        """Of its points, on the world's clock."""
        if not 0 < len(trajectory.points) <= 250:
            raise Invalid("A trajectory has from 1 to 250 points")
        start = seconds(trajectory.reference_time) - self.clock() if trajectory.HasField("reference_time") else 0.0
        times = self.world.time + start + np.array([seconds(point.time_since_reference) for point in trajectory.points])
        if (np.diff(times) <= 0).any():
            raise Invalid("Trajectory times must rise")
        return times

    def plan_joints(self, trajectory):
        now, times = self.world.time, self.times(trajectory)
        if len(times) == 1 and not trajectory.points[0].HasField("position"):
            return self.braking(self.arm, 0.1)
        if times[0] < now:
            raise Invalid("Trajectory has a time point before the current robot time")
        here = self.target(self.arm) if self.stiffness is None else self.world.q[self.arm]
        speed = (
            np.zeros(6)
            if self.arm_path is None
            else np.diff(self.arm_path.at([now - STEP, now + STEP]), axis=0)[0] / STEP / 2
        )
        knots, speeds = [here], [speed if self.stiffness is None else np.zeros(6)]
        for point in trajectory.points:
            knots.append(
                [getattr(point.position, n).value if point.position.HasField(n) else here[i] for i, n in enumerate(ARM)]
            )
            speeds.append([getattr(point.velocity, name).value for name in ARM])
        times, knots, speeds = np.append(now - 1e-6, times), np.array(knots), np.array(speeds)
        grid = np.append(np.arange(now, times[-1], STEP), times[-1])
        i = np.clip(times.searchsorted(grid) - 1, 0, len(times) - 2)
        span = (times[i + 1] - times[i])[:, None]
        u = (grid - times[i])[:, None] / span
        cubic = knots[i] + (knots[i + 1] - knots[i]) * u**2 * (3 - 2 * u)
        cubic += span * u * (1 - u) * (speeds[i] * (1 - u) - speeds[i + 1] * u)
        limit = trajectory.maximum_velocity.value if trajectory.HasField("maximum_velocity") else 1.0
        path = self.limited(Path(grid, cubic), here, np.full(6, limit), grid[-1] + 1)
        return Path(np.append(now - STEP, path.times), np.vstack([here - speeds[0] * STEP, path.positions]))

    def plan_named(self, goal):
        here, part = self.target(self.arm), np.linspace(0, 1, 40)[:, None]
        return Path(self.world.time + 1.5 * part[:, 0], here + (goal - here) * part**2 * (3 - 2 * part))

    def plan_spring(self, request):
        stiffness, damping = request.diagonal_stiffness_matrix.values, request.diagonal_damping_matrix.values
        if len(stiffness) != 6 or len(damping) != 6 or min(*stiffness, *damping) < 0:
            raise Invalid("Stiffness and damping each take six values that are not negative")
        q, trajectory = self.world.q, request.task_tform_desired_tool
        links, times = self.robot.link_poses(q), self.times(trajectory)
        root = (
            links[self.body_link] if request.root_frame_name == "body" else invert(self.frames[request.root_frame_name])
        )
        task = root @ matrix(request.root_tform_task) if request.HasField("root_tform_task") else root
        tool = matrix(request.wrist_tform_tool) if request.HasField("wrist_tform_tool") else DEFAULT_TOOL
        tool_tform_ours = invert(links[self.wrist_link] @ tool) @ links[self.robot.link_index[self.model.tool]]
        rests = []
        for point in trajectory.points:
            q = servo(self.robot, self.name, q, task @ matrix(point.pose) @ tool_tform_ours)
            rests.append(q[self.arm])
        return Path(times, np.array(rests))

    def plan_walk(self, command):
        request, params = command.se2_trajectory_request, MobilityParams()
        command.params.Unpack(params)
        world_tform_frame, here = invert(self.frames[request.se2_frame_name]), self.target(self.base)
        places = [
            world_tform_frame @ pose((it.pose.position.x, it.pose.position.y, 0), (0, 0, it.pose.angle))
            for it in request.trajectory.points
        ]
        times = self.times(request.trajectory)
        yaws = np.unwrap([here[2], *rpy_of(np.array(places))[:, 2]])[1:]
        wanted = Path(times + WALKING_LAG, np.column_stack([np.array(places)[:, :2, 3], yaws]))
        if np.abs(wanted.positions - here).max() < self.deadband:
            return self.braking(self.base, 0.05)
        if wanted.times[0] > self.world.time:
            wanted = Path(np.append(self.world.time, wanted.times), np.vstack([here, wanted.positions]))
        most = params.vel_limit.max_vel
        limits = (
            np.array([most.linear.x, most.linear.y, most.angular]) if params.HasField("vel_limit") else np.full(3, 1.5)
        )
        path = self.limited(wanted, here, limits, self.world.time + seconds(request.end_time) - self.clock())
        if self.obstacle is not None:
            within = np.hypot(*(path.positions[:, :2] - self.obstacle[:2]).T) < self.obstacle[2]
            self.blocked = bool(within.any())
            if self.blocked:
                return Path(*(part[: max(within.argmax(), 1)] for part in path))
        return path

    def limited(self, wanted, start, speeds, until):
        """From `start`, as near to the wanted path as these speeds allow."""
        times = np.arange(self.world.time, max(until, self.world.time + STEP), STEP)
        goals, positions = wanted.at(times), [start]
        for time, goal in zip(times[1:], goals[1:], strict=True):
            positions.append(
                positions[-1] + np.minimum(np.maximum(goal - positions[-1], -speeds * STEP), speeds * STEP)
            )
            if time > wanted.times[-1] and np.abs(positions[-1] - goal).max() < 1e-9:
                break
        return Path(times[: len(positions)], np.array(positions))

    def braking(self, columns, duration):
        part = np.linspace(0, 1, 6)[:, None]
        travel = self.world.velocities[columns] * duration * (part - part**2 / 2)
        return Path(self.world.time + duration * part[:, 0], self.world.q[columns] + travel)

    def target(self, columns):
        q = self.world.q
        q[self.world.servo.columns] = self.world.servo.target
        return q[columns]

    def halt(self):
        self.arm_path, self.base_path, self.stiffness = self.braking(self.arm, 0.1), self.braking(self.base, 0.2), None
        self.follow()

    def follow(self):
        now = self.world.time
        paths = [(self.arm, self.arm_path), (self.base, self.base_path)]
        end = max([now, *(path.times[-1] for _, path in paths if path is not None)])
        times = np.arange(0, end - now + 2 * STEP, STEP)
        positions = np.tile(self.world.q, (len(times), 1))
        for columns, path in paths:
            positions[:, columns] = self.target(columns) if path is None else path.at(now + times)
        trajectory = Trajectory(
            (*self.model.joints, *self.robot.base.joints), times, positions, np.gradient(positions, STEP, axis=0)
        )
        self.world.follow(trajectory, stiffness={self.name: self.stiffness} if self.stiffness else {})
