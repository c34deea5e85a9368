"""Predictions by the scikit-learn estimator itself: the held-out ones, and the slow path of a search."""

import time
from typing import Any

import numpy as np

from metafs.api import Bools, Floats, Folds, Ints, survival_outcome
from metafs.errors import MetafsError

# Worker processes take about this long to start, so a smaller job is done sooner without them.
_SECONDS_BEFORE_WORKERS = 1.0


def holds_classes(y: np.ndarray) -> bool:
    """Otherwise it holds continuous values or survival records, and an estimator gives each sample one score."""
    return y.dtype.kind in "iu"


def gives_probabilities(estimator: Any) -> bool:
    """Whether class scores are probabilities. An estimator with no scores of its own is taken as certain."""
    return hasattr(estimator, "predict_proba") or not hasattr(estimator, "decision_function")


@np.errstate(divide="ignore", invalid="ignore")
def fit_predict(
    estimator: Any, X: Floats, y: Ints, new: Floats, classes: int, probabilities: bool | None
) -> tuple[Ints, Floats | None]:
    """Fit a copy on (X, y); return its class codes for `new` and, unless `probabilities` is None, class scores."""
    from sklearn.base import clone
    from sklearn.dummy import DummyClassifier

    present = np.unique(y)
    try:
        model = (clone(estimator) if len(present) > 1 else DummyClassifier()).fit(X, y)
        labels = model.predict(new)
    except (ValueError, TypeError, IndexError) as error:
        if not _flat_within_classes(X, y):
            raise _failure(estimator, error) from error
        model = DummyClassifier().fit(X, y)
        labels = model.predict(new)
    labels = np.asarray(labels, dtype=np.int64)
    if probabilities is None:
        return labels, None
    scores = np.full((len(new), classes), 0.0 if probabilities else -np.inf)
    method = getattr(model, "predict_proba" if probabilities else "decision_function", None)
    if method is None:
        scores[np.arange(len(new)), labels] = 1.0
    else:
        values = method(new)
        if np.isnan(values).any() and _flat_within_classes(X, y):
            values = np.where(np.isnan(values), 1 / len(present) if probabilities else 0.0, values)
        scores[:, present] = np.column_stack([-values, values]) if values.ndim == 1 else values
    return labels, scores


def fit_score(estimator: Any, X: Floats, y: np.ndarray, new: Floats) -> Floats:
    """Fit a copy on (X, y), and return its value or risk for each of `new`, as one column."""
    from sklearn.base import clone

    if y.dtype.names and not getattr(estimator, "takes_strata", False):
        y = survival_outcome(y["time"], y["event"])
    try:
        model = clone(estimator).fit(X, y)
        scores = np.asarray(model.predict(new), dtype=np.float64).reshape(len(new), 1)
        if not np.isfinite(scores).all():
            raise ValueError("it predicted a value that is not finite")
    except (ValueError, TypeError, IndexError, ArithmeticError) as error:
        raise _failure(estimator, error) from error
    # Those of scikit-survival's models that predict a time, and not a risk, say so in this attribute.
    return scores if getattr(model, "_predict_risk_score", True) else -scores


def _failure(estimator: Any, error: Exception) -> MetafsError:
    return MetafsError(f"The classifier {type(estimator).__name__} failed: {' '.join(str(error).split())}")


def _flat_within_classes(X: Floats, y: Ints) -> bool:
    """A search is bound to try such genes, on which LDA fails and naive Bayes gives NaN. Elsewhere those are faults."""
    return not any(np.ptp(X[y == code], axis=0).any() for code in np.unique(y))


class ReferenceScorer:
    def __init__(
        self, estimator: Any, X: Floats, y: Ints, folds: Folds, n_jobs: int | None, probabilities: bool | None = None
    ) -> None:
        self.estimator, self.X, self.y, self.folds, self.n_jobs = estimator, X, y, folds, n_jobs
        self.probabilities = gives_probabilities(estimator) if probabilities is None else probabilities
        self._seconds = 0.0

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        from joblib import Parallel, delayed

        probabilities = self.probabilities if with_scores else None
        jobs = ((self.estimator, self.X[:, mask], self.y, self.folds, probabilities) for mask in masks)
        results: list[tuple[Ints, Floats | None]] = []
        while len(results) < len(masks) and (self.n_jobs == 1 or self._seconds < _SECONDS_BEFORE_WORKERS):
            started = time.perf_counter()
            results.append(_cross_validate(*next(jobs)))
            self._seconds += time.perf_counter() - started
        if len(results) < len(masks):
            results += Parallel(n_jobs=self.n_jobs)(delayed(_cross_validate)(*job) for job in jobs)
        labels, scores = zip(*results, strict=True)
        return np.array(labels), np.array(scores) if with_scores else None


def _cross_validate(
    estimator: Any, X: Floats, y: Ints, folds: Folds, probabilities: bool | None
) -> tuple[Ints, Floats | None]:
    if not holds_classes(y):
        splits = map(folds.split, range(len(folds)))
        risks = np.concatenate([fit_score(estimator, X[train], y[train], X[test]) for train, test in splits])
        return np.zeros(len(risks), dtype=np.int64), risks
    results = [
        fit_predict(estimator, X[train], y[train], X[test], int(y.max()) + 1, probabilities)
        for train, test in map(folds.split, range(len(folds)))
    ]
    labels, scores = zip(*results, strict=True)
    return np.concatenate(labels), None if probabilities is None else np.concatenate(scores)
