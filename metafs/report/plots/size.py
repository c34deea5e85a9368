"""Accuracy against the number of genes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from metafs.report import measures
from metafs.report.blocks import Figure
from metafs.report.plots.axes import Shown, gene_axis, legend_below, sized_for
from metafs.report.style import COLOURS, INK, Canvas, figure
from metafs.results.ranking import Entry, RankedSet

_FRONT = "Pareto front"
_FRONT_MEANS = "On the Pareto front, nothing else scores as well with fewer genes."


def pareto(name: str, ranked: RankedSet, shown: Shown) -> Figure:
    points = [(entry.size, 100 * entry.score) for entry in ranked.entries]
    others = [point for entry, point in zip(ranked.entries, points, strict=True) if entry not in shown]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for entry, colour in shown.items():
            point = entry.size, 100 * entry.score
            axes.plot(*point, "o", color=colour, label=entry.method, gid="legend", ms=8, mec="white", zorder=3)
        if others:
            axes.plot(*np.transpose(others), "o", color="#b9c3cd", markersize=4, label="others", gid="legend")
        _draw_front(axes, points)
        axes.set_ylabel("Held-out balanced accuracy (%)" if ranked.validated else "Search accuracy (%), optimistic")
        legend_below(canvas, axes)

    size = sized_for([*(entry.method for entry in shown), *["others"] * bool(others), _FRONT])
    return figure(f"{name}-pareto", "Accuracy against panel size", draw, f"A point a method. {_FRONT_MEANS}", size)


def searches_pareto(name: str, entry: Entry) -> Figure:
    points = [(search["size"], 100 * search["accuracy"]) for search in measures.searches(entry)]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot(*np.transpose(points), "o", color=COLOURS[1], alpha=0.55, label="a search", gid="legend")
        _draw_front(axes, points)
        axes.set_ylabel("Search accuracy (%), optimistic")
        legend_below(canvas, axes)

    return figure(f"{name}-pareto", "Search accuracy against panel size", draw, _FRONT_MEANS, sized_for([_FRONT]))


def heldout_by_size(name: str, shown: Shown) -> Figure:
    """A lone method also gets its interval, its Pareto front and its own panels' point."""
    curves, alone = {entry: measures.by_size(entry) for entry in shown}, len(shown) == 1

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for entry, colour in shown.items():
            sizes, (value, low, high) = list(curves[entry]), 100 * np.transpose(list(curves[entry].values()))
            label = "cut to that size" if alone else entry.method
            axes.plot(sizes, value, "o-", color=colour, markersize=3.5, label=label, gid="legend")
            if alone:
                own = entry.size, 100 * entry.score
                axes.fill_between(sizes, low, high, color=colour, alpha=0.14, linewidth=0)
                axes.plot(*own, "*", color=COLOURS[1], markersize=12, label="as chosen", gid="legend", zorder=4)
                _draw_front(axes, [*zip(sizes, value, strict=True), own])
        if not alone:
            gene_axis(axes, [size for curve in curves.values() for size in curve])
        axes.set_ylabel("Held-out balanced accuracy (%)")
        legend_below(canvas, axes)

    caption = (
        "Each fold's panel, cut to its best-ranked genes or filled up with the prefilter's next ones"
        f"{', with a 95% band' * alone}. A size picked from this curve has seen the held-out samples, so its "
        "accuracy here is optimistic."
    )
    size = sized_for([_FRONT] if alone else [entry.method for entry in shown])
    return figure(f"{name}-by-size", "Held-out accuracy for each panel size", draw, caption, size)


def _draw_front(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
    front = [points[i] for i in measures.pareto_front(points)]
    sizes = [size for size, _ in points]
    steps = np.transpose([*front, (max(sizes), front[-1][1])])
    axes.plot(*steps, "--", drawstyle="steps-post", color=INK, linewidth=1, label=_FRONT, gid="legend")
    gene_axis(axes, sizes)
