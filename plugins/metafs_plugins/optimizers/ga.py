"""A generational genetic algorithm on bit strings."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace
from metafs_plugins.optimizers._breeding import breed


class GeneticAlgorithm(Optimizer):
    """Elitist genetic algorithm: tournaments, one-point crossover and bit flips."""

    name: ClassVar[str] = "ga"

    population: int = Field(50, ge=2, le=10_000, description="children a generation")
    crossover: float = Field(0.8, ge=0, le=1, description="chance that two parents cross")
    mutation: float = Field(0.01, ge=0, le=1, description="chance that a gene flips")
    start_chance: float | None = Field(
        None, gt=0, le=1, description="chance that a gene starts on; null starts from the common sizes"
    )
    elite: int = Field(1, ge=0, description="best parents that live on")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.parents: Outcome | None = None  # best first

    def ask(self) -> Bools:
        space = self.space
        if self.parents is None:
            if self.start_chance is None:
                return space.random_subsets(self.population)
            return space.rng.random((self.population, space.genes)) < self.start_chance
        # Under a tight cap the full rate would swamp every child with random genes.
        mutation = min(self.mutation, max(1.0, self.mutation * space.max_genes) / space.genes)
        return breed(self.parents.masks, self.population, self.crossover, mutation, space)

    def tell(self, outcome: Outcome) -> None:
        if self.parents is not None:
            outcome = self.parents.take(np.arange(min(self.elite, self.population))).join(outcome)
        self.parents = outcome.take(outcome.best_first()[: self.population])
