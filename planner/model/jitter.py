"""Seeded variation of a scene."""

import numpy as np

from planner.model.pose import translation
from planner.model.state import WorldState

TRIES = 50


def jittered(state: WorldState, metres: float, seed: int) -> WorldState:
    """Each loose movable slides by up to `metres` along x and along y, but not into another."""
    rng = np.random.default_rng(seed)
    loose = [
        name
        for name, placement in state.placements.items()
        if state.scene[name].movable and placement.joint is None and state.carrier(name) is None
    ]
    for name in loose if metres else ():
        parent, riders = state.placements[name].parent, state.riders(name)
        others = [other for other in loose if other not in (name, parent, *riders)]
        centres = np.array([state.pose(other)[:3, 3] for other in others]).reshape(-1, 3)
        least = np.minimum(
            [_radius(state, name) + _radius(state, other) for other in others],
            np.linalg.norm(centres - state.pose(name)[:3, 3], axis=1),
        )
        for _ in range(TRIES):
            moved = translation([*rng.uniform(-metres, metres, 2), 0]) @ state.pose(name)
            if (np.linalg.norm(centres - moved[:3, 3], axis=1) >= least).all():
                state = state.moved(name, moved)
                break
    return state


def _radius(state: WorldState, name: str) -> float:
    """Of a circle around the object, seen from above."""
    return float(np.linalg.norm(np.abs(state.scene[name].bounds[:, :2]).max(0)))
