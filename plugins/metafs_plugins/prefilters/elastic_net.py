import warnings
from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import one_against_rest, scores_from_order, share_places

_PATH = np.geomspace(0.98, 0.01, 40)
_NEWTON_STEPS = 2


class ElasticNet(Prefilter):
    """The order in which genes enter L1 or elastic-net logistic regression as its penalty falls."""

    name: ClassVar[str] = "elastic_net"
    citation = "Friedman et al. 2010"

    l1_ratio: float = Field(0.5, gt=0, le=1, description="the L1 share of the penalty; 1 is the lasso")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        X = np.asfortranarray(X)
        scores = share_places((self._entry_scores(X, member) for member in one_against_rest(y)), self.keep)
        return scores if scores.max() > -np.inf else np.zeros(X.shape[1])

    def _entry_scores(self, X: Floats, member: Bools) -> Floats:
        """Iteratively reweighted least squares along the path, with warm starts (Friedman et al. 2010).

        scikit-learn's own logistic elastic net has no path, and takes minutes on a genome.
        """
        from scipy.special import expit
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import enet_path

        weight = 0.5 / np.where(member, member.mean(), 1 - member.mean())
        coefficients, logit = np.zeros(X.shape[1]), np.zeros(len(X))
        largest = np.abs((weight * (member - 0.5)) @ X).max() / len(X) / self.l1_ratio
        order: dict[int, None] = {}
        for penalty in np.repeat(largest * _PATH, _NEWTON_STEPS)[: None if largest > 0 else 0]:
            chance = expit(logit).clip(1e-5, 1 - 1e-5)
            slope = np.abs((weight * (member - chance)) @ X) / len(X)
            active = np.flatnonzero((slope > 0.9 * penalty * self.l1_ratio) | (coefficients != 0))
            curvature = weight * chance * (1 - chance)
            target = logit + weight * (member - chance) / curvature
            centred = X[:, active] - np.average(X[:, active], axis=0, weights=curvature)
            intercept, root = np.average(target, weights=curvature), np.sqrt(curvature)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                coefficients[active] = enet_path(
                    np.asfortranarray(centred * root[:, None]),
                    (target - intercept) * root,
                    l1_ratio=self.l1_ratio,
                    alphas=np.array([penalty]),
                    coef_init=coefficients[active],
                    precompute=False,
                    check_input=False,
                )[1][:, 0]
            logit = intercept + centred @ coefficients[active]
            inside = np.flatnonzero(coefficients)
            order.update(dict.fromkeys(inside[np.argsort(-np.abs(coefficients[inside]), kind="stable")].tolist()))
            if self.keep and len(order) >= self.keep:
                break
        return scores_from_order(list(order), X.shape[1])
