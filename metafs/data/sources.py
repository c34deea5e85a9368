"""Sends a name, a path or an object to its reader. Readers are imported on use, as some are slow to import."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafs.data.catalogue import CATALOGUE, Entry
from metafs.data.fetch import ACCESSION, fetch, fetch_accession, has_checksum
from metafs.data.messages import about
from metafs.data.options import Options
from metafs.data.planted import PLANTED, Marker, is_planted, simulate
from metafs.data.platform import probe_symbols
from metafs.data.readers.text import COMPRESSED, first_line, open_lines, suffix_of
from metafs.data.sheet import Sheet
from metafs.data.study import Study, distinct
from metafs.errors import MetafsError, unknown

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_BINARY_READERS = {
    **dict.fromkeys(_WORKBOOKS, "workbook.read_workbook"),
    **dict.fromkeys(_PARQUET, "tables.read_parquet"),
    ".mat": "matlab.read_mat",
    ".h5ad": "h5ad.read_h5ad",
}
_TEXT_READERS = {".arff": "declared.read_arff", ".tab": "declared.read_orange", ".gct": "gct.read_gct"}
_SERIES_START = ("!Series_", "!Sample_")
_UNREAD = {
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z"), "unpack it and name the matrix inside."),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "R's own files are not read; export the matrix with write.csv."),
    **dict.fromkeys((".pkl", ".pickle"), "a pickle can run code and is never read; save the table as Parquet."),
    ".cls": "a CLS file holds only classes; give it as samples=, and the matrix as dataset=.",
}


@dataclass(frozen=True)
class Source:
    name: str  # for results
    title: str  # for messages
    content: Any  # a path, a DataFrame or an AnnData
    entry: Entry | None = None
    markers: tuple[Marker, ...] = ()

    def read(self, options: Options) -> Study:
        if self.entry and not self.entry.url:
            with np.load(self.content) as stored:
                fields = {"class": stored["y"].tolist()}
                return Study(stored["X"], stored["genes"].tolist(), fields=fields)
        module, function = self._reader().split(".")
        return getattr(import_module(f"metafs.data.readers.{module}"), function)(self.content, options)

    def _reader(self) -> str:
        if not isinstance(self.content, Path):
            return "tables.read_frame" if isinstance(self.content, pd.DataFrame) else "h5ad.read_anndata"
        suffix = suffix_of(self.content)
        if suffix in _UNREAD:
            raise MetafsError(_UNREAD[suffix])
        if suffix in _BINARY_READERS:
            if self.content.suffix.lower() in COMPRESSED:
                raise MetafsError("unpack it first; only text formats are read compressed.")
            return _BINARY_READERS[suffix]
        start = first_line(self.content)
        if start.startswith(_SERIES_START):
            return "geo.read_series"
        if start.startswith("^"):
            return "geo.read_soft"
        return "gct.read_gct" if start.startswith(("#1.2", "#1.3")) else _TEXT_READERS.get(suffix, "tables.read_text")

    @property
    def classes_beside(self) -> Path | None:
        """The CLS file that goes with a GCT file."""
        if isinstance(self.content, Path) and suffix_of(self.content) == ".gct":
            beside = self.content.with_name(f"{self.name}.cls")
            return beside if beside.is_file() else None
        return None


def resolve(source: Any) -> Source:
    if isinstance(source, pd.DataFrame) or hasattr(source, "obs_names"):
        return Source(type(source).__name__, type(source).__name__, source)
    if isinstance(source, str):
        name = source if source in CATALOGUE or os.path.isfile(source) else source.lower()
        if entry := CATALOGUE.get(name):
            shipped = Path(__file__).parent / name / f"{name}.npz"
            return Source(name, name, fetch(entry.url, entry.checksum) if entry.url else shipped, entry)
        if is_planted(name) and not os.path.isfile(source):
            table, markers = simulate(name)
            return Source(name, name, table, markers=markers)
        if ACCESSION.fullmatch(source) and not os.path.isfile(source):
            return Source(source.upper(), source.upper(), fetch_accession(source))
        if source.replace("-", "_").isidentifier() and not os.path.exists(source):
            known = [*CATALOGUE, *PLANTED]
            raise MetafsError(f"{unknown('dataset', source, known)} There is no file of that name either.")
    path = _existing(source, "dataset")
    with about(path):
        named = suffix_of(path) in (".arff", ".mat") and path.stat().st_size < 2**24
        entry = next((e for e in CATALOGUE.values() if named and e.cohort and has_checksum(path, e.checksum)), None)
    return Source(Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem, str(path), path, entry)


def digest_of_files(*sources: Any) -> str | None:
    """One checksum over the bytes of the files among `sources`; None if any source is a table in memory."""
    given = [source for source in sources if source is not None]
    if not all(isinstance(source, str | Path) for source in given):
        return None
    digest = hashlib.sha256()
    for source in given:
        path = Path(os.path.expanduser(source))
        if not path.is_file():  # a platform's accession
            digest.update(str(source).upper().encode())
            continue
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def read_sheet(source: Any) -> Sheet:
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "class")
    path = None if isinstance(source, pd.DataFrame) else _existing(source, "samples")
    with about(path or "samples"):
        if path and suffix_of(path) == ".cls":
            from metafs.data.readers.gct import read_cls

            return Sheet(path.name, {"class": read_cls(path)})
        if path and first_line(path).startswith(_SERIES_START):
            from metafs.data.readers.geo import series_fields

            return Sheet(path.name, series_fields(path))
        with _text_table(path or source) as (header, rows):
            columns = [(name, list(cells)) for name, *cells in zip(header, *rows, strict=True) if name or any(cells)]
        if not columns or not columns[0][1]:
            raise MetafsError("the sheet lists no samples.")
    names = distinct([name or "id" for name, _ in columns])
    return Sheet(path.name if path else "the sheet", dict(zip(names, (cells for _, cells in columns), strict=True)))


def read_platform(source: Any, probes: list[str]) -> list[str]:
    if isinstance(source, str) and ACCESSION.fullmatch(source) and not os.path.isfile(source):
        source = fetch_accession(source)
    path = None if isinstance(source, pd.DataFrame) else _existing(source, "platform")
    with about(path or "platform"), _text_table(path or source, from_geo=True) as (header, rows):
        return probe_symbols(header, rows, probes)


@contextmanager
def _text_table(source: Any, from_geo: bool = False) -> Iterator[tuple[list[str], Iterator[list[str]]]]:
    """The header and rows of a small table in any plain format."""
    from metafs.data.readers import geo, tables
    from metafs.data.readers.delimited import Table

    if isinstance(source, pd.DataFrame) or suffix_of(source) in _PARQUET:
        frame = source if isinstance(source, pd.DataFrame) else tables.parquet_frame(source)
        columns = tables.index_columns(frame)
        columns += [(tables.heading(name), tables.series_texts(column)) for name, column in frame.items()]
        yield [name for name, _ in columns], map(list, zip(*(cells for _, cells in columns), strict=True))
    elif suffix_of(source) in _WORKBOOKS:
        from metafs.data.readers.workbook import open_sheets, table_of

        table = table_of(_sample_worksheet(open_sheets(source)))
        yield [name.strip() for name in table.header], table.text_rows()
    else:
        with open_lines(source, errors="replace" if from_geo else "strict") as (lines, _):
            if from_geo and first_line(source).startswith("^"):
                next((line for _, line in lines if line.startswith("!platform_table_begin")), None)
                table = Table(geo.until_table_end(lines), "\t", quote="\0")
            else:
                table = Table(lines)
            yield [name.strip() for name in table.header], table.text_rows(pad=from_geo)


def _sample_worksheet(sheets: dict[str, Any]) -> Any:
    """The one named for samples, or else the largest that is not the matrix itself."""
    words = ("sample", "clinic", "pheno", "meta", "label", "class", "patient")
    by_size = sorted(sheets.values(), key=lambda sheet: sheet.height * sheet.width, reverse=True)
    named = [sheet for sheet in reversed(by_size) if any(word in sheet.name.lower() for word in words)]
    return next(chain(named, (sheet for sheet in by_size if max(sheet.height, sheet.width) < 2000), by_size))


def _existing(source: Any, key: str) -> Path:
    if not isinstance(source, str | int | os.PathLike):
        raise MetafsError(f"{key} must be a path or a DataFrame, not {type(source).__name__}.")
    path = Path(os.path.expanduser(str(source) if isinstance(source, int) else source))
    with about(path):
        if path.is_dir():
            raise MetafsError(f"this is a folder, and {key}= takes a file.")
        if not path.is_file():
            nearest = get_close_matches(path.name, os.listdir(path.parent), n=1) if path.parent.is_dir() else []
            raise MetafsError("no such file." + (f" Did you mean '{nearest[0]}'?" if nearest else ""))
    return path
