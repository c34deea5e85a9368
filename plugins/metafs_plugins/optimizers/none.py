"""Runs a prefilter as a method of its own."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Optimizer, Outcome, SearchSpace


class NoSearch(Optimizer):
    """No search: keeps the prefilter's genes, or the best `max_genes` of them."""

    name: ClassVar[str] = "none"
    searches: ClassVar[bool] = False

    def start(self, space: SearchSpace) -> None:
        self.space = space

    def ask(self) -> Bools:
        return np.arange(self.space.genes)[None] < self.space.max_genes

    def tell(self, outcome: Outcome) -> None:
        """Nothing is learnt."""
