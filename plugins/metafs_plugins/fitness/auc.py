from typing import ClassVar

import numpy as np

from metafs.api import Candidates, Floats, roc_area
from metafs_plugins.fitness._smooth import SmoothFitness


class Auc(SmoothFitness):
    """Area under the ROC curve of the pooled out-of-fold scores; one against the rest for more classes."""

    name: ClassVar[str] = "auc"

    def quality(self, candidates: Candidates) -> Floats:
        truth = candidates.truth
        present, counts = np.unique(truth, return_counts=True)
        if len(present) == 1:  # no ROC curve exists
            return candidates.accuracy
        areas = roc_area(self.chances(candidates)[present], truth == present[:, None, None]).T
        return np.average(areas, axis=1, weights=None if self.balanced else counts)
