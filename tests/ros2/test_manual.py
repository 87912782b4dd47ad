"""The manual's commands for this driver, typed as shown, on the stand-in."""

from planner.formats.project import copy_project
from tasp_app import read_demonstrations
from tests.ros2.bench import PATIENT, example
from tests.tutorial.page import for_driver, shell


def test_the_manuals_commands_plan_and_record_without_moving_anything(start, tmp_path):
    cell = start(example())
    for name in ("my-cell", "lab"):
        copy_project("bimanual-spread", tmp_path / name)
    run, record = for_driver("ros2", {"namespace": cell.namespace, **PATIENT})

    done = shell(run, tmp_path, typed="n\n")
    assert done.returncode == 1 and "at 10% speed" in done.stderr and "was not approved" in done.stdout, done.stderr
    done = shell(record, tmp_path, typed="\n\n")
    assert done.returncode == 0 and len(read_demonstrations(tmp_path / "shown.mcap")) == 1, done.stderr
    assert cell.count("accepted") == 0
