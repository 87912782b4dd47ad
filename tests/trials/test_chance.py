"""Chance outcomes, from the policy to the simulator."""

from collections import Counter
from xml.etree import ElementTree

import pytest

from benchmarks import chance
from tasp_app import Session, load, run, trials
from tasp_app import events as e


@pytest.fixture(scope="module")
def cans():
    return load("fragile-cans")


def test_outcomes_come_about_as_often_as_the_policy_says(cans):
    policy, points = chance.covering(cans)
    expected = chance.predicted(policy)
    assert len(expected) == 8
    assert expected == pytest.approx({it: 0.2 ** len(it) * 0.8 ** (3 - len(it)) for it in expected})
    assert points == sorted(points) and ElementTree.fromstring(chance.plot(points)).tag.endswith("svg")

    batch = trials(cans, 12, record=False)
    seen = chance.observed(batch)
    assert batch.success == (12, 12) and len(seen) > 1
    assert chance.agreement(expected, seen, 12) > 0.05
    assert chance.agreement(expected, Counter({(): 12}), 12) < 0.05


def test_a_branch_that_is_not_ready_is_refined_when_it_comes_about(cans):
    """All three cans are crushed, which is too unlikely to have been planned for."""
    crushed, plans = [], []

    def hear(event):
        match event.body:
            case e.SearchEnded(result):
                plans.append(result.plan)
            case e.Commanded(_, action, "policy") if action.skill == "pick" and action.args[0].startswith("delicate"):
                crushed.append(action.args[0])
                session.inject(f"true=(crushed {action.args[0]})")

    with Session(realtime=False, record=False) as session:
        report = run(cans, approve_all=True, listen=hear, record=False, warm=session)
    assert len(crushed) == 3 and tuple(sorted(crushed)) not in chance.predicted(plans[0])
    assert [it.action.args[0] for it in report.attempts if it.action.skill == "discard"] == crushed
    assert report.goal_holds_in_sim and not report.failures
