"""The report's sections on co-expressed genes, and on the gene sets that they fill."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafs.api import Ints
from metafs.explain import plots
from metafs.explain.coexpression import closest, spearman
from metafs.explain.cohort import Cohort
from metafs.explain.differential import SIGNIFICANT
from metafs.explain.enrichment import Enriched, Library
from metafs.explain.remarks import skipped
from metafs.report.blocks import Block, Figure, Section, Table, Text

_ENRICHMENT = "Enrichment"
_SETS_DRAWN, _LISTS_DRAWN = 25, 24
_SETS_NAMED = 200
_SET_COLUMNS = ["panel gene", "set", "overlap", "set size", "list size", "fold", "p", "adjusted p", "genes"]
_ROWS_BEYOND_SIGNIFICANT = 5000  # shared among the lists


@dataclass(frozen=True)
class Neighbours:
    columns: list[Ints]  # for each panel gene
    section: Section


def coexpression(cohort: Cohort, top: int, absolute: bool) -> Neighbours:
    correlations = spearman(cohort.values, cohort.columns)
    lists = [closest(rho, own, top, absolute) for rho, own in zip(correlations, cohort.columns, strict=True)]
    identifiers = cohort.data.genes.tolist()
    symbols = [""] * len(identifiers) if cohort.data.symbols is None else cohort.symbols
    overview: list[list[Any]] = []
    rows: list[list[Any]] = []
    for gene, rho, near in zip(cohort.genes, correlations, lists, strict=True):
        rows += [[gene.identifier, gene.symbol, i + 1, identifiers[c], symbols[c], rho[c]] for i, c in enumerate(near)]
        best = ", ".join(symbols[column] or identifiers[column] for column in near[:6])
        first_rho, last_rho = (rho[near[0]], rho[near[-1]]) if len(near) else (None, None)
        overview.append([gene.title, first_rho, last_rho, best])
    which = "strongest Spearman correlation, of either sign," if absolute else "highest Spearman correlation"
    finding = (
        f"For each gene, the {max(map(len, lists)):,} of {len(identifiers):,} with the {which} "
        f"over the {len(cohort.values):,} samples of {cohort.data.name}."
    )
    blocks: list[Block] = [Text(finding, "finding")]
    if len(set(cohort.data.y.tolist()) - {""}) > 1:
        blocks.append(Text("The classes are pooled, so genes that differ between them correlate for that reason too."))
    formats = dict.fromkeys(("first rho", "last rho", "rho"), ".3f")
    columns = ["panel gene", "panel symbol", "rank", "gene", "symbol", "rho"]
    blocks += [
        Table(
            "coexpression overview",
            "The closest genes",
            ["panel gene", "first rho", "last rho", "first in the list"],
            overview,
            formats=formats,
            limit=plots.MOST_DRAWN,
        ),
        Table("coexpression", "The full lists", columns, rows, formats=formats, limit=5),
    ]
    return Neighbours(lists, Section("Co-expression", blocks))


def libraries(cohort: Cohort, paths: list[str]) -> list[Library]:
    measured = [symbol for symbol, varies in zip(cohort.symbols, cohort.varying, strict=True) if varies]
    return [Library(path, measured) for path in paths]


def enrichment(cohort: Cohort, neighbours: Neighbours, sources: list[Library]) -> Section:
    if not sources:
        return skipped(_ENRICHMENT, ": supply gene sets with gmt=FILE.")
    measured, longest = int(cohort.varying.sum()), max(map(len, neighbours.columns))
    if longest > measured / 2:
        why = (
            f": each list holds {longest} of the {measured} measured genes, so none can stand out from them. "
            f"Supply a genome-wide matrix with dataset=FILE, or shorter lists with top={max(measured // 4, 1)}."
        )
        return skipped(_ENRICHMENT, why)
    # A gene's other probes follow it closely, and say nothing new.
    lists = [
        {cohort.symbols[column] for column in near} - {cohort.symbols[own], gene.symbol}
        for near, own, gene in zip(neighbours.columns, cohort.columns, cohort.genes, strict=True)
    ]
    named = sum(bool(symbol) and varies for symbol, varies in zip(cohort.symbols, cohort.varying, strict=True))
    method = (
        f"Each co-expression list is tested by the hypergeometric distribution. Of {measured:,} measured identifiers "
        f"that vary, {named:,} have a symbol, and their {len(sources[0].background):,} distinct symbols are the "
        "background. Co-expressed genes are not independent draws, so read the p-values as a ranking."
    )
    parts = [Section(library.name, _library_blocks(cohort, library, library.test(lists))) for library in sources]
    return Section(_ENRICHMENT, [Text(method), *parts])


def _library_blocks(cohort: Cohort, library: Library, results: list[Enriched]) -> list[Block]:
    rows, total = [], len(library.background)
    for gene, found in zip(cohort.genes, results, strict=True):
        shared = library.shared(found)
        kept = max(int(np.sum(found.q < SIGNIFICANT)), _ROWS_BEYOND_SIGNIFICANT // len(results))
        for number in np.argsort(found.p, kind="stable")[:kept]:
            if overlap := found.overlap[number]:
                size, listed = library.sizes[number], len(found.listed)
                figures = [overlap, size, listed, overlap * total / (size * listed), found.p[number], found.q[number]]
                rows.append([gene.title, library.names[number], *figures, " ".join(shared[number])])
    rows.sort(key=lambda row: row[_SET_COLUMNS.index("p")])
    q = np.array([found.q for found in results]).T
    finding = (
        f"{library.matched:,} of the {total:,} measured symbols are in {library.name}, and {len(library.names):,} of "
        f"its {library.sets_in_file:,} sets hold one. Sets enriched in at least one list, at an adjusted p below "
        f"{SIGNIFICANT}: {np.sum(q.min(axis=1) < SIGNIFICANT):,}."
    )
    if not rows:
        return [Text(finding, "finding")]
    table = Table(
        f"enrichment {library.name}",
        "Sets by p-value",
        _SET_COLUMNS,
        rows,
        f"Sizes count measured symbols. Benjamini-Hochberg adjustment is over all {len(library.names):,} sets, for "
        f"each list. The CSV has each list's best {_ROWS_BEYOND_SIGNIFICANT // len(results):,} overlapping sets and "
        "all with an adjusted p below 0.05.",
        {"fold": ".1f", "p": ".2g", "adjusted p": ".2g"},
        10,
    )
    enriched = [_enriched_sets(library.name, rows)] if (q < SIGNIFICANT).any() else []
    return [Text(finding, "finding"), _dot_plot(cohort, library, results), *enriched, table]


def _enriched_sets(library: str, rows: list[list]) -> Table:
    """Each set once. `rows` are the pairs of a list and a set, by p-value."""
    genes, best = defaultdict(list), defaultdict(list)
    for gene, name, *_, q, _shared in rows:
        if q < SIGNIFICANT:
            genes[name].append(gene)
            best[name].append(q)
    found: list = sorted(([name, min(best[name]), ", ".join(genes[name])] for name in genes), key=lambda row: row[1])
    columns = ["set", "least adjusted p", "enriched in the lists of"]
    return Table(f"enriched sets {library}", "Enriched sets", columns, found, "", {columns[1]: ".2g"}, _SETS_NAMED)


def _dot_plot(cohort: Cohort, library: Library, results: list[Enriched]) -> Figure:
    """The enriched sets or, where there is none, the nearest."""
    p, q, overlap = (np.array([getattr(found, key) for found in results]).T for key in ("p", "q", "overlap"))
    lists = np.sort(np.argsort(p.min(axis=0), kind="stable")[:_LISTS_DRAWN])
    title, eligible = f"Enriched sets of {library.name}", np.sum(q[:, lists] < SIGNIFICANT, axis=1) > 0
    if not eligible.any():
        title, eligible = f"Best sets of {library.name}, none of them enriched", overlap[:, lists].sum(axis=1) > 0
    # Every list shows its best set before any shows its second.
    by_turns = np.argsort(p[:, lists], axis=0, kind="stable").ravel()
    sets = list(dict.fromkeys(by_turns[eligible[by_turns]].tolist()))[:_SETS_DRAWN]
    sets.sort(key=lambda number: p[number].min())
    names, genes = [library.names[n] for n in sets], [cohort.genes[n].title for n in lists]
    cells = np.ix_(np.array(sets), lists)
    return plots.dot_plot(library.name, title, names, genes, overlap[cells], q[cells])
