"""Which samples of a cohort took part in choosing the genes."""

import re

import numpy as np

from metafs.api import Bools, Floats
from metafs.data import Dataset
from metafs.data.barcodes import tcga_patient
from metafs.data.likeness import shared_samples
from metafs.data.names import ABSENT, gene_key, gene_names, positions
from metafs.results.panel import Panel

_RUNNING_NUMBER = re.compile(r"(sample|subj|subject|patient|case|row|id|[a-z]{1,2})?[ _.-]?\d{1,4}", re.IGNORECASE)
_GENES_COMPARED, _FEWEST_SHARED_GENES = 100, 30


def in_selection(cohort: Dataset, selection: Dataset | None, panel: Panel | None) -> Bools:
    """By their values, or by a sample or patient name that is more than a running number."""
    found = np.zeros(len(cohort.samples), dtype=bool)
    names = []
    if selection is not None:
        if cohort is selection or (cohort.cohort and cohort.cohort == selection.cohort):
            return ~found
        names += [*selection.samples, *(() if selection.groups is None else selection.groups)]
        found |= _equal_rows(cohort, selection)
        found[_measured_again(cohort, selection)] = True
    if panel is not None:
        names += panel.samples
        found |= panel.trained_on(cohort)
    known = set(map(_person, names)) - {""}
    for column in (cohort.samples, cohort.groups):
        if column is not None:
            found |= [_person(name) in known for name in column]
    return found


def _person(name: str) -> str:
    return "" if _RUNNING_NUMBER.fullmatch(name) else tcga_patient(name) or name


def _equal_rows(cohort: Dataset, selection: Dataset) -> Bools:
    places = positions(selection.genes.tolist(), cohort.genes.tolist())
    shared = np.flatnonzero(places != ABSENT)
    shared = shared[:: max(len(shared) // _GENES_COMPARED, 1)]
    known = set(_fingerprints(selection.X[:, shared])) - {b""}
    return np.array([row in known for row in _fingerprints(cohort.X[:, places[shared]])])


def _measured_again(cohort: Dataset, selection: Dataset) -> list[int]:
    """The samples that are in the selection too, though on another platform or scale."""
    ours, theirs = (
        gene_names(data.genes.tolist(), None if data.symbols is None else data.symbols.tolist())
        for data in (cohort, selection)
    )
    places = positions(ours, theirs, gene_key)
    shared = np.flatnonzero(places != ABSENT)
    if len(shared) < _FEWEST_SHARED_GENES:
        return []
    return [row for row, _ in shared_samples(cohort.X[:, shared], selection.X[:, places[shared]])]


def _fingerprints(X: Floats) -> list[bytes]:
    """Empty for a row of so few distinct values that another sample could share them."""
    return [row.tobytes() if len(np.unique(row)) >= 3 else b"" for row in np.nan_to_num(X).astype(np.float32)]
