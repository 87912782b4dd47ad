"""Expands xacro files.

xacro evaluates Python expressions, so it is run only on trusted files. It also keeps global state and can recurse
without end, so it is run in a process of its own.
"""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from planner.formats import limits
from planner.formats.assets import Assets
from planner.formats.elements import Element
from planner.formats.report import refusal
from planner.formats.urdf.packages import Packages


def uses_xacro(element: Element) -> bool:
    return element.tag.startswith("xacro:") or any(map(uses_xacro, element.children))


def expand(path: Path, packages: Packages, arguments: Mapping[str, str], assets: Assets) -> bytes:
    if not assets.trusted:
        raise refusal(
            path,
            0,
            "xacro can run Python, so this file is expanded only once you trust its project (--trust); "
            f"or expand it yourself, with: xacro {path.name} > robot.urdf",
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
        raise refusal(path, 0, f"xacro did not finish in {limits.XACRO_SECONDS} seconds, which is the limit") from None
    if done.returncode:
        raise refusal(path, 0, f"xacro failed: {done.stderr.decode(errors='replace').strip()[-1500:]}")
    text, included = json.loads(done.stdout)
    for name in included:
        assets.report.read_bytes(Path(name), limits.XML_BYTES)
    if len(text) > limits.XML_BYTES:
        raise refusal(path, 0, f"expands to more than {limits.XML_BYTES / 1e6:g} MB, which is the limit")
    return str(text).encode()
