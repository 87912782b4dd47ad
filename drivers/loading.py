"""Finding a lab's own code: `file.py:name` in the project's folder, `package.module:name`, or an entry point."""

import hashlib
import importlib
import sys
import traceback
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from planner.model.diagnostics import bad

PLUGINS = "tasp.plugins"
"""The entry point group of policies, observers and samplers."""


def load(source: str, folder: Path, trusted: bool, group: str = PLUGINS) -> Any:
    """What `source` names. Raises `InputError` if there is no such thing, or if the folder is not trusted.

    Installed code needs trust too, since it is the project that chooses which of it runs.
    """
    place, colon, name = source.rpartition(":")
    file = str(folder / (place if place.endswith(".py") else "project.yaml"))

    if not trusted:
        raise bad(file, f"'{source}' is the project's own code, which runs only once its folder is trusted")
    points = None if colon else metadata.entry_points(group=group)
    if points is not None and source not in points.names:
        known = ", ".join(sorted(points.names)) or "none"
        raise bad(file, f"'{source}' is neither file.py:name nor an entry point of {group}; those installed: {known}")
    try:
        if points is not None:
            return points[source].load()
        module = _module(Path(file)) if place.endswith(".py") else importlib.import_module(place)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 0
        raise bad(file, f"could not load '{source}': {type(error).__name__}: {error}", line or 0) from error
    if not hasattr(module, name):
        own = (key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__)
        raise bad(file, f"'{place}' defines no '{name}'; it defines: {', '.join(own) or 'nothing'}")
    return getattr(module, name)


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs one of our modules in this Python, from any working folder."""
    root = str(Path(__file__).resolve().parent.parent)
    program = f"import runpy, sys; sys.path.insert(0, {root!r}); runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", program, *arguments]


def _module(file: Path) -> ModuleType:
    """Run once for each content, so that an edit takes effect. It may import the files beside it."""
    code = file.read_bytes()
    name = f"tasp_project_{hashlib.sha256(bytes(file) + code).hexdigest()[:16]}"
    if name not in sys.modules:
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        try:
            exec(compile(code, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
