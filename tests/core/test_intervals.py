import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest

from metafs.search.recipe import Validation
from metafs.task import intervals
from metafs.validation.nested import outer_splits


def test_repeats_do_not_narrow_the_interval():
    correct, samples = np.arange(62) < 50, np.arange(62)
    twice = intervals.accuracy(np.tile(correct, 2), np.tile(samples, 2))
    assert (twice.low, twice.high) == pytest.approx(tuple(binomtest(50, 62).proportion_ci(method="exact")))


@pytest.mark.parametrize(("sizes", "shift"), [((31, 31), 0.0), ((40, 22), 0.7), ((48, 12), 0.7), ((40, 22), 1.4)])
def test_coverage_of_the_true_accuracy(sizes, shift):
    """A filter and a nearest-centroid rule on Gaussian genes, whose accuracy on new samples has a closed form."""
    rng, y = np.random.default_rng(0), np.repeat([0, 1], sizes)
    effect = np.where(np.arange(100) < 5, shift, 0.0)
    splits = outer_splits(Validation(), y, None, 0)
    rows = np.concatenate([split.test for split in splits])
    covered = []
    for _ in range(400):
        X = rng.normal(size=(len(y), 100)) + y[:, None] * effect
        predicted, recalls = [], []
        for split in splits:
            first, second = (X[split.train][y[split.train] == label].mean(axis=0) for label in (0, 1))
            weights = (second - first) * (np.abs(second - first) >= np.sort(np.abs(second - first))[-5])
            cut = weights @ (first + second) / 2
            predicted.append(X[split.test] @ weights > cut)
            recalls.append(ndtr(np.array([cut, weights @ effect - cut]) / np.linalg.norm(weights)))
        correct, recall = np.concatenate(predicted) == y[rows], np.mean(recalls, axis=0)
        plain, balanced = intervals.accuracy(correct, rows), intervals.balanced_accuracy(correct, y[rows], rows)
        covered.append([plain.low <= recall[y].mean() <= plain.high, balanced.low <= recall.mean() <= balanced.high])
    assert np.mean(covered, axis=0).min() >= (0.93 if shift else 0.90)


def test_fold_parts_average_to_the_pooled_balanced_accuracy():
    truth, correct = np.array([0, 0, 0, 1]), np.array([True, False, True, True])
    assert intervals.balanced_by_fold(correct, truth, np.array([1, 1, 2, 2])).mean() == pytest.approx((2 / 3 + 1) / 2)
