"""The selection redone in inner folds of the training samples, for scores that did not shape it.

The scores of the samples that the genes were chosen on would make noise look like certainty. Each fold ranks all genes
and teaches a large model anew. Forward selection stands in for the search, as it gives every size at once.
"""

from functools import cached_property

import numpy as np

from metafs.api import Floats, FormulaClassifier, Ints, Samples
from metafs.search.lesson import Lesson, Platforms
from metafs.search.values import TrainingValues
from metafs.task.link import Link
from metafs.task.splits import make_folds
from metafs.task.task import Task

_NEAR = 0.005  # half a point of accuracy
# Once so many samples have been held out, further folds would change little.
_ENOUGH_SAMPLES, _ENOUGH_IN_A_STRATUM = 300, 40


def inner_splits(task: Task, folds: int, rng: np.random.Generator) -> list[tuple[Ints, Ints]]:
    """The training and held-out rows of each inner fold that has something to learn from."""
    if len(np.unique(task.units)) < 2:
        return []
    made, strata = make_folds(folds, task.strata, task.groups, rng), task.target.strata
    sizes, held = np.bincount(strata), np.zeros(strata.max() + 1)
    splits = []
    for train, test in map(made.split, range(len(made))):
        if held.sum() >= _ENOUGH_SAMPLES and (held >= np.minimum(sizes, _ENOUGH_IN_A_STRATUM)).all():
            break
        if len(np.unique(task.target.y[train])) > 1:
            splits.append((train, test))
            held += np.bincount(strata[test], minlength=len(held))
    return splits


class InnerFold:
    def __init__(
        self,
        classifier: FormulaClassifier,
        values: TrainingValues,
        samples: Samples,
        split: tuple[Ints, Ints],
        platforms: Platforms | None,
        candidates: int,
    ) -> None:
        train, self.rows = split
        lesson = Lesson(classifier, values.task.take(train), samples)
        genes = values.with_steady_genes(values.candidates(lesson.large.genes, candidates))
        measured = values.as_measured(genes)
        self._student, center = lesson.student(genes, measured[train], platforms)
        self._held_out = measured[self.rows] - center
        self._order = np.arange(len(values.required))
        self.large_scores = (
            values.normal_scores(lesson.large.genes)[self.rows] @ lesson.large.weights - lesson.large_center
        )

    def scores(self, size: int) -> Floats:
        """The held-out samples' gene scores from a panel of this size."""
        if len(self._order) < min(size, self._held_out.shape[1]):
            self._order = self._student.forward(max(size, 2 * len(self._order), 12), self._order)
        places = self._order[:size]
        return self._held_out[:, places] @ self._student.weights(places)


class Rehearsal:
    """What the inner folds' scores decide: the panel's size, and the map from its scores to answers."""

    def __init__(self, values: TrainingValues, folds: list[InnerFold]) -> None:
        self.values, self.task, self._folds = values, values.task, folds
        self._links: dict[int, Link] = {}

    def size(self, most: int) -> int:
        """The fewest genes that come near the large model out of fold, or else the number that comes nearest."""
        if not self._tests_every_stratum:
            return most
        target, covariates = self.task.take(self._held_out).target, self.values.covariates[self._held_out]
        size = min(max(len(self.values.required), 2 if self.values.balanced else 1), most)
        shortfalls: dict[int, float] = {}
        while size not in shortfalls:
            shortfalls[size] = target.shortfall(self._scores(size), self._large_scores, covariates)
            if shortfalls[size] <= _NEAR:
                return size
            size = min(size + 1 + size // 6, most)
        return min(shortfalls, key=shortfalls.__getitem__)

    def link(self, size: int) -> Link:
        if size not in self._links:
            self._links[size] = self._fit_link(self._scores(size))
        return self._links[size]

    def large_link(self) -> Link:
        return self._fit_link(self._large_scores)

    @cached_property
    def _tests_every_stratum(self) -> bool:
        """With a handful of samples, the inner folds may not. Then nothing is known of how sure a score is."""
        strata = self.task.target.strata
        return bool(self._folds) and bool(np.isin(strata, strata[self._tested]).all())

    @property
    def _tested(self) -> Ints:
        return np.concatenate([fold.rows for fold in self._folds])

    @property
    def _held_out(self) -> Ints:
        return self._tested if self._tests_every_stratum else np.arange(len(self.task))

    def _scores(self, size: int) -> Floats:
        return self._pooled([fold.scores(size) for fold in self._folds])

    @cached_property
    def _large_scores(self) -> Floats:
        return self._pooled([fold.large_scores for fold in self._folds])

    def _pooled(self, scores: list[Floats]) -> Floats:
        """Out-of-fold scores of the `_held_out` samples, from which a batch earns nothing."""
        if not self._tests_every_stratum:
            return np.zeros((len(self.task), self.task.target.outputs))
        return self.task.take(self._held_out).without_batches(np.concatenate(scores))[0]

    def _fit_link(self, scores: Floats) -> Link:
        return self.task.take(self._held_out).target.link(scores, self.values.covariates[self._held_out])
