import pytest

from planner.model.facts import Fact
from planner.model.plan import Status
from planner.model.trace import Covered
from planner.search import Planner
from tests.search.judge import example, judge_motions, plan, request_for


@pytest.fixture(scope="module")
def searched():
    events = []
    result = plan(example("fragile-cans"), listen=events.append, coverage=1.0)
    return result.plan, [event for event in events if isinstance(event, Covered)]


def chains(plan, probability=1.0, depth=0):
    """Each refined chain: the chance of entering it, the chance of following it to its end, and its depth."""
    entered = probability
    for step in plan.steps:
        for branch in step.branches:
            if branch.plan:
                yield from chains(branch.plan, probability * branch.probability, depth + 1)
        probability *= 1 - sum(branch.probability for branch in step.branches)
    yield plan, entered, probability, depth


def test_three_delicate_cans_must_move_and_the_rest_that_move_are_sturdy(searched):
    project = example("fragile-cans")
    assert sum(thing.movable for thing in project.scene.values()) == 15
    picked = [step.action.args[0] for step in searched[0].steps[:-1] if step.action.skill == "pick"]
    delicate = [name for name in picked if Fact("delicate", (name,)) in project.problem.init]
    assert sorted(delicate) == ["delicate1", "delicate2", "delicate3"]
    assert len(picked) > len(delicate)


def test_coverage_grows_to_one_and_is_what_the_tree_holds(searched):
    tree, covered = searched
    assert [event.probability for event in covered] == sorted(event.probability for event in covered)
    assert covered[0].probability == pytest.approx(0.8**3)
    assert covered[-1].probability == pytest.approx(1) == sum(ends for _, _, ends, _ in chains(tree))


def test_branches_are_refined_in_order_of_probability_over_cost(searched):
    tree, covered = searched

    def forks(plan, probability):
        for step in plan.steps:
            for branch in step.branches:
                yield probability * branch.probability, branch
            probability *= 1 - sum(branch.probability for branch in step.branches)

    waiting = list(forks(tree, 1.0))
    for event in covered[1:]:
        best = max(waiting, key=lambda fork: fork[0] / len(fork[1].actions))
        assert event.branch_probability / event.branch_cost == pytest.approx(best[0] / len(best[1].actions))
        waiting.remove(best)
        waiting += forks(best[1].plan, best[0])
    assert not waiting


def test_a_crushed_can_is_discarded_from_where_its_step_ended(searched):
    project = example("fragile-cans")
    step = next(step for step in searched[0].steps if step.branches)
    rest = step.branches[0].plan.steps
    assert (rest[0].action.skill, rest[0].action.args[0]) == ("discard", step.action.args[0])
    judge_motions(project, step.after, rest[0].motions(), fine=0.05)


def test_a_search_stopped_among_the_branches_gives_the_plan_so_far():
    project, events = example("fragile-cans"), []
    result = Planner(project).plan(
        request_for(project), events.append, lambda: any(isinstance(event, Covered) for event in events)
    )
    assert result.status is Status.SOLVED
    branches = [branch for step in result.plan.steps for branch in step.branches]
    assert len(branches) == 3
    assert all(branch.plan is None and branch.actions for branch in branches)


@pytest.mark.parametrize("seed", [53, 163, 249, 375])
def test_one_unlucky_path_does_not_cost_more_delicate_cans(seed):
    """With each of these seeds, an arm's path is missed at the first budget, though there is one."""
    project = example("fragile-cans")
    steps = plan(project, seed=seed, coverage=0.0).plan.steps
    picked = [step.action.args for step in steps if step.action.skill == "pick"]
    assert sum(Fact("delicate", args) in project.problem.init for args in picked) == 3
    judge_motions(project, project.state, [motion for step in steps for motion in step.motions()], fine=0.2)
