"""Each feature at its usual size and far past it, through each interface: `python benchmarks/scaling.py OUT.json`.

`load` and `plan` are the Python API's. `cli_plan` and `cli_run` are whole processes. `window` is from opening the
project in a window that is already up, under Xvfb, to its plan being shown. All are seconds.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import large

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tasp_app import Replay, load, plan, run
from tests.ui.hands import Operator, virtual_screen

SIZES = {
    "objects": (large.many_objects, (16, 50, 150, 500)),
    "steps": (large.long_plan, (6, 20, 50)),
    "triangles": (large.big_mesh, (10_000, 100_000, 999_000)),
    "map metres": (large.big_map, (10, 25, 50)),
}
RECORDED_SPEEDS = (1.0, 0.04)


def timed(work):
    started = time.perf_counter()
    return work(), round(time.perf_counter() - started, 3)


def command(*arguments) -> float | None:
    done, seconds = timed(lambda: subprocess.run([sys.executable, "-m", "tasp_app", *arguments], capture_output=True))
    return None if done.returncode else seconds


def measure(folder: Path, operator: Operator) -> dict[str, float | None]:
    project, loading = timed(lambda: load(folder))
    result, planning = timed(lambda: plan(project, time_limit=120))

    def in_window() -> None:
        operator.session.open(str(folder))
        operator.until(lambda: operator.view.project and operator.view.project.folder == folder and operator.view.link)
        operator.session.plan()
        operator.until(lambda: operator.view.offer)

    return {
        "load": loading,
        "plan": planning if result.plan else None,
        "steps": len(result.plan.steps) if result.plan else None,
        "cli_plan": command("plan", str(folder)),
        "cli_run": command("run", str(folder), "--approve", "all"),
        "window": timed(in_window)[1] if result.plan else None,
    }


def recording(file: Path, speed: float) -> dict[str, float | None]:
    """A slowed run makes a long recording."""
    report = run(load("spot-erase"), approve_all=True, speed=speed, record=file)
    replay, opening = timed(lambda: Replay(file))
    return {
        "size": round(report.moving_seconds / 60, 1),
        "megabytes": round(file.stat().st_size / 1e6, 1),
        "load": opening,
        "seek": timed(lambda: replay.seek(replay.end))[1],
        "cli_replay": command("replay", str(file), "--json"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", choices=[*SIZES, "recorded minutes"], action="append")
    args, rows = parser.parse_args(), []

    def note(row) -> None:
        rows.append(row)
        print(json.dumps(row), flush=True)

    with virtual_screen() as scratch, contextlib.closing(Operator(scratch, "wipe").opened()) as operator:
        plan(load("spot-erase"))
        operator.plan()
        for kind, (write, sizes) in SIZES.items():
            for size in sizes if kind in (args.only or SIZES) else ():
                note({"kind": kind, "size": size, **measure(write(scratch / f"{kind}-{size}", size), operator)})
        for speed in RECORDED_SPEEDS if "recorded minutes" in (args.only or ["recorded minutes"]) else ():
            note({"kind": "recorded minutes", **recording(scratch / f"{speed}.mcap", speed)})
    args.out.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
