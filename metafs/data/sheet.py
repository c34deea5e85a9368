"""Joins a sample sheet to a matrix."""

import re
from dataclasses import dataclass

from metafs.data import vocabulary
from metafs.data.messages import counted, listing
from metafs.data.options import folded
from metafs.data.study import Study, numbered
from metafs.errors import MetafsError

_FILE_ENDING = re.compile(r"(?:\.(?:cel|gz|bam|sam|txt|fastq|fq|counts|sorted|idat))+$")


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, list[str]]

    @property
    def keys(self) -> set[str]:
        """Everything in it that might identify a sample."""
        varied = (cells for cells in self.columns.values() if 2 * len(set(cells)) > len(cells))
        return {sample_key(cell) for cells in varied for cell in cells} - {""}


def sample_key(name: str) -> str:
    """Survives what tools do to names: R's X1.a for 1-a, and a folder and file ending around the name."""
    name = folded(name)
    if (stem := _FILE_ENDING.sub("", name)) != name:
        name = stem.rpartition("/")[2]
    return re.sub(r"^x(?=\d)", "", re.sub(r"[-_. ]", ".", re.sub(r"^(\d+)\.0$", r"\1", name)))


def join(study: Study, sheet: Sheet) -> list[bool]:
    """Adds the sheet's columns to the study's fields. Returns which samples the sheet lists."""
    columns = sheet.columns
    if study.samples and len(columns) > 1 and set(columns) & set(study.samples) - set(study.fields):
        columns = {
            name: [top, *cells]
            for name, (top, cells) in zip(numbered("column", len(columns)), columns.items(), strict=True)
        }
    key, rows = _match(study, columns)
    listed = len(next(iter(columns.values())))
    if key is not None:
        unused = listed - len(set(rows) - {None})
        extra = f"; it lists {unused:,} more that the matrix lacks" if unused else ""
        study.notes.append(f"Joined {sheet.name} on its column '{key}'{extra}.")
    elif study.samples and len(columns) > 1:
        raise MetafsError(
            f"no column of {sheet.name} has the matrix's sample identifiers ({listing(study.samples, 3)}); "
            f"its first column has {listing(next(iter(columns.values())), 3)}."
        )
    elif listed != len(study.X):
        raise MetafsError(
            f"there are {counted(len(study.X), 'sample')}, but {sheet.name} lists {listed:,}, "
            "and they share no identifiers to join on."
        )
    elif shuffled := _shuffled_numbers(columns):
        raise MetafsError(
            f"the matrix does not name its samples, and '{shuffled}' in {sheet.name} numbers them out of order. "
            "Add identifiers to the matrix, or put the sheet in the matrix's order and remove that column."
        )
    else:
        rows = list(range(listed))
        study.notes.append(f"Joined {sheet.name} by position, as they share no identifiers.")
    study.label_fields = list(filter(vocabulary.is_label, study.fields))
    for name, cells in columns.items():
        joined = ["" if row is None else cells[row] for row in rows]
        for clash in [field for field in study.fields if folded(field) == folded(name)]:
            own = study.fields.pop(clash)
            if list(map(folded, own)) != list(map(folded, joined)):
                study.notes.append(
                    f"Both files have '{name}'; the matrix's is now '{study.add_field(f'{clash} (matrix)', own)}'."
                )
        study.add_field(name, joined)
    study.label_fields = list(dict.fromkeys([*columns, *study.label_fields]))
    return [row is not None for row in rows]


def _match(study: Study, columns: dict[str, list[str]]) -> tuple[str | None, list[int | None]]:
    """The sheet's column that identifies the most samples, and each sample's row in it."""
    own = {name: cells for name, cells in study.fields.items() if _identifies(name, cells)}
    best: tuple[tuple[bool, int, bool, bool], str, list[str], list[str]] | None = None
    for spell in (str, sample_key):
        spelled = {name: list(map(spell, cells)) for name, cells in columns.items() if _identifies(name, cells)}
        for own_name, own_cells in [(None, study.samples or numbered("sample", len(study.X))), *own.items()]:
            wanted = list(map(spell, own_cells))
            if spell is sample_key and len(set(wanted)) < len(set(own_cells)):
                continue  # the loose spelling would confuse two samples
            for name, cells in spelled.items():
                headed = vocabulary.is_sample_id(name) or vocabulary.is_patient(name)
                by_chance = all(cell.isdigit() or not cell for cell in cells)
                if by_chance and (
                    folded(own_name) != folded(name) if own_name else not headed and name != next(iter(columns))
                ):
                    continue
                known = set(cells) - {""}
                found = sum(cell in known for cell in wanted)
                by_sample = own_name is None
                rank = (
                    by_sample and not by_chance and 2 * found > len(wanted),
                    found,
                    by_sample,
                    _is_sample_heading(name),
                )
                if found and (best is None or rank > best[0]):
                    best = (rank, name, wanted, cells)
    if best is None:
        return None, []
    _, name, wanted, cells = best
    row_of: dict[str, int] = {}
    needed = set(wanted) - {""}
    for row, cell in enumerate(cells):
        first = row_of.setdefault(cell, row) if cell in needed else row
        if first != row and any(folded(other[first]) != folded(other[row]) for other in columns.values()):
            raise MetafsError(f"the sample sheet lists '{columns[name][row]}' twice, with different entries.")
    return name, [row_of.get(cell) for cell in wanted]


def _is_sample_heading(name: str) -> bool:
    return vocabulary.is_sample_id(name) and not vocabulary.is_row_number(name)


def _shuffled_numbers(columns: dict[str, list[str]]) -> str | None:
    """A column of sample numbers out of order, which may or may not count the matrix's rows."""
    for name, cells in columns.items():
        if _is_sample_heading(name) and all(map(str.isdecimal, cells)):
            numbers = list(map(int, cells))
            if numbers != sorted(numbers) and len(set(numbers)) == len(numbers) >= max(numbers):
                return name
    return None


def _identifies(name: str, cells: list[str]) -> bool:
    if vocabulary.is_sample_id(name) or vocabulary.is_patient(name):
        return True
    return 2 * len(set(cells)) > len(cells) and not vocabulary.is_label(name)
