"""Charts for results/: panels side by side, so that different hardware never shares an axis."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")


@dataclass(frozen=True)
class Bars:
    """A panel of horizontal bars: for each group, one value from each series."""

    title: str
    unit: str
    groups: Sequence[str]
    series: Mapping[str, Sequence[float]]
    log: bool = False


def save_chart(path: Path, title: str, panels: Sequence[Bars]) -> None:
    from matplotlib.figure import Figure  # slow to import, and most benchmarks draw nothing

    bars = max(len(panel.groups) * (len(panel.series) + 1) for panel in panels)
    figure = Figure(figsize=(5.5 * len(panels), 2 + 0.17 * bars), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    names = dict.fromkeys(name for panel in panels for name in panel.series)
    colours = dict(zip(names, itertools.cycle(_COLOURS)))
    for place, panel in enumerate(panels, 1):
        _draw(figure.add_subplot(1, len(panels), place), panel, colours)
    figure.savefig(path, dpi=110)


def _draw(axes: "Axes", panel: Bars, colours: Mapping[str, str]) -> None:
    height = 1 / (len(panel.series) + 0.7)
    for index, (name, values) in enumerate(panel.series.items()):
        offset = (index - (len(panel.series) - 1) / 2) * height
        places = [group + offset for group in range(len(panel.groups))]
        bars = axes.barh(places, values, height, label=name, color=colours[name], log=panel.log)
        labels = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(panel.groups)), panel.groups)
    axes.set_ylim(len(panel.groups) - 0.5, -0.5)
    axes.margins(x=0.18)
    axes.set_title(panel.title, fontsize=11)
    axes.set_xlabel(panel.unit + ", logarithmic scale" * panel.log)
    axes.spines[["top", "right"]].set_visible(False)
    if len(panel.series) > 1:
        axes.legend(loc="best", fontsize=9, frameon=False)
