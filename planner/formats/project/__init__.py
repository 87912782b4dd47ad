"""Project folders."""

from planner.formats.project.folders import bundled_projects, find_project, is_bundled
from planner.formats.project.loading import load_project

__all__ = ["bundled_projects", "find_project", "is_bundled", "load_project"]
