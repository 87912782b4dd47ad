"""Sliding an object aside, as a passer-by might."""

import math
from dataclasses import replace

import mujoco
import numpy as np

from drivers.sim.world import World
from planner.model.pose import invert, translation
from planner.model.spatial import On
from planner.model.state import WorldState

DIRECTIONS = 12
OVERLAP = 0.002
"""Metres of overlap beyond which one thing is in another, and not merely on it."""


def shift(world: World, name: str, metres: float, rng: np.random.Generator) -> None:
    """Level, and with its riders. It takes a direction in which it hits nothing and stays on its support, if any."""
    state, first = world.state(), rng.uniform(0, math.tau)
    parent = state.placements[name].parent
    headings = first + np.arange(DIRECTIONS) * math.tau / DIRECTIONS
    options = [_slid(state, name, metres * math.cos(heading), metres * math.sin(heading)) for heading in headings]
    options.sort(key=lambda option: not (parent in state.scene and On().holds(option, (name, parent))))
    for option in (*options, options[0]):
        world.arrange(option)
        if not _overlaps(world, (name, *state.riders(name))):
            return


def _slid(state: WorldState, name: str, x: float, y: float) -> WorldState:
    placement = state.placements[name]
    moved = invert(state.pose(placement.parent)) @ translation((x, y, 0)) @ state.shut_pose(name)
    return state.placed(name, replace(placement, parent_tform_object=moved))


def _overlaps(world: World, names: tuple[str, ...]) -> bool:
    """By distances, since MuJoCo makes no contact between two fixed things."""
    model, data = world.model, world.data
    moved = np.isin(model.geom_bodyid, [world.bodies.ids[name] for name in names])
    others = np.flatnonzero(~moved & (model.geom_contype != 0))
    return any(
        mujoco.mj_geomDistance(model, data, geom, other, 0.0, None) < -OVERLAP
        for geom in np.flatnonzero(moved)
        for other in others
    )
