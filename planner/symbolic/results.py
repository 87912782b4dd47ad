"""What the symbolic planner answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from planner.model.facts import Action, Literal


class Status(Enum):
    SOLVED = "solved"
    IMPOSSIBLE = "impossible"
    """Proved: no plan exists."""
    OUT_OF_BUDGET = "out_of_budget"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class SymbolicResult:
    """`assumed` has, for each step, the unknown facts that it relies on.

    `outcomes` has the outcome that each step counts on, as `Logic.apply` takes it. All are 0, the likeliest, unless
    no plan is made of those alone.
    """

    status: Status
    actions: tuple[Action, ...] = ()
    assumed: tuple[tuple[Literal, ...], ...] = ()
    outcomes: tuple[int, ...] = ()
    cost: float = 0.0
    expansions: int = 0


class Cause(Enum):
    NO_PRODUCER = "no_producer"
    """No skill has the literal as an effect."""
    UNKNOWN = "unknown"
    """The goal needs an unknown fact, which may not be assumed, and no skill sets it."""
    CIRCULAR = "circular"
    """Each skill that gives the literal needs something that cannot be had first."""
    CONFLICT = "conflict"
    """Each literal can be had, but not all at once."""
    RULED_OUT = "ruled_out"
    """The action's own precondition can be met, but the conditions that were added to it cannot."""
    NO_COST = "no_cost"
    """The action's precondition can be met, but the problem gives its cost no value. The literals are those costs."""
    NEVER = "never"
    """No facts would make the goal true, as when it asks for an object of a type that has none."""


@dataclass(frozen=True)
class Obstacle:
    """Why there is no plan: `action`, or the goal if that is None, needs `literals`.

    `chain` has the actions through which the goal comes to need them, from the goal's end to `action`.
    """

    cause: Cause
    literals: tuple[Literal, ...]
    chain: tuple[Action, ...] = ()

    @property
    def action(self) -> Action | None:
        return self.chain[-1] if self.chain else None

    @property
    def objects(self) -> tuple[str, ...]:
        names = [name for fact, _ in self.literals for name in fact.args]
        return tuple(dict.fromkeys([*(self.action.args if self.action else ()), *names]))

    def __str__(self) -> str:
        needs = " and ".join(map(str, self.literals))
        if self.cause is Cause.RULED_OUT:
            return f"{needs} needs {self.action}, which cannot get past what is in its way"
        if self.cause is Cause.NO_COST:
            return f"{self.action} costs {needs}, which the problem's :init gives no value"
        if self.cause is Cause.NEVER:
            return "the goal cannot hold for any of the problem's objects"
        ending = {
            Cause.NO_PRODUCER: "and no skill produces it",
            Cause.UNKNOWN: "which is unknown, and no skill produces it",
            Cause.CIRCULAR: "and no skill that produces it can ever start",
            Cause.CONFLICT: "and no plan makes them hold together",
        }
        return f"{self.action or 'the goal'} needs {needs}, {ending[self.cause]}"


class Leaf(Enum):
    """How a branch of a policy ends."""

    GOAL = "goal"
    DEAD_END = "dead_end"
    HORIZON = "horizon"
    """The tree stops here and the policy does not: ask for a policy again from this state."""


@dataclass(frozen=True, eq=False)
class Branch:
    probability: float
    effects: tuple[Literal, ...]
    then: Decision | Leaf = field(repr=False)


@dataclass(frozen=True, eq=False)
class Decision:
    """A step of a policy. `branches` match `Logic.outcomes`. Branches that meet again share one subtree."""

    action: Action
    branches: tuple[Branch, ...]
    assumed: tuple[Literal, ...] = ()


@dataclass(frozen=True)
class PolicyResult:
    """`success` is the chance that the tree ends at the goal, and `expected_cost` is taken over the tree.

    `optimal` says that no policy is better; otherwise this is the best that the budget found.
    """

    status: Status
    root: Decision | Leaf = Leaf.DEAD_END
    expected_cost: float = 0.0
    success: float = 0.0
    optimal: bool = False
    expansions: int = 0
