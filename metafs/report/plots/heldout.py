"""What happened on the held-out samples."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from metafs.api import Ints
from metafs.report import measures
from metafs.report.blocks import Figure
from metafs.report.plots.axes import Shown, legend_below, sized_for
from metafs.report.style import COLOURS, FULL, HALF, INK, MUTED, SEQUENTIAL, Canvas, colour, figure, shorten
from metafs.results.ranking import Entry

_MOST_NUMBERED = 15  # classes whose cells still have room for a count


def confusion(name: str, entries: Sequence[Entry]) -> Figure:
    """One row of matrices: as many of the entries as fit."""
    names = measures.classes(entries[0])
    shown = entries[: 4 if len(names) <= 4 else 3 if len(names) <= 6 else 2]
    width = HALF if len(shown) == 1 or (len(shown) == 2 and len(names) <= 3) else FULL
    height = max(3.3 if width == HALF else 2.6, 1.4 + 0.28 * min(len(names), 20))

    def draw(canvas: Canvas) -> None:
        row = canvas.subplots(1, len(shown), sharey=True, squeeze=False)[0]
        for axes, entry in zip(row, shown, strict=True):
            _draw_matrix(axes, measures.confusion(entry), [shorten(each, 16) for each in names], width / len(shown))
            if len(entries) > 1:
                axes.set_title(shorten(entry.method, int(11 * width / len(shown))))
        row[0].set_ylabel("True class")

    caption = "Held-out predictions, so a sample counts once in each repeat. Shading is the share of the true class."
    if len(shown) < len(entries):
        caption += f" The first {len(shown)} methods; each run's own report has its matrix."
    title = "Confusion matrix" if len(shown) == 1 else "Confusion matrices"
    return figure(f"{name}-confusion", title, draw, caption, (width, height))


def roc(name: str, shown: Shown) -> Figure:
    """A curve for each method, or for each class of a lone method."""
    first = next(iter(shown))
    names = measures.classes(first)
    positives = names[1:] if len(names) == 2 else names
    if len(shown) == 1:
        lines = [(each, colour(i), [measures.roc(first, each)]) for i, each in enumerate(positives)]
    else:
        lines = [(e.method, own, [measures.roc(e, each) for each in positives]) for e, own in shown.items()]
    labels = [f"{shorten(label, 44)}: AUC {np.mean([area for _, area in curves]):.2f}" for label, _, curves in lines]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot([0, 1], [0, 1], ":", color=MUTED, linewidth=1)
        for label, (_, own, curves) in zip(labels, lines, strict=True):
            rate = np.mean([curve for curve, _ in curves], axis=0)
            axes.plot([0, *measures.ROC_GRID], [0, *rate], color=own, label=label, gid="legend")
        axes.set(xlabel="False-positive rate", ylabel="True-positive rate", xlim=(-0.02, 1), ylim=(0, 1.02))
        legend_below(canvas, axes)

    sides = f"Class {names[1]} against {names[0]}" if len(names) == 2 else "Each class against the rest"
    over = "the outer folds" + " and the classes" * (len(shown) > 1 and len(names) > 2)
    return figure(f"{name}-roc", "ROC on held-out samples", draw, f"{sides}, averaged over {over}.", sized_for(labels))


def permutations(name: str, shuffled: Sequence[float], observed: float) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.hist(100 * np.array(shuffled), bins=np.arange(0, 102.5, 2.5).tolist(), color="#9fb0c0", edgecolor="white")
        axes.plot([], [], "s", color="#9fb0c0", label="shuffled labels", gid="legend")
        axes.axvline(100 * observed, color=COLOURS[0], linewidth=2, label="true labels", gid="legend")
        axes.set(xlabel="Held-out balanced accuracy (%)", ylabel="Reruns", xlim=(0, 101))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        legend_below(canvas, axes)

    caption = "The whole nested procedure, rerun with the labels shuffled."
    return figure(f"{name}-permutations", "Permutation test", draw, caption, (HALF, 2.4))


def _draw_matrix(axes: Axes, counts: Ints, names: Sequence[str], inches: float) -> None:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=SEQUENTIAL, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    if len(names) <= _MOST_NUMBERED:
        for (row, column), number in np.ndenumerate(counts):
            if number or len(names) <= 4:
                ink = "white" if shares[row, column] > 0.55 else INK
                axes.text(column, row, f"{number:,}", ha="center", va="center", color=ink, in_layout=False)
    crowded = max(map(len, names)) * len(names) > 8 * inches
    axes.set_xticks(range(len(names)), names, rotation=40 * crowded, ha="right" if crowded else "center")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted class", ylim=(edges[-1], edges[0]))
    axes.tick_params(length=0)
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
