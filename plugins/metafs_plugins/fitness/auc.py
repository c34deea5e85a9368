from typing import ClassVar

import numpy as np

from metafs.api import Candidates, Floats
from metafs_plugins.fitness._smooth import SmoothFitness


class Auc(SmoothFitness):
    """Area under the ROC curve of the pooled out-of-fold scores; one against the rest for more classes."""

    name: ClassVar[str] = "auc"

    def quality(self, candidates: Candidates) -> Floats:
        from scipy.stats import rankdata

        truth = candidates.truth
        present, counts = np.unique(truth, return_counts=True)
        if len(present) == 1:  # no ROC curve exists
            return candidates.accuracy
        ranks = rankdata(self.chances(candidates)[present], axis=2)
        rank_sums = (ranks * (truth == present[:, None, None])).sum(axis=2).T
        areas = (rank_sums - counts * (counts + 1) / 2) / (counts * (len(truth) - counts))
        return np.average(areas, axis=1, weights=None if self.balanced else counts)
