"""The process in which xacro runs: a request comes on standard input, and the expansion goes to standard output."""

import contextlib
import json
import resource
import sys
from pathlib import Path

import xacro
from xacro import substitution_args

from planner.formats import limits
from planner.formats.urdf.packages import Packages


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
    try:
        with contextlib.redirect_stdout(sys.stderr):
            text = xacro.process_file(path, mappings=arguments).toprettyxml(indent="  ")
    except Exception as error:  # Whatever an expression in the file raised.
        hint = "; give it in the part's args: {NAME: VALUE}" if "substitution argument" in str(error) else ""
        cause = " ".join(str(error).split())[:600] or type(error).__name__
        sys.exit(f"{cause}{hint} (in {(xacro.filestack or [path])[-1]})")
    json.dump([text, sorted(set(xacro.all_includes))], sys.stdout)


if __name__ == "__main__":
    main()
