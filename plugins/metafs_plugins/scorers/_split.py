"""A node's best Gini split on one gene: the most of (sum of squared class weights) / weight, added over both sides.

Each gene is sorted once. A sample's level is the number of samples with a smaller value, and a split sends the levels
below its cut to the left.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from metafs.api import Bools, Floats, Ints
from metafs.api.jit import step
from metafs_plugins.scorers._lanes import HUGE, LANES, greater, least, load, spread, where

MAX_SAMPLES = 2**16 - 1
# A split is one integer, greater for better: its score's leading bits, then MAX_SAMPLES less its cut, so that the
# lowest of equal cuts wins, as in scikit-learn. These two are below every split.
CONSTANT, NO_SPLIT = 1, 2
_SAME = np.float32(1e-7)  # scikit-learn does not split between values this close
_FEW = 4 * LANES

Samples = NDArray[np.uint16]
trailing_zeros: Any = numbers.trailing_zeros  # Its annotation counts an argument that callers do not pass.


class Sorted(NamedTuple):
    """Arrays of (genes, samples), from values in single precision as in scikit-learn's trees."""

    levels: Floats
    ranks: Samples  # like levels, but distinct
    order: Samples
    ascending: NDArray[np.float32]
    crowded: Bools  # for each gene, whether it has unequal values too close to split

    @classmethod
    def create(cls, samples: int, genes: int) -> "Sorted":
        ranks, order = np.zeros((2, genes, samples), np.uint16)
        return cls(np.zeros(ranks.shape), ranks, order, np.zeros(ranks.shape, np.float32), np.zeros(genes, bool))

    def fill(self, X: Floats, genes: Ints) -> None:
        values, places = X[:, genes].T.astype(np.float32), np.arange(len(X))
        self.order[genes] = order = np.argsort(values, axis=1)
        self.ascending[genes] = ascending = np.take_along_axis(values, order, axis=1)
        rises = np.diff(ascending, prepend=-np.inf) > 0
        self.ranks[genes[:, None], order] = places
        self.levels[genes[:, None], order] = np.maximum.accumulate(places * rises, axis=1)
        self.crowded[genes] = (rises[:, 1:] & (ascending[:, 1:] <= ascending[:, :-1] + _SAME)).any(axis=1)


