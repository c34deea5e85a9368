"""GEO's series matrix and DataSet (GDS) SOFT files.

Submitters' free text comes in any encoding and is no reason to refuse a matrix, so bad bytes are replaced.
"""

import csv
import re
from itertools import chain, islice
from pathlib import Path

import numpy as np

from metafs.data.grid import Grid
from metafs.data.layout import declared_rows
from metafs.data.names import folded
from metafs.data.options import Options
from metafs.data.readers.delimited import Table
from metafs.data.readers.text import Lines, open_lines
from metafs.data.study import Study
from metafs.errors import MetafsError

_PLAIN_FIELDS = ("geo_accession", "title", "source_name_ch1", "source_name_ch2", "description")


def read_series(path: Path, options: Options) -> Study:
    with open_lines(path, errors="replace") as (lines, count):
        fields, characteristics = _sample_fields(lines)
        grid = _table(lines, count, options)
    if grid is None:
        raise MetafsError(
            "this series matrix has no expression table, as is usual for RNA-seq. Download the counts from the "
            f'series\' supplementary files and run with dataset=COUNTS samples="{path}".'
        )
    study = declared_rows(grid, np.zeros(len(grid.header), dtype=bool))
    position = {accession: index for index, accession in enumerate(fields.pop("geo_accession", []))}
    if not position.keys() >= set(study.samples or ()):
        raise MetafsError("the table's columns are not the samples of the !Sample_geo_accession line.")
    study.fields = {name: [cells[position[sample]] for sample in study.samples or ()] for name, cells in fields.items()}
    study.label_fields = characteristics
    return study


def series_fields(path: Path) -> dict[str, list[str]]:
    """A series matrix as a sample sheet."""
    with open_lines(path, errors="replace") as (lines, _):
        return _sample_fields(lines)[0]


def read_soft(path: Path, options: Options) -> Study:
    subsets: list[dict[str, str]] = []
    with open_lines(path, errors="replace") as (lines, count):
        for _, line in lines:
            key, _, value = (part.strip() for part in line.partition("="))
            if key in ("^SERIES", "^SAMPLE", "^PLATFORM", "^Annotation"):
                raise MetafsError(
                    "this SOFT file is not a DataSet (GDS). For a series, use its series matrix or its accession; "
                    "a platform file goes in platform=."
                )
            if key == "!dataset_table_begin":
                break
            if key == "^SUBSET":
                subsets.append({})
            elif key.startswith("!subset_") and subsets:
                subsets[-1][key.removeprefix("!subset_")] = value
        grid = _table(lines, count, options)
    if grid is None:
        raise MetafsError("there is no expression table; the file may be cut off.")
    study = declared_rows(grid, np.array([not name.startswith("GSM") for name in grid.header]))
    for subset in subsets:
        members = set(re.split(r"[,\s]+", subset.get("sample_id", "")))
        cells = study.fields.setdefault(subset.get("type", "subset"), [""] * len(study.X))
        for index, sample in enumerate(study.samples or ()):
            if sample in members:
                cells[index] = subset.get("description", "")
    return study


def _table(lines: Lines, count: int, options: Options) -> Grid | None:
    rows = (item for item in until_table_end(lines) if item[1].strip())
    head = list(islice(rows, 2))
    if len(head) < 2:
        return None
    header = [name.strip('" ') for name in head[0][1].rstrip().split("\t")]
    return Table(chain(head[1:], rows), "\t", header).grid(count, options.decimal)


def until_table_end(lines: Lines) -> Lines:
    number = 0
    for number, line in lines:
        if line.startswith("!") and "_table_end" in line:
            return
        yield number, line
    if number:
        raise MetafsError(f"the file is cut off: the table stops at line {number} without its end marker.")


def _sample_fields(lines: Lines) -> tuple[dict[str, list[str]], list[str]]:
    """What the lines above the table say of each sample, and which of those fields are characteristics."""
    texts: list[str] = []
    for _, line in lines:
        if line.startswith("!series_matrix_table_begin"):
            break
        if texts and texts[-1].count('"') % 2 and not line.startswith("!"):
            texts[-1] += f" {line}"  # a line break inside a cell
        else:
            texts.append(line)
    rows = []
    for text in texts:
        if text.startswith("!Sample_"):
            key, *cells = next(csv.reader([text], delimiter="\t"))
            rows.append((key.removeprefix("!Sample_"), [cell.strip() for cell in cells]))
    count = next((sum(map(bool, cells)) for key, cells in rows if key == "geo_accession"), 0)
    if not count:
        raise MetafsError("there is no !Sample_geo_accession line; the file is cut off or is not a series matrix.")
    plain: dict[str, list[str]] = {}
    found: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    for row, (key, cells) in enumerate(rows):
        cells = (cells + [""] * count)[:count]
        if key in _PLAIN_FIELDS:
            plain.setdefault(key, cells)
        elif key.startswith("characteristics"):
            # Each cell carries its own key: a sample that lacks one characteristic has the rest shifted up a line.
            unkeyed = f"{key}.{sum(other == key for other, _ in rows[:row])}".removesuffix(".0")
            for index, cell in enumerate(cells):
                for name, value in _pairs(cell, unkeyed):
                    name += " (ch2)" if key.endswith("ch2") and name != unkeyed else ""
                    column = found.setdefault(spelling.setdefault(folded(name), name), [""] * count)
                    column[index] = f"{column[index]}; {value}" if column[index] not in ("", value) else value
    return plain | found | {"geo_accession": plain["geo_accession"]}, list(found)


def _pairs(cell: str, unkeyed: str) -> list[tuple[str, str]]:
    """Older series put several characteristics in one cell."""
    splits = (cell.strip(";, ").split(mark) for mark in ";,")
    parts = next((parts for parts in splits if len(parts) > 1 and all(":" in part for part in parts)), [cell])
    pairs = (part.split(":", 1) if ":" in part else (unkeyed, part) for part in parts if part)
    return [(name.strip(), value.strip()) for name, value in pairs]
