"""The report's section on survival."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats
from metafs.data.followup import FollowUp
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.explain import plots
from metafs.explain.cohort import Cohort
from metafs.explain.columns import centred_within
from metafs.explain.differential import SIGNIFICANT, adjusted
from metafs.explain.remarks import WITHIN_BATCHES, cautions, reading_remarks
from metafs.explain.scores import Scores
from metafs.report.blocks import Block, Section, Table, Text
from metafs.task.survival_statistics import Association, associate
from metafs.wording import count

TITLE = "Survival"
_FEWEST_PATIENTS, _FEW_EVENTS = 4, 10
_INTERVAL = ["hazard ratio", "95% low", "95% high"]
_FORMATS = dict.fromkeys(_INTERVAL, ".2f") | dict.fromkeys(("log-rank p", "p", "adjusted p"), ".2g")
_ADJUSTMENT = "Benjamini-Hochberg adjustment is over the genes; the panel's score stands apart."


@dataclass(frozen=True)
class _Patients:
    values: Floats  # (patients, variables)
    time: Floats
    event: Bools
    remarks: list[str]


@dataclass(frozen=True)
class _Tested:
    """A gene or a score against survival."""

    name: str
    symbol: str
    found: Association
    logrank_q: float
    cox_q: float


def survival(cohort: Cohort, followup: FollowUp, scores: Scores, caveats: list[str]) -> Section:
    patients = _patients(cohort, followup, np.column_stack([*scores.by_name.values(), cohort.panel_values]))
    events, remarks = int(patients.event.sum()), caveats + patients.remarks
    size = f"{count(len(patients.time), 'patient')} of {cohort.data.name} with {count(events, 'event')}"
    if len(patients.time) < _FEWEST_PATIENTS or not events:
        raise MetafsError(f"Follow-up is known for only {size}.")
    if events < _FEW_EVENTS:
        remarks.append(f"With only {count(events, 'event')}, the p-values and intervals are rough.")
    inflations = [scores.inflation for _ in scores.by_name] + [1.0 for _ in cohort.genes]
    found = [
        associate(column, patients.time, patients.event, inflation)
        for column, inflation in zip(patients.values.T, inflations, strict=True)
    ]
    of_scores = _tested([(name, "") for name in scores.by_name], found[: len(scores.by_name)])
    of_genes = _tested([(gene.identifier, gene.symbol) for gene in cohort.genes], found[len(scores.by_name) :])
    blocks: list[Block] = [
        Text(_finding(size, of_scores, of_genes, scores.is_out_of_fold), "finding"),
        *cautions(remarks if scores.by_name else [scores.meaning, *remarks]),
        *reading_remarks(cohort),
        Text(f"{followup.reading} {scores.meaning}" if scores.by_name else followup.reading),
        _logrank_table(of_scores + of_genes),
        _cox_table(of_scores + of_genes, cohort.units),
        *plots.survival_curves([*scores.by_name, *cohort.titles], found, followup.time_name),
    ]
    return Section(TITLE, blocks)


def _tested(names: list[tuple[str, str]], found: list[Association]) -> list[_Tested]:
    logrank_q = adjusted(np.array([each.logrank_p for each in found]))
    cox_q = adjusted(np.array([each.per_deviation.p for each in found]))
    return [_Tested(name, symbol, found[i], logrank_q[i], cox_q[i]) for i, (name, symbol) in enumerate(names)]


def _finding(size: str, of_scores: list[_Tested], of_genes: list[_Tested], is_out_of_fold: bool) -> str:
    by_logrank = sum(gene.logrank_q < SIGNIFICANT for gene in of_genes)
    by_cox = sum(gene.cox_q < SIGNIFICANT for gene in of_genes)
    of_panel = ""
    if len(of_scores) == 1 and not np.isnan((hazard := of_scores[0].found.per_deviation).ratio):
        of_panel = f"has a hazard ratio of {hazard.ratio:.2f} ({hazard.low:.2f} to {hazard.high:.2f})"
    # In the cohort that they were chosen in, single genes go with shuffled outcomes too, so they are no finding.
    if is_out_of_fold and of_panel:
        return f"In {size}, the panel's out-of-fold score {of_panel} per standard deviation."
    finding = (
        f"In {size}, {by_logrank} of {len(of_genes)} genes go with survival by the log-rank test and {by_cox} by Cox "
        f"regression, at an adjusted p below {SIGNIFICANT}."
    )
    return f"{finding} The panel's score {of_panel} per standard deviation." if of_panel else finding


def _logrank_table(tested: list[_Tested]) -> Table:
    rows: list[list] = []
    for each in tested:
        hazard, high = each.found.high_against_low, each.found.high
        figures = [hazard.ratio, hazard.low, hazard.high, each.found.logrank_p, each.logrank_q]
        rows.append([each.name, each.symbol, int(np.sum(~high)), int(np.sum(high)), *figures])
    return Table(
        "survival log-rank",
        "High against low, split at the median",
        ["gene", "symbol", "low", "high", *_INTERVAL, "log-rank p", "adjusted p"],
        rows,
        f"Low and high count patients. A ratio above 1 means earlier events in the high half. {_ADJUSTMENT}",
        _FORMATS,
        plots.MOST_DRAWN,
    )


def _cox_table(tested: list[_Tested], units: str) -> Table:
    rows: list[list] = []
    for each in tested:
        hazard, event = each.found.per_deviation, each.found.event
        figures = [hazard.ratio, hazard.low, hazard.high, hazard.p, each.cox_q]
        rows.append([each.name, each.symbol, len(event), int(event.sum()), *figures])
    return Table(
        "survival cox",
        "Cox regression, per standard deviation",
        ["gene", "symbol", "patients", "events", *_INTERVAL, "p", "adjusted p"],
        rows,
        f"One model for each row, with no other covariate. Scale: {units}. {_ADJUSTMENT}",
        _FORMATS,
        plots.MOST_DRAWN,
    )


def _patients(cohort: Cohort, followup: FollowUp, values: Floats) -> _Patients:
    """One row for each patient: a group's samples count once if they share one follow-up."""
    data, usable = cohort.data, ~np.isnan(followup.time)
    remarks = (
        [] if usable.all() else [f"Left out {count(int(np.sum(~usable)), 'sample')} with no usable time or event."]
    )
    values = values[usable]
    if cohort.batches is not None:
        values = centred_within(values, cohort.batches[usable])
        remarks.append(WITHIN_BATCHES)
    samples = _Patients(values, followup.time[usable], followup.event[usable], remarks)
    if data.groups is None:
        return samples
    groups, labels = data.groups[usable], data.y[usable]
    distinct = pd.DataFrame({"time": samples.time, "event": samples.event, "label": labels}).groupby(groups).nunique()
    are_sites_or_batches = (distinct[["time", "event"]] > 1).any(axis=1).mean() > 0.5
    if len(distinct) == len(groups) or are_sites_or_batches:
        return samples
    keys = [groups, samples.time, samples.event]
    if (pd.Series(labels).groupby(keys).nunique() > 1).any():
        raise MetafsError(
            f"Patients in {data.name} have samples of several classes ({listing(np.unique(labels).tolist())}); "
            "choose the one to relate to survival with survival.classes=."
        )
    means = pd.DataFrame(samples.values).groupby(keys).mean()
    if len(means) < len(groups):
        remarks.append(f"Samples of one patient are averaged: {len(groups):,} samples give {len(means):,} patients.")
    time, event = (means.index.get_level_values(level).to_numpy() for level in (1, 2))
    return _Patients(means.to_numpy(), time, event, remarks)
