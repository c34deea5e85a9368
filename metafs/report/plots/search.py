"""How the searches went, and how far their scores are from held-out accuracy."""

import textwrap
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from metafs.report import measures
from metafs.report.blocks import Figure
from metafs.report.plots.axes import Shown, legend_below, number_axis, sized_for
from metafs.report.style import COLOURS, HALF, MUTED, PALE, Canvas, colour, figure, shorten, stroke
from metafs.report.wording import Unit, sentence
from metafs.results import statistics
from metafs.results.ranking import Entry
from metafs.task.measure import Measure

_MOST_ROWS = 16
_CURVES = {
    "best": ("convergence", "Convergence", "Best fitness so far"),
    "mean": ("mean-fitness", "Fitness of the subsets being tried", "Mean fitness"),
}


def convergence(name: str, shown: Shown, curve: str, remark: str = "") -> Figure:
    stem, title, label = _CURVES[curve]
    quartiles = {
        entry: np.percentile(
            [getattr(search, curve) for search in [*entry.searches, *entry.folds]], [25, 50, 75], axis=0
        )
        for entry in shown
    }

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for entry, look in shown.items():
            at, (low, middle, high) = entry.first.convergence_at, quartiles[entry]
            axes.fill_between(at, low, high, color=colour(look), alpha=0.16, linewidth=0)
            axes.plot(at, middle, label=entry.method, gid="legend", marker="o" if len(at) == 1 else "", **stroke(look))
        axes.set(xlabel="Evaluations", ylabel=label, xlim=(0, None))
        legend_below(canvas, axes)

    caption = f"Median over the searches, with a band for their middle half. {remark}"
    data: list = [["Method", "Evaluations", "Lower quartile", "Median", "Upper quartile"]]
    for entry in shown:
        data += [
            [entry.method, *row] for row in zip(entry.first.convergence_at, *quartiles[entry].round(6), strict=True)
        ]
    return figure(f"{name}-{stem}", title, draw, caption.strip(), sized_for([entry.method for entry in shown]), data)


def gap(name: str, entries: Sequence[Entry]) -> Figure:
    scores = [(entry.search_score, entry.held_out_as_searched) for entry in entries]
    return _gaps(name, [entry.method for entry in entries], scores, Unit(entries[0].searched_by))


def gap_by_fold(name: str, entry: Entry) -> Figure:
    """The mean of all outer folds, then as many of them as fit."""
    searched = [fold.accuracy for fold in entry.folds]
    scores = [
        (fmean(searched), entry.held_out_as_searched),
        *zip(searched, measures.by_fold(entry, entry.searched_by), strict=True),
    ]
    labels = ["all folds", *measures.fold_names(entry)]
    return _gaps(
        name, labels[:_MOST_ROWS], scores[:_MOST_ROWS], Unit(entry.searched_by), measures.caveat_on_folds(entry)
    )


def _gaps(name: str, labels: Sequence[str], scores: Sequence[tuple], unit: Unit, caveat: str = "") -> Figure:
    rows = np.arange(len(labels))
    searched, held = unit.factor * np.transpose(scores)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.hlines(rows, held, searched, color=PALE, linewidth=2.5)
        axes.plot(held, rows, "o", color=COLOURS[0], markersize=7, label=f"held-out {unit.title}", gid="legend")
        axes.plot(searched, rows, "D", color=COLOURS[1], label=f"search {unit.title}", gid="legend")
        for row, ends in enumerate(zip(searched, held, strict=True)):
            text = f"{ends[0] - ends[1]:+{unit.spec}}"
            axes.annotate(text, (max(ends), row), (8, 0), textcoords="offset points", va="center", color=MUTED)
        axes.set_yticks(rows, [shorten(label, 28) for label in labels])
        axes.set(xlabel=unit.heading(), ylim=(len(rows) - 0.4, -0.6))
        axes.margins(x=0.1)
        low, high = axes.get_xlim()
        axes.set_xticks([tick for tick in axes.get_xticks() if low <= tick <= min(high, unit.factor)])
        axes.grid(axis="y", visible=False)
        legend_below(canvas, axes)

    caption = "A search reports the best score it met on its own samples. The gap is how much that flatters it."
    size = HALF, max(3.3 if len(rows) > 1 else 1.6, 1 + 0.22 * len(rows))
    data = [["", unit.heading("Search"), unit.heading("Held-out")], *zip(labels, searched, held, strict=True)]
    return figure(f"{name}-gap", f"Search score against held-out {unit.title}", draw, f"{caption} {caveat}", size, data)


