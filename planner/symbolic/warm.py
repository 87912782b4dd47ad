"""Gets the kernels ready before the first real question."""

from planner.model.pddl import TRUE, Domain, Problem
from planner.symbolic.task import ground


def warm_up(chance: bool = False) -> None:
    """Loads the search's kernels, compiling them on first use, and with `chance` those for policies too."""
    task = ground(Domain("", {}, {}, {}, {}), Problem("", {}, frozenset(), TRUE))
    task.search(frozenset())
    if chance:
        task.policy(frozenset())
