"""A cohort's values made comparable between samples, with the genes to explain found in it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.data.names import ABSENT, GeneIndex, gene_key, gene_names, symbols_in
from metafs.data.scale import SCALES
from metafs.errors import MetafsError
from metafs.explain.columns import varies
from metafs.explain.genes import Gene
from metafs.results.predict.profile import known_mean
from metafs.search.comparable import comparable

_MOST_VALUES = 200_000_000  # the tests and ranks take several dense copies
_CHANGES = {"zscores": "difference in z-score"}


@dataclass(frozen=True)
class Cohort:
    data: Dataset
    values: Floats  # (samples, all genes); NaN where missing
    units: str  # says what `values` are
    symbols: list[str]  # one for each column; "" for a probe without one
    genes: list[Gene]  # those found, each once
    columns: Ints
    absent: list[Gene]

    @classmethod
    def of(cls, data: Dataset, genes: list[Gene]) -> Self:
        if data.X.size > _MOST_VALUES:
            raise MetafsError(f"{data.name} is too large to explain: the limit is {_MOST_VALUES:,} values.")
        has_classes = len(set(data.y.tolist())) > 1
        values, units = comparable(data.X, data.scale, data.y if has_classes else None)
        # Genes that were never detected would otherwise vary with the sample's level.
        values[:, ~varies(data.X[:])] = np.nan
        found, absent = _locate(genes, data, known_mean(values))
        if not found:
            raise MetafsError(
                f"{data.name} has none of the genes ({listing([gene.title for gene in genes], 5)}); its identifiers "
                f"look like {listing(data.genes[:3].tolist())}. A platform table maps probes to symbols."
            )
        return cls(data, values, units, _symbols(data), list(found.values()), np.array(list(found)), absent)

    @property
    def asked(self) -> list[Gene]:
        """The genes to look for in another cohort, with the symbols that this one knows."""
        return [*self.genes, *self.absent]

    @property
    def titles(self) -> list[str]:
        return [gene.title for gene in self.genes]

    @property
    def panel_values(self) -> Floats:
        return self.values[:, self.columns]

    @property
    def batches(self) -> Ints | None:
        """A code for each sample, if there are batches or cohorts to compare within."""
        known = [names for names in (self.data.cohorts, self.data.batches) if names is not None]
        return np.unique(np.column_stack(known), axis=0, return_inverse=True)[1].ravel() if known else None

    def values_of(self, identifiers: list[str], symbols: list[str]) -> Floats:
        """A column for each of these genes, all NaN for one that is not measured."""
        index = GeneIndex(self.data.genes.tolist(), None if self.data.symbols is None else self.data.symbols.tolist())
        columns = index.locate(identifiers, symbols, known_mean(self.values))
        return np.where(columns == ABSENT, np.nan, self.values[:, columns])

    @property
    def varying(self) -> Bools:
        return varies(self.values)

    @property
    def change_name(self) -> str:
        """What a difference between two means of `values` is called."""
        unit = SCALES[self.data.scale].unit
        return f"{unit} fold change" if unit else _CHANGES.get(self.data.scale, "difference")

    @property
    def value_name(self) -> str:
        scale = SCALES[self.data.scale]
        return f"{scale.unit} expression" if scale.unit else scale.description


def _symbols(data: Dataset) -> list[str]:
    """A probe for several genes stands for one of them, so that one measurement never counts as many."""
    if data.symbols is None:
        return gene_names(data.genes.tolist())
    return gene_names([""] * len(data.genes), data.symbols.tolist())


def _locate(genes: list[Gene], data: Dataset, brightness: Floats) -> tuple[dict[int, Gene], list[Gene]]:
    """The genes that were found, by column, and those that were not. Two names for one column count once."""
    identifiers = data.genes.tolist()
    symbols = None if data.symbols is None else data.symbols.tolist()
    index = GeneIndex(identifiers, symbols)
    found: dict[int, Gene] = {}
    absent: dict[str, Gene] = {}
    columns = index.locate([gene.identifier for gene in genes], [gene.symbol for gene in genes], brightness)
    for gene, column in zip(genes, columns.tolist(), strict=True):
        if column != ABSENT:
            found.setdefault(column, _as_known(gene, identifiers[column], "" if symbols is None else symbols[column]))
        elif not gene.may_be_heading:
            absent.setdefault(gene_key(gene.identifier), gene)
    return found, list(absent.values())


def _as_known(gene: Gene, identifier: str, symbols: str) -> Gene:
    """With its symbol. Of a probe's several symbols, that is the one asked for."""
    if gene.symbol:
        return gene
    for name in (*symbols_in(symbols), *symbols_in(identifier)):
        if gene_key(name) == gene_key(gene.identifier) and name != identifier:
            return Gene(name, name)
    is_other_case = gene.identifier.casefold() == identifier.casefold()
    symbol = gene_names([""], [symbols])[0]
    return Gene(identifier if is_other_case else gene.identifier, symbol)
