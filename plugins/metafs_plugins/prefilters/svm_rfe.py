from itertools import combinations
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
        """A row for each pair of classes."""
        from sklearn.svm import SVC

        # BLAS makes the samples' inner products many times faster than libsvm does.
        machine = SVC(kernel="precomputed", C=self.C, class_weight="balanced").fit(X @ X.T, y)
        owners, vectors = y[machine.support_], X[machine.support_]
        # A support vector has a coefficient against each other class, in the order of those classes.
        pairs = [
            machine.dual_coef_[second - 1] * (owners == first) + machine.dual_coef_[first] * (owners == second)
            for first, second in combinations(range(y.max() + 1), 2)
        ]
        return np.array(pairs) @ vectors
