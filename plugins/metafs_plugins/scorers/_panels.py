"""A subset's values, packed so that one load gives a gene for eight samples."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import LANES, aligned, load, padded, store
from metafs_plugins.scorers._loops import list_genes, ones


class Panels(NamedTuple):
    X: Floats
    order: Ints  # The sample in each place. Spare places repeat samples, and nothing trains on them.
    genes: Ints
    columns: Floats  # (gene, place), copied from X when a gene is first used.
    copied: Bools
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
    columns, values = aligned(genes, len(order)), aligned(len(order) // LANES, genes, LANES)
    return Panels(X, order, np.zeros(genes + 1, np.int64), columns, np.zeros(genes, np.bool_), values)


@step
def pack(panels: Panels, masks: Bools, subset: int) -> int:
    """Fill the panels with one subset's genes, and return their number."""
    X, order, genes, columns, copied, values = panels
    size = list_genes(masks, subset, genes)
    for column in ones(size):
        gene = np.uint64(genes[column])
        if not copied[gene]:
            copied[gene] = True
            for place in ones(len(order)):
                columns[gene, place] = X[order[place], gene]
        for block in ones(len(values)):
            store(values, (block, column, 0), load(columns, (gene, block * LANES)))
    return size
