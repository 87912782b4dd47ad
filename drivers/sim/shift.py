"""Sliding an object aside, as a passer-by might."""

import math

import mujoco
import numpy as np

from drivers.sim.world import World
from planner.model.pose import translation
from planner.model.spatial import On

DIRECTIONS = 12
OVERLAP = 0.002
"""Metres of overlap beyond which one thing is in another, and not merely on it."""


def shift(world: World, name: str, metres: float, rng: np.random.Generator) -> None:
    """Level, and with its riders. It takes a direction in which it hits nothing and stays on its support, if any."""
    state, first = world.state(), rng.uniform(0, math.tau)
    parent = state.placements[name].parent
    headings = first + np.arange(DIRECTIONS) * math.tau / DIRECTIONS
    slides = translation(metres * np.column_stack([np.cos(headings), np.sin(headings), np.zeros(DIRECTIONS)]))
    options = [state.moved(name, slide @ state.shut_pose(name)) for slide in slides]
    options.sort(key=lambda option: not (parent in state.scene and On().holds(option, (name, parent))))
    for option in (*options, options[0]):
        world.arrange(option)
        if not _overlaps(world, (name, *state.riders(name))):
            return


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
