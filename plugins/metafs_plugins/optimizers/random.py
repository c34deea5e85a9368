"""The control: an optimizer that does no better than this has learnt nothing."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace
from metafs_plugins.optimizers._sampling import draw_subsets


class RandomSearch(Optimizer):
    """Random subsets at the sizes that every optimizer starts from, as the control."""

    name: ClassVar[str] = "random"

    batch: int = Field(50, ge=1, le=10_000, description="subsets drawn at a time")

    def start(self, space: SearchSpace) -> None:
        self.space = space

    def ask(self) -> Bools:
        space = self.space
        return draw_subsets(np.ones(space.genes), space.draw_sizes(self.batch), space.rng)

    def tell(self, outcome: Outcome) -> None:
        """Nothing is learnt."""
