"""`tasp trials`."""

from pathlib import Path
from typing import Any

from planner.model.project import Project
from tasp_app.cli import running, terminal
from tasp_app.cli.output import DONE, INTERRUPTED, Result, progress, say
from tasp_app.session.rig import SIMULATOR
from tasp_app.session.trials.batch import trials
from tasp_app.session.trials.export import check_export, export_trials
from tasp_app.session.trials.store import read_trials
from tasp_app.session.trials.summary import CONFIDENCE, Summary
from tasp_app.session.trials.values import Trial, Verdict
from tasp_app.session.view import View


def repeat(project: Project, count: int, exports: list[Path], beside: list[Path], **options: Any) -> Result:
    for file in exports:
        check_export(file)
    others, ticker = [read_trials(folder) for folder in beside], _Ticker()
    attended = options["driver"] != SIMULATOR
    if attended:
        settings = running.signed_in(project, options["driver"], options["settings"])
        options |= {"settings": settings, "operator": _Operator(), "hear": running.narrator(View())}
    with progress(lambda: "" if attended else ticker.status()), running.signals_interrupt():
        summary = trials(project, count, listen=ticker.hear, **options)
    for file in exports if summary.complete else ():
        export_trials([summary, *others], file)
    return Result(DONE if summary.complete else INTERRUPTED, summary.json(), _lines(summary))


class _Ticker:
    def __init__(self) -> None:
        self._last: Summary | None = None

    def hear(self, summary: Summary) -> None:
        if self._last is None:
            say(f"{'Resuming' if summary.rows else 'Starting'} the batch in {summary.store}")
        seen = {row.seed for row in (self._last or summary).rows}
        for row in (row for row in summary.rows if row.seed not in seen):
            why = "" if row.succeeded else f". {row.explanation}"
            say(f"{len(summary.rows)}/{summary.wanted}  seed {row.seed}: {row.result}{why}")
        self._last = summary

    def status(self) -> str:
        last = self._last
        return f"{len(last.rows)} of {last.wanted} trials done, {last.success.cases} succeeded" if last else "Starting"


class _Operator(terminal.Terminal):
    def reset(self, number: int, checklist: tuple[str, ...]) -> bool:
        say(f"\nBefore trial {number}, see that:\n" + "\n".join(f"  - {line}" for line in checklist))
        return terminal.ask("Is all of that so? No ends the batch. [y/N] ").lower() in terminal.YES

    def judge(self, trial: Trial) -> Verdict | None:
        say(f"\nThe run has ended. {trial.explanation}")
        for _ in range(3):
            if (
                word := terminal.ask("Does the goal hold, as you see it? [y/n] ").lower()
            ) in terminal.YES + terminal.NO:
                helped = terminal.ask("Did anybody lend a hand? [y/N] ").lower() in terminal.YES
                return Verdict(word in terminal.YES, int(helped), terminal.ask("A note, or Enter: "))
        return None


def _lines(summary: Summary) -> list[str]:
    setup, failures = summary.setup, summary.failure_lines()
    lines = [f"{setup.project}, {setup.method}, on {setup.driver}. In brackets: Wilson's {CONFIDENCE:.0%} interval."]
    lines += [f"  {name:20}{value}" for name, value in summary.figures().items()]
    lines += ["Failed attempts:"] * bool(failures) + [f"  {line}" for line in failures]
    lines.append(f"The batch is kept in {summary.store}")
    if not summary.complete:
        lines.append(f"It ended after {len(summary.rows)} of {summary.wanted} trials. The same command resumes it.")
    return lines
