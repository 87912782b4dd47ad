"""The commands and their options. The work is in the modules beside this one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from tasp_app.cli import options as o
from tasp_app.cli.output import Result, conclude

app = Typer(
    help="Plan long robot tasks from a lab's skills, and supervise the run. `tasp [PROJECT]` opens the console.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Approve(StrEnum):
    EACH = "each"
    ALL = "all"


@app.command(hidden=True)
def console(project: Annotated[str | None, Argument(metavar="[PROJECT]")] = None) -> None:
    """Open the console."""
    from tasp_app.cli import window

    conclude(lambda: window.console(project))


@app.command()
def new(
    folder: Annotated[str, Argument(metavar="DIR", help="A new or an empty folder.")],
    source: Annotated[str, Option("--from", metavar="PROJECT", help="The project to copy.")] = "wipe",
    as_json: o.AsJson = False,
) -> None:
    """Copy an example, as the start of a project of your own."""
    from tasp_app.cli import files

    conclude(lambda: files.new(folder, source), as_json)


@app.command()
def check(
    path: Annotated[str, Argument(metavar="PROJECT|FILE.urdf")], trust: o.Trust = False, as_json: o.AsJson = False
) -> None:
    """Report every problem in a project or a robot, with its file and line."""
    from tasp_app.cli import files

    conclude(lambda: files.check(path, trust), as_json)


@app.command()
def solve(
    domain: Annotated[str, Argument(metavar="DOMAIN")],
    problem: Annotated[str, Argument(metavar="PROBLEM")],
    time_limit: o.TimeLimit = 300.0,
    as_json: o.AsJson = False,
) -> None:
    """Find a symbolic plan for two PDDL files, and print one action a line."""
    from tasp_app.cli import solving

    conclude(lambda: solving.solve(domain, problem, time_limit), as_json)


@app.command()
def plan(
    project: o.ProjectName,
    seed: o.Seed = 0,
    time_limit: o.TimeLimit = 30.0,
    jitter: o.Jitter = 0.0,
    true: o.TrueFacts = None,
    false: o.FalseFacts = None,
    unknown: o.UnknownFacts = None,
    goal: o.Goal = None,
    motion_planner: Annotated[str | None, Option(metavar="NAME", help="In place of the project's.")] = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Plan, with certified motions, and move nothing."""

    def work() -> Result:
        from tasp_app.cli import planning

        loaded, belief = planning.start(project, trust, jitter, seed, goal, true=true, false=false, unknown=unknown)
        return planning.plan(loaded, belief, seed, time_limit, motion_planner)

    conclude(work, as_json)


