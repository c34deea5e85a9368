"""What the optimizers that move through the unit cube share."""

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace
from metafs_plugins.optimizers._sampling import coarse_uniform


class ContinuousOptimizer(Optimizer):
    """Each member tries a `position` and keeps its best in `kept`. Under a cap, the highest coordinates are on."""

    population: int = Field(50, ge=4, le=10_000, description="members")
    threshold: float = Field(0.5, gt=0, lt=1, description="a gene is on above this")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.position = self.uniform()
        self.kept = self.position.copy()
        self.kept_outcome: Outcome | None = None

    def uniform(self) -> np.ndarray:
        return coarse_uniform(self.space.rng, self.population, self.space.genes)

    def ask(self) -> Bools:
        return self.space.cap(self.position > self.threshold, self.position)

    def keep_improvements(self, outcome: Outcome) -> Outcome:
        if self.kept_outcome is not None:
            improved = outcome.beats(self.kept_outcome)
            self.kept[improved] = self.position[improved]
            outcome = self.kept_outcome.join(outcome).take(np.arange(self.population) + improved * self.population)
        self.kept_outcome = outcome
        return outcome
