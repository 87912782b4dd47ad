"""The two paper tasks: `python benchmarks/tasks.py OUT.json`.

Planning over jittered seeds, replanning against planning from nothing,
the whole `tasp plan` process, and the first compile.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from planner.model.plan import Plan
from planner.model.pose import translation
from planner.model.state import Placement
from planner.search import Planner
from tasp_app import Project, believe, load, plan

TASKS = {"bimanual-spread": "bread", "spot-erase": "eraser"}
"""Each with the object that an edit shifts."""


def median_ms(seconds) -> float:
    return 1000 * float(np.median(seconds))


def planning(project: Project, seeds: int) -> dict[str, float]:
    results = [plan(project, believe(project, jitter=0.03, seed=seed), seed=seed) for seed in range(seeds)]
    seconds = [result.seconds if result.plan else np.inf for result in results]
    solved = sum(result.plan is not None for result in results)
    return {"solved": solved, "median_ms": median_ms(seconds), "p95_ms": 1000 * float(np.percentile(seconds, 95))}


def replanning(project: Project, shifted: str, seeds: int) -> dict[str, float]:
    """Each ratio is of the time to plan the same request from nothing, to the time with the old plan to hand."""
    times: dict[str, list[tuple[float, float]]] = {"edit": [], "failure": []}
    for seed in range(seeds):
        planner = Planner(project)
        request = replace(believe(project, jitter=0.03, seed=seed).request(), seed=seed)
        steps = planner.plan(request).plan.steps
        was = request.state.placements[shifted]
        moved = Placement(was.parent, translation((0.01, 0.01, 0)) @ was.parent_tform_object)
        edited = replace(request, state=request.state.placed(shifted, moved), keep=Plan(steps))
        # A skill did nothing, and left the robot where its head had put it.
        index = [i for i, step in enumerate(steps) if step.arm][seed % 4]
        state, true = steps[index].policy[0].start, request.true
        true = true.union(fact for step in steps[:index] for fact, value in step.effects if value)
        true = {fact for fact in true if fact.predicate not in project.spatial} | project.spatial_facts(state)
        failed = replace(request, state=state, true=frozenset(true), keep=Plan(steps[index:]))
        for kind, again in (("edit", edited), ("failure", failed)):
            results = Planner(project).plan(replace(again, keep=None)), planner.plan(again)
            times[kind].append(tuple(result.seconds if result.plan else np.nan for result in results))
    return {
        name: value
        for kind, pairs in times.items()
        for fresh, kept in [np.median(pairs, 0)]
        for name, value in ((f"replan_{kind}_ms", 1000 * kept), (f"replan_{kind}_speedup", fresh / kept))
    }


def whole_process(name: str, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "tasp_app", "plan", name]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"tasp plan {name} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--no-compile", action="store_true", help="do not time the first compile")
    args, results = parser.parse_args(), {}
    for name in TASKS:  # First, since a child's peak memory counts what its parent had.
        seconds, megabytes = np.median([whole_process(name) for _ in range(5)], 0)
        results[name] = {"process_seconds": seconds, "process_mb": megabytes}
    for name, shifted in TASKS.items():
        project = load(name)
        plan(project)
        results[name] |= planning(project, args.seeds) | replanning(project, shifted, min(args.seeds, 20))
    if not args.no_compile:
        with tempfile.TemporaryDirectory() as cache:
            seconds, _ = whole_process("spot-erase", {**os.environ, "XDG_CACHE_HOME": cache})
        results["first compile"] = {"process_seconds": seconds}
    text = json.dumps({name: {k: round(v, 2) for k, v in row.items()} for name, row in results.items()}, indent=2)
    args.out.write_text(text + "\n")
    print(text)


if __name__ == "__main__":
    main()
