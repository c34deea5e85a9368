"""Sorts the rows and columns of a table into identifiers, annotations and genes."""

from collections.abc import Collection
from itertools import takewhile

import numpy as np

from metafs.api import Bools, Floats
from metafs.data import quantities, vocabulary
from metafs.data.cells import is_absent_number
from metafs.data.clinical import find_clinical
from metafs.data.controls import is_flag_heading, marked_as_controls
from metafs.data.grid import Grid, Indices, as_slice
from metafs.data.identifiers import gene_column, gene_symbols, holds_identifiers, sample_column
from metafs.data.long_table import find_long_columns, read_long
from metafs.data.messages import listing
from metafs.data.names import folded
from metafs.data.options import Options
from metafs.data.orientation import has_genes_in_rows
from metafs.data.scale import LAST_CYCLE
from metafs.data.study import Study
from metafs.errors import MetafsError


def any_layout(grid: Grid, options: Options, declared: Collection[int] = ()) -> Study:
    """`declared` are columns that the format says are not expression values."""
    if columns := find_long_columns(grid, options):
        return read_long(grid, columns, options)
    summaries = _drop_summary_rows(grid, options)
    is_text = grid.word_columns()
    is_text[list(declared)] = True
    read = genes_in_rows if has_genes_in_rows(grid, is_text, options) else genes_in_columns
    study = read(grid, options, is_text)
    if summaries:
        study.notes.append(f"Skipped the rows that are neither a sample nor a gene: {listing(summaries)}.")
    return study


def genes_in_columns(grid: Grid, options: Options, is_text: Bools) -> Study:
    header = grid.header
    blank = [index for index, name in enumerate(header) if not name and not any(grid.column(index))]
    is_field = is_text.copy()
    is_field[blank] = True
    is_field[0] |= not header[0]
    is_field, notes = _find_fields(header, grid.values, is_field, options)
    columns = {index: grid.column(index) for index in np.flatnonzero(is_field).tolist() if index not in blank}
    genes = np.flatnonzero(~is_field)
    study = _study(grid, np.arange(len(grid.values)), genes, [header[index] for index in genes.tolist()])
    named = {folded(name) for name in options.named_columns}
    identifier = sample_column(header, columns, is_text, options)
    for index, cells in columns.items():
        if index == identifier:
            study.samples = cells
        if index != identifier or folded(header[index]) in named or vocabulary.is_patient(header[index]):
            study.add_field(header[index], cells)
    study.notes += _field_notes(study, options.label) + notes
    return study


def genes_in_rows(grid: Grid, options: Options, is_text: Bools) -> Study:
    header = grid.header
    aside = is_text.copy()
    aside[0] |= holds_identifiers(grid, is_text)
    for index, name in enumerate(header):
        aside[index] |= (
            vocabulary.describes_genes(name) or is_flag_heading(name) or not (name or any(grid.column(index)))
        )
    about_genes = np.flatnonzero(aside).tolist()
    notes = ["Genes are in rows and samples in columns (genes_in=columns if not)."]
    samples = {index: header[index] for index in np.flatnonzero(~aside).tolist()}
    if quantity := _one_quantity(grid, samples, options):
        samples = quantity.samples
        notes.append(quantity.note)
    identifier = gene_column(grid, about_genes, options)
    others = [index for index in about_genes if index != identifier]
    if set_aside := [header[index] for index in others if header[index] and not quantity]:
        notes.append(f"Columns that are not samples: {listing(dict.fromkeys(set_aside))}.")
    names = [""] * len(grid.values) if identifier is None else grid.column(identifier)
    # cBioPortal gives some genes an Entrez number and no symbol.
    spares = [index for index in others if index == 0 or vocabulary.names_genes(header[index])]
    if spares and "" in names:
        names = [name or spare for name, spare in zip(names, grid.column(spares[0]), strict=True)]
    columns = np.array(list(samples), dtype=np.intp)
    is_text_row = grid.word_rows(columns)
    headed_as_genes = identifier is not None and vocabulary.names_genes(header[identifier]) and not is_text_row.any()
    is_field, doubts = _find_fields(names, grid.values[:, as_slice(columns)].T, is_text_row, options, headed_as_genes)
    study = _from_rows(grid, names, is_field, samples, others)
    study.notes += notes + _field_notes(study, options.label) + doubts
    return study


def declared_rows(grid: Grid, about_genes: Bools, field_rows: int = 0) -> Study:
    """Genes in rows, where the format says which columns describe them and how many rows of annotations lead."""
    samples = {index: name for index, name in enumerate(grid.header) if index and not about_genes[index]}
    others = [index for index in np.flatnonzero(about_genes).tolist() if index]
    study = _from_rows(grid, grid.column(0), np.arange(len(grid.values)) < field_rows, samples, others)
    study.notes += _field_notes(study)
    return study


