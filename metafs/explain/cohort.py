"""A cohort on a log2 scale, with the genes to explain found in it."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.results.predict.align import fitted_to
from metafs.results.predict.matching import ABSENT, positions
from metafs.results.predict.profile import known_mean, levels
from metafs.search.preprocess import FittedPreprocess

_UNITS = {
    "none": "as in the file, taken to be log2",
    "log": "log2 of the file's values",
    "asinh": "a log2 that is smoothed near zero",
    "log_cpm": "log2 of counts per million plus 1",
}


@dataclass(frozen=True)
class Gene:
    identifier: str
    symbol: str = ""

    @property
    def title(self) -> str:
        return f"{self.symbol} ({self.identifier})" if self.symbol not in ("", self.identifier) else self.identifier


@dataclass(frozen=True)
class Cohort:
    data: Dataset
    values: Floats  # (samples, all genes); NaN where missing
    units: str
    symbols: list[str]  # one for each column; "" for a probe without one
    genes: list[Gene]  # those found, as they were asked for
    columns: Ints
    absent: list[Gene]

    @classmethod
    def of(cls, data: Dataset, genes: list[Gene], trained: FittedPreprocess | None = None) -> Self:
        """`trained` is the run's preprocessing, for the cohort that it was fitted to."""
        values, units = _log2(data, trained)
        symbols = symbols_of(data)
        columns = _locate(genes, data, symbols, known_mean(values))
        found = [
            replace(gene, symbol=gene.symbol or ("" if data.symbols is None else symbols[column]))
            for gene, column in zip(genes, columns, strict=True)
            if column != ABSENT
        ]
        if not found:
            raise MetafsError(
                f"{data.name} has none of the genes ({listing([gene.title for gene in genes], 5)}); its identifiers "
                f"look like {listing(data.genes[:3].tolist())}. A platform table maps probes to symbols."
            )
        absent = [gene for gene, column in zip(genes, columns, strict=True) if column == ABSENT]
        return cls(data, values, units, symbols, found, columns[columns != ABSENT], absent)

    @property
    def asked(self) -> list[Gene]:
        """The genes to look for in another cohort, with the symbols that this one knows."""
        return [*self.genes, *self.absent]

    @property
    def panel_values(self) -> Floats:
        return self.values[:, self.columns]

    @property
    def varying(self) -> Bools:
        return np.fmax.reduce(self.values, axis=0) > np.fmin.reduce(self.values, axis=0)


def symbols_of(data: Dataset) -> list[str]:
    """A probe for several genes stands for the first, so that one measurement never counts as many."""
    names = data.genes if data.symbols is None else data.symbols
    return [first_symbol(name) for name in names.tolist()]


def first_symbol(name: str) -> str:
    return re.sub(r"#\d+$", "", name.split("///")[0].strip())


def _log2(data: Dataset, trained: FittedPreprocess | None) -> tuple[Floats, str]:
    samples = "none" if trained is None or trained.samples == "none" else "center"
    steps = trained if trained and trained.transform != "none" else fitted_to(data.X, "none")
    values = levels(replace(steps, samples="none"), data.X, np.arange(len(data.genes)))
    if steps.transform == "asinh":
        values = values / np.log(2) + np.log2(steps.level / 2)
    # Genes that were never detected would otherwise vary with the sample's mean.
    values[:, ~(np.fmax.reduce(data.X, axis=0) > np.fmin.reduce(data.X, axis=0))] = np.nan
    if samples == "center":
        values -= known_mean(values.T)[:, None]
    return values, _UNITS[steps.transform] + (", centred in each sample as in the run" if samples == "center" else "")


def _locate(genes: list[Gene], data: Dataset, symbols: list[str], means: Floats) -> Ints:
    """By identifier, else by symbol. Of a symbol's probes the brightest is taken, which involves no outcome."""
    measured = np.flatnonzero(~np.isnan(means))
    brightest = {symbols[column].casefold(): column for column in measured[np.argsort(means[measured])]}
    brightest.pop("", None)
    columns = positions([gene.identifier for gene in genes], data.genes.tolist())
    for place, gene in enumerate(genes):
        if columns[place] == ABSENT:
            columns[place] = brightest.get((gene.symbol or gene.identifier).casefold(), ABSENT)
    return columns
