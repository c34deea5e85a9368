"""Tells from a table's first rows whether its decimal mark is a point or a comma."""

import re
from collections import Counter
from collections.abc import Iterable

from metafs.data.cells import to_number
from metafs.errors import MetafsError

_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 is a little over one, or over a thousand
_ENOUGH_VOTES = 200


def decimal_mark(rows: Iterable[list[str]], separator: str) -> str | None:
    """Returns "point" or "comma", or None if the rows hold only whole numbers."""
    votes = Counter[str]()
    doubtful: list[tuple[int, str]] = []  # (column, cell)
    whole: list[tuple[int, int]] = []  # (column, number)
    for row in rows:
        for column, cell in enumerate(map(str.strip, row)):
            if _EITHER.fullmatch(cell):
                doubtful.append((column, cell))
            elif "." in cell or "," in cell:
                fits = [mark for mark in ("point", "comma") if to_number(cell, mark) is not None]
                if len(fits) == 1:
                    votes[fits[0]] += 1
                if abs(votes["point"] - votes["comma"]) > _ENOUGH_VOTES:
                    return votes.most_common(1)[0][0]
            elif cell.isdecimal() and len(cell) < 16 and int(cell):
                whole.append((column, int(cell)))
    if 100 * max(votes.values(), default=0) > len(doubtful):
        return votes.most_common(1)[0][0]
    if not doubtful:
        return None
    mark = Counter(cell[-4] for _, cell in doubtful).most_common(1)[0][0]
    doubtful = [(column, cell) for column, cell in doubtful if mark in cell]
    if not _may_be_thousands(doubtful, whole):
        return "comma" if mark == "," else "point"
    if separator == ",":  # where the comma is the decimal mark, cells are separated by something else
        return "point"
    raise MetafsError(
        f"'{doubtful[0][1]}' could have a decimal mark or a thousands separator. Set decimal=point or decimal=comma."
    )


def _may_be_thousands(doubtful: list[tuple[int, str]], whole: list[tuple[int, int]]) -> bool:
    """Thousands separators leave whole numbers unmarked, but only those below 1,000. Fixed decimals leave none."""
    marked_columns = {column for column, _ in doubtful}
    beside = [number for column, number in whole if column in marked_columns]
    if len(whole) > len(doubtful) and not beside:
        beside = sorted(number for _, number in whole)[: len(whole) * 99 // 100]  # an annotation may be any size
    if not beside or max(beside) >= 1000:
        return False
    # One or two fractions among counts are not thousands if, read so, they would dwarf the rest.
    smallest = min(int(re.sub(r"\D", "", cell)) for _, cell in doubtful)
    return len(doubtful) > 2 or smallest < 10 * max(beside)
