"""The robot's joint controllers, as MuJoCo actuators whose targets move by themselves between ticks.

Each actuator is a spring and damper on one *row*: a linear function of the joints. A stiff joint's row is the joint.
An arm that yields has other rows, renewed each tick: three for its tool's position, at the stiffness asked for, and
one a joint for all the motion that is left, which keeps the tool's orientation and the elbow firm.
"""

import math
from collections.abc import Mapping

import mujoco
import numpy as np
from numpy.typing import NDArray

from drivers.sim.build import TIMESTEP, driven
from planner.model.pose import Array
from planner.model.robot import Gripper, Joint, Robot
from planner.model.trajectory import Trajectory

SLACK = 0.01
"""Radians or metres of error at which a stiff joint pushes with its whole effort."""
EFFORTS = (5.0, 500.0)
"""Bounds on that effort, for files that give none or a placeholder."""
LAG = 0.02
"""Seconds: damping over stiffness."""
SQUEEZE = 30.0
"""Newtons that fingers close with."""
FINGER_SLACK = 0.08
"""Of a gripper's travel. It is also about how far free fingers move in a tick."""
SOFTENING = 0.15
"""Of its stiffness, what a yielding arm keeps for orientation."""
TOOL_MASS = 4.0
"""Kilograms for which a yielding tool is critically damped."""
BRAKING = 0.12
"""Seconds from Stop to rest."""


def add_actuators(spec: mujoco.MjSpec, robot: Robot) -> None:
    targets = [(mujoco.mjtTrn.mjTRN_JOINT, f"joint {joint.name}", 0) for joint in driven(robot)]
    for name, arm in robot.arms.items():
        for row in range(3 + len(arm.joints)):
            tendon = spec.add_tendon(name=f"row {name} {row}")
            for joint in arm.joints:
                tendon.wrap_joint(f"joint {joint}", 1.0)
            targets.append((mujoco.mjtTrn.mjTRN_TENDON, tendon.name, 1))
    for kind, target, group in targets:
        spec.add_actuator(
            trntype=kind,
            target=target,
            group=group,
            dyntype=mujoco.mjtDyn.mjDYN_INTEGRATOR,
            biastype=mujoco.mjtBias.mjBIAS_AFFINE,
            actearly=True,
        )


def _limits(joint: Joint, gripper: Gripper | None) -> tuple[float, float]:
    """A joint's slack, and its effort."""
    if gripper is None:
        return SLACK, float(np.clip(joint.effort or math.inf, *EFFORTS))
    travel = abs(gripper.open - gripper.closed)
    return FINGER_SLACK * travel, min(joint.effort or math.inf, SQUEEZE * gripper.width / travel)


