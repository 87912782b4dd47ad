"""Ground facts and ground actions. Names are lower case."""

from typing import NamedTuple


class Fact(NamedTuple):
    predicate: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join((self.predicate, *self.args))})"


class Literal(NamedTuple):
    fact: Fact
    value: bool = True

    def __str__(self) -> str:
        return str(self.fact) if self.value else f"(not {self.fact})"


class Action(NamedTuple):
    """A skill with its arguments."""

    skill: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join((self.skill, *self.args))})"
