"""Where the training samples lie, and how far new values are from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.scale import log_values
from metafs.search.model import Model, Refitted
from metafs.task.task import Task

_FARTHEST = 6.0  # one wild gene counts as this many standard deviations at most
_CONSTANT = 1e-9
_WITNESSES = 200
LOW_PEAK = 50.0  # no log2 value or PCR cycle is larger


@dataclass(frozen=True)
class Profile:
    genes: list[str]
    means: Floats  # (classes, genes); for other outcomes, low and high scores stand in for classes
    unit: Floats  # a gene's standard deviation over all samples, or within a class where that is larger

    def distance(self, values: Floats, spare: int = 0) -> float:
        """Root mean square distance, in units, to the nearest mixture of the classes, less the `spare` worst genes."""
        from scipy.optimize import nnls

        known = ~np.isnan(values) & (self.unit > _CONSTANT)
        if known.sum() <= spare:
            return 0.0
        middle, unit = self.means.mean(axis=0)[known], self.unit[known]
        means, point = (self.means[:, known] - middle) / unit, (values[known] - middle) / unit
        point = np.clip(point, means.min(axis=0) - _FARTHEST, means.max(axis=0) + _FARTHEST)
        heavy = 1e3 * np.sqrt(len(point))  # a heavily weighted row makes the shares sum to 1
        shares = nnls(np.vstack([means.T, np.full(len(means), heavy)]), np.append(point, heavy))[0]
        squares = np.sort(np.square(point - shares @ means))
        return float(np.sqrt(squares[: len(squares) - spare].mean()))


@dataclass(frozen=True)
class TrainingProfile(Profile):
    """Of the panel's own genes."""

    mean: Floats
    spread: Floats
    # A sample's peak is the largest of its panel genes' values, as in the file.
    usual_peak: float
    share_of_low_peaks: float

    @classmethod
    def of(cls, genes: list[str], levels: Floats, strata: Ints, file_values: Floats) -> Self:
        levels = filled(levels, np.nan_to_num(known_mean(levels)))
        peaks = peaks_of(file_values)
        low_share = float(np.sum(peaks <= LOW_PEAK) + 0.5) / (len(peaks) + 1)
        means, unit = _means_and_unit(levels, strata)
        return cls(genes, means, unit, levels.mean(axis=0), levels.std(axis=0), float(np.median(peaks)), low_share)

    def from_z_scores(self, z: Floats) -> Floats:
        """Each gene with its training mean and spread. This ranks samples well, but assumes the training class mix."""
        return z * self.spread + self.mean


def witness_profile(model: Model, task: Task, strata: Ints) -> Profile:
    spaced = np.unique(np.linspace(0, len(task.genes) - 1, _WITNESSES).astype(np.int64))
    if isinstance(model, Refitted) and model.preprocess.needs_all_genes:
        levels = model.preprocess.levels(task.X, spaced)
    else:
        levels = witness_levels(model, task.values(spaced), task.data.scale)
    means, unit = _means_and_unit(filled(levels, np.nan_to_num(known_mean(levels))), strata)
    varies = unit > _CONSTANT
    return Profile(task.genes[spaced[varies]].tolist(), means[:, varies], unit[varies])


def witness_levels(model: Model, values: Floats, scale: str) -> Floats:
    """Genes outside the panel, treated as a model treats its own where it takes no level from other genes."""
    if isinstance(model, Refitted):
        return model.preprocess.levels(values, np.arange(values.shape[1]))
    return log_values(values, scale, floor=None if scale != "raw" else 1.0)


def _means_and_unit(levels: Floats, strata: Ints) -> tuple[Floats, Floats]:
    parts = [levels[strata == code] for code in np.unique(strata)]
    unit = np.max([part.std(axis=0) for part in [levels, *parts]], axis=0)
    return np.array([part.mean(axis=0) for part in parts]), unit


def peaks_of(values: Floats) -> Floats:
    return np.fmax.reduce(np.abs(values), axis=1, initial=0.0)


def filled(values: Floats, fill: Floats) -> Floats:
    return np.where(np.isnan(values), fill, values)


def known_mean(values: Floats) -> Floats:
    """Each column's mean over its known values; NaN where it has none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)


def z_scores(values: Floats) -> Floats:
    centred = values - known_mean(values)
    spread = np.sqrt(known_mean(centred**2))
    return centred / np.where(spread > 1e-12, spread, np.inf)
