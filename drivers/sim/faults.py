"""Faults that can be injected into the simulator, and their text."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from planner.model.facts import Fact
from planner.model.pddl import objects_for
from planner.model.project import Project
from planner.model.spatial import Travelled
from planner.model.words import counted, folded

FORMS = "'false=(FACT)', 'true=(FACT)', fail=SKILL@0.5, silent=SKILL, move=OBJECT@0.05, link=SKILL@0.5 or flaky=0.2"
FURTHEST = 10.0
"""Metres that an object may be moved."""


@dataclass(frozen=True)
class SetFact:
    """The true world changes, and the belief does not."""

    fact: Fact
    value: bool


@dataclass(frozen=True)
class Fail:
    """The skill's policy fails once, this far through."""

    skill: str
    fraction: float


@dataclass(frozen=True)
class Silent:
    """The skill's policy reports success once, having done nothing."""

    skill: str


@dataclass(frozen=True)
class Shift:
    """An object slides this far, in a direction that the seed picks."""

    object: str
    metres: float


@dataclass(frozen=True)
class DropLink:
    """The link drops once, this far through the skill's policy, and stays down until the next `connect`."""

    skill: str
    fraction: float


@dataclass(frozen=True)
class Flaky:
    """From now on each policy fails with this chance: half of those times silently, and otherwise at any point."""

    chance: float


SkillFault: TypeAlias = Fail | Silent | DropLink
SimFault: TypeAlias = SetFact | Shift | Flaky | SkillFault


def parse_fault(text: str, project: Project) -> SimFault:
    """Raises `ValueError`, with one sentence that says what would work."""
    kind, _, rest = (part.strip() for part in folded(text).partition("="))
    name, _, number = (part.strip() for part in rest.partition("@"))
    try:
        match kind:
            case "true" | "false":
                return SetFact(_fact(rest, project), kind == "true")
            case "fail" | "link":
                skill = _known(name, project.skills, "skill")
                fraction = _number(number, 1, f"how far through, as in {kind}={skill}@0.5")
                return Fail(skill, fraction) if kind == "fail" else DropLink(skill, fraction)
            case "silent":
                return Silent(_known(rest, project.skills, "skill"))
            case "move":
                name = _known(name, project.scene, "object")
                if project.state.placements[name].joint is not None:
                    raise ValueError(f"'{name}' is on a joint, so move what it is mounted on")
                return Shift(name, _number(number, FURTHEST, f"the metres to move, as in move={name}@0.05"))
            case "flaky":
                return Flaky(_number(rest, 1, "a chance, as in flaky=0.2"))
        raise ValueError(f"write {FORMS}")
    except ValueError as error:
        raise ValueError(f"The fault {text[:80]!r} cannot be used: {error}.") from None


def _known(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        raise ValueError(f"there is no {what} {name[:80]!r}; known: {', '.join(sorted(known)) or 'none'}")
    return name


def _number(text: str, most: float, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= most:
        raise ValueError(f"give a number from 0 to {most:g} for {what}")
    return value


def _fact(text: str, project: Project) -> Fact:
    if not re.fullmatch(r"\(\s*[^()\s][^()]*\)", text):
        raise ValueError("write one fact in brackets, as (PREDICATE OBJECT ...)")
    name, *args = text[1:-1].split()
    domain = project.domain
    parameters = domain.predicates[_known(name, domain.predicates, "predicate")].parameters
    if len(args) != len(parameters):
        raise ValueError(f"'{name}' takes {counted(len(parameters), 'object')}, not {len(args)}")
    for arg, parameter in zip(args, parameters, strict=True):
        _known(arg, objects_for(parameter, domain, project.problem), " or ".join(parameter.types))
    if name in domain.derived:
        raise ValueError(f"'{name}' is derived, so set the facts that it follows from")
    spatial = project.spatial.get(name)
    if spatial and not (isinstance(spatial, Travelled) and project.state.placements[args[0]].joint is not None):
        raise ValueError(f"'{name}' follows from where things are, so use move=OBJECT@METRES")
    return Fact(name, tuple(args))
