"""The `simulation` section of a project."""

import math
from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from planner.formats.pddl import parse_fact
from planner.formats.place import Place
from planner.formats.sections import Fraction, Name, Number, Posed, Positive, Range, Rgba, Section, Text
from planner.model.diagnostics import InputError
from planner.model.facts import Fact
from planner.model.observers import FromDriver, Observer
from planner.model.pddl import Domain, Problem
from planner.model.physics import Amount, Lock, Mishap, Physics, Quantity, Reading, Transfer
from planner.model.scene import Scene
from planner.model.shapes import GREY

MOST_CELLS = 40_000


class QuantitySection(Posed):
    """Ink, paste, water or the like on a rectangle. The pose is its centre on the object, with z out of the surface."""

    object: Name
    size: tuple[Positive, Positive]
    cell: Positive | None = None
    """Metres along the side of one cell of the grid. By default the rectangle is one cell."""
    amount: Fraction = 1.0
    """At the start, unless the problem's init says otherwise of a fact that reads it."""
    capacity: Positive = 1.0
    """How much the whole rectangle holds, beside the quantities that it feeds or is fed by."""
    colour: Rgba = GREY

    @property
    def cells(self) -> tuple[int, int]:
        x, y = (max(1, round(min(side / (self.cell or side), 1e9))) for side in self.size)
        return x, y

    @model_validator(mode="after")
    def _few_cells(self) -> Self:
        if math.prod(self.cells) > MOST_CELLS:
            raise ValueError(f"this makes {math.prod(self.cells):,} cells, and the most is {MOST_CELLS:,}; raise cell")
        return self


class TransferSection(Section):
    """Contact removes a quantity, or moves it into another."""

    source: Name = Field(alias="from")
    to: Name | None = None
    """The quantity that gets it, when their two objects press together."""
    by: Name | None = None
    """The object that wipes it away."""
    force: Range | None = None
    """Least and most newtons between the two objects. By default any from 0.1."""
    only_if: tuple[Text, ...] = ()
    """Observation facts that must hold."""

    @model_validator(mode="after")
    def _one_taker(self) -> Self:
        if (self.to is None) == (self.by is None):
            raise ValueError("give either to, the quantity that gets it, or by, the object that wipes it away")
        return self


class ReadingSection(Section):
    """What a fact says of the true world."""

    quantity: Name | None = None
    """The fact holds while this quantity's mean amount is within the bounds."""
    at_least: Fraction = 0.0
    at_most: Fraction = 1.0
    locks: Name | None = None
    """This object's joint cannot move while the fact holds."""
    unlocks: Name | None = None
    """This object's joint can move only while the fact holds."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(name is not None for name in (self.quantity, self.locks, self.unlocks)) != 1:
            raise ValueError("give exactly one of quantity, locks and unlocks")
        if (self.quantity is None) != ((self.at_least, self.at_most) == (0, 1)):
            raise ValueError("a quantity, and nothing else, needs at_least above 0 or at_most below 1")
        if self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so the fact could never hold")
        return self


class MishapSection(Section):
    """Each grasp of an object may make a fact about it true."""

    sets: Name
    """An observation predicate of one object."""
    chance: Fraction
    only: Name | None = None
    """A predicate of one object, which must hold of it."""


class SimulationSection(Section):
    """How the simulator's true world behaves. The planner and real robots ignore it."""

    floor: Number = 0.0
    """Height of the ground."""
    quantities: dict[Name, QuantitySection] = Field(default_factory=dict)
    transfers: tuple[TransferSection, ...] = ()
    facts: dict[Text, ReadingSection] = Field(default_factory=dict)
    """By fact, as `(PREDICATE OBJECT ...)`."""
    mishaps: tuple[MishapSection, ...] = ()


