"""The samples of known class that the user names for aligning a cohort."""

import csv
import os

from metafs.cli.arguments import items, read_text
from metafs.data import Dataset
from metafs.errors import MetafsError, unknown
from metafs.results.panel import Panel
from metafs.results.predict.matching import ABSENT, positions


def class_code(panel: Panel, name: str) -> int:
    code = int(positions([name], panel.classes)[0])
    if code == ABSENT:
        raise unknown("class", name, panel.classes)
    return code


def read_references(panel: Panel, cohort: Dataset, named: str, common_class: str | None) -> dict[int, int]:
    """Rows and class codes. A class comes from `common_class`, else the file's second column, else the label."""
    samples = cohort.samples.tolist()
    if os.path.isfile(path := os.path.expanduser(named)):
        text = read_text(path)
        rows = csv.reader(text.splitlines(), delimiter=next((mark for mark in "\t;" if mark in text), ","))
        entries = [cells for row in rows if (cells := [cell.strip() for cell in row if cell.strip()])]
        if len(entries) == 1 and set(entries[0]) <= set(samples):
            entries = [[name] for name in entries[0]]
        elif len(entries) > 1 and entries[0][0].casefold() in ("id", "name", "sample", "sample_id", "reference"):
            entries = entries[1:]
    else:
        entries = [[name] for name in items(named)]
    references = {}
    for (name, *rest), row in zip(entries, positions([entry[0] for entry in entries], samples), strict=True):
        if row == ABSENT:
            raise unknown("reference sample or file", name, samples)
        label = common_class or (rest[0] if rest else str(cohort.y[row]))
        if not label:
            raise MetafsError(f"The reference sample {name} has no label; give its class with reference_class=.")
        references[int(row)] = class_code(panel, label)
    if not references:
        raise MetafsError(f"reference={named} names no sample.")
    return references
