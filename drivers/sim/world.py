"""The true world. It knows the project's robot, scene and physical rules, and nothing of plans or effects."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import mujoco
import numpy as np

from drivers.sim.bodies import Bodies
from drivers.sim.build import TIMESTEP, build, compiled
from drivers.sim.gait import Gait
from drivers.sim.hand import SimHand
from drivers.sim.rules import Rules
from drivers.sim.servo import Servo, add_actuators
from planner.model.facts import Fact
from planner.model.pose import Array, invert, separation
from planner.model.project import Project
from planner.model.robot import Mimic
from planner.model.scene import WORLD
from planner.model.spatial import On, Travelled
from planner.model.state import Placement, WorldState
from planner.model.trajectory import Trajectory

TICK = 8
"""Steps that MuJoCo takes by itself, between two visits of the controllers and the rules."""
UNMOVED = 0.002
"""Metres within which an object still rests where it was put."""

# By default MuJoCo prints its warnings on standard output, and writes them to a file in the working folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).warning)


class World:
    """Time passes only in `advance`. The same project, seed and calls give the same world, bit for bit."""

    def __init__(self, project: Project, seed: int = 0) -> None:
        self.project = project
        self.rules = Rules(project.physics, project.problem.init, np.random.default_rng([seed, 1]))
        self._steps, self._owed = 0, 0.0
        self.arrange(project.state)

    def arrange(self, state: WorldState) -> None:
        """Put the robot and the objects, which need not be the same ones, at rest as in `state`. All else is kept."""
        robot = state.robot
        spec = build(state, self.project.physics.floor, self.project.touch)
        add_actuators(spec, robot)
        self.model = compiled(spec, state)
        self.data = mujoco.MjData(self.model)
        self._arranged = state
        self.servo = Servo(self.model, self.data, robot, state.q)
        for joint in robot.joints:
            drive = joint.mimic or Mimic(joint.name)
            if drive.joint in self.servo.index:
                value = state.q[robot.variable_index[drive.joint]]
                self.data.joint(f"joint {joint.name}").qpos = drive.multiplier * value + drive.offset
        self.bodies = Bodies(self.model, self.data, state)
        self.bodies.let_go()
        self.rules.apply_locks(self.bodies)
        mujoco.mj_fwdPosition(self.model, self.data)
        self.hands = {arm: SimHand(arm, state, self.bodies, self.servo) for arm in robot.arms}
        self.forces = {arm: np.zeros(3) for arm in robot.arms}
        """Newtons on each hand and its load, along the world's axes, less their weight."""
        self._gait = Gait(robot, robot.base, state.q) if robot.base and robot.base.legs else None

    @property
    def time(self) -> float:
        return self._steps * TIMESTEP

    @property
    def q(self) -> Array:
        q = self._standing()
        if self._gait:
            q[self._gait.columns] += self._gait.bend(self.time, q, self.velocities)
        return q

    def _standing(self) -> Array:
        """The configuration, with the legs at rest."""
        q = self._arranged.q.copy()
        q[self.servo.columns] = self.data.qpos[self.servo.positions]
        return q

    @property
    def velocities(self) -> Array:
        velocities = np.zeros(len(self._arranged.q))
        velocities[self.servo.columns] = self.data.qvel[self.servo.dofs]
        return velocities

    def follow(
        self, trajectory: Trajectory, start: float | None = None, stiffness: Mapping[str, float] | None = None
    ) -> None:
        """Track a trajectory from `start`, by default now. Each arm in `stiffness` yields, at those newtons a metre."""
        self.servo.follow(self.time if start is None else start, trajectory, stiffness or {})

    def stop(self) -> None:
        """Brake, and hold still with the grip kept."""
        self.servo.brake(self.time)
        for hand in self.hands.values():
            hand.stop()

    def advance(self, seconds: float) -> None:
        steps = round((self._owed + seconds) / TIMESTEP)
        self._owed += seconds - steps * TIMESTEP
        for done in range(0, steps, TICK):
            self._tick(min(TICK, steps - done))

    def _tick(self, steps: int) -> None:
        self.servo.drive(self.time, steps * TIMESTEP)
        mujoco.mj_step(self.model, self.data, nstep=steps)
        self._steps += steps
        mujoco.mj_rnePostConstraint(self.model, self.data)
        self.forces = {arm: hand.force() for arm, hand in self.hands.items()}
        mujoco.mj_kinematics(self.model, self.data)
        self.rules.rub(self.bodies)
        self.bodies.let_go()
        for hand in self.hands.values():
            if taken := hand.update(steps * TIMESTEP):
                self.rules.grasped(taken)

    def state(self) -> WorldState:
        """Where everything truly is. A loose object's parent is the hand that holds it, or else what it rests on."""
        joints, poses, before = self.bodies.joints(), self.bodies.poses(), self._arranged
        loose = [name for name, thing in before.scene.items() if not thing.fixed and name not in joints]
        placements = {name: replace(at, joint=joints.get(name)) for name, at in before.placements.items()}
        placements |= {name: Placement(WORLD, poses[name]) for name in loose}
        state = WorldState(before.robot, before.scene, self._standing(), placements)
        holders = {hand.held: arm for arm, hand in self.hands.items()}
        for name in loose:
            state = state.attached(name, holders.get(name) or self._support(state, name))
        return state

    def _support(self, state: WorldState, name: str) -> str:
        was, riders = self._arranged.placements[name], state.riders(name)
        if was.parent in state.scene and was.parent not in riders:
            moved, _ = separation(invert(state.pose(was.parent)) @ state.pose(name), was.parent_tform_object)
            if moved <= UNMOVED and was.joint is None:
                return was.parent
        return next((other for other in state.scene if other not in riders and On().holds(state, (name, other))), WORLD)

    def truth(self, fact: Fact) -> bool:
        """Of any fact that is not derived."""
        spatial = self.project.spatial.get(fact.predicate)
        return spatial.holds(self.state(), fact.args) if spatial else self.rules.holds(fact)

    def true_facts(self) -> frozenset[Fact]:
        others = {fact for fact in self.rules.true_facts() if fact.predicate not in self.project.spatial}
        return self.project.spatial_facts(self.state()) | others

    def set_fact(self, fact: Fact, value: bool) -> None:
        """Of spatial facts, only how far a joint has travelled can be set: the joint moves to one of its ends."""
        spatial = self.project.spatial.get(fact.predicate)
        if spatial is None:
            self.rules.set(fact, value)
            self.rules.apply_locks(self.bodies)
        elif self.truth(fact) != value:
            state, name = self.state(), fact.args[0]
            joint = state.scene[name].joint
            if not isinstance(spatial, Travelled) or joint is None or state.placements[name].joint is None:
                raise ValueError(f"{fact} follows from where things are, and no joint can change it.")
            middle = (max(spatial.at_least, 0) + min(spatial.at_most, 1)) / 2
            options = (state.turned(name, part * joint.limit) for part in (0.0, 1.0, middle))
            self.arrange(next((option for option in options if spatial.holds(option, fact.args) == value), state))
