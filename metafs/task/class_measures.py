"""How well predictions agree with known classes."""

import numpy as np

from metafs.api import Bools, Floats, Ints, roc_area
from metafs.task import intervals
from metafs.task.intervals import Estimate
from metafs.task.measure import Measure
from metafs.task.predictions import Predictions


def class_measures(truth: Ints, predictions: Predictions, positive: int | None) -> list[Measure]:
    correct = predictions.answers.calls == truth
    present = np.unique(truth).tolist()
    recalls = {code: share(correct[truth == code], predictions.units[truth == code]) for code in present}
    measures = [Measure("accuracy", *share(correct, predictions.units))]
    if len(present) > 1:
        by_fold = balanced_by_fold(correct, truth, predictions.folds)
        measures.append(Measure("balanced_accuracy", *intervals.mean_of([*recalls.values()]), tuple(by_fold.tolist())))
        measures.append(auc(truth, predictions, present if positive is None else [positive]))
    if positive is not None:
        for name, code in (("sensitivity", positive), ("specificity", 1 - positive)):
            if code in recalls:
                measures.append(Measure(name, *recalls[code]))
    return measures


def share(hits: Bools, units: np.ndarray) -> Estimate:
    return intervals.proportion(float(np.mean(hits)), intervals.independent_samples(units))


def balanced_by_fold(correct: Bools, truth: Ints, folds: Ints) -> Floats:
    """Each fold's part in the pooled balanced accuracy, scaled to average to it even where folds lack a class."""
    _, code, counts = np.unique(truth, return_inverse=True, return_counts=True)
    parts = np.bincount(folds, correct / (counts[code] * len(counts)))
    return np.asarray(parts * len(parts), dtype=np.float64)


def auc(truth: Ints, predictions: Predictions, codes: list[int]) -> Measure:
    """The mean over these classes, each against the rest."""
    estimates, by_fold = [], []
    for code in codes:
        inside = truth == code
        areas = _areas_by_fold(predictions.answers.scores[:, code], inside, predictions)
        sizes = (intervals.independent_samples(predictions.units[side]) for side in (inside, ~inside))
        estimates.append(intervals.area(float(areas.mean()), *sizes))
        by_fold.append(areas)
    # The classes share their samples, so their errors do not cancel as independent ones would.
    value, low, high = np.mean(estimates, axis=0).tolist()
    return Measure("auc", value, low, high, tuple(np.mean(by_fold, axis=0).tolist()))


def _areas_by_fold(scores: Floats, inside: Bools, predictions: Predictions) -> Floats:
    """Each fold has its own model, so scores are pooled only where no fold holds both sides, as in leave-one-out."""
    folds = predictions.each_fold()
    usable = [inside[fold].any() and not inside[fold].all() for fold in folds]
    if not any(usable):
        return np.full(len(folds), roc_area(scores, inside))
    known = [roc_area(scores[fold], inside[fold]) for fold, has_both in zip(folds, usable, strict=True) if has_both]
    areas = np.full(len(folds), np.mean(known))
    areas[usable] = known
    return areas
