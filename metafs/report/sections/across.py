"""Methods by datasets, for ranked sets that share their validation, seeds and budget."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from statistics import fmean

import numpy as np

from metafs.report.blocks import Block, Cell, Table, Text
from metafs.report.plots import ranks
from metafs.report.sections import verdicts
from metafs.report.sections.columns import Column, columns
from metafs.report.wording import Unit, listed, p_value
from metafs.results import statistics
from metafs.results.methods import grouped, is_exact
from metafs.results.ranking import Entry, RankedSet
from metafs.wording import count

_MOST_COLUMNS = 24


def across_blocks(name: str, sets: Sequence[RankedSet], numbers: Mapping[str, int]) -> list[Block]:
    """Findings first. `numbers` orders the methods, the control first."""
    grid = {ranked: {entry.method: entry for entry in ranked.entries} for ranked in sets}
    methods = sorted({method for entries in grid.values() for method in entries}, key=numbers.__getitem__)
    # An exact search is run only where it can finish, so its absence elsewhere is no gap.
    exact = {method for entries in grid.values() for method, entry in entries.items() if is_exact(entry.first)}
    partly_exact = {method for method in exact if any(method not in entries for entries in grid.values())}
    words, tests = _tests(name, grid, [method for method in methods if method not in partly_exact] or methods)
    like = next((ranked.best for ranked in sets if ranked.best.first.recovery), sets[0].best)
    tables = [_table(name, column, grid, methods, i == 0) for i, column in enumerate(columns(like))]
    return [*words, tables[0], *tests, *tables[1:]]


def _table(
    name: str, column: Column, grid: Mapping[RankedSet, Mapping[str, Entry]], methods: Sequence[str], bold_best: bool
) -> Table:
    def cell(ranked: RankedSet, method: str) -> Cell | None:
        entry = grid[ranked].get(method)
        if entry is None or (found := column.cell(entry)) is None:
            return None
        best = len(ranked.entries) > 1 and entry.score >= ranked.entries[0].score - 1e-12
        return replace(found, strong=bold_best and best)

    datasets = [ranked.dataset for ranked in grid]
    rows: list = [[method, *(cell(ranked, method) for ranked in grid)] for method in methods]
    header = ["Method", *datasets]
    if len(datasets) > max(_MOST_COLUMNS, len(methods)):
        header, *rows = map(list, zip(["Dataset", *datasets], *rows, strict=True))
    caption = column.meaning
    if bold_best and len(methods) > 1:
        caption += " The best on each dataset is in bold."
    if any(isinstance(each, Cell) and each.spread is not None for row in rows for each in row):
        caption += f" \N{PLUS-MINUS SIGN} is a standard deviation over the {column.spread_over}."
    return Table(f"{name}-{column.name}", column.title, header, rows, caption)


def _tests(
    name: str, grid: Mapping[RankedSet, Mapping[str, Entry]], everyone: Sequence[str]
) -> tuple[list[Block], list[Block]]:
    methods, sets = _complete_block(grid, everyone)
    if len(methods) < 2:
        return [Text("No two methods share two datasets here, so there is no test across datasets.", "caution")], []
    cohorts = list(grouped(sets, lambda ranked: ranked.cohort).values())
    words: list[Block] = [
        Text(f"{listed([one.dataset for one in same])} hold the same patients, so the tests count their mean once.")
        for same in cohorts
        if len(same) > 1
    ]
    dropped = sorted(set(everyone) - set(methods)) + sorted(one.dataset for one in set(grid) - set(sets))
    gaps = [f"{method} on {ranked.dataset}" for ranked in grid for method in everyone if method not in grid[ranked]]
    if gaps:
        needs = f"The tests need every method on every dataset, so they leave out {listed(dropped, 30)}"
        words.append(Text(f"There is no run of {listed(gaps)}. {needs}.", "caution"))
    if len(cohorts) < 2:
        return [Text("One cohort is too few for any test across datasets.", "caution"), *words], []

    scores = np.array([[fmean(grid[one][method].score for one in same) for method in methods] for same in cohorts])
    overall, contrasts = statistics.across_datasets(scores)
    rejected = contrasts[0].differs if len(methods) == 2 else overall.p < statistics.ALPHA
    words[:0] = _findings(sets[0].score_name, methods, len(cohorts), overall, contrasts)
    gains = (scores[:, 1:] - scores[:, :1]).round(10)
    unit = Unit(sets[0].best.ranked_by)
    rows: list = [[methods[0], overall.ranks[0], unit.cell(scores[:, 0].mean()), None, None, None, None, "control"]]
    for i, contrast in enumerate(contrasts):
        record = " / ".join(str(np.count_nonzero(np.sign(gains[:, i]) == sign)) for sign in (1, 0, -1))
        figures = overall.ranks[i + 1], unit.cell(scores[:, i + 1].mean()), unit.cell(contrast.gain, "+")
        rows.append([methods[i + 1], *figures, record, contrast.p, contrast.adjusted, verdicts.outcome(contrast)])
    table = Table(
        f"{name}-tests",
        f"Against {methods[0]}, across datasets",
        [
            "Method",
            "Mean rank",
            unit.heading("Mean"),
            unit.gain_heading(),
            "Wins / ties / losses",
            "p",
            "p (Holm)",
            "Verdict",
        ],
        [rows[i] for i in np.argsort(overall.ranks, kind="stable")],
        f"Wilcoxon's exact signed-rank test on {sets[0].score_name}, with Holm's correction, at the 5% level.",
        {"Mean rank": ".2f"},
    )
    critical = statistics.critical_difference(len(methods), len(cohorts))
    return words, [table, ranks.critical_difference(name, methods, overall.ranks, critical, rejected)]


def _findings(
    score: str,
    methods: Sequence[str],
    datasets: int,
    overall: statistics.Friedman,
    contrasts: list[statistics.Contrast],
) -> list[Block]:
    text = f"Over {datasets} independent datasets, by {score}, "
    pairs = verdicts.against_control(methods[0], methods[1:], contrasts)
    friedman = f"Friedman's statistic {overall.statistic:.2f}, {p_value(overall.p)} by permutation"
    if len(methods) == 2:
        text += f"{pairs} (Wilcoxon, {p_value(contrasts[0].p)})."
    elif overall.p < statistics.ALPHA:
        text += f"the methods differ ({friedman}). By Wilcoxon's test with Holm's correction, {pairs}."
    else:
        text += f"the {len(methods):,} methods cannot be told apart ({friedman})."
    best = list(compress(methods, overall.ranks == overall.ranks.min()))
    if len(best) < len(methods):
        text += f" The best mean rank, {overall.ranks.min():.2f}, goes to {listed(best)}."
    found: list[Block] = [Text(text, "finding")]
    if datasets < (needed := statistics.datasets_needed(len(methods))):
        found.append(
            Text(
                f"Too few datasets for Wilcoxon's test ever to reject: with {count(len(methods), 'method')} it takes "
                f"{needed} independent datasets, even if one method wins on all, and there are {datasets}. This is no "
                "evidence that the methods are equal.",
                "caution",
            )
        )
    return found


def _complete_block(
    grid: Mapping[RankedSet, Mapping[str, Entry]], everyone: Sequence[str]
) -> tuple[list[str], list[RankedSet]]:
    has = np.array([[method in entries for method in everyone] for entries in grid.values()])
    datasets, methods = statistics.complete_block(has)
    if datasets.sum() < 2:
        return [], []
    return list(compress(everyone, methods)), list(compress(grid, datasets))
