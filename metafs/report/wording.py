"""Numbers and lists as the report writes them."""

from collections.abc import Sequence

import numpy as np

from metafs.report.blocks import Cell


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def span(interval: Sequence[float], sign: str = "") -> str:
    """An interval of shares, in points."""
    return f"{100 * interval[0]:{sign}.1f} to {100 * interval[1]:{sign}.1f}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith(("ch", "ss")) else "s")


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def mean_and_spread(values: Sequence[float], scale: float = 1) -> Cell:
    """The standard deviation shows where there are several values."""
    mean = scale * float(np.mean(values))
    if len(values) == 1:
        return Cell(mean, f"{mean:.1f}")
    spread = scale * float(np.std(values, ddof=1))
    return Cell(mean, f"{mean:.1f} \N{PLUS-MINUS SIGN} {spread:.1f}", spread=spread)
