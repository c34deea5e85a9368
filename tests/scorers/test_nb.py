import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from metafs_plugins.scorers import _moments, find_scorer
from scorers.awkward import CLASS_SIZES, SPLITS, assert_agrees, cohort, folds_of, subsets


@pytest.mark.parametrize("sizes", CLASS_SIZES)
@pytest.mark.parametrize("split", SPLITS)
def test_agrees(sizes, split):
    X, y = cohort(sizes, 200)
    assert_agrees(GaussianNB(), X, y, folds_of(y, split), subsets(200, [1, 7, 200]))


@pytest.mark.parametrize("smoothing", [1e-9, 1e-3, 10])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_agrees_on_constant_duplicate_and_unevenly_scaled_genes(smoothing, scale):
    X, y = cohort((12, 8, 5), 100)
    X[:, 0], X[:, 1], X[:, 2], X[y == 1, 3] = 0.1, 0, X[:, 4], 2
    X[:, 50:] *= 1000
    masks = np.arange(100) < np.array([[5], [50], [100]])
    assert_agrees(GaussianNB(var_smoothing=smoothing), X * scale, y, folds_of(y), masks)


def test_agrees_when_each_subset_needs_its_own_table(monkeypatch):
    monkeypatch.setattr(_moments, "_TABLE_NUMBERS", 100)
    X, y = cohort((12, 8, 5), 30)
    assert_agrees(GaussianNB(), X, y, folds_of(y, "leave one out"), subsets(30, [2, 20]))


@pytest.mark.parametrize("constant", [0.0, 0.1])
def test_only_constant_genes_are_left_unsolved(constant):
    X, y = cohort((12, 8), 2)
    assert not assert_agrees(GaussianNB(), np.full_like(X, constant), y, folds_of(y), subsets(2, [2]), True).any()


def test_declines_given_priors():
    X, y = cohort((8, 8), 3)
    assert find_scorer(GaussianNB(priors=[0.5, 0.5]), X, y, folds_of(y)) is None
