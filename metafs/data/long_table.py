"""Tables with one measurement on each row, as Olink, PCR instruments and tidy R code write them."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metafs.data import vocabulary
from metafs.data.grid import Grid, Indices
from metafs.data.labels import class_names
from metafs.data.limits import check_shape
from metafs.data.names import find, folded
from metafs.data.options import Options
from metafs.data.quantities import is_quantity
from metafs.data.scale import LAST_CYCLE
from metafs.data.study import Study
from metafs.errors import MetafsError

_WIDEST = 80
_GENE = re.compile(r"(?:assay|target|detector|analyte|marker|variable|olink)[-_. ]?(?:name|id)?", re.IGNORECASE)
_CYCLES = re.compile(r"c[tqp\N{CYRILLIC SMALL LETTER TE}]|crt|c\(t\)", re.IGNORECASE)
_VALUE = re.compile(r"npx|value|expr(?:ession)?|level|log2?[-_. ]?\w*", re.IGNORECASE)


class LongColumns(NamedTuple):
    sample: int
    gene: int
    value: int


def find_long_columns(grid: Grid, options: Options) -> LongColumns | None:
    """None unless the headings name a sample, a gene and a value, and each sample comes with most of the genes."""
    if options.genes_in or len(grid.header) > _WIDEST:
        return None

    def headed(fits: Callable[[str], object]) -> list[int]:
        return [column for column, name in enumerate(grid.header) if fits(name)]

    def variety(column: int) -> int:
        return len(set(grid.column(column)))

    samples = headed(vocabulary.names_samples)
    genes = headed(lambda name: name != options.label and (vocabulary.names_genes(name) or _GENE.fullmatch(name)))
    values = headed(_CYCLES.fullmatch) + headed(_VALUE.fullmatch) + headed(is_quantity)
    if not (samples and genes and values):
        return None
    sample = max(samples, key=lambda column: (not vocabulary.is_patient(grid.header[column]), variety(column)))
    # Of equally fine columns, the one that people read: Olink's Assay, not its OlinkID.
    gene = max(genes, key=lambda column: (variety(column), not grid.header[column].lower().endswith("id")))
    pairs = len(set(zip(grid.column(sample), grid.column(gene), strict=True)))
    if 2 * variety(sample) > pairs or 4 * pairs < variety(sample) * variety(gene):
        return None
    if options.layer is not None:
        values = [grid.header.index(find(options.layer, grid.header, "layer"))]
    return LongColumns(sample, gene, values[0])


def read_long(grid: Grid, columns: LongColumns, options: Options) -> Study:
    sample_heading, gene_heading, value_heading = (grid.header[column] for column in columns)
    sample_cells, gene_cells = np.array(grid.column(columns.sample)), np.array(grid.column(columns.gene))
    rows = np.flatnonzero((sample_cells != "") & (gene_cells != ""))  # not a plate's empty wells
    grid.check_numbers(rows, np.array([columns.value]))
    sample_of, samples = _numbered(sample_cells[rows])
    gene_of, genes = _numbered(gene_cells[rows])
    check_shape(len(samples), len(genes))
    study = Study(np.full((len(samples), len(genes)), np.nan), genes, samples)
    study.notes.append(f"Each row gives the '{value_heading}' of one '{gene_heading}' in one '{sample_heading}'.")
    for column, heading in enumerate(grid.header):
        if column != columns.gene and (heading.lower() == "assay" or vocabulary.is_symbol(heading)):
            study.symbols = grid.texts(rows[np.unique(gene_of, return_index=True)[1]], column)
    study.in_cycles = bool(_CYCLES.fullmatch(value_heading))
    wells = pd.Series(grid.values[rows, columns.value], index=sample_of * len(genes) + gene_of)
    if wells.index.has_duplicates:
        if not study.in_cycles:
            row = rows[wells.index.duplicated().argmax()]
            raise MetafsError(
                f"{grid.place(row, columns.gene)}: '{sample_cells[row]}' has a second value for '{gene_cells[row]}'. "
                f"Keep one row for each pair, or give repeated samples their own names in '{sample_heading}'."
            )
        study.notes.append("Averaged the replicate wells in which a gene was detected.")
    if study.in_cycles:
        undetected_rows, undetected_columns = grid.undetected()
        undetected = np.isin(rows, undetected_rows[undetected_columns == columns.value])
        study.X.flat[wells.index[undetected]] = LAST_CYCLE
    means = wells.groupby(level=0).mean().dropna()
    study.X.flat[means.index] = means.to_numpy()
    _add_fields(study, grid, rows, sample_of, columns, options)
    return study


def _numbered(cells: NDArray[np.str_]) -> tuple[Indices, list[str]]:
    """Each cell's number among the distinct names, and those names as they are first spelled."""
    numbers, spellings = pd.factorize(cells)
    same_name = pd.factorize(np.array([folded(spelling) for spelling in spellings]))[0]
    return same_name[numbers], spellings[np.unique(same_name, return_index=True)[1]].tolist()


def _add_fields(
    study: Study, grid: Grid, rows: Indices, sample_of: Indices, columns: LongColumns, options: Options
) -> None:
    """The columns that have one value for each sample."""
    first_rows = np.unique(sample_of, return_index=True)[1]
    named = set(map(folded, options.named_columns))
    for column, heading in enumerate(grid.header):
        if column in (columns.gene, columns.value) or (column == columns.sample and folded(heading) not in named):
            continue
        cells = np.array(class_names(grid.texts(rows, column)))
        differing = np.flatnonzero(cells != cells[first_rows][sample_of])
        if not len(differing):
            study.add_field(heading, cells[first_rows].tolist())
        elif folded(heading) in named:
            sample = (study.samples or [])[sample_of[differing[0]]]
            raise MetafsError(f"{grid.place(rows[differing[0]], column)} differs from the first row of '{sample}'.")
