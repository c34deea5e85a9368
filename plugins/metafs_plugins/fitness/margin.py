from typing import ClassVar

from metafs.api import Candidates, Floats
from metafs_plugins.fitness._smooth import SmoothFitness


class Margin(SmoothFitness):
    """Smoothed accuracy: the mean logistic of the out-of-fold margin, or the true class's mean probability."""

    name: ClassVar[str] = "margin"

    def quality(self, candidates: Candidates) -> Floats:
        return candidates.mean(self.chance_of_truth(candidates), self.balanced)
