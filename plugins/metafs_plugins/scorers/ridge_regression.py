"""`Ridge`: the normal equations of all subsets of one size are solved in one call."""

from typing import Any

import numpy as np

from metafs.api import UNSOLVED, Bools, Floats, Folds, Ints, Scorer
from metafs_plugins.scorers._sizes import by_size

_WIDEST = 300  # beyond this many genes scikit-learn is as quick


def accept(estimator: Any, X: Floats, y: Floats, folds: Folds) -> Scorer | None:
    alpha = estimator.alpha
    implemented = (
        y.dtype.kind == "f"
        and isinstance(alpha, int | float)
        and 0 < alpha < np.inf
        and estimator.solver in ("auto", "cholesky", "svd")
        and estimator.fit_intercept
        and not estimator.positive
    )
    return RidgeRegressionScorer(X, y, folds, alpha) if implemented else None


class RidgeRegressionScorer:
    def __init__(self, X: Floats, y: Floats, folds: Folds, alpha: float) -> None:
        self.genes, self.y, self.folds, self.alpha = np.ascontiguousarray((X - X.mean(axis=0)).T), y, folds, alpha
        self.means = self.genes @ folds.train.T / folds.train.sum(axis=1)  # (genes, folds)

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats]:
        scores = np.full((len(masks), len(self.folds.tested)), np.nan)
        for rows, columns in by_size(masks, len(self.y)):
            if columns.shape[1] <= _WIDEST:
                scores[rows] = self._cross_validate(columns)
        return np.where(np.isfinite(scores), 0, UNSOLVED), scores[..., None]

    def _cross_validate(self, columns: Ints) -> Floats:
        values = self.genes[columns]  # (subsets, genes, samples)
        whole = values @ values.swapaxes(1, 2) + self.alpha * np.eye(columns.shape[1])
        predictions = []
        for fold, trains in enumerate(self.folds.train):
            left_out, means, level = values[..., ~trains], self.means[columns, fold][..., None], self.y[trains].mean()
            scatter = whole - left_out @ left_out.swapaxes(1, 2) - trains.sum() * means @ means.swapaxes(1, 2)
            weights = np.linalg.solve(scatter, values @ (trains * (self.y - level))[:, None])
            predictions.append(level + np.sum(weights * (values[..., self.folds.split(fold)[1]] - means), axis=1))
        return np.concatenate(predictions, axis=1)
