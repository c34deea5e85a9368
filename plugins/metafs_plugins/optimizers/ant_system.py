"""The "traditional ACO" of Xin et al. 2023, equations 1 to 4."""

from typing import ClassVar

from metafs.api import Field, Outcome
from metafs_plugins.optimizers._tour import TouringColony


class AntSystem(TouringColony):
    """Ant System: a flat start, fixed evaporation, and every ant lays pheromone."""

    name: ClassVar[str] = "ant_system"
    citation: ClassVar[str] = "Xin et al. 2023"

    rho: float = Field(0.2, gt=0, lt=1, description="share of pheromone lost an iteration")
    deposit: float = Field(1.0, gt=0, description="an ant lays deposit / cost on each of its genes")

    def tell(self, outcome: Outcome) -> None:
        self.trail = (1 - self.rho) * self.trail + (self.deposit / outcome.cost) @ outcome.masks
