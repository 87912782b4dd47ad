"""Where projects, and the files that they name, are found."""

import ast
import os
from collections.abc import Mapping
from pathlib import Path

import resources
from planner.formats import limits
from planner.formats.place import Place
from planner.formats.report import Report, choices, is_file, is_folder, siblings
from planner.model.diagnostics import bad

PROJECT_FILE, DOMAIN_FILE, PROBLEM_FILE = "project.yaml", "domain.pddl", "problem.pddl"
RESOURCES = Path(resources.__file__).resolve().parent
SCHEMA_FILE = "project.schema.json"
BUNDLED = "bundled:"


def bundled_projects() -> Mapping[str, Path]:
    return {file.parent.name: file.parent for file in sorted(RESOURCES.glob(f"projects/*/{PROJECT_FILE}"))}


def is_bundled(folder: Path | str) -> bool:
    return Path(folder).resolve() in bundled_projects().values()


def find_project(name: Path | str) -> Path:
    """The folder meant by a path to a project or to one of its three files, or else by a bundled project's name."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    folder = path.parent if path.name in (PROJECT_FILE, DOMAIN_FILE, PROBLEM_FILE) else path
    if is_file(folder / PROJECT_FILE):
        return folder.resolve()
    bundled = bundled_projects()
    if str(name) in bundled:
        return bundled[str(name)]
    if is_folder(folder):
        raise bad(folder, f"this folder has no {PROJECT_FILE}; start one with: tasp new DIR --from PROJECT")
    raise bad(name, f"is neither a project folder nor a bundled project; {choices(name, bundled, 'projects')}")


def local_name(name: str) -> str:
    """A path as this machine spells it: a project may write it with backslashes, or from `~`."""
    return os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111


def existing_file(name: str, at: Place) -> Path:
    """The file that a project names at this place, from the project's folder."""
    if name.startswith(BUNDLED):
        robots = {file.name: file for file in (RESOURCES / "robots").glob("*.?rdf")}
        if (short := name.removeprefix(BUNDLED)) not in robots:
            raise at.refusal(f"there is no bundled file {short!r}; {choices(short, robots, 'files')}")
        return robots[short]
    path = at.file.parent / local_name(name)
    if not is_file(path):
        similar = [other.name for other in siblings(path) if other.suffix.lower() == path.suffix.lower()]
        raise at.refusal(f"there is no file {path}" + f"; {choices(path.name, similar, 'files')}" * bool(similar))
    return path


def checked_function(source: str, at: Place) -> str:
    """The source, as it can be loaded. In `file.py:function` the file must be valid Python: it is parsed, not run.

    Anything else is an entry point, found when it is used.
    """
    file, _, function = source.rpartition(":")
    if source.endswith(".py") or (file.endswith(".py") and not function.isidentifier()):
        at.error(f"name the function too, as {file or source}:FUNCTION")
    elif file.endswith(".py"):
        with at.report.gathering():
            path = existing_file(file, at)
            try:
                ast.parse(Report().read_bytes(path, limits.TEXT_BYTES))
            except SyntaxError as error:
                at.report.error(path, error.lineno or 0, f"is not valid Python: {error.msg}")
            except (ValueError, RecursionError, MemoryError) as error:
                at.report.error(path, 0, f"is not valid Python: {error}")
    return local_name(source)
