"""An estimator on the prefiltered genes: cross-validated in the search, and refitted as the panel's model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from metafs.api import Classifier, Floats, Folds, Ints
from metafs.errors import MetafsError
from metafs.search.candidates import prefiltered
from metafs.search.contracts import call
from metafs.search.model import Refitted
from metafs.search.recipe import Recipe
from metafs.search.reference import fit_score, holds_classes
from metafs.search.rehearsal import inner_splits
from metafs.search.scoring import SubsetScorer
from metafs.search.values import TrainingValues
from metafs.task.link import Link
from metafs.task.splits import make_folds

_REHEARSAL_FOLDS = 5


class Wrapper:
    """`generator` gives the training set's random stream for a purpose, and perhaps a run."""

    def __init__(
        self, recipe: Recipe, values: TrainingValues, columns: Ints, generator: Callable[..., np.random.Generator]
    ) -> None:
        self.recipe, self.values, self.columns, self._generator = recipe, values, columns, generator
        self.task, self.target = values.task, values.task.target.for_search()

    @cached_property
    def X(self) -> Floats:
        """The prefiltered genes' training values."""
        return np.ascontiguousarray(self.task.without_batches(self.values.prepared.values(self.columns))[0])

    def scorer(self, run: int, n_jobs: int | None = 1) -> tuple[SubsetScorer, list[str]]:
        """The scorer of a search, and what had to be adapted to so few samples."""
        cv, asked = self.recipe.settings.cv, self.recipe.classifier
        folds = make_folds(cv, self.task.strata, self.task.groups, self._generator("inner split", run))
        fewest = int(folds.train.sum(axis=1).min())
        used = call(asked, asked.adapt, fewest)
        notes = _classifier_notes(asked, used, fewest) + _fold_notes(cv, folds)
        estimator, covariates = self.estimator(fewest), self.values.covariates
        scorer = SubsetScorer(estimator, self.X, self.target.y, folds, n_jobs, covariates, self.task.batches)
        if scorer.pairs is not None and not scorer.pairs.count:
            raise MetafsError("No fold of cv holds a comparable pair of samples. Give fewer folds, as in cv=5.")
        return scorer, notes

    def estimator(self, training_samples: int) -> Any:
        used = call(self.recipe.classifier, self.recipe.classifier.adapt, training_samples)
        if holds_classes(self.target.y):
            return call(used, used.build, self.target.outputs, self._classifier_seed())
        return call(used, used.build_for, self.target.kind, self._classifier_seed())

    def refitted(self, places: Ints) -> Refitted:
        columns, asked, is_classes = self.columns[places], self.recipe.classifier, holds_classes(self.target.y)
        steps = self.values.prepared.steps
        return Refitted(
            columns=columns,
            needs=steps.needs(columns, len(self.task.genes)),
            preprocess=steps.only(columns),
            classifier=call(asked, asked.adapt, len(self.task)),
            seed=self._classifier_seed(),
            X=np.column_stack([self.X[:, places], self.values.covariates]),
            y=self.task.target.y if is_classes else self.target.y,
            outputs=self.task.target.outputs,
            filling=self.values.filling,
            link=None if is_classes else self._rehearsed_link(len(places)),
        )

    def _rehearsed_link(self, size: int) -> Link:
        """From an estimator's scores to risks or values, fitted out of fold with the prefilter's top genes anew."""
        scores, covariates = [], self.values.covariates
        for (train, test), genes in self._rehearsals:
            design = np.column_stack([self.task.without_batches(self.values.as_measured(genes[:size]))[0], covariates])
            scores.append(fit_score(self.estimator(len(train)), design[train], self.target.y[train], design[test]))
        tested = np.concatenate([test for (_, test), _ in self._rehearsals])
        return self.task.target.take(tested).link(np.concatenate(scores), covariates[tested])

    @cached_property
    def _rehearsals(self) -> list[tuple[tuple[Ints, Ints], Ints]]:
        splits = inner_splits(self.task, _REHEARSAL_FOLDS, self._generator("rehearsal"))
        samples = self.values.samples([train for train, _ in splits])
        rankings = [
            prefiltered(self.recipe, self.values, own, self._generator("prefilter"), True)[0] for own in samples
        ]
        return list(zip(splits, rankings, strict=True))

    def _classifier_seed(self) -> int:
        return int(self._generator("classifier").integers(2**31))


def _classifier_notes(asked: Classifier, used: Classifier, samples: int) -> list[str]:
    if used is asked:
        return []
    changes = {key: value for key, value in used.values().items() if value != asked.values()[key]}
    return [f"classifier.{key} was adapted to {to} for a training set of {samples}." for key, to in changes.items()]


def _fold_notes(cv: Any, folds: Folds) -> list[str]:
    if isinstance(cv, int) and len(folds) < cv:
        return [f"cv was adapted to {len(folds)} folds, as a training set has no more samples or groups."]
    return []
