"""Excel and OpenDocument workbooks."""

import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from metafs.data import limits
from metafs.data.cells import to_text
from metafs.data.messages import listing, reading
from metafs.data.names import find
from metafs.data.options import Options
from metafs.data.readers.delimited import Table
from metafs.data.readers.tables import study_of
from metafs.data.study import Study
from metafs.errors import MetafsError


def read_workbook(path: Path, options: Options) -> Study:
    sheets = open_sheets(path)
    if options.sheet is not None:
        by_number = {str(number): name for number, name in enumerate(sheets, 1)}
        name = options.sheet if options.sheet in sheets else by_number.get(options.sheet, options.sheet)
        name = find(name, sheets, "sheet")
    else:
        sizes = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
        large = [name for name, size in sizes.items() if 2 * size > max(sizes.values())]
        if len(large) > 1:
            raise MetafsError(f"several sheets could hold the matrix: {listing(large)}. Choose one with sheet=.")
        name = large[0]
    study = study_of(table_of(sheets[name]), sheets[name].height, options, "row")
    if len(sheets) > 1:
        study.notes.insert(0, f"Read the sheet '{name}' (sheet= for another of {listing(sheets)}).")
    return study


def open_sheets(path: Path) -> dict[str, Any]:
    """The visible worksheets that hold anything."""
    with reading("a workbook"):
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = {
                sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    if not sheets:
        raise MetafsError("the workbook is empty.")
    return sheets


def table_of(sheet: Any) -> Table:
    rows = enumerate(sheet.to_python(preserve_errors=True), sheet.start[0] + 1)
    return Table(((number, "\t".join(map(_cell, row))) for number, row in rows), "\t")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return '"' + " ".join(value.split()).replace('"', '""') + '"' if value else ""
    return value.value if isinstance(value, CellError) else to_text(value)


def _check_size(path: Path) -> None:
    limits.check_limit(path.stat().st_size, limits.MAX_WORKBOOK_BYTES, "bytes in a workbook")
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_limit(unpacked, limits.MAX_WORKBOOK_BYTES, "unpacked bytes in a workbook")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:  # one stray cell far away makes the reader lay out all that lies between
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                limits.check_limit(int(corner[2]) * columns, limits.MAX_WORKBOOK_CELLS, "cells in a sheet's used range")
