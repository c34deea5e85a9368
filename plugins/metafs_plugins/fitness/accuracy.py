from typing import ClassVar

from metafs.api import TARGETS, Candidates, Fitness, Floats


class Accuracy(Fitness):
    """Out-of-fold accuracy alone; for survival or a continuous outcome, the concordance."""

    name: ClassVar[str] = "accuracy"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    def evaluate(self, candidates: Candidates) -> Floats:
        return self.accuracy(candidates)
