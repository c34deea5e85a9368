"""The figures of an explanation."""

import math
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import dendrogram, linkage

from metafs import wording
from metafs.api import Floats, Ints
from metafs.report.blocks import Figure
from metafs.report.plots import survival
from metafs.report.plots.survival import MOST_PLOTS
from metafs.report.style import FULL, INK, MUTED, SEQUENTIAL, Canvas, colour, figure, marker, shorten
from metafs.results.predict.profile import z_scores
from metafs.task.survival_statistics import Association

MOST_DRAWN = 60
_MOST_SAMPLES = 1000


def _drawn(count: int) -> str:
    return f" The first {MOST_DRAWN} of {count:,} are drawn." if count > MOST_DRAWN else ""


def _grid(canvas: Canvas, count: int, across: int) -> list[Any]:
    return [canvas.add_subplot(math.ceil(count / across), across, place + 1) for place in range(count)]


def _values_by_sample(titles: list[str], values: Floats, y: Ints, classes: list[str]) -> list[list]:
    return [["class", *titles], *([classes[code], *row] for code, row in zip(y, values.tolist(), strict=True))]


def _boxes_across(classes: int) -> int:
    if classes == 2:
        return 6
    return 4 if classes < 7 else 3


def box_plots(name: str, titles: list[str], values: Floats, y: Ints, classes: list[str], unit: str) -> Figure:
    count, across = min(len(titles), MOST_DRAWN), _boxes_across(len(classes))
    area = np.clip(1500 / len(y), 3, 16)

    def draw(canvas: Canvas) -> None:
        for axes, title, column in zip(_grid(canvas, count, across), titles, values.T, strict=False):
            parts = [column[(y == code) & ~np.isnan(column)] for code in range(len(classes))]
            axes.boxplot(parts, widths=0.6, showfliers=False, medianprops={"color": INK})
            for code, part in enumerate(parts):
                jitter = (np.arange(len(part)) * 0.618 % 1 - 0.5) * 0.45
                axes.scatter(
                    code + 1 + jitter, part, area, colour(code), marker=marker(code), alpha=0.6, lw=0, rasterized=True
                )
            axes.set(title=_two_lines(title), xticks=[])
        canvas.supylabel(unit, size=9)
        keys = [Line2D([], [], color=colour(code), marker=marker(code), linestyle="") for code in range(len(classes))]
        labels = [f"{shorten(label)} ({np.sum(y == code)})" for code, label in enumerate(classes)]
        canvas.legend(keys, labels, loc="outside upper center", ncols=min(len(classes), 5))

    caption = "A box spans the quartiles, and a dot is a sample. The classes stand in the order of the key."
    caption += _drawn(len(titles))
    size = FULL, 0.5 + 2.0 * math.ceil(count / across)
    data = _values_by_sample(titles[:count], values[:, :count], y, classes)
    return figure(name, "Expression by class", draw, caption, size, data)


def scatter_plots(name: str, titles: list[str], values: Floats, outcome: Floats, outcome_name: str) -> Figure:
    count, across = min(len(titles), MOST_DRAWN), 4
    area = np.clip(1500 / len(outcome), 3, 16)

    def draw(canvas: Canvas) -> None:
        for axes, title, column in zip(_grid(canvas, count, across), titles, values.T, strict=False):
            axes.scatter(column, outcome, area, colour(0), alpha=0.6, lw=0, rasterized=True)
            axes.set_title(_two_lines(title))
        canvas.supylabel(shorten(outcome_name), size=9)

    caption = "A dot is a sample, with the score or the gene's value along the bottom." + _drawn(len(titles))
    data = [[outcome_name, *titles[:count]], *np.column_stack([outcome, values[:, :count]]).tolist()]
    size = FULL, 0.3 + 2.0 * math.ceil(count / across)
    return figure(name, f"Against {outcome_name}", draw, caption, size, data)


def _two_lines(title: str) -> str:
    return "\n".join(shorten(line, 20) for line in title.replace(" (", "\n(", 1).split("\n"))


