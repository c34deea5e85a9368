"""An expression matrix with what is known of its samples and genes."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metafs.api import Floats


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Floats  # (samples, genes) as in the file; NaN where a value is missing
    y: NDArray[np.str_]
    genes: NDArray[np.str_]  # distinct identifiers
    samples: NDArray[np.str_]  # distinct identifiers
    groups: NDArray[np.str_] | None = None  # samples of one group never straddle a split
    symbols: NDArray[np.str_] | None = None  # one for each gene, "" where there is none
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # the other columns, a row for each sample
    notes: tuple[str, ...] = ()  # sentences on what was inferred or set aside
    cohort: str | None = None  # shared by datasets of the same patients

    @cached_property
    def checksum(self) -> str:
        """Covers all that a result depends on, whichever file format it came in."""
        digest = sha256(np.ascontiguousarray(self.X).data)
        for names in (self.y, self.genes, self.samples, self.groups, self.symbols):
            digest.update(repr(None if names is None else names.tolist()).encode())
        return digest.hexdigest()
