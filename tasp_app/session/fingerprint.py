"""Which files a run was made with."""

from pathlib import Path

from planner.formats.loaded import LoadedProject
from planner.formats.report import digest, is_file
from planner.model.project import Project


def fingerprint(project: Project) -> dict[str, str]:
    """A digest of each file that bears on a run: those that were loaded, the policies' files, and the folder's code.

    Files from outside the folder go by name alone, so that a project is the same wherever it is installed.
    """
    loaded = project.digests if isinstance(project, LoadedProject) else {}
    policies = [skill.policy for skill in project.skills.values()]
    named = {word for policy in policies for word in (policy.source.partition(":")[0], *policy.command)}
    files = {*project.folder.glob("*.py"), *(project.folder / word for word in named)}
    digests = {file: digest(file.read_bytes()) for file in files - loaded.keys() if is_file(file)} | dict(loaded)
    found: dict[str, list[str]] = {}
    for file, value in digests.items():
        found.setdefault(_name(project, file), []).append(value)
    return {name: " ".join(sorted(values)) for name, values in sorted(found.items())}


def _name(project: Project, file: Path) -> str:
    return file.relative_to(project.folder).as_posix() if file.is_relative_to(project.folder) else file.name


def changed_files(old: dict[str, str], new: dict[str, str]) -> str:
    return ", ".join(sorted(name for name in {*old, *new} if old.get(name) != new.get(name)))
