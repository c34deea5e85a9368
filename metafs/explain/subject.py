"""What is to be explained: a run's panel or a list of genes, and the data that goes with it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metafs.data import Dataset, load, load_cohort
from metafs.data.keys import DataKeys, as_names
from metafs.data.names import gene_names
from metafs.errors import MetafsError
from metafs.explain.genes import Gene, listed_genes
from metafs.explain.keys import Request
from metafs.results.panel import PANEL, one_run
from metafs.results.result import RESULT, Result
from metafs.task.task import Task
from metafs.text import is_file

MOST_GENES = 2000
_OUTCOME_KEYS = ("target", "time", "event", "event_value", "covariates")


@dataclass(frozen=True)
class Subject:
    genes: list[Gene]
    source: str | None  # None where `options` names cohorts
    options: dict[str, Any]  # the data keys of `source`
    folder: Path | None = None
    result: Result | None = None  # None for a list of genes
    is_runs_source: bool = False
    has_runs_classes: bool = False  # whether `source` is also read with the run's label and classes

    def load(self, exclude: list[str]) -> Dataset:
        options = with_excluded(self.options, exclude)
        if self.is_runs_source and self.source and os.path.isabs(self.source) and not os.path.exists(self.source):
            raise MetafsError(f"The run's data, {self.source}, is gone; if it has moved, give dataset=FILE.")
        if self.has_runs_classes:
            return load(self.source, **options).for_search()
        return self.load_other(self.source, options)

    def load_other(self, source: str | None, options: dict[str, Any]) -> Dataset:
        if "cohorts" in options:
            return load(source, **options)
        names = [name for gene in self.genes if not gene.may_be_heading for name in (gene.identifier, gene.symbol)]
        data = load_cohort(source, genes=filter(None, names), **options)
        return data.only(data.y != "") if "classes" in options else data

    def is_runs_data(self, data: Dataset) -> bool:
        """Whether this is the file that the run read, wherever it now lies."""
        if self.result is None:
            return False
        if self.result.dataset.file_digest and data.file_digest:
            return self.result.dataset.file_digest == data.file_digest
        return self.result.dataset.checksum == data.checksum

    def has_changed(self, data: Dataset) -> bool:
        """Whether the run's own source, read with the run's own keys, now gives other data."""
        if self.result is None or not self.is_runs_source or self.options != _data_keys(self.result):
            return False
        return not self.is_runs_data(data) and self.result.dataset.checksum != Task.of(data).checksum


def with_excluded(options: dict[str, Any], columns: list[str]) -> dict[str, Any]:
    return {**options, "exclude": [*as_names(options.get("exclude")), *columns]} if columns else options


def find_subject(target: str, request: Request) -> Subject:
    """`target` is a run's folder, or a list of genes."""
    path = Path(os.path.expanduser(target))
    if os.path.isdir(path):
        subject = _of_run(one_run(path), request)
    elif path.name in (PANEL, RESULT):
        subject = _of_run(one_run(path.parent), request)
    else:
        subject = _of_list(target, request)
    if len(subject.genes) > MOST_GENES:
        raise MetafsError(
            f"{len(subject.genes):,} genes are too many to explain one by one; the limit is {MOST_GENES:,}."
        )
    return subject


def _of_list(target: str, request: Request) -> Subject:
    if os.sep in target.replace("///", "") and not is_file(target):
        raise MetafsError(f"No such run folder or gene list: {target}")
    genes, keys = listed_genes(target), request.keys
    if keys.dataset or "cohorts" in request.dataset:
        return Subject(genes, keys.dataset, request.dataset)
    if keys.survival:
        return Subject(genes, keys.survival, request.dataset | request.survival)
    raise MetafsError(f"'{target}' is not a run's folder. As a gene list it needs the data: dataset=FILE.")


def _of_run(folder: Path, request: Request) -> Subject:
    result = Result.load(folder)
    panel = result.panel
    symbols = gene_names([""] * len(panel.genes), panel.symbols)
    genes = [Gene(identifier, symbol) for identifier, symbol in zip(panel.genes, symbols, strict=True)]
    options, runs_source, other_source = _data_keys(result), result.config.get("dataset"), request.keys.dataset
    if "label" in request.dataset:
        options = {key: value for key, value in options.items() if key not in _OUTCOME_KEYS}
    options |= request.dataset
    if other_source or "cohorts" in request.dataset:
        has_moved = Path(str(other_source)).name == Path(str(runs_source)).name
        return Subject(genes, other_source, options if has_moved else request.dataset, folder, result)
    if runs_source is None and "cohorts" not in options:
        raise MetafsError("The run's data was not a file, so it must be given: dataset=FILE.")
    has_runs_classes = request.dataset.keys().isdisjoint(["classes", "label"])
    return Subject(genes, runs_source, options, folder, result, is_runs_source=True, has_runs_classes=has_runs_classes)


def _data_keys(result: Result) -> dict[str, Any]:
    config = result.config
    return {key: config[key] for key in DataKeys.fields() if key != "dataset" and config.get(key) is not None}
