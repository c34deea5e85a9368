import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from metafs.api import UNSOLVED
from metafs.search.reference import ReferenceScorer
from metafs_plugins.scorers import _trees, find_scorer
from scorers.awkward import CLASS_SIZES, SPLITS, assert_agrees, cohort, folds_of, subsets


@pytest.mark.parametrize("sizes", [*CLASS_SIZES, (70, 50, 40)])
@pytest.mark.parametrize("split", SPLITS)
def test_one_gene_leaves_no_tie_so_the_tree_is_scikit_learns(sizes, split):
    X, y = cohort(sizes, 4)
    # Repeated values, a constant, and values too close to split.
    X[:, 1], X[:, 2], X[:, 3] = X[:, 1].round(), 0.1, X[:, 3].round() + 3e-8 * (y == 0)
    assert_agrees(DecisionTreeClassifier(), X, y, folds_of(y, split), np.eye(4, dtype=bool))


@pytest.mark.parametrize(
    ("sizes", "parameters"),
    [
        ((90, 25), {"max_depth": 1}),
        ((90, 13, 12), {"max_depth": 1}),
        ((300, 250, 200), {"max_depth": 3}),
        ((300, 250, 200), {"min_samples_leaf": 60}),
        ((300, 250, 200), {"min_samples_split": 200}),
    ],
)
def test_large_nodes_leave_no_tie_so_the_tree_is_scikit_learns(sizes, parameters):
    X, y = cohort(sizes, 12)
    tree = DecisionTreeClassifier(**parameters, random_state=0)
    assert_agrees(tree, X, y, folds_of(y, "one split"), subsets(12, [2, 3, 5, 8, 12]))


def test_with_ties_the_tree_is_one_of_scikit_learns():
    X, y = cohort((90, 13, 12), 12)
    folds, masks = folds_of(y, "one split"), subsets(12, [2, 3, 5, 8, 12])
    trees = [DecisionTreeClassifier(max_depth=2, random_state=seed) for seed in range(20)]
    theirs = np.array([ReferenceScorer(tree, X, y, folds, 1).predict(masks, True)[1] for tree in trees])
    ours = find_scorer(trees[0], X, y, folds).predict(masks, True)[1]
    assert np.isclose(ours, theirs).all(axis=(2, 3)).any(axis=0).all()


def test_a_forest_without_randomness_is_scikit_learns():
    X, y = cohort((300, 250, 200), 6)
    forest = RandomForestClassifier(3, max_depth=3, max_features=None, bootstrap=False, random_state=0)
    assert_agrees(forest, X, y, folds_of(y, "one split"), subsets(6, [2, 6]))


@pytest.mark.parametrize("sizes", [(40, 22), (20, 15, 15, 10)])
def test_mean_accuracy_is_within_a_point_of_scikit_learns(sizes):
    X, y = cohort(sizes, 100)
    folds, masks, tree = folds_of(y), subsets(100, [5, 10, 20] * 70), DecisionTreeClassifier(random_state=0)
    ours = find_scorer(tree, X, y, folds).predict(masks, False)[0]
    theirs = ReferenceScorer(tree, X, y, folds, 1).predict(masks, False)[0]
    assert (ours == y[folds.tested]).mean() == pytest.approx((theirs == y[folds.tested]).mean(), abs=0.01)


@pytest.mark.parametrize("parameters", [{}, {"min_samples_leaf": 4}, {"max_features": 0.7, "max_depth": 2}])
def test_large_forests_converge_on_scikit_learns_probabilities(parameters):
    X, y = cohort((30, 20, 12), 9)
    X[:, :3], X[:, 3] = 1, X[:, 3].round()
    folds, masks = folds_of(y, "one split"), subsets(9, [9])
    forest = RandomForestClassifier(2000, **parameters, random_state=0)
    theirs = ReferenceScorer(forest, X, y, folds, 1).predict(masks, True)[1]
    ours = find_scorer(forest.set_params(n_estimators=20_000), X, y, folds).predict(masks, True)[1]
    # The standard error of a probability is at most 0.012.
    assert np.abs(ours - theirs).max() < 0.04
    assert np.abs(ours - theirs).mean() < 0.01


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(random_state=3), RandomForestClassifier(random_state=3)])
def test_a_result_depends_on_the_subset_and_the_seed_alone(estimator, monkeypatch):
    X, y = cohort((20, 15, 10), 40)
    folds, masks = folds_of(y), subsets(40, [1, 4, 9, 25, 40])
    labels, scores = find_scorer(estimator, X, y, folds).predict(masks, True)
    np.testing.assert_allclose(scores.sum(axis=2), 1)
    # Without scores the vote stops early.
    np.testing.assert_array_equal(find_scorer(estimator, X, y, folds).predict(masks[::-1], False)[0][::-1], labels)
    monkeypatch.setattr(_trees, "_REMEMBERED_ROOTS", 0)
    monkeypatch.setattr(_trees, "_SORTED_VALUES", 25 * len(X))
    sorted_alone = find_scorer(estimator, X, y, folds).predict(masks, True)
    np.testing.assert_array_equal(sorted_alone[1][:4], scores[:4])
    assert (sorted_alone[0][4] == UNSOLVED).all()
    monkeypatch.undo()
    reseeded = find_scorer(clone(estimator).set_params(random_state=4), X, y, folds).predict(masks, True)[1]
    assert (reseeded != scores).any()


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(criterion="entropy"),
        DecisionTreeClassifier(splitter="random"),
        DecisionTreeClassifier(ccp_alpha=0.1),
        DecisionTreeClassifier(min_samples_leaf=0.1),
        DecisionTreeClassifier(monotonic_cst=[1, 0, 0]),
        RandomForestClassifier(class_weight="balanced"),
        RandomForestClassifier(max_samples=5),
        RandomForestClassifier(max_leaf_nodes=4),
    ],
)
def test_declines(estimator):
    X, y = cohort((8, 8), 3)
    assert find_scorer(estimator, X, y, folds_of(y)) is None
