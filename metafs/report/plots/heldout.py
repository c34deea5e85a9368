"""The held-out headline beside what it is compared with."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from metafs.report.blocks import Figure
from metafs.report.plots.axes import legend_below
from metafs.report.style import COLOURS, HALF, INK, MUTED, PALE, Canvas, figure, shorten
from metafs.report.wording import Unit
from metafs.task.measure import Measure


def forest(name: str, title: str, rows: Mapping[str, Measure], overall: str, caption: str) -> Figure:
    """Estimates of one measure with their intervals. The row named `overall` stands out, and a line marks its value."""
    unit, places = Unit(rows[overall].name), np.arange(len(rows))
    values, lows, highs = unit.factor * np.transpose([(row.value, row.low, row.high) for row in rows.values()])

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        own = list(rows).index(overall)
        axes.axvline(values[own], color=MUTED, linewidth=0.8, linestyle="--")
        axes.hlines(places, lows, highs, color=INK, linewidth=1.1)
        axes.plot(np.delete(values, own), np.delete(places, own), "s", color=COLOURS[0], markersize=6)
        axes.plot(values[own], own, "D", color=COLOURS[1], markersize=8)
        axes.set_yticks(places, [textwrap.fill(shorten(label, 44), 24) for label in rows])
        axes.set(xlabel=unit.heading("Held-out"), ylim=(len(rows) - 0.4, -0.6))
        axes.secondary_yaxis("right").set_ticks(places, [unit.text(row.value) for row in rows.values()])
        axes.grid(axis="y", visible=False)

    data = [["", unit.heading("Held-out"), "95% interval from", "to"], *zip(rows, values, lows, highs, strict=True)]
    return figure(name, title, draw, f"{caption} Lines are 95% intervals.", (HALF, 0.9 + 0.36 * len(rows)), data)


def random_genes(drawn: Sequence[float], observed: Measure) -> Figure:
    caption = "Random sets of as many genes, fitted and tested on the same folds. No side has covariates."
    return _beside_chance(
        "run-random-genes", "Against random genes", caption, drawn, observed, ("random genes", "chosen genes")
    )


def permutations(shuffled: Sequence[float], observed: Measure) -> Figure:
    caption = "The whole nested procedure, rerun with the outcomes shuffled."
    return _beside_chance(
        "run-permutations", "Permutation test", caption, shuffled, observed, ("shuffled outcomes", "true outcomes")
    )


def _beside_chance(
    name: str, title: str, caption: str, by_chance: Sequence[float], observed: Measure, labels: tuple[str, str]
) -> Figure:
    unit, (chance_label, own_label) = Unit(observed.name), labels
    values, own = unit.factor * np.array(by_chance), unit.factor * observed.value

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        span = min(values.min(), own), max(values.max(), own)
        axes.hist(values, bins=25, range=span, color=PALE, edgecolor="white")
        axes.plot([], [], "s", color=PALE, label=chance_label, gid="legend")
        axes.axvline(own, color=COLOURS[0], linewidth=2, label=own_label, gid="legend")
        axes.set(xlabel=unit.heading("Held-out"), ylabel="Count")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        legend_below(canvas, axes)

    data: list = [["", unit.heading("Held-out")], [own_label, own], *([chance_label, value] for value in values)]
    return figure(name, title, draw, caption, (HALF, 2.4), data)
