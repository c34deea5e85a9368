"""What the text of one cell means: a number, a missing value or a word."""

import math
import re
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from metafs.errors import MetafsError

# In lower case, and without the brackets of TCGA's [Not Available] or the apostrophe of the GDC's '--.
_ABSENT = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "--", "---", "missing", "unknown", "discrepancy"]
    + [f"not {word}" for word in ("available", "applicable", "reported", "evaluated", "allowed to collect")]
)
# These mean "missing" among numbers, but can be classes: a treatment of "none", a receptor that is "-".
_ABSENT_NUMBER = frozenset(["none", "-", "."])
PLAIN_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"{PLAIN_NUMBER}|[+-]?inf(?:inity)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[, '][0-9]{3})+(?:\.[0-9]*)?")
_GROUPED_WHOLE = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SWAP_MARKS = str.maketrans(",.", ".,")


def to_number(text: str, decimal: str | None = None) -> float | None:
    """NaN for a missing value and None for a word. Thousands separators count only if the decimal mark is known."""
    if text[:1].isalpha() and text[0] not in "nNiImMuUdD":  # most names, quickly
        return None
    if not text.isascii():
        text = normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if is_absent_number(text):
        return math.nan
    text = text.strip().lower()
    if decimal == "comma":
        text = text.translate(_SWAP_MARKS)
    if _NUMBER.fullmatch(text):
        return float(text)
    return float(re.sub("[, ']", "", text)) if decimal and _GROUPED.fullmatch(text) else None


def to_text(value: Any) -> str:
    """A typed cell as it would be written, with 1.0 as 1."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    return "" if value is None else str(value).strip()


def is_absent(text: str) -> bool:
    """Whether a cell of any kind says that its value is missing."""
    # pandas writes NaT for a missing date, but NAT is normal tissue adjacent to a tumour.
    return text == "NaT" or text.strip().lower().strip("[]'").replace("not_", "not ") in _ABSENT


def is_absent_number(text: str) -> bool:
    """As `is_absent`, in a column that should hold numbers or an event's codes."""
    return is_absent(text) or text.strip().lower() in _ABSENT_NUMBER


def decimal_mark(rows: Sequence[Sequence[str]], separator: str) -> str | None:
    """Whether some rows of a table write "point" or "comma"; None if they hold only whole numbers."""
    votes = {"point": 0, "comma": 0}
    either: dict[str, list[tuple[int, str]]] = {".": [], ",": []}  # such as 1,234
    whole_columns = set()
    for row in rows:
        for column, cell in enumerate(map(str.strip, row)):
            if abs(votes["point"] - votes["comma"]) > 200:
                break
            if _GROUPED_WHOLE.fullmatch(cell):
                either[cell[-4]].append((column, cell))
            elif "." in cell or "," in cell:
                fits = [mark for mark in votes if to_number(cell, mark) is not None]
                if len(fits) == 1:
                    votes[fits[0]] += 1
            elif cell.isdigit() and len(cell) <= 3 and cell != "0":
                whole_columns.add(column)
    mark = max(either, key=lambda mark: len(either[mark]))
    doubtful = either[mark]
    if max(votes.values()) * 100 > len(doubtful):
        return max(votes, key=votes.__getitem__)
    if not doubtful:
        return None
    # Thousands separators leave small whole numbers, in the same columns, unmarked. Three fixed decimals do not.
    if not any(column in whole_columns for column, _ in doubtful):
        return "comma" if mark == "," else "point"
    if separator == "," or (mark == "." and separator != ";" and len(doubtful) < 50):
        return "point"
    raise MetafsError(
        f"'{doubtful[0][1]}' could have a decimal mark or a thousands separator. Set decimal=point or decimal=comma."
    )
