"""Which genes were chosen, how often, and what could stand in for them."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from metafs.report import measures
from metafs.report.blocks import Block, Table
from metafs.report.plots import genes as plots
from metafs.report.plots.axes import Shown
from metafs.results.ranking import Entry
from metafs.wording import count

_DRAWN = 15
_LISTED = 200
_FAVOURITES = 10
_CHOSEN = "Chosen (%)"
_STAND_INS = "Stand-ins are the genes that correlate most with it (Pearson's r), and could take its place."


class _Names:
    """Symbols and stand-ins, from whichever run recorded them."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        results = [run.result for entry in reversed(entries) for run in entry.runs]
        self.symbols = {gene: symbol for result in results for gene, symbol in result.symbols.items()}
        self.others = {gene: others for result in results for gene, others in result.stand_ins.items()}

    def label(self, gene: str) -> str:
        return gene if self.symbols.get(gene, gene) == gene else f"{self.symbols[gene]} ({gene})"

    def table(
        self, name: str, title: str, shares: dict[str, dict[str, float]], genes: Sequence[str], caption: str
    ) -> Table:
        columns: dict[str, Sequence] = {"Gene": genes}
        if self.symbols:
            columns["Symbol"] = [self.symbols.get(gene, "") for gene in genes]
        for heading, own in shares.items():
            columns[heading] = [100 * own.get(gene, 0.0) for gene in genes]
        columns["Correlated stand-ins"] = [self._stand_ins(gene) for gene in genes]
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return Table(
            name, title, list(columns), rows, f"{caption} {_STAND_INS}", dict.fromkeys(shares, ".0f"), limit=50
        )

    def _stand_ins(self, gene: str) -> str | None:
        if gene not in self.others:
            return None
        return ", ".join(f"{self.label(other)} (r = {r:.2f})" for other, r in self.others[gene].items()) or "none"


def panel_table(entry: Entry) -> Table:
    searches = count(len(entry.searches) + len(entry.folds), "search")
    caption = f"The best search on all samples. Chosen is the share of the run's {searches} that picked the gene."
    shares = {_CHOSEN: measures.gene_frequency(entry)}
    return _Names([entry]).table("panel", "The panel", shares, entry.first.genes, caption)


def frequency_of_run(entry: Entry) -> list[Block]:
    shares, names, panel = measures.gene_frequency(entry), _Names([entry]), set(entry.first.genes)
    drawn = list(shares)[:_DRAWN]
    series = {
        label: (look, [shares[gene] if (gene in panel) == inside else math.nan for gene in drawn])
        for label, look, inside in (("in the panel", 0, True), ("not in it", 1, False))
    }
    caption = f"{count(len(shares), 'gene')} chosen at least once."
    return [
        plots.frequency("run", [names.label(gene) for gene in drawn], series, caption),
        names.table("gene-frequency", "Selection frequency", {_CHOSEN: shares}, list(shares), caption),
    ]


def frequency_by_method(name: str, shown: Shown, drawn: bool) -> list[Block]:
    shares, names = {entry: measures.gene_frequency(entry) for entry in shown}, _Names(list(shown))
    total: Counter[str] = Counter()
    for own in shares.values():
        # Each method has one vote to share out, or the largest panels would fill the list.
        size = sum(own.values())
        total.update({gene: share / size for gene, share in own.items()})
    genes = [gene for gene, _ in total.most_common(_LISTED)]
    caption = f"The share of each method's searches that chose the gene, for the {len(genes)} most chosen."
    table = names.table(
        f"{name}-genes", "Most-chosen genes", {f"{e.method} (%)": s for e, s in shares.items()}, genes, caption
    )
    table.limit = _DRAWN
    if not drawn:
        return [table]
    series = {e.method: (look, [shares[e].get(gene, 0.0) for gene in genes[:_DRAWN]]) for e, look in shown.items()}
    labels = [names.label(gene) for gene in genes[:_DRAWN]]
    return [plots.frequency(name, labels, series, "The genes that these methods chose most."), table]


def favourites(name: str, entries: Sequence[Entry]) -> Table:
    names = _Names(entries)
    rows: list = []
    for entry in entries:
        most = islice(measures.gene_frequency(entry).items(), _FAVOURITES)
        rows.append([entry.method, ", ".join(f"{names.label(gene)} {share:.0%}" for gene, share in most)])
    header = ["Method", "Genes, with the share of its searches that chose them"]
    return Table(f"{name}-genes-by-method", f"Each method's {_FAVOURITES} most-chosen genes", header, rows)
