"""PDDL in and out. Every reader raises `InputError`, with all the errors that it found."""

from planner.formats.pddl.domain import parse_domain, read_domain
from planner.formats.pddl.problem import parse_fact, parse_goal, parse_plan, parse_problem, read_problem
from planner.formats.pddl.rewrite import rewrite_problem, with_action

__all__ = [
    "parse_domain",
    "parse_fact",
    "parse_goal",
    "parse_plan",
    "parse_problem",
    "read_domain",
    "read_problem",
    "rewrite_problem",
    "with_action",
]
