"""What the text of one cell means: a number, a missing value or a word."""

import math
import re
from typing import Any
from unicodedata import normalize

# In lower case, and without the brackets of TCGA's [Not Available] or the apostrophe of the GDC's '--.
_ABSENT = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "--", "---", "missing", "unknown", "discrepancy"]
    + [f"not {word}" for word in ("available", "applicable", "reported", "evaluated", "allowed to collect")]
)
# What PCR instruments write for a gene that never crossed the threshold.
_UNDETECTED = frozenset(["undetermined", "undet", "undet.", "undetected", "no ct", "no cq", "noct"])
# These mean "no number" among numbers, but can be classes: a treatment of "none", a receptor that is "-".
_ABSENT_NUMBER = _UNDETECTED | {"none", "-", "\N{EN DASH}", "\N{EM DASH}", ".", "filtered"}
_FIRST_LETTERS = frozenset(word[0] for word in (*_ABSENT, *_ABSENT_NUMBER, "inf") if word)

PLAIN_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"{PLAIN_NUMBER}|[+-]?inf(?:inity)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[, '\N{RIGHT SINGLE QUOTATION MARK}][0-9]{3})+(?:\.[0-9]*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")


def to_number(text: str, decimal: str | None = None) -> float | None:
    """NaN for a missing value and None for a word. A comma groups thousands only if the decimal mark is known."""
    if text[:1].isalpha() and text[0].lower() not in _FIRST_LETTERS:  # most names, quickly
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
    if _GROUPED.fullmatch(text) and (decimal or "," not in text):
        return float(re.sub(r"[^-.0-9]", "", text))
    return None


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


def is_undetected(text: str) -> bool:
    return text.lower() in _UNDETECTED
