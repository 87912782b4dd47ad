"""Finds the files that a URDF names, with or without ROS, and the same from any working folder."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from planner.formats import limits
from planner.formats.elements import Element
from planner.formats.report import is_file, quoted, siblings

LEVELS = 6
"""How many folders above a URDF are searched."""


class Packages:
    def __init__(self, urdf: Path, given: Mapping[str, Path]) -> None:
        self.urdf, self.given = urdf.resolve(), given
        self.above = self.urdf.parents[:LEVELS]
        self._names: dict[Path, str] = {}

    def folders(self, package: str) -> Iterator[Path]:
        """Where a package may be, likeliest first."""
        if package in self.given:
            yield self.given[package]
            return
        yield from (folder for folder in self.above if package in (folder.name, self._name(folder)))
        for folder in self.above:
            yield folder / package
        for variable, below in (("AMENT_PREFIX_PATH", "share"), ("ROS_PACKAGE_PATH", "")):
            yield from (Path(root, below, package) for root in os.environ.get(variable, "").split(os.pathsep) if root)
        # A sibling whose folder has another name, or that lies in a repository of several packages.
        for home in [folder for folder in self.above if self._name(folder)][:1]:
            for workspace in home.parents[:2]:
                for manifest in sorted([*workspace.glob("*/package.xml"), *workspace.glob("*/*/package.xml")]):
                    if self._name(manifest.parent) == package:
                        yield manifest.parent

    def locate(self, reference: str, element: Element) -> Path:
        scheme, _, rest = reference.replace("\\", "/").rpartition("://")
        hint = ""
        if scheme in ("package", "model"):
            package, _, inside = rest.lstrip("/").partition("/")
            candidates = (folder / inside.lstrip("/") for folder in self.folders(package))
            hint = f". Say where the package is, in the part's packages: {{{package}: FOLDER}}"
        elif scheme in ("", "file"):
            candidates = (folder / name for folder in self.above[:2] for name in (rest, unquote(rest)))
        else:
            raise element.refusal(f"{quoted(reference)} is not fetched; save the file beside the URDF, and name that")
        tried: dict[str, None] = {}
        for path in candidates:
            if is_file(path):
                return path
            tried[str(path)] = None
        for path in map(Path, tried):
            if twins := [other.name for other in siblings(path) if other.name.lower() == path.name.lower()]:
                hint = f". Case matters here, and the file is spelled {twins[0]!r}"
        raise element.refusal(f"the mesh {quoted(Path(rest).name)} was not found; tried {', '.join(tried)}{hint}")

    def _name(self, folder: Path) -> str:
        """The name in the folder's package.xml, if it has one."""
        if folder not in self._names:
            self._names[folder] = _manifest_name(folder / "package.xml")
        return self._names[folder]


def _manifest_name(manifest: Path) -> str:
    from xml.etree import ElementTree

    try:
        if not manifest.is_file() or manifest.stat().st_size > limits.TEXT_BYTES:
            return ""
        return ElementTree.parse(manifest).findtext("name", "").strip()
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        return ""
