"""The held-out calls and scores of a run on classes."""

from collections import Counter

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.catalogue import CATALOGUE
from metafs.results.ranking import Entry
from metafs.results.result import Result
from metafs.task.class_measures import auc
from metafs.task.classes import positive_class
from metafs.task.predictions import Answers, Predictions
from metafs.task.within_batches import quantiles, weights_within

ROC_GRID = np.linspace(0, 1, 201)


def class_labels(result: Result) -> list[str]:
    """Some catalogue files number their classes. A page gives their names too."""
    entry = CATALOGUE.get(str(result.config.get("dataset")))
    names = entry.class_names if entry else {}
    return [f"{names[code]} ({code})" if code in names else code for code in result.dataset.classes]


class ClassCalls:
    """Over all repeats and seeds."""

    def __init__(self, entry: Entry) -> None:
        data, folds = entry.first.dataset, entry.folds
        classes = list(data.classes)  # in the order of the score columns
        self.names = class_labels(entry.first)
        self.positive = classes.index(data.positive) if data.positive else positive_class(classes)
        code = {name: number for number, name in enumerate(classes)}
        self.truth = np.array([code[name] for fold in folds for name in fold.truth])
        self.calls = np.array([code[name] for fold in folds for name in fold.predicted])
        scores = np.array([row for fold in folds for row in fold.scores], dtype=float)
        self.scores = np.where(np.isnan(scores), -np.inf, scores)
        self.samples = np.array([sample for fold in folds for sample in fold.samples])
        self.folds = np.repeat(np.arange(len(folds)), [len(fold.samples) for fold in folds])
        batches = [batch for fold in folds for batch in fold.batches or ()]
        self.batches = np.array(batches) if batches else None

    @property
    def judged(self) -> list[int]:
        """The classes that are each set against the rest."""
        if self.positive is not None:
            return [self.positive]
        return [code for code in range(len(self.names)) if self.recall(code) is not None]

    def confusion(self) -> Ints:
        """By (true class, predicted class)."""
        pairs, codes = Counter(zip(self.truth.tolist(), self.calls.tolist(), strict=True)), range(len(self.names))
        return np.array([[pairs[truth, call] for call in codes] for truth in codes])

    def recall(self, code: int) -> float | None:
        """Within batches, where there are any. None if the class shares no batch with another."""
        weights = (self.truth == code).astype(float)
        if self.batches is not None:
            weights *= weights_within(self.truth, self.batches)
        return float(np.average(self.calls == code, weights=weights)) if weights.any() else None

    def area(self, codes: list[int]) -> float:
        answers = Answers(self.scores, self.calls, probabilities=False)
        predictions = Predictions(answers, np.arange(len(self.truth)), self.samples, self.folds, self.batches)
        return auc(self.truth, predictions, codes).value

    def roc(self, code: int) -> Floats:
        """The true-positive rate along `ROC_GRID`. Curves are averaged over folds or batches, as their areas are."""
        inside, scores, parts = self.truth == code, self.scores[:, code], self.folds
        if self.batches is not None:
            scores, parts = quantiles(scores, self.folds), self.batches
        curves, weights = [], []
        for rows in (parts == part for part in np.unique(parts)):
            if inside[rows].any() and not inside[rows].all():
                curves.append(_curve(inside[rows], scores[rows]))
                weights.append(1 if self.batches is None else rows.sum() * inside[rows].var())
        return np.average(curves, axis=0, weights=weights) if curves else _curve(inside, scores)


def _curve(inside: Bools, scores: Floats) -> Floats:
    # scikit-learn's roc_curve takes 0.6 ms a fold, which would double the time of a report of 2,000 runs.
    level = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (np.append(0, np.bincount(level, side).cumsum() / side.sum()) for side in (inside, ~inside))
    return np.interp(ROC_GRID, alarms, hits)
