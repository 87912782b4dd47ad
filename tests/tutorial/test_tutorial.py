"""The tutorial, word for word."""

import json
import re

import pytest

from tests.tutorial.page import ROOT, follow, shell


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    follow(ROOT / "docs" / "tutorial.md", folder)
    return folder


def test_the_task_reaches_its_goal_in_the_simulators_true_world_with_the_cabinet_moved(folder):
    file = folder / "lab" / "project.yaml"
    file.write_text(file.read_text().replace("xyz: [0.62, -0.15, 0]", "xyz: [0.55, -0.3, 0]\n    rpy: [0, 0, -0.5]"))
    assert "rpy: [0, 0, -0.5]" in file.read_text()
    report = json.loads(shell("tasp run lab --approve all --seed 3 --json", folder).stdout)
    assert (report["status"], report["goal_holds_in_sim"]) == ("goal_reached", True), report
    assert [step["skill"] for step in report["steps"]] == ["open-drawer", "pick", "lower"]


def test_the_product_knows_nothing_of_the_tutorial():
    for package in ("planner", "drivers", "tasp_app", "resources"):
        for file in (ROOT / package).rglob("*.*"):
            if file.suffix in (".py", ".yaml", ".urdf"):
                assert not re.search(r"lab6|bowl\.stl|part-to-bowl", file.read_text()), file
