"""Puts the data, the searches and their genes into the form that a result keeps."""

from collections import Counter
from typing import Any

import numpy as np

from metafs.api import Ints
from metafs.results.result import DataSummary, FoldRecord, FrontPoint, MeanSearch, SearchRecord
from metafs.search.training import Selection, Training
from metafs.task.task import Task
from metafs.validation.nested import FoldResult

_STAND_INS = 3
_STAND_IN_CORRELATION = 0.7
_GENES_WITH_STAND_INS = 50


def data_summary(task: Task, transform: str = "") -> DataSummary:
    data = task.data
    return DataSummary(
        name=data.name,
        samples=len(task),
        genes=len(task.genes),
        target=task.target.kind,
        groups=None if task.groups is None else len(np.unique(task.groups)),
        covariates=list(data.covariates),
        scale=data.scale,
        transform=transform,
        checksum=task.checksum,
        file_digest=data.file_digest,
        cohort=data.cohort,
        notes=[*data.notes, *task.notes],
        sample_names=task.samples.tolist(),
        **task.target.description(),
    )


def search_record(task: Task, selection: Selection, curve_at: Ints) -> SearchRecord:
    """An exact search ends sooner in some folds than in others, so all curves are read at the final panel's points."""
    found, curve = selection.search, selection.search.convergence
    return SearchRecord(
        genes=task.genes[selection.columns].tolist(),
        size=len(selection.columns),
        accuracy=selection.accuracy,
        fitness=found.fitness,
        evaluations=found.evaluations,
        best=np.interp(curve_at, curve.evaluations, curve.best).round(6).tolist(),
        mean=np.interp(curve_at, curve.evaluations, curve.mean).round(6).tolist(),
        improvements=[(tried.evaluation, round(tried.fitness, 10)) for tried in found.improvements],
        front=[
            FrontPoint(
                size=tried.size,
                error=tried.error,
                fitness=tried.fitness,
                genes=task.genes[selection.candidates[tried.mask]].tolist(),
            )
            for tried in found.front
        ],
    )


def fold_record(task: Task, fold: FoldResult, curve_at: Ints) -> FoldRecord:
    held_out = task.take(fold.split.test)
    predicted, scores = held_out.target.stored(fold.answers)
    return FoldRecord(
        **dict(search_record(task, fold.selection, curve_at)),
        repeat=fold.split.repeat,
        fold=fold.split.fold,
        samples=held_out.samples.tolist(),
        truth=held_out.target.truth(),
        predicted=predicted,
        scores=scores,
        batches=None if task.batches is None else task.batches[fold.split.test].tolist(),
    )


def mean_search(runs: list[SearchRecord]) -> MeanSearch:
    means = {}
    for name in MeanSearch.model_fields:
        values = [getattr(run, name) for run in runs]
        # Equal values, such as the evaluations of every run, keep their exact value and type.
        means[name] = values[0] if len(set(values)) == 1 else float(np.mean(values))
    return MeanSearch(**means)


def gene_records(training: Training, final: Selection, selections: list[Selection]) -> dict[str, Any]:
    """The fields `gene_frequency`, `stand_ins` and `symbols`."""
    data = training.task.data
    chosen = Counter(column for selection in selections for column in selection.columns.tolist()).most_common()
    shown = list(dict.fromkeys([*final.columns.tolist(), *(column for column, _ in chosen)]))
    stand_ins = _stand_ins(training, shown[:_GENES_WITH_STAND_INS])
    symbols = {}
    if data.symbols is not None:
        named = [*data.genes[shown].tolist(), *(gene for others in stand_ins.values() for gene in others)]
        known = np.isin(data.genes, named) & (data.symbols != "")
        symbols = dict(zip(data.genes[known].tolist(), data.symbols[known].tolist(), strict=True))
    frequency = {str(data.genes[column]): times / len(selections) for column, times in chosen}
    return {"gene_frequency": frequency, "stand_ins": stand_ins, "symbols": symbols}


def _stand_ins(training: Training, columns: list[int]) -> dict[str, dict[str, float]]:
    """For each gene, those among the chosen and prefiltered genes that correlate most with it."""
    task = training.task
    pool = np.unique([*columns, *training.columns])
    values = training.prepared.values(pool)
    values -= values.mean(axis=0)
    values /= np.maximum(np.linalg.norm(values, axis=0), 1e-300)
    found = {}
    for column, correlation in zip(columns, values[:, np.searchsorted(pool, columns)].T @ values, strict=True):
        strength = np.where(pool == column, 0, np.abs(correlation))
        nearest = [i for i in np.argsort(-strength, kind="stable")[:_STAND_INS] if strength[i] >= _STAND_IN_CORRELATION]
        found[str(task.genes[column])] = {str(task.genes[pool[i]]): round(float(correlation[i]), 3) for i in nearest}
    return found
