"""Turning a geometric failure into preconditions of the symbolic problem, which knows nothing of geometry.

An object's *whereabouts* is the action that last moved it, or None while it is as it was at the start. A lesson says
that an action cannot be done while the objects that it works on, and some member of each set of blockers, have the
whereabouts that they had when it failed. So a door that blocks while shut at the start, and again once opened, is
cleared by shutting it later.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planner.model.facts import Action, Fact, Literal
from planner.model.plan import Learned
from planner.model.project import Project
from planner.search.failures import Failure
from planner.search.job import Job, changed_by, owner
from planner.symbolic import Task

MOST_SETS = 16


class Whereabouts(NamedTuple):
    name: str
    since: Action | None

    @property
    def fact(self) -> Fact:
        return Fact("(whereabouts)", (self.name, str(self.since)))


class Lesson(NamedTuple):
    learned: Learned
    action: Action
    """The one that is held back. For a blocked walk it is the skill that follows, since that set where it was going."""
    context: tuple[Whereabouts, ...]
    blockers: tuple[tuple[Whereabouts, ...], ...]


Since = Mapping[str, Action]
"""The action that last moved each object that has moved."""


def moved(project: Project, since: Since, actions: Iterable[Action]) -> Since:
    return {
        **since,
        **{name: action for action in actions for name in changed_by(project.skills[action.skill], action)},
    }


def lesson_from(project: Project, failure: Failure, since: Since, clearable: frozenset[str]) -> Lesson:
    """`since` is as it stands before the stage that failed."""
    stage = failure.stage
    sets = sorted((sorted(names) for names in failure.blockers), key=lambda names: (len(names), names))
    least = [names for names in sets if not any(other < set(names) for other in failure.blockers)][:MOST_SETS]
    job = Job(project, stage.main, failure.state)
    about = [owner(job.frame)] if least else [*job.objects, job.load]
    return Lesson(
        Learned(failure.action, tuple(map(tuple, least))),
        stage.main,
        tuple(Whereabouts(name, since.get(name)) for name in dict.fromkeys(about) if name and name in clearable),
        tuple(tuple(Whereabouts(name, since.get(name)) for name in names) for names in least),
    )


def taught(task: Task, lessons: Iterable[Lesson], since: Since, movers: Mapping[str, Sequence[Action]]) -> Task:
    """The task with the lessons compiled in. `movers` gives the actions that move each object."""
    conditions: dict[Action, list[list[list[Literal]]]] = defaultdict(list)
    tracked: dict[Whereabouts, None] = {}
    for lesson in lessons:
        ways = [*((place,) for place in lesson.context), *lesson.blockers]
        conditions[lesson.action].append([[Literal(place.fact, False) for place in way] for way in ways])
        tracked.update(dict.fromkeys(place for way in ways for place in way))
    effects: dict[Action, list[Literal]] = defaultdict(list)
    for place in tracked:
        fact = place.fact
        for action in movers.get(place.name, ()):
            effects[action].append(Literal(fact, action == place.since))
    return task.extended([place.fact for place in tracked if place.since == since.get(place.name)], effects, conditions)
