from itertools import chain, combinations
from typing import ClassVar

import numpy as np

from metafs.api import TARGETS, Field, Floats, Ints, Prefilter, Samples, regress_genes
from metafs_plugins.prefilters._classwise import NO_SPREAD, share_places

_ENOUGH_FOR_A_MEDIAN = 30_000


class Contrast(Prefilter):
    """Moderated t statistics; each class, and each pair of classes, gets its share of the places."""

    name: ClassVar[str] = "contrast"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    moderation: float = Field(0.75, ge=0, description="share of the typical spread that is added to each gene's")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        response = np.eye(y.max() + 1)[y] - np.bincount(y) / len(y)
        effects, noise = regress_genes(response, response.T @ X, X.var(axis=0) * len(X))
        return self.ranked(self.moderated(effects, noise))

    def score_samples(self, samples: Samples, rng: np.random.Generator) -> Floats:
        return self.ranked(self.moderated(samples.effects, samples.noise))

    def moderated(self, effects: Floats, noise: Floats) -> Floats:
        """With few samples, the largest plain t values belong to genes whose spread is small by luck."""
        spread = np.sqrt(noise)
        some = spread[:: len(spread) // _ENOUGH_FOR_A_MEDIAN + 1]
        varying = some[some > NO_SPREAD]
        spread += self.moderation * (np.median(varying) if len(varying) else 1.0)
        spread += NO_SPREAD
        return effects / spread

    def ranked(self, effects: Floats) -> Floats:
        if len(effects) <= 2:
            return np.abs(effects).sum(axis=0)
        # Without the pairs, classes that are easy to tell from the rest leave no genes for two that are alike.
        differences = chain(effects, (one - other for one, other in combinations(effects, 2)))
        return share_places(map(np.abs, differences), self.keep)
