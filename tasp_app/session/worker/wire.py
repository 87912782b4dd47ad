"""What passes between the session and its own planner process: pickles, each after a header with a call's number."""

import copyreg
import io
import pickle
import struct
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, NoReturn

from planner.model.diagnostics import Diagnostic
from planner.model.project import Project
from planner.model.state import WorldState
from planner.model.trace import SearchEvent
from tasp_app.session.values import SearchBreaks

HEADER = struct.Struct("<qQ")
"""The call's number, negated for a control, and the length of what follows."""
STARTUP = 0
"""The number under which the process tells of its warming up."""


class Control(Enum):
    CANCEL = auto()
    PAUSE = auto()
    STEP = auto()
    RESUME = auto()


Steering = Control | SearchBreaks


@dataclass(frozen=True)
class Call:
    """A method of the planner."""

    method: str
    args: tuple[Any, ...]
    breaks: SearchBreaks


@dataclass(frozen=True)
class Progress:
    events: tuple[SearchEvent, ...]
    paused: str = ""


@dataclass(frozen=True)
class Returned:
    """`error` is a sentence, if the call raised; for bad input there are `diagnostics` too."""

    value: Any = None
    error: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True)
class Compiling:
    """The kernels are not in the cache."""


def pack(number: int, message: object, project: Project | None = None) -> bytes:
    """A state goes without the robot and the scene of a project that both ends have, and without its cached poses."""

    def lightened(state: WorldState) -> tuple[Any, ...]:
        if project and state.robot is project.robot and state.scene is project.scene:
            return _in_project, (state.q, state.placements)
        return WorldState, (state.robot, state.scene, state.q, state.placements)

    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {**copyreg.dispatch_table, WorldState: lightened}
    pickler.dump(message)
    return HEADER.pack(number, buffer.tell()) + buffer.getvalue()


def unpack(data: bytes, project: Project | None = None) -> Any:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return partial(WorldState, project.robot, project.scene) if project and found is _in_project else found

    return Unpickler(io.BytesIO(data)).load()


def _in_project(*_: object) -> NoReturn:
    """Only a name, for which `unpack` puts in a maker of the project's states."""
    raise pickle.UnpicklingError("A state was sent for a project that this end does not have.")
