"""`tasp solve`."""

import time

from planner.formats.pddl import read_domain, read_problem
from planner.model.request import check_time_limit
from planner.model.words import counted
from planner.symbolic import Status, ground
from tasp_app.cli.output import DONE, NOT_DONE, Result, progress, say

BUDGET = 20_000_000
"""Expansions, which bounds the memory."""


def solve(domain_file: str, problem_file: str, time_limit: float) -> Result:
    check_time_limit(time_limit)
    doing = "Reading and grounding"
    with progress(lambda: doing):
        domain = read_domain(domain_file)
        problem = read_problem(problem_file, domain)
        task, start = ground(domain, problem), (problem.init, problem.unknown)
        doing, deadline = "Searching, after compiling if this is the first time", time.monotonic() + time_limit
        result = task.search(*start, budget=BUDGET, cancelled=lambda: time.monotonic() > deadline)
        if result.status is Status.SOLVED:
            count = len(result.actions)
            status, why = "solved", f"Found a plan of {counted(count, 'step')}, of cost {result.cost:g}."
            if assumed := dict.fromkeys(str(literal) for literals in result.assumed for literal in literals):
                why += f" It assumes {', '.join(assumed)}."
            if not count:
                status, why = "already_true", "The goal already holds."
        elif result.status is Status.IMPOSSIBLE:
            status, why = "impossible", f"No plan is possible: {task.why_impossible(*start)}."
        else:
            status, why = "not_found", f"No plan was found in {result.expansions} expansions, which proves nothing."
    say(why)
    steps = [{"skill": action.skill, "args": list(action.args)} for action in result.actions]
    data = {"status": status, "explanation": why, "steps": steps, "cost": result.cost}
    return Result(DONE if result.status is Status.SOLVED else NOT_DONE, data, list(map(str, result.actions)))
