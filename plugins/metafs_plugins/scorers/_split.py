"""A node's best Gini split on one gene. Genes are sorted once; a bitset over ranks then orders a node's samples."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from metafs.api import Floats, Ints
from metafs_plugins.scorers._jit import step

RANK_BITS = 16
MAX_SAMPLES = 2**RANK_BITS - 1
# A split is one integer, greater for better: its score's leading bits, then MAX_SAMPLES less the first rank on its
# right. These two are below every split.
CONSTANT, NO_SPLIT = 1, 2
_SAME = np.float32(1e-7)  # scikit-learn does not split between values this close

Samples = NDArray[np.uint16]


class Sorted(NamedTuple):
    """Arrays of (genes, samples), in single precision as in scikit-learn's trees."""

    values: NDArray[np.float32]
    ranks: Samples
    order: Samples
    ascending: NDArray[np.float32]

    @classmethod
    def create(cls, samples: int, genes: int) -> "Sorted":
        kinds = np.float32, np.uint16, np.uint16, np.float32
        return cls(*(np.zeros((genes, samples), kind) for kind in kinds))  # type: ignore[arg-type]

    def fill(self, X: Floats, genes: Ints) -> None:
        self.values[genes] = values = X[:, genes].T.astype(np.float32)
        self.order[genes] = order = np.argsort(values, axis=1, kind="stable")
        self.ranks[genes[:, None], order] = np.arange(len(X))
        self.ascending[genes] = np.take_along_axis(values, order, axis=1)


class Node(NamedTuple):
    """What a tree trains on, and room to split one of its nodes."""

    y: NDArray[np.uint32]
    weights: Ints  # how often each sample was drawn
    members: Samples  # each node's samples are a range of these
    totals: Ints  # the node's weight in each class
    left: Ints
    bits: NDArray[np.uint64]


@step(forceinline=True)
def encode(score: float, rank: int) -> int:
    return (np.float64(score).view(np.int64) | MAX_SAMPLES) - np.int64(rank)


@step(forceinline=True)
def best_split(genes: Sorted, gene: int, node: Node, start: int, end: int, min_leaf: int) -> int:
    """The split with the most of (sum of squared class weights) / weight, added over both sides."""
    y, weights, members, totals, left, bits = node
    if len(bits) == 1:
        word = np.uint64(0)
        for place in range(np.uint64(start), np.uint64(end)):
            word |= np.uint64(1) << genes.ranks[gene, members[place]]
        bits[0] = word
    else:
        for place in range(np.uint64(start), np.uint64(end)):
            rank = np.uint64(genes.ranks[gene, members[place]])
            bits[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
    left_weight = left_squares = right_weight = right_squares = 0
    for code in range(len(totals)):
        left[code] = 0
        right_weight += totals[code]
        right_squares += totals[code] * totals[code]

    best, passed, previous, lowest = NO_SPLIT, 0, np.float32(np.inf), np.float32(np.inf)
    for index in range(len(bits)):
        word, bits[index] = bits[index], 0
        while word:
            rank = np.uint64(index * 64) + trailing_zeros(word)
            word &= word - np.uint64(1)
            value, sample = genes.ascending[gene, rank], genes.order[gene, rank]
            if value > previous + _SAME and min_leaf <= passed <= end - start - min_leaf:
                score = (left_squares * right_weight + right_squares * left_weight) / (left_weight * right_weight)
                best = max(best, encode(score, rank))
            code, weight = y[sample], weights[sample]
            moved = 2 * left[code] + weight
            left[code] += weight
            left_squares += weight * moved
            right_squares -= weight * (2 * totals[code] - moved)
            left_weight, right_weight = left_weight + weight, right_weight - weight
            passed, previous, lowest = passed + 1, value, min(lowest, value)
    return best if previous > lowest + _SAME else CONSTANT
