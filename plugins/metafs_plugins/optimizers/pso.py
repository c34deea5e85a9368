"""Kennedy and Eberhart 1995, with an inertia weight."""

from typing import ClassVar

import numpy as np

from metafs.api import Field, Outcome, SearchSpace
from metafs_plugins.optimizers._continuous import ContinuousOptimizer


class ParticleSwarm(ContinuousOptimizer):
    """Particle swarm in the unit cube."""

    name: ClassVar[str] = "pso"
    citation: ClassVar[str] = "Kennedy and Eberhart 1995"

    inertia: float = Field(0.9, ge=0, description="share of velocity that is kept")
    c1: float = Field(2.0, ge=0, description="pull toward a particle's own best")
    c2: float = Field(2.0, ge=0, description="pull toward the swarm's best")
    max_velocity: float = Field(0.5, gt=0, description="cap on each coordinate's step")

    def start(self, space: SearchSpace) -> None:
        super().start(space)
        self.velocity = np.zeros_like(self.position)

    def tell(self, outcome: Outcome) -> None:
        leader = self.kept[self.keep_improvements(outcome).best_first()[0]]
        self.velocity *= self.inertia
        self.velocity += self.c1 * self.uniform() * (self.kept - self.position)
        self.velocity += self.c2 * self.uniform() * (leader - self.position)
        self.velocity.clip(-self.max_velocity, self.max_velocity, out=self.velocity)
        self.position = (self.position + self.velocity).clip(0, 1)
