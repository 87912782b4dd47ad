"""The bundled projects reach their goals in physics, and recover."""

import pytest

import tasp_app


def run(name, seed, *faults):
    project = tasp_app.load(name)
    belief = tasp_app.believe(project, jitter=0.03, seed=seed)
    report = tasp_app.run(project, belief, approve_all=True, seed=seed, faults=faults, record=False)
    assert report.status is tasp_app.RunStatus.GOAL_REACHED, report.explanation
    assert report.goal_holds_in_sim
    return report


@pytest.mark.parametrize(
    "name", ["bimanual-spread", "spot-erase", "spot-erase-clear", "wipe", "clutter", "fragile-cans"]
)
def test_an_example_reaches_its_goal_with_no_failed_skill(name):
    assert not run(name, seed=1).failures


@pytest.mark.parametrize(
    ("name", "fault", "skills"),
    [
        ("bimanual-spread", "fail={}@0.3", ("grasp", "open", "scoop", "spread")),
        ("bimanual-spread", "fail={}@0.7", ("grasp", "open", "scoop", "spread")),
        ("bimanual-spread", "silent={}", ("grasp", "open", "scoop", "spread")),
        ("spot-erase", "fail={}@0.4", ("go-to", "open-drawer", "open-door", "pick", "place", "close-door", "erase")),
        ("spot-erase", "silent={}", ("open-drawer", "open-door", "pick", "place", "close-door", "erase")),
    ],
)
def test_a_run_recovers_when_every_skill_fails_once(name, fault, skills):
    report = run(name, 2, *map(fault.format, skills))
    assert {skill for skill, _ in report.failures} == set(skills)
