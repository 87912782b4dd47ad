"""Grounding, heuristic search, policies and explanations. Numba is imported by the first search, not before."""

from planner.symbolic.logic import Flaw, Link, Logic, Outcome
from planner.symbolic.results import Branch, Cause, Decision, Leaf, Obstacle, PolicyResult, Status, SymbolicResult
from planner.symbolic.task import Task, ground
from planner.symbolic.warm import warm_up

__all__ = [
    "Branch",
    "Cause",
    "Decision",
    "Flaw",
    "Leaf",
    "Link",
    "Logic",
    "Obstacle",
    "Outcome",
    "PolicyResult",
    "Status",
    "SymbolicResult",
    "Task",
    "ground",
    "warm_up",
]
