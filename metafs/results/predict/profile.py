"""Where the training classes lie, and how far new values are from them."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.search.preprocess import FittedPreprocess

# One wild gene counts as this many standard deviations at most.
_FARTHEST = 6.0


def levels(steps: FittedPreprocess, X: Floats, columns: Ints) -> Floats:
    """The columns after the steps that treat each sample alone: not imputed, and not scaled by gene."""
    count = len(columns)
    unscaled = replace(steps, fill=np.full(count, np.nan), center=np.zeros(count), spread=np.ones(count))
    return unscaled.apply(X, columns) if steps.needs_all_genes else unscaled.apply(X[:, columns], np.arange(count))


@dataclass(frozen=True)
class Profile:
    genes: list[str]
    means: Floats  # (classes, genes)
    unit: Floats  # a gene's standard deviation over all samples, or within a class where that is larger

    @classmethod
    def of(cls, genes: list[str], values: Floats, y: Ints) -> Self:
        """Genes that do not vary give no unit to measure in, and are left out."""
        values = np.where(np.isnan(values), known_mean(values), values)
        parts = [values[y == code] for code in np.unique(y)]
        unit = np.max([part.std(axis=0) for part in [values, *parts]], axis=0)
        return cls(genes, np.array([part.mean(axis=0) for part in parts]), unit).only(unit > 1e-9)

    def only(self, kept: Bools) -> Self:
        return type(self)(list(compress(self.genes, kept)), self.means[:, kept], self.unit[kept])

    def distance(self, values: Floats, spare: int = 0) -> float:
        """Root mean square distance, in units, to the nearest mixture of the classes, less the `spare` worst genes."""
        from scipy.optimize import nnls

        known = ~np.isnan(values)
        if known.sum() <= spare:
            return 0.0
        middle, unit = self.means.mean(axis=0)[known], self.unit[known]
        means, point = (self.means[:, known] - middle) / unit, (values[known] - middle) / unit
        point = np.clip(point, means.min(axis=0) - _FARTHEST, means.max(axis=0) + _FARTHEST)
        heavy = 1e3 * np.sqrt(len(point))  # a heavily weighted row makes the shares sum to 1
        shares = nnls(np.vstack([means.T, np.full(len(means), heavy)]), np.append(point, heavy))[0]
        squares = np.sort(np.square(point - shares @ means))
        return float(np.sqrt(squares[: len(squares) - spare].mean()))


def known_mean(values: Floats) -> Floats:
    """Each column's mean over its known values; NaN where it has none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)


def z_scores(values: Floats) -> Floats:
    centred = values - known_mean(values)
    spread = np.sqrt(known_mean(centred**2))
    return centred / np.where(spread > 1e-12, spread, np.inf)
