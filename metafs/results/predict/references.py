"""The samples of known class that the user names for aligning a cohort."""

import csv

from metafs.data import Dataset
from metafs.data.names import ABSENT, find, positions, sample_key
from metafs.errors import MetafsError, unknown
from metafs.results.panel import Panel
from metafs.text import is_file, read_text

_HEADINGS = ("id", "name", "sample", "sample_id", "reference")


def class_code(panel: Panel, name: str) -> int:
    return panel.classes.index(find(name, panel.classes, "class"))


def read_references(panel: Panel, cohort: Dataset, named: list[str], common_class: str | None) -> dict[int, int]:
    """Rows and class codes. A class comes from `common_class`, else the file's second column, else the label."""
    samples = cohort.samples.tolist()
    entries = _entries(named[0], samples) if len(named) == 1 and is_file(named[0]) else [[name] for name in named]
    rows = positions([entry[0] for entry in entries], samples, sample_key)
    references = {}
    for (name, *rest), row in zip(entries, rows, strict=True):
        if row == ABSENT:
            raise unknown("reference sample or file", name, samples)
        label = common_class or (rest[0] if rest else str(cohort.y[row]))
        if not label:
            raise MetafsError(f"The reference sample {name} has no label; give its class with reference_class=.")
        references[int(row)] = class_code(panel, label)
    if not references:
        raise MetafsError(f"reference={','.join(named)} names no sample.")
    return references


def _entries(path: str, samples: list[str]) -> list[list[str]]:
    """For each reference its name, and its class if the file gives it."""
    text = read_text(path)
    rows = csv.reader(text.splitlines(), delimiter=next((mark for mark in "\t;" if mark in text), ","))
    entries = [cells for row in rows if (cells := [cell.strip() for cell in row if cell.strip()])]
    if len(entries) == 1 and set(entries[0]) <= set(samples):
        return [[name] for name in entries[0]]
    has_heading = len(entries) > 1 and entries[0][0].casefold() in _HEADINGS
    return entries[1:] if has_heading else entries