class Servo:
    """Arrays have a value for each driven joint, and `columns` says where those are in a configuration."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, robot: Robot, q: Array) -> None:
        self._model, self._data, self._robot = model, data, robot
        joints = driven(robot)
        self.index = {joint.name: i for i, joint in enumerate(joints)}
        self.columns = robot.indices(self.index)
        self.positions = np.array([model.joint(f"joint {name}").qposadr[0] for name in self.index], int)
        self.dofs = np.array([model.joint(f"joint {name}").dofadr[0] for name in self.index], int)
        self.target = q[self.columns]
        grippers = {arm.gripper.joint: arm.gripper for arm in robot.arms.values() if arm.gripper}
        self._slack, effort = np.array([_limits(joint, grippers.get(joint.name)) for joint in joints]).reshape(-1, 2).T
        self._gains = effort / self._slack
        self._fingers = np.array([self.index[name] for name in grippers], int)
        self._arms = {name: np.array([self.index[j] for j in arm.joints]) for name, arm in robot.arms.items()}
        self._path: tuple[float, NDArray[np.int64], Array, Array, Array] | None = None
        self._stiffness: Mapping[str, float] = {}
        self._stiffen()

    def follow(self, start: float, trajectory: Trajectory, stiffness: Mapping[str, float]) -> None:
        moved = np.array([self.index[name] for name in trajectory.joints if name in self.index], int)
        columns = self.columns[moved]
        self._path = start, moved, trajectory.times, trajectory.positions[:, columns], trajectory.velocities[:, columns]
        changed, self._stiffness = stiffness.keys() != self._stiffness.keys(), dict(stiffness)
        if changed:
            self._stiffen()

    def brake(self, now: float) -> None:
        """Come to rest from the measured position and speed, stiff and unloaded. The fingers are left alone."""
        moved = np.setdiff1d(np.arange(len(self.index)), self._fingers)
        position, velocity = self._data.qpos[self.positions[moved]], self._data.qvel[self.dofs[moved]]
        part = np.linspace(0, 1, 7)[:, None]
        positions = position + velocity * BRAKING * (part - part**2 / 2)
        self._path = now, moved, BRAKING * part[:, 0], positions, velocity * (1 - part)
        self._stiffness = {}
        self._stiffen()

    def drive(self, now: float, seconds: float) -> None:
        """Set the actuators for the next tick."""
        data, count = self._data, len(self.index)
        (first, first_speed), (last, last_speed) = self._wanted(now), self._wanted(now + seconds)
        self.target = last
        q = data.qpos[self.positions]
        ends = np.array([first + LAG * first_speed, last + LAG * last_speed])
        for arm, stiffness in self._stiffness.items():
            self._yield(arm, stiffness, np.array([first, last]), np.array([first_speed, last_speed]), seconds)
        # MuJoCo's own force limits act before the implicit step, so a joint's effort is limited through its target.
        error = first - q
        spent = np.abs(error) > self._slack
        if spent.any():
            speed = np.clip(data.qvel[self.dofs], np.minimum(last_speed, 0), np.maximum(last_speed, 0))
            ends[:, spent] = (q + np.sign(error) * self._slack + np.outer((LAG, LAG + seconds), speed))[:, spent]
        data.act[:count], data.ctrl[:count] = ends[0], (ends[1] - ends[0]) / seconds
        acceleration, inertial = np.zeros((2, self._model.nv))
        stalled = spent & (self._model.actuator_gainprm[:count, 0] > 0)
        acceleration[self.dofs] = np.where(stalled, 0, (last_speed - first_speed) / seconds)
        mujoco.mj_mulM(self._model, data, inertial, acceleration)
        data.qfrc_applied[self.dofs] = (inertial + data.qfrc_bias - data.qfrc_gravcomp)[self.dofs]

    def shifts(self, arm: str) -> tuple[Array, Array]:
        """The tool's position Jacobian, and the joint motion that shifts it along each axis without turning it."""
        jacobian = np.empty((6, self._model.nv))
        tool = self._model.body(f"link {self._robot.arms[arm].tool}").id
        mujoco.mj_jacBody(self._model, self._data, jacobian[:3], jacobian[3:], tool)
        jacobian = jacobian[:, self.dofs[self._arms[arm]]]
        return jacobian[:3], np.linalg.solve(jacobian @ jacobian.T + 1e-5 * np.eye(6), jacobian)[:3].T

    def _wanted(self, time: float) -> tuple[Array, Array]:
        position, velocity = self.target.copy(), np.zeros(len(self.index))
        if self._path is not None:
            start, moved, times, positions, velocities = self._path
            after = int(times.searchsorted(time - start - 1e-9))
            if after == len(times) or time < start - TIMESTEP / 2:
                position[moved] = positions[-1 if after else 0]
            else:
                before = max(after - 1, 0)
                part = (time - start - times[before]) / (times[after] - times[before]) if after else 0.0
                position[moved] = positions[before] + part * (positions[after] - positions[before])
                velocity[moved] = velocities[before] + part * (velocities[after] - velocities[before])
        return position, velocity

    def _stiffen(self) -> None:
        """Make stiff every joint that is not in a yielding arm."""
        gains = np.zeros(self._model.nu)
        gains[: len(self.index)] = self._gains
        for arm in self._stiffness:
            gains[self._arms[arm]] = 0
        self._set_gains(slice(None), gains, LAG)
        self._model.opt.disableactuator = 0 if self._stiffness else 1 << 1

    def _yield(self, arm: str, stiffness: float, ends: Array, speeds: Array, seconds: float) -> None:
        model, data, joints = self._model, self._data, self._arms[arm]
        jacobian, shifts = self.shifts(arm)
        rows = np.vstack([jacobian, np.eye(len(joints)) - shifts @ jacobian])
        tendon = model.tendon(f"row {arm} 0").id
        wraps = model.tendon_adr[tendon]
        model.wrap_prm[wraps : wraps + rows.size] = rows.ravel()
        lags = np.full(len(rows), LAG)
        lags[:3] = 2 * math.sqrt(TOOL_MASS / stiffness)
        gains = np.concatenate([np.full(3, stiffness), SOFTENING * self._gains[joints]])
        actuators = slice(len(self.index) + tendon, len(self.index) + tendon + len(rows))
        self._set_gains(actuators, gains, lags)
        first, last = ends[:, joints] @ rows.T + lags * (speeds[:, joints] @ rows.T)
        data.act[actuators], data.ctrl[actuators] = first, (last - first) / seconds

    def _set_gains(self, actuators: slice, gains: Array, lags: Array | float) -> None:
        self._model.actuator_gainprm[actuators, 0] = gains
        self._model.actuator_biasprm[actuators, 1] = -gains
        self._model.actuator_biasprm[actuators, 2] = -gains * lags
