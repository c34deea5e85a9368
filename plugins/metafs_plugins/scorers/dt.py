"""`DecisionTreeClassifier`: one CART tree on each fold's training samples."""

from typing import Any

from metafs.api import Floats, Folds, Ints, Scorer
from metafs_plugins.scorers._trees import tree_scorer


def accept(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    return tree_scorer(estimator, X, y, folds, trees=1, bootstrap=False) if estimator.splitter == "best" else None
