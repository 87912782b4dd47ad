"""What a search tells its listener. Ids count from 0 within one search."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from planner.model.facts import Action
from planner.model.plan import Learned
from planner.model.pose import Array
from planner.model.state import WorldState


class Verdict(IntEnum):
    """What became of one sample."""

    CHOSEN = 0
    SPARE = 1
    """Nothing was found against it, but another was chosen."""
    HAND_HITS = 2
    """The hand or its load collides; no configuration was solved for."""
    OUT_OF_REACH = 3
    ROBOT_HITS = 4
    PATH_OUT_OF_REACH = 5
    """The start is in reach, but the approach, the nominal motion or the retreat is not."""
    VOLUME_BLOCKED = 6
    NO_PATH = 7
    BANNED = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")

    def cause(self, obstacle: str | None) -> str:
        """Such as "hit shelf" or "out of reach"."""
        return f"hit {obstacle}" if obstacle and self > Verdict.SPARE else self.label


@dataclass(frozen=True, eq=False)
class Samples:
    """A batch of candidate endpoints, one a row."""

    world_tform_tool: Array
    """(n, 4, 4): the hand where the sample was judged, which for a hit is where it hits; for a walk, the base."""
    q: Array
    """(n, variables): the configuration there. With `HAND_HITS` and `OUT_OF_REACH` the arm is not at the sample."""
    verdicts: NDArray[np.int64]
    bodies: NDArray[np.int64]
    """(n, 2): the colliding pair, as indices into `names`, or -1. The second is the obstacle."""
    names: tuple[str, ...]
    """The scene's objects, then the robot's links."""

    def causes(self) -> Counter[str]:
        """How many were rejected for each cause."""
        rejected = self.verdicts > Verdict.SPARE
        verdicts, obstacles = self.verdicts[rejected].tolist(), self.bodies[rejected, 1].tolist()
        return Counter(
            Verdict(verdict).cause(self.names[obstacle] if obstacle >= 0 else None)
            for verdict, obstacle in zip(verdicts, obstacles, strict=True)
        )


@dataclass(frozen=True)
class NodeOpened:
    """A node of the refinement graph. It knows what its ancestors learned, and `learned` besides."""

    node: int
    parent: int | None
    learned: tuple[Learned, ...]
    actions: tuple[Action, ...]
    """Its symbolic plan; empty if it has none."""


class Work(StrEnum):
    ENDPOINTS = "endpoints"
    MOTION = "motion"


@dataclass(frozen=True, eq=False)
class Attempted:
    """One try at one step's endpoints, or at its motions."""

    attempt: int
    node: int
    step: int
    action: Action
    work: Work
    succeeded: bool
    state: WorldState
    """The world as the samples saw it."""
    arm: str | None
    samples: Samples
    seconds: float
    """The one field that a seed does not fix."""


@dataclass(frozen=True)
class Backjumped:
    """The search returns to the step that chose the value that is to blame."""

    node: int
    step: int
    to_step: int


class NodeOutcome(StrEnum):
    SOLVED = "solved"
    LEARNED = "learned"
    NO_SYMBOLIC_PLAN = "no symbolic plan"
    BUDGET_SPENT = "budget spent"


@dataclass(frozen=True)
class NodeClosed:
    """A node may be revisited with a wider budget, and so be closed more than once."""

    node: int
    outcome: NodeOutcome
    explanation: str = ""


@dataclass(frozen=True)
class Covered:
    """With chance outcomes: a branch was refined, and the plan now covers this much probability."""

    probability: float
    branch_probability: float
    branch_cost: float


SearchEvent: TypeAlias = NodeOpened | Attempted | Backjumped | NodeClosed | Covered
