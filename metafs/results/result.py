"""The content of result.json. docs/run-folder.md describes each field."""

from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np

from metafs.data import Dataset
from metafs.search.training import Selection
from metafs.task import intervals
from metafs.validation.nested import FoldResult
from metafs.validation.run import Analysis

_STAND_INS = 3
_STAND_IN_CORRELATION = 0.7
_GENES_WITH_STAND_INS = 50


def describe(analysis: Analysis, data: Dataset) -> dict[str, Any]:
    """The findings of a run as plain values."""
    selections = [*analysis.runs, *(fold.selection for fold in analysis.folds)]
    chosen = Counter(int(column) for selection in selections for column in selection.columns)
    runs = [_search(run, data) for run in analysis.runs]
    final = _search(analysis.panel, data)
    shown = list(dict.fromkeys([*analysis.panel.columns.tolist(), *(column for column, _ in chosen.most_common())]))
    stand_ins = _stand_ins(analysis, data, shown[:_GENES_WITH_STAND_INS])
    named = {*data.genes[shown].tolist(), *(gene for others in stand_ins.values() for gene in others)}
    symbols = {} if data.symbols is None else dict(zip(data.genes.tolist(), data.symbols.tolist(), strict=True))
    heldout = _heldout(analysis, data) if analysis.folds else None
    return {
        "dataset": _dataset(analysis, data),
        "genes": final["genes"],
        "panel": {key: final[key] for key in ("accuracy", "fitness", "size")},
        "search": {key: _mean([run[key] for run in runs]) for key in ("accuracy", "fitness", "size", "evaluations")},
        "heldout": heldout,
        "gene_frequency": {str(data.genes[column]): count / len(selections) for column, count in chosen.most_common()},
        "symbols": {gene: symbol for gene, symbol in symbols.items() if symbol and gene in named},
        "stand_ins": stand_ins,
        "compiled": analysis.panel.compiled,
        "adaptations": analysis.adaptations,
        "convergence_at": analysis.panel.search.convergence.evaluations.tolist(),
        "runs": runs,
        "folds": [_fold(fold, data) for fold in analysis.folds],
    }


def _dataset(analysis: Analysis, data: Dataset) -> dict[str, Any]:
    names, counts = np.unique(data.y, return_counts=True)
    return {
        "name": data.name,
        "samples": len(data.samples),
        "genes": len(data.genes),
        "classes": dict(zip(names.tolist(), counts.tolist(), strict=True)),
        "groups": None if data.groups is None else len(np.unique(data.groups)),
        "scale": analysis.training.preprocess.scale,
        "transform": analysis.training.preprocess.transform,
        "checksum": data.checksum,
        "cohort": data.cohort,
        "notes": list(data.notes),
    }


def _search(selection: Selection, data: Dataset) -> dict[str, Any]:
    found = selection.search
    return {
        "genes": data.genes[selection.columns].tolist(),
        "size": len(selection.columns),
        "accuracy": found.accuracy,
        "fitness": found.fitness,
        "evaluations": found.evaluations,
        "best": found.convergence.best.round(6).tolist(),
        "mean": found.convergence.mean.round(6).tolist(),
    }


def _fold(fold: FoldResult, data: Dataset) -> dict[str, Any]:
    return {
        "repeat": fold.split.repeat,
        "fold": fold.split.fold,
        **_search(fold.selection, data),
        "samples": data.samples[fold.split.test].tolist(),
        "truth": data.y[fold.split.test].tolist(),
        "predicted": np.unique(data.y)[fold.predicted].tolist(),
        "scores": [[float(f"{v:.6g}") if np.isfinite(v) else None for v in row] for row in fold.scores.tolist()],
    }


def _heldout(analysis: Analysis, data: Dataset) -> dict[str, Any]:
    folds = analysis.folds
    y = np.unique(data.y, return_inverse=True)[1]
    rows = np.concatenate([fold.split.test for fold in folds])
    fold_of = np.concatenate([np.full(len(fold.split.test), fold.split.number) for fold in folds])
    truth, units = y[rows], rows if data.groups is None else data.groups[rows]

    def judge(predictions: list[Any]) -> dict[str, Any]:
        correct = np.concatenate(predictions) == truth
        return {
            **_estimate("accuracy", intervals.accuracy(correct, units)),
            **_estimate("balanced_accuracy", intervals.balanced_accuracy(correct, truth, units)),
        }

    def by_fold(predictions: list[Any]) -> np.ndarray:
        return intervals.balanced_by_fold(np.concatenate(predictions) == truth, truth, fold_of)

    predicted, top = [fold.predicted for fold in folds], [fold.top_predicted for fold in folds]
    figures = judge(predicted)
    top_k = None
    if all(labels is not None for labels in top):
        gain, p = intervals.corrected_t(by_fold(predicted) - by_fold(top), max(fold.split.fold for fold in folds))
        verdict = "undecided" if p >= 0.05 else "better" if gain.value > 0 else "worse"
        top_k = {**judge(top), **_estimate("search_gain", gain), "p": p, "search_is": verdict}
    sizes = sorted(set.intersection(*(set(fold.predicted_by_size) for fold in folds)))
    return {
        **figures,
        "size": _mean([len(fold.selection.columns) for fold in folds]),
        "majority_rate": float(np.bincount(y).max() / len(y)),
        "scores": "probability" if folds[0].probabilities else "decision",
        "splits": sha256(repr([fold.split.test.tolist() for fold in folds]).encode()).hexdigest()[:16],
        "balanced_by_fold": by_fold(predicted).tolist(),
        "top_k": top_k,
        "by_size": [{"size": size, **judge([fold.predicted_by_size[size] for fold in folds])} for size in sizes],
        "permutation": _permutation(analysis.shuffled, figures["balanced_accuracy"]),
    }


def _permutation(shuffled: list[float], observed: float) -> Mapping[str, Any] | None:
    if not shuffled:
        return None
    as_good = sum(value >= observed - 1e-12 for value in shuffled)
    return {"p": (1 + as_good) / (1 + len(shuffled)), "balanced_accuracy": shuffled}


def _stand_ins(analysis: Analysis, data: Dataset, columns: list[int]) -> dict[str, dict[str, float]]:
    """For each gene, those among the chosen and prefiltered genes that correlate most with it."""
    pool = np.unique([*columns, *analysis.training.columns])
    values = analysis.training.recipe.preprocess.fit(data.X, data.scale)[1][:, pool]
    values -= values.mean(axis=0)
    values /= np.maximum(np.linalg.norm(values, axis=0), 1e-300)
    found = {}
    for column, correlation in zip(columns, values[:, np.searchsorted(pool, columns)].T @ values, strict=True):
        strength = np.where(pool == column, 0, np.abs(correlation))
        nearest = [i for i in np.argsort(-strength, kind="stable")[:_STAND_INS] if strength[i] >= _STAND_IN_CORRELATION]
        found[str(data.genes[column])] = {str(data.genes[pool[i]]): round(float(correlation[i]), 3) for i in nearest}
    return found


def _estimate(name: str, estimate: intervals.Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_interval": [estimate.low, estimate.high]}


def _mean(values: list[Any]) -> float:
    """Equal values, such as the evaluations of every run, keep their exact value and type."""
    return values[0] if len(set(values)) == 1 else float(np.mean(values))
