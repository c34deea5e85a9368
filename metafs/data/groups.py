"""Ties together the samples that must stay on one side of every split."""

import re
from collections import defaultdict
from hashlib import sha1

import numpy as np

from metafs.api import Floats, Ints
from metafs.data import likeness, repeats, vocabulary
from metafs.data.barcodes import tcga_patient
from metafs.data.cells import is_absent, to_number
from metafs.data.labels import partition
from metafs.data.matrix import row_blocks
from metafs.data.messages import listing
from metafs.data.names import find, folded
from metafs.data.study import Study, distinct
from metafs.wording import count

_MOST_CLASS_CODES = 10  # a label with more numbers than this is a measurement
_UNDO = "group= for another column, or group=none"


class _Ties:
    """Samples linked by any chain of ties share a group."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.leaders = np.arange(len(names))  # the first sample of each one's group
        self._titles = [""] * len(names)

    def with_ties(self, cells: list[str]) -> Ints:
        """The leaders, if samples with the same cell were tied too."""
        codes, leaders = repeats.codes_of(cells), self.leaders
        while True:
            before = leaders
            for key in (codes, self.leaders):
                lowest = np.full(len(key), len(key))
                np.minimum.at(lowest, key, leaders)
                leaders = lowest[key]
            if np.array_equal(leaders, before):
                return leaders

    def add(self, cells: list[str]) -> bool:
        """Returns whether any samples are newly tied."""
        before, self.leaders = self.leaders, self.with_ties(cells)
        self._titles = [title or cell for title, cell in zip(self._titles, cells, strict=True)]
        return not np.array_equal(self.leaders, before)

    def add_sets(self, sets: list[list[int]]) -> list[list[int]]:
        """Ties each of some sets that do not overlap, and returns those that were not tied before."""
        new = [rows for rows in sets if len(set(self.leaders[rows])) > 1]
        first = {row: self.names[rows[0]] for rows in new for row in rows}
        self.add([first.get(row, "") for row in range(len(self.names))])
        return new

    def groups(self) -> list[str] | None:
        """Each group is named after its first sample's patient, or else after that sample."""
        heads = np.unique(self.leaders).tolist()
        if len(heads) == len(self.names):
            return None
        titles = dict(zip(heads, distinct([self._titles[head] or self.names[head] for head in heads]), strict=True))
        return [titles[head] for head in self.leaders.tolist()]


def find_groups(study: Study, names: list[str], y: list[str], column: str | None) -> list[str] | None:
    """A group for each sample, or None if no two are tied. `names` are the samples' distinct identifiers."""
    if not names:
        return None
    ties, classes = _Ties(names), _class_codes(y)
    is_switched_off = column is not None and column.lower() == "none" and column not in study.fields
    profile = None if is_switched_off else likeness.profiles(study.X)
    if column is None:
        _tie_patients(ties, study, y)
    elif not is_switched_off:
        _tie_named_column(ties, study, find(column, study.fields, "group column"))
    _tie_copies(ties, study, y)
    if column is None:
        _tie_repeats(ties, study, classes, profile)
    if profile is not None and (alike := ties.add_sets(likeness.alike_sets(profile, classes))):
        described = listing((" ~ ".join(names[row] for row in rows) for rows in alike), 4)
        study.notes.append(f"Samples that are far more alike than the rest stay together: {described} (or group=none).")
    return ties.groups()


def _class_codes(y: list[str]) -> Ints:
    """Where the label is a measurement, or there is none, all samples are of one class."""
    labels, codes = np.unique(y, return_inverse=True)
    is_measurement = len(labels) > _MOST_CLASS_CODES and all(to_number(label) is not None for label in labels.tolist())
    return np.zeros_like(codes) if is_measurement else codes


def _tie_named_column(ties: _Ties, study: Study, column: str) -> None:
    cells = _identifiers(study.fields[column])
    if not ties.add(cells):
        study.notes.append(f"No value of '{column}' repeats, so it ties no samples together.")
    _note_unknown(study, [cells])


