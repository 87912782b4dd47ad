"""Runs every benchmark: `python benchmarks/everything.py OUT_FOLDER [--data FOLDER]`.

The data folder has `motion/panda`, `tabletop` and `pddl`; without it, only the bundled projects are timed. Those three
run on one core, each straight after its peer. pymimir is timed if it can be imported. The variables VAMP and PDDLSTREAM
may each name a command that takes `FOLDER OUT.json`, and writes results as the benchmark beside it does.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
AVX2_ONLY = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
PARTS = ("motion", "tabletop", "symbolic", "tasks", "console", "scaling", "chance")


def run(command: list[str | Path], *, one_core: bool = False, **variables: str) -> None:
    core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if one_core else []
    print("$", *command, flush=True)
    subprocess.run([*core, *command], check=True, env={**os.environ, **variables})


def ours(name: str, *arguments: str | Path) -> list[str | Path]:
    return [sys.executable, HERE / f"{name}.py", *arguments]


def by_family(file: Path, answer: str, family_of) -> dict[str, list[float]]:
    """Seconds, infinite for what was not solved."""
    families = defaultdict(list)
    for result in json.loads(file.read_text()):
        families[family_of(result["name"])].append(result["seconds"] if result[answer] else np.inf)
    return families


def beside_peer(name: str, peer: str, folder: Path, out: Path, answer: str, family_of) -> None:
    theirs, mine = out / f"{peer.lower()}.json", out / f"{name}.json"
    if command := os.environ.get(peer):
        run([*shlex.split(command), folder, theirs], one_core=True)
    run(ours(name, folder, mine), one_core=True)
    if not command:
        print(f"{peer} is not set, so there is no peer to compare with")
        return
    our_times = by_family(mine, answer, family_of)
    for family, seconds in by_family(theirs, answer, family_of).items():
        (median, slow), (our_median, our_slow) = (
            np.percentile(times, [50, 95], method="nearest") for times in (seconds, our_times[family])
        )
        print(
            f"{family}: {peer} solved {np.isfinite(seconds).sum()}/{len(seconds)}, median {median * 1e3:.4g} ms,"
            f" 95th percentile {slow * 1e3:.4g} ms; ratios {median / our_median:.1f} and {slow / our_slow:.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", choices=PARTS, action="append")
    args = parser.parse_args()
    out, data, parts = args.out, args.data, args.only or PARTS
    out.mkdir(parents=True, exist_ok=True)
    if data and "motion" in parts:
        beside_peer("motion", "VAMP", data / "motion/panda", out, "path", lambda _: "Panda")
        run(ours("motion", data / "motion/panda", out / "motion-avx2.json"), one_core=True, **AVX2_ONLY)
    if data and "tabletop" in parts:
        beside_peer("tabletop", "PDDLSTREAM", data / "tabletop", out, "moves", lambda name: name.split("_")[0])
    if data and "symbolic" in parts:
        run(ours("symbolic", data / "pddl", out / "symbolic.json"), one_core=True)
    arguments = {
        "tasks": [out / "tasks.json"],
        "console": [out / "console.json"],
        "scaling": [out / "scaling.json", "--plot", out / "scaling.svg"],
        "chance": ["--runs", "0", "--plot", out / "coverage.svg"],
    }
    for name in arguments:
        if name in parts:
            run(ours(name, *arguments[name]))


if __name__ == "__main__":
    main()
