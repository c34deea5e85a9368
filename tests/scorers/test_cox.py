import numpy as np
import pytest

from metafs.api import UNSOLVED, survival_outcome
from metafs.task.splits import make_folds
from metafs_plugins.classifiers._cox import CoxRegression
from metafs_plugins.scorers import find_scorer


def problem(patients, strata, cv):
    rng = np.random.default_rng(patients)
    X = rng.normal(size=(patients, 40)) + 5
    X[:, 1], X[:, 2] = X[:, 0], 3.0  # a copy and a constant
    time = rng.exponential(6 * np.exp(5 - X[:, 0])).round()
    y = survival_outcome(time, rng.random(patients) < 0.6, rng.integers(strata, size=patients) if strata else None)
    masks = np.r_[np.eye(40, dtype=bool)[:3], rng.random((6, 40)) < 0.3, np.ones((1, 40), dtype=bool)]
    return X, y, make_folds(cv, y["event"] * 1, None, rng), masks


@pytest.mark.parametrize(("patients", "strata", "cv"), [(120, 0, 5), (25, 0, "loo"), (90, 12, 3), (60, 2, 0.3)])
@pytest.mark.parametrize("alpha", [3.0, 30.0])
def test_risks_equal_the_estimators(patients, strata, cv, alpha):
    X, y, folds, masks = problem(patients, strata, cv)
    estimator = CoxRegression(alpha)
    labels, risks = find_scorer(estimator, X, y, folds).predict(masks, True)
    assert not labels.any()
    for mask, found in zip(masks, risks[..., 0], strict=True):
        splits = map(folds.split, range(len(folds)))
        expected = [estimator.fit(X[train][:, mask], y[train]).predict(X[test][:, mask]) for train, test in splits]
        assert found == pytest.approx(np.concatenate(expected), abs=1e-6)


def test_a_fit_that_runs_away_is_left_to_the_estimator():
    X, y, folds, masks = problem(60, 0, 5)
    X[:, 0] = -y["time"].argsort().argsort()
    y = survival_outcome(-X[:, 0], y["event"])
    labels, _ = find_scorer(CoxRegression(1e-6), X, y, folds).predict(masks[:1], True)
    assert (labels == UNSOLVED).any()
    assert find_scorer(CoxRegression(0), X, y, folds) is None
