"""Writes results/<topic>.json and .md, with the command, the hardware and the method."""

import argparse
import dataclasses
import datetime
import json
import os
import platform
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.common.chart import Bars, save_chart
from benchmarks.common.paths import BUILD, RESULTS


@dataclasses.dataclass(frozen=True)
class Ratio:
    """A measured ratio beside its target: a lower limit, unless `at_most`."""

    value: float
    target: float | None = None
    stretch: float | None = None
    at_most: bool = False

    def __str__(self) -> str:
        if self.target is None:
            return f"{self.value:.2f}x"
        goals = {"target": self.target, "stretch": self.stretch}
        verdicts = (self._verdict(name, goal) for name, goal in goals.items() if goal is not None)
        return f"{self.value:.2f}x ({'; '.join(verdicts)})"

    def _verdict(self, name: str, goal: float) -> str:
        met = self.value <= goal if self.at_most else self.value >= goal
        return f"{name} {'at most ' if self.at_most else ''}{goal:g}: {'met' if met else 'missed'}"


Cell = str | int | float | Ratio | None
Row = Mapping[str, Cell]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a smoke run that saves nothing")
    return parser


class Report:
    """The tables of one benchmark. `method` and the notes are Markdown."""

    def __init__(self, topic: str, title: str, method: str) -> None:
        self._topic = topic
        self._title = title
        self._method = method.strip()
        self._tables: list[tuple[str, Sequence[Row], str]] = []
        self._panels: Sequence[Bars] = ()

    def table(self, title: str, rows: Sequence[Row], note: str = "") -> None:
        """Add a table. The keys of the rows are its headings, and should carry the units."""
        self._tables.append((title, rows, note.strip()))

    def chart(self, *panels: Bars) -> None:
        """Give the report its chart, <topic>.png. A run that saves nothing draws it in build/."""
        self._panels = panels

    def finish(self, *, save: bool, folder: Path = RESULTS) -> None:
        """Print the tables and, if asked, replace the topic's files."""
        tables = [_markdown(*table) for table in self._tables]
        print(*tables, sep="\n\n")
        charts = [f"{self._topic}.png"] if self._panels else []
        for name in charts:
            path = (folder if save else BUILD) / name
            path.parent.mkdir(exist_ok=True)
            save_chart(path, self._title, self._panels)
        if not save:
            return
        facts = {
            "command": shlex.join(["python", "-m", f"benchmarks.{self._topic}", *sys.argv[1:]]),
            "hardware": hardware(),
            "date": datetime.datetime.now(datetime.timezone.utc).date().isoformat(),
        }
        header = "- Command: `{command}`\n- Hardware: {hardware}\n- Date: {date}".format(**facts)
        images = [f"![{self._title}]({name})" for name in charts]
        page = [f"# {self._title}", header, *images, *tables, "## Method", self._method]
        data = {**facts, "method": self._method, "tables": {t: r for t, r, _ in self._tables}}
        folder.mkdir(exist_ok=True)
        (folder / f"{self._topic}.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")
        text = json.dumps(data, indent=1, default=dataclasses.asdict)
        (folder / f"{self._topic}.json").write_text(text + "\n", encoding="utf-8")


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    cpu = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    details = [f"{key} {cpu[key]}" for key in ("cpu family", "model") if key in cpu]
    flags = cpu.get("flags", "").split()
    details += [name for flag, name in (("avx2", "AVX2"), ("avx512f", "AVX-512")) if flag in flags]
    name = cpu.get("model name", platform.machine()) + f" ({', '.join(details)})" * bool(details)
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{name}, {os.cpu_count()} cores, {memory_gib:.0f} GiB, {platform.system()}"


def _markdown(title: str, rows: Sequence[Row], note: str) -> str:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    grid = [headings, ["---"] * len(headings)]
    grid += [[_text(row.get(heading)) for heading in headings] for row in rows]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in grid)
    return "\n\n".join(filter(None, [f"## {title}", table, note]))


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "" if cell is None else str(cell)
