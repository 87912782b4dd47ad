"""A question for the planner."""

import math
from dataclasses import dataclass
from numbers import Integral

from planner.model.diagnostics import bad
from planner.model.facts import Action, Fact
from planner.model.pddl import Formula
from planner.model.plan import Plan
from planner.model.planners import MOTION_PLANNERS
from planner.model.pose import Array, Vector
from planner.model.state import WorldState

MOST_SEED = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Pin:
    """The action must start where this sample's configuration `q` puts the hand, from that configuration."""

    action: Action
    q: Array


@dataclass(frozen=True)
class Ban:
    """The action may not start with its hand, or for a walk its base, within `radius` of this point."""

    action: Action
    position: Vector
    radius: float = 0.03


@dataclass(frozen=True, eq=False)
class PlanRequest:
    """With the same request, the planner gives the same plan and the same events."""

    state: WorldState
    true: frozenset[Fact]
    """Spatial facts included."""
    unknown: frozenset[Fact] = frozenset()
    goal: Formula | None = None
    """By default, the project's."""
    seed: int = 0
    time_limit: float = 30.0
    """Seconds. It only cuts the search short; time spent in a listener does not count."""
    effort: int = 1
    """Multiplies the budget of samples, after which the answer is `NOT_FOUND`."""
    actions: tuple[Action, ...] | None = None
    """A plan that the user wrote: only this is refined."""
    keep: Plan | None = None
    """An earlier plan, whose steps and endpoints are reused wherever they still hold."""
    pins: tuple[Pin, ...] = ()
    bans: tuple[Ban, ...] = ()
    motion_planner: str | None = None
    """In place of the project's."""
    coverage: float = 0.95
    """With chance outcomes, branches are refined until this much probability is covered, or the budget is spent."""


def check_time_limit(seconds: float) -> None:
    if not seconds > 0:
        raise bad("time limit", f"give seconds above 0, not {seconds}")


def check_search(seed: int, time_limit: float = math.inf, motion_planner: str | None = None) -> None:
    """Refuse what a user gave for these fields of a request."""
    if motion_planner not in (None, *MOTION_PLANNERS):
        raise bad("motion planner", f"give one of {', '.join(MOTION_PLANNERS)}, not {motion_planner!r}")
    if not (isinstance(seed, Integral) and 0 <= seed <= MOST_SEED):
        raise bad("seed", f"give a whole number from 0 to {MOST_SEED}, not {seed}")
    check_time_limit(time_limit)
