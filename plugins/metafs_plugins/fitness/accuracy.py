from typing import ClassVar

from metafs.api import Candidates, Fitness, Floats


class Accuracy(Fitness):
    """Out-of-fold accuracy alone."""

    name: ClassVar[str] = "accuracy"

    def evaluate(self, candidates: Candidates) -> Floats:
        return self.accuracy(candidates)
