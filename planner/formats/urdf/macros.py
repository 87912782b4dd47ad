"""Expands xacro files.

xacro evaluates Python expressions, so it is run only on trusted files. It also keeps global state and can recurse
without end, so it is run in a process of its own.
"""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.elements import Element, parse_xml
from planner.formats.urdf.packages import Packages
from planner.model.diagnostics import InputError, bad


def uses_xacro(element: Element) -> bool:
    return any(part.tag.startswith("xacro:") for part in element.walk())


def expand(path: Path, packages: Packages, arguments: Mapping[str, str], assets: Assets) -> Element:
    """Each element has the file and the line where the user wrote it, which may be in a macro."""
    if not assets.trusted:
        command = shlex.join(["xacro", path.name, "-o", f"{path.stem}.expanded.urdf"])
        raise bad(
            path,
            "xacro can run Python, so this file is expanded only once you trust its project (--trust); "
            f"or expand it yourself, with: {command}",
        )
    folders = {name: str(folder) for name, folder in packages.given.items()}
    request = json.dumps([str(path.resolve()), str(packages.urdf), folders, dict(arguments)])
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "planner.formats.urdf.expander"],
            input=request.encode(),
            capture_output=True,
            timeout=limits.XACRO_SECONDS,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[3]), *filter(None, sys.path)]),
            },
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise bad(path, f"xacro did not finish in {limits.XACRO_SECONDS} seconds, which is the limit") from None
    if done.returncode:
        raise bad(path, f"xacro failed: {done.stderr.decode(errors='replace').strip()[-1500:]}")
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise bad(*answer["error"])
    for name in answer["included"]:
        assets.report.read_bytes(Path(name), limits.XML_BYTES)
    if len(answer["text"]) > limits.XML_BYTES:
        raise bad(path, f"expands to more than {limits.XML_BYTES / 1e6:g} MB, which is the limit")
    try:
        root = parse_xml(answer["text"].encode(), path)
    except InputError as error:  # Its line is in no file.
        raise bad(path, f"once expanded, {error.diagnostics[0].message}") from None
    for element, (file, line) in zip(root.walk(), answer["places"], strict=True):
        element.file, element.line = file, line
    return root
