"""Which samples of a cohort took part in choosing the genes."""

import re
from collections.abc import Iterable

import numpy as np

from metafs.api import Bools
from metafs.data import Dataset
from metafs.results.panel import Panel
from metafs.results.predict.matching import ABSENT, Matched, positions, trained_on

_NUMBERED = re.compile(r"(sample|subj|subject|patient|case|row|id|[a-z]{1,2})?[ _.-]?\d{1,4}", re.IGNORECASE)
_TCGA_PATIENT = re.compile(r"TCGA[-.]\w\w[-.]\w{4}", re.IGNORECASE)


def in_selection(cohort: Dataset, selection: Dataset | None, panel: Panel | None) -> Bools:
    """By equal values, or by a sample or patient name that is more than a running number."""
    found = np.zeros(len(cohort.samples), dtype=bool)
    names = list(panel.samples) if panel else []
    if selection is not None:
        if cohort is selection or (cohort.cohort and cohort.cohort == selection.cohort):
            return ~found
        names += [*selection.samples, *(() if selection.groups is None else selection.groups)]
        found |= _equal_rows(cohort, selection)
    if panel:
        places = positions(panel.needs, cohort.genes.tolist())
        if (places != ABSENT).all():
            values = Matched(cohort.X[:, places], panel.needs).levels(panel.preprocess, panel.genes)
            found |= trained_on(panel, values, cohort.samples.tolist())
    known = set(_people(names)) - {""}
    for column in (cohort.samples, cohort.groups):
        if column is not None:
            found |= [person in known for person in _people(column)]
    return found


def _people(names: Iterable[str]) -> list[str]:
    barcodes = ((name, _TCGA_PATIENT.match(name)) for name in names)
    return [
        barcode[0].upper().replace(".", "-") if barcode else "" if _NUMBERED.fullmatch(name) else name
        for name, barcode in barcodes
    ]


def _equal_rows(cohort: Dataset, selection: Dataset) -> Bools:
    places = positions(selection.genes.tolist(), cohort.genes.tolist())
    shared = np.flatnonzero(places != ABSENT)
    shared = shared[:: max(len(shared) // 100, 1)]

    def fingerprints(X: np.ndarray) -> list[bytes]:
        return [row.tobytes() if len(np.unique(row)) >= 3 else b"" for row in np.nan_to_num(X).astype(np.float32)]

    known = set(fingerprints(selection.X[:, shared])) - {b""}
    return np.array([row in known for row in fingerprints(cohort.X[:, places[shared]])])
