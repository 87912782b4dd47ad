"""A project: everything that a lab's folder says."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from planner.model.diagnostics import Diagnostic
from planner.model.facts import Fact, Literal
from planner.model.observers import Observer
from planner.model.pddl import Domain, Problem, groundings
from planner.model.physics import Physics
from planner.model.robot import Robot
from planner.model.scene import Scene
from planner.model.skill import Skill
from planner.model.spatial import Near, Spatial
from planner.model.state import WorldState


@dataclass(frozen=True, eq=False)
class Project:
    """Every basic predicate is in exactly one of `spatial`, `observers` and `given`."""

    name: str
    folder: Path
    domain: Domain
    problem: Problem
    state: WorldState
    """The robot, the scene, and where they start."""
    skills: Mapping[str, Skill]
    """One for each action of the domain."""
    spatial: Mapping[str, Spatial] = field(default_factory=dict)
    observers: Mapping[str, Observer] = field(default_factory=dict)
    given: frozenset[str] = frozenset()
    """Predicates that only describe the task, such as which lid fits which jar. They need no confirming."""
    touch: frozenset[frozenset[str]] = frozenset()
    """Pairs that may always touch, such as feet and floor."""
    margin: float = 0.01
    """Metres of clearance that free motion keeps."""
    motion_planner: str = "rrt-connect"
    physics: Physics = field(default_factory=Physics)
    drivers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Each driver's settings, by its name."""
    setting_lines: Mapping[str, int] = field(default_factory=dict)
    """The line of project.yaml that has each driver setting, by keys such as "drivers.sim.seed"."""
    description: str = ""
    files: tuple[Path, ...] = ()
    """Every file that was read."""
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def robot(self) -> Robot:
        return self.state.robot

    @property
    def scene(self) -> Scene:
        return self.state.scene

    def bad_setting(self, driver: str, key: str, message: str) -> Diagnostic:
        """A problem with a driver's dotted setting, at its line, or at that of the nearest key above it."""
        path = ["drivers", driver, *filter(None, key.split("."))]
        lines = (self.setting_lines.get(".".join(path[:end]).lower()) for end in range(len(path), 1, -1))
        line = next(filter(None, lines), 0)
        return Diagnostic(str(self.folder / "project.yaml"), line, f"{'.'.join(path)}: {message}")

    def facts(self, predicates: Iterable[str]) -> Iterator[Fact]:
        """Every well-typed fact of these predicates."""
        for name in predicates:
            for args in groundings(self.domain.predicates[name].parameters, self.domain, self.problem):
                yield Fact(name, args)

    def checkable(self, effect: Literal) -> bool:
        """Whether a skill has failed without this effect. The base may stay near what it has walked away from."""
        return effect.value or not isinstance(self.spatial.get(effect.fact.predicate), Near)

    def spatial_facts(self, state: WorldState) -> frozenset[Fact]:
        """The spatial facts that are true in a state."""
        return frozenset(
            fact for fact in self._spatial_candidates if self.spatial[fact.predicate].holds(state, fact.args)
        )

    @cached_property
    def _spatial_candidates(self) -> tuple[Fact, ...]:
        return tuple(self.facts(self.spatial))
