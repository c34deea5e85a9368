"""How far a panel's out-of-fold scores fall short of a large model's, in accuracy.

Counted errors are too coarse to choose a size by, so accuracy is worked out from correlations, as for Gaussian scores.
The panel's correlation with the outcome is the mean of two estimates: its own, which is noisy, and the large model's
times the correlation between the two, which is steady but cannot show the panel to be the better.
"""

import numpy as np
from scipy.special import ndtr

from metafs.api import Floats, Ints

_TINY = 1e-300


def beyond(scores: Floats, covariates: Floats) -> Floats:
    """What of the scores the centred covariates do not already say."""
    if not covariates.shape[1]:
        return scores
    return scores - covariates @ np.linalg.lstsq(covariates, scores, rcond=None)[0]


def concordance_shortfall(scores: Floats, large: Floats, outcome: Floats) -> float:
    """In the share of pairs of samples that one score puts in the right order."""
    scores, large, outcome = (values - values.mean() for values in (scores, large, outcome))

    def correlation(first: Floats, second: Floats) -> float:
        return float(first @ second) / max(float(np.linalg.norm(first) * np.linalg.norm(second)), _TINY)

    best = correlation(large, outcome)
    own = (correlation(scores, outcome) + best * correlation(scores, large)) / 2
    return float(np.arcsin(np.clip(best, -1, 1)) - np.arcsin(np.clip(own, -1, 1))) / np.pi


def class_shortfall(scores: Floats, large: Floats, y: Ints) -> float:
    """In balanced accuracy: a sample can be lost to each of the other classes. Both have a column for each class."""
    present, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    averaging = (codes == np.arange(len(present))[:, None]) / sizes[:, None]
    first, second = np.triu_indices(len(present), 1)

    def margins(values: Floats) -> Floats:
        """How far each sample's score for its own class lies above that for each other."""
        return values[np.arange(len(y)), y][:, None] - values[:, present]

    def covariance(one: Floats, other: Floats) -> Floats:
        """For each pair of classes, weighed equally. A margin changes its sign from the first to the second."""
        products = averaging @ (one * other)
        one_mean, other_mean = (
            means[first, second] - means[second, first] for means in (averaging @ one, averaging @ other)
        )
        return (products[first, second] + products[second, first]) / 2 - one_mean * other_mean / 4

    def correlation(one: Floats, other: Floats) -> Floats:
        return covariance(one, other) / np.sqrt(np.maximum(covariance(one, one) * covariance(other, other), _TINY))

    panel, teacher, truth = margins(scores), margins(large), margins(np.eye(scores.shape[1])[y])
    best = correlation(teacher, truth)
    own = (correlation(panel, truth) + best * correlation(panel, teacher)) / 2
    return float(2 * np.sum(_accuracy(best) - _accuracy(own)) / len(present))


def _accuracy(correlation: Floats) -> Floats:
    return ndtr(correlation / np.sqrt(np.maximum(1 - correlation**2, 1e-3)))
