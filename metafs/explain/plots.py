"""The figures of an explanation."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from scipy.cluster.hierarchy import dendrogram, linkage

from metafs.api import Floats, Ints
from metafs.explain.survival import Association, kaplan_meier
from metafs.report.blocks import Figure
from metafs.report.style import DIVERGING, FULL, INK, MUTED, SEQUENTIAL, Canvas, colour, figure, shorten
from metafs.results.predict.profile import z_scores

MOST_DRAWN = 60
_MOST_SAMPLES = 1000


def _drawn(count: int) -> str:
    return f" The first {MOST_DRAWN} of {count:,} are drawn." if count > MOST_DRAWN else ""


def _grid(canvas: Canvas, count: int, across: int) -> list[Any]:
    return [canvas.add_subplot(math.ceil(count / across), across, place + 1) for place in range(count)]


def _legend(canvas: Canvas, names: Sequence[str]) -> None:
    patches = [Patch(color=colour(code)) for code in range(len(names))]
    canvas.legend(patches, [shorten(name) for name in names], loc="outside upper center", ncols=min(len(names), 5))


def box_plots(name: str, titles: list[str], values: Floats, y: Ints, classes: list[str]) -> Figure:
    count, across = min(len(titles), MOST_DRAWN), 6 if len(classes) < 3 else 4 if len(classes) < 7 else 3

    area = np.clip(1500 / len(y), 3, 16)

    def draw(canvas: Canvas) -> None:
        for axes, title, column in zip(_grid(canvas, count, across), titles, values.T, strict=False):
            parts = [column[(y == code) & ~np.isnan(column)] for code in range(len(classes))]
            axes.boxplot(parts, widths=0.6, showfliers=False, medianprops={"color": INK})
            for code, part in enumerate(parts):
                jitter = (np.arange(len(part)) * 0.618 % 1 - 0.5) * 0.45
                axes.scatter(code + 1 + jitter, part, area, color=colour(code), alpha=0.6, lw=0, rasterized=True)
            axes.set(title=_two_lines(title), xticks=[])
        canvas.supylabel("log2 expression", size=9)
        _legend(canvas, [f"{label} ({np.sum(y == code)})" for code, label in enumerate(classes)])

    caption = "A box spans the quartiles, and a dot is a sample." + _drawn(len(titles))
    return figure(name, "Expression by class", draw, caption, (FULL, 0.5 + 2.0 * math.ceil(count / across)))


def _two_lines(title: str) -> str:
    return "\n".join(shorten(line, 20) for line in title.replace(" (", "\n(", 1).split("\n"))


def heat_map(titles: list[str], values: Floats, y: Ints, classes: list[str]) -> Figure:
    step = math.ceil(len(y) / _MOST_SAMPLES)
    z, y = np.nan_to_num(z_scores(values[:, :MOST_DRAWN]))[::step].T, y[::step]
    height = 0.6 + 0.2 * len(z)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplot_mosaic(
            [[".", "top"], [".", "class"], ["left", "map"]], width_ratios=[1, 12], height_ratios=[0.6, 0.15, height]
        )
        rows, columns = _tree(axes["left"], z, "left"), _tree(axes["top"], z.T, "top")
        palette = ListedColormap([colour(code) for code in range(len(classes))])
        cells: dict[str, Any] = {"aspect": "auto", "interpolation": "nearest", "origin": "lower"}
        axes["class"].imshow(y[None, columns], cmap=palette, vmin=-0.5, vmax=len(classes) - 0.5, **cells)
        axes["class"].set_axis_off()
        image = axes["map"].imshow(z[np.ix_(rows, columns)], cmap=DIVERGING, vmin=-3, vmax=3, **cells)
        axes["map"].set(xticks=[], xlabel="samples")
        axes["map"].set_yticks(range(len(rows)), [shorten(titles[row]) for row in rows])
        axes["map"].yaxis.tick_right()
        axes["map"].grid(False)
        canvas.colorbar(image, ax=axes["map"], label="z-score", aspect=8 * height, pad=0.02)
        _legend(canvas, classes)

    caption = "Genes and samples are clustered by Ward's method; the strip gives each sample's class."
    caption += _drawn(len(titles)) + (f" One sample in {step} is drawn." if step > 1 else "")
    return figure("expression heat map", "Clustered heat map", draw, caption, (FULL, 1.5 + height))


def _tree(axes: Any, points: Floats, side: str) -> list[int]:
    axes.set_axis_off()
    if len(points) < 2:
        return [0]
    tree = dendrogram(linkage(points, "ward"), no_plot=True)
    along, depth = (
        np.column_stack([tree[key], np.full(len(points) - 1, np.nan)]).ravel() for key in ("icoord", "dcoord")
    )
    axes.plot(*((along, depth) if side == "top" else (-depth, along)), color=MUTED, linewidth=0.7)
    axes.set(**{"xlim" if side == "top" else "ylim": (0, 10 * len(points))})
    return list(tree["leaves"])


def survival_curves(titles: list[str], found: list[Association], time_name: str) -> Figure:
    count = min(len(titles), MOST_DRAWN)
    across = 3 if count < 10 else 4

    def draw(canvas: Canvas) -> None:
        for axes, title, association in zip(_grid(canvas, count, across), titles, found, strict=False):
            _curves(axes, association)
            p = association.logrank_p
            axes.set_title(f"{shorten(title)}\n" + ("no test" if np.isnan(p) else f"log-rank p = {p:.2g}"))
        canvas.supylabel("share without the event", size=9)
        canvas.supxlabel(shorten(time_name, 80), size=9)
        _legend(canvas, ["low", "high"])

    caption = "Split at the median. Ticks mark censoring, and the rows under an axis give the numbers at risk."
    size = FULL, 0.7 + 2.6 * math.ceil(count / across)
    return figure("survival curves", "Kaplan-Meier curves", draw, caption + _drawn(len(titles)), size)


def _curves(axes: Any, found: Association) -> None:
    last = max(float(found.time.max(initial=0)), 1e-9)
    ticks = [tick for tick in MaxNLocator(5).tick_values(0, last) if 0 <= tick <= last]
    for code, rows in enumerate((~found.high, found.high)):
        time, event = found.time[rows], found.event[rows]
        if rows.any():
            steps, share = kaplan_meier(time, event)
            axes.step(np.append(0, steps), np.append(1, share), where="post", color=colour(code))
            censored = np.isin(steps, time[~event])
            axes.plot(steps[censored], share[censored], "|", color=colour(code), ms=4, mew=0.7)
        for tick in ticks:
            place = {"xycoords": axes.get_xaxis_transform(), "textcoords": "offset points", "ha": "center"}
            axes.annotate(np.sum(time >= tick), (tick, 0), (0, -27 - 10 * code), color=colour(code), size=8, **place)
    axes.set(xticks=ticks, xlim=(0, last * 1.03), ylim=(0, 1.03))


def dot_plot(name: str, sets: list[str], genes: list[str], overlap: Ints, q: Floats) -> Figure:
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
        canvas.legend(keys, [f"{count} gene(s)" for count in counts], loc="outside upper right", ncols=4)

    caption = "Each column is the list of one panel gene. A dark rim marks an adjusted p below 0.05."
    return figure(f"enrichment {name}", f"Best sets of {name}", draw, caption, (FULL, 2.2 + 0.24 * len(sets)))
