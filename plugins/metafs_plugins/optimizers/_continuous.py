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
        # With common sizes, a last coordinate says how many genes a member may have.
        self.dimensions = space.genes + 1 if space.common_sizes else space.genes
        self.position = self.uniform()
        self.kept = self.position.copy()
        self.tie_break = space.rng.spawn(1)[0].random(space.genes) * 1e-6
        self.kept_outcome: Outcome | None = None

    def uniform(self) -> np.ndarray:
        return coarse_uniform(self.space.rng, self.population, self.dimensions)

    def ask(self) -> Bools:
        space = self.space
        if not space.common_sizes:
            return space.cap(self.position > self.threshold, self.position)
        # Coordinates often tie at a bound, where the prefilter's order must not decide.
        wish = self.position[:, :-1] - self.threshold + self.tie_break
        return space.most_wanted(wish, space.size_at(self.position[:, -1]))

    def keep_improvements(self, outcome: Outcome) -> Outcome:
        if self.kept_outcome is not None:
            improved = outcome.beats(self.kept_outcome)
            self.kept[improved] = self.position[improved]
            outcome = self.kept_outcome.join(outcome).take(np.arange(self.population) + improved * self.population)
        self.kept_outcome = outcome
        return outcome
