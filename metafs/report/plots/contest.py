"""Figures of a contest. Every optimizer is drawn; only the few in `named` get a look and a legend entry."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from metafs.api import Floats
from metafs.report import standings as words
from metafs.report.blocks import Figure
from metafs.report.plots.axes import legend_below, number_axis, sized_for
from metafs.report.style import INK, PALE, Canvas, colour, figure, marker, stroke
from metafs.report.wording import Unit
from metafs.results.anytime import TARGETS
from metafs.results.standings import Standings

Named: TypeAlias = Mapping[str, int]  # with the numbers of their looks

_OTHERS = "others"
_RANK = "Mean rank by fitness, 1 for the best"
_CURVE_POINTS = 40


def mean_ranks(name: str, standings: Standings, named: Named) -> Figure:
    names = [standings.names[number] for number in standings.order]
    values, lows, highs = np.transpose([standings.ranks[number] for number in standings.order])
    places = np.arange(1, len(names) + 1)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.hlines(places, lows, highs, color=PALE, linewidth=1)
        for own, look in named.items():
            place = names.index(own)
            axes.hlines(place + 1, lows[place], highs[place], color=colour(look), zorder=3)
        _points(axes, dict(zip(names, zip(values, places, strict=True), strict=True)), named)
        axes.set(xlabel=_RANK, ylabel="Place")
        axes.invert_yaxis()
        axes.set_yticks([1, *MaxNLocator(6, integer=True, prune="both").tick_values(2, len(names))])
        legend_below(canvas, axes)

    caption = f"Lines are 95% intervals. {words.search_finding(standings)}"
    data = [["Optimizer", "Mean rank", "95% interval from", "to"], *zip(names, values, lows, highs, strict=True)]
    return figure(f"{name}-ranks", "Who searches best", draw, caption, sized_for([*named, _OTHERS]), data)


def anytime(name: str, standings: Standings, named: Named) -> Figure:
    assert standings.anytime is not None
    at = np.unique(np.geomspace(1, standings.contest.budget, _CURVE_POINTS).round().astype(int))
    shares = 100 * standings.anytime.shares(at)
    label = "Targets reached (%)"

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        _curves(axes, at.tolist(), dict(zip(standings.names, shares, strict=True)), named)
        axes.set(ylabel=label, ylim=(0, 101))
        legend_below(canvas, axes)

    caption = (
        f"Each search has {len(TARGETS)} targets, evenly spaced from a typical first subset's fitness to the best that "
        f"is known. {words.anytime_finding(standings)}"
    )
    data = _curve_data(label, standings.names, at.tolist(), shares)
    return figure(f"{name}-anytime", "Anytime performance", draw, caption, sized_for([*named, _OTHERS]), data)


def along_search(name: str, standings: Standings, named: Named) -> Figure:
    unit, at = Unit(standings.contest.measure or ""), list(standings.along_search)
    values = unit.factor * np.transpose([scores.mean(axis=0) for scores in standings.along_search.values()])
    label = unit.heading("Held-out")

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        _curves(axes, at, dict(zip(standings.names, values, strict=True)), named)
        axes.set_ylabel(label)
        legend_below(canvas, axes)

    caption = f"Of the best subsets so far, had the searches stopped there. {words.along_finding(standings)}"
    data, title = _curve_data(label, standings.names, at, values), f"Held-out {unit.title} along the search"
    return figure(f"{name}-along-search", title, draw, caption, sized_for([*named, _OTHERS]), data)


def fitness_against_heldout(name: str, standings: Standings, named: Named) -> Figure:
    unit = Unit(standings.contest.measure or "")
    fitness, heldout = standings.mean_fitness.mean(axis=0), unit.factor * standings.heldout.mean(axis=0)
    levels = {method: unit.factor * scores.mean() for method, scores in standings.unsearched.items()}
    points = dict(zip(standings.names, zip(fitness, heldout, strict=True), strict=True))
    drawn_levels = list(levels)[:3]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        _points(axes, points, named)
        for look, method in enumerate(drawn_levels, 1):
            dashes = stroke(look)["linestyle"]
            axes.axhline(levels[method], color=INK, linestyle=dashes, linewidth=1, label=method, gid="legend")
        axes.set(xlabel="Mean fitness", ylabel=unit.heading("Held-out"))
        axes.xaxis.set_major_locator(MaxNLocator(6))
        legend_below(canvas, axes)

    caption = f"Each point is an optimizer. {words.payoff_finding(standings) or 'They are too few for a trend.'}"
    data: list = [["Method", "Mean fitness", unit.heading("Held-out")]]
    data += [[own, *point] for own, point in points.items()] + [[own, None, level] for own, level in levels.items()]
    title, size = f"Fitness against held-out {unit.title}", sized_for([*named, _OTHERS, *drawn_levels])
    return figure(f"{name}-fitness-against-heldout", title, draw, caption, size, data)


def _points(axes: Axes, points: Mapping[str, tuple[float, float]], named: Named) -> None:
    for own, look in named.items():
        axes.plot(*points[own], marker(look), color=colour(look), label=own, gid="legend", ms=8, mec="white", zorder=4)
    if others := [point for own, point in points.items() if own not in named]:
        axes.plot(*np.transpose(others), "o", color=PALE, markersize=3, label=_OTHERS, gid="legend")


def _curves(axes: Axes, at: Sequence[int], curves: Mapping[str, Floats], named: Named) -> None:
    for own, look in named.items():
        points: dict = {"marker": marker(look), "markersize": 4, "markevery": max(len(at) // 6, 1)}
        axes.plot(at, curves[own], label=own, gid="legend", zorder=3, **points, **stroke(look))
    if others := [np.column_stack([at, curve]) for own, curve in curves.items() if own not in named]:
        axes.add_collection(LineCollection(others, color=PALE, linewidth=0.5, alpha=0.7))
        axes.plot([], [], color=PALE, linewidth=0.8, label=_OTHERS, gid="legend")
    axes.set_xlabel("Evaluations")
    number_axis(axes, at, log_beyond=1, whole=True)
    axes.autoscale_view()


def _curve_data(label: str, names: Sequence[str], at: Sequence[int], values: Floats) -> list:
    rows = [[own, *point] for own, curve in zip(names, values, strict=True) for point in zip(at, curve, strict=True)]
    return [["Optimizer", "Evaluations", label], *rows]
