"""A subset's values, packed so that one load gives a gene for eight samples."""

from typing import NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs_plugins.scorers._jit import step
from metafs_plugins.scorers._lanes import LANES, aligned, padded


class Panels(NamedTuple):
    X: Floats
    order: Ints  # The sample in each place.
    genes: Ints
    values: Floats  # (block of places, gene of the subset, lane)


def squares_are_finite(X: Floats) -> bool:
    return bool(max(X.max(), -X.min()) < 1e100)


def make_panels(X: Floats, order: Ints) -> Panels:
    # Numba compiles anew for each array flavour, so X is always contiguous and read-only.
    X = np.ascontiguousarray(X, dtype=np.float64).view()
    X.flags.writeable = False
    genes = X.shape[1]
    return Panels(X, order, np.zeros(genes + 1, np.int64), aligned(padded(len(order)) // LANES, genes, LANES))


@step
def pack(panels: Panels, masks: Bools, subset: int) -> int:
    """Fill the panels with one subset's genes, and return their number."""
    X, order, genes, values = panels
    size = 0
    for gene in range(masks.shape[1]):
        genes[size] = gene
        size += masks[subset, gene]
    for place in range(len(order)):
        sample, block, lane = order[place], place // LANES, place % LANES
        for column in range(size):
            values[block, column, lane] = X[sample, np.uint64(genes[column])]
    return size
