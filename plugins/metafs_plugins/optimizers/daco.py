"""Xin et al. 2023, equations 5 to 9."""

from typing import ClassVar

import numpy as np

from metafs.api import Field, Outcome, SearchSpace
from metafs_plugins.optimizers._tour import TouringColony

_WINDOW = 10
_STAGNANT = 1e-4
_RHO_DECAY = 0.9
_RHO_FLOOR = 0.2


class Daco(TouringColony):
    """Developed ant colony: starts from the prefilter's ranking and adapts its evaporation (Xin et al. 2023)."""

    name: ClassVar[str] = "daco"
    citation: ClassVar[str] = (
        "Xin et al. 2023, A developed ant colony algorithm for cancer molecular subtype classification to reveal the "
        "predictive biomarker in the renal cell carcinoma"
    )

    rho0: float = Field(0.5, gt=0, lt=1, description="starting rate of the local update")
    xi: float = Field(0.5, gt=0, lt=1, description="rate of the global update")

    def start(self, space: SearchSpace) -> None:
        super().start(space)
        self.trail *= np.exp(((1 + space.rank) / space.genes) ** 2)
        self.rho = self.rho0
        self.best_costs: list[float] = []

    def tell(self, outcome: Outcome) -> None:
        best = outcome.best_first()[0]
        cost = float(outcome.cost[best])
        self._adapt_rho(cost)
        self.trail += outcome.masks[best] * (self.xi * (1 / cost - self.trail))
        self.trail += outcome.masks.any(axis=0) * (self.rho * (self.tau0 - self.trail))

    def _adapt_rho(self, cost: float) -> None:
        costs = self.best_costs
        costs.append(min([cost, *costs[-1:]]))
        if len(costs) > _WINDOW and costs[-1 - _WINDOW] - costs[-1] < _STAGNANT:
            self.rho = max(_RHO_FLOOR, _RHO_DECAY * self.rho)
