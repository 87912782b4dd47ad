"""What passes between the session and its own planner process: pickles, each after a header with a call's number."""

import io
import pickle
import struct
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from planner.model.project import Project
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
    """`error` is a sentence, if the call raised."""

    value: Any = None
    error: str = ""


@dataclass(frozen=True)
class Compiling:
    """The kernels are not in the cache."""


def pack(number: int, message: object, project: Project | None = None) -> bytes:
    """The robot and the scene of a project that both ends have are sent by name."""
    names = {id(project.robot): "robot", id(project.scene): "scene"} if project else {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return names.get(id(value))

    buffer = io.BytesIO()
    Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(message)
    return HEADER.pack(number, buffer.tell()) + buffer.getvalue()


def unpack(data: bytes, project: Project | None = None) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str) -> object:
            return getattr(project, name)

    return Unpickler(io.BytesIO(data)).load()
