"""The report of one run."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from metafs.report import measures
from metafs.report.blocks import Block, Facts, Section, Table, Text
from metafs.report.plots import heldout as heldout_plots
from metafs.report.plots import search as search_plots
from metafs.report.plots import size as size_plots
from metafs.report.sections import genes, verdicts
from metafs.report.sections.columns import STABILITY
from metafs.report.style import COLOURS
from metafs.report.wording import count, duration, mean_and_spread, percent, span
from metafs.results.ranking import Entry, Result, Run


def run_sections(run: Run, added: Sequence[Section]) -> list[Section]:
    """`added` are the sections that other commands stored in the run's folder."""
    entry = Entry(run.method, [run])
    return [
        Section("Summary", _summary(entry)),
        *([Section("Held-out results", _heldout(entry))] if entry.validated else []),
        Section("Search and genes", _search(entry)),
        *added,
        Section("Data and settings", _setup(run.result)),
    ]


def _summary(entry: Entry) -> list[Block]:
    result = entry.runs[0].result
    heldout, searches = result["heldout"], count(len(result["runs"]), "search")
    facts = []
    if heldout:
        interval = f"95% interval {span(heldout['accuracy_interval'])}"
        facts = [
            (
                "Held-out balanced accuracy",
                percent(heldout["balanced_accuracy"]),
                f"95% interval {span(heldout['balanced_accuracy_interval'])}",
            ),
            (
                "Held-out accuracy",
                percent(heldout["accuracy"]),
                f"{interval}; the largest class is {percent(heldout['majority_rate'])}",
            ),
        ]
    searched = mean_and_spread(measures.per_search(entry, "accuracy"), 100)
    over = searches if searched.spread is None else f"{searched.text} over {searches}"
    facts.append(("Search accuracy", percent(result["search"]["accuracy"]), f"optimistic; {over} on all samples"))
    sizes = f"{entry.size:.1f} on average in the {'outer folds' if heldout else 'searches'}"
    facts.append(("Panel", count(len(result["genes"]), "gene"), sizes))
    if not math.isnan(stability := measures.stability(entry)):
        facts.append(("Stability", f"{stability:.2f}", STABILITY))
    words = [verdicts.top_k(heldout), verdicts.permutation(heldout)] if heldout else [verdicts.UNVALIDATED]
    return [Facts(facts), *words, genes.panel_table(entry)]


def _heldout(entry: Entry) -> list[Block]:
    result, shown = entry.runs[0].result, {entry: COLOURS[0]}
    heldout, names = result["heldout"], measures.classes(entry)
    blocks: list[Block] = [
        Text(
            "In each outer fold the preprocessing, prefilter, search and classifier were redone without the samples "
            "tested. The figures therefore judge the method that made the panel, on patients it has not seen."
        ),
        heldout_plots.confusion("run", [entry]),
        heldout_plots.roc("run", shown),
        size_plots.heldout_by_size("run", shown),
        search_plots.gap_by_fold("run", entry),
    ]
    if test := heldout["permutation"]:
        blocks.append(heldout_plots.permutations("run", test["balanced_accuracy"], heldout["balanced_accuracy"]))
    counts = measures.confusion(entry)
    classes: list = [
        [name, 100 * counts[i, i] / counts[i].sum(), measures.roc(entry, name)[1], *counts[i]]
        for i, name in enumerate(names)
    ]
    sizes: list = [[size, *100 * values] for size, values in measures.by_size(entry).items()]
    size_header = ["Genes", "Held-out balanced accuracy (%)", "95% interval from", "to"]
    class_header = ["True class", "Sensitivity (%)", "AUC", *(f"Called {name}" for name in names)]
    tables = [
        Table("classes", "By class", class_header, classes, formats={"Sensitivity (%)": ".1f", "AUC": ".2f"}),
        Table("by-size", "By panel size", size_header, sizes, formats=dict.fromkeys(size_header[1:], ".1f")),
        _searches_table("folds", "By outer fold", result["folds"]),
    ]
    return [*blocks, Section("Tables by class, panel size and fold", tables, folded=True)]


def _search(entry: Entry) -> list[Block]:
    run, shown = entry.runs[0], {entry: COLOURS[0]}
    blocks: list[Block] = []
    if run.budget is not None:
        blocks += [search_plots.convergence("run", shown, curve) for curve in ("best", "mean")]
    several = len(run.result["runs"]) > 1
    if several:
        blocks.append(size_plots.searches_pareto("run", entry))
    if several or entry.validated:
        blocks += genes.frequency_of_run(entry)
    else:
        blocks.append(Text("One search gives no selection frequency or stability. Set runs=20, or validation=nested."))
    if several:
        blocks.append(_searches_table("searches", "Searches on all samples", run.result["runs"]))
    return blocks


def _searches_table(name: str, title: str, searches: Sequence[Mapping[str, Any]]) -> Table:
    tested = "truth" in searches[0]
    header = ["Repeat", "Fold", "Held-out accuracy (%)"] if tested else ["Search"]
    rows: list = []
    for number, search in enumerate(searches, 1):
        lead: list[float] = [number]
        if tested:
            lead = [search["repeat"], search["fold"], 100 * measures.fold_accuracy(search)]
        rows.append([*lead, 100 * search["accuracy"], search["fitness"], search["size"]])
    formats = {"Held-out accuracy (%)": ".1f", "Search accuracy (%)": ".1f", "Fitness": ".4f"}
    return Table(name, title, [*header, "Search accuracy (%)", "Fitness", "Genes"], rows, formats=formats)


def _setup(result: Result) -> list[Block]:
    data = result["dataset"]
    classes = ", ".join(f"{name} ({size})" for name, size in data["classes"].items())
    groups = f" in {count(data['groups'], 'group')}" if data["groups"] else ""
    took = f" The run took {duration(result['seconds'])}." if result.get("seconds") is not None else ""
    settings = {**_flat(result["config"]), "data checksum": data["checksum"]}
    settings |= {f"{package} version": version for package, version in (result.get("versions") or {}).items()}
    rows: list = [[key, str(value)] for key, value in settings.items() if value is not None]
    return [
        Text(
            f"{count(data['samples'], 'sample')}{groups} and {count(data['genes'], 'gene')}. Classes: {classes}. "
            f"Detected scale: {data['scale']}; transform: {data['transform']}.{took}"
        ),
        *(Text(note) for note in data["notes"]),
        *(Text(note, "caution") for note in result["adaptations"]),
        Section("Every setting and version", [Table("settings", "Settings", ["Key", "Value"], rows)], folded=True),
    ]


def _flat(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        name = prefix[:-1] if prefix and key == "name" else prefix + key
        flat |= _flat(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat
