"""Dimming for a file that was already divided by depth, as TPM is.

Its levels agree, but a shallow sample still moves in larger steps: one read is worth more, and more genes are zero. So
the deeper classes' training values are counted again, in steps that make each gene as noisy as in the shallowest class.
"""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.matrix import cells
from metafs.data.scale import UNLOGGED, to_log2
from metafs.search.dimming import goes_with, group_means
from metafs.search.levels import Survey, spaced

_LEAST_RATIO = 1.4  # between the classes' smallest values
_LARGEST_STEP = 8  # times the usual one, as one read of a short gene is worth more
_MARGIN = 1.1  # a step that is estimated too small loses more spread, in logs, than one too large adds
_MOST_VALUES = 5_000_000
_FINE = 1000  # a binomial of so many trials for each expected success is a Poisson variable


@dataclass(frozen=True)
class Coarsening:
    scale: str
    groups: Ints
    seed: int
    factors: Floats  # each training sample's level, unlogged
    steps: Floats  # (groups, genes), unlogged and at level 0; 0 leaves the values as they are

    @classmethod
    def of(cls, X: Floats, rows: Ints, survey: Survey, groups: Ints) -> Self | None:
        """None unless the group with the most zeros also has clearly the largest smallest values."""
        scale, surveyed = survey.scale, groups[survey.samples]
        has_zeros = survey.limit > -np.inf if scale in UNLOGGED else survey.limit == 0
        if not has_zeros or len(np.unique(surveyed)) <= groups.max():
            return None
        amounts = _amounts(cells(X, rows[survey.samples], survey.columns), scale)
        smallest = np.min(amounts, axis=1, where=amounts > 0, initial=np.inf)
        if (amounts < 0).any() or np.isinf(smallest).any() or not goes_with(np.log2(smallest), surveyed):
            return None
        units = np.exp2(group_means(np.log2(smallest), surveyed))
        zeros = group_means(np.mean(amounts == 0, axis=1), surveyed)
        shallow, deep = np.argmax(units), np.argmin(units)
        if units[shallow] < _LEAST_RATIO * units[deep] or zeros[shallow] <= zeros[deep]:
            return None
        units /= np.exp2(group_means(survey.levels, groups))
        if units[shallow] < _LEAST_RATIO * units[deep]:  # the larger values are only a factor on whole samples
            return None
        steps = np.zeros((len(units), X.shape[1]))
        means, noise = zip(*(_moments(X, rows, survey, groups == group) for group in range(len(units))), strict=True)
        for group in np.flatnonzero(_LEAST_RATIO * units <= units[shallow]):
            steps[group] = _MARGIN * (noise[shallow] - noise[group]) * means[group]
        usual = _usual_step(
            amounts[surveyed == shallow] / np.exp2(survey.levels[survey.samples][surveyed == shallow, None])
        )
        steps = np.clip(np.nan_to_num(steps, nan=usual), 0, _LARGEST_STEP * usual)
        return cls(scale, groups, zlib.crc32(smallest.tobytes()), np.exp2(survey.levels), steps)

    def logs(self, values: Floats, samples: Ints, columns: Ints) -> Floats:
        """`to_log2` of these training samples' values, coarsened."""
        from metafs.search.kernels import thinned, uniforms

        amounts, steps = _amounts(values, self.scale), self.steps[np.ix_(self.groups[samples], columns)]
        steps *= self.factors[samples, None]
        trials = np.divide(_FINE * amounts, steps, out=np.zeros_like(steps), where=steps > 0)
        reads = thinned(trials, np.full(len(samples), 1 / _FINE), uniforms(samples, columns, self.seed))
        amounts = np.where(steps > 0, reads * steps, amounts)
        return to_log2(amounts if self.scale in UNLOGGED else amounts + 1, "raw")


def _amounts(values: Floats, scale: str) -> Floats:
    """A logged file with zeros holds the logs of amounts plus 1."""
    return np.asarray(values, dtype=np.float64) if scale in UNLOGGED else np.exp2(to_log2(values, scale)) - 1


def _usual_step(amounts: Floats) -> float:
    """What one read is worth: the smallest value of a gene that is sometimes zero."""
    smallest = np.min(amounts, axis=0, where=amounts > 0, initial=np.inf)
    steps = smallest[(amounts == 0).any(axis=0) & np.isfinite(smallest)]
    return float(np.median(steps) if len(steps) else smallest.min())


def _moments(X: Floats, rows: Ints, survey: Survey, members: np.ndarray) -> tuple[Floats, Floats]:
    """Each gene's mean in a group, and its variance over the squared mean. That is NaN for a gene with no reads."""
    samples = np.flatnonzero(members)
    samples = samples[spaced(len(samples), max(_MOST_VALUES // X.shape[1], 20))]
    amounts = _amounts(X[rows[samples]], survey.scale) / np.exp2(survey.levels[samples, None])
    known = np.maximum(np.count_nonzero(~np.isnan(amounts), axis=0), 1)
    means = np.nansum(amounts, axis=0) / known
    with np.errstate(invalid="ignore"):
        return means, np.nansum((amounts - means) ** 2, axis=0) / known / means**2
