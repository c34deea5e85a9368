"""A subset's values, packed so that one load gives a gene for eight samples."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs_plugins.scorers._jit import step
from metafs_plugins.scorers._lanes import LANES, aligned, padded
from metafs_plugins.scorers._loops import fours, ones


class Panels(NamedTuple):
    X: Floats
    order: Ints  # The sample in each place. Spare places repeat samples, and nothing trains on them.
    genes: Ints
    values: Floats  # (block of places, gene of the subset, lane)


class KernelScorer:
    """Calls `predict(masks, labels, scores, *arguments)`, where `scores` is empty unless it is wanted."""

    def __init__(self, predict: Callable[..., None], tested: int, classes: int, *arguments: Any) -> None:
        self._predict, self._tested, self._classes, self._arguments = predict, tested, classes, arguments

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        labels = np.empty((len(masks), self._tested), np.int64)
        scores = np.empty((len(masks) if with_scores else 0, self._tested, self._classes))
        self._predict(masks if masks.flags.carray else masks.copy(), labels, scores, *self._arguments)
        return labels, scores if with_scores else None


def safe_from_overflow(X: Floats) -> bool:
    return bool(max(X.max(), -X.min()) < 1e50)


def make_panels(X: Floats, order: Ints) -> Panels:
    # Numba compiles anew for each array flavour, so X is always contiguous and read-only.
    X = np.ascontiguousarray(X, dtype=np.float64).view()
    X.flags.writeable = False
    genes = X.shape[1]
    order = np.resize(order, padded(len(order)))
    return Panels(X, order, np.zeros(genes + 1, np.int64), aligned(len(order) // LANES, genes, LANES))


@step
def pack(panels: Panels, masks: Bools, subset: int) -> int:
    """Fill the panels with one subset's genes, and return their number."""
    X, order, genes, values = panels
    size = 0
    mask = masks[subset]
    for gene in ones(len(mask)):
        genes[np.uint64(size)] = gene
        size += mask[gene]
    for first in fours(len(order)):
        four, panel, lane = order[first:], values[first // LANES], first % LANES
        a, b, c, d = X[four[0]], X[four[1]], X[four[2]], X[four[3]]
        for column in ones(size):
            source, lanes = np.uint64(genes[column]), panel[column, lane:]
            lanes[0], lanes[1], lanes[2], lanes[3] = a[source], b[source], c[source], d[source]
    return size
