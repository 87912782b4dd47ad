"""Task and skill planning: the plan refinement graph, endpoint samplers, and learning from failure."""

from planner.search.planner import Planner

__all__ = ["Planner"]
