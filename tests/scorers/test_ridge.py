import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from metafs.api import Folds
from metafs_plugins.scorers import find_scorer
from scorers.awkward import CLASS_SIZES, SPLITS, assert_agrees, cohort, folds_of, subsets

BALANCED = RidgeClassifier(class_weight="balanced")


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("sizes", CLASS_SIZES)
@pytest.mark.parametrize("split", SPLITS)
def test_agrees_with_few_and_many_genes(class_weight, sizes, split):
    X, y = cohort(sizes, 130)
    estimator = RidgeClassifier(class_weight=class_weight)
    assert_agrees(estimator, X + 5, y, folds_of(y, split), subsets(130, [1, 6, 40, 120]))


@pytest.mark.parametrize("alpha", [1e-3, 1e4])
@pytest.mark.parametrize("split", ["ten folds", "leave one out"])
def test_agrees_on_constant_genes_and_duplicates(alpha, split):
    X, y = cohort((12, 8, 5), 120)
    X[:, 0], X[:, 1], X[:, 2], X[3] = 0.1, 0, X[:, 4], X[4]
    masks = np.arange(120) < np.array([[5], [30], [120]])
    assert_agrees(RidgeClassifier(alpha, class_weight="balanced"), X, y, folds_of(y, split), masks)


@pytest.mark.parametrize("split", ["ten folds", "leave one out"])
def test_agrees_on_a_matrix_too_wide_to_tabulate(split):
    X, y = cohort((12, 8, 5), 3000)
    assert_agrees(BALANCED, X, y, folds_of(y, split), subsets(3000, [4, 2000]))


def test_leaving_out_some_samples_twice_and_others_never():
    X, y = cohort((12, 1), 8)
    left_out = [*np.flatnonzero(y), 7, 2, 7]
    folds = Folds.from_splits([(np.arange(13) != sample, [sample]) for sample in left_out], 13)
    assert_agrees(BALANCED, X, y, folds, subsets(8, [3, 8]))


@pytest.mark.parametrize("split", ["ten folds", "leave one out"])
def test_a_system_that_rounding_would_spoil_is_left_unsolved(split):
    X, y = cohort((12, 8), 40)
    solved = assert_agrees(RidgeClassifier(1e-13), X, y, folds_of(y, split), subsets(40, [3, 40]), may_decline=True)
    assert solved.tolist() == [True, False]


def test_a_tie_is_left_unsolved():
    X, y = cohort((12, 8), 2)
    assert not assert_agrees(BALANCED, X * 0, y, folds_of(y), subsets(2, [2]), may_decline=True).any()


def test_a_long_batch_gives_the_same_labels():
    X, y = cohort((12, 8), 30)
    assert_agrees(BALANCED, X, y, folds_of(y, "one split"), subsets(30, [4] * 140))


@pytest.mark.parametrize(
    "parameters",
    [{"alpha": 0}, {"class_weight": {0: 2}}, {"fit_intercept": False}, {"positive": True}, {"solver": "sag"}],
)
def test_declines(parameters):
    X, y = cohort((8, 8), 3)
    assert find_scorer(RidgeClassifier(**parameters), X, y, folds_of(y)) is None
