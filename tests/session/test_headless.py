"""Whole runs with nobody at the console."""

from dataclasses import replace

import pytest

from tasp_app import InputError, Outcome, Phase, RunStatus, Session, believe, load, run
from tasp_app.session import events as e
from tests.session.desk import bundled, copy_of


@pytest.fixture(scope="module")
def fly():
    with Session(realtime=False, record=False) as warm:

        def fly(name, *faults, seed=0, belief=None, **options):
            project = bundled(name)
            options = {"approve_all": True, "record": False, "time_limit": 120, "warm": warm, **options}
            return run(project, believe(project, seed=seed, **belief or {}), seed=seed, faults=faults, **options)

        yield fly


def outcomes(report, skill):
    return [attempt.outcome for attempt in report.attempts if attempt.action.skill == skill]


@pytest.mark.parametrize("seed", range(10))
def test_a_dry_table_is_never_wiped(fly, seed):
    report = fly("wipe", "false=(wet table)", seed=seed, belief={"jitter": 0.03})
    assert report.status is RunStatus.HALTED and "(wet table)" in report.explanation
    assert [it.policy_started for it in report.attempts if it.action.skill == "wipe"] == [False]
    assert report.goal_holds_in_sim is False


@pytest.mark.parametrize("fault", ["fail={}@0.3", "silent={}"])
@pytest.mark.parametrize("skill", ["grasp", "open", "scoop", "spread"])
def test_a_failed_skill_is_recovered_from(fly, skill, fault):
    report = fly("bimanual-spread", fault.format(skill))
    assert (report.status, report.goal_holds_in_sim) == (RunStatus.GOAL_REACHED, True), report.explanation
    assert report.failures == {(skill, Phase.POLICY): 1} and report.replans >= 1 and not report.interventions


def test_spot_recovers_from_a_half_open_drawer(fly):
    report = fly("spot-erase", "fail=open-drawer@0.5")
    assert (report.status, report.goal_holds_in_sim) == (RunStatus.GOAL_REACHED, True), report.explanation
    assert outcomes(report, "open-drawer") == [Outcome.FAILED, Outcome.SUCCEEDED]


def test_a_step_gets_five_tries(fly):
    report = fly("wipe", *["silent=wipe"] * 6)
    assert report.status is RunStatus.HALTED and outcomes(report, "wipe") == [Outcome.FAILED] * 5
    assert fly("wipe", *["silent=wipe"] * 4).status is RunStatus.GOAL_REACHED


def test_nothing_resumes_after_a_lost_link(fly):
    report = fly("wipe", "link=wipe@0.5")
    assert report.status is RunStatus.HALTED and "link" in report.explanation
    assert outcomes(report, "wipe") == [Outcome.STOPPED]


def test_nothing_resumes_after_a_guards_trip():
    project = bundled("wipe")
    timid = replace(project.skills["wipe"], policy=replace(project.skills["wipe"].policy, force_limit=4.0))
    report = run(replace(project, skills={**project.skills, "wipe": timid}), approve_all=True, record=False)
    assert report.status is RunStatus.HALTED and outcomes(report, "wipe") == [Outcome.STOPPED]


def test_a_seed_fixes_the_whole_run(fly):
    def trace(seed):
        heard = []
        report = fly("bimanual-spread", "flaky=0.4", seed=seed, belief={"jitter": 0.03}, listen=heard.append)
        states = [it.body.belief.state.q.tobytes() for it in heard if isinstance(it.body, e.BeliefChanged)]
        return report.attempts, report.replans, states

    assert trace(3) == trace(3) != trace(4)


def test_the_belief_is_not_the_world(fly):
    assert fly("wipe", belief={"false": "(wet table)"}).status is RunStatus.NO_PLAN
    assert fly("wipe", belief={"unknown": "(wet table)"}).status is RunStatus.GOAL_REACHED
    wrong = fly("wipe", belief={"true": "(clean table)"})
    assert wrong.goal_holds_in_sim and outcomes(wrong, "wipe") == [Outcome.SUCCEEDED]


@pytest.mark.parametrize("belief", [{}, {"false": "(wet table)"}])
def test_a_goal_that_is_seen_to_hold_needs_no_step(fly, belief):
    report = fly("wipe", "true=(clean table)", belief=belief)
    assert (report.status, report.attempts) == (RunStatus.GOAL_REACHED, ())


def test_an_object_that_is_moved_after_planning_is_planned_for_again(fly):
    assert fly("wipe").replans == 0
    report = fly("wipe", "move=sponge@0.05")
    assert (report.status, report.replans, report.failures) == (RunStatus.GOAL_REACHED, 1, {})
    assert report.moving_seconds > 9 and report.planning_seconds > 0


def test_with_no_operator_nothing_is_approved(fly):
    report = fly("wipe", approve_all=False)
    assert (report.status, report.attempts, report.moving_seconds) == (RunStatus.HALTED, (), 0)


def test_an_operators_recovery_is_an_intervention(fly):
    class Willing:
        approve = recover = staticmethod(lambda _: True)

    report = fly("wipe", "fail=wipe@0.5", approve_all=False, operator=Willing())
    assert (report.status, report.interventions) == (RunStatus.GOAL_REACHED, 1)


@pytest.mark.parametrize(
    ("name", "faults", "status", "holds"),
    [
        ("bimanual-spread", (), RunStatus.GOAL_REACHED, True),
        ("wipe", ("false=(wet table)",), RunStatus.GOAL_REACHED, False),
        ("wipe", ("fail=wipe@0.5",), RunStatus.HALTED, False),
        ("wipe", ("move=sponge@0.05",), RunStatus.HALTED, False),
    ],
)
def test_open_loop_checks_envelopes_alone_and_never_recovers(name, faults, status, holds):
    report = run(bundled(name), approve_all=True, faults=faults, open_loop=True, record=False)
    assert (report.status, report.goal_holds_in_sim, report.replans) == (status, holds, 0), report.explanation
    assert report.false_success == (status is RunStatus.GOAL_REACHED and not holds)


def test_bad_input_that_only_planning_finds_is_bad_input_in_a_run_too(tmp_path):
    folder = copy_of("wipe", tmp_path / "p", ("start: grasps", "start: {sampler: 'lab.py:nothing'}"), lab="")
    with pytest.raises(InputError, match="defines no 'nothing'"):
        run(load(folder, trust=True), approve_all=True, record=False)
