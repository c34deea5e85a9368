"""Plain tables: separated text, Parquet and DataFrames."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from metafs.data import limits
from metafs.data.cells import to_text
from metafs.data.grid import Cells, Grid
from metafs.data.layout import any_layout
from metafs.data.messages import reading
from metafs.data.options import Options
from metafs.data.readers.delimited import Table
from metafs.data.readers.text import open_lines
from metafs.data.study import Study
from metafs.errors import MetafsError

if TYPE_CHECKING:
    import pandas as pd


def read_text(path: Path, options: Options) -> Study:
    with open_lines(path) as (lines, count):
        return study_of(Table(lines), count, options)


def study_of(table: Table, most_rows: int, options: Options, row_word: str = "line") -> Study:
    study = any_layout(table.grid(most_rows, options.decimal, row_word), options)
    study.notes[:0] = table.notes
    return study


def read_parquet(path: Path, options: Options) -> Study:
    return read_frame(parquet_frame(path), options)


def parquet_frame(path: Path) -> "pd.DataFrame":
    from pyarrow.parquet import ParquetFile

    with reading("a Parquet file"), ParquetFile(path) as file:
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return file.read().to_pandas()


def read_frame(frame: "pd.DataFrame", options: Options) -> Study:
    if frame.empty:
        raise MetafsError("the table is empty.")
    indexes = index_columns(frame)
    header = [*(name for name, _ in indexes), *map(heading, frame.columns)]
    grid = Grid(header, len(frame), options.decimal, "row")
    dtypes = list(frame.dtypes)
    numeric = np.array([dtype.kind in "iuf" for dtype in dtypes])
    offset = len(indexes)
    if numeric.any():
        numbers = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
        grid.values[:, offset + np.flatnonzero(numeric)] = numbers
    texts = {index: cells for index, (_, cells) in enumerate(indexes)}
    texts |= {offset + index: series_texts(frame.iloc[:, index]) for index in np.flatnonzero(~numeric).tolist()}
    if texts:
        cells = Cells.of(chain.from_iterable(zip(*texts.values(), strict=True)))
        grid.fill(slice(None), list(texts), cells)
    categories = [offset + index for index, dtype in enumerate(dtypes) if dtype.name == "category"]
    return any_layout(grid, options, [*range(offset), *categories])


def index_columns(frame: "pd.DataFrame") -> list[tuple[str, list[str]]]:
    """The levels of a frame's index, unless it only counts rows."""
    index = frame.index
    if index.names == [None] and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index))):
        return []
    return [(to_text(name), series_texts(index.get_level_values(level))) for level, name in enumerate(index.names)]


def heading(name: Any) -> str:
    return " ".join(map(to_text, name)).strip() if isinstance(name, tuple) else to_text(name)


def series_texts(series: Any) -> list[str]:
    return ["" if gone else to_text(cell) for cell, gone in zip(series.tolist(), series.isna().tolist(), strict=True)]
