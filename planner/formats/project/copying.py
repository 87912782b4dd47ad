"""Copies a project's folder, whole or not at all."""

import os
import shutil
import stat
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any

from planner.formats import limits
from planner.formats.document import parse_yaml
from planner.formats.editing import edited
from planner.formats.project.folders import PROJECT_FILE, RESOURCES, SCHEMA_FILE, find_project, is_bundled, local_name
from planner.formats.report import Report
from planner.model.diagnostics import bad


def copy_project(source: Path | str, destination: Path | str) -> Path:
    """Into a folder that is new or empty. A copy of an example also gets the schema, for an editor's completion."""
    folder, target = find_project(source), Path(destination).resolve()
    try:
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise bad(destination, "already exists; choose a new or an empty folder")
        if target.is_relative_to(folder):
            raise bad(destination, f"is inside {folder}; choose a folder outside it")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".copying-", dir=target if target.exists() else target.parent) as spare:
            copy = Path(spare, "project")
            shutil.copytree(folder, copy, ignore=_left_out)
            for path in (copy, *copy.rglob("*")):
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
            _adapt_copy(folder, copy)
            target.mkdir(exist_ok=True)
            for path in list(copy.iterdir()):
                path.rename(target / path.name)
    except OSError as error:
        raise bad(destination, f"cannot be written: {error.strerror or error}") from None
    return target


def _left_out(folder: str, names: list[str]) -> list[str]:
    """Caches, history, and links that lead nowhere, such as an editor's locks."""
    return [name for name in names if name in ("__pycache__", ".git") or not Path(folder, name).exists()]


def _adapt_copy(source: Path, copy: Path) -> None:
    file = copy / PROJECT_FILE
    text = Report().read_text(source / PROJECT_FILE, limits.TEXT_BYTES)
    root = parse_yaml(text, source / PROJECT_FILE, Report())
    if (data := _anchored(root.data, source)) != root.data:
        file.write_bytes(edited(text, root, data, str(source / PROJECT_FILE)).encode())
    if is_bundled(source):
        shutil.copyfile(RESOURCES / SCHEMA_FILE, copy / SCHEMA_FILE)
        file.write_bytes(f"# yaml-language-server: $schema={SCHEMA_FILE}\n".encode() + file.read_bytes())


def _anchored(data: Any, source: Path) -> Any:
    """Paths that lead out of the folder would be wrong from the copy, so they are made absolute."""
    if isinstance(data, dict):
        return {key: _anchored(value, source) for key, value in data.items()}
    if isinstance(data, list):
        return [_anchored(value, source) for value in data]
    if isinstance(data, str) and PureWindowsPath(data).parts[:1] == ("..",):  # It splits at both kinds of slash.
        return os.path.normpath(source / local_name(data))
    return data
