"""The rules by which the simulator's true world behaves, beyond rigid bodies and their joints."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from planner.model.facts import Fact
from planner.model.pose import IDENTITY, Array, Pose
from planner.model.shapes import GREY, Colour


@dataclass(frozen=True, eq=False)
class Quantity:
    """Something spread over a rectangle of an object's surface, such as ink, paste or water.

    Its amounts are an array of shape `cells`, each from 0 to 1. The first index runs along the patch's x axis.
    """

    object: str
    size: tuple[float, float]
    object_tform_patch: Pose = field(default_factory=lambda: IDENTITY)
    """The rectangle's centre, with z out of the surface."""
    cells: tuple[int, int] = (1, 1)
    amount: float = 1.0
    """In each cell at the start, unless a fact that reads it says otherwise."""
    capacity: float = 1.0
    """How much the whole patch holds, in any unit that the quantities which feed each other share."""
    colour: Colour = GREY

    @property
    def centres(self) -> Array:
        """Of the cells, in the patch's frame: shape (*cells, 3)."""
        x, y = (
            ((np.arange(count) + 0.5) / count - 0.5) * side for count, side in zip(self.cells, self.size, strict=True)
        )
        return np.stack(np.broadcast_arrays(x[:, None], y, 0.0), -1)


@dataclass(frozen=True)
class Transfer:
    """While the object `by` presses on a quantity, it takes what it touches: into `target`, or out of the world."""

    source: str
    by: str
    target: str | None = None
    """A quantity on `by`. It fills only where it is touched."""
    force: tuple[float, float] = (0.1, math.inf)
    """Least and most newtons between the two objects."""
    only_if: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class Amount:
    """A fact that holds while a quantity's mean amount is within these bounds."""

    quantity: str
    at_least: float = 0.0
    at_most: float = 1.0

    def holds(self, mean: float) -> bool:
        return self.at_least <= mean <= self.at_most

    def making(self, value: bool) -> float:
        """An amount at which the fact has this value: none, or full, where one of those will do."""
        return next(mean for mean in (0.0, 1.0, (self.at_least + self.at_most) / 2) if self.holds(mean) == value)


@dataclass(frozen=True)
class Lock:
    """A fact that is the state of a lock on an object's joint. A locked joint stays where it is."""

    object: str
    locked_when: bool


Reading: TypeAlias = Amount | Lock


@dataclass(frozen=True)
class Mishap:
    """Each grasp of an object makes `(sets object)` true with this chance, if `(only object)` holds or is not given."""

    sets: str
    chance: float
    only: str | None = None


@dataclass(frozen=True)
class Physics:
    floor: float = 0.0
    """Height of the ground."""
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    transfers: tuple[Transfer, ...] = ()
    facts: Mapping[Fact, Reading] = field(default_factory=dict)
    mishaps: tuple[Mishap, ...] = ()
    unmodelled: frozenset[str] = frozenset()
    """Predicates that skills are meant to change, and that no rule covers. The simulator cannot observe them."""

    def starting_amounts(self, true: frozenset[Fact]) -> dict[str, Array]:
        """Each quantity's amounts in a world where, of the facts that read them, just these are true."""
        means = {name: quantity.amount for name, quantity in self.quantities.items()}
        for fact, reading in self.facts.items():
            if isinstance(reading, Amount) and reading.holds(means[reading.quantity]) != (fact in true):
                means[reading.quantity] = reading.making(fact in true)
        return {name: np.full(self.quantities[name].cells, mean) for name, mean in means.items()}
