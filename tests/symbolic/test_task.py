import itertools
import os
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from planner.formats.pddl import parse_fact, parse_goal, parse_plan
from planner.model.diagnostics import InputError
from planner.model.facts import Action, Fact, Literal
from planner.symbolic import Cause, Leaf, Link, Logic, Status, ground, searching, warm_up
from planner.symbolic.kernels import best_first, lao, program, states
from tests.symbolic.oracle import Oracle, parse, random_task
from tests.symbolic.robots import ERASE, ROOMS, cans, cheapest_clearing, random_blockers

WIPE = parse(
    """(define (domain wipe) (:types tool surface)
      (:predicates (empty) (holding ?t - tool) (wet ?s - surface) (clean ?s - surface))
      (:action grasp :parameters (?t - tool) :precondition (empty) :effect (and (holding ?t) (not (empty))))
      (:action wipe :parameters (?t - tool ?s - surface) :precondition (and (holding ?t) (wet ?s))
        :effect (clean ?s)))""",
    "(define (problem p) (:objects sponge - tool table - surface) (:init (empty) (wet table)) (:goal (clean table)))",
)
EMPTY, WET, CLEAN = (parse_fact(text, *WIPE) for text in ("(empty)", "(wet table)", "(clean table)"))
GRASP, WIPING = parse_plan("(grasp sponge) (wipe sponge table)", *WIPE)


def tiny(predicates, actions, init, goal, objects="", metric=False):
    domain, problem = parse(
        f"(define (domain d) (:predicates {predicates}) (:functions (toll ?x)) {actions})",
        f"""(define (problem p) (:objects {objects}) (:init {init}) (:goal {goal})
              {"(:metric minimize (total-cost))" * metric})""",
    )
    return ground(domain, problem), problem.init


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
def test_unified_planning_accepts_the_plans():
    from unified_planning.engines.plan_validator import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    judged = 0
    for seed in itertools.count():
        texts = random_task(seed, derived=False)
        domain, problem = parse(*texts)
        if len(plan := ground(domain, problem).search(problem.init).actions) < 2:
            continue
        reader = PDDLReader()
        theirs = reader.parse_problem_string(*texts)
        for steps, valid in ((plan, True), (plan[:-1], False)):
            verdict = SequentialPlanValidator().validate(
                theirs, reader.parse_plan_string(theirs, "\n".join(map(str, steps)))
            )
            assert bool(verdict) is valid, seed
        if (judged := judged + 1) == 12:
            break


@pytest.mark.parametrize("more", ["", "(on eraser desk)", "(on pen stool) (in here)"])
def test_plans_through_two_rooms_are_shortest(more):
    domain, problem = parse(ROOMS, ERASE)
    goal = parse_goal(f"(erased board) {more}", domain, problem)
    plan, oracle = (
        ground(domain, problem).search(problem.init, goal=goal).actions,
        Oracle(domain, replace(problem, goal=goal)),
    )
    assert oracle.valid(plan, problem.init)
    assert len(plan) == oracle.shortest(problem.init)


def test_the_fewest_cans_are_moved_and_the_heuristic_sees_which():
    for seed in range(12):
        task, true = cans(blockers := random_blockers(seed))
        assert len(task.search(true).actions) == 2 * cheapest_clearing(blockers) - 1
        assert task.search(true, polish=0).expansions < 100


def test_an_extension_leaves_its_task_alone_and_adding_wins():
    task, note = ground(*WIPE), Fact("note")
    assert task.extended([], {}, {WIPING: [[]]}).search({EMPTY, WET}).status is Status.IMPOSSIBLE
    both = task.extended([], {GRASP: [Literal(note), Literal(note, False)]}, {WIPING: [[[Literal(note)]]]})
    assert both.search({EMPTY, WET}).actions == task.search({EMPTY, WET}).actions == (GRASP, WIPING)
    with pytest.raises(ValueError, match="belongs to the domain"):
        task.extended([], {GRASP: [Literal(WET)]}, {})


