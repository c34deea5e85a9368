"""A large model, taught on some samples, and the students that learn from it."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Floats, FormulaClassifier, Ints, LargeModel, Samples
from metafs.search.contracts import call, checked_large_model
from metafs.search.student import Student
from metafs.task.task import Task

# On another platform, differences between bright and faint genes stretch by a factor with this share of the variance.
_STRETCH_SHARE = 0.02
_BETWEEN_BATCHES_SHARE = 0.2
# A gene at the floor looks steady, but in a formula it follows the panel's other genes, with about this log2 variance.
_FLOOR_VARIANCE = 1.0


@dataclass(frozen=True, eq=False)
class Platforms:
    """What a portable formula must withstand, for each gene."""

    spread: Floats  # log2 for one unit of its preprocessed values
    brightness: Floats  # its mean log2 value
    floor: Floats  # its preprocessed value where it is too faint to measure
    offset_variance: float  # of its log2 offset on another platform


class Lesson:
    def __init__(self, classifier: FormulaClassifier, task: Task, samples: Samples) -> None:
        self.classifier, self.task, self.samples = classifier, task, samples
        answer = call(classifier, classifier.teach, samples)
        self.large: LargeModel = checked_large_model(classifier, answer, samples)
        self.large_scores = samples.normal_scores(self.large.genes) @ self.large.weights
        self.large_center = samples.weights @ self.large_scores / len(task)

    def student(self, genes: Ints, measured: Floats, platforms: Platforms | None) -> tuple[Student, Floats]:
        """A student that may use these genes, and the centre that its scores are level at.

        `measured` holds the samples' values of the genes, with the batches' offsets in.
        """
        samples, count = self.samples, len(measured)
        values, between_batches = self.task.without_batches(measured)
        center = samples.weights @ values / count
        values, scores = samples.weighted(values), samples.weighted(self.large_scores)
        penalties = self.classifier.penalty + count * _BETWEEN_BATCHES_SHARE * between_batches
        balance = None
        if platforms is not None:
            # The loss gains the error that another platform is expected to add to every score.
            balance, offsets = 1 / platforms.spread[genes], count * platforms.offset_variance
            floored = np.count_nonzero(measured <= platforms.floor[genes] + 1e-9, axis=0)
            penalties = penalties + (offsets + floored * _FLOOR_VARIANCE) * balance**2
            brightness = platforms.brightness[genes] - platforms.brightness[genes].mean()
            values = np.vstack([values, np.sqrt(offsets * _STRETCH_SHARE) * brightness * balance])
            scores = np.vstack([scores, np.zeros(scores.shape[1])])
        return Student(values, scores, self._taught(genes), penalties, balance), center

    def _taught(self, genes: Ints) -> Floats:
        taught = np.zeros((len(genes), self.large.weights.shape[1]))
        _, here, there = np.intersect1d(genes, self.large.genes, assume_unique=True, return_indices=True)
        taught[here] = self.large.weights[there]
        return taught
