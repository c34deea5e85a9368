"""Plain tables: separated text, Parquet and DataFrames."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from metafs.data import limits
from metafs.data.cells import to_text
from metafs.data.grid import Cells, Grid, as_slice
from metafs.data.layout import any_layout
from metafs.data.messages import reading
from metafs.data.options import Options
from metafs.data.readers.delimited import Table
from metafs.data.readers.text import open_lines
from metafs.data.study import Study
from metafs.errors import MetafsError

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_VALUES = 5_000_000


def read_text(path: Path, options: Options) -> Study:
    with open_lines(path) as (lines, count):
        return study_of(Table(lines), count, options)


def study_of(table: Table, most_rows: int, options: Options, row_word: str = "line") -> Study:
    study = any_layout(table.grid(most_rows, options.decimal, row_word), options)
    study.notes[:0] = table.notes
    return study


def read_parquet(path: Path, options: Options) -> Study:
    with _parquet_file(path) as file:
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        names = [name for name in file.schema_arrow.names if name not in index]
        parts = _column_blocks(file.metadata.num_rows, len(names))
        frames = (
            file.read(names[part] if len(parts) > 1 else None, use_pandas_metadata=True).to_pandas() for part in parts
        )
        grid, declared = _grid_of(frames, len(names), options)
    pa.default_memory_pool().release_unused()
    return any_layout(grid, options, declared)


def parquet_frame(path: Path) -> "pd.DataFrame":
    with _parquet_file(path) as file:
        return file.read().to_pandas()


@contextmanager
def _parquet_file(path: Path) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    with reading("a Parquet file"), ParquetFile(path) as file:
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        yield file


def read_frame(frame: "pd.DataFrame", options: Options) -> Study:
    frames = (frame.iloc[:, part] for part in _column_blocks(*frame.shape))
    grid, declared = _grid_of(frames, frame.shape[1], options)
    return any_layout(grid, options, declared)


def _column_blocks(rows: int, columns: int) -> list[slice]:
    """A large table is converted a few columns at a time, as each conversion makes copies."""
    if not rows or not columns:
        raise MetafsError("the table is empty.")
    step = _BLOCK_VALUES // rows + 1
    return [slice(start, start + step) for start in range(0, columns, step)]


def _grid_of(frames: Iterator["pd.DataFrame"], width: int, options: Options) -> tuple[Grid, list[int]]:
    """Frames with the same index, side by side; and which columns are the index's or are categorical."""
    first = next(frames)
    indexes = index_columns(first)
    grid = Grid([""] * (len(indexes) + width), len(first), options.decimal, "row")
    grid.header = [name for name, _ in indexes]
    declared = list(range(len(indexes)))
    texts = {column: cells for column, (_, cells) in enumerate(indexes)}
    for frame in chain([first], frames):
        start = len(grid.header)
        grid.header += map(heading, frame.columns)
        dtypes = list(frame.dtypes)
        declared += [start + column for column, dtype in enumerate(dtypes) if dtype.name == "category"]
        numeric = np.array([dtype.kind in "iuf" for dtype in dtypes])
        if numeric.any():
            numbers = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
            grid.values[:, as_slice(start + np.flatnonzero(numeric))] = numbers
        texts |= {start + column: series_texts(frame.iloc[:, column]) for column in np.flatnonzero(~numeric).tolist()}
        if texts:
            by_row = chain.from_iterable(zip(*texts.values(), strict=True))
            grid.fill(slice(None), list(texts), Cells.of(by_row))
            texts = {}
    return grid, declared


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
