from itertools import chain, combinations
from typing import ClassVar

import numpy as np

from metafs.api import Field, Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import NO_SPREAD, by_class, pooled_variance, share_places


class Contrast(Prefilter):
    """Moderated t statistics; each class, and each pair of classes, gets its share of the places."""

    name: ClassVar[str] = "contrast"

    moderation: float = Field(0.75, ge=0, description="share of the typical spread that is added to each gene's")

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        sides = by_class(X, y)
        spread = np.sqrt(pooled_variance(sides))
        varying = spread[spread > NO_SPREAD]
        # With few samples, the largest plain t values belong to genes whose spread is small by luck.
        spread += self.moderation * (np.median(varying) if len(varying) else 1.0) + NO_SPREAD
        means = np.array([side.mean for side in sides]) / spread
        if len(means) == 2:
            return np.abs(means[0] - means[1])
        # Without the pairs, classes that are easy to tell from the rest leave no genes for two that are alike.
        differences = chain(means - means.mean(axis=0), (one - other for one, other in combinations(means, 2)))
        return share_places(map(np.abs, differences), self.keep)
