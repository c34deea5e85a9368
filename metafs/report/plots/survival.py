"""Kaplan-Meier curves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from metafs.api import Bools, Floats
from metafs.report.blocks import Figure
from metafs.report.plots.axes import legend_below, sized_for
from metafs.report.style import FULL, HALF, INK, MUTED, Canvas, colour, figure, marker, shorten, stroke
from metafs.task.survival_statistics import kaplan_meier

MOST_PLOTS = 12  # in one figure, which then fits a printed page


@dataclass(frozen=True)
class RiskGroups:
    """One plot: each group's times and events, under a title and a line of findings."""

    title: str
    findings: str
    groups: Mapping[str, tuple[Floats, Bools]]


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


def auc_by_time(name: str, lines: Mapping[str, tuple[int, Sequence[tuple]]], time_name: str, remark: str) -> Figure:
    """`lines` has each method's look, and its rows of time, AUC and interval. A lone method's interval is drawn."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.axhline(0.5, color=MUTED, linewidth=0.8)
        for method, (look, rows) in lines.items():
            times, areas, lows, highs = np.transpose(rows)
            axes.plot(times, areas, marker=marker(look), ms=3.5, label=method, gid="legend", **stroke(look))
            if len(lines) == 1:
                axes.fill_between(times, lows, highs, color=colour(look), alpha=0.14, linewidth=0)
        axes.set(xlabel=shorten(time_name, 60), ylabel="Held-out AUC", ylim=(None, 1))
        legend_below(canvas, axes)

    caption = "How often a patient with an event by that time has a higher risk than one without. Chance is 0.5."
    if len(lines) == 1:
        caption += " The band is the 95% interval."
    data: list = [["Method", time_name, "AUC", "95% interval from", "to"]]
    data += [[method, *row] for method, (_, rows) in lines.items() for row in rows]
    return figure(f"{name}-auc-by-time", "Time-dependent AUC", draw, caption + remark, sized_for(list(lines)), data)


def findings(hazard_ratio: Sequence[float] | None, p: float | None) -> str:
    """From the ratio with its interval, and the log-rank test. What is undefined may be None or NaN."""
    found = []
    if hazard_ratio and not math.isnan(hazard_ratio[0]):
        found.append("HR {:.2f} ({:.2f} to {:.2f})".format(*hazard_ratio))
    found.append("no test" if p is None or math.isnan(p) else f"log-rank p = {p:.2g}")
    return ", ".join(found)
