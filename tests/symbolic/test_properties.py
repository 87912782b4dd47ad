"""Random small tasks, against brute force."""

import functools
import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from planner.model.facts import Fact, Literal
from planner.model.pddl import And, Not, conjunction
from planner.symbolic import Leaf, Logic, Status, ground
from tests.symbolic.oracle import BASIC, FACTS, Oracle, parse, random_task

SEEDS = range(150)


@functools.cache
def task_for(seed, **options):
    """A random goal is mostly near or out of reach, so two tasks in three also ask for the end of a random walk."""
    domain, problem = parse(*random_task(seed, **options))
    oracle, rng, state = Oracle(domain, problem), random.Random(seed), problem.init
    for _ in range(8):
        nexts = [after for action in oracle.actions for _, _, after in oracle.results(action, state)]
        state = max(nexts, key=lambda after: len(after ^ problem.init) + rng.random(), default=state)
    if seed % 3:
        walked = conjunction(Literal(fact, fact in state) for fact in sorted(state ^ problem.init))
        held = [part if oracle.holds(part, state) else Not(part) for part in problem.goal.parts]
        problem = replace(problem, goal=And((walked, *held)))
    return domain, problem, Oracle(domain, problem)


def tasks(seeds=SEEDS, **options):
    return ((seed, random.Random(seed), *task_for(seed, **options)) for seed in seeds)


def worlds(true, unknown):
    for values in itertools.product([False, True], repeat=len(unknown)):
        yield true - set(unknown) | set(itertools.compress(unknown, values))


def test_search_agrees_with_brute_force_in_states_that_grounding_did_not_foresee():
    steps = fewest = 0
    for seed, rng, domain, problem, oracle in tasks():
        task = ground(domain, problem, free=rng.sample(list(BASIC), rng.randint(0, 6)))
        for state in (problem.init, frozenset(fact for fact in FACTS if rng.random() < 0.4)):
            result, shortest = task.search(state), oracle.shortest(state)
            assert result.status is (Status.IMPOSSIBLE if shortest is None else Status.SOLVED), seed
            if shortest is None:
                assert str(task.why_impossible(state)), seed
                continue
            for plan in (result.actions, task.search(state, polish=0).actions):
                assert oracle.valid(plan, state), seed
                assert not any(oracle.valid(plan[:i] + plan[i + 1 :], state) for i in range(len(plan))), seed
            steps, fewest = steps + len(result.actions), fewest + shortest
    assert len(SEEDS) / 2 < fewest <= steps <= 1.03 * fewest


def test_logic_agrees_with_brute_force():
    for seed, rng, domain, problem, oracle in tasks():
        logic, state, unknown = Logic(domain, problem), problem.init, rng.sample(FACTS, 2)
        for action in rng.sample(oracle.actions, 3):
            results = oracle.results(action, state)
            assert logic.holds(action, state) is bool(results), seed
            verdict = logic.holds(action, state, set(unknown))
            assert verdict is None or all(bool(oracle.results(action, w)) is verdict for w in worlds(state, unknown))
            unmet = logic.unmet(action, state, set(unknown))
            assert (not unmet) == (verdict is True), seed
            if results:
                assert logic.apply(action, state) == results[0][2], seed
                assert state ^ results[0][2] <= logic.touches(action), seed
            unread = set(FACTS) - logic.reads(action)
            assert bool(oracle.results(action, state ^ unread)) is bool(results), seed


def test_a_plan_works_in_every_world_that_agrees_with_its_assumptions():
    assuming = 0
    for seed, rng, domain, problem, oracle in tasks():
        task, unknown = ground(domain, problem, free=BASIC), rng.sample(FACTS, 3)
        result = task.search(problem.init, set(unknown))
        if result.status is Status.IMPOSSIBLE:
            assert str(task.why_impossible(problem.init, set(unknown))), seed
            if task.logic.reads(problem.goal).isdisjoint(unknown):
                assert all(oracle.shortest(world) is None for world in worlds(problem.init, unknown)), seed
            continue
        assumed = {literal for step in result.assumed for literal in step}
        agreeing = [w for w in worlds(problem.init, unknown) if all((fact in w) == value for fact, value in assumed)]
        assert agreeing, seed
        assert all(oracle.valid(result.actions, world) for world in agreeing), seed
        assert task.logic.first_flaw(result.actions, problem.init, set(unknown)) is None, seed
        assuming += bool(assumed)
    assert assuming > len(SEEDS) / 20


def test_a_plan_works_whenever_its_links_from_the_start_hold():
    for seed, rng, domain, problem, oracle in tasks():
        task = ground(domain, problem)
        if (result := task.search(problem.init)).status is Status.SOLVED:
            needed = {
                link.literal.fact for link in task.logic.links(result.actions, problem.init) if link.producer is None
            }
            for _ in range(5):
                flipped = {fact for fact in FACTS if fact not in needed and rng.random() < 0.5}
                assert oracle.valid(result.actions, problem.init ^ flipped), seed


