"""Drivers by name."""

import importlib.util
import sys
from collections.abc import Mapping
from importlib import metadata
from typing import Any, NamedTuple

from drivers.interface import Driver
from drivers.loading import load
from planner.model.diagnostics import Diagnostic, InputError
from planner.model.project import Project

GROUP = "tasp.drivers"


class Bundled(NamedTuple):
    module: str
    name: str
    library: str
    """The top-level module that it cannot do without."""
    missing: str


BUNDLED = {
    "sim": Bundled(
        "drivers.sim", "SimDriver", "mujoco", "The simulator needs MuJoCo: install it with `pip install mujoco`."
    ),
    "ros2": Bundled(
        "drivers.ros2",
        "Ros2Driver",
        "rclpy",
        "The ros2 driver needs ROS 2 with control_msgs: source your ROS installation's setup file, then start again.",
    ),
    "spot": Bundled(
        "drivers.spot",
        "SpotDriver",
        "bosdyn",
        "The spot driver needs Boston Dynamics' SDK: install it with `pip install bosdyn-client`.",
    ),
}


class DriverUnavailable(InputError):
    """One sentence that says what to install, or which names there are."""

    def __init__(self, name: str, sentence: str) -> None:
        super().__init__([Diagnostic(name, 0, sentence)])

    def __str__(self) -> str:
        return self.diagnostics[0].message


def names(project: Project | None = None) -> tuple[str, ...]:
    """The bundled drivers, the installed ones, and those that the project has settings for."""
    installed = sorted(metadata.entry_points(group=GROUP).names)
    return tuple(dict.fromkeys((*BUNDLED, *installed, *(project.drivers if project else ()))))


def create(name: str, project: Project, settings: Mapping[str, Any] | None = None, trusted: bool = False) -> Driver:
    """A driver that is not yet connected. `settings` go on top of the project's. Raises `InputError`.

    `name` is a bundled driver, an entry point of `tasp.drivers`, `file.py:Class` in the project's folder, or a name
    whose settings in the project give such a `source`.
    """
    merged = {**project.drivers.get(name, {}), **(settings or {})}
    source = str(merged.pop("source", name))
    if source in BUNDLED:
        bundled = BUNDLED[source]
        if bundled.library not in sys.modules and importlib.util.find_spec(bundled.library) is None:
            raise DriverUnavailable(name, bundled.missing)
        kind = getattr(importlib.import_module(bundled.module), bundled.name)
    elif ":" in source or source in metadata.entry_points(group=GROUP).names:
        # An installed driver that the operator names is the operator's choice, and not the project's.
        kind = load(source, project.folder, trusted or (":" not in source and source == name), GROUP)
    else:
        raise DriverUnavailable(name, f"There is no driver '{source}'; give {', '.join(names())} or file.py:Class.")
    if not (isinstance(kind, type) and issubclass(kind, Driver)):
        raise DriverUnavailable(name, f"'{source}' is not a subclass of Driver.")
    if missing := sorted(kind.__abstractmethods__):
        raise DriverUnavailable(name, f"The driver '{source}' must also define {', '.join(missing)}.")
    return kind(project, merged)
