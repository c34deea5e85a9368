"""A continuous value, such as a drug response, as the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from metafs.api import Floats, Ints
from metafs.errors import MetafsError
from metafs.task.intervals import Estimate
from metafs.task.link import COVARIATE_PENALTY, ValueLink, least_slope
from metafs.task.measure import Measure
from metafs.task.ordered_measures import correlation, correlation_in_fold, gain, r_squared
from metafs.task.predictions import Answers, Predictions
from metafs.task.target import Target
from metafs.task.within_batches import centred
from metafs.wording import count

_FAR_OUT = 3.0  # Tukey's fence, in interquartile ranges
_FEWEST_SAMPLES = 10
_FEWEST_TESTED = 3  # two samples have a correlation of 1 or -1


@dataclass(frozen=True, eq=False)
class Continuous(Target):
    """`y` holds the values. A score is a predicted value."""

    kind: ClassVar[str] = "continuous"
    headline: ClassVar[str] = "r"

    name: str = "value"
    batches: Ints | None = None  # batches or cohorts, each with a mean of its own

    def take(self, rows: Ints) -> Self:
        return replace(self, y=self.y[rows], batches=None if self.batches is None else self.batches[rows])

    def for_search(self) -> Self:
        """With every batch at the same mean."""
        return replace(self, y=self._learnt.mean() + self._centred(self._learnt))

    @cached_property
    def _learnt(self) -> Floats:
        """The values with the few that lie far out drawn in, as one of them could decide a least-squares fit."""
        first, third = np.quantile(self.y, [0.25, 0.75])
        reach, few, ordered = _FAR_OUT * (third - first), len(self.y) // 50 + 1, np.sort(self.y)
        if not reach:
            return self.y
        return self.y.clip(min(first - reach, ordered[few]), max(third + reach, ordered[-1 - few]))

    def within(self, batches: Ints, cohorts: tuple[str, ...] = ()) -> Self:
        return replace(self, batches=batches)

    @property
    def outputs(self) -> int:
        return 1

    @property
    def strata(self) -> Ints:
        """Quartiles."""
        return np.quantile(self.y, [0.25, 0.5, 0.75]).searchsorted(self.y)

    @property
    def strata_names(self) -> Sequence[str]:
        return [f"in quartile {code + 1}" for code in range(self.strata.max() + 1)]

    @property
    def response(self) -> Floats:
        return self.unexplained(np.zeros((len(self.y), 0)))

    def unexplained(self, covariates: Floats) -> Floats:
        residuals = self._centred(self._learnt - covariates @ self._regression(covariates))
        return residuals[:, None] / (residuals.std() or 1.0)

    def link(self, gene_scores: Floats, covariates: Floats) -> ValueLink:
        scores = gene_scores[:, 0]
        spread, least = float(scores.std()) or 1.0, least_slope(scores) * float(self._learnt.std())
        slope, *weights = self._regression(np.column_stack([scores / spread, covariates]), free=1).tolist()
        slope /= spread
        if slope <= least:
            slope, weights = least, self._regression(covariates).tolist()
        return ValueLink(slope, weights, float(np.mean(self._learnt - slope * scores - covariates @ np.array(weights))))

    def _centred(self, values: Floats) -> Floats:
        return centred(values, np.zeros(len(values), dtype=np.int64) if self.batches is None else self.batches)

    def _regression(self, design: Floats, free: int = 0) -> Floats:
        """Ridge weights within the batches. The first `free` columns have next to no penalty."""
        design = np.array([self._centred(column) for column in design.T]).reshape(design.shape[::-1])
        penalty = np.where(np.arange(len(design)) < free, 1e-9, COVARIATE_PENALTY / 4)
        return np.linalg.solve(design @ design.T + np.diag(penalty), design @ self._centred(self._learnt))

    def check_learnable(self) -> None:
        if len(self.y) < _FEWEST_SAMPLES:
            raise MetafsError(
                f"Too few samples: {len(self.y)} have '{self.name}', and a model needs {_FEWEST_SAMPLES}."
            )
        if not self._centred(self.y).any():
            where = "" if self.batches is None else " of a batch or cohort"
            raise MetafsError(f"'{self.name}' is the same in all samples{where}: there is nothing to predict.")

    def why_untestable(self) -> str | None:
        if len(self.y) < _FEWEST_TESTED:
            return f"only {count(len(self.y), 'sample')}, and a correlation needs {_FEWEST_TESTED}"
        return None if np.ptp(self.y) else f"no comparable pair, as '{self.name}' is {self.y[0]:g} in all its samples"

    def measures(self, predictions: Predictions) -> list[Measure]:
        y = self.y[predictions.rows]
        return [*correlation(y, predictions), *r_squared(y, predictions)]

    def gain(self, own: Predictions, theirs: Predictions) -> tuple[Estimate, float] | None:
        return gain(correlation_in_fold, self.y[own.rows], own, theirs)

    def answers(self, fitted: Floats) -> Answers:
        return Answers(self.y.mean() + self.y.std() * fitted, None, False)

    def description(self) -> dict[str, Any]:
        low, median, high = np.quantile(self.y, [0, 0.5, 1])
        return {
            "outcome": f"{self.name}, from {low:.4g} to {high:.4g} with a median of {median:.4g}",
            "outcome_name": self.name,
        }

    def truth(self) -> list[Any]:
        return self.y.tolist()

    def stored(self, answers: Answers) -> tuple[list[Any], list[Any]]:
        values = [float(f"{value:.10g}") for value in answers.scores[:, 0].tolist()]
        return values, values
