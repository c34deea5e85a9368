"""Finds the genes that a panel needs in a new cohort."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Floats
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.data.names import GeneIndex, gene_names, strongest
from metafs.errors import MetafsError
from metafs.results.panel import Panel

# Among fewer samples, a gene with no value at all may be a matter of chance.
_SAMPLES_FOR_EMPTY_GENE = 5


@dataclass(frozen=True)
class Matched:
    cohort: Dataset
    needed: Floats  # (samples, panel.needs), as in the file
    own: Floats  # (samples, panel.genes)
    witnesses: Floats | None  # (samples, the panel's witnesses); NaN where the cohort lacks one
    notes: list[str]


def match(panel: Panel, cohort: Dataset, scale: str) -> Matched:
    """`scale` tells which of a gene's probes has the strongest signal."""
    index = GeneIndex(cohort.genes.tolist(), None if cohort.symbols is None else cohort.symbols.tolist())
    probes = index.matches(panel.needs, panel.needed_symbols)
    if panel.cohorts:  # as the training cohorts were joined
        probes = [index.probes_of(gene) or found for gene, found in zip(panel.needs, probes, strict=True)]
    needed = strongest(cohort.X, probes, scale)
    place_of = {gene: place for place, gene in enumerate(panel.needs)}
    own = [place_of[gene] for gene in panel.genes]
    lacking = np.array([not columns for columns in probes])
    if len(needed) >= _SAMPLES_FOR_EMPTY_GENE:
        lacking[own] |= np.isnan(needed[:, own]).all(axis=0)
    if lacking.any():
        raise MetafsError(_lack(panel, cohort, lacking, own))
    witnesses = None if panel.witnesses is None else strongest(cohort.X, index.matches(panel.witnesses.genes), scale)
    return Matched(cohort, needed, needed[:, own], witnesses, _notes(panel, cohort, [probes[place] for place in own]))


def _lack(panel: Panel, cohort: Dataset, lacking: np.ndarray, own: list[int]) -> str:
    names = gene_names(panel.needs, panel.needed_symbols)
    pairs = zip(panel.needs, names, strict=True)
    titles = np.array([gene if name in gene else f"{gene} ({name})" for gene, name in pairs])
    if not lacking[own].any():
        return (
            f"The panel takes each sample's level from {_level_genes(panel)}, and {cohort.name} lacks "
            f"{lacking.sum():,} of them: {listing(titles[lacking])}."
        )
    missing = titles[own][lacking[own]]
    hint = "For this cohort, select a panel from the genes that both have, with candidates= or ban=."
    if len(missing) == len(own):
        hint = f"Its identifiers look like {listing(cohort.genes[:3])}; platform= gives probes their symbols."
    found = f"{cohort.name} has no values for {len(missing)} of the panel's {len(own)} genes: {listing(missing, 50)}."
    return f"{found} {hint}"


def _level_genes(panel: Panel) -> str:
    others = len(panel.needs) - len(panel.genes)
    return f"{others} reference genes" if panel.model.portable else f"all {len(panel.needs):,} genes of {panel.dataset}"


def _notes(panel: Panel, cohort: Dataset, probes: list[list[int]]) -> list[str]:
    renamed, several = [], []
    for gene, name, columns in zip(panel.genes, gene_names(panel.genes, panel.symbols), probes, strict=True):
        if len(columns) > 1:
            several.append(f"{name} ({len(columns)})")
        elif cohort.genes[columns[0]].casefold() != gene.casefold():
            renamed.append(f"{cohort.genes[columns[0]]} for {gene}")
    notes = []
    if renamed:
        notes.append(f"Took {listing(renamed, 4)}.")
    if several:
        notes.append(f"Of a gene's several probes, took the strongest in each sample: {listing(several, 4)}.")
    return notes
