"""Each feature at its usual size and far past it, through each interface: `python benchmarks/scaling.py OUT.json`.

`load` and `plan` are the Python API's. `cli_plan` and `cli_run` are whole processes. `window` is from opening the
project in a window that is already up, under Xvfb, to its plan being shown. All are seconds.
"""

import argparse
import contextlib
import json
import math
import subprocess
import sys
import time
from pathlib import Path

import large

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tasp_app import Replay, load, plan, run
from tasp_app.session.trials import svg
from tests.ui.hands import Operator, virtual_screen

SIZES = {
    "objects": (large.many_objects, (16, 50, 150, 500)),
    "steps": (large.long_plan, (6, 20, 50)),
    "triangles": (large.big_mesh, (10_000, 100_000, 999_000)),
    "map metres": (large.big_map, (10, 25, 50)),
}
CURVES = {
    "plan": ("plan(), in Python", svg.BLUE),
    "load": ("load(), in Python", svg.MUTED),
    "cli_plan": ("tasp plan, whole process", svg.INK),
    "window": ("open and plan, in the window", svg.RED),
}
RECORDED_SPEEDS = (1.0, 0.028)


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


def plot(rows) -> str:
    """A panel for each kind of size, with both axes logarithmic."""
    width, height, left, top, decades = 190, 220, 56, 40, range(-2, 3)
    canvas = svg.Canvas(left + len(SIZES) * (width + 40), top + height + 56)

    def y_of(seconds: float) -> float:
        return top + height * (decades[-1] - math.log10(seconds)) / (len(decades) - 1)

    x = left
    for label, colour in CURVES.values():
        canvas.line([(x, 16), (x + 20, 16)], colour, 2)
        canvas.text(x + 26, 16, label)
        x += 50 + 7 * len(label)
    for decade in decades:
        canvas.text(left - 8, y_of(10**decade), f"{10**decade:g} s", "end", svg.MUTED)
    for column, (kind, (_, sizes)) in enumerate(SIZES.items()):
        start = left + column * (width + 40)
        x_of = {size: start + 20 + (width - 40) * math.log(size / sizes[0], sizes[-1] / sizes[0]) for size in sizes}
        for decade in decades:
            canvas.line([(start, y_of(10**decade)), (start + width, y_of(10**decade))], svg.GRID)
        for size, x in x_of.items():
            canvas.text(x, top + height + 16, f"{size:,}", "middle", svg.MUTED)
        canvas.text(start + width / 2, top + height + 38, kind, "middle")
        for key, (_, colour) in CURVES.items():
            shown = [row for row in rows if row["kind"] == kind and row[key]]
            canvas.line([(x_of[row["size"]], y_of(max(row[key], 0.01))) for row in shown], colour, 2)
    return str(canvas)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", choices=[*SIZES, "recorded minutes"], action="append")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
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
    if args.plot:
        args.plot.write_text(plot(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
