"""Chooses the label column, tidies its classes, and finds genes that only repeat it."""

import math
import re
from collections import Counter
from collections.abc import Collection
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from metafs.api import Floats
from metafs.data import vocabulary
from metafs.data.cells import is_absent, to_number
from metafs.data.keys import TextOrNames, as_names
from metafs.data.messages import listing
from metafs.data.names import find, folded
from metafs.data.study import Study, numbered
from metafs.errors import MetafsError

_MOST_CODES = 40  # a numeric column with more values than this is a measurement


def choose_label(study: Study, taken: Collection[str] = ()) -> str:
    """The one plausible column; an error lists them if there are several."""
    # A column of different words names the samples, whatever its heading.
    fields = {
        name: cells for name, cells in study.fields.items() if name not in taken and not _names_each_sample(cells)
    }
    declared = [name for name in study.label_fields if name in fields]
    for names in (declared, list(fields)):
        plausible = [name for name in names if is_plausible(name, fields[name])]
        # Columns that split the samples alike are one choice; the one with words in it reads best.
        alike: dict[tuple[int, ...], str] = {}
        for name in sorted(plausible, key=lambda name: distinct_numbers(class_names(fields[name])) is not None):
            alike.setdefault(partition(class_names(fields[name])), name)
        choices = (
            [name for name in names if vocabulary.is_label(name) and (name in plausible or len(name) > 1)]
            or [name for name in plausible if vocabulary.mentions_label(name)]
            or list(alike.values())
            or (names if names is declared and len(names) == 1 and not vocabulary.is_sample_id(names[0]) else [])
        )
        if len({partition(class_names(fields[name])) for name in choices}) > 1:
            described = (f"'{name}' ({listing(sorted(set(class_names(fields[name])) - {''}), 3)})" for name in choices)
            raise MetafsError(f"several columns could be the label: {'; '.join(described)}. Choose one with label=.")
        if choices:
            others = [name for name in plausible if name != choices[0]]
            study.notes.append(
                f"The label is '{choices[0]}'" + (f" (label= for {listing(others)})." if others else ".")
            )
            return choices[0]
    if study.samples and is_plausible("class", study.samples) and len(set(study.samples)) <= len(study.samples) / 3:
        name = study.add_field("class", study.samples)
        study.samples = numbered("sample", len(study.samples))
        study.notes.append("The samples are named only by their classes, so they are numbered from sample_1.")
        return name
    if len(study.X) == 1:
        raise MetafsError("it holds one sample. Join the samples' files into one table, with a column for each.")
    among = f" among {listing(study.fields)}" if study.fields else ""
    raise MetafsError(f"no column of classes was found{among}. Name one with label=, or give a sheet with samples=.")


