"""Kaplan-Meier curves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy import stats

from metafs.api import Bools, Floats
from metafs.report.blocks import Figure
from metafs.report.style import FULL, HALF, INK, Canvas, colour, figure, shorten, stroke

MOST_PLOTS = 12  # in one figure, which then fits a printed page


@dataclass(frozen=True)
class RiskGroups:
    """One plot: each group's times and events, under a title and a line of findings."""

    title: str
    findings: str
    groups: Mapping[str, tuple[Floats, Bools]]


def kaplan_meier(time: Floats, event: Bools) -> tuple[Floats, Floats]:
    """The distinct times, and the share that survives each."""
    curve = stats.ecdf(stats.CensoredData.right_censored(time, ~event)).sf
    return curve.quantiles, curve.probabilities


def curves(name: str, title: str, plots: Sequence[RiskGroups], time_name: str, caption: str) -> Figure:
    across = 1 if len(plots) == 1 else 3
    down, labels = math.ceil(len(plots) / across), list(plots[0].groups)

    def draw(canvas: Canvas) -> None:
        for place, plot in enumerate(plots, 1):
            _draw(canvas.add_subplot(down, across, place), plot)
        canvas.supylabel("Share without the event", size=9)
        canvas.supxlabel(shorten(time_name, 60), size=9)
        keys = [Line2D([], [], **stroke(number)) for number in range(len(labels))]
        canvas.legend(keys, labels, loc="outside upper center", ncols=len(labels))

    data: list = [["Plot", "Group", time_name, "At risk", "Share without the event"]]
    for plot in plots:
        for label, (time, event) in plot.groups.items():
            steps = zip(*kaplan_meier(time, event), strict=True) if len(time) else ()
            data += [[plot.title, label, step, np.sum(time >= step), share] for step, share in steps]
    size = (HALF, 4.0) if across == 1 else (FULL, 0.7 + 2.9 * down)
    return figure(name, title, draw, f"{caption} Ticks mark censoring.", size, data)


def _draw(axes: Axes, plot: RiskGroups) -> None:
    last = max(float(time.max(initial=1e-9)) for time, _ in plot.groups.values())
    ticks = [tick for tick in MaxNLocator(5).tick_values(0, last) if 0 <= tick <= last]

    def write_below(text: str, x: float, line: int, ink: str, shift: int = 0) -> None:
        place: dict = {"xycoords": axes.get_xaxis_transform(), "textcoords": "offset points"}
        axes.annotate(
            text, (x, 0), (shift, -27 - 10 * line), color=ink, size=8, ha="right" if shift else "center", **place
        )

    write_below("at risk", 0, 0, INK, shift=-14)
    for number, (label, (time, event)) in enumerate(plot.groups.items()):
        if len(time):
            steps, share = kaplan_meier(time, event)
            axes.step(np.append(0, steps), np.append(1, share), where="post", **stroke(number))
            censored = np.isin(steps, time[~event])
            axes.plot(steps[censored], share[censored], "|", color=colour(number), ms=4, mew=0.7)
        write_below(label, 0, number + 1, colour(number), shift=-14)
        for tick in ticks:
            write_below(str(np.sum(time >= tick)), tick, number + 1, colour(number))
    axes.set_title(f"{shorten(plot.title)}\n{plot.findings}".strip(), size=8.5)
    axes.set(xticks=ticks, xlim=(0, last * 1.03), ylim=(0, 1.03))
