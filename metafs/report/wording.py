"""Numbers and lists as the report writes them."""

from collections.abc import Sequence

import numpy as np

from metafs.report.blocks import Cell
from metafs.task.measure import notation


class Unit:
    """How a measure is written: a share in percent, anything else as it is."""

    def __init__(self, measure: str) -> None:
        self.title, self.is_share = notation(measure)
        self.factor = 100 if self.is_share else 1
        self.spec = ".1f" if self.is_share else ".3f"

    def heading(self, prefix: str = "") -> str:
        """As in "Held-out accuracy (%)"."""
        alone = self.title if len(self.title) == 1 else sentence(self.title)  # r is not R
        words = f"{prefix} {self.title}" if prefix else alone
        return f"{words} (%)" if self.is_share else words

    def gain_heading(self, words: str = "Difference") -> str:
        return f"{words} (points)" if self.is_share else words

    def text(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else f"{value:.3f}"

    def span(self, low: float, high: float, sign: str = "") -> str:
        return f"{self.factor * low:{sign}{self.spec}} to {self.factor * high:{sign}{self.spec}}"

    def cell(self, value: float, sign: str = "") -> Cell:
        return Cell(self.factor * value, f"{self.factor * value:{sign}{self.spec}}")

    def mean(self, values: Sequence[float]) -> Cell | None:
        return mean_and_spread([self.factor * value for value in values], self.spec) if values else None


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def mean_and_spread(values: Sequence[float], spec: str = ".1f") -> Cell:
    """The standard deviation shows where there are several values."""
    mean = float(np.mean(values))
    if len(values) == 1:
        return Cell(mean, f"{mean:{spec}}")
    spread = float(np.std(values, ddof=1))
    return Cell(mean, f"{mean:{spec}} \N{PLUS-MINUS SIGN} {spread:{spec}}", spread=spread)
