"""Compiling the kernels ahead of need."""

from pathlib import Path

import numpy as np

from planner.compiled import cache_folder
from planner.model.pose import IDENTITY, translation
from planner.model.robot import Arm, Base, Joint, JointKind, Link, Robot
from planner.model.scene import SceneObject
from planner.model.shapes import Geom, Sphere
from planner.model.state import Placement, WorldState
from planner.motion.workspace import Workspace


def _marker() -> Path:
    return cache_folder(Path(__file__).parent / "kernels") / "complete"


def is_compiled() -> bool:
    """Whether `warm_up` will be quick, because the kernels are in the cache."""
    return _marker().exists()


def warm_up() -> None:
    """Compile every motion kernel, or load it from the cache, by asking each about a tiny robot."""
    ball, names = (Geom(Sphere(0.1)),), ("x", "y", "yaw")
    robot = Robot(
        "cart",
        (Link("floor"), Link("x"), Link("y"), Link("cart", ball)),
        (
            Joint("x", JointKind.PRISMATIC, "floor", "x", IDENTITY, (1, 0, 0), -2, 2),
            Joint("y", JointKind.PRISMATIC, "x", "y", IDENTITY, (0, 1, 0), -2, 2),
            Joint("yaw", JointKind.CONTINUOUS, "y", "cart", IDENTITY),
        ),
        frozenset(),
        {"arm": Arm("arm", names, "cart", (0, 0, 0))},
        Base(names, "cart"),
    )
    scene, q = {"load": SceneObject("load", ball, movable=True)}, np.zeros(3)
    workspace, target = Workspace(robot, scene), translation([[0.1, 0, 0]])
    state = WorldState(robot, scene, q, {"load": Placement("arm", IDENTITY)})
    workspace.ik("arm", target, q, seed=0, restarts=0)
    workspace.follow("arm", target[None], q)
    path = np.array([q, q + 1, q])
    workspace.space(state, names, margin=0).plan(q, path[1], seed=0, budget=1)
    space = workspace.space(state, names[:2], margin=0).keeping([("load", 0.1)])
    space.contacts(path)
    space.clearance(path)
    space.levelled(q)
    space.plan(q, path[1], seed=0, budget=1)
    space.timed(space.shortened(path, 0))
    _marker().touch()