def parameter_curve(name: str, key: str, series: Sequence[tuple[float, Entry]]) -> Figure:
    """Methods that differ in one number alone."""
    values, entries = [value for value, _ in series], [entry for _, entry in series]
    unit = Unit(entries[0].searched_by)
    searched = [unit.factor * np.array([search.accuracy for search in entry.searches]) for entry in entries]
    mean = np.array([each.mean() for each in searched])
    spread = np.array([each.std(ddof=1) if len(each) > 1 else 0 for each in searched])
    held = unit.factor * np.array([entry.held_out_as_searched for entry in entries], dtype=float)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.fill_between(
            values, mean - spread, np.minimum(mean + spread, unit.factor), color=COLOURS[1], alpha=0.16, lw=0
        )
        axes.plot(values, mean, "D-", color=COLOURS[1], markersize=4, label=f"search {unit.title}", gid="legend")
        if not np.isnan(held).all():
            axes.plot(values, held, "o-", color=COLOURS[0], label=f"held-out {unit.title}", gid="legend")
        axes.set(xlabel=key, ylabel=unit.heading())
        number_axis(axes, values, log_beyond=50, whole=all(isinstance(value, int) for value in values))
        legend_below(canvas, axes)

    caption = f"From {entries[0].method} to {entries[-1].method}."
    if len(entries[0].searches) > 1:
        caption += " The band is one standard deviation over the searches."
    data = [
        [key, unit.heading("Search"), "SD", unit.heading("Held-out")],
        *zip(values, mean, spread, held, strict=True),
    ]
    return figure(f"{name}-{key}", f"{sentence(unit.title)} against {key}", draw, caption, (HALF, 3.3), data)


def along_search(entry: Entry) -> Figure:
    """One run's fitness and held-out figure, had its outer folds' searches stopped sooner."""
    steps, unit = entry.heldouts[0].along_search, Unit(entry.ranked_by)
    at, fitness = [step.evaluations for step in steps], [step.fitness for step in steps]
    measured = [step[entry.ranked_by] for step in steps]
    values, lows, highs = unit.factor * np.transpose([(each.value, each.low, each.high) for each in measured])

    def draw(canvas: Canvas) -> None:
        above, below = canvas.subplots(2, sharex=True, height_ratios=(1, 2))
        above.plot(at, fitness, "D-", color=COLOURS[1], markersize=4)
        above.set_ylabel("Fitness")
        below.fill_between(at, lows, highs, color=COLOURS[0], alpha=0.14, linewidth=0)
        below.plot(at, values, "o-", color=COLOURS[0])
        below.set(xlabel="Evaluations", ylabel=textwrap.fill(unit.heading("Held-out"), 24))
        number_axis(below, at, log_beyond=1, whole=True)

    by_fold = np.array([measured[0].by_fold, measured[-1].by_fold])
    [change] = statistics.within_dataset(by_fold, max(fold.fold for fold in entry.folds))
    verdict = "Searching on changed the figure by no more than noise"
    if change.differs:
        verdict = "Searching on helped" if change.gain > 0 else "Searching on overfitted"
    gain = Measure(entry.ranked_by, *change.interval).as_gain() if change.interval else ""
    caption = f"The band is the 95% interval. {verdict}: {gain} from {at[0]:,} evaluations to {at[-1]:,}."
    header = ["Evaluations", "Fitness", unit.heading("Held-out"), "95% interval from", "to"]
    data = [header, *zip(at, fitness, values, lows, highs, strict=True)]
    return figure("run-along-search", f"Held-out {unit.title} along the search", draw, caption, (HALF, 3.4), data)
