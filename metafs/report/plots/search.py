"""How the searches went, and how far their scores are from held-out accuracy."""

from collections.abc import Sequence

import numpy as np

from metafs.report import measures
from metafs.report.blocks import Figure
from metafs.report.plots.axes import Shown, legend_below, number_axis, sized_for
from metafs.report.style import COLOURS, HALF, MUTED, Canvas, figure, shorten
from metafs.results.ranking import Entry

_MOST_FOLDS = 15
_CURVES = {
    "best": ("convergence", "Convergence", "Best fitness so far"),
    "mean": ("mean-fitness", "Fitness of the subsets being tried", "Mean fitness"),
}


def convergence(name: str, shown: Shown, curve: str, remark: str = "") -> Figure:
    stem, title, label = _CURVES[curve]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for entry, colour in shown.items():
            at = entry.runs[0].result["convergence_at"]
            curves = np.array([search[curve] for search in measures.searches(entry) + measures.folds(entry)])
            low, middle, high = np.percentile(curves, [25, 50, 75], axis=0)
            axes.fill_between(at, low, high, color=colour, alpha=0.16, linewidth=0)
            axes.plot(at, middle, color=colour, label=entry.method, gid="legend", marker="o" if len(at) == 1 else "")
        axes.set(xlabel="Evaluations", ylabel=label, xlim=(0, None))
        legend_below(canvas, axes)

    caption = f"Median over the searches, with a band for their middle half. {remark}"
    return figure(f"{name}-{stem}", title, draw, caption.strip(), sized_for([entry.method for entry in shown]))


def gap(name: str, entries: Sequence[Entry]) -> Figure:
    scores = [(entry.mean("search", "accuracy"), entry.mean("heldout", "accuracy")) for entry in entries]
    return _gaps(name, [entry.method for entry in entries], scores)


def gap_by_fold(name: str, entry: Entry) -> Figure:
    """The mean of all outer folds, then as many of them as fit."""
    folds = measures.folds(entry)
    scores = [(fold["accuracy"], measures.fold_accuracy(fold)) for fold in folds]
    labels = [f"repeat {fold['repeat']}, fold {fold['fold']}" for fold in folds[:_MOST_FOLDS]]
    overall = np.mean([searched for searched, _ in scores]), entry.mean("heldout", "accuracy")
    return _gaps(name, ["all folds", *labels], [overall, *scores[:_MOST_FOLDS]])


def _gaps(name: str, labels: Sequence[str], scores: Sequence[tuple]) -> Figure:
    rows = np.arange(len(labels))
    searched, held = 100 * np.transpose(scores)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.hlines(rows, held, searched, color="#b9c3cd", linewidth=2.5)
        axes.plot(held, rows, "o", color=COLOURS[0], markersize=7, label="held-out accuracy", gid="legend")
        axes.plot(searched, rows, "D", color=COLOURS[1], label="search accuracy", gid="legend")
        for row, ends in enumerate(zip(searched, held, strict=True)):
            text = f"{ends[0] - ends[1]:+.1f}"
            axes.annotate(text, (max(ends), row), (8, 0), textcoords="offset points", va="center", color=MUTED)
        axes.set_yticks(rows, [shorten(label, 28) for label in labels])
        axes.set(xlabel="Accuracy (%)", ylim=(len(rows) - 0.4, -0.6))
        axes.margins(x=0.1)
        low, high = axes.get_xlim()
        axes.set_xticks([tick for tick in axes.get_xticks() if low <= tick <= min(high, 100)])
        axes.grid(axis="y", visible=False)
        legend_below(canvas, axes)

    caption = "A search reports the best score it met on its own samples. The gap is how much that flatters it."
    size = HALF, max(3.3 if len(rows) > 1 else 1.6, 1 + 0.22 * len(rows))
    return figure(f"{name}-gap", "Search score against held-out accuracy", draw, caption, size)


def parameter_curve(name: str, key: str, series: Sequence[tuple[float, Entry]]) -> Figure:
    """Methods that differ in one number alone."""
    values, entries = [value for value, _ in series], [entry for _, entry in series]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        accuracies = [100 * np.array(measures.per_search(entry, "accuracy")) for entry in entries]
        mean = np.array([each.mean() for each in accuracies])
        spread = np.array([each.std(ddof=1) if len(each) > 1 else 0 for each in accuracies])
        axes.fill_between(values, mean - spread, np.minimum(mean + spread, 100), color=COLOURS[1], alpha=0.16, lw=0)
        axes.plot(values, mean, "D-", color=COLOURS[1], markersize=4, label="search accuracy", gid="legend")
        if entries[0].validated:
            held = [100 * np.mean(measures.per_seed(entry, "accuracy")) for entry in entries]
            axes.plot(values, held, "o-", color=COLOURS[0], label="held-out accuracy", gid="legend")
        axes.set(xlabel=key, ylabel="Accuracy (%)")
        number_axis(axes, values, log_beyond=50, whole=all(isinstance(value, int) for value in values))
        legend_below(canvas, axes)

    caption = f"From {entries[0].method} to {entries[-1].method}."
    if len(measures.searches(entries[0])) > 1:
        caption += " The band is one standard deviation over the searches."
    return figure(f"{name}-{key}", f"Accuracy against {key}", draw, caption, (HALF, 3.3))
