import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from metafs.api import roc_area
from metafs.task.class_measures import balanced_by_fold, share
from metafs.task.predictions import Answers
from metafs.task.task import Task
from metafs.validation.nested import pooled
from metafs.validation.resampling import Resampling


def test_repeats_do_not_narrow_the_interval():
    correct, samples = np.arange(62) < 50, np.arange(62)
    twice = share(np.tile(correct, 2), np.tile(samples, 2))
    assert (twice.low, twice.high) == pytest.approx(tuple(binomtest(50, 62).proportion_ci(method="exact")))


@pytest.mark.parametrize(("sizes", "shift"), [((31, 31), 0.0), ((40, 22), 0.7), ((48, 12), 0.7), ((40, 22), 1.4)])
def test_coverage_of_the_true_accuracy(sizes, shift):
    """A filter and a nearest-centroid rule on Gaussian genes, whose accuracy on new samples has a closed form."""
    rng, y = np.random.default_rng(0), np.repeat([0, 1], sizes)
    effect = np.where(np.arange(100) < 5, shift, 0.0)
    task = Task.from_arrays(np.zeros((len(y), 1)), y)
    splits = Resampling().splits(task, 0)
    covered, widths = [], []
    for _ in range(300 if shift else 2000):
        X = rng.normal(size=(len(y), 100)) + y[:, None] * effect
        answers, recalls = [], []
        for split in splits:
            first, second = (X[split.train][y[split.train] == label].mean(axis=0) for label in (0, 1))
            weights = (second - first) * (np.abs(second - first) >= np.sort(np.abs(second - first))[-5])
            cut = weights @ (first + second) / 2
            margin = X[split.test] @ weights - cut
            answers.append(Answers(np.column_stack([-margin, margin]), (margin > 0).astype(int), False))
            recalls.append(ndtr(np.array([cut, weights @ effect - cut]) / np.linalg.norm(weights)))
        recall = np.mean(recalls, axis=0)
        plain, balanced, *_ = task.target.measures(pooled(task, splits, answers))
        widths.append(plain.high - plain.low)
        covered.append([plain.low <= recall[y].mean() <= plain.high, balanced.low <= recall.mean() <= balanced.high])
    assert np.mean(covered, axis=0).min() >= 0.94
    widest_if_independent = np.ptp(binomtest(len(y) // 2, len(y)).proportion_ci(method="exact"))
    assert np.mean(widths) < 1.2 * widest_if_independent


def test_fold_parts_average_to_the_pooled_balanced_accuracy():
    truth, correct = np.array([0, 0, 0, 1]), np.array([True, False, True, True])
    assert balanced_by_fold(correct, truth, np.array([0, 0, 1, 1])).mean() == pytest.approx((2 / 3 + 1) / 2)


def test_the_area_is_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    scores, inside = rng.integers(5, size=(4, 30)).astype(float), rng.random(30) < 0.3
    assert roc_area(scores, inside) == pytest.approx([roc_auc_score(inside, row) for row in scores])