def read_physics(
    at: Place, scene: Scene, domain: Domain, problem: Problem, observers: Mapping[str, Observer]
) -> Physics:
    """`at` is the section's place. Problems are reported there, and whatever has one is left out."""
    section = at.parse(SimulationSection, {}) or SimulationSection()
    reader = _Reader(section, scene, domain, problem, observers)
    quantities = {
        name: Quantity(given.object, given.size, given.pose, given.cells, given.amount, given.capacity, given.colour)
        for name, here in (at["quantities"].entries() if section.quantities else ())
        if here["object"].known((given := section.quantities[name]).object, scene, "object")
    }
    transfers = [reader.transfer(at["transfers"][i], given) for i, given in enumerate(section.transfers)]
    facts: dict[Fact, Reading] = {}
    for text, rule in section.facts.items():
        here = at["facts"][text]
        reading, fact = reader.reading(here, rule), reader.fact(here, text)
        if reading and fact and facts.setdefault(fact, reading) is not reading:
            here.error(f"{fact} is already given above, in another spelling")
    mishaps = [reader.mishap(at["mishaps"][i], given) for i, given in enumerate(section.mishaps)]
    modelled = {fact.predicate for fact in facts} | {mishap.sets for mishap in section.mishaps}
    changed = {effect.atom.predicate for action in domain.actions.values() for effect in action.effects}
    unmodelled = frozenset(name for name in changed - modelled if isinstance(observers.get(name), FromDriver))
    physics = Physics(
        section.floor, quantities, tuple(filter(None, transfers)), facts, tuple(filter(None, mishaps)), unmodelled
    )
    if len(quantities) == len(section.quantities):
        _check_start(at["facts"], physics, problem)
    return physics


def _check_start(at: Place, physics: Physics, problem: Problem) -> None:
    amounts = physics.starting_amounts(problem.init)
    for fact, reading in physics.facts.items():
        if isinstance(reading, Amount) and reading.holds(amounts[reading.quantity].mean()) != (fact in problem.init):
            at[str(fact)].error(f"with the other facts that read '{reading.quantity}', this cannot start as the "
                                "problem's init says; give that quantity an amount that fits them all")  # fmt: skip


class _Reader:
    """Checks the names in the section's rules."""

    def __init__(
        self,
        section: SimulationSection,
        scene: Scene,
        domain: Domain,
        problem: Problem,
        observers: Mapping[str, Observer],
    ) -> None:
        self.quantities, self.scene = section.quantities, scene
        self.domain, self.problem, self.observers = domain, problem, observers

    def fact(self, at: Place, text: str) -> Fact | None:
        try:
            fact = parse_fact(text, self.domain, self.problem)
        except InputError as error:
            at.error(error.diagnostics[0].message)
            return None
        return fact if at.known(fact.predicate, self.observers, "observation predicate") else None

    def transfer(self, at: Place, given: TransferSection) -> Transfer | None:
        facts = tuple(filter(None, (self.fact(at["only_if"][i], text) for i, text in enumerate(given.only_if))))
        known = [at["from"].known(given.source, self.quantities, "quantity")]
        known += [at["to"].known(given.to, self.quantities, "quantity")] if given.to else []
        known += [at["by"].known(given.by, self.scene, "object")] if given.by else []
        if not all(known):
            return None
        by = given.by or self.quantities[given.to or ""].object
        if by == self.quantities[given.source].object:
            at.error(f"'{by}' cannot press on itself; a transfer needs two objects")
        return Transfer(given.source, by, given.to, given.force or Transfer.force, facts)

    def reading(self, at: Place, given: ReadingSection) -> Reading | None:
        if given.quantity:
            known = at["quantity"].known(given.quantity, self.quantities, "quantity")
            return Amount(given.quantity, given.at_least, given.at_most) if known else None
        name = given.locks or given.unlocks or ""
        jointed = [other for other, thing in self.scene.items() if thing.joint]
        return Lock(name, given.locks is not None) if at.known(name, jointed, "jointed object") else None

    def mishap(self, at: Place, given: MishapSection) -> Mishap | None:
        unary = [name for name, predicate in self.domain.predicates.items() if len(predicate.parameters) == 1]
        observed = [name for name in unary if name in self.observers]
        known = at["sets"].known(given.sets, observed, "one-object observation predicate")
        known &= given.only is None or at["only"].known(given.only, unary, "one-object predicate")
        return Mishap(given.sets, given.chance, given.only) if known else None
