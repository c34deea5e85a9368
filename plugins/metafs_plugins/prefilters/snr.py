from typing import ClassVar

import numpy as np

from metafs.api import Floats, Ints, Prefilter
from metafs_plugins.prefilters._classwise import NO_SPREAD, Side, one_against_rest, share_places


class SignalToNoise(Prefilter):
    """Signal-to-noise ratio (Golub et al. 1999); with more classes, each gets its share of the places."""

    name: ClassVar[str] = "snr"
    citation = "Golub et al. 1999"

    def score(self, X: Floats, y: Ints, rng: np.random.Generator) -> Floats:
        pairs = ((Side.of(X[member]), Side.of(X[~member])) for member in one_against_rest(y))
        ratios = (np.abs(one.mean - rest.mean) / (one.deviation + rest.deviation + NO_SPREAD) for one, rest in pairs)
        return share_places(ratios, self.keep)
