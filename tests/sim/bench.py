"""Small worlds for the simulator's tests, and a way to move their robots."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from planner.formats.pddl import parse_domain, parse_problem
from planner.formats.urdf import read_robot
from planner.model.physics import Physics
from planner.model.pose import interpolate, pose, translation
from planner.model.project import Project
from planner.model.robot import Arm, Gripper
from planner.model.scene import WORLD, SceneObject, Surface
from planner.model.shapes import Box, Geom
from planner.model.spatial import Holding, On, Travelled
from planner.model.state import Placement, WorldState
from planner.model.trajectory import Trajectory
from planner.motion.kinematics import servo

ROBOTS = Path(__file__).parents[2] / "resources" / "robots"
JOINTS = tuple(f"A{i}" for i in range(1, 8))
HOME = (0, 0.4, 0, -1.5, 0, np.pi - 1.9, 0)
DOMAIN = parse_domain("""
(define (domain bench)
  (:predicates (holding ?x) (on ?x ?y) (open ?x) (unlocked ?x) (clean ?x) (wet ?x) (delicate ?x) (crushed ?x))
  (:action work :parameters (?x) :effect (clean ?x)))""")


@cache
def iiwa(gripper=True):
    arm = Arm("arm", JOINTS, "tool", HOME, Gripper("finger", 0.0425, 0, 0.085) if gripper else None)
    return replace(read_robot(ROBOTS / "iiwa7.urdf"), arms={"arm": arm})


def block(name, size=(0.04, 0.04, 0.04), **settings):
    return SceneObject(name, (Geom(Box(size)),), **{"movable": True, **settings})


def at(x, y, z, parent=WORLD, joint=None):
    return Placement(parent, translation((x, y, z)), joint)


def bench(*things, init="", physics=None, gripper=True):
    """An iiwa on a table whose top is at z = 0. Each of `things` is an object and its placement."""
    top = Geom(Box((2, 2, 0.04)), translation((0, 0, -0.02)))
    things = ((SceneObject("table", (top,), surface=Surface(np.eye(4), (2, 2))), at(0, 0, 0)), *things)
    scene, placements = {t.name: t for t, _ in things}, {t.name: placement for t, placement in things}
    text = f"(define (problem p) (:domain bench) (:objects {' '.join(scene)}) (:init {init}) (:goal (clean table)))"
    state = WorldState(iiwa(gripper), scene, np.array([*HOME, 0.0425]), placements)
    spatial = {"holding": Holding(), "on": On(), "open": Travelled(at_least=0.9)}
    physics = replace(physics or Physics(), floor=-0.7)
    return Project("bench", Path(), DOMAIN, parse_problem(text, DOMAIN), state, {}, spatial, physics=physics)


def down(x, y, z, yaw=0.0):
    """A tool pose that points at the table."""
    return pose((x, y, z), (0, np.pi, yaw))


def line(robot, q, world_tform_tool, seconds, arm="arm"):
    """The tool goes straight, from rest to rest."""
    times = np.linspace(0, seconds, round(seconds / 0.02) + 1)
    part, positions = times / seconds, [q]
    for waypoint in interpolate(robot.tool_pose(arm, q), world_tform_tool, part**2 * (3 - 2 * part))[1:]:
        positions.append(servo(robot, arm, positions[-1], waypoint))
    velocities = np.gradient(positions, times, axis=0)
    velocities[[0, -1]] = 0
    return Trajectory(robot.arms[arm].joints, times, np.array(positions), velocities)


def move(world, world_tform_tool, seconds=1.0, stiffness=None, arm="arm"):
    q = world.q
    q[world.servo.columns] = world.servo.target
    path = line(world.project.robot, q, world_tform_tool, seconds, arm)
    world.follow(path, stiffness={arm: stiffness} if stiffness else {})
    world.advance(seconds + 0.4)


def grip(world, close, arm="arm"):
    """Gives what the hand then holds."""
    world.hands[arm].grip(close)
    for _ in range(100):
        world.advance(0.04)
        if not world.hands[arm].busy:
            return world.hands[arm].held
    raise AssertionError("the fingers never came to rest")


def take(world, x, y, z):
    move(world, down(x, y, z + 0.1))
    move(world, down(x, y, z))
    return grip(world, True)
