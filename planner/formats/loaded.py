"""A project that was read from disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from planner.model.project import Project


@dataclass(frozen=True, eq=False)
class LoadedProject(Project):
    """It remembers what it read, so that saving never overwrites someone else's change."""

    digests: Mapping[Path, str] = field(default_factory=dict, repr=False)
    trusted: bool = False
