"""`tasp record`, `tasp teach`, `tasp try` and `tasp starts`."""

import contextlib
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from planner.model.words import counted
from tasp_app.cli import options as o
from tasp_app.cli.output import DONE, NOT_DONE, Result, conclude, progress, say

if TYPE_CHECKING:
    from tasp_app.session.session import Session

ActionText = Annotated[
    str, Argument(metavar="SKILL", help="A skill's name, or with its arguments, as '(pick cup table)'.")
]
Facts = list[str] | None


def record(
    project: o.ProjectName,
    file: Annotated[Path, Argument(metavar="FILE.mcap", help="A new file.")],
    driver: Annotated[str, Option(metavar="NAME", help="The robot to watch: ros2, spot, or a lab's own.")],
    setting: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="For the driver. Repeatable.")] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="Record one, this long, without asking.")] = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Record demonstrations while the robot is guided by hand or from its pendant. Commands no motion."""

    def work() -> Result:
        from planner.model.diagnostics import bad
        from tasp_app.cli import planning, running
        from tasp_app.session.headless import at_rest, not_ready
        from tasp_app.session.session import Session
        from tasp_app.session.view import View

        if seconds is not None and not 0 < seconds < math.inf:
            raise bad("seconds", f"give a time above 0, not {seconds}")
        if file.exists():
            raise bad(str(file), "is there already; choose a new name")
        loaded, _ = planning.start(project, trust, None, None, None, None, 0.0, 0)
        settings = running.signed_in(loaded, driver, running.settings(setting or []))
        with contextlib.ExitStack() as empty, Session(record=file) as session, running.signals_interrupt():
            empty.callback(file.unlink, missing_ok=True)  # so that a failure to connect does not use up the name
            session.listen(running.narrator(View()))
            session.open(loaded, driver=None)
            session.connect(driver, settings)
            if trouble := not_ready(session.wait(at_rest)):
                return Result(NOT_DONE, {"status": "halted", "explanation": trouble}, [trouble])
            session.wait(lambda view: view.measured or view.cause)
            empty.pop_all()
            with contextlib.suppress(KeyboardInterrupt):
                _demonstrate(session, seconds)
            session.demonstrate(False)
            lengths = [shown.seconds for shown in session.demonstrations()]
        line = f"Recorded {counted(len(lengths), 'demonstration')} to {file}"
        return Result(DONE if lengths else NOT_DONE, {"recording": str(file), "seconds": lengths}, [line])

    conclude(work, as_json)


def _demonstrate(session: "Session", seconds: float | None) -> None:
    if seconds is not None:
        session.demonstrate(True)
        time.sleep(seconds)
        return
    say("Press Enter to begin a demonstration, and again to end it. Ctrl-D finishes.")
    for count, _ in enumerate(sys.stdin):
        session.demonstrate(count % 2 == 0)


def teach(
    project: o.ProjectName,
    name: Annotated[str, Argument(metavar="NAME", help="Of the new skill and its action.")],
    sources: Annotated[
        list[str],
        Option(
            "--from", metavar="FILE", help="PATH.csv, FILE.mcap, FILE.mcap@START:END or FILE.mcap@SKILL. Repeatable."
        ),
    ],
    frame: Annotated[str, Option(metavar="OBJECT", help="What the motion is relative to: an object, or a frame.")],
    arm: Annotated[str | None, Option(metavar="NAME", help="By default, the one that moves most.")] = None,
    needs: Annotated[Facts, Option(metavar="'(FACT)'", help="Add this to the precondition. Repeatable.")] = None,
    gives: Annotated[Facts, Option(metavar="'(FACT)'", help="Add this to the effects. Repeatable.")] = None,
    replace: Annotated[bool, Option("--replace", help="Teach a skill again. Its action stays as written.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the proposal, and write nothing.")] = False,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Add a playback skill and its PDDL action to a project, from demonstrations or from a path in CSV."""

    def work() -> Result:
        from tasp_app.cli import planning
        from tasp_app.session.teaching.proposal import propose_skill, save_skill

        loaded, _ = planning.start(project, trust, None, None, None, None, 0.0, 0)
        _warm_up()
        with progress(lambda: "Studying the demonstrations"):
            proposal = propose_skill(loaded, name, sources, frame, arm=arm, needs=needs or (), gives=gives or ())
        for note in proposal.notes:
            say(f"warning: {note}")
        if not dry_run:
            save_skill(loaded, proposal, overwrite=replace)
        data = {"skill": proposal.data, "action": proposal.action, "notes": proposal.notes, "saved": not dry_run}
        verdict = "Nothing was written." if dry_run else f"Saved {proposal.skill.name} to {loaded.folder}"
        return Result(DONE, data, [*proposal.summary, *proposal.action.splitlines(), verdict])

    conclude(work, as_json)


def try_alone(
    project: o.ProjectName,
    action: ActionText,
    record: Annotated[Path | None, Option(metavar="FILE", help="By default, in your data folder.")] = None,
    seed: o.Seed = 0,
    time_limit: o.TimeLimit = 30.0,
    jitter: o.Jitter = 0.0,
    true: o.TrueFacts = None,
    false: o.FalseFacts = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Run one skill alone in the simulator."""

    def work() -> Result:
        from tasp_app.cli import planning, running, terminal
        from tasp_app.session.teaching.trying import try_skill
        from tasp_app.session.view import View

        loaded, belief = planning.start(project, trust, true, false, None, None, jitter, seed)
        _warm_up()
        with progress(lambda: "Trying"), running.signals_interrupt():
            tried = try_skill(
                loaded,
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

    conclude(work, as_json)


def starts(
    project: o.ProjectName,
    action: ActionText,
    count: Annotated[int, Option(metavar="N", help="At least this many samples.")] = 256,
    seed: o.Seed = 0,
    jitter: o.Jitter = 0.0,
    true: o.TrueFacts = None,
    false: o.FalseFacts = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Sample where one skill can start, and say why it cannot start elsewhere."""

    def work() -> Result:
        from planner.model.trace import Verdict
        from tasp_app.cli import planning
        from tasp_app.session.teaching.trying import sample_starts

        loaded, belief = planning.start(project, trust, true, false, None, None, jitter, seed)
        _warm_up()
        with progress(lambda: "Sampling"):
            chosen, samples = sample_starts(loaded, action, belief, count=count, seed=seed)
        good, causes = samples.world_tform_tool[samples.verdicts <= Verdict.SPARE, :3, 3], samples.causes()
        lines = [f"{chosen} can start at {len(good)} of {len(samples.q)} samples."]
        if len(good):
            spans = (
                f"{axis} {low:.3f} to {high:.3f}"
                for axis, low, high in zip("xyz", good.min(0), good.max(0), strict=True)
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

    conclude(work, as_json)


def _warm_up() -> None:
    from tasp_app.session import kernels

    with progress(lambda: "Preparing the planner"):
        kernels.warm_up(lambda: say(kernels.COMPILING))


COMMANDS: dict[str, Callable[..., None]] = {"record": record, "teach": teach, "try": try_alone, "starts": starts}