class Node(NamedTuple):
    """What a tree trains on, and room to split one of its nodes."""

    y: NDArray[np.uint32]
    weights: Floats  # how often each sample was drawn
    members: Samples  # each node's samples are a range of these, class after class
    totals: Floats  # the node's weight in each class
    ends: Ints  # where its members of each class end
    minority: Samples  # its members outside the most numerous class
    edges: Floats
    left: Ints
    bits: NDArray[np.uint64]

    @classmethod
    def create(cls, y: Ints) -> "Node":
        members, minority = np.zeros(len(y), np.uint16), np.zeros(_FEW, np.uint16)
        ends, left = np.zeros((2, y.max() + 1), np.int64)
        totals, bits = np.zeros(len(ends)), np.zeros(-(-len(y) // 64), np.uint64)
        return cls(y.astype(np.uint32), np.zeros(len(y)), members, totals, ends, minority, np.zeros(LANES), left, bits)


@step(forceinline=True)
def encode(score: float, cut: int) -> Any:
    return (np.float64(score).view(np.int64) | MAX_SAMPLES) - np.int64(cut)


@step(forceinline=True)
def _score(left_squares: Any, left_weight: Any, right_squares: Any, right_weight: Any) -> Any:
    # With a single division, equal scores come out equal.
    return (left_squares * right_weight + right_squares * left_weight) / (left_weight * right_weight)


@step(forceinline=True)
def list_minority(node: Node, start: int, end: int) -> int:
    """Fill `node.minority`, with its last sample repeated in spare lanes, and count them."""
    first, most, begin = start, 0, start
    for code in range(len(node.totals)):
        stop = node.ends[code]
        first = begin if stop - begin > most else first
        most, begin = max(most, stop - begin), stop
    count = end - start - most
    for index in range(min(count + LANES - 1 & -LANES, _FEW)):
        place = start + min(index, count - 1)
        node.minority[index] = node.members[np.uint64(place + most * (place >= first))]
    return count


@step(forceinline=True)
def best_split(table: Sorted, gene: int, node: Node, start: int, end: int, minority: int, min_leaf: int) -> int:
    if minority <= _FEW and min_leaf == 1 and not table.crowded[gene]:
        return _beside_minority(table.levels, gene, node, start, minority)
    return _in_order(table, gene, node, start, end, min_leaf)


@step(forceinline=True)
def _beside_minority(levels: Floats, gene: int, node: Node, start: int, minority: int) -> int:
    """Try the cuts just under and just over each minority sample, eight samples at a time, with no sorting.

    Gini impurity is concave, so the best cut never lies inside a run of one class.
    """
    best = CONSTANT
    for first in range(0, minority, LANES):
        for lane in range(LANES):
            node.edges[lane] = levels[gene, node.minority[np.uint64(first + lane)]]
        under = load(node.edges, 0)
        over, weight, begin = under + 1.0, 0.0, np.uint64(start)
        sums_under = sums_over = (spread(0.0), spread(0.0), spread(0.0))
        for code in range(len(node.totals)):
            total = node.totals[code]
            if total:
                left_under = left_over = spread(0.0)
                for place in range(begin, np.uint64(node.ends[code])):
                    sample = node.members[place]
                    level, drawn = levels[gene, sample], node.weights[sample]
                    left_under = where(under > level, left_under + drawn, left_under)
                    left_over = where(over > level, left_over + drawn, left_over)
                sums_under, sums_over = (
                    _add_class(sums_under, left_under, total),
                    _add_class(sums_over, left_over, total),
                )
                weight, begin = weight + total, np.uint64(node.ends[code])
        # A cut with an empty side scores NaN, which `greater` passes over.
        score_under = greater(_score(*sums_under, weight - sums_under[1]), 0.0)
        score_over = greater(_score(*sums_over, weight - sums_over[1]), 0.0)
        top = -least(0.0 - greater(score_under, score_over))
        cut = least(where(score_under == top, under, where(score_over == top, over, HUGE)))
        best = max(best, encode(top, cut) if top > 0 else CONSTANT)
    return best


@step(forceinline=True)
def _add_class(sums: Any, left: Any, total: float) -> Any:
    left_squares, left_weight, right_squares = sums
    return left_squares + left * left, left_weight + left, right_squares + (total - left) * (total - left)


@step(forceinline=True)
def _in_order(table: Sorted, gene: int, node: Node, start: int, end: int, min_leaf: int) -> int:
    """Try every cut. A bitset over the gene's ranks puts the node's samples in order."""
    totals, left, bits = node.totals, node.left, node.bits
    for place in range(np.uint64(start), np.uint64(end)):
        rank = np.uint64(table.ranks[gene, node.members[place]])
        bits[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
    left_weight = left_squares = right_weight = right_squares = 0.0
    for code in range(len(totals)):
        left[code] = 0
        right_weight += totals[code]
        right_squares += totals[code] * totals[code]

    cut: Any = 0
    best, passed, previous, lowest = NO_SPLIT, 0, np.float32(np.inf), np.float32(np.inf)
    for index in range(len(bits)):
        word, bits[index] = bits[index], 0
        while word:
            rank = np.uint64(index * 64) + trailing_zeros(word)
            word &= word - np.uint64(1)
            value, sample = table.ascending[gene, rank], table.order[gene, rank]
            if value > previous + _SAME and min_leaf <= passed <= end - start - min_leaf:
                best = max(best, encode(_score(left_squares, left_weight, right_squares, right_weight), cut))
            code, weight = node.y[sample], node.weights[sample]
            moved = 2 * left[code] + weight
            left[code] += np.int64(weight)
            left_squares += weight * moved
            right_squares -= weight * (2 * totals[code] - moved)
            left_weight, right_weight = left_weight + weight, right_weight - weight
            passed, cut, previous, lowest = passed + 1, np.int64(rank) + 1, value, min(lowest, value)
    return best if previous > lowest + _SAME else CONSTANT
