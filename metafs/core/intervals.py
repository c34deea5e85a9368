"""Accuracies and their 95% intervals."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Floats, Ints

_Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def wilson(share: float, n: float) -> Estimate:
    middle = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * np.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return Estimate(float(share), float(np.clip(middle - half, 0, share)), float(np.clip(middle + half, share, 1)))


def accuracy(correct: np.ndarray, units: np.ndarray) -> Estimate:
    """`units` names each prediction's sample or group: predictions of one unit are not independent, so it counts once."""
    sizes = np.unique(units, return_counts=True)[1]
    return wilson(float(np.mean(correct)), sizes.sum() ** 2 / np.square(sizes).sum())


def balanced_accuracy(correct: np.ndarray, truth: np.ndarray, units: np.ndarray) -> Estimate:
    """The classes' Wilson intervals, combined by Zou and Donner's recovery of variance estimates."""
    recalls = [accuracy(correct[truth == label], units[truth == label]) for label in np.unique(truth)]
    value, low, high = np.array([(recall.value, recall.low, recall.high) for recall in recalls]).T
    below, above = (np.linalg.norm(value - end) / len(value) for end in (low, high))
    return Estimate(float(value.mean()), float(value.mean() - below), float(value.mean() + above))


def balanced_by_fold(correct: np.ndarray, truth: np.ndarray, fold: Ints) -> Floats:
    """Each fold's part in the pooled balanced accuracy, scaled to average to it even where folds lack a class."""
    _, code, counts = np.unique(truth, return_inverse=True, return_counts=True)
    parts = np.bincount(np.unique(fold, return_inverse=True)[1], correct / (counts[code] * len(counts)))
    return parts * len(parts)


def corrected_t(differences: Floats, folds: int) -> tuple[Estimate, float]:
    """The mean of per-fold differences and its two-sided p-value, by Nadeau and Bengio's corrected resampled t-test."""
    from scipy.special import stdtr, stdtrit

    mean, freedom = float(differences.mean()), len(differences) - 1
    error = float(np.sqrt(differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))))
    half = float(stdtrit(freedom, 0.975)) * error
    p = 1.0 if abs(mean) < 1e-12 else float(2 * stdtr(freedom, -abs(mean) / max(error, 1e-300)))
    return Estimate(mean, mean - half, mean + half), p
