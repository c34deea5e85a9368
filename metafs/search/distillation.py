"""From training samples to formulas: their size, their weights, and the map from their scores to answers."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, FormulaClassifier, Ints, Outcome, Samples
from metafs.search.curves import Curves
from metafs.search.formula import Formula, floor_shares
from metafs.search.lesson import Lesson, Platforms
from metafs.search.model import Model, Preprocessed
from metafs.search.rehearsal import InnerFold, Rehearsal
from metafs.search.values import TrainingValues
from metafs.task.covariates import Filling
from metafs.task.link import Link
from metafs.task.predictions import Answers

_MOST_REHEARSED_CANDIDATES = 500
_MOST_ONE_SIDED, _WORTH_A_COUNTERWEIGHT = 100, 1.5
# A platform's offsets are taken to be at most this many times the typical gene's variance within the training data,
# as the values may be in other units than log2.
_MOST_OFFSET_VARIANCE = 4.0


@dataclass(frozen=True, eq=False)
class Large(Preprocessed):
    """The large model, as a rival of the panel. It reads as many genes as it needs, and is never stored."""

    curves: Curves
    weights: Floats
    center: Floats
    link: Link
    filling: Filling

    def answer(self, levels: Floats, covariates: Floats | None = None) -> Answers:
        scores = self.curves.apply(self.preprocess.scaled(levels)) @ self.weights - self.center
        return self.link.answers(scores, self.filling.apply(covariates, len(levels)))


class Distillation:
    """`genes` are the candidates of the search. `samples` are all training samples, and then each inner fold's."""

    def __init__(
        self,
        classifier: FormulaClassifier,
        values: TrainingValues,
        genes: Ints,
        samples: list[Samples],
        splits: list[tuple[Ints, Ints]],
    ) -> None:
        self.values, self.genes, self.task = values, genes, values.task
        self._steps = values.prepared.steps
        self._platforms = None if values.curved else self._other_platforms(classifier, samples[0])
        self._lesson = Lesson(classifier, self.task, samples[0])
        self._student, self._center = self._lesson.student(genes, values.as_measured(genes), self._platforms)
        candidates = min(len(genes), _MOST_REHEARSED_CANDIDATES)
        folds = [
            InnerFold(classifier, values, own, split, self._platforms, candidates)
            for own, split in zip(samples[1:], splits, strict=True)
        ]
        self.rehearsal = Rehearsal(values, folds)

    def evaluate(self, masks: Bools) -> Outcome:
        explained = self._student.explained(masks)
        return Outcome(masks, explained, 1 - explained, masks.sum(axis=1))

    def accuracy(self, mask: Bools) -> float:
        """On the training samples themselves."""
        places = np.flatnonzero(mask)
        values = self.task.without_batches(self.values.as_measured(self.genes[places]))[0]
        return self.task.target.agreement((values - self._center[places]) @ self._student.weights(places))

    def with_counterweight(self, mask: Bools) -> Bools:
        """Genes that all rise together cancel out in weights that sum to zero. The last then makes way for another."""
        places = np.flatnonzero(mask)
        if self._platforms is None or not max(len(self.values.required), 1) < len(places) <= _MOST_ONE_SIDED:
            return mask
        other = np.isin(np.arange(len(mask)), self._student.forward(len(places), places[:-1]))
        before, after = self._student.explained(np.array([mask, other]))
        return other if after > _WORTH_A_COUNTERWEIGHT * before else mask

    def order_from(self, panel: Bools, size: int) -> Ints:
        """Forward selection among the panel's genes, and then among the others."""
        return self._student.forward(size, np.arange(len(self.values.required)), panel)

    def formula(self, places: Ints) -> Formula:
        genes, steps = self.genes[places], self._steps
        columns = self.values.allowed[genes]
        typical, center, spread = steps.fill[columns], steps.center[columns], steps.spread[columns]
        weights = self._student.weights(places)
        offset, shares, curves = -self._center[places] @ weights, None, None
        if self.values.curved:
            bent = self.values.curves(genes)
            curves = Curves(bent.inputs * spread + center, bent.outputs)
        else:
            weights = weights / spread[:, None]
            offset = offset - center @ weights
            levels = self.values.as_measured(genes) * spread + center
            if len(genes) > 1:
                shares = floor_shares(levels, steps.floor)
            else:  # a straight line over the range that training saw
                ends = np.array([levels.min(axis=0), levels.max(axis=0)])
                curves = Curves(ends, ends)
        link = self.rehearsal.link(len(places))
        return Formula(
            columns, columns, steps.scale, typical, weights, offset, shares, curves, link, self.values.filling
        )

    def large_model(self) -> Model:
        large = self._lesson.large
        columns = self.values.allowed[large.genes]
        return Large(
            columns=columns,
            needs=self._steps.needs(columns, len(self.task.genes)),
            preprocess=self._steps.only(columns),
            curves=self.values.curves(large.genes),
            weights=large.weights,
            center=self._lesson.large_center,
            link=self.rehearsal.large_link(),
            filling=self.values.filling,
        )

    def _other_platforms(self, classifier: FormulaClassifier, samples: Samples) -> Platforms:
        spread, brightness = (values[self.values.allowed] for values in (self._steps.spread, self._steps.fill))
        variances = samples.noise * spread**2
        typical = float(np.median(variances[variances > 0])) if variances.any() else 0.0
        floor = (self._steps.floor - self._steps.center[self.values.allowed]) / spread
        return Platforms(spread, brightness, floor, min(classifier.platform_variance, _MOST_OFFSET_VARIANCE * typical))
