"""What collision checks find."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array
from planner.motion.kernels.probe import VERDICT
from planner.motion.kernels.queries import find_contacts


class Contacts(NamedTuple):
    """The verdict on N candidates, each a configuration or a path of K samples."""

    free: NDArray[np.bool_]
    """(N,)."""
    objects: NDArray[np.bool_]
    """(N, objects): every standing object that is hit, in the order of `Workspace.objects`."""
    robot: NDArray[np.bool_]
    """(N,): a hit that involves no standing object: the robot itself, the other arm, or what they carry."""
    pair: NDArray[np.int64]
    """(N, 2): one hit, as indices into `Workspace.bodies`, the moving body first; -1 where free.

    A hit on a fixed object is preferred, then one on the robot.
    """
    sample: NDArray[np.int64]
    """(N,): where along K `pair` is hit; -1 where free."""


@dataclass(frozen=True, eq=False)
class Collision:
    """Two bodies, the moving one first, that are closer than they may be at `q`."""

    first: str
    second: str
    q: Array


def contacts_in(world: int, rows: Array, count: int, samples: int, objects: int, floating: bool = False) -> Contacts:
    """Judge `count` candidates of `samples` rows each, in the world at this address."""
    hit, verdicts = np.zeros((count, objects), bool), np.empty((count, VERDICT), np.int64)
    find_contacts(world, rows.ravel(), samples, floating, hit, verdicts)
    return Contacts(verdicts[:, 0] < 0, hit, verdicts[:, 4] > 0, verdicts[:, 1:3], verdicts[:, 3])
