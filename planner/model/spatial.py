"""Spatial predicates: facts that follow from geometry, by one definition for planner, simulator and supervisor.

Each rule takes the fact's arguments in the order that its docstring gives.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from planner.model.pose import apply, invert
from planner.model.shapes import Cylinder
from planner.model.state import WorldState


@dataclass(frozen=True)
class Holding:
    """(arm object), or (object) for any arm."""

    def holds(self, state: WorldState, args: tuple[str, ...]) -> bool:
        parent = state.placements[args[-1]].parent
        return parent in state.robot.arms and args[:-1] in ((), (parent,))


@dataclass(frozen=True)
class Empty:
    """(arm), or () for every arm."""

    def holds(self, state: WorldState, args: tuple[str, ...]) -> bool:
        return all(state.held_by(arm) is None for arm in args or state.robot.arms)


@dataclass(frozen=True)
class On:
    """(object support): not in a hand, wholly over the support's surface, and level with it, within `tolerance`."""

    tolerance: float = 0.01

    def holds(self, state: WorldState, args: tuple[str, ...]) -> bool:
        name, support = args
        surface, placement = state.scene[support].surface, state.placements[name]
        if surface is None or name == support or placement.parent in state.robot.arms or placement.joint is not None:
            return False
        surface_tform_object = invert(state.pose(support) @ surface.object_tform_surface) @ state.pose(name)
        low, high = np.full(3, np.inf), np.full(3, -np.inf)
        for geom in state.scene[name].geoms:
            if isinstance(geom.shape, Cylinder):
                placed = surface_tform_object @ geom.body_tform_geom
                along = np.minimum(np.abs(placed[:3, 2]), 1)
                half = along * geom.shape.length / 2 + np.sqrt(1 - along**2) * geom.shape.radius
                points = placed[:3, 3] + np.array([-half, half])
            else:
                points = apply(surface_tform_object, geom.corners)
            low, high = np.minimum(low, points.min(0)), np.maximum(high, points.max(0))
        overhang = np.maximum(-low[:2], high[:2]) - np.array(surface.size) / 2
        return bool(overhang.max() <= self.tolerance and abs(low[2]) <= self.tolerance)


@dataclass(frozen=True)
class Travelled:
    """(object): between these fractions of its joint's travel. One that has come off its joint counts as 1."""

    at_least: float = -np.inf
    at_most: float = np.inf

    def holds(self, state: WorldState, args: tuple[str, ...]) -> bool:
        return state.scene[args[0]].joint is not None and self.at_least <= state.travel(args[0]) <= self.at_most


@dataclass(frozen=True)
class Near:
    """(object): the base is within this distance of it, measured along the floor.

    The base may be near several things at once, so a skill that was to make this false has not failed if it holds.
    """

    within: float = 1.5

    def holds(self, state: WorldState, args: tuple[str, ...]) -> bool:
        if state.robot.base is None:
            return False
        position = state.q[state.robot.indices(state.robot.base.joints[:2])]
        return bool(np.linalg.norm(state.shut_pose(args[0])[:2, 3] - position) <= self.within)


Spatial: TypeAlias = Holding | Empty | On | Travelled | Near
