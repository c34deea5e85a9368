"""The report's section on survival."""

from dataclasses import astuple, replace
from typing import Any

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats
from metafs.data.followup import FollowUp
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.explain import plots
from metafs.explain.cohort import Cohort
from metafs.explain.differential import adjusted
from metafs.explain.expression_section import reading_remarks
from metafs.explain.survival import Association, associate
from metafs.report.blocks import Block, Section, Table, Text
from metafs.results.panel import Panel
from metafs.results.predict.performance import usual_positive
from metafs.results.predict.profile import known_mean, z_scores

TITLE = "Survival"
_FEW_EVENTS = 10


def survival(cohort: Cohort, followup: FollowUp, panel: Panel | None, caveat: str | None) -> Section:
    values, time, event, remarks = _patients(cohort, followup)
    if len(time) < 4 or not event.any():
        raise MetafsError(f"{cohort.data.name} has {len(time)} patient(s) with follow-up and {event.sum()} event(s).")
    if event.sum() < _FEW_EVENTS:
        remarks.append(f"With only {event.sum()} events, the p-values and intervals are rough.")
    scores, meaning = _scores(cohort, values, panel)
    of_scores, of_genes = ([associate(x, time, event) for x in each] for each in (scores.values(), values.T))
    names: list[list[Any]] = [[name, ""] for name in scores] + [[gene.identifier, gene.symbol] for gene in cohort.genes]
    logrank, cox = (
        [[*name, *row] for name, row in zip(names, rows(of_scores) + rows(of_genes), strict=True)]
        for rows in (_logrank_rows, _cox_rows)
    )
    hits = [sum(row[-1] < 0.05 for row in rows[len(scores) :]) for rows in (logrank, cox)]
    finding = (
        f"In {len(time):,} patients of {cohort.data.name} with {event.sum():,} events, {hits[0]} of {len(of_genes)} "
        f"genes go with survival by the log-rank test and {hits[1]} by Cox regression, at an adjusted p below 0.05."
    )
    if len(scores) == 1 and not np.isnan((hazard := of_scores[0].per_deviation).ratio):
        finding += (
            f" The panel's score has a hazard ratio of {hazard.ratio:.2f} ({hazard.low:.2f} to {hazard.high:.2f}) "
            "per standard deviation."
        )
    interval = ["hazard ratio", "95% low", "95% high"]
    formats = dict.fromkeys(interval, ".2f") | dict.fromkeys(("log-rank p", "p", "adjusted p"), ".2g")
    correction = "Benjamini-Hochberg adjustment is over the genes; the panel's score stands apart."
    blocks: list[Block] = [
        Text(finding, "finding"),
        *(Text(remark, "caution") for remark in [caveat, *remarks] if remark),
        *reading_remarks(cohort),
        Text(f"{followup.reading} {meaning}"),
        Table(
            "survival log-rank",
            "High against low, split at the median",
            ["gene", "symbol", "low", "high", *interval, "log-rank p", "adjusted p"],
            logrank,
            f"Low and high count patients. A ratio above 1 means earlier events in the high half. {correction}",
            formats,
            plots.MOST_DRAWN,
        ),
        Table(
            "survival cox",
            "Cox regression, per standard deviation",
            ["gene", "symbol", "patients", "events", *interval, "p", "adjusted p"],
            cox,
            f"One model for each row, with no other covariate. Values are {cohort.units}. {correction}",
            formats,
            plots.MOST_DRAWN,
        ),
        *plots.survival_curves([*scores, *(g.title for g in cohort.genes)], of_scores + of_genes, followup.time_name),
    ]
    return Section(TITLE, blocks)


def _logrank_rows(found: list[Association]) -> list[list[Any]]:
    q = adjusted(np.array([each.logrank_p for each in found]))
    return [
        [int((~each.high).sum()), int(each.high.sum()), *astuple(each.high_against_low)[:3], each.logrank_p, value]
        for each, value in zip(found, q, strict=True)
    ]


def _cox_rows(found: list[Association]) -> list[list[Any]]:
    q = adjusted(np.array([each.per_deviation.p for each in found]))
    return [
        [len(each.time), int(each.event.sum()), *astuple(each.per_deviation), value]
        for each, value in zip(found, q, strict=True)
    ]


def _patients(cohort: Cohort, followup: FollowUp) -> tuple[Floats, Floats, Bools, list[str]]:
    """One row for each patient: a group's samples count once if they share one follow-up."""
    data, usable = cohort.data, ~np.isnan(followup.time)
    values, time, event = cohort.panel_values[usable], followup.time[usable], followup.event[usable]
    remarks = [] if usable.all() else [f"{np.sum(~usable):,} sample(s) without a usable time or event are left out."]
    if data.groups is None:
        return values, time, event, remarks
    table = pd.DataFrame({"time": time, "event": event, "label": data.y[usable]})
    distinct = table.groupby(data.groups[usable]).nunique()
    if len(distinct) == len(time) or (distinct[["time", "event"]] > 1).any(axis=1).mean() > 0.5:
        return values, time, event, remarks  # the groups are batches or sites, not patients
    if (distinct["label"] > 1).any():
        raise MetafsError(
            f"Patients in {data.name} have samples of several classes ({listing(sorted(set(table['label'])))}); "
            "choose the one to relate to survival with survival.classes=."
        )
    patients = pd.DataFrame(values).groupby([data.groups[usable], time, event]).mean()
    remarks.append(f"Samples of one patient are averaged: {len(time):,} samples give {len(patients):,} patients.")
    time, event = (patients.index.get_level_values(level).to_numpy() for level in (1, 2))
    return patients.to_numpy(), time, event, remarks


def _scores(cohort: Cohort, values: Floats, panel: Panel | None) -> tuple[dict[str, Floats], str]:
    """Nothing in a score is fitted to survival."""
    z = z_scores(values)
    if panel is None:
        return {"panel score": known_mean(z.T)}, "The panel's score is the mean z-score of the genes."
    place_of = {gene: place for place, gene in enumerate(panel.genes)}
    training = panel.X[:, [place_of[gene.identifier] for gene in cohort.genes]]
    scores = replace(panel, X=training).classify(np.nan_to_num(z) * training.std(axis=0) + training.mean(axis=0))[1]
    codes = [usual_positive(panel.classes)] if len(panel.classes) == 2 else range(len(panel.classes))
    meaning = "The panel's score is the run's classifier's, with each gene standardised within this cohort"
    if training.shape != panel.X.shape:
        meaning += f", refitted on the {training.shape[1]} of its {len(panel.genes)} genes that are measured here"
    return {f"panel score for {panel.classes[code]}": scores[:, code] for code in codes}, meaning + "."
