"""From one gene score and the covariates to a risk or a predicted value."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from metafs.api import Floats
from metafs.errors import MetafsError
from metafs.task.class_link import ClassLink
from metafs.task.predictions import Answers
from metafs.task.reading import Reading

RISK_GROUPS = ("low", "high")
ALL_PATIENTS = ""  # the key of the baseline that pools the cohorts
COVARIATE_PENALTY = 4.0  # for covariates of unit spread; it matters only for rare categories


@dataclass(frozen=True)
class ValueLink:
    """The predicted value is intercept + slope * gene score + weights . covariates."""

    kind: ClassVar[str] = "continuous"

    slope: float
    weights: list[float]
    intercept: float

    def linear(self, gene_scores: Floats, covariates: Floats) -> Floats:
        """(samples, 1), from (samples, 1) and (samples, covariates)."""
        return self.intercept + self.slope * gene_scores + (covariates @ np.array(self.weights))[:, None]

    def answers(self, gene_scores: Floats, covariates: Floats) -> Answers:
        return Answers(self.linear(gene_scores, covariates), None, False)

    def columns(self, answers: Answers, at: float | None = None, cohort: str | None = None) -> dict[str, Any]:
        """What `predict` writes for each sample."""
        if at is not None or cohort is not None:
            raise MetafsError(
                "at= and baseline= give a chance of survival, and this panel predicts a continuous value."
            )
        return {"predicted": answers.scores[:, 0]}

    def reading(self) -> Reading:
        return Reading(["predicted"], np.eye(1), None, ["The score is the predicted value."])

    def stored(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}


@dataclass(frozen=True)
class RiskLink(ValueLink):
    """The risk is the log hazard ratio to the median training patient, so the high-risk group lies above 0."""

    kind: ClassVar[str] = "survival"

    # By cohort: "times", from 0 to the end of follow-up, and the cumulative "hazards" by then at a risk of 0.
    baselines: dict[str, dict[str, list[float]]]
    time_name: str
    usual_time: float  # the time for a chance of survival, unless another is asked for

    def answers(self, gene_scores: Floats, covariates: Floats) -> Answers:
        risk = self.linear(gene_scores, covariates)
        return Answers(risk, (risk[:, 0] > 0).astype(np.int64), False)

    def reading(self) -> Reading:
        meaning = (
            "The score is the log hazard ratio to the median training patient. Above the cutoff, the risk is high."
        )
        return Reading(["risk"], np.eye(1), [0.0], [meaning])

    def survival(self, risk: Floats, at: float, cohort: str | None = None) -> Floats:
        """The chance of having had no event by the time `at`."""
        if cohort and cohort not in self.baselines:
            cohorts = ", ".join(filter(None, self.baselines)) or "it was trained on one file"
            raise MetafsError(f"baseline={cohort} is none of the panel's cohorts ({cohorts}).")
        baseline = self.baselines[cohort or ALL_PATIENTS]
        times = baseline["times"]
        if not 0 <= at <= times[-1]:
            raise MetafsError(f"at={at:g} lies outside the training follow-up: 0 to {times[-1]:g} ({self.time_name}).")
        hazard = baseline["hazards"][np.searchsorted(times, at, side="right") - 1]
        return np.exp(-hazard * np.exp(np.minimum(risk, 700)))

    def columns(self, answers: Answers, at: float | None = None, cohort: str | None = None) -> dict[str, Any]:
        assert answers.calls is not None
        risk, at = answers.scores[:, 0], self.usual_time if at is None else at
        groups = np.array(RISK_GROUPS)[answers.calls]
        return {"risk": risk, "group": groups, f"survival_at_{at:g}": self.survival(risk, at, cohort)}


Link = ClassLink | ValueLink


def link_from(stored: dict[str, Any]) -> Link:
    fields = dict(stored)
    return {link.kind: link for link in (ClassLink, ValueLink, RiskLink)}[fields.pop("kind")](**fields)


def least_slope(gene_scores: Floats) -> float:
    """Genes that fail out of fold are all but switched off, and never reversed: they still order the samples."""
    spread = float(gene_scores.std())
    return 0.01 / spread if spread > 1e-12 else 0.0
