"""How well one score for each sample agrees with survival or with a continuous value.

Scores of different folds come from different models, so samples are compared within a fold, and a batch, only.
Intervals come from each patient's influence on the estimate (the infinitesimal jackknife).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from metafs.api import Floats, Ints, Pairs, strata_of
from metafs.task import intervals
from metafs.task.intervals import Estimate
from metafs.task.measure import Measure
from metafs.task.predictions import Predictions
from metafs.task.survival_statistics import kaplan_meier
from metafs.task.within_batches import centred

# Out of fold, each of two samples trains the model that scores the other. So a pair that agrees by chance counts
# twice, and without a real effect a statistic has up to twice the variance that it would have on new samples.
OUT_OF_FOLD_INFLATION = 2.0


def inflation(predictions: Predictions) -> float:
    return OUT_OF_FOLD_INFLATION if predictions.folds.max() > 0 else 1.0


def batches_of(predictions: Predictions) -> Ints:
    return np.zeros(len(predictions.rows), dtype=np.int64) if predictions.batches is None else predictions.batches


class FoldMean(NamedTuple):
    """A mean over folds, with each prediction's influence on it."""

    value: float
    by_fold: tuple[float, ...]  # a fold that has no figure takes the mean
    influence: Floats


# From one fold's outcomes, scores and batches: its figure and the samples' influences, if it has a figure.
InFold = Callable[[np.ndarray, Floats, Ints], tuple[float, Floats] | None]


def concordance_in_fold(y: np.ndarray, scores: Floats, batches: Ints) -> tuple[float, Floats] | None:
    right, pairs = Pairs(y, batches).by_sample(scores)
    if not pairs.any():
        return None
    value = right.sum() / pairs.sum()
    return value, 2 * (right - value * pairs) / pairs.sum()


def correlation_in_fold(y: Floats, scores: Floats, batches: Ints) -> tuple[float, Floats] | None:
    """A constant prediction has an r of 0."""
    truth, predicted = (_unit_length(centred(values, batches)) for values in (y, scores))
    if not truth.any():
        return None
    value = float(truth @ predicted)
    return value, truth * predicted - value * (truth**2 + predicted**2) / 2


def fold_mean(in_fold: InFold, y: np.ndarray, predictions: Predictions) -> FoldMean | None:
    """`y` has an entry for each prediction."""
    scores, batches, folds = predictions.answers.scores[:, 0], batches_of(predictions), predictions.each_fold()
    by_fold, influence = np.full(len(folds), np.nan), np.zeros(len(y))
    for number, fold in enumerate(folds):
        if found := in_fold(y[fold], scores[fold], batches[fold]):
            by_fold[number], influence[fold] = found
    usable = np.count_nonzero(~np.isnan(by_fold))
    if not usable:
        return None
    value = float(np.nanmean(by_fold))
    by_fold = np.nan_to_num(by_fold, nan=value)
    # A fold's influences sum to 0, which hides most of the error of a small fold. Its gap to the mean is added.
    influence += (by_fold - value)[predictions.folds] / np.bincount(predictions.folds)[predictions.folds]
    return FoldMean(value, tuple(by_fold.tolist()), influence / usable)


def c_index(y: np.ndarray, predictions: Predictions) -> list[Measure]:
    """Harrell's C, or nothing if no two patients can be compared."""
    mean = fold_mean(concordance_in_fold, y, predictions)
    if mean is None:
        return []
    # As a share of so many trials, C keeps an interval of some width when it is 1, or the scores are all equal.
    variance = _variance(mean.influence, predictions)
    events = intervals.independent_samples(predictions.units[y["event"]])
    trials = mean.value * (1 - mean.value) / variance if variance > 1e-12 else events
    return [Measure("c_index", *intervals.proportion(mean.value, trials), mean.by_fold)]


