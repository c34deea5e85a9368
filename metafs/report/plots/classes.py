"""How the held-out samples were classified."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from metafs.api import Ints
from metafs.report.blocks import Figure
from metafs.report.class_calls import ROC_GRID, ClassCalls, class_labels
from metafs.report.plots.axes import Shown, legend_below, sized_for
from metafs.report.style import FULL, HALF, INK, MUTED, SEQUENTIAL, Canvas, figure, shorten, stroke
from metafs.results.heldout import Calibration
from metafs.results.ranking import Entry

_MOST_NUMBERED = 15  # classes whose cells still have room for a count


def confusion(name: str, entries: Sequence[Entry]) -> Figure:
    """One row of matrices: as many of the entries as fit."""
    names = class_labels(entries[0].first)
    fitting = 4 if len(names) <= 4 else 3 if len(names) <= 6 else 2
    shown = {entry.method: ClassCalls(entry).confusion() for entry in entries[:fitting]}
    width = HALF if len(shown) == 1 or (len(shown) == 2 and len(names) <= 3) else FULL
    height = max(3.3 if width == HALF else 2.6, 1.4 + 0.28 * min(len(names), 20))

    def draw(canvas: Canvas) -> None:
        row = canvas.subplots(1, len(shown), sharey=True, squeeze=False)[0]
        for axes, (method, counts) in zip(row, shown.items(), strict=True):
            _draw_matrix(axes, counts, [shorten(each, 20) for each in names], width / len(shown))
            if len(entries) > 1:
                axes.set_title(shorten(method, int(11 * width / len(shown))))
        row[0].set_ylabel("True class")

    caption = "Held-out predictions, so a sample counts once in each repeat. Shading is the share of the true class."
    if entries[0].heldouts[0].compared_within_batches is not None:
        caption += " These are plain counts over all batches or cohorts, so they include whatever those alone earn."
    if len(shown) < len(entries):
        caption += f" The first {len(shown)} methods; each run's own report has its matrix."
    data: list = [["Method", "True class", *(f"Called {each}" for each in names)]]
    for method, counts in shown.items():
        data += [[method, truth, *row] for truth, row in zip(names, counts, strict=True)]
    title = "Confusion matrix" if len(shown) == 1 else "Confusion matrices"
    return figure(f"{name}-confusion", title, draw, caption, (width, height), data)


def roc(name: str, shown: Shown) -> Figure:
    """A curve for each method, or for each class of a lone method."""
    calls = {entry: ClassCalls(entry) for entry in shown}
    first = next(iter(calls.values()))
    if len(shown) == 1:
        lines = [(first.names[code], look, first, [code]) for look, code in enumerate(first.judged)]
    else:
        lines = [(entry.method, look, calls[entry], first.judged) for entry, look in shown.items()]
    labels = [f"{shorten(label, 44)}: AUC {own.area(codes):.2f}" for label, _, own, codes in lines]
    rates = [np.mean([own.roc(code) for code in codes], axis=0) for _, _, own, codes in lines]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6)
        for label, (_, look, _, _), rate in zip(labels, lines, rates, strict=True):
            axes.plot([0, *ROC_GRID], [0, *rate], label=label, gid="legend", **stroke(look))
        axes.set(xlabel="False-positive rate", ylabel="True-positive rate", xlim=(-0.02, 1), ylim=(0, 1.02))
        legend_below(canvas, axes)

    caption = "Averaged over the outer folds." if first.batches is None else "Within batches or cohorts, and averaged."
    if first.positive is not None:
        caption += f" The positive class is {first.names[first.positive]}."
    else:
        caption += " Each class is set against the rest" + (", and a method has their mean." if len(shown) > 1 else ".")
    data = [["False-positive rate", *labels], *zip(ROC_GRID, *rates, strict=True)]
    return figure(f"{name}-roc", "ROC on held-out samples", draw, caption, sized_for(labels), data)


def calibration(found: Calibration, positive: str | None) -> Figure:
    points = [(one.stated, one.observed, one.predictions) for one in found.bins]
    stated, observed, _ = np.transpose(points)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6)
        axes.plot(stated, observed, "o-", clip_on=False)
        for x, y, predictions in points:
            axes.annotate(
                f"{predictions:,}",
                (x, y),
                (0, 7 if y < 0.5 else -14),
                textcoords="offset points",
                ha="center",
                color=MUTED,
            )
        axes.set(xlabel=f"Stated probability of {shorten(positive or 'the likeliest class')}", xlim=(0, 1))
        axes.set(ylabel="Share in which it came true", ylim=(0, 1))

    caption = "Held-out predictions, in bins with their counts. Probabilities that can be believed lie on the diagonal."
    return figure(
        "run-calibration", "Calibration", draw, caption, data=[["Stated", "Observed", "Predictions"], *points]
    )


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
    axes.set_xticks(range(len(names)), names, rotation=40 if crowded else 0, ha="right" if crowded else "center")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted class", ylim=(edges[-1], edges[0]))
    axes.tick_params(length=0)
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
