"""What the session takes the world to be."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from planner.model.facts import Fact, Literal
from planner.model.pddl import Formula
from planner.model.project import Project
from planner.model.request import PlanRequest
from planner.model.state import WorldState


class Source(StrEnum):
    ASSUMED = "assumed"
    PREDICTED = "predicted"
    SENSED = "sensed"
    OPERATOR = "operator"


@dataclass(frozen=True)
class Known:
    """A fact's value, which is None where it is unknown, with where it came from and the session's time then."""

    value: bool | None
    source: Source = Source.ASSUMED
    time: float = 0.0


ABSENT = Known(False)


@dataclass(frozen=True, eq=False)
class Belief:
    """`facts` has the spatial ones too, and no derived ones. A fact that it leaves out is assumed to be false."""

    state: WorldState
    facts: Mapping[Fact, Known]
    goal: Formula

    @staticmethod
    def initial(project: Project, state: WorldState | None = None) -> "Belief":
        """What the project's files say, with things where `state` has them."""
        state = state or project.state
        stated = {fact for fact in project.problem.init if fact.predicate not in project.spatial}
        facts = dict.fromkeys(sorted(stated | project.spatial_facts(state)), Known(True))
        return Belief(state, facts | dict.fromkeys(sorted(project.problem.unknown), Known(None)), project.problem.goal)

    def known(self, fact: Fact) -> Known:
        return self.facts.get(fact, ABSENT)

    @property
    def true(self) -> frozenset[Fact]:
        return frozenset(fact for fact, known in self.facts.items() if known.value)

    @property
    def unknown(self) -> frozenset[Fact]:
        return frozenset(fact for fact, known in self.facts.items() if known.value is None)

    def stated(self, project: Project) -> frozenset[Fact]:
        """The facts that a problem file would give."""
        return frozenset(fact for fact in self.true if fact.predicate not in project.spatial)

    def told(self, values: Iterable[Literal | tuple[Fact, bool | None]], source: Source, time: float = 0.0) -> "Belief":
        return replace(self, facts={**self.facts, **{fact: Known(value, source, time) for fact, value in values}})

    def moved(self, project: Project, state: WorldState, names: Collection[str], time: float) -> "Belief":
        """The operator says where these objects are, which settles their spatial facts."""
        before, after = project.spatial_facts(self.state), project.spatial_facts(state)
        theirs = {
            fact for fact in {*self.facts, *after} if fact.predicate in project.spatial and {*fact.args} & {*names}
        }
        settled = (before ^ after) | {fact for fact in theirs if self.known(fact).value != (fact in after)}
        return replace(self, state=state).told(
            ((fact, fact in after) for fact in sorted(settled)), Source.OPERATOR, time
        )

    def request(self) -> PlanRequest:
        return PlanRequest(self.state, self.true, self.unknown, self.goal)
