from typing import ClassVar

import numpy as np

from metafs.api import Field, Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import scores_from_order


class SvmRfe(Prefilter):
    """Recursive elimination of the genes that weigh least in a linear SVM (Guyon et al. 2002)."""

    name: ClassVar[str] = "svm_rfe"
    citation = "Guyon et al. 2002"

    C: float = Field(1.0, gt=0, description="the price of a margin violation")
    step: float = Field(0.2, gt=0, lt=1, description="share of the remaining genes dropped a round")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        order, left = np.arange(X.shape[1]), X.shape[1]
        while left > 1:
            weights = self._weights(X[:, order[:left]], y)
            order[:left] = order[np.argsort(-np.square(weights).sum(axis=0), kind="stable")]
            left -= max(1, int(self.step * left))
        return scores_from_order(order, X.shape[1])

    def _weights(self, X: Floats, y: Ints) -> Floats:
        from sklearn.svm import SVC

        machine = SVC(kernel="linear", C=self.C, class_weight="balanced")
        if X.shape[1] <= len(X):
            return machine.fit(X, y).coef_
        # The weights lie in the span of the samples, which has far fewer dimensions than there are genes.
        squares, axes = np.linalg.eigh(X @ X.T)
        lengths = np.sqrt(np.maximum(squares, max(squares[-1], 1.0) * 1e-12))
        return machine.fit(axes * lengths, y).coef_ @ (axes / lengths).T @ X
