"""The held-out calls and scores of a run on classes."""

from collections import Counter

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.results.ranking import Entry
from metafs.task.class_measures import auc
from metafs.task.classes import positive_class
from metafs.task.predictions import Answers, Predictions

ROC_GRID = np.linspace(0, 1, 201)


class ClassCalls:
    """Over all repeats and seeds."""

    def __init__(self, entry: Entry) -> None:
        data, folds = entry.first.dataset, entry.folds
        self.names = list(data.classes)  # in the order of the score columns
        self.positive = self.names.index(data.positive) if data.positive else positive_class(self.names)
        code = {name: number for number, name in enumerate(self.names)}
        self.truth = np.array([code[name] for fold in folds for name in fold.truth])
        self.calls = np.array([code[name] for fold in folds for name in fold.predicted])
        scores = np.array([row for fold in folds for row in fold.scores], dtype=float)
        self.scores = np.where(np.isnan(scores), -np.inf, scores)
        self.samples = np.array([sample for fold in folds for sample in fold.samples])
        self.folds = np.repeat(np.arange(len(folds)), [len(fold.samples) for fold in folds])

    @property
    def judged(self) -> list[int]:
        """The classes that are each set against the rest."""
        return np.unique(self.truth).tolist() if self.positive is None else [self.positive]

    def confusion(self) -> Ints:
        """By (true class, predicted class)."""
        pairs, codes = Counter(zip(self.truth.tolist(), self.calls.tolist(), strict=True)), range(len(self.names))
        return np.array([[pairs[truth, call] for call in codes] for truth in codes])

    def area(self, codes: list[int]) -> float:
        answers = Answers(self.scores, self.calls, probabilities=False)
        predictions = Predictions(answers, np.arange(len(self.truth)), self.samples, self.folds)
        return auc(self.truth, predictions, codes).value

    def roc(self, code: int) -> Floats:
        """The true-positive rate along `ROC_GRID`. The folds' curves are averaged, as their areas are."""
        inside, scores = self.truth == code, self.scores[:, code]
        each_fold = np.split(np.arange(len(inside)), np.flatnonzero(np.diff(self.folds)) + 1)
        usable = [rows for rows in each_fold if inside[rows].any() and not inside[rows].all()]
        curves = [_curve(inside[rows], scores[rows]) for rows in usable] or [_curve(inside, scores)]
        return np.mean(curves, axis=0)


def _curve(inside: Bools, scores: Floats) -> Floats:
    # scikit-learn's roc_curve takes 0.6 ms a fold, which would double the time of a report of 2,000 runs.
    level = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (np.append(0, np.bincount(level, side).cumsum() / side.sum()) for side in (inside, ~inside))
    return np.interp(ROC_GRID, alarms, hits)
