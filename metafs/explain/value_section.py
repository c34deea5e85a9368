"""The report's sections on a continuous outcome, in the first cohort and in a second one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from metafs.api import Bools, Floats
from metafs.errors import MetafsError
from metafs.explain import confirmation_section, plots
from metafs.explain.cohort import Cohort
from metafs.explain.columns import centred_within
from metafs.explain.differential import SIGNIFICANT, adjusted
from metafs.explain.remarks import WITHIN_BATCHES, cautions, reading_remarks
from metafs.explain.scores import Scores
from metafs.report.blocks import Block, Section, Table, Text
from metafs.results.predict.profile import z_scores

_TITLE = "Expression and the outcome"
_FEWEST_SAMPLES = 5
_FORMATS = {"first cohort": "+.2f", "r": "+.2f", "p": ".2g", "adjusted p": ".2g"}


@dataclass(frozen=True)
class _Compared:
    """A cohort's scores and genes against its outcome, with a row for each sample or group."""

    outcome: Floats
    scores: Floats
    genes: Floats
    batches: int
    remarks: list[str]

    def correlations(self, values: Floats, inflation: float = 1.0) -> tuple[Floats, Floats]:
        """Pearson's r of each column with the outcome, over the rows where it has a value, and its p-value."""
        known = ~np.isnan(values)
        products = z_scores(values) * z_scores(np.where(known, self.outcome[:, None], np.nan))
        with np.errstate(invalid="ignore", divide="ignore"):
            r = np.nansum(products, axis=0) / known.sum(axis=0)
            freedom = known.sum(axis=0) - self.batches - 1
            t = r * np.sqrt(freedom / np.maximum(1 - r**2, 0) / inflation)
        return r, 2 * stats.t.sf(np.abs(t), freedom)


def correlation(cohort: Cohort, scores: Scores, caveats: list[str]) -> tuple[Section, dict[str, float]]:
    """Also returns each gene's correlation, for a second cohort to confirm."""
    compared = _compared(cohort, scores, np.ones(len(cohort.values), dtype=bool))
    r, p = compared.correlations(compared.genes)
    r, q, p = r[cohort.columns], adjusted(p)[cohort.columns], p[cohort.columns]
    rows: list[list] = [[gene.identifier, gene.symbol, r[i], p[i], q[i]] for i, gene in enumerate(cohort.genes)]
    caption = f"Pearson's r. Benjamini-Hochberg values are over all genes of the matrix. Scale: {cohort.units}."
    columns = ["gene", "symbol", "r", "p", "adjusted p"]
    table = Table("correlation", f"With {cohort.data.outcome_name}", columns, rows, caption, _FORMATS, plots.MOST_DRAWN)
    of_genes = f"{np.sum(q < SIGNIFICANT)} of {len(q)} genes go with it at an adjusted p below {SIGNIFICANT}."
    # In the cohort that they were chosen in, single genes go with a shuffled outcome too, so they are no finding.
    blocks = _blocks(cohort, compared, scores, "" if scores.is_out_of_fold else of_genes, caveats, table)
    return Section(_TITLE, blocks), {gene.identifier: r[i] for i, gene in enumerate(cohort.genes)}


def confirmation(cohort: Cohort, reused: Bools, scores: Scores, first: dict[str, float]) -> Section:
    compared = _compared(cohort, scores, ~reused)
    r, p = compared.correlations(compared.genes[:, cohort.columns])
    before, q = np.array([first.get(gene.identifier, np.nan) for gene in cohort.genes]), adjusted(p)
    is_confirmed = (before * r > 0) & (q < SIGNIFICANT)
    rows: list[list] = [
        [gene.identifier, gene.symbol, before[i], r[i], p[i], q[i], is_confirmed[i]]
        for i, gene in enumerate(cohort.genes)
    ]
    caption = (
        f"A gene is confirmed if Pearson's r has the same sign, with p below {SIGNIFICANT} after Benjamini-Hochberg "
        f"adjustment over these genes. Scale: {cohort.units}."
    )
    columns = ["gene", "symbol", *_FORMATS, "confirmed"]
    table = Table("confirmation", f"The same in {cohort.data.name}", columns, rows, caption, _FORMATS, plots.MOST_DRAWN)
    of_genes = f"{is_confirmed.sum()} of {len(r)} genes are confirmed."
    blocks = _blocks(cohort, compared, scores, of_genes, confirmation_section.on_reused(reused), table)
    return Section(confirmation_section.TITLE, blocks)


def _compared(cohort: Cohort, scores: Scores, rows: Bools) -> _Compared:
    data, remarks, batches = cohort.data, [], 1
    assert data.outcome is not None
    rows = rows & ~np.isnan(data.outcome)
    if rows.sum() < _FEWEST_SAMPLES:
        raise MetafsError(
            f"{data.name} needs {_FEWEST_SAMPLES} or more new samples with a value of {data.outcome_name}."
        )
    table = np.column_stack([data.outcome, *scores.by_name.values(), cohort.values])[rows]
    if cohort.batches is not None:
        table, batches = centred_within(table, cohort.batches[rows]), len(np.unique(cohort.batches[rows]))
        remarks.append(f"{WITHIN_BATCHES} So is the outcome.")
    if data.groups is not None:
        table = pd.DataFrame(table).groupby(data.groups[rows]).mean().to_numpy()
        remarks.append(f"Samples of one group are averaged: {rows.sum():,} samples give {len(table):,} groups.")
    outcome, of_scores, of_genes = np.split(table, [1, 1 + len(scores.by_name)], axis=1)
    return _Compared(outcome[:, 0], of_scores, of_genes, batches, remarks)


def _blocks(
    cohort: Cohort, compared: _Compared, scores: Scores, of_genes: str, caveats: list[str], table: Table
) -> list[Block]:
    data = cohort.data
    findings = [f"{data.outcome_name} is known for {len(compared.outcome):,} samples of {data.name}.", of_genes]
    for name, r, p in zip(scores.by_name, *compared.correlations(compared.scores, scores.inflation), strict=True):
        kind = "out-of-fold " if scores.is_out_of_fold else ""
        findings.append(f"The {kind}{name} has a correlation of {r:.2f} with it (p = {p:.2g}).")
    titles = [*scores.by_name, *cohort.titles]
    values = np.column_stack([compared.scores, compared.genes[:, cohort.columns]])
    return [
        Text(" ".join(filter(None, findings)), "finding"),
        *cautions(caveats + compared.remarks),
        *reading_remarks(cohort),
        Text(scores.meaning, "plain" if scores.by_name else "caution"),
        table,
        plots.scatter_plots(f"{table.name} scatter plots", titles, values, compared.outcome, data.outcome_name),
    ]
