"""Figures that a batch cannot earn, as they compare only samples of one batch.

For each pair of classes a batch weighs n1 n0 / (n1 + n0), as in Mantel and Haenszel's method. Each figure is a sum over
the predictions, so it also splits into the folds' parts.
"""

import numpy as np

from metafs.api import Bools, Floats, Ints


def weights_within(truth: Ints, batches: Ints) -> Floats:
    """Each prediction's weight in its class's recall. They sum to the class's size, unless it is never compared."""
    sizes = sizes_by_batch(truth, batches)
    weight = _pair_weights(sizes).sum(axis=2)
    weight *= sizes.sum(axis=0) / np.maximum(weight.sum(axis=0), 1e-300)
    return (weight / np.maximum(sizes, 1))[batches, truth]


def balanced_within(truth: Ints, calls: Ints, batches: Ints, folds: Ints) -> Floats:
    """Each fold's part in the balanced accuracy, scaled to average to it.

    Balanced accuracy over K classes is 1/K, plus (K - 1)/K times the mean over pairs (a, b) of how much more often
    class a is called a than class b is. Calls that follow the batch alone make each such difference zero.
    """
    sizes = sizes_by_batch(truth, batches)
    compared = _pair_weights(sizes).sum(axis=0) > 0
    parts = np.zeros(len(truth))
    for one, other in np.argwhere(compared):
        pair = np.flatnonzero((truth == one) | (truth == other))
        parts[pair] += _difference(calls[pair] == one, truth[pair] == one, batches[pair])
    classes = np.count_nonzero(sizes.sum(axis=0))
    return 1 / classes + (classes - 1) / classes * _by_fold(parts, folds) / compared.sum()


def areas_within(scores: Floats, inside: Bools, batches: Ints, folds: Ints) -> Floats:
    """Each fold's part in the AUC: one half, plus the difference in mean quantile between the two sides."""
    # A small batch has few samples in any one fold. As quantiles of their folds, the scores of all can be compared.
    places = quantiles(quantiles(scores, folds), batches)
    return 0.5 + _by_fold(_difference(places, inside, batches), folds)


def _difference(values: Floats | Bools, inside: Bools, batches: Ints) -> Floats:
    """Each sample's part in the weighted mean, over batches, of (mean inside - mean outside)."""
    side, value = centred(inside, batches), centred(values, batches)
    return side * value / (side @ side)  # a batch's sum of side squared is its weight


def centred(values: Floats | Bools, blocks: Ints) -> Floats:
    """Less the mean of each block. What only rounding leaves of a constant is made 0."""
    codes = np.unique(blocks, return_inverse=True)[1]
    rest = values - (np.bincount(codes, values) / np.bincount(codes))[codes]
    return np.where(np.abs(rest) > 1e-13 * np.abs(values), rest, 0.0)


def quantiles(values: Floats, parts: Ints) -> Floats:
    """Each value's place among those of its part, from 0 to 1."""
    from scipy.stats import rankdata

    places = np.empty(len(values))
    for part in np.unique(parts):
        rows = parts == part
        places[rows] = (rankdata(values[rows]) - 0.5) / rows.sum()
    return places


def _by_fold(parts: Floats, folds: Ints) -> Floats:
    return np.bincount(folds, parts) * (folds.max() + 1)


def sizes_by_batch(truth: Ints, batches: Ints) -> Ints:
    """Samples by (batch, class)."""
    sizes = np.zeros((batches.max() + 1, truth.max() + 1), dtype=np.int64)
    np.add.at(sizes, (batches, truth), 1)
    return sizes


def _pair_weights(sizes: Ints) -> Floats:
    """By (batch, class, other class)."""
    one, other = sizes[:, :, None], sizes[:, None, :]
    return one * other / np.maximum(one + other, 1) * (1 - np.eye(sizes.shape[1]))
