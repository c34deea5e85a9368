"""The construction that `daco` and `ant_system` share (Xin et al. 2023, equation 1)."""

import numpy as np

from metafs.api import Bools, Field, Optimizer, SearchSpace
from metafs_plugins.optimizers._sampling import draw_subsets


class TouringColony(Optimizer):
    """An ant draws a size, then visits that many genes. The paper's heuristic is 1 for every gene, so it drops out."""

    ants: int = Field(50, ge=1, le=10_000, description="ants an iteration")
    alpha: float = Field(1.0, ge=0, le=20, description="a gene's chance is proportional to pheromone ** alpha")
    tau0: float = Field(1.0, gt=0, description="base pheromone")
    size: int | None = Field(None, ge=1, description="genes that each ant visits; null draws it")

    def start(self, space: SearchSpace) -> None:
        self.space = space
        self.trail = np.full(space.genes, self.tau0)

    def ask(self) -> Bools:
        space = self.space
        if self.size is None:
            sizes = space.draw_sizes(self.ants)
        else:
            sizes = np.full(self.ants, min(self.size, space.max_genes))
        return draw_subsets((self.trail / self.trail.max()) ** self.alpha, sizes, space.rng)
