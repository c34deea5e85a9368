"""Whether a repeat has the data of the stored run. A later version may read the same files differently."""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np

from metafs.data import Dataset
from metafs.data.catalogue import CATALOGUE
from metafs.errors import MetafsError
from metafs.jobs.config import Config
from metafs.jobs.job import source_of
from metafs.results.panel import PANEL
from metafs.results.result import Result
from metafs.task.task import Task

_READ_DIFFERENTLY = "The data is the same, but it is now read differently."
_NOT_EXACT = "The file has the samples that the run had in memory, but not all its values or labels are exactly equal."
_UNPROVEN = "The data is now read differently. That run kept no digest of its files, so an edit cannot be ruled out."


def check_same_data(earlier: Result, folder: Path, config: Config, task: Task) -> list[str]:
    """Refuses other data. Returns what the user should know of the same data."""
    was, data = earlier.dataset, task.data
    if was.checksum == task.checksum:
        return []
    if not source_of(earlier.config):
        # pandas, for one, reads a number's last digit otherwise.
        if (was.sample_names, was.genes) == (task.samples.tolist(), len(data.genes)):
            return [_NOT_EXACT]
    elif "file_digest" not in was.model_fields_set:
        if verdict := _judged_without_digest(earlier, folder, config, task):
            return [verdict]
    elif was.file_digest and was.file_digest == data.file_digest:
        return [_READ_DIFFERENTLY]
    raise MetafsError(f"{source_of(config)} no longer holds the data of that run: its checksum differs.")


def _judged_without_digest(earlier: Result, folder: Path, config: Config, task: Task) -> str | None:
    """None for other data."""
    same_source = config["dataset"] == earlier.config["dataset"]
    if (same_source and config["dataset"] in CATALOGUE) or _differs_only_in_roles(earlier.dataset.checksum, task.data):
        return _READ_DIFFERENTLY
    if _is_described_alike(earlier, task):
        return None
    agreement = _agreement_with_panel(folder, task.data)
    may_be_same = same_source if agreement is None else agreement > 0.5
    return _UNPROVEN if may_be_same else None


def _differs_only_in_roles(checksum: str, data: Dataset) -> bool:
    """A run without a digest of its files has one checksum over the values, the names and the groups."""
    if not isinstance(data.X, np.ndarray):
        return False
    values = sha256(np.ascontiguousarray(data.X, dtype=np.float64).data)
    for groups in (data.groups, None):
        for symbols in (data.symbols, None):
            digest = values.copy()
            for names in (data.y, data.genes, data.samples, groups, symbols):
                digest.update(repr(None if names is None else names.tolist()).encode())
            if digest.hexdigest() == checksum:
                return True
    return False


def _is_described_alike(earlier: Result, task: Task) -> bool:
    """If the reader reports all that it did then, only the file can have changed."""
    was, data = earlier.dataset, task.data
    return (was.samples, was.genes, was.notes) == (len(task), len(data.genes), list(data.notes))


def _agreement_with_panel(folder: Path, data: Dataset) -> float | None:
    """The share of samples whose largest value among the panel's genes is as panel.json has it, if that can be told."""
    try:
        panel = json.loads((folder / PANEL).read_bytes())
        peaks = dict(zip(panel["samples"], panel["peaks"], strict=True))
        columns = np.flatnonzero(np.isin(data.genes, panel["genes"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None
    rows = np.flatnonzero(np.isin(data.samples, list(peaks)))
    if not len(rows) or len(columns) < len(panel["genes"]):
        return None
    found = np.abs(np.nan_to_num(data.X[np.ix_(rows, columns)])).max(axis=1)
    return float(np.isclose(found, [peaks[sample] for sample in data.samples[rows]]).mean())
