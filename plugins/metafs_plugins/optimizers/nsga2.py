"""Deb et al. 2002, over two objectives: error and size."""

from bisect import bisect_right
from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Floats, Ints, Optimizer, Outcome, SearchSpace
from metafs_plugins.optimizers._breeding import breed


class Nsga2(Optimizer):
    """NSGA-II over error and size. The fitness picks the panel from all that it tried."""

    name: ClassVar[str] = "nsga2"
    citation: ClassVar[str] = "Deb et al. 2002"
    keeps_front: ClassVar[bool] = True

    population: int = Field(50, ge=2, le=10_000, description="children a generation")
    crossover: float = Field(0.9, ge=0, le=1, description="chance that two parents cross")
    flips: float = Field(1.0, gt=0, description="genes that flip in a child, on average")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.parents: Outcome | None = None  # best first

    def ask(self) -> Bools:
        space = self.space
        if self.parents is None:
            return space.random_subsets(self.population)
        return breed(self.parents.masks, self.population, self.crossover, min(self.flips / space.genes, 0.5), space)

    def tell(self, outcome: Outcome) -> None:
        pool = outcome if self.parents is None else self.parents.join(outcome)
        size = np.where(pool.size > 0, pool.size, self.space.genes + 1)  # an empty subset is no bargain
        front = fronts(pool.error, size)
        self.parents = pool.take(np.lexsort((-crowding(pool.error, size, front), front))[: self.population])


def fronts(error: Floats, size: Ints) -> Ints:
    """Each point's non-dominated front, from 0. A repeat falls a front behind its twin, so copies cannot take over."""
    front = np.empty(len(error), dtype=np.int64)
    least_errors: list[float] = []
    for point in np.lexsort((error, size)).tolist():
        front[point] = level = bisect_right(least_errors, error[point])
        least_errors[level : level + 1] = [error[point]]
    return front


def crowding(error: Floats, size: Ints, front: Ints) -> Floats:
    """The gap between each point's neighbours on its front; infinite at a front's ends."""
    order = np.lexsort((size, front))
    gaps = sum(np.abs(values[order[2:]] - values[order[:-2]]) / (np.ptp(values) or 1) for values in (error, size))
    distance = np.full(len(order), np.inf)
    distance[order[1:-1]] = np.where(front[order[2:]] == front[order[:-2]], gaps, np.inf)
    return distance
