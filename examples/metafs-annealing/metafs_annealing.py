import numpy as np

from metafs.api import Bools, Field, Optimizer, Outcome, SearchSpace, hookimpl


class Annealing(Optimizer):
    """Simulated annealing: flips a gene at a time, and takes a worse subset ever less often."""

    name = "annealing"

    heat: float = Field(0.02, gt=0, description="starting temperature, in units of fitness")
    chains: int = Field(10, ge=1, description="walks that run side by side")

    def start(self, space: SearchSpace) -> None:
        self.space, self.spent = space, 0
        self.current = space.random_subsets(self.chains)
        self.fitness = np.zeros(self.chains)

    def ask(self) -> Bools:
        rng, masks = self.space.rng, self.current.copy()
        for mask in masks:
            drop = mask.any() and rng.random() < 0.5
            mask[rng.choice(np.flatnonzero(mask)) if drop else rng.integers(len(mask))] ^= True
        return masks

    def tell(self, outcome: Outcome) -> None:
        self.spent += self.chains
        temperature = self.heat * (1 - self.spent / self.space.budget)
        taken = self.fitness - outcome.fitness <= temperature * self.space.rng.exponential(size=self.chains)
        self.current[taken], self.fitness[taken] = outcome.masks[taken], outcome.fitness[taken]


@hookimpl
def metafs_optimizers() -> list[type[Optimizer]]:
    return [Annealing]
