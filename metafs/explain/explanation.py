"""Loads the cohorts and puts the sections together. Nothing is written until all of them are made."""

from metafs.api import Bools
from metafs.cli.arguments import items
from metafs.data import Dataset
from metafs.data.followup import read_followup
from metafs.errors import MetafsError
from metafs.explain import neighbour_sections, survival_section
from metafs.explain.cohort import Cohort
from metafs.explain.expression_section import confirmation, expression
from metafs.explain.keys import Request
from metafs.explain.overlap import in_selection
from metafs.explain.subject import Subject, with_excluded
from metafs.report.blocks import Section, Table, Text
from metafs.results.predict.matching import ABSENT, positions


def explain(subject: Subject, request: Request) -> list[Section]:
    keys, panel = request.keys, subject.panel
    data = subject.load([])
    if clinical := _taken_for_genes(data, request):
        data = subject.load(clinical)
    selection = data if panel is None or subject.of_run else None
    chosen_on = in_selection(data, selection, panel)
    if chosen_on.all():
        selection = data
    first = Cohort.of(data, subject.genes, panel.preprocess if panel and subject.of_run else None)
    sources = neighbour_sections.libraries(first, items(keys.gmt or ""))
    survival = _survival(subject, request, first, selection)
    caveat = _caveat(subject, chosen_on, "these p-values and fold changes")
    if subject.checksum not in (None, data.checksum):
        caveat = f"{caveat} The data has changed since the run."
    by_class, contrasts = expression(first, caveat, keys.positive)
    second = reused = None
    if keys.confirm:
        second = Cohort.of(subject.load_other(keys.confirm, request.confirm), first.asked)
        reused = in_selection(second.data, selection, panel) | in_selection(second.data, data, None)
    neighbours = neighbour_sections.coexpression(first, keys.top, keys.correlation == "absolute")
    enriched = neighbour_sections.enrichment(first, neighbours, sources)
    sections = [by_class, confirmation(second, reused, contrasts), survival, neighbours.section, enriched]
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Table):
            _drop_empty_symbols(block)
    return sections


def _drop_empty_symbols(table: Table) -> None:
    kept = [i for i, name in enumerate(table.columns) if "symbol" not in name or any(row[i] for row in table.rows)]
    table.columns, table.rows = [table.columns[i] for i in kept], [[row[i] for i in kept] for row in table.rows]


def _survival(subject: Subject, request: Request, first: Cohort, selection: Dataset | None) -> Section:
    keys, options, cohort = request.keys, request.survival, first
    if keys.survival or options:
        source = keys.survival or subject.source
        options = options if keys.survival else subject.options | options
        data = subject.load_other(source, options)
        if clinical := _taken_for_genes(data, request):
            data = subject.load_other(source, with_excluded(options, clinical))
        cohort = Cohort.of(data, first.asked)
    caveat = _caveat(subject, in_selection(cohort.data, selection, subject.panel), "these curves and p-values")
    try:
        followup = read_followup(
            cohort.data.annotations, items(keys.time or ""), keys.event, items(keys.event_value or "")
        )
        return survival_section.survival(cohort, followup, subject.panel, caveat)
    except MetafsError as error:
        if cohort is not first or keys.time or keys.event or keys.event_value:
            raise MetafsError(f"{cohort.data.name}: {error}") from None
        line = f"Skipped for {cohort.data.name}. {error} Or supply another cohort with survival=FILE."
        return Section(survival_section.TITLE, [Text(line)])


def _taken_for_genes(data: Dataset, request: Request) -> list[str]:
    """The survival columns that the user named and that the reader, going by their looks, left in the matrix."""
    named = [*items(request.keys.time or ""), *items(request.keys.event or "")]
    named = [name for name in named if positions([name], list(map(str, data.annotations)))[0] == ABSENT]
    return [str(data.genes[place]) for place in positions(named, data.genes.tolist()) if place != ABSENT]


def _caveat(subject: Subject, chosen_on: Bools, figures: str) -> str | None:
    if not chosen_on.any():
        return None
    where = "in this very cohort" if chosen_on.all() else f"on {chosen_on.sum():,} of these {len(chosen_on):,} samples"
    if subject.panel is None:
        return f"If the genes were chosen {where}, {figures} are descriptive, and evidence takes a second cohort."
    return f"The genes were chosen {where}, so {figures} are descriptive. Evidence takes a second cohort."
