"""Joins a sample sheet to a matrix."""

from collections import defaultdict
from dataclasses import dataclass

from metafs.data import vocabulary
from metafs.data.cells import is_absent
from metafs.data.messages import listing
from metafs.data.names import folded
from metafs.data.sheet_match import Columns, best_match, is_sample_heading
from metafs.data.study import Study, numbered
from metafs.errors import MetafsError
from metafs.wording import count


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Columns

    @property
    def identifiers(self) -> set[str]:
        """Everything in it that might identify a sample."""
        varied = (cells for cells in self.columns.values() if 2 * len(set(cells)) > len(cells))
        return {cell for cells in varied for cell in cells} - {""}


def join(study: Study, sheet: Sheet) -> list[bool]:
    """Adds the sheet's columns to the study's fields. Returns which samples the sheet lists."""
    columns = sheet.columns
    has_no_header = len(columns) > 1 and (set(columns) & set(study.samples or ())) - set(study.fields)
    if has_no_header:
        names = numbered("column", len(columns))
        columns = {name: [top, *cells] for name, (top, cells) in zip(names, columns.items(), strict=True)}
    match = best_match(study, columns)
    if match is None:
        rows = _rows_by_position(study, sheet.name, columns)
    else:
        rows_of = defaultdict(list)
        for row, key in enumerate(match.row_keys):
            rows_of[key].append(row)
        rows = [rows_of[key] if key else [] for key in match.sample_keys]
        unused = len(set(match.row_keys) - set(match.found))
        extra = f"; it lists {unused:,} more that the matrix lacks" if unused else ""
        study.notes.append(f"Joined {sheet.name} on its column '{match.column}'{match.remark}{extra}.")
    own_labels = list(filter(vocabulary.is_label, study.fields))
    for name, cells in columns.items():
        entries = [_entries(cells, own_rows) for own_rows in rows]
        _add_column(study, name, ["; ".join(texts) for texts in entries])
        disputed = next((index for index, texts in enumerate(entries) if len(texts) > 1), None)
        if match and disputed is not None:
            study.disputed[name] = (
                f"{sheet.name} lists '{columns[match.column][rows[disputed][0]]}' twice, with different entries in "
                f"'{name}' ({listing(entries[disputed], 3)}). Keep one row for each sample."
            )
    study.label_fields = list(dict.fromkeys([*columns, *own_labels]))
    return [bool(own_rows) for own_rows in rows]


def _entries(cells: list[str], rows: list[int]) -> list[str]:
    """What a sample's rows say in one column. The GDC gives a case a row for each of its treatments."""
    if len(rows) == 1:
        return [cells[rows[0]]]
    return list({folded(cells[row]): cells[row] for row in rows if not is_absent(cells[row])}.values())


def _add_column(study: Study, name: str, cells: list[str]) -> None:
    for clash in [field for field in study.fields if folded(field) == folded(name)]:
        own = study.fields.pop(clash)
        if list(map(folded, own)) != list(map(folded, cells)):
            renamed = study.add_field(f"{clash} (matrix)", own)
            study.notes.append(f"Both files have '{name}'; the matrix's is now '{renamed}'.")
    study.add_field(name, cells)


def _rows_by_position(study: Study, sheet: str, columns: Columns) -> list[list[int]]:
    """Only where one side has no identifiers."""
    first = next(iter(columns.values()))
    if study.samples and len(columns) > 1:
        raise MetafsError(
            f"no column of {sheet} has the matrix's sample identifiers ({listing(study.samples, 3)}); "
            f"its first column has {listing(first, 3)}."
        )
    if len(first) != len(study.X):
        raise MetafsError(
            f"there are {count(len(study.X), 'sample')}, but {sheet} lists {len(first):,}, "
            "and they share no identifiers to join on."
        )
    if shuffled := _shuffled_numbers(columns):
        raise MetafsError(
            f"the matrix does not name its samples, and '{shuffled}' in {sheet} numbers them out of order. "
            "Add identifiers to the matrix, or put the sheet in the matrix's order and remove that column."
        )
    study.notes.append(f"Joined {sheet} by position, as they share no identifiers.")
    return [[row] for row in range(len(first))]


def _shuffled_numbers(columns: Columns) -> str | None:
    """A column of sample numbers out of order, which may or may not count the matrix's rows."""
    for name, cells in columns.items():
        if is_sample_heading(name) and all(map(str.isdecimal, cells)):
            numbers = list(map(int, cells))
            if numbers != sorted(numbers) and len(set(numbers)) == len(numbers) >= max(numbers):
                return name
    return None
