"""The selection redone in inner folds of the training samples, for scores that did not shape it.

The scores of the samples that the genes were chosen on would make noise look like certainty. Each fold ranks all genes
and teaches a large model anew. Forward selection stands in for the search, as it gives every size at once.
"""

import numpy as np

from metafs.api import Floats, FormulaClassifier, Ints, Samples
from metafs.search.lesson import Lesson, Platforms
from metafs.search.values import TrainingValues
from metafs.task.splits import make_folds
from metafs.task.task import Task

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
