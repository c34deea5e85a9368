"""Genes that markers can be compared with, in a formula whose weights sum to zero."""

import numpy as np

from metafs.api import Ints
from metafs.search.prepared import Prepared

_STEADY_GENES = 5
_CLEAR_OF_THE_FLOOR = 1.0  # log2
_MOSTLY, _GENES_AT_A_TIME = 0.8, 200


def any_is_mostly_detected(prepared: Prepared, allowed: Ints) -> bool:
    """Without such a gene a sample has no level to set its floor by. The first genes looked at usually settle it."""
    source = prepared.source
    if source.floor == -np.inf:
        return True
    blocks = (allowed[start : start + _GENES_AT_A_TIME] for start in range(0, len(allowed), _GENES_AT_A_TIME))
    return any(np.mean(source.levels(block) > source.floor, axis=0).max() >= _MOSTLY for block in blocks)


def steadiest(prepared: Prepared, allowed: Ints) -> Ints:
    """Places in `allowed`. Only the brighter half count, as a faint gene is steady for holding background alone."""
    steps = prepared.steps
    brightness = steps.fill[allowed]
    bright = np.flatnonzero(brightness >= max(np.median(brightness), steps.floor + _CLEAR_OF_THE_FLOOR))
    return bright[np.argsort(steps.spread[allowed[bright]], kind="stable")[:_STEADY_GENES]]
