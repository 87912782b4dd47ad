"""Why a stage could not be refined, and which arms should make room for another try."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from planner.model.facts import Action
from planner.model.plan import Step
from planner.model.state import WorldState
from planner.model.trace import Samples, Work
from planner.search.stages import Stage
from planner.search.staging import Parking, bodies_of
from planner.search.tally import Blockers


@dataclass
class Failure:
    stage: Stage
    action: Action
    state: WorldState
    work: Work = Work.ENDPOINTS
    causes: Counter[str] = field(default_factory=Counter)
    blockers: Blockers = field(default_factory=set)
    """Sets of objects, any one of which would let the stage through if it were cleared."""
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each moving body hit each obstacle."""
    mover: str | None = None
    """The arm whose path was not found."""
    arms: tuple[str, ...] = ()
    """The arms that stood in that path."""
    fault: str = ""
    """Set where no sampling could help."""

    def count(self, samples: Samples) -> None:
        self.causes += samples.causes()
        names = samples.names
        self.pairs.update((names[mover], names[hit]) for mover, hit in samples.bodies.tolist() if mover >= 0)

    @staticmethod
    def of(step: Step, index: int, fault: str) -> "Failure":
        return Failure(Stage(index, None, step.action), step.action, step.before, fault=fault)


def arms_hit(failure: Failure) -> list[str]:
    """The arms that rejected samples hit, or whose loads they hit. An arm that hits itself does not count."""
    bodies = {arm: bodies_of(failure.state, arm) for arm in failure.state.robot.arms}
    return [arm for arm, own in bodies.items() if any(hit in own and mover not in own for mover, hit in failure.pairs)]


def parked_after(failure: Failure, parked: Mapping[str, Parking]) -> dict[str, Parking]:
    """Arms that stood in a path go first, and go home. One for which that has failed tries another pose."""
    blamed = {*failure.arms, failure.mover}
    return {
        arm: Parking.HOME if arm not in parked else Parking.ASIDE if arm in blamed else parked[arm]
        for arm in (*failure.arms, *parked)
    }
