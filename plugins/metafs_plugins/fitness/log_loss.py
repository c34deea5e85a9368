from typing import ClassVar

import numpy as np

from metafs.api import Candidates, Floats
from metafs_plugins.fitness._smooth import SmoothFitness

# Trees and neighbours give probabilities of exactly 0, and one of those must not decide everything.
_LEAST_CHANCE = 0.01


class LogLoss(SmoothFitness):
    """exp(-log loss): the geometric mean of the true class's probability."""

    name: ClassVar[str] = "log_loss"

    def quality(self, candidates: Candidates) -> Floats:
        return np.exp(
            candidates.mean(np.log(np.maximum(self.chance_of_truth(candidates), _LEAST_CHANCE)), self.balanced)
        )
