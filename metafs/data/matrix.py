"""What loading does to a whole matrix, dense or sparse, without a second copy of it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from metafs.api import Bools, Ints
from metafs.data.sparse import SparseValues

_BLOCK_VALUES = 2**20


class Gaps(NamedTuple):
    missing: Ints  # how many values of each sample
    infinite: tuple[int, int] | None  # the sample and gene of the first infinite value


def find_gaps(X: Any) -> Gaps:
    missing = np.zeros(len(X), dtype=np.int64)
    if isinstance(X, SparseValues) and np.isfinite(X.csr.data).all():
        return Gaps(missing, None)
    for rows in row_blocks(X.shape):
        block = X[rows]
        if np.isfinite(block).all():
            continue
        if len(infinite := np.argwhere(np.isinf(block))):
            return Gaps(missing, (rows.start + infinite[0, 0], infinite[0, 1]))
        missing[rows] = np.isnan(block).sum(axis=1)
    return Gaps(missing, None)


def row_blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    step = _BLOCK_VALUES // max(shape[1], 1) + 1
    return (slice(start, start + step) for start in range(0, shape[0], step))


def cells(X: Any, rows: Ints, columns: Ints) -> Any:
    """A dense copy of these rows and columns. From a large array, `take` is three times as fast as `np.ix_`."""
    if isinstance(X, np.ndarray) and X.flags.c_contiguous:
        return X.reshape(-1).take(np.add.outer(rows * X.shape[1], columns))
    return X[np.ix_(rows, columns)]


def shrunk(X: Any, samples: Bools | None = None, genes: Bools | None = None) -> Any:
    """With only these samples and genes. A dense matrix is moved within its own memory, which ends the use of `X`."""
    if isinstance(X, SparseValues):
        return X.take(*(slice(None) if kept is None else np.flatnonzero(kept) for kept in (samples, genes)))
    rows = range(len(X)) if samples is None else np.flatnonzero(samples).tolist()
    columns = np.arange(X.shape[1]) if genes is None else np.flatnonzero(genes)
    smaller = X.reshape(-1)[: len(rows) * len(columns)].reshape(len(rows), len(columns))
    for target, row in enumerate(rows):
        smaller[target] = X[row, columns]
    return smaller


def samples_of(X: Any, samples: Bools) -> Any:
    """A copy with only these samples."""
    return X.take(np.flatnonzero(samples)) if isinstance(X, SparseValues) else X[samples]


def buffers(X: Any) -> list[memoryview]:
    """The bytes that a checksum covers."""
    arrays = [X.csr.indptr, X.csr.indices, X.csr.data] if isinstance(X, SparseValues) else [X]
    return [np.ascontiguousarray(array).data for array in arrays]
