"""Storn and Price 1997, the rand/1/bin scheme."""

from typing import ClassVar

import numpy as np

from metafs.api import Field, Outcome
from metafs_plugins.optimizers._continuous import ContinuousOptimizer


class DifferentialEvolution(ContinuousOptimizer):
    """Differential evolution (rand/1/bin) in the unit cube."""

    name: ClassVar[str] = "de"
    citation: ClassVar[str] = "Storn and Price 1997"

    weight: float = Field(0.5, gt=0, le=2, description="F, the factor on the difference of two members")
    crossover: float = Field(0.9, ge=0, le=1, description="CR, the chance that a coordinate comes from the mutant")

    def tell(self, outcome: Outcome) -> None:
        self.keep_improvements(outcome)
        rng, members = self.space.rng, np.arange(self.population)
        offsets = 1 + rng.random((self.population, self.population - 1)).argsort(axis=1)[:, :3]
        base, plus, minus = self.kept[(members + offsets.T) % self.population]
        mutant = (base + self.weight * (plus - minus)).clip(0, 1)
        crossed = self.uniform() < self.crossover
        crossed[members, rng.integers(self.dimensions, size=self.population)] = True
        self.position = np.where(crossed, mutant, self.kept)
