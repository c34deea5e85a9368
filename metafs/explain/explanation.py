"""Loads the cohorts and puts the sections together. Nothing is written here."""

import numpy as np

from metafs.api import Bools
from metafs.data import Dataset
from metafs.data.followup import FollowUp, read_followup
from metafs.data.keys import as_names
from metafs.data.names import ABSENT, positions
from metafs.errors import MetafsError
from metafs.explain import neighbour_sections, survival_section, value_section
from metafs.explain.cohort import Cohort
from metafs.explain.confirmation_section import confirmation, skipped_confirmation
from metafs.explain.expression_section import expression
from metafs.explain.keys import FOLLOWUP_KEYS, Request
from metafs.explain.overlap import in_selection
from metafs.explain.remarks import skipped
from metafs.explain.scores import panel_scores
from metafs.explain.subject import Subject, with_excluded
from metafs.report.blocks import Section, Table, Text
from metafs.text import items


def explain(subject: Subject, request: Request) -> list[Section]:
    keys = request.keys
    data = subject.load([])
    if clinical := _taken_for_genes(data, request):
        data = subject.load(clinical)
    selection = _selection(subject, data)
    first = Cohort.of(data, subject.genes)
    # What may fail comes before what takes time.
    libraries = neighbour_sections.libraries(first, items(keys.gmt or ""))
    survival = _survival(subject, request, first, selection)
    by_outcome = _SECTIONS_BY_TARGET[data.target](subject, request, first, selection)
    neighbours = neighbour_sections.coexpression(first, keys.top, keys.correlation == "absolute")
    enriched = neighbour_sections.enrichment(first, neighbours, libraries)
    sections = [*by_outcome, survival, neighbours.section, enriched]
    if not clinical and subject.has_changed(data):
        changed = Text("The data, or the way that it is read, has changed since the run.", "caution")
        sections[0].blocks = [*sections[0].blocks[:1], changed, *sections[0].blocks[1:]]
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Table):
                _drop_empty_symbols(block)
    return sections


def _selection(subject: Subject, data: Dataset) -> Dataset | None:
    """The data that the genes were chosen on, if it is at hand. A list is taken to come from its first cohort."""
    if subject.result is None or subject.is_runs_source or _chosen_on(subject, data, None).all():
        return data
    return None


def _chosen_on(subject: Subject, data: Dataset, selection: Dataset | None) -> Bools:
    if subject.is_runs_data(data):
        selection = data
    return in_selection(data, selection, None if subject.result is None else subject.result.panel)


def _runs_positive(subject: Subject, data: Dataset) -> str | None:
    positive = None if subject.result is None else subject.result.dataset.positive
    return positive if positive in data.y.tolist() else None


def _by_class(subject: Subject, request: Request, first: Cohort, selection: Dataset | None) -> list[Section]:
    caveats = _caveats(subject, _chosen_on(subject, first.data, selection), "these p-values and fold changes")
    section, contrasts = expression(first, caveats, request.keys.positive or _runs_positive(subject, first.data))
    if request.keys.confirm is None:
        return [section, skipped_confirmation("a second cohort of the same classes with confirm=FILE")]
    if contrasts is None:
        return [section, skipped_confirmation("the first one's classes")]
    return [section, confirmation(*_second_cohort(subject, request, first, {}), contrasts)]


def _by_value(subject: Subject, request: Request, first: Cohort, selection: Dataset | None) -> list[Section]:
    chosen_on = _chosen_on(subject, first.data, selection)
    caveats = _caveats(subject, chosen_on, "the single genes' correlations")
    section, directions = value_section.correlation(first, panel_scores(first, subject.result, chosen_on), caveats)
    if request.keys.confirm is None:
        return [section, skipped_confirmation("a second cohort with the same outcome with confirm=FILE")]
    outcome = {"target": first.data.target, "label": first.data.outcome_name}
    second, reused = _second_cohort(subject, request, first, outcome)
    scores = panel_scores(second, subject.result, np.zeros_like(reused))
    return [section, value_section.confirmation(second, reused, scores, directions)]


def _by_followup(subject: Subject, request: Request, first: Cohort, selection: Dataset | None) -> list[Section]:
    """The section on survival says it all."""
    if request.keys.confirm:
        raise MetafsError(f"For a second cohort with follow-up, give survival={request.keys.confirm}, not confirm=.")
    return []