def heat_map(titles: list[str], values: Floats, y: Ints, classes: list[str]) -> Figure:
    step = math.ceil(len(y) / _MOST_SAMPLES)
    z, y = np.nan_to_num(z_scores(values[:, :MOST_DRAWN]))[::step].T, y[::step]
    height, strip = 0.6 + 0.2 * len(z), 0.17 * len(classes)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplot_mosaic(
            [[".", "top"], [".", "class"], ["left", "map"]], width_ratios=[1, 12], height_ratios=[0.6, strip, height]
        )
        rows, columns = _tree(axes["left"], z, "left"), _tree(axes["top"], z.T, "top")
        cells: dict[str, Any] = {"aspect": "auto", "interpolation": "nearest", "origin": "lower"}
        axes["class"].imshow(y[columns] == np.arange(len(classes))[:, None], cmap="Greys", vmax=1.3, **cells)
        image = axes["map"].imshow(z[np.ix_(rows, columns)], cmap="cividis", vmin=-3, vmax=3, **cells)
        axes["map"].set_xlabel("samples")
        for part, names in ("class", classes), ("map", [titles[row] for row in rows]):
            axes[part].set_xticks([])
            axes[part].set_yticks(range(len(names)), map(shorten, names))
            axes[part].yaxis.tick_right()
            axes[part].grid(False)
        canvas.colorbar(image, ax=axes["map"], label="z-score", aspect=8 * height, pad=0.02)

    caption = "Genes and samples are clustered by Ward's method; the rows on top mark each sample's class."
    caption += _drawn(len(titles)) + (f" One sample in {step} is drawn." if step > 1 else "")
    data = _values_by_sample(titles[:MOST_DRAWN], z.T, y, classes)
    return figure("expression heat map", "Clustered heat map", draw, caption, (FULL, 1.2 + strip + height), data)


def _tree(axes: Any, points: Floats, side: str) -> list[int]:
    axes.set_axis_off()
    if len(points) < 2:
        return [0]
    tree = dendrogram(linkage(points, "ward"), no_plot=True)
    pen_up = np.full(len(points) - 1, np.nan)
    along = np.column_stack([tree["icoord"], pen_up]).ravel()
    depth = np.column_stack([tree["dcoord"], pen_up]).ravel()
    if side == "top":
        axes.plot(along, depth, color=MUTED, linewidth=0.7)
        axes.set_xlim(0, 10 * len(points))
    else:
        axes.plot(-depth, along, color=MUTED, linewidth=0.7)
        axes.set_ylim(0, 10 * len(points))
    return list(tree["leaves"])


def survival_curves(titles: list[str], found: list[Association], time_name: str) -> list[Figure]:
    plots = [_halves(title, association) for title, association in zip(titles[:MOST_DRAWN], found, strict=False)]
    caption = "Split at the median. HR is the hazard ratio of high against low, with its 95% interval."
    caption += _drawn(len(titles))
    return [
        survival.curves("survival curves", "Kaplan-Meier curves", plots[first:][:MOST_PLOTS], time_name, caption)
        for first in range(0, len(plots), MOST_PLOTS)
    ]


def _halves(title: str, found: Association) -> survival.RiskGroups:
    hazard = found.high_against_low
    findings = survival.findings((hazard.ratio, hazard.low, hazard.high), found.logrank_p)
    halves = {"low": ~found.high, "high": found.high}
    groups = {label: (found.time[rows], found.event[rows]) for label, rows in halves.items()}
    return survival.RiskGroups(title, findings, groups)


def dot_plot(name: str, title: str, sets: list[str], genes: list[str], overlap: Ints, q: Floats) -> Figure:
    """`overlap` and `q` are (sets, genes)."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot()
        rows, columns = np.nonzero(overlap)
        strength, area = -np.log10(np.maximum(q[rows, columns], 1e-300)), 170 / overlap.max()
        dots = axes.scatter(
            columns,
            rows,
            overlap[rows, columns] * area,
            strength,
            cmap=SEQUENTIAL,
            vmin=0,
            vmax=max(strength.max(), 2),
            edgecolors=np.where(q[rows, columns] < 0.05, INK, "#b8c0c9").tolist(),
            linewidths=0.8,
        )
        axes.set_yticks(range(len(sets)), [shorten(text, 62) for text in sets], size=8)
        axes.set_xticks(range(len(genes)), [shorten(gene, 26) for gene in genes], rotation=60, ha="right", size=8)
        axes.set(xlim=(-0.6, len(genes) - 0.4), ylim=(len(sets) - 0.4, -0.6))
        canvas.colorbar(dots, label="-log10 adjusted p", aspect=30)
        counts = np.unique(np.linspace(1, overlap.max(), 4).round().astype(int))
        keys = [axes.scatter([], [], count * area, color="white", edgecolors=INK) for count in counts]
        canvas.legend(keys, [wording.count(size, "gene") for size in counts], loc="outside upper right", ncols=4)

    caption = "Each column is the list of one panel gene. A dark rim marks an adjusted p below 0.05."
    data: list = [["set", "panel gene", "overlap", "adjusted p"]]
    data += [[sets[row], genes[column], overlap[row, column], q[row, column]] for row, column in np.argwhere(overlap)]
    return figure(f"enrichment {name}", title, draw, caption, (FULL, 2.2 + 0.24 * max(len(sets), 5)), data)
