"""Subsets of one size as a matrix of columns."""

from collections.abc import Iterator

import numpy as np

from metafs.api import Bools, Ints

_NUMBERS_AT_ONCE = 2**20


def by_size(masks: Bools, samples: int = 0) -> Iterator[tuple[Ints, Ints]]:
    """Some rows of `masks` with their (rows, size) columns. A row is taken to need size * (size + samples) numbers."""
    sizes = masks.sum(axis=1)
    for size in np.unique(sizes).tolist():
        rows, at_once = np.flatnonzero(sizes == size), 1 + _NUMBERS_AT_ONCE // (size * (size + samples))
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            yield some, np.ascontiguousarray(np.nonzero(masks[some])[1].reshape(len(some), size))
