"""Makes the manual's pictures by working the real window: `python docs/screenshots.py`.

With a folder, it writes every state there instead, in both themes.
"""

import argparse
import contextlib
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tasp_app.session.replay import Replay
from tasp_app.session.values import Activity
from tasp_app.ui import theme
from tasp_app.ui.selection import Selection
from tests.ui.hands import Operator, spin, virtual_screen

MANUAL = {
    "waiting-light": "console",
    "no-plan-light": "no-plan",
    "sample-dark": "sample",
    "running-dark": "running",
    "failed-light": "recovery",
    "replay-dark": "replay",
}


def states(scratch: Path):
    """Brings a window to each state in turn."""

    def sit(*args, **options):
        return contextlib.closing(Operator(Path(tempfile.mkdtemp(dir=scratch)), *args, **options))

    with sit() as operator:
        operator.until(lambda: all(each.viewport.picture for each in operator.window.start.examples.values()))
        yield "empty", operator

    with sit("bimanual-spread") as operator:
        operator.opened().plan()
        operator.run(until=lambda: operator.next_skill() == "open")
        operator.viewport.frame((), -0.2, 0.34)
        yield "waiting", operator

    with sit("clutter") as operator:
        operator.opened().plan()
        failed = next(attempt for attempt in operator.view.search.attempts if not attempt.succeeded)
        operator.console.select(Selection.of(failed))
        operator.viewport.frame(tuple(name for name, thing in operator.view.project.scene.items() if thing.movable))
        camera = operator.viewport.camera
        operator.viewport.look(
            replace(camera, distance=1.5 * camera.distance, target=camera.target + np.array([0, 0, 0.05]))
        )
        yield "sample", operator

    with sit("spot-erase") as operator:
        view = operator.opened().view
        operator.set_fact("unlocked door", False)
        operator.plan()
        yield "no-plan", operator
        operator.menu("A learned fact", under=operator.panels.search.breaks)
        operator.click(operator.card.fix)
        for _ in range(2):
            operator.until(lambda: operator.settle().view.search.paused)
            operator.click(operator.panels.search.pause)
        operator.until(lambda: operator.settle().view.search.paused)
        yield "planning", operator
        operator.menu("A learned fact", under=operator.panels.search.breaks)
        operator.click(operator.panels.search.pause)
        operator.menu("Faults", "Fail a skill once", "open-drawer", "50%")
        operator.run()
        operator.viewport.frame(("dresser", *view.project.robot.moved_by(view.project.robot.base.joints)), 0.25, 0.45)
        operator.tab(operator.panels.log)
        yield "failed", operator
        operator.click(operator.card.replan)
        operator.run(until=lambda: operator.next_skill() == "close-door")
        operator.tab(operator.panels.search)
        operator.viewport.frame_scene()
        yield "black-box", operator
        operator.run()
        recording = view.recording.path

    with sit(source=Replay(recording)) as operator:
        timeline, replay = operator.window.bar.timeline, operator.console.replay
        erasing = next(moment for moment, text in replay.marks if "(erase" in text and "policy" in text)
        timeline.scrubber.show_fraction((erasing + 9 - replay.start) / (replay.end - replay.start))
        operator.settle().viewport.frame(("board", "door", operator.view.project.robot.base.link), -0.85, 0.35)
        operator.tab(operator.panels.signals)
        yield "replay", operator

    with sit("wipe", realtime=True) as operator:
        view = operator.opened().view
        operator.plan()
        operator.approve()
        operator.tab(operator.panels.signals)
        operator.session.set_speed(0.4)
        operator.settle().click(operator.card.approve)
        operator.until(lambda: view.signals[-1][1].force_target and view.signals[-1][1].progress > 0.3)
        yield "running", operator
        operator.keys("Esc")
        operator.until(lambda: view.activity is Activity.STOPPED)
        operator.tab(operator.panels.link)
        yield "stopped", operator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    with virtual_screen() as scratch:
        for state, operator in states(scratch):
            for each in theme.THEMES.values():
                name = f"{state}-{each.name.lower()}"
                if folder or name in MANUAL:
                    file = folder / name if folder else Path(__file__).parent / "images" / MANUAL[name]
                    file.parent.mkdir(parents=True, exist_ok=True)
                    operator.window.set_theme(each)
                    spin(900)
                    operator.until(lambda operator=operator: operator.viewport.settled or operator.console.moving)
                    operator.window.grab().save(f"{file}.png")


if __name__ == "__main__":
    main()
