"""Reads a user's own timings: a CSV of nodes and seconds, and optionally count."""

from __future__ import annotations

import codecs
import csv
import io
import re
from pathlib import Path

Row = tuple[int, int | None, float]

_DELIMITERS = ",;\t|"
_LARGEST = 1e15
_SMALLEST = 1e-9
_EXAMPLE = 'The first line should be "nodes,seconds", and each other line like "4,12.5".'


def read_csv(path: Path) -> list[Row]:
    """Return (nodes, count, seconds) for each line. Other columns are ignored."""
    text = _decode(path)
    try:
        return _rows(text)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _decode(path: Path) -> str:
    data = path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def _rows(text: str) -> list[Row]:
    delimiter, names, lines = _table(text)
    if repeated := [name for name in ("nodes", "seconds", "count") if names.count(name) > 1]:
        raise ValueError(f'two columns are named "{repeated[0]}"')
    rows = []
    for number, cells in lines:
        if any(cells[len(names) :]):
            raise ValueError(f"line {number} has more cells than the header's {len(names)}")
        row = dict(zip(names, cells, strict=False))
        try:
            count = _whole(row, "count") if "count" in names else None
            rows.append((_whole(row, "nodes"), count, _seconds(row, delimiter)))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    if not rows:
        raise ValueError(f"there are no times under the header. {_EXAMPLE}")
    return rows


def _table(text: str) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
    """The delimiter, the column names, and the numbered lines of data."""
    for delimiter in _DELIMITERS:
        lines = _lines(text, delimiter)
        for at, (_, cells) in enumerate(lines):
            names = [cell.lower() for cell in cells]
            if {"nodes", "seconds"} <= set(names):
                return delimiter, names, [line for line in lines[at + 1 :] if line[1] != cells]
    lines = _lines(text, ",")
    if lines and len(lines[0][1]) == 2 and lines[0][1][0].isdecimal():
        return ",", ["nodes", "seconds"], lines
    raise ValueError(f'there are no columns named "nodes" and "seconds". {_EXAMPLE}')


def _lines(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    source = io.StringIO(text.replace("\0", "\ufffd"), newline="")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    lines = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(n, cells) for n, cells in lines if any(cells) and not cells[0].startswith("#")]


def _whole(row: dict[str, str], name: str) -> int:
    text = row.get(name, "")
    if not re.fullmatch(r"[0-9]{1,15}(\.00?)?", text) or not float(text):
        raise ValueError(
            f"{name} must be a whole number above 0 in plain digits, not {text[:40]!r}"
        )
    return int(float(text))


def _seconds(row: dict[str, str], delimiter: str) -> float:
    text = row.get("seconds", "")
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError(
            f"the comma in {text!r} could mark thousands or decimals. "
            "Write seconds with a decimal point and no separators."
        )
    try:
        seconds = float(text if delimiter == "," else text.replace(",", "."))
    except ValueError:
        seconds = 0.0
    if not _SMALLEST <= seconds <= _LARGEST:
        raise ValueError(f"seconds must be a number above 0, such as 12.5, not {text[:40]!r}")
    return seconds
