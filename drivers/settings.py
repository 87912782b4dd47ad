"""Reading a driver's settings into a typed model, before any robot is touched."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from planner.model.diagnostics import Diagnostic, InputError
from planner.model.project import Project

Problem = tuple[str, str]
"""A dotted key, and what is wrong with it."""


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, hide_input_in_errors=True
    )


S = TypeVar("S", bound=Section)


def matching(pattern: str, what: str) -> AfterValidator:
    """For an `Annotated` text. `what` completes "give ..."."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"give {what}")
        return text

    return AfterValidator(check)


def unknown(key: str, names: Iterable[str], known: Iterable[str], what: str) -> Iterator[Problem]:
    known = sorted(known)
    for name in names:
        if name not in known:
            yield key, f"the project has no {what} '{name}'; it has: {', '.join(known) or 'none'}"


class Reader:
    """`given` is the project's settings with the caller's on top. Each method raises `InputError`, with every problem.

    No message repeats a value that did not fit its type, since that might be a password.
    """

    def __init__(self, driver: str, project: Project, given: Mapping[str, Any]) -> None:
        self._driver, self._project, self._given = driver, project, given
        self.stored = {name: it for name, it in project.drivers.items() if it.get("source", name) == driver}
        """The project's settings for this driver, under whatever names it has them."""

    def read(self, model: type[S]) -> S:
        try:
            return model.model_validate(dict(self._given))
        except ValidationError as invalid:
            problems = [(".".join(map(str, it["loc"])), _described(model, it)) for it in invalid.errors()]
        raise InputError(map(self._placed, problems))

    def refuse(self, problems: Iterable[Problem]) -> None:
        """If there are any."""
        if diagnostics := list(map(self._placed, problems)):
            raise InputError(diagnostics)

    def _placed(self, problem: Problem) -> Diagnostic:
        """At its line of the project's file, unless the value is the caller's."""
        key, message = problem
        top = key.partition(".")[0]
        for name, stored in self.stored.items():
            if top in stored and stored[top] is self._given.get(top):
                return self._project.bad_setting(name, key, message)
        if top in self._given:
            return Diagnostic(f"{self._driver} settings", 0, f"{key}: {message}")
        return self._project.bad_setting(self._driver, key, message)


def _described(model: type[Section], error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "this is required, and has no default"
    if error["type"] == "extra_forbidden":
        for key in error["loc"][:-1]:
            if field := model.model_fields.get(str(key)):
                model = next(_sections(field.annotation), model)
        return f"there is no such setting; known: {', '.join(model.model_fields)}"
    message = error["msg"].removeprefix("Value error, ")
    return message[0].lower() + message[1:]


def _sections(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections(argument)
