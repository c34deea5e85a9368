"""Ahadzadeh et al. 2023: one subset that mostly sheds genes, and takes one on when it runs dry."""

from typing import ClassVar

import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace


class Sfe(Optimizer):
    """Simple, fast and efficient selection: a single agent that sheds genes (Ahadzadeh et al. 2023)."""

    name: ClassVar[str] = "sfe"
    citation: ClassVar[str] = "Ahadzadeh et al. 2023"

    shed_start: float = Field(0.3, gt=0, le=1, description="draws of a gene to shed, as a share of all genes, at first")
    shed_end: float = Field(0.001, gt=0, le=1, description="the same, when the budget ends")
    add: int = Field(1, ge=1, description="genes switched on when shedding would leave none")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.current: Outcome | None = None
        self.spent = 0

    def shed_share(self) -> float:
        return self.shed_end + (self.shed_start - self.shed_end) * (1 - self.spent / self.space.budget)

    def ask(self) -> Bools:
        genes, rng = self.space.genes, self.space.rng
        if self.current is None:
            return self.space.random_subsets(1) if self.space.common_sizes else rng.random((1, genes)) < 0.5
        trial = self.current.masks.copy()
        on, off = np.flatnonzero(trial), np.flatnonzero(~trial)
        if len(on):
            trial[0, on[rng.integers(len(on), size=int(np.ceil(self.shed_share() * genes)))]] = False
        if not trial.any():
            trial = self.current.masks.copy()
            if len(off):
                trial[0, off[rng.integers(len(off), size=self.add)]] = True
        return trial

    def tell(self, outcome: Outcome) -> None:
        self.spent += 1
        if self.current is None or outcome.fitness[0] >= self.current.fitness[0]:
            self.current = outcome
