"""Loading the planner's compiled kernels ahead of the first plan."""

from collections.abc import Callable

COMPILING = "Compiling the planner for this computer. This is done once, and takes about half a minute."


def warm_up(compiling: Callable[[], None] = lambda: None) -> None:
    """`compiling` is called first if the kernels are not in the cache, and so will be slow to come."""
    from planner.formats.pddl import parse_domain, parse_problem
    from planner.motion import warm
    from planner.symbolic import ground

    if not warm.is_compiled():
        compiling()
    warm.warm_up()
    domain = parse_domain("(define (domain d) (:predicates (p)) (:action a :parameters () :effect (p)))")
    ground(domain, parse_problem("(define (problem p) (:domain d) (:init) (:goal (p)))", domain)).search(frozenset())
