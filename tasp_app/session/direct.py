"""Loading and planning in the caller's own process, with no driver and no thread."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from planner.formats.pddl import parse_fact, parse_goal
from planner.model.diagnostics import bad
from planner.model.facts import Fact
from planner.model.jitter import jittered
from planner.model.plan import PlanResult
from planner.model.project import Project
from planner.model.request import check_search
from planner.model.trace import SearchEvent
from tasp_app.session import trust as trusting
from tasp_app.session.belief import Belief, Source

if TYPE_CHECKING:
    from planner.search import Planner

MOST_JITTER = 10.0


def load(project: str | Path, *, trust: bool = False) -> Project:
    """Read a project's folder, or a bundled project by its name. Raises `InputError` with every problem in it.

    With `trust`, the folder's own code may run, now and from now on.
    """
    return trusting.load(project, trusting=trust)


def believe(
    project: Project,
    *,
    true: Iterable[Fact | str] = (),
    false: Iterable[Fact | str] = (),
    unknown: Iterable[Fact | str] = (),
    goal: str | None = None,
    jitter: float = 0.0,
    seed: int = 0,
) -> Belief:
    """The project's initial belief, with these facts and this goal, and its movables shifted by up to `jitter` m."""
    check_search(seed)
    if not 0 <= jitter <= MOST_JITTER:
        raise bad("jitter", f"give metres from 0 to {MOST_JITTER:g}, not {jitter}")
    values: dict[Fact, bool | None] = {}
    for word, value, texts in (("true", True, true), ("false", False, false), ("unknown", None, unknown)):
        for text in [texts] if isinstance(texts, str | Fact) else texts:
            fact = parse_fact(str(text), project.domain, project.problem, word)
            if values.setdefault(fact, value) != value:
                raise bad(word, f"{fact} has already been given another value")
    belief = Belief.initial(project, jittered(project.state, jitter, seed)).told(values.items(), Source.ASSUMED)
    return belief if goal is None else replace(belief, goal=parse_goal(goal, project.domain, project.problem))


def planner_for(project: Project) -> "Planner":
    from planner.search import Planner

    return Planner(project, functools.partial(trusting.code, project))


def plan(
    project: Project,
    belief: Belief | None = None,
    *,
    seed: int = 0,
    time_limit: float = 30.0,
    motion_planner: str | None = None,
    listen: Callable[[SearchEvent], None] | None = None,
) -> PlanResult:
    """Plan from a belief, by default the project's own. `listen` hears each event of the search."""
    check_search(seed, time_limit, motion_planner)
    request = (belief or Belief.initial(project)).request()
    request = replace(request, seed=seed, time_limit=time_limit, motion_planner=motion_planner)
    return planner_for(project).plan(request, listen)
