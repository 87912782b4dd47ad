"""Values as JSON, and back. Reading builds only the model's own plain values, so a file cannot make it run code."""

import base64
import dataclasses
import functools
import importlib
import json
import math
import pkgutil
import weakref
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

import planner.model
from drivers.interface import Check, Procedure
from planner.model.plan import Motion, Step
from planner.model.project import Project
from planner.model.robot import Robot
from planner.model.scene import SceneObject
from planner.model.shapes import Mesh
from planner.model.skill import Policy
from planner.model.state import Placement, WorldState
from planner.model.trajectory import Trajectory
from tasp_app.session import belief, events, values

VERSION = 1
METADATA = "tasp"
EVENTS, MEASURED, VALUES = "/tasp/events", "/tasp/measured", "/tasp/values"

SHARED = (Project, Robot, SceneObject, Mesh, Step, Motion, Placement)
"""Written once, and from then on named by a number."""
SECRET = {(Project, "drivers"), (Policy, "options"), (Policy, "command")}
"""Free-form settings, where a password might be. They are left out."""


@functools.cache
def _kinds() -> dict[str, type]:
    model = (f"planner.model.{module.name}" for module in pkgutil.iter_modules(planner.model.__path__))
    return {_name(kind): kind for kind in (Check, Procedure)} | {
        _name(kind): kind
        for module in (*map(importlib.import_module, model), belief, events, values)
        for kind in vars(module).values()
        if isinstance(kind, type) and kind.__module__ == module.__name__
        if dataclasses.is_dataclass(kind) or issubclass(kind, Enum | tuple)
    }


def _name(kind: type) -> str:
    return f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"


@functools.cache
def _model_kind(kind: type) -> type:
    """What a subclass adds, such as the text of a project's files, is not recorded."""
    for base in kind.__mro__:
        if base in _kinds().values():
            return base
    raise TypeError(f"A {kind.__name__} cannot be recorded.")


@functools.cache
def _fields(kind: type) -> tuple[str, ...]:
    names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind) if field.init]
    return tuple(name for name in names if (kind, name) not in SECRET)


class Encoder:
    """`define` is given each shared value's number and text, before the first text that uses it."""

    def __init__(self, define: Callable[[int, bytes], None]) -> None:
        self._define = define
        self._count = 0
        self._numbers: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self._last: dict[str, tuple[object, int]] = {}

    def encode(self, value: object) -> bytes:
        return _text(self._plain(value))

    def _plain(self, value: Any) -> Any:
        if isinstance(value, SHARED):
            if value not in self._numbers:
                self._numbers[value] = self._share(self._record(value))
            return {"ref": self._numbers[value]}
        match value:
            case Enum():
                return {"enum": _name(type(value)), "value": value.value}
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | str() | int() | float():
                return value
            case np.generic():
                return self._plain(value.item())
            case np.ndarray():
                data = base64.b64encode(value.tobytes()).decode()
                return {"array": data, "dtype": value.dtype.str, "shape": value.shape}
            case tuple() | list() if not hasattr(value, "_fields"):
                return [self._plain(item) for item in value]
            case frozenset() | set():
                return {"set": [self._plain(item) for item in value]}
            case Mapping():
                return {"map": [[self._plain(key), self._plain(item)] for key, item in value.items()]}
            case Path():
                return {"path": str(value)}
        return self._record(value)

    def _record(self, value: Any) -> dict[str, Any]:
        kind = _model_kind(value.__class__)
        return {"$": _name(kind), **{name: self._field(kind, name, getattr(value, name)) for name in _fields(kind)}}

    def _field(self, kind: type, name: str, value: Any) -> Any:
        if (kind, name) == (WorldState, "scene"):
            return self._lasting("scene", value)
        if (kind, name) == (events.Measured, "amounts"):
            return {"map": [[key, self._lasting(f"amount {key}", item)] for key, item in value.items()]}
        if kind is Trajectory and name in ("positions", "velocities"):  # the bulk of a recording, and only for viewing
            return self._plain(value.astype(np.float32))
        return self._plain(value)

    def _lasting(self, slot: str, value: object) -> dict[str, int]:
        """For a large value that is seldom replaced, and that has no identity of the model's to be shared by."""
        if self._last.get(slot, (None,))[0] is not value:
            self._last[slot] = value, self._share(self._plain(value))
        return {"ref": self._last[slot][1]}

    def _share(self, plain: Any) -> int:
        self._count += 1
        self._define(self._count, _text(plain))
        return self._count


def _text(plain: Any) -> bytes:
    return json.dumps(plain, separators=(",", ":")).encode()


class Decoder:
    """`definitions` has each shared value's text by its number. Each is read when it is first needed."""

    def __init__(self, definitions: Mapping[int, bytes]) -> None:
        self._shared = functools.cache(lambda number: self.decode(definitions[number]))

    def decode(self, text: bytes) -> Any:
        return self._value(json.loads(text))

    def _value(self, plain: Any) -> Any:
        match plain:
            case list():
                return tuple(map(self._value, plain))
            case {"$": name, **fields}:
                return _kinds()[name](**{str(key): self._value(item) for key, item in fields.items()})
            case {"ref": number}:
                return self._shared(number)
            case {"array": data, "dtype": dtype, "shape": shape}:
                array = np.frombuffer(base64.b64decode(data), dtype).reshape(shape)
                return array.astype(float if array.dtype.kind == "f" else dtype)
            case {"enum": name, "value": value}:
                return _kinds()[name](value)
            case {"map": pairs}:
                return dict(map(self._value, pairs))
            case {"set": items}:
                return frozenset(map(self._value, items))
            case {"float": text}:
                return float(text)
            case {"path": text}:
                return Path(text)
        return plain
