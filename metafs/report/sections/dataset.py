"""The methods that met the same splits of one dataset."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean

import numpy as np

from metafs.report import measures
from metafs.report.blocks import Block, Figure, Link, Table, Text
from metafs.report.featured import featured, parameter_series, same_objective
from metafs.report.plots import search as search_plots
from metafs.report.plots import size as size_plots
from metafs.report.plots.axes import Shown
from metafs.report.sections import genes, verdicts
from metafs.report.sections.columns import STABILITY, columns
from metafs.report.sections.runs import RunLinks
from metafs.report.sections.targets import VIEWS
from metafs.report.wording import Unit
from metafs.results import statistics
from metafs.results.ranking import Entry, RankedSet
from metafs.wording import count

_MOST_GAPS = 20
_MOST_OF_A_KIND = 4  # figures: parameter sweeps, or objectives with their own convergence curves


def dataset_blocks(
    name: str, ranked: RankedSet, numbers: Mapping[str, int], links: RunLinks, drawn: bool
) -> list[Block]:
    """The first block is the finding. `numbers` orders the methods, the control first."""
    shown = featured(ranked.entries, numbers)
    finding, tests = _against_control(name, ranked, numbers)
    *gene_figure, gene_table = genes.frequency_by_method(name, shown, drawn)
    blocks = [finding, _ranking(name, ranked, links), *tests, *_reality_checks(name, ranked)]
    if drawn:
        if len(shown) < len(ranked.entries):
            blocks.append(
                Text(
                    f"The tables have all {len(ranked.entries):,} methods. A figure with too many to name shows the "
                    "best ranked, and only the best of those that differ in one number."
                )
            )
        figures = [*_figures(name, ranked, shown, numbers), *gene_figure]
        blocks += sorted(figures, key=lambda block: isinstance(block, Figure) and block.inches > 6)
    return [*blocks, gene_table, *([genes.favourites(name, ranked.entries)] if len(ranked.entries) > 1 else [])]


def _ranking(name: str, ranked: RankedSet, links: RunLinks) -> Table:
    measured = columns(ranked.best)
    front = set(measures.pareto_front([(entry.size, entry.headline) for entry in ranked.entries]))
    places: dict[float, int] = {}
    rows: list = []
    for i, entry in enumerate(ranked.entries):
        place = places.setdefault(round(entry.score, 12), i + 1)
        rows.append(
            [place, Link(entry.method, links[entry.runs[0]]), *(column.cell(entry) for column in measured), i in front]
        )
    header = ["Rank", "Method", *(column.title for column in measured), "Pareto front"]
    caption = (
        f"Ranked by {ranked.score_name}. ± is a standard deviation: over seeds for held-out figures, over the searches "
        f"on all samples otherwise. Stability is {STABILITY}"
    )
    return Table(f"{name}-ranking", f"Methods on {ranked.dataset}", header, rows, caption)


def _against_control(name: str, ranked: RankedSet, numbers: Mapping[str, int]) -> tuple[Text, list[Block]]:
    best, unit = ranked.best, Unit(ranked.best.ranked_by)
    figures = f"{unit.text(best.score)} {ranked.score_name} and {best.size:.1f} genes."
    if len(ranked.entries) == 1:
        text = f"On {ranked.dataset}, {best.method} has {figures} No other method met the same splits and budget."
        return Text(text, "finding"), []
    lead = f"On {ranked.dataset}, {best.method} ranks first, with {figures}"
    if not ranked.validated:
        return Text(f"{lead} With nothing held out, no test says whose panels hold up.", "finding"), []
    control = min(ranked.entries, key=lambda entry: numbers[entry.method])
    others = [entry for entry in ranked.entries if entry is not control]
    by_fold = np.array([measures.by_fold(entry, best.ranked_by) for entry in (control, *others)])
    contrasts = statistics.within_dataset(by_fold, max(fold.fold for fold in control.folds))
    rows: list = [
        [
            e.method,
            unit.cell(c.gain, "+"),
            unit.span(c.interval.low, c.interval.high, "+"),
            c.p,
            c.adjusted,
            verdicts.outcome(c),
        ]
        for e, c in zip(others, contrasts, strict=True)
        if c.interval
    ]
    table = Table(
        f"{name}-tests",
        f"Against {control.method}",
        ["Method", unit.gain_heading(), "95% interval", "p", "p (Holm)", "Verdict"],
        rows,
        f"Held-out {unit.title} on the same {by_fold.shape[1]:,} outer folds, by the corrected resampled t-test. "
        "The verdict uses Holm's correction at the 5% level; the intervals are not corrected.",
    )
    words = verdicts.against_control(control.method, [entry.method for entry in others], contrasts)
    return Text(f"{lead} By the corrected resampled t-test, {words}.", "finding"), [table]


def _reality_checks(name: str, ranked: RankedSet) -> list[Block]:
    rows: list = [[entry.method, *_top_k(entry), _permutation_p(entry)] for entry in ranked.entries if entry.validated]
    rows = [row for row in rows if any(cell is not None for cell in row[1:])]
    if not rows:
        return []
    unit = Unit(ranked.best.ranked_by)
    header = [
        "Method",
        unit.heading("Top k:"),
        unit.gain_heading("Search minus top k"),
        "Search against top k",
        "Permutation p",
    ]
    caption = "Top k is as many of the filter's best genes as each panel has, held out on the same folds."
    if all(row[-1] is None for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    elif len(ranked.seeds) > 1:
        caption += " The permutation p is the largest among the seeds."
    return [Table(f"{name}-top-k", "Did the search beat the filter?", header, rows, caption)]


def _top_k(entry: Entry) -> list:
    rivals, unit = [heldout.top_k for heldout in entry.heldouts if heldout.top_k], Unit(entry.ranked_by)
    if len(rivals) < len(entry.runs):
        return [None, None, None]
    score = fmean(rival[entry.ranked_by].value for rival in rivals)
    found = Counter(verdicts.VERDICTS[rival.gain.verdict] for rival in rivals).most_common()
    words = [f"{verdict} with {count(seeds, 'seed')}" if len(rivals) > 1 else verdict for verdict, seeds in found]
    return [unit.cell(score), unit.cell(entry.score - score, "+"), ", ".join(words)]


def _permutation_p(entry: Entry) -> float | None:
    return max((heldout.permutation.p for heldout in entry.heldouts if heldout.permutation), default=None)


def _figures(name: str, ranked: RankedSet, shown: Shown, numbers: Mapping[str, int]) -> list[Block]:
    figures: list[Block] = _convergence(name, ranked, numbers)
    if len(ranked.entries) > 1:
        figures.append(size_plots.pareto(name, ranked, shown))
    elif len(ranked.best.searches) > 1:
        figures.append(size_plots.searches_pareto(name, ranked.best))
    for key, series in parameter_series(ranked.entries)[:_MOST_OF_A_KIND]:
        figures.append(search_plots.parameter_curve(name, key, series))
    if ranked.best.held_out_as_searched is not None:
        figures.append(search_plots.gap(name, ranked.entries if len(ranked.entries) <= _MOST_GAPS else list(shown)))
    if ranked.validated:
        if sized := {entry: look for entry, look in shown.items() if measures.by_size(entry)}:
            figures.append(size_plots.heldout_by_size(name, sized))
        figures += VIEWS[ranked.best.first.dataset.target].of_methods(name, shown)
    return figures


def _convergence(name: str, ranked: RankedSet, numbers: Mapping[str, int]) -> list[Block]:
    """Optimizers that share an objective get a figure to themselves; the other methods share one."""
    groups = same_objective([entry for entry in ranked.entries if entry.runs[0].budget is not None])
    rivals = [group for group in groups if len(group) > 1][:_MOST_OF_A_KIND]
    drawn = [(group, "") for group in rivals]
    if rest := groups[len(rivals) :]:
        mixed = set().union(*rest)
        remark = "These methods score subsets in different ways, so compare shapes and not heights."
        drawn.append(([entry for entry in ranked.entries if entry in mixed], remark if len(rest) > 1 else ""))
    return [
        search_plots.convergence(name, featured(group, numbers), curve, remark)
        for number, (group, remark) in enumerate(drawn)
        for curve in (["best"] if number else ["best", "mean"])
    ]
