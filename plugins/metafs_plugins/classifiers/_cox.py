"""Cox regression as a scikit-learn estimator."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from metafs.api import Floats, Pairs, fit_cox


class CoxRegression(BaseEstimator):
    """`y` comes from `metafs.api.survival_outcome`. `predict` gives log hazard ratios to the mean training sample."""

    takes_strata = True

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Floats, y: np.ndarray) -> Self:
        X = np.asarray(X, dtype=np.float64)
        self.mean_, self.coef_ = X.mean(axis=0), fit_cox(X, y, self.alpha).weights
        return self

    def predict(self, X: Floats) -> Floats:
        return (np.asarray(X) - self.mean_) @ self.coef_

    def score(self, X: Floats, y: np.ndarray) -> float:
        """Harrell's concordance."""
        return float(Pairs(y).concordance(self.predict(X)[None])[0])
