"""ReliefF's two passes over the matrix: distances between samples, then weighted differences between neighbours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from metafs.api import Floats, Ints
from metafs.api.jit import kernel, step
from metafs_plugins.scorers._lanes import LANES, aligned, greater, load, padded, spread, store, total

_BLOCK = 512  # genes at a time: they stay in the cache, and no scaled copy of the whole matrix is made
_BAND = 64  # samples at a time, for the same cache
_TILE = 4


def relieff_scores(X: Floats, y: Ints, neighbors: int) -> Floats:
    X = np.ascontiguousarray(X, dtype=np.float64)
    low = X.min(axis=0)
    span = X.max(axis=0) - low
    scale = np.divide(1.0, span, out=np.zeros_like(span), where=span > 0)

    size = padded(len(X), _TILE)
    maxima = np.zeros((size, size))
    # The spare columns keep rows from competing for the same cache lines.
    block = aligned(size, _BLOCK + LANES)
    for start in range(0, X.shape[1], _BLOCK):
        _scale_block(X, low, scale, start, block)
        _add_maxima(block, maxima)

    targets, others, weights = map(np.concatenate, zip(*_neighbours(maxima, y, neighbors), strict=True))
    # Two samples that are each other's neighbours need their difference only once.
    pairs, pair_of = np.unique(np.minimum(targets, others) * len(X) + np.maximum(targets, others), return_inverse=True)
    first, second, weights = *np.divmod(pairs, len(X)), np.bincount(pair_of, weights)
    scores = np.zeros(padded(X.shape[1], _BLOCK))
    for start in range(0, X.shape[1], _BLOCK):
        _scale_block(X, low, scale, start, block)
        _weigh_differences(block, first, second, weights, scores[start:])
    return np.where(span > 0, scores[: X.shape[1]] / len(X), -np.inf)


def _neighbours(maxima: Floats, y: Ints, neighbors: int) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Batches of (target, neighbour, weight) from the lower triangle of `maxima`. Hits weigh negatively."""
    y = np.unique(y, return_inverse=True)[1]
    taken = np.minimum(np.bincount(y), neighbors)
    misses = np.maximum(taken.sum() - taken, 1)
    members = [np.flatnonzero(y == code) for code in range(len(taken))]
    for targets in np.array_split(np.arange(len(y)), -(-len(y) // 256)):
        # |a - b| = 2 max(a, b) - a - b, and the target's own sum does not change the order.
        rows = 2 * np.maximum(maxima[targets], maxima[:, targets].T) - maxima.diagonal()
        # A target comes last among its own hits: it fills up a small class, with a difference of zero.
        rows[np.arange(len(targets)), targets] = np.inf
        for code, (samples, count) in enumerate(zip(members, taken, strict=True)):
            nearest = samples[np.argpartition(rows[:, samples], count - 1, axis=1)[:, :count]]
            weights = np.where(y[targets] == code, -1 / count, count * (len(taken) - 1) / misses[y[targets]] ** 2)
            yield np.repeat(targets, count), nearest.ravel(), np.repeat(weights, count)


@kernel
def _scale_block(X: Floats, low: Floats, scale: Floats, start: int, block: Floats) -> None:
    low, scale = low[start : start + _BLOCK], scale[start : start + _BLOCK]
    for sample in range(len(X)):
        values, scaled = X[sample, start:], block[sample]
        for gene in range(len(low)):
            scaled[gene] = (values[gene] - low[gene]) * scale[gene]
        for gene in range(len(low), _BLOCK):
            scaled[gene] = 0.0


@step(forceinline=True)
def _add_larger(sums: Any, ours: Any, theirs: Any) -> Any:
    return (
        sums[0] + greater(ours, theirs[0]),
        sums[1] + greater(ours, theirs[1]),
        sums[2] + greater(ours, theirs[2]),
        sums[3] + greater(ours, theirs[3]),
    )


@kernel(_nrt=False)
def _add_maxima(block: Floats, maxima: Floats) -> None:
    """Each pair's sum of larger values, down to the diagonal. It gives the distance with one operation less a gene."""
    for band in range(0, len(block), _BAND):
        for i in range(band, len(block), _TILE):
            for j in range(band, min(band + _BAND, i + 1), _TILE):
                a = b = c = d = (spread(0.0), spread(0.0), spread(0.0), spread(0.0))
                for gene in range(0, _BLOCK, LANES):
                    theirs = (
                        load(block, (j, gene)),
                        load(block, (j + 1, gene)),
                        load(block, (j + 2, gene)),
                        load(block, (j + 3, gene)),
                    )
                    a = _add_larger(a, load(block, (i, gene)), theirs)
                    b = _add_larger(b, load(block, (i + 1, gene)), theirs)
                    c = _add_larger(c, load(block, (i + 2, gene)), theirs)
                    d = _add_larger(d, load(block, (i + 3, gene)), theirs)
                for row, sums in enumerate((a, b, c, d)):
                    for column in range(_TILE):
                        maxima[i + row, j + column] += total(sums[column])


@step(forceinline=True)
def _difference(block: Floats, first: int, second: int, gene: int) -> Any:
    signed = load(block, (first, gene)) - load(block, (second, gene))
    return greater(signed, 0.0 - signed)


@kernel(_nrt=False)
def _weigh_differences(block: Floats, first: Ints, second: Ints, weights: Floats, scores: Floats) -> None:
    for gene in range(0, _BLOCK, 2 * LANES):
        a = b = spread(0.0)
        for pair in range(len(weights)):
            a += weights[pair] * _difference(block, first[pair], second[pair], gene)
            b += weights[pair] * _difference(block, first[pair], second[pair], gene + LANES)
        store(scores, gene, a)
        store(scores, gene + LANES, b)
