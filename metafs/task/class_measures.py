"""How well predictions agree with known classes. Where there are batches, only samples of one batch are compared."""

import numpy as np

from metafs.api import Bools, Floats, Ints, roc_area
from metafs.task import intervals
from metafs.task.intervals import Estimate
from metafs.task.measure import Measure
from metafs.task.predictions import Predictions
from metafs.task.within_batches import areas_within, balanced_within, weights_within


def class_measures(
    truth: Ints, predictions: Predictions, positive: int | None, prevalence: float | None = None
) -> list[Measure]:
    calls, batches = predictions.answers.calls, predictions.batches
    assert calls is not None
    correct, codes = calls == truth, np.unique(truth).tolist()
    if len(codes) == 1:
        batches = None  # there is nothing to compare
    weights = np.ones(len(truth)) if batches is None else weights_within(truth, batches)
    recalls = {
        code: _share(correct, truth == code, weights, predictions) for code in codes if weights[truth == code].any()
    }
    if not recalls:
        return []
    measures = [Measure("accuracy", *_share(correct, weights > 0, weights, predictions))]
    if len(recalls) > 1:
        measures.append(_balanced_accuracy(truth, calls, predictions, intervals.mean_of(list(recalls.values()))))
        measures.append(auc(truth, predictions, list(recalls) if positive is None else [positive]))
    if positive is not None:
        sides = {"sensitivity": recalls.get(positive), "specificity": recalls.get(1 - positive)}
        measures += [Measure(name, *recall) for name, recall in sides.items() if recall]
        if prevalence is not None and len(recalls) == 2:
            measures += predictive_values(recalls[positive], recalls[1 - positive], prevalence)
    return measures


def share(hits: Bools, units: np.ndarray) -> Estimate:
    """For the calls of one model on samples that it never saw."""
    return intervals.proportion(float(np.mean(hits)), intervals.independent_samples(units))


def _share(hits: Bools, among: Bools, weights: Floats, predictions: Predictions) -> Estimate:
    value = float(np.average(hits[among], weights=weights[among]))
    return intervals.proportion(min(value, 1.0), predictions.independent(among, weights))


def _balanced_accuracy(truth: Ints, calls: Ints, predictions: Predictions, mean_recall: Estimate) -> Measure:
    if predictions.batches is None:
        by_fold = balanced_by_fold(calls == truth, truth, predictions.folds)
        return Measure("balanced_accuracy", *mean_recall, tuple(by_fold.tolist()))
    by_fold = balanced_within(truth, calls, predictions.batches, predictions.folds)
    value = float(by_fold.mean().clip(0, 1))
    # With two classes this is the mean recall. With more, it takes the width of that one's interval.
    low, high = np.clip(np.array([mean_recall.low, mean_recall.high]) + value - mean_recall.value, 0, 1).tolist()
    return Measure("balanced_accuracy", value, low, high, tuple(by_fold.tolist()))


def balanced_by_fold(correct: Bools, truth: Ints, folds: Ints) -> Floats:
    """Each fold's part in the pooled balanced accuracy, scaled to average to it even where folds lack a class."""
    _, code, counts = np.unique(truth, return_inverse=True, return_counts=True)
    parts = np.bincount(folds, correct / (counts[code] * len(counts)))
    return np.asarray(parts * len(parts), dtype=np.float64)


def auc(truth: Ints, predictions: Predictions, codes: list[int]) -> Measure:
    """The mean over these classes, each against the rest."""
    estimates, by_fold = [], []
    for code in codes:
        inside, scores = truth == code, predictions.answers.scores[:, code]
        if predictions.batches is None:
            areas, weights = _areas_by_fold(scores, inside, predictions), None
        else:
            areas = areas_within(scores, inside, predictions.batches, predictions.folds)
            weights = weights_within(inside.astype(np.int64), predictions.batches)
        sizes = (predictions.independent(side, weights) for side in (inside, ~inside))
        estimates.append(intervals.area(float(areas.mean().clip(0, 1)), *sizes))
        by_fold.append(areas)
    # The classes share their samples, so their errors do not cancel as independent ones would.
    value, low, high = np.mean(estimates, axis=0).tolist()
    return Measure("auc", value, low, high, tuple(np.mean(by_fold, axis=0).tolist()))


def _areas_by_fold(scores: Floats, inside: Bools, predictions: Predictions) -> Floats:
    """Each fold has its own model, so scores are pooled only where no fold holds both sides, as in leave-one-out."""
    folds = predictions.each_fold()
    usable = np.array([inside[fold].any() and not inside[fold].all() for fold in folds])
    if not usable.any():
        return np.full(len(folds), roc_area(scores, inside))
    known = [roc_area(scores[fold], inside[fold]) for fold, has_both in zip(folds, usable, strict=True) if has_both]
    areas = np.full(len(folds), np.mean(known))
    areas[usable] = known
    return areas


def predictive_values(sensitivity: Estimate, specificity: Estimate, prevalence: float) -> list[Measure]:
    """By Bayes' rule. A value for a call that was never made is left out."""
    sides = {"ppv": (sensitivity, specificity, prevalence), "npv": (specificity, sensitivity, 1 - prevalence)}
    measures = []
    for name, (own, other, prior) in sides.items():
        if own.value == 0 and other.value == 1:
            continue
        right, wrong = prior * np.array(own), (1 - prior) * (1 - np.array(other))
        # Taking both rates at their limits at once errs on the wide side.
        measures.append(Measure(name, *(right / np.maximum(right + wrong, 1e-300)).tolist()))
    return measures
