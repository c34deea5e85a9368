"""GenePattern's GCT matrix (versions 1.2 and 1.3) and its CLS file of classes."""

import re
from pathlib import Path

import numpy as np

from metafs.data.layout import declared_rows
from metafs.data.options import Options
from metafs.data.readers.delimited import Table
from metafs.data.readers.text import open_lines
from metafs.data.study import Study
from metafs.errors import MetafsError


def read_gct(path: Path, options: Options) -> Study:
    with open_lines(path) as (lines, count):
        lines = (item for item in lines if item[1].strip())
        version, shape = (next(lines, (0, ""))[1] for _ in range(2))
        sizes = [int(size) for size in re.findall(r"\d+", shape)]
        if not version.lstrip('"').startswith("#1.") or len(sizes) not in (2, 4):
            raise MetafsError("a GCT file starts with a line '#1.2' or '#1.3', then the numbers of genes and samples.")
        grid = Table(lines).grid(count, options.decimal)
    genes, samples, gene_fields, sample_fields = sizes if len(sizes) == 4 else [*sizes, 1, 0]
    found = (len(grid.values) - sample_fields, len(grid.header) - 1 - gene_fields)
    if found != (genes, samples):
        raise MetafsError(
            f"line 2 promises {genes:,} genes and {samples:,} samples, but the table has {found[0]:,} and {found[1]:,}."
        )
    return declared_rows(grid, np.arange(len(grid.header)) <= gene_fields, sample_fields)


def read_cls(path: Path) -> list[str]:
    """The class of each sample, in the matrix's order."""
    with open_lines(path) as (lines, _):
        rows = [line.strip() for _, line in lines if line.strip()]
    if rows and rows[0].lower().startswith("#numeric"):
        raise MetafsError("it holds a continuous phenotype, and classes are needed.")
    sizes = re.findall(r"\d+", rows[0]) if rows else []
    if len(rows) < 2 or len(sizes) < 2:
        raise MetafsError("a CLS file has three lines: the counts, '# ' with the class names, and the labels.")
    names = rows.pop(1)[1:].split() if rows[1].startswith("#") else []
    labels = " ".join(rows[1:]).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != int(sizes[0]):
        raise MetafsError(f"line 1 promises {sizes[0]} labels, but there are {len(labels)}.")
    if not names or {label.casefold() for label in used} <= {name.casefold() for name in names}:
        return labels
    if len(used) > len(names):
        raise MetafsError(f"line 2 names {len(names)} classes, but the labels have {len(used)}.")
    # GSEA gives the names to the labels in order of first appearance. GenePattern takes a number as a name's place.
    by_appearance = dict(zip(used, names, strict=False))
    numberings = ({str(number): name for number, name in enumerate(names, start)} for start in (0, 1))
    by_number = next((numbering for numbering in numberings if set(used) <= set(numbering)), by_appearance)
    for label in used:
        if by_number[label] != by_appearance[label]:
            raise MetafsError(
                f"the label {label} is '{by_appearance[label]}' to GSEA, which names classes in order of appearance, "
                f"but '{by_number[label]}' to GenePattern, which goes by number. Which is meant? Replace the numbers "
                "on line 3 by the names of the classes."
            )
    return [by_appearance[label] for label in labels]