@app.command()
def run(
    project: o.ProjectName,
    driver: o.DriverName = "sim",
    approve: Annotated[Approve, Option(help="Ask before each step; `all` is for the simulator.")] = Approve.EACH,
    record: o.Record = None,
    setting: o.DriverSettings = None,
    speed: o.Speed = None,
    fault: o.Faults = None,
    seed: o.Seed = 0,
    time_limit: o.TimeLimit = 30.0,
    jitter: o.Jitter = 0.0,
    true: o.TrueFacts = None,
    false: o.FalseFacts = None,
    unknown: o.UnknownFacts = None,
    goal: o.Goal = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Plan and execute under supervision. Ctrl-C stops the robot."""

    def work() -> Result:
        from tasp_app.cli import planning, running

        loaded, belief = planning.start(project, trust, jitter, seed, goal, true=true, false=false, unknown=unknown)
        return running.run(
            loaded,
            belief,
            approve_all=approve is Approve.ALL,
            driver=driver,
            settings=running.settings(setting or []),
            speed=speed,
            seed=seed,
            time_limit=time_limit,
            faults=fault or (),
            record=record or True,
        )

    conclude(work, as_json)


@app.command()
def trials(
    project: o.ProjectName,
    count: Annotated[int, Option("-n", "--trials", metavar="N", help="How many seeds, from --seed up.")] = 10,
    fault: o.Faults = None,
    open_loop: Annotated[bool, Option("--open-loop", help="The baseline: check envelopes, never recover.")] = False,
    seed: o.Seed = 0,
    time_limit: o.TimeLimit = 30.0,
    jitter: o.Jitter = 0.0,
    true: o.TrueFacts = None,
    false: o.FalseFacts = None,
    unknown: o.UnknownFacts = None,
    goal: o.Goal = None,
    store: Annotated[Path | None, Option(metavar="DIR", help="Keep the batch here, or resume the one here.")] = None,
    recordings: Annotated[bool, Option(help="Record each simulated trial in the store.")] = True,
    export: Annotated[list[Path] | None, Option(metavar="FILE", help="A .csv, a .tex or a .svg. Repeatable.")] = None,
    beside: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Another batch's store, for the exports. Repeatable.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Local processes; by default one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    driver: o.DriverName = "sim",
    setting: o.DriverSettings = None,
    speed: o.Speed = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Repeat a run over seeds, and sum up what came of it. On a robot, the trials run one at a time."""

    def work() -> Result:
        from tasp_app.cli import planning, running
        from tasp_app.cli.trials import repeat

        return repeat(
            planning.load(project, trust),
            count,
            export or [],
            beside or [],
            seed=seed,
            time_limit=time_limit,
            jitter=jitter,
            faults=fault or (),
            open_loop=open_loop,
            true=true or (),
            false=false or (),
            unknown=unknown or (),
            goal=goal,
            store=store,
            record=recordings,
            workers=workers,
            scheduler=scheduler,
            driver=driver,
            settings=running.settings(setting or []),
            speed=speed,
        )

    conclude(work, as_json)


@app.command()
def replay(file: Annotated[str, Argument(metavar="FILE")], as_json: o.AsJson = False) -> None:
    """Open a recording in the console, or with --json sum it up."""
    from tasp_app.cli import files, window

    conclude(lambda: files.summary(file) if as_json else window.replay(file), as_json)


@app.command()
def record(
    project: o.ProjectName,
    file: Annotated[Path, Argument(metavar="FILE.mcap", help="A new file.")],
    driver: Annotated[str, Option(metavar="NAME", help="The robot to watch: ros2, spot, or a lab's own.")],
    setting: o.DriverSettings = None,
    seconds: Annotated[float | None, Option(metavar="S", help="Record one, this long, without asking.")] = None,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Record demonstrations while the robot is guided by hand or from its pendant. Commands no motion."""

    def work() -> Result:
        from tasp_app.cli import planning, teaching

        return teaching.record(planning.load(project, trust), file, driver, setting or [], seconds)

    conclude(work, as_json)


@app.command()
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
    needs: Annotated[
        list[str] | None, Option(metavar="'(FACT)'", help="Add this to the precondition. Repeatable.")
    ] = None,
    gives: Annotated[list[str] | None, Option(metavar="'(FACT)'", help="Add this to the effects. Repeatable.")] = None,
    replace: Annotated[bool, Option("--replace", help="Teach a skill again. Its action stays as written.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the proposal, and write nothing.")] = False,
    trust: o.Trust = False,
    as_json: o.AsJson = False,
) -> None:
    """Add a playback skill and its PDDL action to a project, from demonstrations or from a path in CSV."""

    def work() -> Result:
        from tasp_app.cli import planning, teaching

        loaded, options = planning.load(project, trust), {"arm": arm, "needs": needs or (), "gives": gives or ()}
        return teaching.teach(loaded, name, sources, frame, replace=replace, dry_run=dry_run, **options)

    conclude(work, as_json)


@app.command("try")
def try_alone(
    project: o.ProjectName,
    action: o.ActionText,
    record: o.Record = None,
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
        from tasp_app.cli import planning, teaching

        start = planning.start(project, trust, jitter, seed, true=true, false=false)
        return teaching.try_alone(*start, action, seed, time_limit, record)

    conclude(work, as_json)


@app.command()
def starts(
    project: o.ProjectName,
    action: o.ActionText,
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
        from tasp_app.cli import planning, teaching

        start = planning.start(project, trust, jitter, seed, true=true, false=false)
        return teaching.starts(*start, action, count, seed)

    conclude(work, as_json)


COMMANDS = {it.name or it.callback.__name__ for it in app.registered_commands if it.callback and not it.hidden}
