from typing import ClassVar

from metafs.api import TARGETS, Candidates, Field, Fitness, Floats


class Weighted(Fitness):
    """One minus a weighted mean of the error and the share of genes used."""

    name: ClassVar[str] = "weighted"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    error_weight: float = Field(0.99, ge=0, le=1, description="weight of the error; the share of genes has the rest")

    def evaluate(self, candidates: Candidates) -> Floats:
        unused = 1 - candidates.size / candidates.genes
        return (self.error_weight * self.accuracy(candidates) + (1 - self.error_weight) * unused).clip(0, 1)