def test_an_unknown_fact_serves_a_step_but_not_the_goal():
    result = ground(*WIPE, free=["wet"]).search({EMPTY}, {WET, CLEAN})
    assert (result.actions, result.assumed) == ((GRASP, WIPING), ((), (Literal(WET),)))
    obstacle = ground(*WIPE).why_impossible({EMPTY}, {WET}, parse_goal("(wet table)", *WIPE))
    assert str(obstacle) == "the goal needs (wet table), which is unknown, and no skill produces it"


def test_an_unknown_fact_is_not_assumed_both_ways():
    steps = "(:action a :precondition (u) :effect (x)) (:action b :precondition (not (u)) :effect (y))"
    task, true = tiny("(u) (x) (y)", steps, "", "(and (x) (y))")
    assert task.search(true, {Fact("u")}).status is Status.IMPOSSIBLE
    assert task.logic.first_flaw([Action("a"), Action("b")], true, {Fact("u")}).step == 1


def test_a_recursive_fact_is_false_for_the_goal_only_if_no_unknown_fact_could_make_it_true():
    rules = """(:derived (live ?x) (or (fed ?x) (exists (?y) (and (wire ?y ?x) (live ?y)))))
               (:action cut :parameters (?x ?y) :effect (not (wire ?x ?y)))"""
    task, true = tiny("(live ?x) (fed ?x) (wire ?x ?y)", rules, "(fed a)", "(not (live b))", "a b")
    assert task.search(true).actions == ()
    assert task.search(true, {Fact("wire", ("a", "b"))}).actions == (Action("cut", ("a", "b")),)


def test_a_missing_fact_is_named_and_offered_as_the_change():
    task = ground(*WIPE, free=["wet", "clean"])
    obstacle = task.why_impossible({EMPTY})
    assert str(obstacle) == "(wipe sponge table) needs (wet table), and no skill produces it"
    assert (obstacle.action, obstacle.literals, obstacle.objects) == (WIPING, (Literal(WET),), ("sponge", "table"))
    assert obstacle.cause is Cause.NO_PRODUCER
    assert task.smallest_change({EMPTY}, set(), None, ["wet", "clean"]) == (Literal(WET),)
    assert task.smallest_change({EMPTY}, set(), None, ["clean"]) is None
    assert task.smallest_change({EMPTY, WET}, set(), None, ["wet"]) == ()


def test_a_cause_is_followed_through_several_steps():
    domain, problem = parse(ROOMS, ERASE.replace("(unlocked door)", ""))
    obstacle = ground(domain, problem, ["unlocked"]).why_impossible(problem.init)
    assert [action.skill for action in obstacle.chain] == ["erase", "go-to", "open-door"]
    assert obstacle.literals == (Literal(Fact("unlocked", ("door",))),)


def test_a_cause_is_followed_through_learned_conditions():
    domain, problem = parse(
        ROOMS.replace("(forall (?d - door) (not (open ?d)))", ""), ERASE.replace("(unlocked door)", "")
    )
    problem = replace(problem, goal=parse_goal("(holding pen)", domain, problem))
    shut = Literal(Fact("in-the-way"), False)
    task = ground(domain, problem, ["unlocked"]).extended(
        [shut.fact],
        {Action("open-door", ("door", "here", "there")): [shut]},
        {Action("pick", ("pen", "desk")): [[[shut]]]},
    )
    assert (
        str(task.why_impossible(problem.init))
        == "(open-door door here there) needs (unlocked door), and no skill produces it"
    )
    assert task.smallest_change(problem.init, set(), None, ["unlocked"]) == (Literal(Fact("unlocked", ("door",))),)


def test_conflicts_circles_and_bans_are_told_apart():
    obstacle = ground(*WIPE).why_impossible({EMPTY, WET}, goal=parse_goal("(clean table) (wet table) (empty)", *WIPE))
    assert str(obstacle) == "the goal needs (clean table) and (empty), and no plan makes them hold together"
    task, true = tiny(
        "(x) (y)", "(:action a :precondition (y) :effect (x)) (:action b :precondition (x) :effect (y))", "", "(x)"
    )
    assert str(task.why_impossible(true)) == "(a) needs (y), and no skill that produces it can ever start"
    obstacle = ground(*WIPE).extended([], {}, {GRASP: [[]]}).why_impossible({EMPTY, WET})
    assert (obstacle.cause, obstacle.action) == (Cause.RULED_OUT, GRASP)


