"""Loading the planner's compiled kernels ahead of the first plan."""

from collections.abc import Callable

COMPILING = "Compiling the planner for this computer. This is done once, and takes about half a minute."


def warm_up(compiling: Callable[[], None] = lambda: None, *, chance: bool = False) -> None:
    """`compiling` is called first if the kernels are not in the cache, and so will be slow to come."""
    from planner import symbolic
    from planner.motion import warm

    if not warm.is_compiled():
        compiling()
    warm.warm_up()
    symbolic.warm_up(chance)
