"""Decides whether a table has its genes in rows or in columns."""

import numpy as np

from metafs.api import Bools
from metafs.data import quantities, vocabulary
from metafs.data.controls import holds_code_classes
from metafs.data.grid import Grid, Indices
from metafs.data.names import folded
from metafs.data.options import Options
from metafs.data.sheet_match import share_listed

_MORE_THAN_ANY_COHORT = 5000


def has_genes_in_rows(grid: Grid, is_text: Bools, options: Options) -> bool:
    """Takes the first piece of evidence that tells, from the most certain to the least."""
    if options.genes_in:
        return options.genes_in == "rows"
    header, first = grid.header, grid.column(0)
    text_columns = np.flatnonzero(is_text).tolist()
    sides = [first, *(grid.column(index) for index in text_columns[:3] if index)]

    if options.expected_genes:
        across, down = options.count_expected(header), max(map(options.count_expected, sides))
        if across != down:
            return down > across
    if options.expected_samples:
        across_share, *down_shares = (share_listed(names, options.expected_samples) for names in [header[1:], *sides])
        if abs(across_share - max(down_shares)) > 0.3:
            return across_share > max(down_shares)
    if options.label is not None:
        in_header, in_side = (folded(options.label) in map(folded, names) for names in (header, first))
        if in_header != in_side:
            return in_side
    gene_heading = vocabulary.names_genes(header[0])
    if any(map(vocabulary.is_label, header[1:20] + header[1:][-20:])) and not (gene_heading and is_text[0]):
        return False
    if any(vocabulary.is_label(name) and name != "Y" for name in first[:20] + first[-20:]):
        return True
    if gene_heading and (is_text[0] or not np.any(grid.values[:, 0] % 1 > 0)):
        return True
    numeric = {index: name for index, name in enumerate(header[:_MORE_THAN_ANY_COHORT]) if not is_text[index]}
    if any(map(holds_code_classes, sides)) or quantities.from_headings(numeric):
        return True
    if likeness := round(vocabulary.gene_likeness(first) - vocabulary.gene_likeness(header)):
        return likeness > 0
    if len(first) > max(len(header), _MORE_THAN_ANY_COHORT):
        return True
    sample_text = [index for index in text_columns if index and not vocabulary.describes_genes(header[index])]
    if not sample_text and _has_row_of_classes(grid, np.flatnonzero(~is_text)):
        return True
    if vocabulary.names_samples(header[0]):
        return False
    fields = [index for index, name in enumerate(header[:50]) if index and vocabulary.is_field(name)]
    described = [index for index in (*text_columns, *fields) if not vocabulary.describes_genes(header[index])]
    if any(2 * len(set(grid.column(index))) <= len(first) for index in described[:50] if len(fields) < 20):
        return False
    return len(first) > len(header) and len(set(first)) > len(first) / 2


def _has_row_of_classes(grid: Grid, columns: Indices) -> bool:
    rows = np.flatnonzero(grid.word_rows(columns))[:20].tolist()
    return any(2 <= len(set(grid.texts(row, columns))) <= len(columns) / 2 for row in rows)