def test_costs_count_only_under_a_metric_and_need_a_value():
    steps = """(:action fly :parameters (?x) :effect (and (there) (increase (total-cost) (toll ?x))))
               (:action walk :effect (and (near) (increase (total-cost) 2)))
               (:action enter :precondition (near) :effect (there))"""
    for metric, plan, cost in ((True, ["(walk)", "(enter)"], 2), (False, ["(fly a)"], 1)):
        task, true = tiny("(near) (there)", steps, "(= (toll a) 9)", "(there)", "a b", metric)
        assert (list(map(str, task.search(true).actions)), task.search(true).cost) == (plan, cost)


def test_a_cost_with_no_value_and_a_goal_with_no_objects_are_named():
    fly = "(:action fly :parameters (?x) :effect (and (there) (increase (total-cost) (toll ?x))))"
    task, true = tiny("(there)", fly, "", "(there)", "a", metric=True)
    assert str(task.why_impossible(true)) == "(fly a) costs (toll a), which the problem's :init gives no value"
    task, true = tiny("(at ?x)", "", "", "(exists (?x) (at ?x))")
    assert str(task.why_impossible(true)) == "the goal cannot hold for any of the problem's objects"


def switches(count):
    """Switches turn on in pairs, so an odd number can never all be on, and only a full search proves it."""
    step = """(:action pair :parameters (?x ?y) :precondition (and (not (= ?x ?y)) (not (on ?x)) (not (on ?y)))
                :effect (and (on ?x) (on ?y)))"""
    return tiny("(on ?x)", step, "", "(forall (?x) (on ?x))", " ".join(f"s{i}" for i in range(count)))


def test_impossible_is_said_only_when_proved(monkeypatch):
    task, true = switches(13)
    assert (task.search(true, budget=50).status, task.search(true, budget=50).expansions) == (Status.OUT_OF_BUDGET, 50)
    assert task.search(true).status is Status.IMPOSSIBLE
    monkeypatch.setattr(searching, "MAX_SEARCH_BYTES", 100_000)
    assert task.search(true).status is Status.OUT_OF_BUDGET


def test_a_long_search_can_be_cancelled():
    (task, true), looks = switches(41), itertools.count()
    assert task.search(true, cancelled=lambda: next(looks) > 5).status is Status.CANCELLED
    assert task.policy(true, cancelled=lambda: True).status is Status.CANCELLED


def test_a_state_of_many_words():
    step = (
        "(:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y)) :effect (and (at ?y) (not (at ?x))))"
    )
    roads = " ".join(f"(road n{i} n{i + 1}) (road n{i + 1} n{i})" for i in range(300))
    task, true = tiny(
        "(at ?x) (road ?x ?y)", step, f"(at n0) {roads}", "(at n300)", " ".join(f"n{i}" for i in range(301))
    )
    assert len(task.search(true).actions) == 300


@pytest.mark.parametrize(
    "action",
    [":parameters (?a ?b ?c ?d ?e ?f) :effect (p ?a)", ":precondition (exists (?a ?b ?c ?d ?e) (p ?a)) :effect (p o0)"],
)
def test_too_many_ground_actions_are_refused_by_name(action):
    with pytest.raises(InputError, match=r"domain\.pddl:1: action 'big' is too large to ground"):
        tiny("(p ?x)", f"(:constants o0) (:action big {action})", "", "(p o0)", " ".join(f"o{i}" for i in range(100)))


