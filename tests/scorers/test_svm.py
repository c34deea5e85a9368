from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from metafs.api import UNSOLVED
from metafs.search.reference import ReferenceScorer
from metafs.search.scoring import SubsetScorer
from metafs_plugins.scorers import find_scorer, svm
from scorers.awkward import CLASS_SIZES, SPLITS, cohort, folds_of, subsets


def assert_agrees(estimator, X, y, folds, masks, tie=2e-3):
    """Scores are those of scikit-learn run to convergence, and so is each label that is not a tie."""
    scorer = find_scorer(estimator, X, y, folds)
    labels, scores = scorer.predict(masks, True)
    assert (labels != UNSOLVED).all()
    np.testing.assert_array_equal(scorer.predict(masks[::-1], False)[0][::-1], labels)
    np.testing.assert_array_equal(scorer.predict(masks[-1:], True)[1], scores[-1:])
    converged = clone(estimator).set_params(**{"tol" if isinstance(estimator, SVC) else "estimator__tol": 1e-6})
    expected_labels, expected = ReferenceScorer(converged, X, y, folds, 1).predict(masks, True)
    close = np.isclose(scores, expected, rtol=tie, atol=tie).all(axis=2)
    for subset, output in np.argwhere(~close):
        train, _ = folds.split(np.searchsorted(folds.bounds, output, side="right") - 1)
        assert rounding_sets_an_intercept(clone(converged).fit(X[train][:, masks[subset]], y[train]))
    ranked = np.sort(expected, axis=2)
    clear = close & (ranked[..., -1] - ranked[..., -2] > 2 * tie)
    np.testing.assert_array_equal(labels[clear], expected_labels[clear])
    if isinstance(estimator, SVC) and y.max() > 1:
        np.testing.assert_array_equal(labels[close], expected_labels[close])


def rounding_sets_an_intercept(model):
    """Whether LIBSVM takes a coefficient that misses its bound by rounding alone for a sample on the margin."""
    for svc in getattr(model, "estimators_", [model]):
        share = np.abs(svc.dual_coef_) / (svc.C * np.repeat(svc.class_weight_, svc.n_support_))
        miss = np.minimum(share, np.abs(1 - share))
        if ((miss > 0) & (miss < 1e-13)).any():
            return True
    return False


@pytest.mark.parametrize("sizes", CLASS_SIZES)
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("estimator", [SVC(), SVC(C=50, gamma=0.05), OneVsRestClassifier(SVC(C=500, gamma=0.02))])
def test_agrees(sizes, split, estimator):
    X, y = cohort(sizes, 40)
    assert_agrees(estimator, X, y, folds_of(y, split), subsets(40, [3, 40]))


@pytest.mark.parametrize("sizes", [(15, 9), (11, 8, 4)])
@pytest.mark.parametrize("against_rest", [False, True])
@pytest.mark.parametrize(
    "parameters",
    [
        {"gamma": "auto"},
        {"kernel": "linear", "C": 0.3},
        {"break_ties": True, "gamma": 1},
        {"class_weight": "balanced"},
        {"class_weight": "balanced", "kernel": "linear", "C": 0.1},
        {"class_weight": {0: 0.3, 1: 4}, "gamma": 0.1},
    ],
)
def test_agrees_on_other_parameters(sizes, against_rest, parameters):
    X, y = cohort(sizes, 10)
    estimator = OneVsRestClassifier(SVC(**parameters)) if against_rest else SVC(**parameters)
    assert_agrees(estimator, X + 2, y, folds_of(y), subsets(10, [2, 9]))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    sizes=st.lists(st.integers(1, 14), min_size=1, max_size=4),
    C=st.sampled_from(np.logspace(-3, 3, 7).tolist()),
    gamma=st.sampled_from([*np.logspace(-4, 2, 7).tolist(), "scale"]),
    split=st.sampled_from(["ten folds", "one split"]),
    seed=st.integers(0, 1000),
)
def test_agrees_with_duplicate_samples_and_constant_genes(sizes, C, gamma, split, seed):
    X, y = cohort([12, *sizes], 12, seed)
    X[:, :2] = 5
    # Half of the duplicates take another sample's class.
    X, y = np.vstack([X, X[:8]]), np.concatenate([y, y[:4], y[-4:]])
    # LIBSVM rounds the kernel to single precision, and C magnifies that.
    tie = 2e-3 if C < 100 else 2e-2
    estimator = OneVsRestClassifier(SVC(C=C, gamma=gamma))
    assert_agrees(estimator, X, y, folds_of(y, split), subsets(12, [1, 6], seed), tie)


@pytest.mark.parametrize("estimator", [SVC(), SVC(C=500, gamma=0.02), SVC(kernel="linear")])
@pytest.mark.parametrize("value", [0.0, 0.5])
def test_agrees_where_no_gene_varies(estimator, value):
    X, y = cohort((15, 9), 2)
    assert_agrees(estimator, np.full_like(X, value), y, folds_of(y), subsets(2, [2]))


def test_agrees_with_more_samples_on_the_margin_than_the_active_set_takes():
    X, y = cohort((200, 160), 30)
    assert_agrees(SVC(C=500, gamma=0.2), X, y, folds_of(y, "repeated"), subsets(30, [30]))


def test_a_solver_that_does_not_converge_leaves_the_subset_to_scikit_learn(monkeypatch):
    monkeypatch.setattr(svm, "SMO_STEPS", 3)
    X, y = cohort((200, 160), 30)
    estimator, folds, masks = SVC(C=500, gamma=0.2), folds_of(y, "repeated"), subsets(30, [30, 2])
    labels, _ = find_scorer(estimator, X, y, folds).predict(masks, False)
    assert (labels[0] == UNSOLVED).all()
    assert (labels[1] != UNSOLVED).all()
    redone, _ = SubsetScorer(estimator, X, y, folds).predict(masks[:1], False)
    np.testing.assert_array_equal(redone, ReferenceScorer(estimator, X, y, folds, 1).predict(masks[:1], False)[0])


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(kernel="poly"),
        SVC(probability=True),
        SVC(max_iter=10),
        SVC(tol=0.1),
        SVC(C=-1),
        SVC(gamma="wide"),
        SVC(class_weight={7: 2}),
        SVC(decision_function_shape="ovo"),
        OneVsRestClassifier(LinearSVC()),
        OneVsRestClassifier(SVC(kernel="sigmoid")),
    ],
)
def test_declines(estimator):
    X, y = cohort((8, 8, 8), 3)
    assert find_scorer(estimator, X, y, folds_of(y)) is None


def test_scorers_in_several_threads_do_not_disturb_each_other():
    X, y = cohort((30, 20, 12), 40)
    scorers = [find_scorer(SVC(C=500, gamma=0.02), X, y, folds_of(y)) for _ in range(4)]
    masks = subsets(40, [2, 10, 30] * 50)
    alone = scorers[0].predict(masks, True)[1]
    with ThreadPoolExecutor(4) as pool:
        for _, scores in pool.map(lambda scorer: scorer.predict(masks, True), scorers):
            np.testing.assert_array_equal(scores, alone)
