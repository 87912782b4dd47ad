import re
from dataclasses import replace

import numpy as np
import pytest

from planner.formats.project import bundled_projects
from planner.model.facts import Fact, Literal
from planner.model.plan import Status
from planner.model.trace import Attempted, NodeOpened, Verdict
from planner.search import Planner
from tests.search.judge import actions, example, judge, plan, request_for


@pytest.mark.parametrize("name", sorted(bundled_projects()))
def test_plans_satisfy_independent_judges(name):
    project = example(name)
    request = request_for(project, jitter=0.03, seed=1, coverage=0.0)
    judge(project, request, Planner(project).plan(request))


def test_two_arms_follow_the_papers_plan():
    skills = [step.action.skill for step in plan(example("bimanual-spread")).plan.steps]
    assert sorted(skills) == ["grasp", "grasp", "open", "scoop", "spread"]


@pytest.mark.parametrize("seed", range(5))
def test_spot_learns_that_the_door_blocks_the_route_and_then_the_board(seed):
    result = plan(example("spot-erase"), seed=seed, jitter=0.03)
    done = actions(result)
    assert len(done) <= 14
    assert done.index("(open-door door)") < done.index("(close-door door)") < done.index("(erase board eraser)")
    blocked = {(learned.action.skill, learned.blockers[0]) for learned in result.learned}
    assert blocked >= {("go-to", ("door",)), ("erase", ("door",)), ("pick", ("drawer",))}


@pytest.mark.parametrize("seed", range(5))
def test_the_door_stays_open_when_the_board_hangs_clear(seed):
    done = actions(plan(example("spot-erase-clear"), seed=seed, jitter=0.03))
    assert "(open-door door)" in done
    assert "(close-door door)" not in done


def test_both_spot_projects_have_the_same_domain_and_skills():
    covered, clear = example("spot-erase").folder, example("spot-erase-clear").folder
    for name in ("domain.pddl", "problem.pddl", "close-door.onnx"):
        assert (covered / name).read_bytes() == (clear / name).read_bytes()
    skills = [(folder / "project.yaml").read_text().partition("\nskills:")[2] for folder in (covered, clear)]
    assert skills[0] == skills[1] != ""


def test_a_locked_door_is_named_as_the_fact_to_change():
    project, unlocked = example("spot-erase"), Fact("unlocked", ("door",))
    request = request_for(project)
    result = Planner(project).plan(replace(request, true=request.true - {unlocked}))
    assert result.status is Status.NOT_FOUND
    assert result.fix == (Literal(unlocked, True),)
    assert "(unlocked door)" in result.explanation
    assert "door" in result.objects


def test_an_unknown_fact_is_assumed_and_its_step_marked():
    project, unlocked = example("spot-erase"), Fact("unlocked", ("door",))
    request = request_for(project)
    result = Planner(project).plan(replace(request, true=request.true - {unlocked}, unknown=frozenset([unlocked])))
    marked = {step.action.skill: step.to_confirm for step in result.plan.steps if step.to_confirm}
    assert marked == {"open-door": (Literal(unlocked, True),)}


@pytest.mark.parametrize("name", ["bimanual-spread", "spot-erase", "clutter"])
def test_a_seed_fixes_the_plan_and_the_trace(name):
    def run(seed, watched=True):
        events = []
        result = plan(example(name), listen=events.append if watched else None, seed=seed)
        trace = [
            (event.action, event.samples.verdicts.tolist(), event.samples.q.tolist())
            if isinstance(event, Attempted)
            else event
            for event in events
        ]
        return np.concatenate([m.trajectory.positions for s in result.plan.steps for m in s.motions()]).tolist(), trace

    first = run(3)
    assert first == run(3)
    assert first[0] == run(3, watched=False)[0]
    assert first[0] != run(4)[0]


def test_rejections_are_records_and_their_counts_explain_the_lesson():
    events = []
    plan(example("spot-erase"), listen=events.append)
    failed = [e for e in events if isinstance(e, Attempted) and e.action.skill == "erase" and not e.succeeded]
    samples = max((event.samples for event in failed), key=lambda samples: len(samples.q))
    hits = np.isin(samples.verdicts, [Verdict.HAND_HITS, Verdict.ROBOT_HITS])
    assert {samples.names[index] for index in samples.bodies[hits, 1]} == {"door"}
    sentences = [getattr(event, "explanation", "") for event in events]
    assert any(re.search(r"\(erase board eraser\): 0 of \d+ endpoints; \d+ hit door", text) for text in sentences)
    edges = [str(learned) for event in events if isinstance(event, NodeOpened) for learned in event.learned]
    assert "door blocks (erase board eraser)" in edges


@pytest.mark.parametrize("motion_planner", ["ompl", "ompl:KPIECE1"])
def test_ompl_can_be_chosen_for_every_motion(motion_planner):
    project = example("wipe")
    request = request_for(project, motion_planner=motion_planner)
    judge(project, request, Planner(project).plan(request))
