"""A change to a project's files, which is written whole or not at all."""

import codecs
import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.document import parse_yaml
from planner.formats.editing import edited, unshared
from planner.formats.loaded import LoadedProject
from planner.formats.project.describe import Describer
from planner.formats.project.folders import DOMAIN_FILE, PROBLEM_FILE, PROJECT_FILE, is_bundled
from planner.formats.project.loading import read_project
from planner.formats.report import Report, digest
from planner.model.diagnostics import Diagnostic, InputError, bad
from planner.model.project import Project


class Draft:
    """Edit `data`, which is project.yaml's, and `texts`, which are the PDDL files'; then `write`."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder
        if is_bundled(self.folder):
            raise bad(self.folder, f"is bundled, so save a copy; make one with: tasp new DIR --from {project.name}")
        if not isinstance(project, LoadedProject):
            raise bad(self.folder, "this project was not loaded from files, so it cannot be saved into them")
        self._project = project
        names = (PROJECT_FILE, DOMAIN_FILE, PROBLEM_FILE)
        self._original = {name: Report().read_bytes(self.folder / name, limits.TABLE_BYTES) for name in names}
        self._require_unchanged()
        self.texts = {name: data.decode("utf-8-sig") for name, data in self._original.items()}
        self._root = parse_yaml(self.texts[PROJECT_FILE], self.folder / PROJECT_FILE, Report())
        self.data: dict[str, Any] = unshared(self._root.data)
        self.describer = Describer()

    def stored(self) -> Project:
        """The project as its files give it now."""
        return self._read({})

    def write(self) -> Project:
        """The project as it now loads. Nothing is changed unless it does load."""
        file = self.folder / PROJECT_FILE
        texts = self.texts | {PROJECT_FILE: edited(self.texts[PROJECT_FILE], self._root, self.data, str(file))}
        staged = {}
        for name, old in self._original.items():
            if (new := codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + texts[name].encode()) != old:
                staged[self.folder / name] = new
        try:
            with contextlib.ExitStack() as undo:
                for name, data in self.describer.files.items():
                    if not (path := self.folder / name).exists():
                        undo.callback(path.unlink, missing_ok=True)
                        path.write_bytes(data)
                project = self._read(staged)
                self._require_unchanged()
                for path, data in staged.items():
                    _replace(path, data)
                    undo.callback(_replace, path, self._original[path.name])
                undo.pop_all()
        except OSError as error:
            raise bad(error.filename or self.folder, f"cannot be written: {error.strerror}") from None
        except InputError as error:
            cause = Diagnostic(str(self.folder), 0, "nothing was saved, since the project would have these errors")
            raise InputError([cause, *(found for found in error.diagnostics if not found.warning)]) from None
        return project

    def _read(self, staged: Mapping[Path, bytes]) -> Project:
        return read_project(self.folder, Assets(Report(staged), self._project.trusted))

    def _require_unchanged(self) -> None:
        """Every file counts, since a mesh that differs from the scene's would pass for an edit, and be replaced."""
        for path, loaded in self._project.digests.items():
            if digest(Report().read_bytes(path, limits.MESH_BYTES)) != loaded:
                raise bad(path, "has changed since it was loaded; reload the project, or save a copy")


def _replace(path: Path, data: bytes) -> None:
    """Readers see the old file or the new, never a part. A link is followed, and the permissions stay."""
    path = path.resolve()
    if not os.access(path, os.W_OK):
        raise PermissionError(0, "it is read-only", str(path))
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=path.parent) as folder:
        with (new := Path(folder, path.name)).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, new)
        new.replace(path)