def test_extended_tasks_agree_with_brute_force():
    notes = [Fact("note", (name,)) for name in "xyz"]
    for seed, rng, domain, problem, oracle in tasks(derived=False):

        def literals(most, rng=rng):
            return [Literal(rng.choice(notes), rng.random() < 0.4) for _ in range(rng.randint(1, most))]

        effects = {action: literals(2) for action in oracle.actions if rng.random() < 0.5}
        conditions = {
            a: [[literals(2) for _ in range(rng.randint(0, 3))]] for a in oracle.actions if rng.random() < 0.5
        }

        def step(action, before, after, effects=effects, conditions=conditions):
            for dnf in conditions.get(action, ()):
                if not any(all((fact in before) == value for fact, value in term) for term in dnf):
                    return None
            added = effects.get(action, ())
            return after - {fact for fact, _ in added} | {fact for fact, value in added if value}

        task = ground(domain, problem).extended(notes[:1], effects, {}).extended(notes[1:2], {}, conditions)
        result, state = task.search(problem.init), problem.init | set(notes[:2])
        assert (result.status is Status.IMPOSSIBLE) == (oracle.shortest(state, step) is None), seed
        if result.status is Status.IMPOSSIBLE:
            assert str(task.why_impossible(problem.init)), seed
            continue
        for action in result.actions:
            state = step(action, state, oracle.results(action, state)[0][2])
        assert oracle.holds(problem.goal, state), seed


def test_no_change_is_smaller_than_the_smallest():
    changes = 0
    for seed, rng, domain, problem, oracle in tasks():
        task, changeable = ground(domain, problem), ("p", "q", "edge")
        start = problem.init ^ {fact for fact in FACTS if fact.predicate in changeable and rng.random() < 0.6}
        change = task.smallest_change(start, set(), None, changeable)
        allowed = [f for f in FACTS if f.predicate in changeable and f not in task.logic.reads(problem.goal)]
        for size in range(3 if change is None else len(change)):
            for facts in itertools.combinations(allowed, size):
                assert oracle.shortest(start ^ set(facts)) is None, seed
        if change:
            changes += 1
            assert all(fact in allowed and (fact in start) != value for fact, value in change), seed
            assert oracle.shortest(start ^ {fact for fact, _ in change}) is not None, seed
    assert changes > len(SEEDS) / 40


def least_expected_cost(oracle, start):
    """By value iteration, or None where the goal is not sure."""
    states, moves = {start: 0}, []
    for state in (waiting := [start]):
        done = oracle.holds(oracle.problem.goal, state)
        moves.append(None if done else [r for action in oracle.actions if (r := oracle.results(action, state))])
        for _, _, after in itertools.chain.from_iterable(moves[-1] or ()):
            if states.setdefault(after, len(waiting)) == len(waiting):
                waiting.append(after)
    pairs = [(row, results) for row, options in enumerate(moves) for results in options or ()]
    chances, costs = np.zeros((len(pairs), len(moves))), np.zeros(len(pairs))
    for index, (_, results) in enumerate(pairs):
        for chance, cost, after in results:
            chances[index, states[after]] += chance
            costs[index] += chance * cost
    values = ceiling = np.array([0.0 if options is None else 1e9 for options in moves])
    rows = np.array([row for row, _ in pairs], int)
    for _ in range(600):
        through, values = costs + chances @ values, ceiling.copy()
        np.minimum.at(values, rows, through)
    return values[0] if values[0] < 100 else None


def test_policies_have_the_least_expected_cost():
    compared = 0
    for seed, rng, domain, problem, oracle in tasks(SEEDS[: len(SEEDS) // 2], derived=False, chance=True, costs=True):
        task = ground(domain, problem)
        result, possible = task.policy(problem.init, horizon=200), oracle.shortest(problem.init) is not None
        assert result.status is (Status.SOLVED if possible else Status.IMPOSSIBLE), seed
        assert task.search(problem.init).status is result.status, seed
        if not possible or (least := least_expected_cost(oracle, problem.init)) is None:
            continue
        compared += least > 0
        assert result.optimal, seed
        assert (result.expected_cost, result.success) == pytest.approx((least, 1), rel=1e-3), seed
        node, state = result.root, problem.init
        while not isinstance(node, Leaf):
            (branch,) = rng.choices(node.branches, [branch.probability for branch in node.branches])
            after = state - {fact for fact, _ in branch.effects} | {fact for fact, value in branch.effects if value}
            assert after in [result[2] for result in oracle.results(node.action, state)], seed
            node, state = branch.then, after
        assert oracle.holds(problem.goal, state), seed
    assert compared > len(SEEDS) / 20
