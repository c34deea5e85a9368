"""The inner loop of concordance. It stands apart so that Numba loads only when it is needed."""

import numpy as np

from metafs.api.arrays import Floats, Ints
from metafs.api.jit import kernel


@kernel
def wins(own: Floats, others: Floats, starts: Ints, ends: Ints) -> Floats:
    """How many of others[row, starts[i]:ends[i]] lie below own[row, i]. An equal one counts a half."""
    counts = np.empty(own.shape)
    for row in range(len(own)):
        for i in range(own.shape[1]):
            score, rivals, halves = own[row, i], others[row, starts[i] : ends[i]], 0
            for j in range(len(rivals)):
                halves += int(score > rivals[j]) + int(score >= rivals[j])
            counts[row, i] = halves / 2
    return counts
