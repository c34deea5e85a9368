"""A matrix that is too large to hold with all its zeros."""

from functools import cached_property
from typing import Any

import numpy as np


class SparseValues:
    """Read-only, and indexed like an array: the part that is asked for comes back dense."""

    ndim = 2

    def __init__(self, csr: Any) -> None:
        self.csr = csr
        self.shape: tuple[int, int] = csr.shape
        self.dtype = csr.dtype
        self.size = self.shape[0] * self.shape[1]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        single = tuple(axis for axis, part in enumerate((rows, columns)) if isinstance(part, int | np.integer))
        rows, columns = (part if isinstance(part, slice) else np.ravel(part) for part in (rows, columns))
        # The first cut is copied, so it should be the one that leaves less.
        row_share, column_share = (
            np.ones(size)[part].size / size for part, size in zip((rows, columns), self.shape, strict=True)
        )
        part = self.take(rows, columns).csr if row_share <= column_share else self._csc[:, columns].tocsr()[rows]
        return part.toarray().squeeze(single)

    @cached_property
    def _csc(self) -> Any:
        """Without it, reading one gene would take a pass over all values."""
        return self.csr.tocsc()

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> "SparseValues":
        """These rows and columns, still sparse."""
        csr = self.csr if _is_all(rows) else self.csr[rows]
        return SparseValues(csr if _is_all(columns) else csr[:, columns])


def _is_all(part: Any) -> bool:
    return isinstance(part, slice) and part == slice(None)