def _tie_patients(ties: _Ties, study: Study, y: list[str]) -> None:
    used = []
    for source, cells in _evident_patients(study, y).items():
        if ties.add(cells):
            study.notes.append(f"Samples of one patient stay together, going by {source} ({_UNDO}).")
            used.append(cells)
    _note_unknown(study, used)


def _note_unknown(study: Study, columns: list[list[str]]) -> None:
    if unknown := sum(not any(cells) for cells in zip(*columns, strict=True)):
        study.notes.append(f"No group is given for {count(unknown, 'sample')}; each stands alone.")


def _tie_copies(ties: _Ties, study: Study, y: list[str]) -> None:
    if study.samples and _has_repeats(study.samples):
        ties.add(study.samples)
        numbered = [name for name, own in zip(ties.names, study.samples, strict=True) if name != own]
        study.notes.append(f"Samples with the same identifier stay together, and are numbered: {listing(numbered)}.")
    if copies := _duplicates(study.X):
        ties.add_sets(copies)
        described = []
        for rows in copies:
            labels_differ = len({y[row] for row in rows} - {""}) > 1
            described.append(
                " = ".join(ties.names[row] for row in rows) + (" (labels differ)" if labels_differ else "")
            )
        study.notes.append(f"Exact duplicates stay together: {listing(described)}.")


def _tie_repeats(ties: _Ties, study: Study, classes: Ints, profile: likeness.Profiles | None) -> None:
    """A further candidate is taken only while the groups stay small."""
    for candidate in repeats.candidates(study.fields, study.samples or ties.names):
        merged = ties.with_ties(candidate.cells)
        if np.array_equal(merged, ties.leaders):
            continue
        if not repeats.are_individuals(np.unique(merged, return_inverse=True)[1], classes, candidate.names_individual):
            continue
        if reason := repeats.evidence_of_repeats(candidate, ties.leaders, classes, profile):
            ties.add(candidate.cells)
            study.notes.append(
                f"Samples of one individual stay together, going by {candidate.source}, as {reason} ({_UNDO})."
            )


def _evident_patients(study: Study, y: list[str]) -> dict[str, list[str]]:
    found = {}
    for name, cells in study.fields.items():
        if not vocabulary.is_patient(name):
            continue
        cells = _identifiers(cells)
        stems = [re.sub(r"(?<=\d)[-_ ]?[A-Za-z]$", "", cell) for cell in cells]
        if _has_repeats(cells):
            if partition(cells) != partition(y) and len(set(cells)) > 2:  # not a case/control flag
                found[f"'{name}'"] = cells
        elif _has_repeats(stems) and len(set(stems)) > 2:  # 212A and 212B: a tumour and the tissue beside it
            found[f"'{name}' without its last letter"] = stems
    found["the TCGA barcodes"] = [tcga_patient(name) for name in study.samples or ()]
    for name, cells in study.fields.items():
        found[f"the TCGA barcodes in '{name}'"] = [tcga_patient(cell) for cell in cells]
    return {source: cells for source, cells in found.items() if _has_repeats(cells)}


def _identifiers(cells: list[str]) -> list[str]:
    spelling: dict[str, str] = {}
    return ["" if is_absent(cell) else spelling.setdefault(folded(cell), cell) for cell in cells]


def _has_repeats(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(set(filled)) < len(filled)


def _duplicates(X: Floats) -> list[list[int]]:
    some_genes = np.arange(0, X.shape[1], X.shape[1] // 64 + 1)  # these tell nearly all samples apart
    suspects = [row for rows in _equal_rows(X, np.arange(len(X)), some_genes) for row in rows]
    return _equal_rows(X, np.sort(suspects).astype(np.int64), np.arange(X.shape[1]))


def _equal_rows(X: Floats, rows: Ints, columns: Ints) -> list[list[int]]:
    alike = defaultdict(list)
    for block in row_blocks((len(rows), len(columns))):
        values = X[np.ix_(rows[block], columns)] + 0.0  # -0.0 is 0.0
        for row, line in zip(rows[block].tolist(), values, strict=True):
            alike[sha1(line.tobytes(), usedforsecurity=False).digest()].append(row)
    return [members for members in alike.values() if len(members) > 1]
