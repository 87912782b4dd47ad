"""Finds every problem in a project, or in a robot's files alone."""

import os
from pathlib import Path

from planner.formats.assets import Assets
from planner.formats.project import load_project
from planner.formats.report import Report
from planner.formats.urdf.robot import read_robot_file
from planner.model.diagnostics import Diagnostic, InputError


def check_file(path: Path | str, trusted: bool = False) -> tuple[Diagnostic, ...]:
    """Every error and warning of a project, or of a URDF or xacro file with any SRDF of the same name."""
    try:
        if Path(path).suffix.lower() not in (".urdf", ".xacro", ".xml"):
            return load_project(path, trusted).warnings
        report, srdf = Report(), Path(path).with_suffix(".srdf")
        with report.gathering():
            file = read_robot_file(Path(path), srdf if os.path.lexists(srdf) else None, Assets(report, trusted))
            file.warn_of_speeds(report)
        return report.diagnostics
    except InputError as error:
        return error.diagnostics
