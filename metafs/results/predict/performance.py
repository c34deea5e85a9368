"""How well predictions agree with known classes, with 95% intervals."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.stats import mannwhitneyu, norm

from metafs.api import Bools, Floats, Ints
from metafs.results.predict.classify import WITHHELD
from metafs.task import intervals
from metafs.task.intervals import Estimate

_HEALTHY = ("normal", "control", "healthy", "benign", "negative", "non", "adjacent", "untreated", "no")


def healthy_class(classes: Sequence[str]) -> int | None:
    """Of two classes, the one whose name means healthy, if just one does."""
    healthy = [any(word in _HEALTHY for word in re.split(r"[\W_]+", name.casefold())) for name in classes]
    return healthy.index(True) if sorted(healthy) == [False, True] else None


def usual_positive(classes: Sequence[str]) -> int:
    return 0 if healthy_class(classes) == 1 else 1


def performance(
    classes: Sequence[str], positive: int | None, truth: Ints, codes: Ints, scores: Floats, units: np.ndarray
) -> dict[str, Estimate]:
    """Figures that the samples cannot give are left out. Without `positive`, each class is set against the rest."""
    given = codes != WITHHELD
    figures = {}
    if given.any():
        correct = codes == truth
        figures["accuracy"] = intervals.accuracy(correct[given], units[given])
        if len(np.unique(truth[given])) > 1:
            figures["balanced_accuracy"] = intervals.balanced_accuracy(correct[given], truth[given], units[given])
    for code in range(len(classes)) if positive is None else [positive]:
        suffix, inside = f" of {classes[code]}" if positive is None else "", truth == code
        for name, rows in (("sensitivity", inside & given), ("specificity", ~inside & given)):
            if rows.any():
                figures[name + suffix] = intervals.accuracy(((codes == code) == inside)[rows], units[rows])
        if 0 < inside.sum() < len(inside):
            figures["auc" + suffix] = auc(scores[:, code], inside, units)
    return figures


def auc(scores: Floats, inside: Bools, units: np.ndarray) -> Estimate:
    """With Newcombe's score interval (2006, method 5), which unlike DeLong's keeps a width when the AUC is 1."""
    value = mannwhitneyu(scores[inside], scores[~inside], method="asymptotic").statistic
    value = float(value / (inside.sum() * (~inside).sum()))
    m, n = (len(np.unique(units[rows])) for rows in (inside, ~inside))

    def outside(area: float) -> float:
        shape = 1 + ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return float(abs(area - value) - norm.ppf(0.975) * np.sqrt(area * (1 - area) * shape / (m * n)))

    middle = min(max(value, 1e-9), 1 - 1e-9)
    low = brentq(outside, 0, middle) if value > 0 else 0.0
    return Estimate(value, low, brentq(outside, middle, 1) if value < 1 else 1.0)
