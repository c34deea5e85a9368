"""Tells raw intensities, logged values and read counts apart."""

from typing import Literal

import numpy as np

from metafs.api import Floats

Scale = Literal["raw", "logged", "counts"]


def detect_scale(X: Floats) -> Scale:
    values = X[np.isfinite(X)]
    if not len(values) or np.quantile(values, 0.999) < 50:
        return "logged"
    whole = values.min() >= 0 and bool(np.all(values == np.rint(values)))
    return "counts" if whole and np.mean(values == 0) > 0.005 else "raw"
