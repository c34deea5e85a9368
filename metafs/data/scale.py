"""Tells raw intensities, logged values and read counts apart."""

from typing import Literal

import numpy as np

from metafs.api import Floats

Scale = Literal["raw", "logged", "counts"]

_HIGHEST_LOG = 50  # above any log2 intensity, z-score or PCR cycle
_HIGHEST_CODE = 20  # whole numbers that never pass this are levels or rounded logs
_LOWEST_INTENSITY = 10  # arrays have a background or a floor; some gene always has a handful of reads


def detect_scale(X: Floats) -> Scale:
    """Values that need no logarithm (standardised, rescaled, discretised) count as logged."""
    values = X[:: len(X) // 200 + 1, :: X.shape[1] // 5000 + 1]
    values = values[np.isfinite(values)]
    if not len(values):
        return "logged"
    if 0 <= values.min() < _LOWEST_INTENSITY and values.max() > _HIGHEST_CODE and np.all(values == np.rint(values)):
        return "counts"
    # A share, so that neither a few outliers nor a matrix that is mostly zeros decides.
    high = np.count_nonzero(np.abs(values) > _HIGHEST_LOG)
    return "raw" if high > 0.001 * np.count_nonzero(values) else "logged"
