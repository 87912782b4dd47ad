"""`tasp new`, `tasp check` and `tasp replay --json`."""

import dataclasses
from pathlib import Path

from planner.model.diagnostics import InputError
from planner.model.words import counted
from tasp_app.cli.output import BAD_INPUT, DONE, Result, progress, say


def new(folder: str, source: str) -> Result:
    from planner.formats.project import copy_project

    made = copy_project(source, folder)
    return Result(DONE, {"folder": str(made)}, [f"Copied {source} to {made}"])


def check(path: str, trusting: bool) -> Result:
    from planner.formats.check import check_file
    from planner.formats.project import find_project
    from tasp_app.session import trust

    try:
        folder = find_project(path)
    except InputError:
        folder = Path(path).parent
    else:
        if trusting:
            trust.trust(folder)
    with progress(lambda: "Reading"):
        found = check_file(path, trusting or trust.is_trusted(folder))
    for diagnostic in found:
        say(str(diagnostic))
    warnings = sum(diagnostic.warning for diagnostic in found)
    errors = len(found) - warnings
    data = {"errors": errors, "warnings": warnings, "diagnostics": list(map(dataclasses.asdict, found))}
    verdict = f"{path}: {counted(errors, 'error')}, {counted(warnings, 'warning')}"
    return Result(BAD_INPUT if errors else DONE, data, [verdict])


def summary(file: str) -> Result:
    from tasp_app.session.export import attempts_json
    from tasp_app.session.replay import Replay

    with progress(lambda: "Reading"):
        replay = Replay(file)
        replay.seek(replay.end)
    view = replay.view
    data = {
        "events": replay.events,
        "complete": replay.complete,
        "steps": attempts_json(replay.attempts),
        "project": view.project.name if view.project else None,
        "hashes": dict(view.hashes),
        "seed": view.settings.seed,
        "seconds": replay.end - replay.start,
        "versions": {name: value for name, value in replay.about.items() if name != "origin"},
    }
    return Result(DONE, data)
