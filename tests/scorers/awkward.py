"""Awkward cohorts and folds, and the comparison with scikit-learn, for the scorers that are exact."""

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit

from metafs.api import UNSOLVED, Folds
from metafs.search.reference import ReferenceScorer
from metafs_plugins.scorers import find_scorer

SPLITS = {
    "ten folds": lambda y: KFold(10, shuffle=True, random_state=0).split(y),
    "leave one out": lambda y: LeaveOneOut().split(y),
    "repeated": lambda y: RepeatedKFold(n_splits=3, n_repeats=3, random_state=0).split(y),
    "one split": lambda y: ShuffleSplit(1, test_size=0.4, random_state=0).split(y),
    # Each fold lacks a class, so that two classes leave a single one.
    "grouped by class": lambda y: GroupKFold(y.max() + 1).split(y, groups=y),
}
CLASS_SIZES = [(15, 9), (11, 8, 4, 2, 1)]


def cohort(sizes, genes, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(size=(len(y), genes)) + 0.7 * rng.normal(size=(len(sizes), genes))[y], y


def folds_of(y, name="ten folds"):
    return Folds.from_splits(SPLITS[name](y), len(y))


def subsets(genes, sizes, seed=0):
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(genes) < size for size in sizes])


def assert_agrees(estimator, X, y, folds, masks, may_decline=False):
    """Labels and scores are scikit-learn's, and the same in any batch. Returns which subsets were solved."""
    scorer = find_scorer(estimator, X, y, folds)
    labels, scores = scorer.predict(masks, True)
    solved = (labels != UNSOLVED).all(axis=1)
    assert may_decline or solved.all()
    np.testing.assert_array_equal(scorer.predict(masks[::-1], False)[0][::-1], labels)
    np.testing.assert_array_equal(scorer.predict(masks[-1:], True)[1], scores[-1:])
    if solved.any():
        expected_labels, expected_scores = ReferenceScorer(estimator, X, y, folds, 1).predict(masks[solved], True)
        np.testing.assert_array_equal(labels[solved], expected_labels)
        np.testing.assert_allclose(scores[solved], expected_scores, rtol=1e-6, atol=1e-6)
    return solved
