"""Fits a table to paper, which cannot scroll: long text wraps, and columns that do not fit go to a further part."""

import textwrap
import unicodedata
from dataclasses import dataclass
from functools import cache

from metafs.report.blocks import Table

# Widths are in em, the size of the font.
_GAP = 0.8
_WRAPPED = 13.0  # text that is longer wraps to no less than this
_HEADING_LINES = 3
_SET_AS_IS = ("LATIN", "GREEK", "PLUS-MINUS", "MINUS", "EN DASH", "SUPERSCRIPT")


@dataclass(frozen=True)
class Part:
    """Some of a table's columns, by their places, with the room that each has."""

    columns: list[int]
    widths: list[float]


def text_width(text: str) -> float:
    """Errs on the wide side for LaTeX's own font."""
    return sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    if not letter.isascii() and not unicodedata.name(letter, "").startswith(_SET_AS_IS):
        return 3.2  # LaTeX shows its code point
    if letter in "MWmw%@" or not letter.isascii():
        return 1.1
    return 0.8 if letter.isupper() else 0.52


def parts(table: Table, room: float) -> list[Part]:
    """Every part repeats the columns that say which row it is."""
    rows, numeric = table.texts(), table.numeric()
    longest = [max((text_width(row[i]) for row in rows), default=0) for i in range(len(table.columns))]
    least = [
        max(width if is_number else min(width, _WRAPPED), _heading_width(heading))
        for width, is_number, heading in zip(longest, numeric, table.columns, strict=True)
    ]

    def spare(columns: list[int]) -> float:
        return room - sum(least[i] + _GAP for i in columns)

    keys = list(range(table.key_column() + 1))
    groups = [list(keys)]
    for column in range(len(keys), len(table.columns)):
        if groups[-1] != keys and spare([*groups[-1], column]) < 0:
            groups.append(list(keys))
        groups[-1].append(column)

    found = []
    for columns in groups:
        share = max(spare(columns), 0) / max(sum(longest[i] > least[i] for i in columns), 1)
        found.append(Part(columns, [max(least[i], min(longest[i], least[i] + share)) for i in columns]))
    return found


def _heading_width(heading: str) -> float:
    lines = textwrap.wrap(heading, len(heading) // _HEADING_LINES + 1, break_long_words=False)
    return min(max(map(text_width, lines), default=1), _WRAPPED)
