"""A skill's path as a CSV file, such as a spreadsheet saves."""

import csv
import io
import math
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from planner.formats import limits
from planner.formats.document import Keyed, Node
from planner.formats.place import Place
from planner.formats.report import Report, choices, likely_meant, quoted
from planner.formats.sections import MOST_RADIANS
from planner.model.diagnostics import bad

VECTORS = {
    "xyz": ("x", "y", "z"),
    "rpy": ("roll", "pitch", "yaw"),
    "quat_xyzw": ("qx", "qy", "qz", "qw"),
    "base": ("base_x", "base_y", "base_yaw"),
    "force": ("force_x", "force_y", "force_z"),
}
TERMS = ("take", "release", "onto")
COLUMNS = ("time", *(column for columns in VECTORS.values() for column in columns), "travel", *TERMS)
_GROUPED = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_SI_UNIT = re.compile(r"\s*[(\[](s|m|rad|n)[)\]]$")
_OTHER_UNIT = re.compile(r"_?[(\[]|_(?:deg|mm|cm|ms|ns)$")


class _Header(NamedTuple):
    names: list[str]
    with_unit: set[str]
    """The columns whose heading gives their SI unit."""


def path_rows(path: Path, report: Report) -> Iterator[Place]:
    """Each row, as the waypoint that a project file would have in its place."""
    header, rows = _table(path, report)
    for line, cells in rows:
        if any(cell and not name for cell, name in zip_longest(cells, header.names)):
            raise bad(path, "has a value under no column; numbers need a decimal point", line)
        data = _waypoint(dict(zip(header.names, cells, strict=False)), header, path, line)
        children: dict[str | int, Node] = {key: Node(value, line, 0, 0) for key, value in data.items()}
        yield Place(path, report, Node(data, line, 0, 0, children=children), line)


def _table(path: Path, report: Report) -> tuple[_Header, list[tuple[int, list[str]]]]:
    """The header, and each row that is neither empty nor a comment, with its line."""
    text, rows, line = report.read_text(path, limits.TABLE_BYTES), list[tuple[int, list[str]]](), 0
    try:
        reader, header = _after_header(text, path, report)
        line = header_line = reader.line_num
        for row in reader:
            line, cells = reader.line_num, [cell.strip() for cell in row]
            if not any(cells) or cells[0].partition(" ")[0] == "#":
                continue
            if len(rows) == limits.WAYPOINTS:
                raise bad(path, f"has more than {limits.WAYPOINTS:,} rows, which is the limit", line)
            if reader.dialect.delimiter == "," and (unclear := next(filter(_GROUPED.fullmatch, cells), None)):
                raise bad(path, f"{unclear!r} may be a decimal or thousands; use a decimal point", line)
            rows.append((line, cells))
    except csv.Error as error:
        raise bad(path, f"is not valid CSV from here, as when a quote is left open: {error}", line + 1) from None
    if not rows:
        raise bad(path, "has no rows under its header", header_line)
    return header, rows


def _after_header(text: str, path: Path, report: Report) -> tuple[Any, _Header]:
    """The header is the first row that names some of the columns; a title may stand above it."""
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for _, row in zip(range(50), reader, strict=False):
            headings = [cell.strip("# ").lower() for cell in row]
            names = ["_".join(_SI_UNIT.sub("", heading).split()) for heading in headings]
            header = ["time" if name == "t" else name for name in names]
            if len(set(header) & set(COLUMNS)) >= 2 or "time" in header[: len(header) - 1]:
                _check_header(header, path, reader.line_num, report)
                with_unit = {name for name, heading in zip(header, headings, strict=True) if _SI_UNIT.search(heading)}
                return reader, _Header(header, with_unit)
    raise bad(path, "needs a header row such as time,x,y,z,roll,pitch,yaw, split by commas, semicolons or tabs", 1)


def _check_header(header: list[str], path: Path, line: int, report: Report) -> None:
    for name in filter(None, header):
        if name not in COLUMNS:
            units = "; units are seconds, metres, radians and newtons" * (_OTHER_UNIT.split(name)[0] in COLUMNS)
            known = choices(name, COLUMNS, "columns")
            if units or likely_meant(name, COLUMNS):
                raise bad(path, f"unknown column {quoted(name)}{units}; {known}", line)
            report.warn(path, line, f"the column {quoted(name)} is not read; {known}")
        elif header.count(name) > 1:
            raise bad(path, f"there are two columns named {name!r}", line)
    for columns in (("time", "x", "y", "z"), *(c for c in VECTORS.values() if set(c) & set(header))):
        if missing := [name for name in columns if name not in header]:
            raise bad(path, f"needs the columns {', '.join(columns)}, and lacks {', '.join(missing)}", line)


def _waypoint(cells: dict[str, str], header: _Header, path: Path, line: int) -> Keyed:
    def number(column: str) -> float:
        cell = cells.get(column, "")
        try:
            return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise bad(path, f"{column} must be a number, not {quoted(cell) if cell else 'empty'}", line) from None

    def angle(column: str) -> float:
        """A twist of several turns looks like degrees, so only the heading can say which it is."""
        if not MOST_RADIANS < abs(value := number(column)) < math.inf:
            return value
        if column not in header.with_unit:
            hint = f"if it is meant, head the column '{column} (rad)'"
            raise bad(path, f"{column} {value:g} is more than a full turn, and angles are in radians; {hint}", line)
        return math.remainder(value, math.tau)

    data = Keyed(time=number("time"))
    for key, columns in VECTORS.items():
        if columns[0] in header.names and (key != "force" or any(map(cells.get, columns))):
            data[key] = list(map(angle if key == "rpy" else number, columns))
    if "travel" in header.names:
        data["travel"] = number("travel")
    data.update((key, cells[key]) for key in TERMS if cells.get(key))
    data.lines = dict.fromkeys(data, line)
    return data
