"""The methods that met the same splits of one dataset."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from metafs.report import measures
from metafs.report.blocks import Block, Cell, Figure, Table, Text
from metafs.report.featured import featured, parameter_series, same_objective
from metafs.report.plots import heldout as heldout_plots
from metafs.report.plots import search as search_plots
from metafs.report.plots import size as size_plots
from metafs.report.plots.axes import Shown
from metafs.report.sections import genes, verdicts
from metafs.report.sections.columns import STABILITY, columns
from metafs.report.wording import count, percent, span
from metafs.results import statistics
from metafs.results.ranking import Entry, RankedSet

_MOST_GAPS = 20
_MOST_OF_A_KIND = 4  # figures: parameter sweeps, or objectives with their own convergence curves


def dataset_blocks(name: str, ranked: RankedSet, numbers: Mapping[str, int], drawn: bool) -> list[Block]:
    """The first block is the finding. `numbers` orders the methods, the control first."""
    shown = featured(ranked.entries, numbers)
    finding, tests = _against_control(name, ranked, numbers)
    *gene_figure, gene_table = genes.frequency_by_method(name, shown, drawn)
    blocks = [finding, _ranking(name, ranked), *tests, *_reality_checks(name, ranked)]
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


def _ranking(name: str, ranked: RankedSet) -> Table:
    measured = columns(ranked.validated)
    front = set(measures.pareto_front([(entry.size, entry.score) for entry in ranked.entries]))
    places: dict[float, int] = {}
    rows: list = []
    for i, entry in enumerate(ranked.entries):
        place = places.setdefault(round(entry.score, 12), i + 1)
        rows.append([place, entry.method, *(column.cell(entry) for column in measured), i in front])
    header = ["Rank", "Method", *(column.title for column in measured), "Pareto front"]
    caption = (
        f"Ranked by {ranked.score_name}. ± is a standard deviation: over seeds for held-out figures, over the searches "
        f"on all samples otherwise. Stability is {STABILITY}"
    )
    return Table(f"{name}-ranking", f"Methods on {ranked.dataset}", header, rows, caption)


def _against_control(name: str, ranked: RankedSet, numbers: Mapping[str, int]) -> tuple[Text, list[Block]]:
    best = ranked.entries[0]
    figures = f"{percent(best.score)} {ranked.score_name} and {best.size:.1f} genes."
    if len(ranked.entries) == 1:
        text = f"On {ranked.dataset}, {best.method} has {figures} No other method met the same splits and budget."
        return Text(text, "finding"), []
    lead = f"On {ranked.dataset}, {best.method} ranks first, with {figures}"
    if not ranked.validated:
        return Text(f"{lead} With nothing held out, no test says whether the methods differ.", "finding"), []
    control = min(ranked.entries, key=lambda entry: numbers[entry.method])
    others = [entry for entry in ranked.entries if entry is not control]
    by_fold = np.array([np.concatenate(measures.per_seed(e, "balanced_by_fold")) for e in (control, *others)])
    contrasts = statistics.within_dataset(by_fold, max(fold["fold"] for fold in measures.folds(control)))
    rows: list = [
        [e.method, 100 * c.gain, span((c.interval.low, c.interval.high), "+"), c.p, c.holm, verdicts.outcome(c)]
        for e, c in zip(others, contrasts, strict=True)
        if c.interval
    ]
    table = Table(
        f"{name}-tests",
        f"Against {control.method}",
        ["Method", "Difference (points)", "95% interval", "p", "p (Holm)", "Verdict"],
        rows,
        f"Held-out balanced accuracy on the same {by_fold.shape[1]:,} outer folds, by the corrected resampled t-test. "
        "The verdict uses Holm's correction at the 5% level; the intervals are not corrected.",
        {"Difference (points)": "+.1f"},
    )
    words = verdicts.against_control(control.method, [entry.method for entry in others], contrasts)
    return Text(f"{lead} By the corrected resampled t-test, {words}.", "finding"), [table]


def _reality_checks(name: str, ranked: RankedSet) -> list[Block]:
    rows: list = [[entry.method, *_top_k(entry), _permutation(entry)] for entry in ranked.entries if entry.validated]
    rows = [row for row in rows if row[1] is not None or row[-1] is not None]
    if not rows:
        return []
    header = ["Method", "Filter's top k (%)", "Search minus top k (points)", "Search against top k", "Permutation p"]
    caption = "Held-out balanced accuracy of as many of the filter's best genes as each panel has, on the same folds."
    if all(row[-1] is None for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    elif len(ranked.seeds) > 1:
        caption += " The permutation p is the largest among the seeds."
    formats = {header[1]: ".1f", header[2]: "+.1f"}
    return [Table(f"{name}-top-k", "Did the search beat the filter?", header, rows, caption, formats)]


def _top_k(entry: Entry) -> tuple[float | None, float | None, str | None]:
    score, gain = (entry.mean("heldout", "top_k", key) for key in ("balanced_accuracy", "search_gain"))
    if score is None or gain is None:
        return None, None, None
    found = Counter(verdicts.TOP_K[top["search_is"]] for top in measures.per_seed(entry, "top_k"))
    words = [
        f"{verdict} with {count(n, 'seed')}" if len(entry.runs) > 1 else verdict for verdict, n in found.most_common()
    ]
    return 100 * score, 100 * gain, ", ".join(words)


def _permutation(entry: Entry) -> Cell | None:
    p = max((test["p"] for test in measures.per_seed(entry, "permutation") if test), default=None)
    return None if p is None else Cell(p, f"{p:.3g}")


def _figures(name: str, ranked: RankedSet, shown: Shown, numbers: Mapping[str, int]) -> list[Block]:
    figures: list[Block] = _convergence(name, ranked, numbers)
    if len(ranked.entries) > 1:
        figures.append(size_plots.pareto(name, ranked, shown))
    elif len(measures.searches(ranked.entries[0])) > 1:
        figures.append(size_plots.searches_pareto(name, ranked.entries[0]))
    for key, series in parameter_series(ranked.entries)[:_MOST_OF_A_KIND]:
        figures.append(search_plots.parameter_curve(name, key, series))
    if ranked.validated:
        figures += [
            search_plots.gap(name, ranked.entries if len(ranked.entries) <= _MOST_GAPS else list(shown)),
            size_plots.heldout_by_size(name, shown),
            heldout_plots.roc(name, shown),
            heldout_plots.confusion(name, list(shown)),
        ]
    return figures


def _convergence(name: str, ranked: RankedSet, numbers: Mapping[str, int]) -> list[Block]:
    """Optimizers that share an objective get a figure to themselves; the other methods share one."""
    groups = same_objective([entry for entry in ranked.entries if entry.runs[0].budget is not None])
    rivals = [group for group in groups if len(group) > 1][:_MOST_OF_A_KIND]
    drawn = [(group, "") for group in rivals]
    if rest := groups[len(rivals) :]:
        mixed = set().union(*rest)
        remark = "These methods score subsets in different ways, so compare shapes and not heights." * (len(rest) > 1)
        drawn.append(([entry for entry in ranked.entries if entry in mixed], remark))
    return [
        search_plots.convergence(name, featured(group, numbers), curve, remark)
        for number, (group, remark) in enumerate(drawn)
        for curve in (["best"] if number else ["best", "mean"])
    ]
