"""Counts and columns as every message and summary writes them."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def count(number: int, noun: str) -> str:
    """As in "1 gene" and "2,000 genes"."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{number:,} {noun}{ending}"


def aligned(rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """An indented line for each row, in columns that are never cut short. The columns in `right` hold numbers."""
    rows = list(rows)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - cell_len(cell))
            cells.append(gap + cell if column in right else cell + gap)
        lines.append(("  " + "  ".join(cells)).rstrip())
    return lines


def duration(seconds: float) -> str:
    for unit, length, most in (("s", 1, 100), ("min", 60, 100), ("h", 3600, 100), ("days", 86_400, 1000)):
        if seconds < most * length:
            return f"{seconds / length:.0f} {unit}" if unit in ("min", "days") else f"{seconds / length:.1f} {unit}"
    return f"{seconds / 86_400 / 365:,.0f} years"
