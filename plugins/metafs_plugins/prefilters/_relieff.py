"""ReliefF's two passes over the matrix: distances between samples, then weighted differences between neighbours."""

from collections.abc import Iterator

import numpy as np

from metafs.api import Floats, Ints
from metafs_plugins.scorers._jit import kernel

_BLOCK = 512  # genes at a time: they stay in the cache, and no scaled copy of the whole matrix is made
_BAND = 64  # samples at a time, for the same cache
_TILE = 4


def relieff_scores(X: Floats, y: Ints, neighbors: int) -> Floats:
    X = np.ascontiguousarray(X, dtype=np.float64)
    low = X.min(axis=0)
    span = X.max(axis=0) - low
    scale = np.divide(1.0, span, out=np.zeros_like(span), where=span > 0)

    padded = -(-len(X) // _TILE) * _TILE
    distances = np.zeros((padded, padded))
    block = np.zeros((padded, _BLOCK))
    for start in range(0, X.shape[1], _BLOCK):
        _scale_block(X, low, scale, start, block)
        _add_distances(block, distances)

    targets, others, weights = map(np.concatenate, zip(*_neighbours(distances, y, neighbors), strict=True))
    # Two samples that are each other's neighbours need their difference only once.
    pairs, pair_of = np.unique(np.minimum(targets, others) * len(X) + np.maximum(targets, others), return_inverse=True)
    scores = np.zeros(X.shape[1])
    _add_differences(X, *np.divmod(pairs, len(X)), np.bincount(pair_of, weights), scores)
    return np.where(span > 0, scores * scale / len(X), -np.inf)


def _neighbours(distances: Floats, y: Ints, neighbors: int) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Batches of (target, neighbour, weight) from the lower triangle of `distances`. Hits weigh negatively."""
    y = np.unique(y, return_inverse=True)[1]
    taken = np.minimum(np.bincount(y), neighbors)
    misses = np.maximum(taken.sum() - taken, 1)
    members = [np.flatnonzero(y == code) for code in range(len(taken))]
    for targets in np.array_split(np.arange(len(y)), -(-len(y) // 256)):
        rows = np.maximum(distances[targets], distances[:, targets].T)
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


@kernel(fastmath={"reassoc", "nsz"})
def _add_distances(block: Floats, distances: Floats) -> None:
    """Manhattan distances below the diagonal, two samples against four so that each value loaded is used again."""
    for band in range(0, len(block), _BAND):
        for i in range(band, len(block), 2):
            for j in range(band, min(band + _BAND, i + 1), _TILE):
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0.0
                for gene in range(_BLOCK):
                    a, b = block[i, gene], block[i + 1, gene]
                    x0, x1, x2, x3 = block[j, gene], block[j + 1, gene], block[j + 2, gene], block[j + 3, gene]
                    a0, a1, a2, a3 = a0 + abs(a - x0), a1 + abs(a - x1), a2 + abs(a - x2), a3 + abs(a - x3)
                    b0, b1, b2, b3 = b0 + abs(b - x0), b1 + abs(b - x1), b2 + abs(b - x2), b3 + abs(b - x3)
                for offset, (first, second) in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3))):
                    distances[i, j + offset] += first
                    distances[i + 1, j + offset] += second


@kernel
def _add_differences(X: Floats, first: Ints, second: Ints, weights: Floats, scores: Floats) -> None:
    for start in range(0, len(scores), _BLOCK):
        part = scores[start : start + _BLOCK]
        for pair in range(len(weights)):
            a, b, weight = X[first[pair], start:], X[second[pair], start:], weights[pair]
            for gene in range(len(part)):
                part[gene] += weight * abs(a[gene] - b[gene])