def correlation(y: Floats, predictions: Predictions) -> list[Measure]:
    """Pearson's r, or nothing if no fold has values that differ."""
    mean, samples = fold_mean(correlation_in_fold, y, predictions), intervals.independent_samples(predictions.units)
    if mean is None or samples <= 3:
        return []
    inside = float(np.clip(mean.value, -1 + 1e-12, 1 - 1e-12))
    # On Fisher's scale. Small folds understate their influences, so the normal theory's error is the least allowed.
    variance = max(
        _variance(mean.influence, predictions) / (1 - inside**2) ** 2, inflation(predictions) / (samples - 3)
    )
    half = stdtrit(samples - 1, 0.975) * np.sqrt(variance)
    low, high = np.tanh(np.arctanh(inside) + np.array([-half, half])).tolist()
    return [Measure("r", mean.value, min(low, mean.value), max(high, mean.value), mean.by_fold)]


def gain(in_fold: InFold, y: np.ndarray, own: Predictions, theirs: Predictions) -> tuple[Estimate, float] | None:
    """One method's lead over another on the same patients, and its two-sided p-value."""
    first, second = fold_mean(in_fold, y, own), fold_mean(in_fold, y, theirs)
    if first is None or second is None:
        return None
    error = np.sqrt(_variance(first.influence - second.influence, own))
    return intervals.t_test(first.value - second.value, error, max(intervals.independent_samples(own.units) - 1, 1))


def r_squared(y: Floats, predictions: Predictions) -> list[Measure]:
    """1 - squared error / variance. It is below 0 for predictions that do worse than the mean."""
    errors, batches = y - predictions.answers.scores[:, 0], batches_of(predictions)
    if predictions.batches is not None:
        errors = centred(errors, batches)
    errors, spread = errors**2, centred(y, batches) ** 2
    samples = intervals.independent_samples(predictions.units)
    if not spread.any() or samples <= 3:
        return []
    unexplained = errors.sum() / spread.sum()
    influence = errors / max(errors.sum(), 1e-300) - spread / spread.sum()  # on the logarithm of `unexplained`
    half = stdtrit(samples - 1, 0.975) * np.sqrt(_variance(influence, predictions))
    return [Measure("r_squared", *(1 - unexplained * np.exp([0, half, -half])).tolist())]


def auc_by_time(y: np.ndarray, predictions: Predictions, times: Floats) -> Iterator[tuple[float, float, float, float]]:
    """Each time with its AUC and interval: does a patient with an event by then outscore one still followed after it?

    A case counts for more the likelier it was to be censored first (Uno et al. 2007).
    """
    scores, time = predictions.answers.scores[:, 0], y["time"]
    blocks = batches_of(predictions)
    weights = 1 / _chance_of_being_followed(y)
    for moment in times.tolist():
        is_case, areas = y["event"] & (time <= moment), []
        used = is_case | (time > moment)
        for fold in predictions.each_fold():
            rows = np.flatnonzero(fold & used)
            right, pairs = Pairs(is_case[rows].astype(float), blocks[rows]).by_sample(scores[rows])
            if pairs.any():
                case_weights = weights[rows] * is_case[rows]
                areas.append(case_weights @ right / (case_weights @ pairs))
        if areas:
            sizes = (intervals.independent_samples(predictions.units[side]) for side in (is_case, time > moment))
            effective = (size / inflation(predictions) for size in sizes)
            yield moment, *intervals.area(float(np.mean(areas)), *effective)


def _chance_of_being_followed(y: np.ndarray) -> Floats:
    """Up to each patient's own time, by Kaplan-Meier with censoring as the event."""
    chances, strata = np.ones(len(y)), strata_of(y)
    for rows in (strata == code for code in np.unique(strata)):
        times, followed = kaplan_meier(y["time"][rows], ~y["event"][rows])
        chances[rows] = np.r_[1.0, followed][times.searchsorted(y["time"][rows])]
    return chances


def _unit_length(values: Floats) -> Floats:
    return values / max(float(np.linalg.norm(values)), 1e-300)


def _variance(influence: Floats, predictions: Predictions) -> float:
    """A patient's influences add up over its samples and over the repeats."""
    by_unit = np.bincount(np.unique(predictions.units, return_inverse=True)[1], influence)
    return inflation(predictions) * float(by_unit @ by_unit)
