"""What is to be predicted. All that differs between kinds of outcome lies behind this class."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from metafs.api import Floats, Ints, Pairs
from metafs.errors import MetafsError
from metafs.task.intervals import Estimate
from metafs.task.keys import TaskKeys
from metafs.task.link import Link
from metafs.task.measure import Measure
from metafs.task.predictions import Answers, Predictions
from metafs.task.shortfall import beyond, concordance_shortfall


@dataclass(frozen=True, eq=False)
class Target(ABC):
    kind: ClassVar[str]  # as in `target=`
    headline: ClassVar[str]  # the measure that a run stands behind, and that methods are ranked by
    random_sets: ClassVar[int] = 0  # how many sets of random genes a panel is compared with

    y: np.ndarray  # an entry for each sample, as an estimator is fitted to it

    def take(self, rows: Ints) -> Self:
        return replace(self, y=self.y[rows])

    def for_search(self) -> Self:
        """The target as plugins are given it."""
        return self

    def within(self, batches: Ints, cohorts: tuple[str, ...] = ()) -> Self:
        """The target whose samples are fitted within these batches. `cohorts` names each batch's cohort."""
        return self

    def with_keys(self, keys: TaskKeys) -> Self:
        for key in ("positive", "prevalence", "sensitivity", "specificity"):
            if getattr(keys, key) is not None:
                raise MetafsError(f"{key}= needs an outcome with two classes.")
        return self

    def shuffled(self, groups: Ints | None, rng: np.random.Generator, batches: Ints | None = None) -> Self:
        """Groups with one outcome swap it as wholes, and a group with several shuffles them within itself.

        No outcome leaves its batch: groups swap only with those that lie in the same batches.
        """
        everyone = np.arange(len(self.y))
        groups = everyone if groups is None else groups
        batches = np.zeros_like(everyone) if batches is None else batches
        donors, uniform = everyone.copy(), defaultdict(list)
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            if (self.y[rows] == self.y[rows[0]]).all():
                uniform[frozenset(batches[rows].tolist())].append(rows)
                continue
            for batch in np.unique(batches[rows]):
                together = rows[batches[rows] == batch]
                donors[together] = rng.permutation(together)
        for peers in uniform.values():
            for rows, donor in zip(peers, rng.permutation([rows[0] for rows in peers]), strict=True):
                donors[rows] = donor
        return self.take(donors)

    @property
    @abstractmethod
    def outputs(self) -> int:
        """How many scores a model gives each sample."""

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """Codes from 0 that every fold should hold in the same shares."""

    @property
    def strata_names(self) -> Sequence[str]:
        return [f"in stratum {code + 1}" for code in range(self.strata.max() + 1)]

    @property
    @abstractmethod
    def response(self) -> Floats:
        """(samples, outputs): the outcome as numbers that least squares can be fitted to."""

    def unexplained(self, covariates: Floats) -> Floats:
        """The `response` that these centred (samples, covariates) leave for the genes to explain."""
        if not covariates.shape[1]:
            return self.response
        design = covariates - np.average(covariates, axis=0, weights=self.weights)
        weighted = design.T * self.weights
        slopes = np.linalg.solve(weighted @ design + np.eye(len(weighted)), weighted @ self.response)
        return self.response - design @ slopes

    @property
    def weights(self) -> Floats:
        """Each sample's weight in such a fit. They average 1."""
        return np.ones(len(self.y))

    @property
    def baseline(self) -> float | None:
        """The accuracy of always giving the commonest answer, where there is one."""
        return None

    @abstractmethod
    def check_learnable(self) -> None:
        """Raise a `MetafsError` if nothing can be learnt from these samples."""

    @abstractmethod
    def link(self, gene_scores: Floats, covariates: Floats) -> Link:
        """The map from a formula's (samples, outputs) scores to answers, fitted on scores from out of fold."""

    @property
    def sets_cutoff(self) -> bool:
        """Whether the user asked for a cut-off, which only a formula has."""
        return False

    def agreement(self, scores: Floats) -> float:
        """The share of samples that these (samples, outputs) scores call rightly, or of pairs that they order so."""
        return float(Pairs(self.y).concordance(scores.T)[0])

    def shortfall(self, scores: Floats, large: Floats, covariates: Floats) -> float:
        """How much of `agreement` a panel's out-of-fold gene scores lose against a large model's."""
        scores, large = (beyond(values, covariates)[:, 0] for values in (scores, large))
        return concordance_shortfall(scores, large, self.unexplained(covariates)[:, 0])

    def why_untestable(self) -> str | None:
        """What these samples lack to be a fold that the headline measure is taken in."""
        return None

    @abstractmethod
    def measures(self, predictions: Predictions) -> list[Measure]:
        """The figures that judge the predictions, less any that so few samples cannot give."""

    def measured(self, predictions: Predictions) -> dict[str, Measure]:
        return {measure.name: measure for measure in self.measures(predictions)}

    def gain(self, own: Predictions, theirs: Predictions) -> tuple[Estimate, float] | None:
        """A lead in the headline measure and its p-value, from the samples. With None, the folds are compared."""
        return None

    def details(self, predictions: Predictions) -> dict[str, Any]:
        """Further fields of a result's `heldout`, such as curves."""
        return {}

    def answers(self, fitted: Floats) -> Answers:
        """The answers of a model that has fitted `response`."""
        return Answers(fitted, None, False)

    def notes_on_folds(self, folds: int) -> list[str]:
        """What had to be adapted to split these samples into so many folds."""
        return []

    @abstractmethod
    def description(self) -> dict[str, Any]:
        """The fields of a result's `dataset` that describe the outcome."""

    @abstractmethod
    def truth(self) -> list[Any]:
        """Each sample's outcome as a result stores it."""

    @abstractmethod
    def stored(self, answers: Answers) -> tuple[list[Any], list[Any]]:
        """Each sample's call and scores as a result stores them."""


def stored_score(score: float) -> float | None:
    """Six digits keep a result small. JSON has no infinity."""
    return float(f"{score:.6g}") if np.isfinite(score) else None
