"""`tasp record`, `tasp teach`, `tasp try` and `tasp starts`."""

import contextlib
import math
import sys
import time
from pathlib import Path
from typing import Any

from planner.model.diagnostics import bad
from planner.model.project import Project
from planner.model.trace import Verdict
from planner.model.words import counted
from tasp_app.cli import planning, running, terminal
from tasp_app.cli.output import DONE, NOT_DONE, Result, progress, say
from tasp_app.session.belief import Belief
from tasp_app.session.pilot import not_ready, rested
from tasp_app.session.session import Session
from tasp_app.session.teaching.proposal import propose_skill, save_skill
from tasp_app.session.teaching.trying import sample_starts, try_skill
from tasp_app.session.view import View


def record(project: Project, file: Path, driver: str, given: list[str], seconds: float | None) -> Result:
    if seconds is not None and not 0 < seconds < math.inf:
        raise bad("seconds", f"give a time above 0, not {seconds}")
    if file.exists():
        raise bad(file, "is there already; choose a new name")
    settings = running.signed_in(project, driver, running.settings(given))
    with contextlib.ExitStack() as empty, Session(record=file) as session, running.signals_interrupt():
        empty.callback(file.unlink, missing_ok=True)  # so that a failure to connect does not use up the name
        session.listen(running.narrator(View()))
        session.open(project, driver=None)
        session.connect(driver, settings)
        if trouble := not_ready(rested(session)):
            return Result(NOT_DONE, {"status": "halted", "explanation": trouble}, [trouble])
        session.wait(lambda view: view.measured or view.cause)
        empty.pop_all()
        with contextlib.suppress(KeyboardInterrupt):
            _demonstrate(session, seconds)
        session.demonstrate(False)
        lengths = [shown.seconds for shown in session.demonstrations()]
    line = f"Recorded {counted(len(lengths), 'demonstration')} to {file}"
    return Result(DONE if lengths else NOT_DONE, {"recording": str(file), "seconds": lengths}, [line])


def _demonstrate(session: Session, seconds: float | None) -> None:
    if seconds is not None:
        session.demonstrate(True)
        time.sleep(seconds)
        return
    say("Press Enter to begin a demonstration, and again to end it. Ctrl-D finishes.")
    for count, _ in enumerate(sys.stdin):
        session.demonstrate(count % 2 == 0)


def teach(
    project: Project, name: str, sources: list[str], frame: str, *, replace: bool, dry_run: bool, **options: Any
) -> Result:
    planning.warm_up(project)
    with progress(lambda: "Studying the demonstrations"):
        proposal = propose_skill(project, name, sources, frame, **options)
    for note in proposal.notes:
        say(f"warning: {note}")
    if not dry_run:
        save_skill(project, proposal, overwrite=replace)
    data = {"skill": proposal.data, "action": proposal.action, "notes": proposal.notes, "saved": not dry_run}
    verdict = "Nothing was written." if dry_run else f"Saved {proposal.skill.name} to {project.folder}"
    return Result(DONE, data, [*proposal.summary, *proposal.action.splitlines(), verdict])


def try_alone(
    project: Project, belief: Belief, action: str, seed: int, time_limit: float, record: Path | None
) -> Result:
    planning.warm_up(project)
    with progress(lambda: "Trying"), running.signals_interrupt():
        tried = try_skill(
            project,
            action,
            belief,
            seed=seed,
            time_limit=time_limit,
            operator=terminal.Terminal() if terminal.present() else None,
            record=record or True,
            listen=running.narrator(View()),
        )
    data = {
        "skill": tried.action.skill,
        "args": tried.action.args,
        "worked": tried.worked,
        "explanation": tried.explanation,
        "assumed": list(map(str, tried.assumed)),
        "recording": tried.recording and str(tried.recording),
    }
    lines = [f"Starting as if after {', '.join(map(str, tried.assumed))}"] * bool(tried.assumed)
    return Result(DONE if tried.worked else NOT_DONE, data, [*lines, tried.explanation])


def starts(project: Project, belief: Belief, action: str, count: int, seed: int) -> Result:
    planning.warm_up(project)
    with progress(lambda: "Sampling"):
        chosen, samples = sample_starts(project, action, belief, count=count, seed=seed)
    good, causes = samples.world_tform_tool[samples.verdicts <= Verdict.SPARE, :3, 3], samples.causes()
    lines = [f"{chosen} can start at {len(good)} of {len(samples.q)} samples."]
    if len(good):
        spans = (
            f"{axis} {low:.3f} to {high:.3f}" for axis, low, high in zip("xyz", good.min(0), good.max(0), strict=True)
        )
        lines.append(f"  In the world, these span {', '.join(spans)}")
    lines += [f"  {number} {cause}" for cause, number in causes.most_common()]
    data = {
        "skill": chosen.skill,
        "args": chosen.args,
        "samples": len(samples.q),
        "positions": good.round(4).tolist(),
        "rejected": causes,
    }
    return Result(DONE if len(good) else NOT_DONE, data, lines)
