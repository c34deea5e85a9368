"""Yu et al. 2009: an ant passes every gene, by its skip path or its take path."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Floats, Optimizer, Outcome, SearchSpace
from metafs_plugins.optimizers._sampling import uniform


class Aco(Optimizer):
    """Two-path ant colony (Yu et al. 2009)."""

    name: ClassVar[str] = "aco"
    citation: ClassVar[str] = (
        "Yu et al. 2009, A modified ant colony optimization algorithm for tumor marker gene selection"
    )

    ants: int = Field(50, ge=1, le=10_000, description="ants an iteration")
    evaporation: float = Field(0.2, gt=0, lt=1, description="share of pheromone lost an iteration")
    elite: float = Field(0.1, gt=0, le=1, description="share of the ants, the best, that lay pheromone")
    power: float = Field(5.0, ge=0, le=100, description="an ant lays fitness ** power")
    take_bias: float = Field(0.5, gt=0, description="starting pheromone of the take path; the skip path has 1")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.skip = np.ones(space.genes)
        self.take = np.full(space.genes, self.take_bias)

    def take_chance(self) -> Floats:
        return self.take / np.maximum(self.take + self.skip, np.finfo(float).tiny)

    def ask(self) -> Bools:
        margin = self.take_chance().astype(np.float32) - uniform(self.space.rng, self.ants, self.space.genes)
        if self.space.common_sizes:
            return self.space.most_wanted(margin, self.space.draw_sizes(self.ants))
        return self.space.cap(margin > 0, margin)

    def tell(self, outcome: Outcome) -> None:
        best = outcome.best_first()[: max(1, round(self.elite * self.ants))]
        laid = outcome.fitness[best] ** self.power / len(best)
        on_take = laid @ outcome.masks[best]
        self.take = (1 - self.evaporation) * self.take + on_take
        self.skip = (1 - self.evaporation) * self.skip + np.maximum(laid.sum() - on_take, 0)
