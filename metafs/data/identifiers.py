"""Finds the columns of a table that name its samples, its genes and their symbols."""

import re
from typing import NamedTuple

import numpy as np

from metafs.api import Bools
from metafs.data import vocabulary
from metafs.data.cells import is_absent
from metafs.data.grid import Grid, Indices
from metafs.data.names import folded
from metafs.data.options import Options


class _Evidence(NamedTuple):
    """That a column names the samples, the weightiest first."""

    is_varied: bool = True
    is_headed_text: bool = False
    is_leading_text: bool = False
    has_heading: bool = False
    is_headed_or_unnamed: bool = False


def sample_column(header: list[str], columns: dict[int, list[str]], is_text: Bools, options: Options) -> int | None:
    evidence = {}
    for index, cells in columns.items():
        name, variety, text = header[index], len(set(cells)) / len(cells), bool(is_text[index])
        if options.label is None:
            holds_classes = vocabulary.is_label(name) and (variety < 1 or len(cells) < 6)
        else:
            holds_classes = folded(name) == folded(options.label) or (vocabulary.is_label(name) and variety < 1)
        if holds_classes:
            continue
        headed = vocabulary.is_sample_id(name)
        leads = index == 0 and name.lower() in ("", "id", "sample", "sample_id") and any(cells)
        all_differ = variety == 1 and (text or vocabulary.is_patient(name))
        if leads or all_differ or (headed and variety > 0.3):
            evidence[index] = _Evidence(
                is_varied=variety > 0.3,
                is_headed_text=headed and text,
                is_leading_text=index == 0 and text,
                has_heading=headed and bool(name),
                is_headed_or_unnamed=headed,
            )
        elif index == 0 and text and variety > 0.8 and not vocabulary.is_field(name):
            evidence[index] = _Evidence(is_leading_text=True)
    return max(evidence, key=evidence.__getitem__, default=None)


def holds_identifiers(grid: Grid, is_text: Bools) -> bool:
    """Whether a first column of numbers names the genes, as Entrez identifiers do, or is already a sample."""
    present = grid.values[~np.isnan(grid.values[:, 0]), 0]
    template = re.sub(r"\d+", "", grid.header[0])
    like_samples = bool(template) and template in (re.sub(r"\d+", "", name) for name in grid.header[1:])
    return bool(is_text[0]) or (len(np.unique(present)) > 0.9 * len(present) and not like_samples)


def gene_column(grid: Grid, candidates: list[int], options: Options) -> int | None:
    candidates = candidates[:6]
    if len(candidates) < 2:
        return next(iter(candidates), None)
    if options.expected_genes:
        found = {index: options.count_expected(grid.column(index)) for index in candidates}
        if any(found.values()):
            return max(found, key=found.__getitem__)
    counts_rows = bool(np.all(np.diff(grid.values[:, 0]) == 1)) and not vocabulary.names_genes(grid.header[0])
    first = grid.column(0)
    if candidates[0]:
        return max(candidates, key=lambda index: len(set(grid.column(index))))
    if counts_rows or vocabulary.is_description(grid.header[0]) or 2 * len(set(first)) < len(first):
        return max(candidates[1:], key=lambda index: len(set(grid.column(index))), default=0)
    return 0


def gene_symbols(grid: Grid, columns: list[int], genes: Indices, names: list[str]) -> list[str] | None:
    for index in sorted(columns, key=lambda index: not vocabulary.is_symbol(grid.header[index])):
        heading = grid.header[index]
        # GEO's DataSets and many GCT files keep symbols under these two headings.
        if vocabulary.is_symbol(heading) or heading.lower() in ("identifier", "description"):
            cells = ["" if is_absent(cell) else cell for cell in grid.texts(genes, index)]
            phrases = sum(bool(re.search(r"\w \w", cell)) for cell in cells)
            if any(cells) and cells != names and phrases < len(cells) / 10:
                return cells
    return None
