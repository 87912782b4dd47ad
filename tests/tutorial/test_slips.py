"""The slips that a lab makes on its first afternoon, each with what it must be told."""

import re

import pytest

from planner.formats.check import check_file
from tasp_app import InputError, load, plan, plan_json, propose_skill
from tests.teaching.guiding import pull
from tests.tutorial.page import first_project

URDF = "lab6_description/urdf/lab6.urdf"


def slipped(tmp_path, name, old, new):
    file = (folder := first_project(tmp_path)) / name
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    return folder


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("project.yaml", "open: 0.035, closed: 0", "open: 0, closed: 0.035", r"yaml:9: .*swapped"),
        ("project.yaml", "width: 0.07", "width: 70", r"yaml:9: .*in metres"),
        ("project.yaml", "tool: tcp", "tool: palm", r"yaml:7: .*between the fingertips"),
        (URDF, 'xyz="0 0 0.118"', 'xyz="0 0 0.118" rpy="0 0 1.5708"', r"yaml:7: .*close along the x axis"),
        (URDF, 'xyz="0 0 0.118"', 'xyz="0 0 0.118" rpy="3.1416 0 0"', r"yaml:7: .*z pointing out"),
        ("project.yaml", "[0.06, 0, 0.025]", "[0.06, 0, 0.05]", r"\(on part drawer\) is false.*within 0.01 m"),
        ("project.yaml", "surface: {xyz: [0.095", "# {", r"\(on part drawer\) is false.*no 'surface'"),
        ("domain.pddl", "(:action", "(:action pull :parameters () :effect (empty)) (:action", "tasp teach"),
    ],
)
def test_checking_names_the_slip(tmp_path, name, old, new, message):
    (found,) = check_file(slipped(tmp_path, name, old, new))
    assert re.search(message, str(found)), found


def test_a_syntax_error_in_a_labs_file_is_found_without_running_it(tmp_path):
    folder = slipped(tmp_path, "project.yaml", "lift: 0.05", 'policy: {kind: external, source: "own.py:act"}')
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    assert not check_file(folder, trusted=True) and not (tmp_path / "ran").exists()
    (folder / "own.py").write_text("import os\ndef act(observation, start)\n    pass\n")
    assert re.search(r"own.py:2: is not valid Python", str(check_file(folder)[0]))


def test_a_type_that_is_too_wide_for_a_taught_skill_is_named(tmp_path):
    project = load(slipped(tmp_path, "problem.pddl", "drawer - drawer", "drawer - support"))
    with pytest.raises(InputError, match=r"bowl cannot move as drawer does; give drawer a type of its own"):
        propose_skill(project, "pull", pull(project), "drawer")


def test_a_step_that_nothing_could_clear_is_explained(tmp_path):
    project = load(slipped(tmp_path, "problem.pddl", "(on part bowl)", "(holding part)"))
    report = plan_json(plan(project, time_limit=300))
    assert "hit cabinet" in report["explanation"]
    assert [(it["skill"], it["blockers"]) for it in report["learned"]] == [("pick", [])]
