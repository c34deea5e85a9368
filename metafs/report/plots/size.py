"""Accuracy against the number of genes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from metafs.report import measures
from metafs.report.blocks import Figure
from metafs.report.plots.axes import Shown, gene_axis, legend_below, sized_for
from metafs.report.style import COLOURS, INK, PALE, Canvas, colour, figure, marker, stroke
from metafs.report.wording import Unit
from metafs.results.ranking import Entry, RankedSet

_FRONT = "Pareto front"
_FRONT_MEANS = "On the Pareto front, nothing else scores as well with fewer genes."


def pareto(name: str, ranked: RankedSet, shown: Shown) -> Figure:
    unit = Unit(ranked.best.ranked_by if ranked.validated else ranked.best.searched_by)
    label = unit.heading("Held-out") if ranked.validated else f"{unit.heading('Search')}, optimistic"
    points = {entry: (entry.size, unit.factor * entry.headline) for entry in ranked.entries}
    others = [point for entry, point in points.items() if entry not in shown]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for entry, look in shown.items():
            axes.plot(
                *points[entry],
                marker(look),
                color=colour(look),
                label=entry.method,
                gid="legend",
                ms=8,
                mec="white",
                zorder=3,
            )
        if others:
            axes.plot(*np.transpose(others), "o", color=PALE, markersize=4, label="others", gid="legend")
        _draw_front(axes, list(points.values()))
        axes.set_ylabel(label)
        legend_below(canvas, axes)

    size = sized_for([*(entry.method for entry in shown), "others", _FRONT])
    data: list[list[Any]] = [["Method", "Genes", label], *([entry.method, *point] for entry, point in points.items())]
    title, caption = f"{unit.heading()} against panel size", f"Each point is a method. {_FRONT_MEANS}"
    return figure(f"{name}-pareto", title, draw, caption, size, data)


def searches_pareto(name: str, entry: Entry) -> Figure:
    unit = Unit(entry.searched_by)
    label = f"{unit.heading('Search')}, optimistic"
    points = [(search.size, unit.factor * search.accuracy) for search in entry.searches]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot(*np.transpose(points), "o", color=COLOURS[1], alpha=0.55, label="a search", gid="legend")
        _draw_front(axes, points)
        axes.set_ylabel(label)
        legend_below(canvas, axes)

    data: list = [("Genes", label), *points]
    title = f"Search {unit.title} against panel size"
    return figure(f"{name}-pareto", title, draw, _FRONT_MEANS, sized_for([_FRONT]), data)


def front(entry: Entry) -> Figure:
    """Of an optimizer that keeps the best subset of each size."""
    label = "Search error, optimistic"
    fronts = [[(point.size, point.error) for point in search.front] for search in entry.searches]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for points in fronts:
            alpha = 1 if len(fronts) == 1 else 0.5
            axes.plot(*np.transpose(points), "o-", drawstyle="steps-post", color=COLOURS[1], alpha=alpha)
        axes.set_ylabel(label)
        gene_axis(axes, [size for points in fronts for size, _ in points])

    rows: list = [[number, *point] for number, points in enumerate(fronts, 1) for point in points]
    caption = (
        "Each point is a subset that no smaller one matched; front.csv has its genes. The error is the search's own, "
        "so it falls with more genes even in pure noise."
    )
    return figure("run-front", "The search's front", draw, caption, data=[["Search", "Genes", label], *rows])


def heldout_by_size(name: str, shown: Shown) -> Figure:
    """A lone method also gets its interval, its Pareto front and its own panels' point."""
    curves, alone = {entry: measures.by_size(entry) for entry in shown}, len(shown) == 1
    unit = Unit(next(iter(shown)).ranked_by)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for entry, look in shown.items():
            sizes, (value, low, high) = list(curves[entry]), unit.factor * np.transpose(list(curves[entry].values()))
            label = "cut to that size" if alone else entry.method
            axes.plot(sizes, value, marker=marker(look), markersize=3.5, label=label, gid="legend", **stroke(look))
            if alone:
                own = entry.size, unit.factor * entry.score
                axes.fill_between(sizes, low, high, color=colour(look), alpha=0.14, linewidth=0)
                axes.plot(*own, "*", color=COLOURS[1], markersize=12, label="as chosen", gid="legend", zorder=4)
                _draw_front(axes, [*zip(sizes, value, strict=True), own])
        if not alone:
            gene_axis(axes, [size for curve in curves.values() for size in curve])
        axes.set_ylabel(unit.heading("Held-out"))
        legend_below(canvas, axes)

    caption = (
        "Each fold's panel, cut down or filled up to each size. A size picked "
        "from this curve has seen the held-out samples, so its figure here is optimistic."
    )
    if alone:
        caption += " The band is the 95% interval."
    data: list = [["Method", "Genes", unit.heading("Held-out"), "95% interval from", "to"]]
    for entry, curve in curves.items():
        data += [[entry.method, genes, *(unit.factor * values)] for genes, values in curve.items()]
    size = sized_for([_FRONT] if alone else [entry.method for entry in shown])
    return figure(f"{name}-by-size", f"Held-out {unit.title} for each panel size", draw, caption, size, data)


def _draw_front(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
    front = [points[i] for i in measures.pareto_front(points)]
    sizes = [size for size, _ in points]
    steps = np.transpose([*front, (max(sizes), front[-1][1])])
    axes.plot(*steps, ":", drawstyle="steps-post", color=INK, linewidth=1, label=_FRONT, gid="legend")
    gene_axis(axes, sizes)
