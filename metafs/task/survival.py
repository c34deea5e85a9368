"""Time to an event as the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from metafs.api import Floats, Ints, Pairs, baseline_hazard, fit_cox, martingale_residuals, strata_of, survival_outcome
from metafs.errors import MetafsError
from metafs.task import ordered_measures
from metafs.task.intervals import Estimate
from metafs.task.link import ALL_PATIENTS, COVARIATE_PENALTY, RISK_GROUPS, RiskLink, least_slope
from metafs.task.measure import Measure
from metafs.task.predictions import Answers, Predictions
from metafs.task.survival_curves import RiskGroups, SurvivalCurves
from metafs.task.survival_statistics import hazard_ratio, logrank, two_sided
from metafs.task.target import Target, stored_score
from metafs.wording import count

_FEWEST_EVENTS = 8


@dataclass(frozen=True, eq=False)
class Survival(Target):
    """`y` comes from `survival_outcome`. A score is a risk: higher means an earlier event."""

    kind: ClassVar[str] = "survival"
    headline: ClassVar[str] = "c_index"
    random_sets: ClassVar[int] = 200

    time_name: str = "time"
    cohorts: tuple[str, ...] = ()  # of each stratum in `y`, where there are several

    def within(self, batches: Ints, cohorts: tuple[str, ...] = ()) -> Self:
        return replace(self, y=survival_outcome(self.y["time"], self.y["event"], batches), cohorts=cohorts)

    @property
    def outputs(self) -> int:
        return 1

    @property
    def strata(self) -> Ints:
        time, event = self.y["time"], self.y["event"]
        late = time > (np.median(time[event]) if event.any() else 0)
        return np.where(event, 1 + late, 0)

    @property
    def strata_names(self) -> Sequence[str]:
        return ["censored", "early events", "late events"][: self.strata.max() + 1]

    @property
    def response(self) -> Floats:
        return self.unexplained(np.zeros((len(self.y), 0)))

    def unexplained(self, covariates: Floats) -> Floats:
        """Martingale residuals. A gene's product with them is its score statistic in Cox's model."""
        residuals = martingale_residuals(self.y, covariates @ fit_cox(covariates, self.y, COVARIATE_PENALTY).weights)
        return residuals[:, None] / (residuals.std() or 1.0)

    def link(self, gene_scores: Floats, covariates: Floats) -> RiskLink:
        scores = gene_scores[:, 0]
        spread, least = float(scores.std()) or 1.0, least_slope(scores)
        design = np.column_stack([scores / spread, covariates])
        slope, *weights = fit_cox(design, self.y, COVARIATE_PENALTY).weights.tolist()
        slope /= spread
        if slope <= least:
            slope, weights = least, fit_cox(covariates, self.y, COVARIATE_PENALTY).weights.tolist()
        risk = slope * scores + covariates @ np.array(weights)
        median, strata = float(np.median(risk)), strata_of(self.y)
        members = {ALL_PATIENTS: np.ones(len(risk), dtype=bool)}
        members |= {name: np.array(self.cohorts)[strata] == name for name in self.cohorts}
        baselines = {name: _baseline(self.y[rows], risk[rows] - median) for name, rows in members.items() if rows.any()}
        return RiskLink(slope, weights, -median, baselines, self.time_name, _rounded_down(np.median(self.y["time"])))

    def check_learnable(self) -> None:
        events = int(self.y["event"].sum())
        if events < _FEWEST_EVENTS:
            patients = count(len(self.y), "patient")
            raise MetafsError(f"Too few events: {events} among {patients}, and a model needs {_FEWEST_EVENTS}.")
        if not Pairs(self.y).count:
            raise MetafsError("No comparable pair: nobody is known to have outlived another patient's event.")

    def why_untestable(self) -> str | None:
        if Pairs(survival_outcome(self.y["time"], self.y["event"])).count:
            return None
        held = f"{count(len(self.y), 'patient')} and {count(int(self.y['event'].sum()), 'event')}"
        return f"no comparable pair (an event, and a patient who outlived it) among its {held}"

    def measures(self, predictions: Predictions) -> list[Measure]:
        return ordered_measures.c_index(self.y[predictions.rows], predictions)

    def gain(self, own: Predictions, theirs: Predictions) -> tuple[Estimate, float] | None:
        return ordered_measures.gain(ordered_measures.concordance_in_fold, self.y[own.rows], own, theirs)

    def details(self, predictions: Predictions) -> dict[str, Any]:
        y = self.y[predictions.rows]
        # Beyond these times there are too few cases, or too few patients still followed.
        times = np.quantile(y["time"][y["event"]], np.linspace(0.1, 0.9, 9), method="lower") if y["event"].any() else []
        areas = list(ordered_measures.auc_by_time(y, predictions, np.unique(times)))
        return {"survival": SurvivalCurves(risk_groups=_risk_groups(y, predictions), auc_by_time=areas)}

    def description(self) -> dict[str, Any]:
        events, longest = int(self.y["event"].sum()), self.y["time"].max()
        outcome = f"{count(events, 'event')} and {len(self.y) - events:,} censored, up to {self.time_name} {longest:g}"
        return {"outcome": outcome, "outcome_name": self.time_name}

    def truth(self) -> list[Any]:
        return [[time, int(event)] for time, event in zip(self.y["time"].tolist(), self.y["event"], strict=True)]

    def stored(self, answers: Answers) -> tuple[list[Any], list[Any]]:
        assert answers.calls is not None
        return [RISK_GROUPS[call] for call in answers.calls], [*map(stored_score, answers.scores[:, 0].tolist())]


def _baseline(y: np.ndarray, risk: Floats) -> dict[str, list[float]]:
    times, hazards = (values.tolist() for values in baseline_hazard(y, risk))
    hazards = [0.0, *hazards]
    return {"times": [0.0, *times, float(y["time"].max())], "hazards": [*hazards, hazards[-1]]}


def _rounded_down(time: float) -> float:
    """To one significant digit."""
    if time <= 0:
        return 0.0
    unit = 10.0 ** np.floor(np.log10(time))
    return min(float(f"{time // unit * unit:.1g}"), float(time))


def _risk_groups(y: np.ndarray, predictions: Predictions) -> RiskGroups:
    """A patient counts once, however many samples and repeats it has."""
    blocks = ordered_measures.batches_of(predictions)
    units = np.unique(predictions.units, return_inverse=True)[1]
    keys = np.column_stack([units, y["time"], y["event"]])
    _, first, patient = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    high = np.bincount(patient.ravel(), predictions.answers.scores[:, 0]) > 0
    y = survival_outcome(y["time"][first], y["event"][first], blocks[first])
    inflation = ordered_measures.inflation(predictions)
    z, hazard = logrank(high, y), hazard_ratio(high.astype(float), y, inflation)
    return RiskGroups(
        time=y["time"].tolist(),
        event=y["event"].tolist(),
        high=high.tolist(),
        hazard_ratio=None if np.isnan(hazard.ratio) else (hazard.ratio, hazard.low, hazard.high),
        p=None if np.isnan(z) else two_sided(z / np.sqrt(inflation)),
    )
