"""A whole file's values, for tests and pictures that compare its samples."""

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.scale import SCALES, excerpt, floor_of, log_values
from metafs.search.coarsening import Coarsening
from metafs.search.dimming import group_means, groups_of
from metafs.search.levels import column_means, level_may_be_biology, spaced, trimmed_mean
from metafs.search.preprocess import Preprocess

# As shares of the typical gene's spread. Files that were normalised by quantiles stay within both.
_SLIGHT_SPREAD, _SLIGHT_GAP = 0.35, 0.15


def comparable(X: Floats, scale: str, y: np.ndarray | None = None) -> tuple[Floats, str]:
    """Values in the scale's `unit` and NaN where missing, and a phrase that says what they are.

    Given the classes `y`, one that was measured more deeply than another is dimmed to match.
    """
    kind = SCALES[scale]
    words = kind.description if kind.is_logged or not kind.portable else f"log2 {kind.description}"
    if scale == "ct":
        words += ", negated"
    if not kind.portable or level_may_be_biology(X, scale):
        return log_values(X[:], scale), f"{words}, as in the file"
    source = Preprocess(noise=_low_floor(X, scale)).prepare(X, scale, target=y, references=None).source
    groups = groups_of(np.zeros(len(X), dtype=np.int64) if y is None else y)
    if kind.is_logged and not isinstance(source.dimming, Coarsening) and _is_normalised(X, groups):
        return log_values(X[:], scale), f"{words}, as in the file"
    values = source.levels(np.arange(X.shape[1]))
    # Genes that never vary would otherwise mirror the levels.
    constant = ~(np.fmax.reduce(X[:], axis=0) > np.fmin.reduce(X[:], axis=0))
    values[:, constant] = np.fmin.reduce(values[:, constant], axis=0)
    if scale == "log10":
        values /= np.log2(10)
    return values, f"{words}, each sample at a common level" if source.sample_levels.any() else words


def _low_floor(X: Floats, scale: str) -> float | None:
    """On an array with negative values: lower than a panel's, so that faint genes keep their differences."""
    some = excerpt(X)
    if scale != "raw" or not (some < 0).any():
        return None
    return min(-float(np.median(some[some < 0])), floor_of(X, scale) or np.inf)


def _is_normalised(X: Floats, groups: Ints) -> bool:
    """Whether the typical gene hardly moves with whole samples, or with whole groups."""
    values = np.array(X[:, spaced(X.shape[1], 2000)], dtype=np.float64)
    gaps = values - column_means(values)
    spreads = np.sqrt(column_means(gaps**2))
    if not spreads.any():
        return True
    levels, typical = np.nan_to_num(trimmed_mean(gaps[:, spreads > 0])), np.median(spreads[spreads > 0])
    between = np.std(group_means(levels, groups)[groups])
    return bool(levels.std() < _SLIGHT_SPREAD * typical and 2 * between < _SLIGHT_GAP * typical)
