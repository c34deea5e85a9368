"""An expression matrix with what is known of its samples and genes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metafs.api import Floats
from metafs.data.matrix import buffers, samples_of
from metafs.data.messages import listing
from metafs.data.planted import Marker
from metafs.data.scale import Scale
from metafs.errors import MetafsError

# One to hold out, one to score the search, one to train on.
FEWEST_IN_CLASS = 3


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Floats  # (samples, genes) as in the file; NaN where a value is missing. SparseValues if large and sparse
    y: NDArray[np.str_]
    genes: NDArray[np.str_]  # distinct identifiers
    samples: NDArray[np.str_]  # distinct identifiers
    groups: NDArray[np.str_] | None = None  # samples of one group never straddle a split
    symbols: NDArray[np.str_] | None = None  # one for each gene, "" where there is none
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # the other columns, a row for each sample
    notes: tuple[str, ...] = ()  # sentences on what was inferred or set aside
    cohort: str | None = None  # shared by datasets of the same patients
    label: str | None = None  # the column of `annotations` that y came from
    scale: Scale = "logged"  # decided once for the file, without labels
    file_digest: str | None = None  # of the source files' bytes, however they are read; None for data from memory
    batches: NDArray[np.str_] | None = None  # each sample's batch, plate or hospital
    cohorts: NDArray[np.str_] | None = None  # each sample's cohort, where several are joined
    target: str = "classes"
    # Survival records or continuous values. `y` then only sketches them, as event and censored, or high and low.
    outcome: np.ndarray | None = None
    outcome_name: str = ""  # the column of times or values
    outcome_keys: dict[str, Any] = field(default_factory=dict)  # data keys that read the same outcome from another file
    covariates: tuple[str, ...] = ()  # the columns of `annotations` that are in every model
    markers: tuple[Marker, ...] = ()  # known only for simulated data

    @cached_property
    def checksum(self) -> str:
        """Covers all that a result depends on, whichever file format it came in."""
        digest = sha256()
        for buffer in buffers(self.X):
            digest.update(buffer)
        for names in (self.y, self.genes, self.samples, self.groups, self.symbols):
            digest.update(repr(None if names is None else names.tolist()).encode())
        if self.outcome is not None:
            digest.update(repr(self.outcome.tolist()).encode())
        return digest.hexdigest()

    def for_search(self) -> "Dataset":
        """Without the classes of one sample or one group, which cannot be both learnt and tested."""
        keep = self.searchable_samples()
        if keep.all():
            return self
        lone = listing(f"'{name}'" for name in np.unique(self.y[~keep]))
        unit = "sample" if self.groups is None else "sample or one group"
        note = f"Set aside {listing(self.samples[~keep])}: a class of one {unit} cannot be learnt and tested ({lone})."
        return replace(self.only(keep), notes=(*self.notes, note))

    def only(self, keep: NDArray[np.bool_]) -> "Dataset":
        """With only these samples."""
        names = ("y", "samples", "groups", "batches", "cohorts", "outcome")
        kept = {name: values[keep] for name in names if (values := getattr(self, name)) is not None}
        annotations = self.annotations.loc[keep] if len(self.annotations) else self.annotations
        return replace(self, X=samples_of(self.X, keep), annotations=annotations, **kept)

    def searchable_samples(self) -> NDArray[np.bool_]:
        """Those that `for_search` keeps. Raises if they are too few to validate a search."""
        if self.outcome is not None:
            return np.ones(len(self.samples), dtype=bool)
        units = self.samples if self.groups is None else self.groups
        sizes = Counter(name for name, _ in set(zip(self.y.tolist(), units.tolist(), strict=True)))
        if len(sizes) < 2:
            found = f"there is only one class, '{self.y[0]}'" if sizes else "no sample has a label"
            raise MetafsError(f"{found}; at least two classes are needed.")
        if sum(size >= FEWEST_IN_CLASS for size in sizes.values()) < 2:
            found = listing(f"{name}: {size}" for name, size in sorted(sizes.items()))
            unit = "samples" if self.groups is None else "groups (patients, or sets of duplicates)"
            raise MetafsError(
                f"too few samples to validate: two classes need {FEWEST_IN_CLASS} or more {unit} each ({found})."
            )
        return np.isin(self.y, [name for name, size in sizes.items() if size > 1])
