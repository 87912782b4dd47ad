"""Times the symbolic search on PDDL problems, beside pymimir's lazy greedy search with h_FF if that is installed.

    python benchmarks/symbolic.py FOLDER OUT.json

FOLDER has one folder for each domain, with domain.pddl and the problems. Each planner grounds a problem once, and a
time is the median of several searches after a first one. `seconds` is `Task.search` as users get it, which goes on
to look for a shorter plan; `first_plan` is the same search without that.
"""

import argparse
import importlib.util
import json
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from planner.formats.pddl import read_domain, read_problem
from planner.symbolic import Status, ground

PEER_SECONDS = 60


def timed(search: Callable[[], Any], repeats: int) -> tuple[Any, float]:
    result, times = search(), []
    while len(times) < repeats and sum(times) < 2:
        start = time.perf_counter()
        search()
        times.append(time.perf_counter() - start)
    return result, statistics.median(times)


def run_ours(domain_file: Path, problem_file: Path, repeats: int) -> dict[str, Any]:
    domain = read_domain(domain_file)
    problem = read_problem(problem_file, domain)
    start = time.perf_counter()
    task = ground(domain, problem)
    grounding = time.perf_counter() - start

    def measure(**options: int) -> dict[str, Any]:
        result, seconds = timed(lambda: task.search(problem.init, **options), repeats)
        solved = result.status is Status.SOLVED and task.logic.first_flaw(result.actions, problem.init) is None
        return {
            "solved": solved,
            "seconds": seconds,
            "length": len(result.actions),
            "cost": result.cost,
            "expansions": result.expansions,
            "plan": [str(action) for action in result.actions],
        }

    return {
        **measure(),
        "first_plan": measure(polish=0),
        "ground_seconds": grounding,
        "ground_actions": len(task.actions),
    }


def search_with_pymimir(domain_file: Path, problem_file: Path, repeats: int, pipe: Connection) -> None:
    """Uses its native interface, since the plain one calls back into Python for every state."""
    from pymimir.advanced import formalism, search

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Its grounder prints every fact.

    try:
        options = formalism.ParserOptions()
        problem = formalism.Parser(str(domain_file), options).parse_problem(str(problem_file), options)
    except (RuntimeError, ValueError) as error:
        pipe.send({"solved": False, "error": str(error).strip()[:200]})
        return
    context = search.SearchContext.create(problem, search.SearchContextOptions(search.GroundedOptions()))
    heuristic = search.FFHeuristic.create(search.LiftedGrounder(problem))

    def solve() -> Any:
        settings = search.GBFSLazyOptions()
        settings.event_handler = handler = search.DefaultGBFSLazyEventHandler(problem, True)
        return search.find_solution_gbfs_lazy(context, heuristic, settings), handler

    (result, handler), seconds = timed(solve, repeats)
    row = {"solved": result.plan is not None, "seconds": seconds}
    if result.plan is not None:
        row |= {"length": len(result.plan.get_actions()), "expansions": handler.get_statistics().get_num_expanded()}
    pipe.send(row)


def run_peer(domain_file: Path, problem_file: Path, repeats: int) -> dict[str, Any]:
    """In a process of its own, which may crash or run out of time."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=search_with_pymimir, args=(domain_file, problem_file, repeats, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(PEER_SECONDS) else {"solved": False, "error": "out of time"}
    except EOFError:
        return {"solved": False, "error": "crashed"}
    finally:
        process.kill()
        process.join()


def describe(run: dict[str, Any]) -> str:
    if not run["solved"]:
        return f"{'no plan':>36}"
    return f"{1e3 * run['seconds']:9.3f} ms {run['length']:4} steps {run['expansions']:7} exp."


def compare(label: str, pairs: list[tuple[dict[str, Any], dict[str, Any]]]) -> None:
    if pairs := [(ours, peer) for ours, peer in pairs if ours["solved"] and peer["solved"]]:
        speed = statistics.geometric_mean(peer["seconds"] / ours["seconds"] for ours, peer in pairs)
        our_length, peer_length = (statistics.mean(run["length"] for run in runs) for runs in zip(*pairs, strict=True))
        print(
            f"{label}, on the {len(pairs)} that both solve: {speed:.2f}x pymimir's speed by geometric mean; "
            f"{our_length:.1f} steps on average, to its {peer_length:.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--repeats", type=int, default=9)
    args = parser.parse_args()
    files = sorted(file for file in args.folder.rglob("*.pddl") if file.name != "domain.pddl")
    if not files:
        parser.error(f"no problems under {args.folder}")
    has_peer = importlib.util.find_spec("pymimir") is not None
    rows = []
    for file in files:
        row = {"name": f"{file.parent.name}/{file.stem}", **run_ours(file.with_name("domain.pddl"), file, args.repeats)}
        if has_peer:
            row["pymimir"] = run_peer(file.with_name("domain.pddl"), file, args.repeats)
        print(f"{row['name']:34.34}{describe(row)}", f"| pymimir {describe(row['pymimir'])}" if has_peer else "")
        rows.append(row)
    args.out.write_text(json.dumps(rows, indent=1))
    print(f"solved {sum(row['solved'] for row in rows)} of {len(rows)}")
    if has_peer:
        compare("Search", [(row, row["pymimir"]) for row in rows])
        compare("First plan", [(row["first_plan"], row["pymimir"]) for row in rows])


if __name__ == "__main__":
    main()
