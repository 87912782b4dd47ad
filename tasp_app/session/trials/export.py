"""Batches as CSV, as LaTeX and as a plot. In each, a name stays text."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from planner.model.diagnostics import bad
from planner.model.plan import Phase
from tasp_app.session.trials import svg
from tasp_app.session.trials.summary import CONFIDENCE, TIMES, Rate, Summary
from tasp_app.session.trials.values import Trial

_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "*": "{*}",
    "-": "{-}",
}
"""A bracket or a star at the start of a row would be read as part of the line break before it."""


def export_trials(batches: Summary | Iterable[Summary], file: str | Path) -> None:
    """Write one batch, or several side by side: each trial to a .csv, the table to a .tex, or the plot to a .svg."""
    text = _writer(Path(file))([batches] if isinstance(batches, Summary) else list(batches))
    try:
        Path(file).write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise bad(file, f"cannot be written: {error.strerror}") from None


def check_export(file: Path) -> None:
    """Before a long batch, rather than after it."""
    _writer(file)
    if not file.parent.is_dir() or file.is_dir():
        raise bad(file, "give a file in a folder that exists")


def _writer(file: Path) -> Callable[[Sequence[Summary]], str]:
    if writer := {".csv": _csv, ".tex": _latex, ".svg": _plot}.get(file.suffix.lower()):
        return writer
    raise bad(file, "end the name in .csv for the trials, .tex for the table, or .svg for the plot")


def _csv(batches: Sequence[Summary]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(
        "project method driver jitter faults seed status succeeded aided false_success interventions replans attempts "  # noqa: SIM905
        "planning_seconds moving_seconds waiting_seconds failures explanation note recording".split()
    )
    for batch in batches:
        setup = batch.setup
        shared = (setup.project, setup.method, setup.driver, setup.jitter, " ".join(setup.faults))
        writer.writerows(map(_cell, (*shared, *_fields(row))) for row in batch.rows)
    return text.getvalue()


def _fields(row: Trial) -> tuple[str | float, ...]:
    flags = map(int, (row.succeeded, row.interventions > 0, row.false_success))
    seconds = (round(getattr(row, f"{name}_seconds"), 3) for name in TIMES)
    failures = ", ".join(f"{step.skill}/{step.phase}" for step in row.steps if step.failed)
    texts = (failures, row.explanation, row.note, row.recording or "")
    return (row.seed, row.status.value, *flags, row.interventions, row.replans, len(row.steps), *seconds, *texts)


def _cell(value: str | float) -> str | float:
    """A spreadsheet takes a cell that begins with an apostrophe as text."""
    if not isinstance(value, str):
        return value
    text = svg.printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _latex(batches: Sequence[Summary]) -> str:
    """A `tabular` that needs no package, with a column for each batch."""
    figures = [batch.figures() for batch in batches]
    heads = [["Project", *(it.setup.project for it in batches)], ["Method", *(_method(it) for it in batches)]]
    rows = [[name, *(each[name] for each in figures)] for name in (figures[0] if figures else ())]
    kinds = sum((batch.failures for batch in batches), Counter[tuple[str, Phase]]())
    failures = [
        [f"{skill}, {phase}", *(f"{it.failures[skill, phase]} of {it.attempts[skill]}" for it in batches)]
        for skill, phase in sorted(kinds)
    ]
    parts = [heads, rows, *([[["Failed attempts", *[""] * len(batches)], *failures]] if failures else [])]
    body = "\\hline\n".join("".join(" & ".join(map(_escaped, row)) + " \\\\\n" for row in part) for part in parts)
    remark = f"% In brackets: Wilson's {CONFIDENCE * 100:.0f} percent interval.\n"
    return f"{remark}\\begin{{tabular}}{{l{'r' * len(batches)}}}\n\\hline\n{body}\\hline\n\\end{{tabular}}\n"


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(letter, letter) for letter in svg.printable(text))


def _method(batch: Summary) -> str:
    return f"{batch.setup.method}, {batch.setup.driver}"


def _plot(batches: Sequence[Summary]) -> str:
    """A bar for each batch, with the interval of its successes."""
    longest = max((len(text) for it in batches for text in (it.setup.project, _method(it))), default=0)
    left, width, top, pitch = 24 + 8 * max(longest, 12), 440, 44, 52
    bottom = top + pitch * len(batches)
    canvas = svg.Canvas(left + width + 96, bottom + 56)
    colours = {"unaided success": svg.BLUE, "aided success": svg.PALE_BLUE, "false success": svg.RED}
    for index, (name, colour) in enumerate(colours.items()):
        canvas.box(left + 150 * index, 14, 12, 12, colour)
        canvas.text(left + 150 * index + 18, 20, name)
    for percent in range(0, 101, 25):
        x = left + width * percent / 100
        canvas.line([(x, top), (x, bottom)], svg.GRID)
        canvas.text(x, bottom + 14, f"{percent}%", "middle", svg.MUTED)
    caption = f"Share of trials, with Wilson's {CONFIDENCE:.0%} interval of the successes"
    canvas.text(left + width / 2, bottom + 38, caption, "middle", svg.MUTED)
    for index, batch in enumerate(batches):
        x, y = float(left), top + pitch * (index + 0.5)
        canvas.text(left - 12, y - 8, batch.setup.project, "end")
        canvas.text(left - 12, y + 8, _method(batch), "end", svg.MUTED)
        for rate, colour in zip((batch.unaided, batch.aided, batch.false_success), colours.values(), strict=True):
            canvas.box(x, y - 12, width * rate.share, 24, colour)
            x += width * rate.share
        _whisker(canvas, batch.success, left, width, y)
        canvas.text(left + width + 12, y, f"{batch.success.cases}/{batch.success.trials}")
    return str(canvas)


def _whisker(canvas: svg.Canvas, rate: Rate, left: float, width: float, y: float) -> None:
    low, high = (left + width * end for end in rate.interval)
    canvas.line([(low, y - 6), (low, y + 6), (low, y), (high, y), (high, y - 6), (high, y + 6)], width=1.5)
