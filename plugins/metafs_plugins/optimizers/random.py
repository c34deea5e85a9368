"""The control: an optimizer that does no better than this has learnt nothing."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace
from metafs_plugins.optimizers._sampling import draw_subsets


class RandomSearch(Optimizer):
    """Random subsets of uniformly drawn size, as the control."""

    name: ClassVar[str] = "random"

    batch: int = Field(50, ge=1, le=10_000, description="subsets drawn at a time")

    def start(self, space: SearchSpace) -> None:
        self.space = space

    def ask(self) -> Bools:
        space = self.space
        return draw_subsets(np.ones(space.genes), space.rng.integers(1, space.max_genes + 1, self.batch), space.rng)

    def tell(self, outcome: Outcome) -> None:
        """Nothing is learnt."""
