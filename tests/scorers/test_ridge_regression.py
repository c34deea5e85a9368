import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

from metafs import predict_subsets
from metafs.task.splits import make_folds
from metafs_plugins.scorers import find_scorer


@pytest.mark.parametrize("cv", [5, "loo", 0.3])
def test_predictions_equal_the_estimators(cv):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(25, 40)) + 100
    X[:, 1], X[:, 2] = X[:, 0], 3.0  # a copy and a constant
    y, folds = 1000 + X[:, 0] + rng.normal(size=25), make_folds(cv, np.zeros(25, dtype=int), None, rng)
    masks = np.r_[np.eye(40, dtype=bool)[:3], rng.random((6, 40)) < 0.3, np.ones((1, 40), dtype=bool)]
    labels, predictions = find_scorer(Ridge(2.0), X, y, folds).predict(masks, True)
    assert not labels.any()
    for mask, found in zip(masks, predictions[..., 0], strict=True):
        splits = map(folds.split, range(len(folds)))
        expected = [Ridge(2.0).fit(X[train][:, mask], y[train]).predict(X[test][:, mask]) for train, test in splits]
        assert found == pytest.approx(np.concatenate(expected), abs=1e-8)
    assert find_scorer(Ridge(positive=True), X, y, folds) is None


def test_predict_subsets_takes_a_regressor():
    rng = np.random.default_rng(0)
    X, y, mask = rng.normal(size=(30, 4)), rng.integers(9, size=30), np.array([True, False, True, True])
    for regressor in (Ridge(), KNeighborsRegressor()):
        assert predict_subsets(regressor, X, y, mask, cv=3)[0] == pytest.approx(
            cross_val_predict(regressor, X[:, mask], y, cv=3)
        )
