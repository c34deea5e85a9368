"""Predicted against measured values."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from metafs.report.blocks import Figure
from metafs.report.style import FULL, HALF, MUTED, Canvas, figure, shorten
from metafs.results.ranking import Entry

_MOST_METHODS = 4
_MOST_VECTOR_DOTS = 2000


def scatter(name: str, entries: Sequence[Entry]) -> Figure:
    """One row of plots: as many of the entries as fit."""
    shown = {entry.method: _by_sample(entry) for entry in entries[:_MOST_METHODS]}
    outcome = shorten(entries[0].first.dataset.outcome_name or "value")

    def draw(canvas: Canvas) -> None:
        row = canvas.subplots(1, len(shown), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (method, samples) in zip(row, shown.items(), strict=True):
            measured, predicted = np.transpose(list(samples.values()))
            axes.axline((measured.mean(), measured.mean()), slope=1, color=MUTED, linewidth=0.6)
            axes.plot(measured, predicted, "o", ms=3.5, mew=0, alpha=0.6, rasterized=len(samples) > _MOST_VECTOR_DOTS)
            axes.set(xlabel=f"Measured {outcome}", title=shorten(method, 28) if len(entries) > 1 else "")
        row[0].set_ylabel("Predicted")

    caption = "A dot is a sample, at the mean of its held-out predictions. On the line, prediction equals measurement."
    if entries[0].heldouts[0].compared_within_batches is not None:
        caption += " Unlike r, this picture includes the differences between batches or cohorts."
    data: list = [["Method", "Sample", "Measured", "Predicted"]]
    for method, samples in shown.items():
        data += [[method, sample, *values] for sample, values in samples.items()]
    size = (HALF, 3.4) if len(shown) == 1 else (FULL, 3.0)
    return figure(f"{name}-scatter", "Predicted against measured", draw, caption, size, data)


def _by_sample(entry: Entry) -> dict[str, tuple[float, float]]:
    measured, predicted = {}, defaultdict(list)
    for fold in entry.folds:
        for sample, truth, score in zip(fold.samples, fold.truth, fold.scores, strict=True):
            measured[sample] = truth
            predicted[sample].append(score)
    return {sample: (measured[sample], fmean(predicted[sample])) for sample in measured}
