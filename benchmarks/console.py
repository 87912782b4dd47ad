"""How the console responds under load: `python benchmarks/console.py OUT.json`.

It runs a 1366x768 window under Xvfb with software OpenGL, and writes one flat object of numbers.
"""

import argparse
import contextlib
import gc
import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from planner.model.facts import Action
from planner.model.manual import Jog
from planner.model.pose import translation
from planner.model.request import Ban
from planner.search import Planner
from tasp_app.session.session import Session
from tasp_app.session.values import Activity
from tasp_app.ui.view3d.renderer import thinned
from tests.ui.hands import Operator, spin, virtual_screen

ROOT = Path(__file__).resolve().parents[1]
SAMPLES, ROWS = 20_000, 10_000
PAPER_TASKS = ("bimanual-spread", "spot-erase")
FIRST_WINDOW = """
from PySide6.QtWidgets import QApplication
from tasp_app.session.session import Session
from tasp_app.ui.application import launch, user_settings
application = QApplication([])
window = launch(Session(), user_settings(), "bimanual-spread")
application.processEvents()
print(flush=True)
window.workspace.stage.viewport.drawn.connect(application.quit)
application.exec()
print(flush=True)
window.leave()
"""


def first_window() -> dict[str, float]:
    """From starting the interpreter to a painted window, and to the robot being drawn in it."""
    started, times = time.perf_counter(), {}
    with subprocess.Popen([sys.executable, "-c", FIRST_WINDOW], stdout=subprocess.PIPE, cwd=ROOT) as process:
        for name in ("first_window_seconds", "first_scene_seconds"):
            assert process.stdout.readline(), "the window did not open"
            times[name] = time.perf_counter() - started
    return times


def search_in_vain(session) -> None:
    """Starts a real search that will not end: every start of the one step that gives the goal is banned."""
    session.configure(time_limit=3600)
    session.ban(Ban(Action("erase", ("board", "eraser")), (0, 0, 0), 100))
    session.plan()
    for _ in range(4):
        session.wait(lambda view: view.search is not None)
        session.more_effort()


def live_search(operator, seconds: float) -> dict[str, float]:
    """Frames and event gaps while a search runs, with its samples drawn, its rows open and the camera turning."""
    viewport, rows = operator.viewport, operator.panels.search.rows
    search_in_vain(operator.session)
    operator.until(lambda: len(viewport.picture.points) >= SAMPLES and operator.view.search.effort > 64)
    opened = 0
    for item in rows.attempts:
        if opened < ROWS:
            for each in (item, item.parent(), item.parent().parent()):
                each.setExpanded(True)
            opened += 1 + item.childCount()
    spin(500)
    frames, ticks = [], []

    def tick():
        ticks.append(time.perf_counter())
        viewport.look(replace(viewport.camera, azimuth=ticks[-1] / 2))

    viewport.drawn.connect(lambda: frames.append(1))
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    spin(round(1000 * seconds))
    timer.stop()
    assert operator.view.planning, "the search ended too soon"
    return {
        "frames_per_second": len(frames) / (ticks[-1] - ticks[0]),
        "event_gap_p99_ms": 1000 * np.percentile(np.diff(ticks), 99),
        "samples_drawn": len(thinned(viewport.picture.points)),
        "samples_searched": operator.view.search.samples,
        "tree_rows": opened,
    }


def stop_latency(operator, count: int) -> dict[str, float]:
    """From Esc being posted by another thread, at any moment, to the driver's stop call.

    A session does not plan while its robot moves, so a second one in this process keeps a planner busy.
    """
    busy, view, driver = Session(record=False), operator.view, operator.session.driver
    busy.open("spot-erase")
    search_in_vain(busy)
    posted, stopped, delays, stop = [], [], [], driver.stop
    driver.stop = lambda: (stopped.append(time.perf_counter()), stop())[1]

    def press():
        posted.append(time.perf_counter())
        key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Escape, Qt.KeyboardModifier.NoModifier)
        QApplication.postEvent(operator.window, key)

    for i, wait in enumerate(np.random.default_rng(0).uniform(0.1, 0.3, count)):
        operator.session.manual(Jog("left_A1", 0.8 if i % 2 else -0.8))
        operator.click(operator.card.approve)
        operator.until(lambda: view.activity is Activity.MOVING)
        threading.Timer(wait, press).start()
        operator.until(lambda: view.activity is Activity.STOPPED)
        delays.append(next(moment for moment in stopped if moment > posted[-1]) - posted[-1])
        operator.click(operator.card.reset)
        operator.until(lambda: view.activity is not Activity.STOPPED)
    busy.close()
    return {"stop_p99_ms": 1000 * np.percentile(delays, 99), "stop_median_ms": 1000 * np.median(delays)}


def replans(operator, count: int) -> list[float]:
    """Seconds from each move of an object to the window having the new plan."""
    view, delays = operator.view, []
    operator.plan()
    name = next(name for name, thing in view.project.scene.items() if thing.movable and thing.grasps)
    home = view.belief.state.pose(name)
    for x, y in np.random.default_rng(0).uniform(-0.02, 0.02, (count, 2)):
        old, started = view.steps, time.perf_counter()
        operator.session.move_object(name, translation((x, y, 0)) @ home)
        operator.until(lambda old=old: view.steps is not old and not view.planning and view.steps)
        delays.append(time.perf_counter() - started)
        operator.until(lambda: view.offer)
    return delays


def watching(operator, name: str, count: int) -> dict[str, float]:
    """The same searches from nothing, in the planner's process with the window watching, and here with no listener."""
    project, watched, headless = operator.view.project, [], []
    planner, belief = Planner(project), operator.view.belief
    planner.plan(belief.request())
    for seed in range(1, count + 1):
        operator.session.configure(seed=seed)
        operator.settle()
        watched.append(operator.plan().seconds)
        operator.picture()
        headless.append(planner.plan(replace(belief.request(), seed=seed)).seconds)
    return {f"watched_over_headless_{name.replace('-', '_')}": np.median(watched) / np.median(headless)}


def megabytes() -> float:
    """Resident, of this process and its children."""
    gc.collect()
    command = ["ps", "-o", "rss=", "-p", str(os.getpid()), "--ppid", str(os.getpid())]
    return sum(map(int, subprocess.check_output(command).split())) / 1024


def measure(folder: Path, quick: bool) -> dict[str, float]:
    def sit(project, **options):
        return contextlib.closing(Operator(folder, project, **options).opened())

    results, medians = {}, []
    for name in PAPER_TASKS:
        with sit(name) as operator:
            searches = 100 if name == PAPER_TASKS[0] else 15  # A short search is noisy.
            results |= watching(operator, name, 3 if quick else searches)
            medians.append(1000 * np.median(replans(operator, 3 if quick else 20)))
            if name == PAPER_TASKS[0]:
                results["memory_before_replans_mb"] = megabytes()
                for when in ("half_way", "after_replans"):
                    replans(operator, 3 if quick else 1200)
                    results[f"memory_{when}_mb"] = megabytes()
    results["edit_to_plan_median_ms"] = max(medians)
    with sit("spot-erase") as operator:
        results |= live_search(operator, 2 if quick else 6)
    with sit("bimanual-spread", realtime=True) as operator:
        results |= stop_latency(operator, 4 if quick else 100)
    return results | first_window()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--quick", action="store_true", help="a few repeats, to see that it runs")
    arguments = parser.parse_args()
    with virtual_screen() as folder:
        results = {name: round(float(value), 2) for name, value in measure(folder, arguments.quick).items()}
    arguments.out.write_text(json.dumps(results, indent=2) + "\n")
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
