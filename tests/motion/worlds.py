"""Robots and scenes for the motion tests."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

import resources
from planner.formats.urdf import read_robot
from planner.model.pose import IDENTITY, from_rotation_vector, pose, translation
from planner.model.robot import Arm, Base, Gripper, Joint, JointKind, Link, Mimic, Robot
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Sphere
from planner.model.state import Placement, WorldState
from planner.motion import Workspace

ROBOTS = Path(resources.__file__).parent / "robots"
HOME = (0.0, 0.5, 0.0, -1.4, 0.0, 1.2, 0.0)
BASE = ("x", "y", "yaw")
DOWN = pose(rpy=(np.pi, 0, 0))
LIMIT = '<limit lower="-1" upper="1" velocity="1" effort="1"/>'
GANTRY = f"""<robot name="gantry">
  <link name="base"/><link name="beam"/>
  <link name="ball"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
  <joint name="x" type="prismatic"><parent link="base"/><child link="beam"/><axis xyz="1 0 0"/>{LIMIT}</joint>
  <joint name="y" type="prismatic"><parent link="beam"/><child link="ball"/><axis xyz="0 1 0"/>{LIMIT}</joint>
</robot>"""


@cache
def iiwas(*names):
    """An iiwa 7 for each name, 0.8 m apart along y."""
    model = read_robot(ROBOTS / "iiwa7.urdf")
    links, joints, arms = [Link("root")], [], {}
    for i, arm in enumerate(names):
        links += [replace(link, name=f"{arm}_{link.name}") for link in model.links]
        joints.append(Joint(f"{arm}_mount", JointKind.FIXED, "root", f"{arm}_link_0", translation((0, 0.8 * i, 0))))
        for j in model.joints:
            mimic = j.mimic and replace(j.mimic, joint=f"{arm}_{j.mimic.joint}")
            renamed = {key: f"{arm}_{getattr(j, key)}" for key in ("name", "parent", "child")}
            joints.append(replace(j, mimic=mimic, **renamed))
        chain = tuple(f"{arm}_A{k}" for k in range(1, 8))
        arms[arm] = Arm(arm, chain, f"{arm}_tool", HOME, Gripper(f"{arm}_finger", 0.0425, 0.0, 0.085))
    return Robot("iiwas", tuple(links), tuple(joints), None, arms)


def cart(shape):
    return on_base(Robot("cart", (Link("cart", (Geom(shape),)),), ()), 0.0, {})


@cache
def spot():
    chain = tuple(f"arm_{name}" for name in ("sh0", "sh1", "el0", "el1", "wr0", "wr1"))
    arm = Arm("arm", chain, "tool", (0.0, -3.1, 3.0, 0.0, 0.0, 0.0))
    return on_base(read_robot(ROBOTS / "spot.urdf"), 0.55, {"arm": arm})


def on_base(model, height, arms, half_room=5.0):
    body = model.links[0].name
    base = (
        Joint("x", JointKind.PRISMATIC, "root", "on_x", IDENTITY, (1, 0, 0), -half_room, half_room, 1.0),
        Joint("y", JointKind.PRISMATIC, "on_x", "on_y", IDENTITY, (0, 1, 0), -half_room, half_room, 1.0),
        Joint("yaw", JointKind.CONTINUOUS, "on_y", body, translation((0, 0, height))),
    )
    links = (Link("root"), Link("on_x"), Link("on_y"), *model.links)
    return Robot(model.name, links, base + model.joints, None, arms, Base(BASE, body))


def home(robot):
    q = np.array([{"_hy": 0.8, "_kn": -1.5}.get(joint.name[-3:], 0.0) for joint in robot.variables])
    for arm in robot.arms.values():
        q[robot.indices(arm.joints)] = arm.home
    return q


def random_pose(rng, spread):
    return from_rotation_vector(rng.uniform(-spread, spread, 3), rng.normal(size=3))


def random_shape(rng, size):
    a, b, c = rng.uniform(0.1, 1, 3) * size
    return [Box((a, b, c)), Cylinder(a / 2, b), Capsule(a / 4, b), Sphere(a / 2)][rng.integers(4)]


def random_robot(rng, count=6):
    """A branching tree of all kinds of joint and shape, with skew axes and a mimic. Only neighbours are ignored."""
    links, joints = [Link("link0")], []
    for i in range(1, count + 1):
        kind = [JointKind.REVOLUTE, JointKind.REVOLUTE, JointKind.CONTINUOUS, JointKind.PRISMATIC][rng.integers(4)]
        limit = {JointKind.REVOLUTE: 2.5, JointKind.CONTINUOUS: np.inf, JointKind.PRISMATIC: 0.3}[kind]
        axis, step = rng.normal(size=(2, 3))
        origin = from_rotation_vector(0.3 * step / np.linalg.norm(step), rng.normal(size=3))
        parent = f"link{max(i - rng.choice([1, 1, 1, 2]), 0)}"
        mimic = Mimic("joint2", -0.1, 0.05) if i == count - 1 else None
        unit = tuple(axis / np.linalg.norm(axis))
        joints.append(Joint(f"joint{i}", kind, parent, f"link{i}", origin, unit, -limit, limit, mimic=mimic))
        geoms = [Geom(random_shape(rng, 0.15), random_pose(rng, 0.05)) for _ in range(rng.integers(1, 4))]
        links.append(Link(f"link{i}", tuple(geoms)))
    return Robot("random", tuple(links), tuple(joints), frozenset(frozenset((j.parent, j.child)) for j in joints))


def random_configurations(rng, robot, count, joints=None, around=None):
    lower, upper = np.clip([(j.lower, j.upper) for j in robot.variables], -np.pi, np.pi).T
    q = rng.uniform(lower, upper, (count, len(lower)))
    if joints is None:
        return q
    rows = np.tile(around, (count, 1))
    rows[:, robot.indices(joints)] = q[:, robot.indices(joints)]
    return rows


def thing(name, shape, where, parent=WORLD, **traits):
    """`shape` may be geoms, and `where` a position."""
    geoms = tuple(shape) if isinstance(shape, list) else (Geom(shape),)
    return SceneObject(name, geoms, **traits), Placement(parent, where if np.ndim(where) == 2 else translation(where))


def random_things(rng, count, spread=0.7, size=0.3):
    return [
        thing(
            f"thing{i}",
            [Geom(random_shape(rng, size), random_pose(rng, 0.1)) for _ in range(rng.choice([1, 1, 6]))],
            random_pose(rng, spread),
            movable=bool(i % 2),
        )
        for i in range(count)
    ]


def world(robot, things, q=None):
    """A workspace, and a state."""
    scene = {item.name: item for item, _ in things}
    placements = {item.name: placement for item, placement in things}
    return Workspace(robot, scene), WorldState(robot, scene, home(robot) if q is None else q, placements)


def as_mesh(geoms, cuts=0):
    """Boxes as one mesh."""
    import trimesh

    whole = trimesh.util.concatenate([trimesh.creation.box(g.shape.size, g.body_tform_geom) for g in geoms])
    for _ in range(cuts):
        whole = whole.subdivide()
    return Mesh(np.array(whole.vertices), np.array(whole.faces))


def densify(path, step):
    legs = [np.linspace(a, b, int(np.linalg.norm(b - a) / step) + 2) for a, b in pairwise(path)]
    return np.concatenate(legs or [path])
