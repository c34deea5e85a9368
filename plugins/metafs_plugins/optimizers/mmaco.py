"""Yu et al. 2009, with bounded trails so that no path is ever given up."""

from typing import ClassVar

import numpy as np

from metafs.api import Field, Floats, Outcome, SearchSpace
from metafs_plugins.optimizers.aco import Aco


class MaxMinAco(Aco):
    """Max-min two-path ant colony (Yu et al. 2009)."""

    name: ClassVar[str] = "mmaco"

    take_bias: float = Field(0.5, gt=0, description="lasting factor on the take path")
    trail_min: float = Field(0.3, gt=0, description="least pheromone on a path")
    trail_max: float = Field(1.5, gt=0, description="most pheromone on a path")

    def __post_init__(self) -> None:
        if self.trail_min > self.trail_max:
            raise ValueError("trail_min should not be above trail_max")

    def start(self, space: SearchSpace) -> None:
        super().start(space)
        self.take = np.ones(space.genes)

    def take_chance(self) -> Floats:
        return self.take_bias * self.take / (self.take_bias * self.take + self.skip)

    def tell(self, outcome: Outcome) -> None:
        super().tell(outcome)
        self.take = self.take.clip(self.trail_min, self.trail_max)
        self.skip = self.skip.clip(self.trail_min, self.trail_max)
