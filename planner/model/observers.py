"""How a project says that an observation predicate is read."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class FromDriver:
    """The driver is asked: the simulator reads its true world, and a robot its perception. If it cannot tell,
    the operator is asked."""


@dataclass(frozen=True)
class FromFunction:
    """A lab's function, `file.py:function` or an entry point, called as `function(fact, state)`. It returns
    True, False, or None if it cannot tell."""

    source: str


@dataclass(frozen=True)
class FromOperator:
    """The operator is always asked."""


Observer: TypeAlias = FromDriver | FromFunction | FromOperator
