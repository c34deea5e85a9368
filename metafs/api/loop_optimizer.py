"""The adapter for an optimizer that owns its loop and wants a function to call."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from metafs.api.arrays import Bools, Floats
from metafs.api.optimizer import BaseOptimizer, Outcome, SearchSpace
from metafs.api.positions import Positions, Transfer


class Objective:
    """The function to minimise over the unit cube of `dimensions` dimensions: `objective(position)` is 1 - fitness.

    `space` describes the problem. An optimizer that works on subsets itself calls `score(masks)` instead.
    """

    def __init__(self, space: SearchSpace, score: Callable[[Bools], Outcome], transfer: Transfer) -> None:
        self.space, self.score = space, score
        self._positions, self._best = Positions(space, transfer), 0.0
        self.dimensions = self._positions.dimensions

    def __call__(self, position: ArrayLike) -> float:
        return float(self.costs(np.reshape(position, (1, self.dimensions)))[0])

    def costs(self, positions: ArrayLike) -> Floats:
        """The same for each row of a (candidates, dimensions) matrix, which is much faster than one at a time."""
        points = np.asarray(positions, dtype=np.float64)
        outcome = self.score(self._positions.subsets(points))
        best = outcome.fitness.argmax()
        if outcome.fitness[best] > self._best:
            self._best = outcome.fitness[best]
            self._positions.follow(points[best], outcome.masks[best])
        return 1 - outcome.fitness


class LoopOptimizer(BaseOptimizer):
    """Wraps an optimizer that calls the objective itself. No thread is started for it."""

    transfer: Transfer = Field("threshold", description="how a position becomes genes")

    @abstractmethod
    def minimize(self, objective: Objective, seed: int) -> None:
        """Call `objective` for as long as you like: once the budget is spent it raises, which ends the search.

        If this returns sooner, it is called again with another seed. NumPy's and Python's global generators are seeded
        too, and put back afterwards.
        """
