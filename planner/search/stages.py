"""A symbolic plan, cut into the pieces whose values are chosen together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from planner.model.facts import Action
from planner.model.plan import Choice, Envelope, Step
from planner.model.pose import Array
from planner.model.project import Project
from planner.model.state import WorldState
from planner.search.job import Job, walks
from planner.search.legs import Leg


class Stage(NamedTuple):
    """The steps whose endpoints are chosen together: a skill, and the walk that leads to it. Either may be missing."""

    first: int
    """The number of its first step in the plan."""
    walk: Action | None
    work: Action | None

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(action for action in (self.walk, self.work) if action)

    @property
    def main(self) -> Action:
        return self.actions[-1]


@dataclass(eq=False)
class Endpoint:
    """A stage with all of its values chosen. Its free motions come later."""

    stage: Stage
    before: WorldState
    after: WorldState
    arrived: WorldState
    """After the walk, with the arms stowed; with no walk, `before`."""
    staged: tuple[tuple[str, Array], ...] = ()
    """The arms that move first, in order, each with the configuration that it goes to."""
    job: Job | None = None
    legs: list[Leg] = field(default_factory=list)
    choice: Choice | None = None
    envelopes: tuple[Envelope | None, Envelope | None] | None = None
    """Set where an earlier plan has them."""
    steps: tuple[Step, ...] = ()
    """Set once its motions are planned."""


def stages_of(project: Project, actions: Sequence[Action]) -> list[Stage]:
    stages: list[Stage] = []
    for index, action in enumerate(actions):
        if walks(project.skills[action.skill]):
            stages.append(Stage(index, action, None))
        elif stages and stages[-1].work is None:
            stages[-1] = stages[-1]._replace(work=action)
        else:
            stages.append(Stage(index, None, action))
    return stages
