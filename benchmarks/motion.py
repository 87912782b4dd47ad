"""Plan, shorten and certify every problem in a folder.

    python benchmarks/motion.py FOLDER OUT.json

FOLDER holds robot.urdf, robot.srdf and problems.json. A problem's time runs from its scene, as read from the file, to
its certified path: packing the obstacles, laying out the space, planning and shortening. Each is solved once.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from planner.formats.urdf import read_robot
from planner.model.pose import pose
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Sphere
from planner.model.state import Placement, WorldState
from planner.motion import Workspace, warm_up

BUDGET = 2_000_000
ROUND_SHAPES = {"capsule": Capsule, "cylinder": Cylinder, "sphere": Sphere}


def shape_of(obstacle):
    if "box" in obstacle:
        return Box(tuple(obstacle["box"]))
    (kind,) = obstacle.keys() & ROUND_SHAPES.keys()
    return ROUND_SHAPES[kind](**obstacle[kind])


def read_problem(robot, joints, problem):
    """The world at the start, and the goal."""
    start, goal = np.zeros((2, len(robot.variables)))
    start[robot.indices(joints)], goal[robot.indices(joints)] = problem["start"], problem["goal"]
    obstacles = {f"obstacle {i}": obstacle for i, obstacle in enumerate(problem["obstacles"])}
    scene = {name: SceneObject(name, (Geom(shape_of(o)),)) for name, o in obstacles.items()}
    placements = {name: Placement(WORLD, pose(o["xyz"], o["rpy"])) for name, o in obstacles.items()}
    return WorldState(robot, scene, start, placements), goal


def solve(state, joints, goal):
    space = Workspace(state.robot, state.scene).space(state, joints, margin=0.0)
    return space.plan(state.q, goal, seed=0, budget=BUDGET)


def main(folder, out):
    data, srdf = json.loads((folder / "problems.json").read_text()), folder / "robot.srdf"
    robot, joints = read_robot(folder / "robot.urdf", srdf if srdf.exists() else None), tuple(data["joints"])
    problems = [(problem["name"], *read_problem(robot, joints, problem)) for problem in data["problems"]]
    warm_up()
    Workspace(robot, {}).space(WorldState(robot, {}, np.zeros(len(robot.variables)), {}), joints, margin=0.0)
    solved = []
    for name, state, goal in problems:
        began = time.perf_counter()
        path = solve(state, joints, goal)
        solved.append((name, time.perf_counter() - began, path))
    columns = robot.indices(joints)
    results = [{"name": n, "seconds": s, "path": None if p is None else p[:, columns].tolist()} for n, s, p in solved]
    out.write_text(json.dumps(results))
    median, slow = np.percentile([seconds * 1e6 for _, seconds, _ in solved], [50, 95])
    count = sum(path is not None for _, _, path in solved)
    print(f"{count}/{len(solved)} solved, median {median:.0f} us, 95th percentile {slow:.0f} us")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
