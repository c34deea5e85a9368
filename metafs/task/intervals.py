"""95% intervals for shares and AUCs, and the test that compares two methods on the same folds."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtr, stdtrit

from metafs.api import Floats


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def independent_samples(units: np.ndarray, weights: Floats | None = None) -> float:
    """Kish's effective number. `units` names each prediction's sample or group, which counts once however often."""
    sizes = np.bincount(np.unique(units, return_inverse=True)[1], weights)
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


def proportion(share: float, samples: float) -> Estimate:
    """Clopper and Pearson's interval. Wilson's is narrower, and covers too rarely where folds share training data."""
    right, wrong = share * samples, (1 - share) * samples
    low = betaincinv(right, wrong + 1, 0.025) if right else 0.0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1.0
    return Estimate(float(share), float(low), float(high))


def mean_of(estimates: list[Estimate]) -> Estimate:
    """The mean of independent estimates, by Zou and Donner's recovery of variance estimates."""
    value, low, high = np.array(estimates).T
    below, above = (np.linalg.norm(value - end) / len(value) for end in (low, high))
    return Estimate(float(value.mean()), float(value.mean() - below), float(value.mean() + above))


def area(value: float, inside: float, outside: float) -> Estimate:
    """For an AUC between so many samples inside a class and outside it.

    This is Newcombe's score interval (2006, method 5), which unlike DeLong's keeps a width when the AUC is 1.
    """
    from scipy.optimize import brentq

    def beyond_the_limit(true_area: float) -> float:
        shape = 1 + ((inside + outside) / 2 - 1) * ((1 - true_area) / (2 - true_area) + true_area / (1 + true_area))
        error = np.sqrt(true_area * (1 - true_area) * shape / (inside * outside))
        return float(abs(true_area - value) - ndtri(0.975) * error)

    middle = min(max(value, 1e-9), 1 - 1e-9)
    low = brentq(beyond_the_limit, 0, middle) if value > 1e-9 else 0.0
    high = brentq(beyond_the_limit, middle, 1) if value < 1 - 1e-9 else 1.0
    return Estimate(float(value), low, high)


def corrected_t(differences: Floats, folds: int) -> tuple[Estimate, float]:
    """The mean of per-fold differences and its two-sided p-value, by Nadeau and Bengio's corrected resampled t-test."""
    # Further repeats add no samples. With their degrees of freedom, ten repeats reject equal methods 7% of the time.
    mean, freedom = float(differences.mean()), min(len(differences), 2 * folds) - 1
    error = float(np.sqrt(differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))))
    return t_test(mean, error, freedom)


def t_test(mean: float, error: float, freedom: float) -> tuple[Estimate, float]:
    half = float(stdtrit(freedom, 0.975) * error)
    p = 1.0 if abs(mean) < 1e-12 else float(2 * stdtr(freedom, -abs(mean) / max(error, 1e-300)))
    return Estimate(mean, mean - half, mean + half), p
