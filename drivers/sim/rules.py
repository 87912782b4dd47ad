"""The part of the true world that is not geometry: quantities on surfaces, locks, and flags."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from drivers.sim.bodies import Bodies, Touch
from planner.model.facts import Fact
from planner.model.physics import Amount, Lock, Physics, Quantity, Transfer
from planner.model.pose import Array, apply, invert

REACH = 0.004
"""Metres from a pressing shape within which a quantity is touched: the give of felt, or the depth of paste."""


class Rules:
    """An array in `amounts` is replaced when it changes, never written to."""

    def __init__(self, physics: Physics, true: frozenset[Fact], rng: np.random.Generator) -> None:
        self._physics, self._rng = physics, rng
        self.amounts = physics.starting_amounts(true)
        self._flags = {fact for fact in true if not isinstance(physics.facts.get(fact), Amount)}

    def holds(self, fact: Fact) -> bool:
        reading = self._physics.facts.get(fact)
        if isinstance(reading, Amount):
            return reading.holds(float(self.amounts[reading.quantity].mean()))
        return fact in self._flags

    def true_facts(self) -> frozenset[Fact]:
        return frozenset(filter(self.holds, (*self._flags, *self._physics.facts)))

    def set(self, fact: Fact, value: bool) -> None:
        reading = self._physics.facts.get(fact)
        if not isinstance(reading, Amount):
            (self._flags.add if value else self._flags.discard)(fact)
        elif self.holds(fact) != value:
            self.amounts[reading.quantity] = np.full_like(self.amounts[reading.quantity], reading.making(value))

    def apply_locks(self, bodies: Bodies) -> None:
        locks = [(fact, reading) for fact, reading in self._physics.facts.items() if isinstance(reading, Lock)]
        locked = {lock.object for fact, lock in locks if self.holds(fact) == lock.locked_when}
        for name in bodies.joints():
            bodies.lock(name, name in locked)

    def grasped(self, name: str) -> None:
        for mishap in self._physics.mishaps:
            if (mishap.only is None or self.holds(Fact(mishap.only, (name,)))) and self._rng.random() < mishap.chance:
                self.set(Fact(mishap.sets, (name,)), True)

    def rub(self, bodies: Bodies) -> None:
        """Carry out each transfer whose objects now press together."""
        for transfer in self._physics.transfers:
            surface, by = bodies.ids.get(self._physics.quantities[transfer.source].object), bodies.ids.get(transfer.by)
            if surface is None or by is None:
                continue
            touches = list(bodies.touches([surface], by))
            force = sum(float(np.linalg.norm(touch.force)) for touch in touches)
            if touches and transfer.force[0] <= force <= transfer.force[1] and all(map(self.holds, transfer.only_if)):
                self._transfer(transfer, bodies, touches)

    def _transfer(self, transfer: Transfer, bodies: Bodies, touches: list[Touch]) -> None:
        source = self._physics.quantities[transfer.source]
        given = self.amounts[transfer.source] * _touched(source, bodies, touches, {t.other_geom for t in touches})
        if not given.any():
            return
        share = 1.0
        if transfer.target is not None:
            target = self._physics.quantities[transfer.target]
            room = (1 - self.amounts[transfer.target]) * _touched(target, bodies, touches, {t.geom for t in touches})
            if not room.any():
                return
            supply, demand = given.mean() * source.capacity, room.mean() * target.capacity
            share = min(demand / supply, 1.0)
            self.amounts[transfer.target] = self.amounts[transfer.target] + room * min(supply / demand, 1.0)
        self.amounts[transfer.source] = self.amounts[transfer.source] - given * share


def _touched(quantity: Quantity, bodies: Bodies, touches: list[Touch], pressing: set[int]) -> NDArray[np.bool_]:
    """The cells whose centres lie under a shape that presses. A patch of one cell is touched by any contact on it."""
    world_tform_patch = bodies.pose(quantity.object) @ quantity.object_tform_patch
    centres = apply(world_tform_patch, quantity.centres)
    touched = np.min([_distances(bodies, geom, centres) for geom in pressing], 0) <= REACH
    if quantity.cells == (1, 1):
        points = apply(invert(world_tform_patch), [touch.point for touch in touches])
        touched |= (np.abs(points) <= np.array([*quantity.size, 0]) / 2 + REACH).all(1).any()
    return touched


def _distances(bodies: Bodies, geom: int, points: Array) -> Array:
    """From a shape, with a mesh taken as its box. Inside it they are not positive."""
    centre, half = bodies.model.geom_aabb[geom].reshape(2, 3)
    local = np.abs((points - bodies.data.geom_xpos[geom]) @ bodies.data.geom_xmat[geom].reshape(3, 3) - centre)
    radial, along = np.hypot(local[..., 0], local[..., 1]), local[..., 2]
    kind = mujoco.mjtGeom(bodies.model.geom_type[geom])
    if kind in (mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_CAPSULE):
        return np.hypot(radial, np.maximum(along - half[2] + half[0], 0)) - half[0]
    if kind == mujoco.mjtGeom.mjGEOM_CYLINDER:
        return np.hypot(np.maximum(radial - half[0], 0), np.maximum(along - half[2], 0))
    return np.linalg.norm(np.maximum(local - half, 0), axis=-1)
