"""Writes a comparison as a table, as charts, and as one page that needs no other file."""

from __future__ import annotations

import base64
import csv
import dataclasses
import html
import os
from pathlib import Path

from analytical_model import _tables
from analytical_model._advice import USUAL_MOST_NODES, recommend
from analytical_model._comparison import CALIBRATED, MEASURED, PAPER, Comparison
from analytical_model._paper import Scaling
from analytical_model._tables import Table

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; line-height: 1.25; } h2 { font-size: 1.2rem; margin-top: 2.2rem; }
img { width: 100%; height: auto; } .wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .5rem; text-align: right; white-space: pre;
         border-bottom: 1px solid #ddd; }
th { vertical-align: bottom; border-color: #777; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1rem; }
dt { font-weight: 600; } dd { margin: 0; }
"""
_CHARTS = {
    "panels": "Time, speedup, efficiency, improvement and DAS against the number of nodes",
    "breakdown": "Where the time goes at each number of nodes",
}


def write_report(comparison: Comparison, folder: str | os.PathLike[str]) -> Path:
    """Write report.html, comparison.csv, and each chart as PNG and SVG. Return the page's path."""
    from analytical_model import _charts

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    _write_csv(comparison, folder / "comparison.csv")
    _charts.save(_charts.panels(comparison), folder / "panels")
    _charts.save(_charts.breakdown(comparison), folder / "breakdown")
    page = folder / "report.html"
    page.write_text(_page(comparison, folder), encoding="utf-8")
    return page


def findings(comparison: Comparison) -> list[str]:
    """What was measured, and then what the calibrated model advises."""
    measured = comparison.measured()
    last, fastest = measured[-1], min(measured, key=lambda each: each.tpar)
    seen = (
        f"Measured on {last.nodes} nodes: a speedup of {last.speedup:.2f}, "
        f"at {last.efficiency:.0%} efficiency."
    )
    if fastest is not last:
        seen += f" The fastest measured point was M = {fastest.nodes}."
    count, most = comparison.measurements.count, max(USUAL_MOST_NODES, last.nodes)
    return [seen, *recommend(comparison.model, count=count, max_nodes=min(most, 1000)).findings]


def _write_csv(comparison: Comparison, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["source", *(field.name for field in dataclasses.fields(Scaling)), "on"])
        curves = {MEASURED: comparison.measured()} | {
            f"predicted ({name})": [comparison.predicted(name, p.nodes) for p in comparison.points]
            for name in comparison.scores()
        }
        for source, curve in curves.items():
            for scaling in curve:
                figures = (f"{value:.6g}" for value in dataclasses.astuple(scaling))
                writer.writerow([source, *figures, comparison.measurements.label])


def _page(comparison: Comparison, folder: Path) -> str:
    title = html.escape(f"Scaling of {comparison.measurements.name}")
    items = "".join(f"<li>{html.escape(finding)}</li>" for finding in findings(comparison))
    spread = comparison.model.task_spread
    body = [
        f"<h1>{title}</h1>",
        _paragraph(f"On {comparison.measurements.label}.{_caveat(comparison)}"),
        f"<ul>{items}</ul>",
        _chart(folder, "panels"),
        "<h2>Measured and predicted</h2>",
        _table(_tables.comparison_table(comparison)),
        _paragraph(_tables.comparison_note(comparison)),
        "<h2>Errors in the median time</h2>",
        _table(_tables.score_table(comparison)),
        _paragraph(
            "Amdahl's law, the Universal Scalability Law (USL) and Ernest's formula are fitted to "
            f"the median times on the same node counts as the {CALIBRATED} model; the {PAPER}'s is "
            "not fitted. DAS is the difference in improvement, in points. On many nodes a small "
            "DAS can hide a large error in time."
        ),
        "<h2>Where the time goes</h2>",
        _chart(folder, "breakdown"),
        _table(_tables.price_table(comparison.model)),
        _paragraph(
            f"Equal tasks differed in length by {spread:.1%}, and a stage waits for its slowest."
        )
        if spread
        else "",
        "<h2>Every point</h2>",
        _table(_tables.points_table(comparison)),
        _setup(comparison),
    ]
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style>"
    )
    main = "\n".join(body)
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{main}\n</body></html>\n'


def _caveat(comparison: Comparison) -> str:
    if not comparison.measurements.cap:
        return ""
    return " A cap slows the nodes but not the driver or the network, so it flatters communication."


def _setup(comparison: Comparison) -> str:
    setup = comparison.measurements.setup
    if setup is None:
        return ""
    shares = setup.cpu_shares.values()
    facts = {
        "Cluster": setup.conditions.cluster,
        "Driver's machine": setup.conditions.hardware,
        "Measured CPU of a busy node": f"{min(shares):.3g} to {max(shares):.3g} of a core"
        if shares
        else "",
        "Software": ", ".join(f"{name} {version}" for name, version in setup.software.items()),
        "Date": setup.date,
    }
    items = (f"<dt>{name}</dt><dd>{html.escape(fact)}</dd>" for name, fact in facts.items() if fact)
    return f"<h2>Setup</h2><dl>{''.join(items)}</dl>"


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def _chart(folder: Path, name: str) -> str:
    data = base64.b64encode((folder / f"{name}.svg").read_bytes()).decode()
    return f'<img alt="{_CHARTS[name]}" src="data:image/svg+xml;base64,{data}">'


def _table(table: Table) -> str:
    head = "".join(f"<th>{html.escape(heading)}</th>" for heading in table[0])
    rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row.values()) for row in table)
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead>\n{body}</table></div>'
