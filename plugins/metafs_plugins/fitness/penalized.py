from typing import ClassVar

from metafs.api import TARGETS, Candidates, Field, Fitness, Floats


class Penalized(Fitness):
    """accuracy / (1 + penalty x genes) (Yu et al. 2009)."""

    name: ClassVar[str] = "penalized"
    citation = "Yu et al. 2009, A modified ant colony optimization algorithm for tumor marker gene selection"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    penalty: float = Field(0.005, ge=0, description="the price of a gene")

    def evaluate(self, candidates: Candidates) -> Floats:
        return self.accuracy(candidates) / (1 + self.penalty * candidates.size)
