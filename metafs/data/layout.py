"""Sorts the rows and columns of a table into identifiers, annotations and genes."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from metafs.api import Floats
from metafs.data import vocabulary
from metafs.data.cells import is_absent
from metafs.data.clinical import find_clinical
from metafs.data.grid import Grid, as_slice
from metafs.data.messages import listing, shorten
from metafs.data.options import Options, folded
from metafs.data.orientation import has_genes_in_rows
from metafs.data.study import Study
from metafs.errors import MetafsError

Indices = NDArray[np.intp]


def any_layout(grid: Grid, options: Options, declared: Collection[int] = ()) -> Study:
    """`declared` are columns that the format says are not expression values."""
    is_text = grid.mostly_words(axis=0)
    is_text[list(declared)] = True
    if has_genes_in_rows(grid, is_text, options):
        return genes_in_rows(grid, options, is_text)
    return genes_in_columns(grid, options, is_text)


def genes_in_columns(grid: Grid, options: Options, is_field: NDArray[np.bool_]) -> Study:
    header = grid.header
    unnamed = [index for index, name in enumerate(header) if not name]
    blank = [index for index in unnamed if not any(grid.column(index))]
    is_text = is_field.copy()
    is_field[blank] = True
    is_field[0] |= not header[0]
    is_field, notes = _find_fields(header, grid.values, is_field, options)
    fields = [index for index in np.flatnonzero(is_field).tolist() if index not in blank]
    genes = np.flatnonzero(~is_field)
    columns = {index: grid.column(index) for index in fields}
    study = Study(_numbers(grid, np.arange(len(grid.values)), genes), [header[i] for i in genes.tolist()])
    named = {folded(name) for name in options.named_columns}
    identifier = _sample_column(header, columns, is_text, options)
    for index, cells in columns.items():
        if index == identifier:
            study.samples = cells
        if index != identifier or folded(header[index]) in named or vocabulary.is_patient(header[index]):
            study.add_field(header[index], cells)
    study.notes += _field_notes(study) + notes
    return study


def genes_in_rows(grid: Grid, options: Options, is_text: NDArray[np.bool_], field_rows: int | None = None) -> Study:
    """A format that says how many rows of annotations lead its table gives `field_rows`; nothing is then inferred."""
    header = grid.header
    aside = is_text.copy()
    aside[0] |= field_rows is not None or _holds_identifiers(grid, is_text)
    if field_rows is None:
        for index, name in enumerate(header):
            aside[index] |= vocabulary.describes_genes(name) or not (name or any(grid.column(index)))
    samples = np.flatnonzero(~aside)
    about_genes = np.flatnonzero(aside).tolist()
    identifier = _gene_column(grid, about_genes, options) if field_rows is None else 0
    names, notes = [""] * len(grid.values) if identifier is None else grid.column(identifier), list[str]()
    if field_rows is None:
        is_field = grid.mostly_words(axis=1, among=samples)
        if identifier and aside[0]:
            names = [name or first for name, first in zip(names, grid.column(0), strict=True)]
        is_field, notes = _find_fields(names, grid.values[:, as_slice(samples)].T, is_field, options)
    else:
        is_field = np.arange(len(names)) < field_rows
    genes = np.flatnonzero(~is_field)
    gene_names = [names[index] for index in genes.tolist()]
    fields = [(names[index], grid.texts(index, samples)) for index in np.flatnonzero(is_field).tolist()]
    others = [index for index in about_genes if index != identifier]
    symbols = _symbols(grid, others, genes, gene_names)
    X = _numbers(grid, genes, samples, transpose=True)
    study = Study(X, gene_names, [header[index] for index in samples.tolist()], symbols=symbols)
    for name, cells in fields:
        study.add_field(name, cells)
    if field_rows is None:
        study.notes.append("Genes are in rows and samples in columns (genes_in=columns if not).")
        if set_aside := [header[index] for index in others if header[index]]:
            study.notes.append(f"Columns that are not samples: {listing(dict.fromkeys(set_aside))}.")
    study.notes += _field_notes(study) + notes
    return study


def _find_fields(
    names: list[str], values: Floats, is_field: NDArray[np.bool_], options: Options
) -> tuple[NDArray[np.bool_], list[str]]:
    given = {folded(name) for name in (*options.named_columns, *(options.exclude or ()))}
    included = {folded(name) for name in options.include or ()}
    is_gene = {index for index, name in enumerate(names) if name in options.expected_genes}
    if given or included:
        keys = [folded(name) for name in names]
        is_gene.update(index for index, key in enumerate(keys) if key in included)
        is_field[list(is_gene)] = False
        exact = {*options.named_columns, *(options.exclude or ())}.intersection(names)
        given -= set(map(folded, exact))
        is_field |= [name in exact or key in given for name, key in zip(names, keys, strict=True)]
    else:
        is_field[list(is_gene)] = False
    is_field, doubtful = find_clinical(names, values, is_field, is_gene)
    return is_field, [
        f"Taken for genes, though named or placed unlike the rest (exclude= if not): {listing(doubtful)}."
    ] * bool(doubtful)


def _field_notes(study: Study) -> list[str]:
    names = [name for name in study.fields if not vocabulary.is_label(name)]
    return [f"Annotations, not genes (include= to overrule): {listing(names, 30)}."] if names else []


def _sample_column(
    header: list[str], columns: dict[int, list[str]], is_text: NDArray[np.bool_], options: Options
) -> int | None:
    ranks = {}
    for index, cells in columns.items():
        name, variety = header[index], len(set(cells)) / len(cells)
        if vocabulary.is_label(name) or folded(name) == folded(options.label or "\0"):
            continue
        headed = vocabulary.is_sample_id(name)
        leads = index == 0 and name.lower() in ("", "id", "sample", "sample_id") and any(cells)
        if leads or (headed and variety > 0.3) or (variety == 1 and (is_text[index] or vocabulary.is_patient(name))):
            ranks[index] = (
                variety > 0.3,
                headed and is_text[index],
                is_text[index] and not index,
                headed and bool(name),
                headed,
            )
        elif index == 0 and is_text[0] and variety > 0.8 and not vocabulary.is_field(name):
            ranks[index] = (True, False, True, False, False)
    return max(ranks, key=ranks.__getitem__, default=None)


def _holds_identifiers(grid: Grid, is_text: NDArray[np.bool_]) -> bool:
    """Whether a first column of numbers names the genes, as Entrez identifiers do, or is already a sample."""
    present = grid.values[~np.isnan(grid.values[:, 0]), 0]
    template = re.sub(r"\d+", "", grid.header[0])
    like_samples = bool(template) and template in (re.sub(r"\d+", "", name) for name in grid.header[1:])
    return bool(is_text[0]) or (len(np.unique(present)) > 0.9 * len(present) and not like_samples)


def _gene_column(grid: Grid, candidates: list[int], options: Options) -> int | None:
    candidates = candidates[:6]
    if len(candidates) < 2:
        return next(iter(candidates), None)
    if genes := set(options.expected_genes):
        found = {index: len(genes.intersection(grid.column(index))) for index in candidates}
        if any(found.values()):
            return max(found, key=found.__getitem__)
    counts_rows = bool(np.all(np.diff(grid.values[:, 0]) == 1)) and not vocabulary.names_genes(grid.header[0])
    first = grid.column(0)
    if candidates[0]:
        return max(candidates, key=lambda index: len(set(grid.column(index))))
    if counts_rows or vocabulary.is_description(grid.header[0]) or 2 * len(set(first)) < len(first):
        return max(candidates[1:], key=lambda index: len(set(grid.column(index))), default=0)
    return 0


def _symbols(grid: Grid, columns: list[int], genes: Indices, names: list[str]) -> list[str] | None:
    for index in sorted(columns, key=lambda index: not vocabulary.is_symbol(grid.header[index])):
        heading = grid.header[index]
        # GEO's DataSets and many GCT files keep symbols under these two headings.
        if vocabulary.is_symbol(heading) or heading.lower() in ("identifier", "description"):
            cells = ["" if is_absent(cell) else cell for cell in grid.texts(genes, index)]
            phrases = sum(bool(re.search(r"\w \w", cell)) for cell in cells)
            if any(cells) and cells != names and phrases < len(cells) / 10:
                return cells
    return None


def _numbers(grid: Grid, rows: Indices, columns: Indices, transpose: bool = False) -> Floats:
    """The expression values, checked. This is the last use of the grid."""
    if not len(rows) or not len(columns):
        raise MetafsError(f"no expression values were found; the columns are {listing(grid.header)}.")
    suspect = (grid.codes.max(axis=0) > 0) | np.isinf(grid.values).any(axis=0)
    for column in columns[suspect[columns]].tolist():
        for bad, cause in (
            (
                grid.codes[rows, column] > 0,
                "is not a number. Correct or empty the cell, or if this is no gene, use exclude=",
            ),
            (
                np.isinf(grid.values[rows, column]),
                "is infinite. Correct or empty the cell; the log of zero is a common cause",
            ),
        ):
            if bad.any():
                row = rows[bad.argmax()]
                gene = f" ({shorten(grid.column(0)[row])})" if transpose else ""
                raise MetafsError(f"{grid.place(row, column)}{gene}: '{shorten(grid.column(column)[row])}' {cause}.")
    return grid.surrender(rows, columns, transpose)
