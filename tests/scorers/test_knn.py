import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from metafs.api import Folds
from metafs_plugins.scorers import find_scorer
from scorers.awkward import CLASS_SIZES, SPLITS, assert_agrees, cohort, folds_of, subsets


@pytest.mark.parametrize("sizes", CLASS_SIZES)
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_agrees(sizes, split, weights):
    X, y = cohort(sizes, 40)
    assert_agrees(KNeighborsClassifier(4, weights=weights), X, y, folds_of(y, split), subsets(40, [1, 7, 40]))


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(
    sizes=st.lists(st.integers(1, 15), min_size=1, max_size=8),
    k=st.integers(1, 12),
    weights=st.sampled_from(["uniform", "distance"]),
    magnitude=st.integers(-6, 6),
    seed=st.integers(0, 1000),
)
def test_agrees_with_duplicate_samples_and_constant_genes(sizes, k, weights, magnitude, seed):
    X, y = cohort([15, *sizes], 20, seed)
    X[:, :3] = 5
    X, y = np.vstack([X, X[:6]]) * 10.0**magnitude, np.append(y, y[:6])
    # The brute-force search of scikit-learn does not find a duplicate at a distance of exactly 0.
    estimator = KNeighborsClassifier(k, weights=weights, algorithm="kd_tree")
    assert_agrees(estimator, X, y, folds_of(y), subsets(20, [4, 19], seed))


def test_agrees_on_a_cohort_too_large_to_keep_all_distances():
    X, y = cohort((200, 150, 51), 30)
    assert_agrees(KNeighborsClassifier(10), X, y, folds_of(y), subsets(30, [2, 30]))


def test_agrees_on_samples_that_are_never_trained_on_or_tested_twice():
    X, y = cohort((20, 20), 20)
    folds = Folds.from_splits([(range(10, 30), [39, 3, 3, 12]), (range(5, 15), [3, 0])], len(y))
    assert_agrees(KNeighborsClassifier(3), np.asfortranarray(X), y, folds, subsets(20, [3, 20]))


def test_of_equally_distant_samples_the_earlier_one_counts():
    X, y = np.array([[0.0], [1], [-1], [1]]), np.array([0, 1, 2, 0])
    folds = Folds.from_splits([([1, 2, 3], [0])], len(y))
    assert find_scorer(KNeighborsClassifier(1), X, y, folds).predict(subsets(1, [1]), False)[0].item() == 1


@pytest.mark.parametrize(
    "parameters",
    [{"p": 1}, {"metric": "cosine"}, {"weights": np.exp}, {"metric_params": {"w": [1, 2]}}, {"n_neighbors": 15}],
)
def test_declines(parameters):
    X, y = cohort((8, 8), 2)
    assert find_scorer(KNeighborsClassifier(**parameters), X, y, folds_of(y)) is None