def test_a_seedless_process_gets_the_same_plan_and_logic_needs_no_numba():
    script = """if True:
        import sys
        from planner.symbolic import ground
        from tests.symbolic.robots import ERASE, ROOMS, parse
        domain, problem = parse(ROOMS, ERASE)
        task = ground(domain, problem, ["unlocked", "open", "on"])
        assert task.logic.holds(problem.goal, problem.init) is False and "numba" not in sys.modules
        print(task.actions, task.search(problem.init, set(task.logic.facts("open"))))"""
    runs = [
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"
    ]
    assert runs[0] == runs[1]


def test_flaws_and_links_of_a_written_plan():
    logic = Logic(*WIPE)
    assert (
        str(logic.first_flaw([WIPING], {EMPTY}))
        == "step 1, (wipe sponge table), needs (holding sponge) and (wet table)"
    )
    assert str(logic.first_flaw([GRASP], {EMPTY})) == "the plan ends without (clean table), which the goal needs"
    assert logic.links([GRASP, WIPING], {EMPTY, WET}) == (
        Link(None, Literal(EMPTY), 0),
        Link(0, Literal(Fact("holding", ("sponge",))), 1),
        Link(None, Literal(WET), 1),
        Link(1, Literal(CLEAN), None),
    )


def test_a_policy_for_fifteen_cans_moves_the_cheapest_ones():
    for seed in range(4):
        blockers, delicate = random_blockers(seed, 15), random.Random(seed).sample(range(1, 15), 9)
        task, true = cans(blockers, 15, delicate)
        prices = {0: 1} | dict.fromkeys(delicate, 1 + 0.6 * 1 + 0.4 * 4)
        result = task.policy(true)
        assert result.expected_cost == pytest.approx(
            cheapest_clearing(blockers, lambda can, p=prices: p.get(can, 2), 15)
        )
        assert result.success == pytest.approx(1)


def test_a_policy_branches_only_where_outcomes_differ():
    task, true = cans({0: [[1]], 1: [[2]]}, 3, delicate=[1])
    sturdy = task.policy(true).root
    delicate = sturdy.branches[0].then.branches[0].then
    assert len(sturdy.branches) == 1
    assert [(b.probability, b.then.action.skill) for b in delicate.branches] == [(0.6, "place"), (0.4, "discard")]
    assert Literal(Fact("crushed", ("c1",))) in delicate.branches[1].effects


def test_a_loop_is_unrolled_to_its_horizon_and_bad_odds_are_not_impossible():
    task, true = tiny("(won)", "(:action try :effect (probabilistic 0.25 (won)))", "", "(won)")
    assert task.policy(true, horizon=3).success == pytest.approx(1 - 0.75**4)
    assert task.policy(true, horizon=0).root.branches[0].then is Leaf.HORIZON
    assert (task.search(true).actions, task.search(true).outcomes) == ((Action("try"),), (1,))


def test_a_policy_takes_a_risk_only_when_it_must():
    leap = "(:action leap :precondition (not (fallen)) :effect (probabilistic 0.9 (over) 0.1 (fallen)))"
    bridge = (
        "(:action build :effect (bridge)) (:action cross :precondition (and (bridge) (not (fallen))) :effect (over))"
    )
    task, true = tiny("(over) (fallen) (bridge)", leap, "", "(over)")
    assert [branch.then for branch in task.policy(true).root.branches] == [Leaf.GOAL, Leaf.DEAD_END]
    task, true = tiny("(over) (fallen) (bridge)", leap + bridge, "", "(over)")
    assert (task.policy(true).root.action, task.search(true).actions) == (Action("build"), (Action("leap"),))


def test_a_policy_marks_what_it_assumes():
    root = ground(*WIPE).policy({EMPTY}, {WET}).root
    assert (root.action, root.assumed, root.branches[0].then.assumed) == (GRASP, (), (Literal(WET),))


def test_warming_up_loads_each_kernel_for_the_only_types_that_it_is_given():
    warm_up(chance=True)
    task, true = switches(11)
    assert task.search(true).status is task.policy(true).status is Status.IMPOSSIBLE
    kernels = (best_first.advance, best_first.write_plan, lao.converge, program.group, program.mark_relevant)
    assert [len(kernel.signatures) for kernel in (*kernels, states.index_states)] == [1] * 6
