"""The fast (1+1) evolutionary algorithm of Doerr et al. 2017."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace


class OnePlusOne(Optimizer):
    """(1+1) evolutionary algorithm whose number of flips is heavy-tailed."""

    name: ClassVar[str] = "one_plus_one"
    citation: ClassVar[str] = "Doerr et al. 2017"

    beta: float = Field(1.5, gt=1, description="k genes flip with chance proportional to k ** -beta")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.parent: Outcome | None = None
        weights = np.arange(1.0, max(2, min(space.genes // 2, 2 * space.max_genes)) + 1) ** -self.beta
        self.flips_below = np.cumsum(weights) / weights.sum()

    def ask(self) -> Bools:
        if self.parent is None:
            return self.space.random_subsets(1)
        genes, rng = self.space.genes, self.space.rng
        child = self.parent.masks.copy()
        flips = 1 + int(np.searchsorted(self.flips_below, rng.random()))
        # Half the flips fall on chosen genes: among thousands, a uniform flip would hardly ever drop one.
        on = np.flatnonzero(child)
        drops = min(rng.binomial(flips, 0.5), len(on))
        child[0, rng.permutation(on)[:drops]] = False
        child[0, rng.integers(genes, size=flips - drops)] = True
        return child

    def tell(self, outcome: Outcome) -> None:
        if self.parent is None or outcome.beats(self.parent)[0]:
            self.parent = outcome