def _from_rows(grid: Grid, names: list[str], is_field: Bools, samples: dict[int, str], others: list[int]) -> Study:
    """`names` has one for each row. `others` are the columns that say more about the genes."""
    columns, genes = np.array(list(samples), dtype=np.intp), np.flatnonzero(~is_field)
    gene_names = [names[index] for index in genes.tolist()]
    fields = [(names[index], grid.texts(index, columns)) for index in np.flatnonzero(is_field).tolist()]
    symbols = gene_symbols(grid, others, genes, gene_names)
    telling = others[:3] + [index for index in others[3:] if is_flag_heading(grid.header[index])]
    marks = (marked_as_controls(grid.header[index], grid.column(index)) for index in telling)
    controls = {names[row] for marked in marks for row in np.flatnonzero(marked)}
    study = _study(grid, genes, columns, gene_names, transpose=True)
    study.samples, study.symbols, study.controls = list(samples.values()), symbols, controls
    for name, cells in fields:
        study.add_field(name, cells)
    return study


def _study(grid: Grid, rows: Indices, columns: Indices, genes: list[str], transpose: bool = False) -> Study:
    """With the expression values, checked. This is the last use of the grid."""
    if not len(rows) or not len(columns):
        raise MetafsError(f"no expression values were found; the columns are {listing(grid.header)}.")
    grid.check_numbers(rows, columns, transpose)
    in_cycles = _fill_undetected(grid, rows, columns)
    notes = [f"Read Undetermined as not detected, and stored it as cycle {LAST_CYCLE:g}."] if in_cycles else []
    return Study(grid.surrender(rows, columns, transpose), genes, in_cycles=in_cycles, notes=notes)


def _fill_undetected(grid: Grid, rows: Indices, columns: Indices) -> bool:
    """Among PCR cycles, Undetermined becomes the last cycle. Among other values, such as differences, it is missing."""
    at_rows, at_columns = grid.undetected()
    inside = np.isin(at_rows, rows) & np.isin(at_columns, columns)
    if not inside.any():
        return False
    values = grid.values[np.ix_(rows, columns)]
    known = values[~np.isnan(values)]
    if len(known) and not (known.min() >= 0 and known.max() <= 50 and np.median(known) > 15):
        return False
    grid.values[at_rows[inside], at_columns[inside]] = LAST_CYCLE
    return True


def _drop_summary_rows(grid: Grid, options: Options) -> list[str]:
    """Such as units below the header, or totals at the foot. Returns what they were called."""
    wanted = {*options.expected_genes, *options.named_columns, *(options.include or ())}

    def name_of(row: int) -> str:
        return grid.texts(row, slice(1))[0]

    def is_summary(row: int) -> bool:
        name = name_of(row)
        if not is_absent_number(name) or not np.isnan(grid.values[row]).all():
            return vocabulary.is_summary(name) and name not in wanted
        words = {cell for cell in grid.texts(row, slice(None)) if not is_absent_number(cell)}
        return row == 0 and name != "NA" and len(words) < 2  # two or more may be classes

    rows = range(len(grid.values))
    top = list(takewhile(is_summary, rows[:-1]))
    foot = list(takewhile(is_summary, rows[: len(top) : -1]))
    names = [name_of(row) or f"{grid.row_word} {grid.row_numbers[row]}" for row in top + foot[::-1]]
    grid.keep_rows(slice(len(top), len(rows) - len(foot)))
    return names


def _one_quantity(grid: Grid, samples: dict[int, str], options: Options) -> quantities.Quantity | None:
    if len(grid.values) > 1 and all(grid.codes[0, column] > 0 for column in samples):
        second = dict(zip(samples, grid.texts(0, np.array(list(samples), dtype=np.intp)), strict=True))
        if found := quantities.from_second_header(samples, second):
            grid.keep_rows(slice(1, None))
            return quantities.choose(found, options.layer)
    found = quantities.from_headings(samples)
    return quantities.choose(found, options.layer) if found else None


def _find_fields(
    names: list[str], values: Floats, is_field: Bools, options: Options, headed_as_genes: bool = False
) -> tuple[Bools, list[str]]:
    """`is_field` starts as the variables that are text; `values` is (samples, variables)."""
    is_gene = {index for index, name in enumerate(names) if name in options.expected_genes}
    is_gene.update(_places(options.include or [], names))
    is_field[list(is_gene)] = False
    for index in np.flatnonzero(is_field[1:-1] & ~is_field[:-2] & ~is_field[2:]) + 1:
        # A gene with more words than numbers, such as <LOD, is to be refused and not quietly lost.
        has_fractions = np.any(np.nan_to_num(values[:, index], posinf=0, neginf=0) % 1)
        is_field[index] = not has_fractions or vocabulary.is_field(names[index])
    is_field[_places([*options.named_columns, *(options.exclude or [])], names)] = True
    is_field, doubtful = find_clinical(names, values, is_field, is_gene, headed_as_genes)
    if not doubtful:
        return is_field, []
    return is_field, [
        f"Taken for genes, though named or placed unlike the rest (exclude= if not): {listing(doubtful)}."
    ]


def _places(wanted: list[str], names: list[str]) -> list[int]:
    """Where the user's names stand: as spelled, or failing that in any letter case."""
    exact = set(wanted).intersection(names)
    loose = {folded(name) for name in wanted if name not in exact}
    return [index for index, name in enumerate(names) if name in exact or (loose and folded(name) in loose)]


def _field_notes(study: Study, label: str | None = None) -> list[str]:
    names = [name for name in study.fields if name != label and not vocabulary.is_label(name)]
    return [f"Annotations, not genes (include= to overrule): {listing(names, 30)}."] if names else []
