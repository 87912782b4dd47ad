"""Trials made up for the tests that need no simulator, and what else the tests share."""

from dataclasses import replace
from pathlib import Path

from tasp_app import Outcome, Phase, Summary, Trial
from tasp_app.session.trials.values import Ending, Setup, Try

FLAKY = {"jitter": 0.02, "faults": ["flaky=0.4"]}


def success(seed, **more):
    return Trial(seed, Ending.GOAL_REACHED, goal_holds=True, **more)


def mixed(project="wipe", skill="wipe", note=""):
    """Two unaided successes, an aided one, a false one, and a halt after which the goal happened to hold."""
    good, failed = (Try(skill, ("a",), Phase.POLICY, outcome) for outcome in (Outcome.SUCCEEDED, Outcome.FAILED))
    rows = (
        success(0, steps=(good,), planning_seconds=5.0),
        success(1, steps=(failed, good), replans=1, moving_seconds=10.0),
        success(2, interventions=3, note=note, waiting_seconds=20.0),
        Trial(3, Ending.GOAL_REACHED),
        Trial(4, Ending.HALTED, note, True, 1, steps=(failed, replace(failed, phase=Phase.HEAD))),
    )
    return Summary(Setup(project), rows, 5, Path("store"))


def untimed(summary):
    """What the seeds fix."""
    return [(row.seed, row.status, row.goal_holds, row.replans, row.steps) for row in summary.rows]


def children(pid):
    return [int(child) for listing in Path(f"/proc/{pid}/task").glob("*/children") for child in _words(listing)]


def trial_workers(pid):
    """The processes under this one that run trials."""
    return [it for it in children(pid) if "trials.worker" in " ".join(_words(Path(f"/proc/{it}/cmdline")))]


def _words(file):
    try:
        return file.read_text().split()
    except OSError:
        return []