def class_names(cells: list[str]) -> list[str]:
    """One spelling for each class, the commonest; "" where there is no label."""
    tidy = {cell: _tidy(cell) for cell in set(cells)}
    spelling: dict[str, str] = {}
    for name, _ in sorted(Counter(tidy[cell] for cell in cells).items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(_class_key(name), name)
    chosen = {cell: spelling[_class_key(name)] for cell, name in tidy.items()}
    return [chosen[cell] for cell in cells]


def merged_spellings(cells: list[str], y: list[str]) -> list[str]:
    merged = sorted(
        {f"'{_tidy(cell)}' as '{name}'" for cell, name in zip(cells, y, strict=True) if _tidy(cell) != name}
    )
    return [f"Read the label {listing(merged)}."] if merged else []


def is_continuous(name: str, y: list[str]) -> bool:
    numbers, count = distinct_numbers(y), len(set(y) - {""})
    most = 10 if vocabulary.is_nuisance(name) else _MOST_CODES  # ages are consecutive numbers too
    return numbers is not None and count > 2 and (count > min(most, len(y) / 2) or _are_measurements(numbers))


def refuse_continuous(name: str, y: list[str]) -> None:
    if is_continuous(name, y) and (numbers := distinct_numbers(y)):
        raise MetafsError(
            f"the label '{name}' is continuous ({len(numbers):,} values from {min(numbers):g} to {max(numbers):g}). "
            "Give target=continuous to predict it, or name a column of classes with label=."
        )


def wanted_classes(classes: TextOrNames, y: list[str]) -> set[str]:
    known = sorted(set(y) - {""})
    whole = isinstance(classes, str) and folded(classes) in map(folded, known)  # a class may have a comma in it
    names = map(_tidy, [str(classes)] if whole else as_names(classes))
    # Converting ARFF with Python leaves b'ALL' for ALL, which nobody should have to type.
    return {f"b'{name}'" if f"b'{name}'" in known else find(name, known, "class") for name in names}


def partition(cells: list[str]) -> tuple[int, ...]:
    """Equal for columns that group the samples alike."""
    codes: dict[str, int] = {}
    return tuple(codes.setdefault(cell, len(codes)) for cell in cells)


def recodings(X: Floats, y: list[str]) -> list[int]:
    """The columns that give the label away: one value in each class, or a few codes that each lie in one class."""
    members = [np.flatnonzero(np.array(y) == name) for name in sorted(set(y) - {""})]
    members = [rows for rows in members if len(rows) > 1]
    if len(members) < 2:
        return []
    columns = _fixed_by_class(X, members)
    labelled = np.concatenate(members)
    some = X[labelled[:50], :: X.shape[1] // 500 + 1]
    discrete = np.mean(some == np.rint(some)) > 0.5
    found = [] if discrete else _finer_codes(X, members)
    for column in columns.tolist():
        values = X[labelled, column]
        present = values[~np.isnan(values)]
        if len(present) < 0.7 * len(values):
            continue
        # Among thousands of low counts in a few samples, some genes match the classes by chance.
        unusual = len(present) - int(np.unique(present, return_counts=True)[1].max())
        by_chance = discrete and math.comb(len(present), unusual) < 100 * X.shape[1]
        if not by_chance or min(column, X.shape[1] - 1 - column) < 2:
            found.append(column)
    return sorted(set(found))


def _fixed_by_class(X: Floats, members: list[NDArray[np.intp]]) -> NDArray[np.intp]:
    """The columns with one value in each class, but not one in all. A few samples rule out nearly every gene."""
    columns = np.arange(X.shape[1])
    class_values = np.full((len(members), X.shape[1]), np.nan)
    for seen, rows in zip(class_values, members, strict=True):
        while len(rows) and len(columns):
            some, rows = np.split(rows, [100_000 // len(columns) + 1])
            values = np.vstack([seen[columns], X[np.ix_(some, columns)]])
            seen[columns] = np.fmax.reduce(values)
            columns = columns[~(seen[columns] > np.fmin.reduce(values))]
    return columns[np.fmax.reduce(class_values[:, columns]) > np.fmin.reduce(class_values[:, columns])]


def _finer_codes(X: Floats, members: list[NDArray[np.intp]]) -> list[int]:
    """Such as subtypes 1 to 4 under two classes, among genes whose values are not whole numbers."""
    some = X[np.concatenate(members)[:8]]
    found = []
    for column in np.flatnonzero(
        np.all(some == np.rint(some), axis=0) & (X[members[0][0]] != X[members[1][0]])
    ).tolist():
        codes = [set(X[rows, column].tolist()) for rows in members]
        used = set[float]().union(*codes)
        if sum(map(len, codes)) == len(used) <= sum(map(len, members)) / 4 and all(code % 1 == 0 for code in used):
            found.append(column)
    return found


def _names_each_sample(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) > 5 and distinct_numbers(cells) is None


def _class_key(name: str) -> str:
    """Blind to case, spacing and a full stop after a word."""
    return re.sub(r"(?<=\w)\.$", "", folded(name))


def _tidy(cell: str) -> str:
    cell = " ".join(normalize("NFC", cell).split())
    return "" if is_absent(cell) else re.sub(r"^([+-]?\d+)[.,]0+$", r"\1", cell)


def distinct_numbers(y: list[str]) -> list[float] | None:
    """The distinct values, if all are numbers."""
    numbers = [to_number(name.replace(",", ".")) for name in set(y) - {""}]
    return None if None in numbers else [number for number in numbers if number is not None]


def _are_measurements(numbers: list[float]) -> bool:
    """Class codes are few or nearly consecutive."""
    return len(numbers) > 10 and (any(number % 1 for number in numbers) or np.ptp(numbers) > 1.5 * len(numbers))


def is_plausible(name: str, cells: list[str]) -> bool:
    y = class_names(cells)
    sizes = Counter(filter(None, y))
    numbers = distinct_numbers(y)
    if vocabulary.is_nuisance(name) or not 2 <= len(sizes) <= min(max(sizes.total() / 2, 2), _MOST_CODES):
        return False
    return numbers is None or not (_are_measurements(numbers) or any(number % 1 > 0 for number in numbers))
