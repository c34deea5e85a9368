import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from metafs_plugins.scorers import find_scorer
from scorers.awkward import CLASS_SIZES, SPLITS, assert_agrees, cohort, folds_of, subsets

LDA = LinearDiscriminantAnalysis()
pytestmark = pytest.mark.filterwarnings("ignore:Only one sample available")


@pytest.mark.parametrize("sizes", CLASS_SIZES)
@pytest.mark.parametrize("split", SPLITS)
def test_agrees_with_fewer_and_more_genes_than_samples(sizes, split):
    X, y = cohort(sizes, 80)
    assert_agrees(LDA, X * np.logspace(-3, 3, 80), y, folds_of(y, split), subsets(80, [1, 3, 6, 30, 80]))


def test_agrees_where_genes_outnumber_the_samples_of_only_some_folds():
    X, y = cohort((15, 10), 40)
    assert assert_agrees(LDA, X, y, folds_of(y), subsets(40, [19, 20, 21, 22] * 3), may_decline=True).mean() > 0.7


def test_agrees_on_constant_and_duplicate_genes():
    X, y = cohort((12, 8, 5), 60)
    X[:, 0], X[:, 1], X[:, 2], X[:, 3], X[:, 5] = 3, 0, X[:, 4], y, np.arange(len(y)) == 0
    assert_agrees(LDA, X, y, folds_of(y), np.arange(60) < np.array([[5], [12], [22], [60]]))


@pytest.mark.parametrize("difference", [0, 1e-7])
def test_agrees_where_samples_repeat_and_genes_are_about_as_many(difference):
    X, y = cohort((12, 8, 5), 40)
    first, second = np.flatnonzero(y == 0)[:2]
    X[second] = X[first] + difference * X[second]
    assert_agrees(LDA, X, y, folds_of(y), subsets(40, [18, 19, 20, 21, 40]))


def test_agrees_on_a_matrix_too_wide_to_tabulate():
    X, y = cohort((12, 8, 5), 3000)
    assert_agrees(LDA, X, y, folds_of(y), subsets(3000, [4, 100, 2000]))


@pytest.mark.parametrize("fault", ["near copy", "inexact constant", "class means in line"])
def test_what_scikit_learn_truncates_is_left_to_it(fault):
    X, y = cohort((12, 8, 5), 4)
    if fault == "near copy":
        X[:, 0] = X[:, 1] + 1e-6 * X[:, 0]
    elif fault == "inexact constant":
        X[:, 0] = 0.1
    else:
        X[:, 0] += 1e5 * y
    assert not assert_agrees(LDA, X, y, folds_of(y), np.ones((1, X.shape[1]), bool), may_decline=True).any()


def test_the_priors_decide_where_no_gene_varies():
    X, y = cohort((6, 14), 2)
    labels, _ = find_scorer(LDA, X * 0, y, folds_of(y)).predict(subsets(2, [2]), False)
    assert (labels == 1).all()


@pytest.mark.parametrize("parameters", [{"solver": "lsqr"}, {"tol": 0.1}, {"priors": [0.5, 0.5]}])
def test_declines(parameters):
    X, y = cohort((8, 8), 3)
    assert find_scorer(LinearDiscriminantAnalysis(**parameters), X, y, folds_of(y)) is None
