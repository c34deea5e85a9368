"""A large model, taught on some samples, and the students that learn from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metafs.api import Floats, FormulaClassifier, Ints, LargeModel, Samples
from metafs.search.contracts import call, checked_large_model
from metafs.search.student import Student
from metafs.task.batches import without_offsets
from metafs.task.task import Task

# On another platform, differences between bright and faint genes stretch by a factor with this share of the variance.
_STRETCH_SHARE = 0.02
_BETWEEN_BATCHES_SHARE = 0.2
# A gene at the floor looks steady, but in a formula it follows the panel's other genes, with about this log2 variance.
_FLOOR_VARIANCE = 1.0
# A gene this far (log2) below the upper quartile may lie under another platform's background, and so move further.
_FAINT, _MOST_FOR_FAINT = 3.5, 4.0
# Whoever joins cohorts means the panel for yet another, so its offsets weigh this many times as much.
_ACROSS_COHORTS = 2.0


@dataclass(frozen=True, eq=False)
class Platforms:
    """What a portable formula must withstand, for each gene."""

    spread: Floats  # log2 for one unit of its preprocessed values
    brightness: Floats  # its mean log2 value
    floor: Floats  # its preprocessed value where it is too faint to measure
    offset_variance: float  # of a bright gene's log2 offset on another platform

    @cached_property
    def faintness(self) -> Floats:
        """How many times as much each gene's offset varies."""
        below = np.maximum(np.quantile(self.brightness, 0.75) - _FAINT - self.brightness, 0)
        return np.minimum(1 + below**2, _MOST_FOR_FAINT)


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
        samples, count, cohorts = self.samples, len(measured), self.task.cohorts
        values, between = self.task.without_batches(measured)
        center, scores, taught = samples.weights @ values / count, self.large_scores, self._taught(genes)
        # The loss gains the error that other batches and platforms are expected to add to every score. It is the sum
        # of each gene's own, and of shifts that move many genes at once.
        shifts, weight = np.zeros((0, len(genes))), 1.0
        if platforms is not None and cohorts is not None and len(np.unique(cohorts)) > 1:
            # The large model cancels noise that genes share on these platforms, which does not carry over to the next.
            scores, taught, weight = samples.response, np.zeros_like(taught), _ACROSS_COHORTS
            center, between, shifts = self._across(cohorts, measured)
        errors, balance = _BETWEEN_BATCHES_SHARE * between, None
        if platforms is not None:
            balance, variance = 1 / platforms.spread[genes], weight * platforms.offset_variance
            floored = np.mean(measured <= platforms.floor[genes] + 1e-9, axis=0)
            errors = errors + (variance * platforms.faintness[genes] + floored * _FLOOR_VARIANCE) * balance**2
            brightness = platforms.brightness[genes] - platforms.brightness[genes].mean()
            shifts = np.vstack([shifts, np.sqrt(variance * _STRETCH_SHARE) * brightness * balance])
        values = np.vstack([samples.weighted(values), np.sqrt(count) * shifts])
        scores = np.vstack([samples.weighted(scores), np.zeros((len(shifts), scores.shape[1]))])
        # The ridge penalty draws a weight towards the large model's, and the expected error draws it towards 0.
        penalties = self.classifier.penalty + count * errors
        taught = taught * (self.classifier.penalty / penalties)[:, None]
        return Student(values, scores, taught, penalties, balance), center

    def _across(self, cohorts: Ints, measured: Floats) -> tuple[Floats, Floats, Floats]:
        """The centre of all cohorts, each gene's variance between them, and their own offsets as shifts."""
        values, between = without_offsets(measured, self.task.target.response, cohorts)
        offsets = np.array([(measured - values)[cohorts == cohort].mean(axis=0) for cohort in np.unique(cohorts)])
        center = self.samples.weights @ values / len(values)
        return center, between, (offsets - offsets.mean(axis=0)) / np.sqrt(len(offsets) - 1)

    def _taught(self, genes: Ints) -> Floats:
        taught = np.zeros((len(genes), self.large.weights.shape[1]))
        _, here, there = np.intersect1d(genes, self.large.genes, assume_unique=True, return_indices=True)
        taught[here] = self.large.weights[there]
        return taught