_SECTIONS_BY_TARGET = {"classes": _by_class, "continuous": _by_value, "survival": _by_followup}


def _second_cohort(subject: Subject, request: Request, first: Cohort, defaults: dict[str, str]) -> tuple[Cohort, Bools]:
    """The cohort to confirm in, and those of its samples that are not new."""
    data = subject.load_other(request.keys.confirm, defaults | request.confirm)
    reused = in_selection(data, first.data, None if subject.result is None else subject.result.panel)
    if subject.is_runs_data(data) or reused.all():
        raise MetafsError(
            f"confirm={data.name} holds only samples that the genes were chosen on, so it confirms nothing."
        )
    return Cohort.of(data, first.asked), reused


def _survival(subject: Subject, request: Request, first: Cohort, selection: Dataset | None) -> Section:
    keys = request.keys
    cohort = _survival_cohort(subject, request, first)
    chosen_on = _chosen_on(subject, cohort.data, selection)
    try:
        followup = _followup(subject, request, cohort.data)
        scores = panel_scores(cohort, subject.result, chosen_on)
        figures = "these curves and p-values" if subject.result is None else "the single genes' curves and p-values"
        caveats = _caveats(subject, chosen_on, figures)
        return survival_section.survival(cohort, followup, scores, caveats)
    except MetafsError as error:
        was_asked_for = cohort is not first or keys.time or keys.event or keys.event_value
        if was_asked_for:
            raise MetafsError(f"{cohort.data.name}: {error}") from None
        advice = f"{error} Or supply another cohort with survival=FILE."
        return skipped(survival_section.TITLE, f" for {cohort.data.name}. {advice}")


def _followup(subject: Subject, request: Request, data: Dataset) -> FollowUp:
    """By the keys given, else as the cohort was loaded, else by the run's columns if it has them, else as evident."""
    keys = {key: as_names(getattr(request.keys, key)) for key in FOLLOWUP_KEYS}
    if not any(keys.values()) and data.outcome is not None and data.outcome.dtype.names:
        time, event = data.outcome["time"], data.outcome["event"]
        return FollowUp(time, event, data.outcome_name, f"Times come from {data.outcome_name}.", [], np.less(time, 0))
    if not any(keys.values()) and subject.result is not None:
        of_run = {key: as_names(subject.result.config.get(key)) for key in FOLLOWUP_KEYS}
        if all(column in data.annotations for column in of_run["time"] + of_run["event"]):
            keys = of_run
    return read_followup(data.annotations, keys["time"], next(iter(keys["event"]), None), keys["event_value"])


def _survival_cohort(subject: Subject, request: Request, first: Cohort) -> Cohort:
    source = request.keys.survival or subject.source
    if request.keys.survival:
        options = request.survival
    elif request.survival:
        options = subject.options | request.survival
    else:
        return first
    data = subject.load_other(source, options)
    if clinical := _taken_for_genes(data, request):
        data = subject.load_other(source, with_excluded(options, clinical))
    return Cohort.of(data, first.asked)


def _taken_for_genes(data: Dataset, request: Request) -> list[str]:
    """The survival columns that the user named and that the reader, going by their looks, left in the matrix."""
    named = [*as_names(request.keys.time), *as_names(request.keys.event)]
    named = [name for name in named if positions([name], list(map(str, data.annotations)))[0] == ABSENT]
    return [str(data.genes[place]) for place in positions(named, data.genes.tolist()) if place != ABSENT]


def _caveats(subject: Subject, chosen_on: Bools, figures: str) -> list[str]:
    if not chosen_on.any():
        return []
    where = "in this very cohort" if chosen_on.all() else f"on {chosen_on.sum():,} of these {len(chosen_on):,} samples"
    if subject.result is None:
        return [f"If the genes were chosen {where}, {figures} are descriptive, and evidence takes a second cohort."]
    return [f"The genes were chosen {where}, so {figures} are descriptive. Evidence takes a second cohort."]


def _drop_empty_symbols(table: Table) -> None:
    kept = [i for i, name in enumerate(table.columns) if "symbol" not in name or any(row[i] for row in table.rows)]
    table.columns = [table.columns[i] for i in kept]
    table.rows = [[row[i] for i in kept] for row in table.rows]
