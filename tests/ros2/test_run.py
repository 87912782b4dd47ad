"""The whole product on the stand-in: a session, real rclpy and DDS, and an operator who approves each step."""

import pytest

import tasp_app
from drivers.conformance import check_driver
from planner.model.diagnostics import InputError
from tasp_app.session import events
from tests.ros2.bench import PATIENT, arms, example


class Operator:
    """Approves what is offered, and does nothing else: the robot's own senses must settle every fact."""

    def __init__(self):
        self.offers, self.troubles = [], []

    def approve(self, offer):
        self.offers.append(offer)
        return True

    def answer(self, question):
        self.troubles.append(question.text)

    def recover(self, why):
        self.troubles.append(why)
        return False


def run(cell, operator, **options):
    settings = {"namespace": cell.namespace, **PATIENT}
    return tasp_app.run(example(), operator=operator, driver="ros2", settings=settings, time_limit=300, **options)


def test_two_arms_spread_the_bread_with_the_examples_own_settings(start):
    cell, operator, heard = start(example()), Operator(), []
    assert not cell.call("holds", "(covered bread)")
    report = run(cell, operator, speed=1.0, listen=heard.append)
    assert (report.status, operator.troubles) == ("goal_reached", []), report.explanation
    assert cell.call("holds", "(covered bread)")
    assert {offer.step.action.skill for offer in operator.offers} == {"grasp", "open", "scoop", "spread"}
    commanded = {event.body.offer for event in heard if isinstance(event.body, events.Commanded)}
    assert commanded == {offer.id for offer in operator.offers}
    truth = cell.truth()
    assert truth["sessions"] == [4, 4], "no command went past a limit"
    assert truth["counts"]["stalled"] >= 3, "each good grasp was reported as aborted"
    assert "rejected" not in truth["counts"]


def test_a_plan_with_contact_skills_is_refused_on_stiff_arms_before_anything_moves(start):
    cell, operator = start(example(), stiff=True), Operator()
    report = run(cell, operator)
    assert report.status == "halted"
    assert "compliance" in report.explanation
    assert (operator.offers, cell.count("accepted")) == ([], 0)


def test_a_run_starts_at_a_tenth_of_full_speed_and_halts_with_the_cause_when_a_controller_rejects_it(start):
    cell, operator = start(example()), Operator()

    def deactivate(event):
        if isinstance(event.body, events.Measured) and (event.body.signals.progress or 0) > 0.02:
            for arm in ("left", "right"):
                cell.call("set", f"{arm}.controller.active", False)

    report = run(cell, operator, listen=deactivate)
    assert report.status == "halted" and "rejected the motion" in report.explanation
    assert [offer.speed for offer in operator.offers] == [0.1]
    assert cell.at_rest()["counts"]["accepted"] > 0


def test_approving_all_steps_is_refused():
    with pytest.raises(InputError, match="only for the simulator"):
        tasp_app.run(example(), approve_all=True, driver="ros2")


def test_the_conformance_suite_passes(start):
    cell = start(humble=True, open_loop=False)
    checks = check_driver(cell.driver(arms=arms(open_loop_stiffness=None)), move=True)
    assert [check for check in checks if not check.passed] == []
    assert "right: follows segments while yielding" in [check.name for check in checks]
    assert cell.count("rejected") == 0
