"""A skill's path as a CSV file, such as a spreadsheet saves."""

import csv
import difflib
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from planner.formats import limits
from planner.formats.document import Keyed, Node
from planner.formats.place import Place
from planner.formats.report import Report, choices, quoted, refusal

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


def path_rows(path: Path, report: Report) -> Iterator[Place]:
    """Each row, as the waypoint that a project file would have in its place."""
    text = report.read_text(path, limits.TABLE_BYTES)
    try:
        reader, header = _after_header(text, path, report)
        count = 0
        for row in reader:
            cells = [cell.strip() for cell in row]
            if not any(cells) or cells[0].partition(" ")[0] == "#":
                continue
            if (count := count + 1) > limits.WAYPOINTS:
                raise refusal(path, reader.line_num, f"has more than {limits.WAYPOINTS:,} rows, which is the limit")
            if any(cell and not name for cell, name in zip(cells, header + [""] * len(cells), strict=False)):
                raise refusal(path, reader.line_num, "has a value under no column; numbers need a decimal point")
            if reader.dialect.delimiter == "," and (unclear := next(filter(_GROUPED.fullmatch, cells), None)):
                raise refusal(path, reader.line_num, f"{unclear!r} may be a decimal or thousands; use a decimal point")
            data = _waypoint(dict(zip(header, cells, strict=False)), header, path, reader.line_num)
            children: dict[str | int, Node] = {key: Node(value, reader.line_num, 0, 0) for key, value in data.items()}
            yield Place(path, report, Node(data, reader.line_num, 0, 0, children=children), reader.line_num)
    except csv.Error as error:
        raise refusal(path, 0, f"is not valid CSV: {error}") from None


def _after_header(text: str, path: Path, report: Report) -> tuple[Any, list[str]]:
    """The header is the first row that names the columns x, y and z; a title may stand above it."""
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for _, row in zip(range(50), reader, strict=False):
            names = ["_".join(_SI_UNIT.sub("", cell.strip("# ").lower()).split()) for cell in row]
            header = ["time" if name == "t" else name for name in names]
            if len(set(header) & set(COLUMNS)) >= 2 or "time" in header[: len(header) - 1]:
                _check_header(header, path, reader.line_num, report)
                return reader, header
    raise refusal(path, 1, "needs a header row such as time,x,y,z,roll,pitch,yaw, split by commas, semicolons or tabs")


def _check_header(header: list[str], path: Path, line: int, report: Report) -> None:
    for name in filter(None, header):
        if name not in COLUMNS:
            units = "; units are seconds, metres, radians and newtons" * (re.split(r"_?[(\[]", name)[0] in COLUMNS)
            known = choices(name, COLUMNS, "columns")
            if units or difflib.get_close_matches(name[:100], COLUMNS, 1, 0.8):
                raise refusal(path, line, f"unknown column {quoted(name)}{units}; {known}")
            report.warn(path, line, f"the column {quoted(name)} is not read; {known}")
        elif header.count(name) > 1:
            raise refusal(path, line, f"there are two columns named {name!r}")
    for columns in (("time", "x", "y", "z"), *(c for c in VECTORS.values() if set(c) & set(header))):
        if missing := [name for name in columns if name not in header]:
            raise refusal(path, line, f"needs the columns {', '.join(columns)}, and lacks {', '.join(missing)}")


def _waypoint(cells: dict[str, str], header: list[str], path: Path, line: int) -> Keyed:
    def number(column: str) -> float:
        cell = cells.get(column, "")
        try:
            return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise refusal(path, line, f"{column} must be a number, not {quoted(cell) if cell else 'empty'}") from None

    data = Keyed(time=number("time"))
    for key, columns in VECTORS.items():
        if columns[0] in header and (key != "force" or any(map(cells.get, columns))):
            data[key] = [number(column) for column in columns]
    if "travel" in header:
        data["travel"] = number("travel")
    data.update((key, cells[key]) for key in TERMS if cells.get(key))
    data.lines = dict.fromkeys(data, line)
    return data
