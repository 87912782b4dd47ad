"""Which project folders may run their own code."""

import hashlib
from pathlib import Path
from typing import Any

from drivers import loading
from planner.formats.project import find_project, is_bundled, load_project
from planner.model.diagnostics import bad
from planner.model.observers import FromFunction
from planner.model.project import Project
from planner.model.skill import PolicyKind, Sampled
from tasp_app.session import folders


def _marker(folder: Path) -> Path:
    name = hashlib.sha256(bytes(folder.resolve())).hexdigest()
    return folders.settings() / "trusted" / name


def is_trusted(folder: Path) -> bool:
    return is_bundled(folder) or _marker(folder).exists()


def trust(folder: Path) -> None:
    marker = _marker(folder)
    try:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_bytes(bytes(folder.resolve()))
    except OSError as error:
        raise bad(marker, f"trust cannot be stored here: {error.strerror}") from None


def load(project: str | Path, *, trusting: bool = False) -> Project:
    folder = find_project(project)
    if trusting:
        trust(folder)
    return load_project(folder, trusted=is_trusted(folder))


def code(project: Project, source: str) -> Any:
    """The function or class that `source` names. Raises `InputError` unless the project's folder is trusted."""
    return loading.load(source, project.folder, is_trusted(project.folder))


def untrusted_code(project: Project) -> tuple[str, ...]:
    """The functions and programs that the project names and may not run. A command's arguments may be secret."""
    if is_trusted(project.folder):
        return ()
    skills = project.skills.values()
    policies = [skill.policy for skill in skills if skill.policy.kind is PolicyKind.EXTERNAL]
    named = (
        *(observer.source for observer in project.observers.values() if isinstance(observer, FromFunction)),
        *(skill.start.source for skill in skills if isinstance(skill.start, Sampled)),
        *(policy.source or f"the command '{policy.command[0]}'" for policy in policies),
        *(str(settings["source"]) for settings in project.drivers.values() if ":" in str(settings.get("source", ""))),
    )
    return tuple(dict.fromkeys(named))


def require_trust(project: Project) -> None:
    if named := untrusted_code(project):
        raise bad(project.folder, f"this project runs code ({', '.join(named)}); read it, then give --trust")
