"""`RandomForestClassifier`: Breiman's forest, the mean class shares of CART trees on bootstrap samples."""

from typing import Any

from metafs.api import Floats, Folds, Ints, Scorer
from metafs_plugins.scorers._trees import tree_scorer


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    if estimator.max_samples is not None or (estimator.oob_score and not estimator.bootstrap):
        return None
    return tree_scorer(estimator, X, y, folds, estimator.n_estimators, estimator.bootstrap)
