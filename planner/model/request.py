"""A question for the planner."""

from dataclasses import dataclass

from planner.model.facts import Action, Fact
from planner.model.pddl import Formula
from planner.model.plan import Plan
from planner.model.pose import Array, Vector
from planner.model.state import WorldState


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
