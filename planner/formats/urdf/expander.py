"""The process in which xacro runs: a request comes on standard input, and the answer goes to standard output."""

import contextlib
import json
import resource
import sys
import traceback
from pathlib import Path
from typing import Any, NamedTuple
from xml.dom import minidom
from xml.parsers import expat

import xacro
from xacro import substitution_args

from planner.formats import limits
from planner.formats.elements import parse_xml
from planner.formats.urdf.packages import Packages

_KEY = "written"
_parse = xacro.parse


class _Written(NamedTuple):
    """Where an element stands in the user's files. As an element's user data, it passes to each of its copies."""

    file: str
    line: int

    def handle(self, _operation: int, key: str, _data: object, _source: minidom.Node, copy: minidom.Node) -> None:
        copy.setUserData(key, self, self)


def _parse_with_lines(text: Any, filename: str | None = None) -> minidom.Document:
    document = _parse(text, filename)
    if text is None and filename:
        elements = parse_xml(Path(filename).read_bytes(), filename).walk()
        for node, element in zip(document.getElementsByTagName("*"), elements, strict=True):
            written = _Written(element.file, element.line)
            node.setUserData(_KEY, written, written)
    return document


def _failure(error: Exception, path: str) -> dict[str, Any]:
    """At the innermost element that xacro was working on."""
    if isinstance(error, expat.ExpatError):
        file, line, cause = xacro.filestack[-1], error.lineno, f"is not valid XML: {expat.ErrorString(error.code)}"
    else:
        nodes = [frame.f_locals.get("node") for frame, _ in traceback.walk_tb(error.__traceback__)]
        places = [node.getUserData(_KEY) for node in nodes if isinstance(node, minidom.Element)]
        file, line = [(path, 0), *filter(None, places)][-1]
        hint = "; give it in the part's args: {NAME: VALUE}" if "substitution argument" in str(error) else ""
        cause = f"xacro failed: {' '.join(str(error).split())[:600] or type(error).__name__}{hint}"
    return {"error": [file, cause, line]}


def main() -> None:
    path, urdf, folders, arguments = json.load(sys.stdin)
    packages = Packages(Path(urdf), {name: Path(folder) for name, folder in folders.items()})
    with contextlib.suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.XACRO_BYTES, limits.XACRO_BYTES))

    def find(package: str) -> str:
        for folder in packages.folders(package):
            if folder.is_dir():
                return str(folder)
        raise LookupError(f"package {package!r} was not found; say where it is, in packages: {{{package}: FOLDER}}")

    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    xacro.parse = _parse_with_lines
    try:
        with contextlib.redirect_stdout(sys.stderr):
            document = xacro.process_file(path, mappings=arguments)
        places = [node.getUserData(_KEY) for node in document.getElementsByTagName("*")]
        answer = {"text": document.toxml(), "places": places, "included": sorted(set(xacro.all_includes))}
    except Exception as error:  # Whatever an expression in the file raised.
        answer = _failure(error, path)
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
