from typing import ClassVar

import numpy as np

from metafs.api import Field, Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import scores_from_order


class SvmRfe(Prefilter):
    """Recursive elimination of the genes that weigh least in a linear SVM (Guyon et al. 2002)."""

    name: ClassVar[str] = "svm_rfe"

    C: float = Field(1.0, gt=0, description="the price of a margin violation")
    step: float = Field(0.2, gt=0, lt=1, description="share of the remaining genes dropped a round")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        from sklearn.svm import SVC

        order, left = np.arange(X.shape[1]), X.shape[1]
        while left > 1:
            machine = SVC(kernel="linear", C=self.C, class_weight="balanced").fit(X[:, order[:left]], y)
            order[:left] = order[np.argsort(-np.square(machine.coef_).sum(axis=0), kind="stable")]
            left -= max(1, int(self.step * left))
        return scores_from_order(order, X.shape[1])
