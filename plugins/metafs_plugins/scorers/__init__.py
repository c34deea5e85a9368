"""Compiled stand-ins for scikit-learn estimators. Each module has `accept`, which returns a scorer or None."""

from importlib import import_module
from typing import Any

from metafs.api import Floats, Folds, Ints, Scorer

# Imported on demand, so that a run compiles only the kernels that it uses.
_MODULES = {
    "CoxRegression": "cox",
    "DecisionTreeClassifier": "dt",
    "GaussianNB": "nb",
    "KNeighborsClassifier": "knn",
    "LinearDiscriminantAnalysis": "lda",
    "OneVsRestClassifier": "svm",
    "RandomForestClassifier": "rf",
    "Ridge": "ridge_regression",
    "RidgeClassifier": "ridge",
    "SVC": "svm",
}


def find_scorer(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    # A subclass may behave differently, so only scikit-learn's classes and our own count.
    kind = type(estimator)
    if not kind.__module__.startswith(("sklearn.", "metafs_plugins.")) or kind.__name__ not in _MODULES:
        return None
    return import_module(f"{__name__}.{_MODULES[kind.__name__]}").accept(estimator, X, y, folds)
