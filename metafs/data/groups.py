"""Ties together the samples that must stay on one side of every split."""

import re
from collections import defaultdict
from hashlib import sha1

from metafs.api import Floats
from metafs.data import vocabulary
from metafs.data.cells import is_absent
from metafs.data.labels import partition
from metafs.data.messages import counted, listing
from metafs.data.names import find, folded
from metafs.data.study import Study, distinct

_TCGA_PATIENT = re.compile(r"TCGA[-._]\w\w[-._]\w{4}", re.IGNORECASE)


def find_groups(study: Study, names: list[str], y: list[str], column: str | None) -> list[str] | None:
    """A group for each sample, or None if no two are tied. `names` are the samples' distinct identifiers."""
    ties = []
    if column is None:
        for source, cells in _evident_patients(study, y).items():
            ties.append(cells)
            study.notes.append(
                f"Samples of one patient stay together, going by {source} (group= for another column, or group=none)."
            )
    elif column in study.fields or column.lower() != "none":
        column = find(column, study.fields, "group column")
        ties.append(_identifiers(study.fields[column]))
        if not _has_repeats(ties[0]):
            study.notes.append(f"No value of '{column}' repeats, so it ties no samples together.")
    if ties and (unknown := sum(not any(cells) for cells in zip(*ties, strict=True))):
        study.notes.append(f"No group is given for {counted(unknown, 'sample')}; each stands alone.")
    if study.samples and _has_repeats(study.samples):
        ties.append(study.samples)
        repeats = [name for name, own in zip(names, study.samples, strict=True) if name != own]
        study.notes.append(f"Samples with the same identifier stay together, and are numbered: {listing(repeats)}.")
    if copies := _duplicates(study.X):
        first = {index: names[rows[0]] for rows in copies for index in rows}
        ties.append([first.get(index, "") for index in range(len(names))])
        described = (
            " = ".join(names[i] for i in rows) + (" (labels differ)" if len({y[i] for i in rows} - {""}) > 1 else "")
            for rows in copies
        )
        study.notes.append(f"Exact duplicates stay together: {listing(described)}.")
    return _merged(ties, names) if any(map(_has_repeats, ties)) else None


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
    barcodes = [match[0] if (match := _TCGA_PATIENT.match(name)) else "" for name in study.samples or ()]
    if not found and _has_repeats(barcodes):
        found["the TCGA barcodes"] = barcodes
    return found


def _identifiers(cells: list[str]) -> list[str]:
    spelling: dict[str, str] = {}
    return ["" if is_absent(cell) else spelling.setdefault(folded(cell), cell) for cell in cells]


def _has_repeats(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(set(filled)) < len(filled)


def _duplicates(X: Floats) -> list[list[int]]:
    candidates = [list(range(len(X)))]
    for step in (X.shape[1] // 64 + 1, 1):  # a few genes tell nearly all samples apart
        alike = defaultdict(list)
        for row in (row for rows in candidates for row in rows):
            alike[sha1((X[row, ::step] + 0.0).tobytes(), usedforsecurity=False).digest()].append(row)  # -0.0 is 0.0
        candidates = [rows for rows in alike.values() if len(rows) > 1]
    return candidates


def _merged(ties: list[list[str]], names: list[str]) -> list[str]:
    """Samples linked by any chain of ties share a group, named after its first sample's patient."""
    leader = list(range(len(names)))

    def root(sample: int) -> int:
        while leader[sample] != sample:
            leader[sample] = leader[leader[sample]]
            sample = leader[sample]
        return sample

    for cells in ties:
        first: dict[str, int] = {}
        for sample, cell in enumerate(cells):
            if cell:
                low, high = sorted((root(sample), root(first.setdefault(cell, sample))))
                leader[high] = low
    roots = [root(sample) for sample in range(len(names))]
    heads = sorted(set(roots))
    titles = dict(zip(heads, distinct([ties[0][head] or names[head] for head in heads]), strict=True))
    return [titles[head] for head in roots]
