"""Table-top pick and place, through the planner and the `clutter` project's domain and skills.

    python benchmarks/tabletop.py FOLDER OUT.json [--seed N] [--only PATTERN]

FOLDER has robot.urdf, robot.srdf and one FAMILY_N.json for each scene. `seconds` covers all that is done for a scene:
building its model, grounding, search, motions, timing and certification. Imports, compiling and the robot are left out.
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from planner.formats.project import load_project
from planner.formats.urdf import read_robot
from planner.model.facts import Fact, Literal
from planner.model.grasps import side_grasps, top_grasps
from planner.model.pddl import Problem, conjunction
from planner.model.plan import Plan, PlanResult
from planner.model.pose import pose, translation
from planner.model.project import Project
from planner.model.request import PlanRequest
from planner.model.robot import Arm, Robot
from planner.model.scene import WORLD, SceneObject, Surface
from planner.model.shapes import Box, Cylinder, Geom
from planner.model.state import Placement, WorldState
from planner.search import Planner

Json = dict[str, Any]


def scene_object(item: Json, kind: str, grasp: Json) -> SceneObject:
    geom = Geom(Box(tuple(item["box"])) if "box" in item else Cylinder(**item["cylinder"]))
    if kind == "movable":
        if grasp["kind"] == "top":
            grasps = top_grasps(geom, None, standoff=grasp["standoff"])
        else:
            grasps = side_grasps(geom, None, height=(grasp["above_centre"],) * 2, standoff=grasp["standoff"])
        return SceneObject(item["name"], (geom,), movable=True, grasps=grasps)
    if kind == "fixed" and item["name"] != "table":
        return SceneObject(item["name"], (geom,))
    surface = Surface(translation((0, 0, item["box"][2] / 2)), tuple(item["box"][:2]))
    return SceneObject(item["name"], (geom,) if kind == "fixed" else (), surface=surface)


def project_for(example: Project, robot: Robot, data: Json) -> Project:
    items = [(item, kind) for kind in ("fixed", "regions", "movable") for item in data[kind]]
    scene = {item["name"]: scene_object(item, kind, data["grasp"]) for item, kind in items}
    placements = {item["name"]: Placement(WORLD, pose(item["xyz"], item["rpy"])) for item, _ in items}
    q = np.zeros(len(robot.variables))
    q[robot.indices(data["robot"]["joints"])] = data["robot"]["start"]
    objects = {name: ("item" if it.movable else "support",) for name, it in scene.items() if it.movable or it.surface}
    goal = [Fact("on", pair) for pair in data["goal"].get("on", {}).items()]
    goal += [Fact("holding", (data["goal"]["holding"],))] if "holding" in data["goal"] else []
    straight = data["grasp"]["approach"]
    return replace(
        example,
        problem=Problem("tabletop", objects, frozenset(), conjunction(map(Literal, goal))),
        state=WorldState(robot, scene, q, placements),
        skills={name: replace(it, approach=straight, retreat=straight, lift=0) for name, it in example.skills.items()},
        margin=0.0,
    )


def solve(example: Project, robot: Robot, data: Json, seed: int) -> PlanResult:
    project = project_for(example, robot, data)
    request = PlanRequest(project.state, project.spatial_facts(project.state), seed=seed, time_limit=60)
    return Planner(project).plan(request)


def moves_of(plan: Plan, robot: Robot, joints: list[str]) -> list[Json]:
    moves: list[Json] = []
    for motion in (motion for step in plan.steps for motion in step.motions() if motion.grip is None):
        holding = motion.start.held_by("arm")
        if not moves or moves[-1]["holding"] != holding:
            moves.append({"holding": holding, "path": []})
        moves[-1]["path"] += motion.trajectory.positions[:, robot.indices(joints)].tolist()
    return moves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="*_*", help="a pattern for the scenes' names")
    args = parser.parse_args()
    scenes = {file.stem: json.loads(file.read_text()) for file in sorted(args.folder.glob(f"{args.only}.json"))}
    example, first = load_project("clutter"), next(iter(scenes.values()))
    joints = first["robot"]["joints"]
    arm = Arm("arm", tuple(joints), first["robot"]["tool"], tuple(first["robot"]["start"]))
    robot = replace(read_robot(args.folder / "robot.urdf", args.folder / "robot.srdf"), arms={"arm": arm})
    for data in {name.split("_")[0]: data for name, data in scenes.items()}.values():
        solve(example, robot, data, args.seed + 1)  # Loads the kernels and packs the robot; nothing else is kept.
    results, families = [], defaultdict(list)
    for name, data in scenes.items():
        started = time.perf_counter()
        result = solve(example, robot, data, args.seed)
        seconds = time.perf_counter() - started
        results.append(
            {"name": name, "seconds": seconds, "moves": result.plan and moves_of(result.plan, robot, joints)}
        )
        families[name.split("_")[0]].append((seconds, len(result.plan.steps)) if result.plan else (np.inf, 0))
        if result.plan is None:
            print(f"{name}: {result.explanation}")
    args.out.write_text(json.dumps(results))
    for family, rows in families.items():
        seconds, steps = zip(*rows, strict=True)
        times = f"median {statistics.median(seconds) * 1e3:.1f} ms, slowest {max(seconds) * 1e3:.1f} ms"
        print(f"{family}: {np.isfinite(seconds).sum()}/{len(rows)} solved, {times}, {statistics.median(steps):g} steps")


if __name__ == "__main__":
    main()
