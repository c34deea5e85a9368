"""The formula of a run, as its folder has it."""

import csv
from pathlib import Path

from metafs.report.blocks import Block, Section, Table, Text
from metafs.search.formula_table import FORMULA

_NAMING_COLUMNS = 3  # the kind of term, its name and its symbol


def formula_sections(folder: Path) -> list[Section]:
    """None for a run whose model is refitted instead."""
    path = folder / FORMULA
    if not path.exists():
        return []
    try:
        with path.open(encoding="utf-8", newline="") as file:
            header, *lines = csv.reader(file)
        table = _terms(header[:-1], [line[:-1] for line in lines if line[0] != "step"])
        steps: list[Block] = [Text(f"{line[1]}. {line[-1]}") for line in lines if line[0] == "step"]
    except (OSError, ValueError, IndexError, csv.Error):
        return [Section("The formula", [Text(f"{FORMULA} is no longer as the run wrote it.", "caution")])]
    return [Section("The formula", [table, *steps])]


def _terms(header: list[str], lines: list[list[str]]) -> Table:
    rows: list = []
    for line in lines:
        term, name, symbol = line[:_NAMING_COLUMNS]
        label = f"{symbol} ({name})" if symbol and symbol != name else name or term
        rows.append([label, *(float(cell) if cell else None for cell in line[_NAMING_COLUMNS:])])
    numbers = header[_NAMING_COLUMNS:]
    caption = f"Rounded here. The CSV, like the run's {FORMULA}, has every digit."
    return Table("formula", "Terms", ["term", *numbers], rows, caption, dict.fromkeys(numbers, ".4g"))
