"""Accuracies and their 95% intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from metafs.api import Floats, Ints


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def proportion(share: float, n: float) -> Estimate:
    """Clopper and Pearson's interval. Wilson's is narrower, and covers too rarely where folds share training data."""
    right, wrong = share * n, (1 - share) * n
    low = betaincinv(right, wrong + 1, 0.025) if right else 0.0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1.0
    return Estimate(float(share), float(low), float(high))


def accuracy(correct: np.ndarray, units: np.ndarray) -> Estimate:
    """`units` names each prediction's sample or group. A unit counts once, however often it is predicted."""
    sizes = np.unique(units, return_counts=True)[1]
    return proportion(float(np.mean(correct)), sizes.sum() ** 2 / np.square(sizes).sum())


def balanced_accuracy(correct: np.ndarray, truth: np.ndarray, units: np.ndarray) -> Estimate:
    """The classes' intervals, combined by Zou and Donner's recovery of variance estimates."""
    recalls = [accuracy(correct[truth == label], units[truth == label]) for label in np.unique(truth)]
    value, low, high = np.array([(recall.value, recall.low, recall.high) for recall in recalls]).T
    below, above = (np.linalg.norm(value - end) / len(value) for end in (low, high))
    return Estimate(float(value.mean()), float(value.mean() - below), float(value.mean() + above))


def balanced_by_fold(correct: np.ndarray, truth: np.ndarray, fold: Ints) -> Floats:
    """Each fold's part in the pooled balanced accuracy, scaled to average to it even where folds lack a class."""
    _, code, counts = np.unique(truth, return_inverse=True, return_counts=True)
    parts = np.bincount(np.unique(fold, return_inverse=True)[1], correct / (counts[code] * len(counts)))
    return np.asarray(parts * len(parts), dtype=np.float64)


def corrected_t(differences: Floats, folds: int) -> tuple[Estimate, float]:
    """The mean of per-fold differences and its two-sided p-value, by Nadeau and Bengio's corrected resampled t-test."""
    # Further repeats add no samples. With their degrees of freedom, ten repeats reject equal methods 7% of the time.
    mean, freedom = float(differences.mean()), min(len(differences), 2 * folds) - 1
    error = float(np.sqrt(differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))))
    half = float(stdtrit(freedom, 0.975)) * error
    p = 1.0 if abs(mean) < 1e-12 else float(2 * stdtr(freedom, -abs(mean) / max(error, 1e-300)))
    return Estimate(mean, mean - half, mean + half), p
