"""The report of one run."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from metafs.report import measures
from metafs.report.blocks import Block, Facts, Figure, Page, Section, Table, Text
from metafs.report.plots import heldout as heldout_plots
from metafs.report.plots import search as search_plots
from metafs.report.plots import size as size_plots
from metafs.report.sections import comparisons, genes, verdicts
from metafs.report.sections.columns import STABILITY
from metafs.report.sections.formula import formula_sections
from metafs.report.sections.manuscript import manuscript
from metafs.report.sections.targets import VIEWS
from metafs.report.stored import load_sections
from metafs.report.traces import trace_files
from metafs.report.wording import Unit
from metafs.results import methods
from metafs.results.heldout import HeldOut
from metafs.results.ranking import Entry, Run
from metafs.results.result import Result, SearchRecord
from metafs.results.summary import data_rows, data_title, recovery_words
from metafs.wording import count, duration


def run_page(run: Run, folder: Path) -> Page:
    entry = Entry(run.method, [run])
    formula = formula_sections(folder)
    sections = [summary(entry), *formula]
    if run.result.heldout:
        sections.append(Section("Held-out results", _heldout(entry, run.result.heldout)))
    sections += [
        Section("Search and genes", _search(entry)),
        *load_sections(folder),
        manuscript(run.result, has_formula=bool(formula)),
        Section("Data and settings", _setup(run.result)),
    ]
    return replace(titled(run, sections), files=trace_files([run]))


def titled(run: Run, sections: list[Section]) -> Page:
    return Page(f"Gene panel for {run.dataset}", f"{run.method}; {run.scheme}; seed {run.seed}", sections)


def summary(entry: Entry) -> Section:
    heldout = entry.first.heldout
    words = verdicts.of_run(heldout, entry.first.dataset) if heldout else [verdicts.UNVALIDATED]
    if entry.first.recovery:
        words.append(Text(" ".join(["The markers were planted.", *recovery_words(entry.first)]), "finding"))
    return Section("Summary", [_facts(entry), *words, genes.panel_table(entry)])


def _facts(entry: Entry) -> Facts:
    result, facts = entry.first, []
    for name in entry.compared_by:
        heldout, unit = entry.heldouts[0], Unit(name)
        remark = f"95% interval {unit.span(heldout[name].low, heldout[name].high)}"
        if name == "accuracy":
            remark += f"; the largest class is {heldout.majority_rate:.1%}"
        facts.append((f"Held-out {unit.title}", unit.text(heldout[name].value), remark))
    unit, searches = Unit(entry.searched_by), count(len(result.runs), "search")
    if len(result.runs) > 1 and (mean := unit.mean([search.accuracy for search in result.runs])):
        searches = f"{mean.text} over {searches}"
    if result.dataset.covariates:
        searches = f"the genes alone; {searches}"
    facts.append((f"Search {unit.title}", unit.text(entry.search_score), f"optimistic; {searches} on all samples"))
    sizes = f"{entry.size:.1f} on average in the {'outer folds' if entry.validated else 'searches'}"
    facts.append(("Genes in the panel", f"{len(result.genes):,}", sizes))
    if not math.isnan(stability := measures.stability(entry)):
        facts.append(("Stability", f"{stability:.2f}", STABILITY))
    return Facts(facts)


def _heldout(entry: Entry, heldout: HeldOut) -> list[Block]:
    opening = Text(
        "In each outer fold the preprocessing, prefilter, search and model were redone without the samples tested. "
        "The figures therefore judge the method that made the panel, on patients it has not seen."
    )
    blocks = [
        *comparisons.cohorts(heldout, entry.compared_by),
        *comparisons.rivals(heldout, entry.compared_by),
        comparisons.every_measure(heldout, entry.first.dataset),
        *VIEWS[entry.first.dataset.target].of_run(entry),
    ]
    tables = [_by_fold(entry)]
    if heldout.by_size:
        blocks.append(size_plots.heldout_by_size("run", {entry: 0}))
        tables.insert(0, _by_size(entry))
    if len(heldout.along_search) > 1:
        blocks.append(search_plots.along_search(entry))
    if entry.held_out_as_searched is not None:
        blocks.append(search_plots.gap_by_fold("run", entry))
    if heldout.permutation:
        blocks.append(heldout_plots.permutations(heldout.permutation.shuffled, heldout.headline))
    if heldout.random_genes:
        genes_alone = heldout.rivals.get("genes_only", heldout)[heldout.ranked_by]
        blocks.append(heldout_plots.random_genes(heldout.random_genes.values, genes_alone))
    # The figures stand together, two to a row.
    blocks.sort(key=lambda block: not isinstance(block, Figure))
    return [opening, *blocks, Section("Tables by panel size and fold", tables, folded=True)]


def _by_size(entry: Entry) -> Table:
    unit = Unit(entry.ranked_by)
    rows: list = [[size, *map(unit.cell, values)] for size, values in measures.by_size(entry).items()]
    return Table("by-size", "By panel size", ["Genes", unit.heading("Held-out"), "95% interval from", "to"], rows)


def _by_fold(entry: Entry) -> Table:
    measure = entry.searched_by if entry.by_seed(entry.searched_by) else entry.ranked_by
    held, searched = Unit(measure), Unit(entry.searched_by)
    rows: list = [
        [fold.repeat, fold.fold, held.cell(value), *_search_cells(fold, searched)]
        for fold, value in zip(entry.folds, measures.by_fold(entry, measure), strict=True)
    ]
    header = ["Repeat", "Fold", held.heading("Held-out"), searched.heading("Search"), "Fitness", "Genes"]
    return Table("folds", "By outer fold", header, rows, measures.caveat_on_folds(entry), {"Fitness": ".4f"})


def _search_cells(search: SearchRecord, unit: Unit) -> list:
    return [unit.cell(search.accuracy), search.fitness, search.size]


def _search(entry: Entry) -> list[Block]:
    blocks: list[Block] = []
    if methods.searches(entry.first):
        blocks += [search_plots.convergence("run", {entry: 0}, curve) for curve in ("best", "mean")]
    if all(search.front for search in entry.searches):
        blocks.append(size_plots.front(entry))
    several = len(entry.searches) > 1
    if several:
        blocks.append(size_plots.searches_pareto("run", entry))
    if several or entry.validated:
        blocks += genes.frequency_of_run(entry)
    else:
        blocks.append(Text("One search gives no selection frequency or stability. Set runs=20, or validation=nested."))
    if several:
        unit = Unit(entry.searched_by)
        rows = [[number, *_search_cells(search, unit)] for number, search in enumerate(entry.searches, 1)]
        header = ["Search", unit.heading("Search"), "Fitness", "Genes"]
        blocks.append(Table("searches", "Searches on all samples", header, rows, formats={"Fitness": ".4f"}))
    return blocks


def _setup(result: Result) -> list[Block]:
    described: list = data_rows(result.dataset)
    described += [["transform", result.dataset.transform], ["time", duration(result.seconds)]]
    settings = {**_flat(result.config), "data checksum": result.dataset.checksum}
    settings |= {f"{package} version": version for package, version in result.versions.items()}
    rows: list = [[key, str(value)] for key, value in settings.items() if value is not None]
    return [
        Table("data", data_title(result.dataset), ["Item", "As read"], described),
        *(Text(note, "caution") for note in result.adaptations),
        Section("Every setting and version", [Table("settings", "Settings", ["Key", "Value"], rows)], folded=True),
    ]


def _flat(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        name = prefix[:-1] if prefix and key == "name" else prefix + key
        flat |= _flat(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat
