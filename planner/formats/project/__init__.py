"""Project folders."""

from planner.formats.project.copying import copy_project
from planner.formats.project.folders import bundled_projects, find_project, is_bundled
from planner.formats.project.loading import load_project

__all__ = ["bundled_projects", "copy_project", "find_project", "is_bundled", "load_project"]
