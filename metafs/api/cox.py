"""Cox's proportional hazards model, with Efron's handling of ties and a baseline hazard for each stratum."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from metafs.api.arrays import Floats

_MOST_STEPS = 50
_CONVERGED = 1e-14  # twice the gain in log likelihood that a further step would bring


def survival_outcome(time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> np.ndarray:
    """The `y` of a survival estimator: records with the fields `event` and `time`, as in scikit-survival.

    With `strata` there is a third field, `stratum`. Patients are compared only with others of their stratum.
    """
    fields = {"event": np.asarray(event, dtype=bool), "time": np.asarray(time, dtype=np.float64)}
    if strata is not None:
        fields["stratum"] = np.asarray(strata, dtype=np.int64)
    y = np.empty(len(fields["time"]), dtype=[(name, values.dtype) for name, values in fields.items()])
    for name, values in fields.items():
        y[name] = values
    return y


def strata_of(y: np.ndarray) -> np.ndarray:
    return y["stratum"] if "stratum" in (y.dtype.names or ()) else np.zeros(len(y), dtype=np.int64)


class RiskSets:
    """Who was at risk at each event in one stratum. Patients stand in the order of `rows`, the latest first."""

    def __init__(self, y: np.ndarray, rows: np.ndarray) -> None:
        self.rows = rows[np.lexsort((y["event"][rows], -y["time"][rows]))]
        self.time, self.event = y["time"][self.rows], y["event"][self.rows]
        self.deaths = np.flatnonzero(self.event)
        latest_first = -self.time[self.deaths]
        _, first, tie, tied = np.unique(latest_first, return_index=True, return_inverse=True, return_counts=True)
        # The deaths at one time stand together, from `start` to `end`, and all before `end` were at risk.
        self.start, self.end = self.deaths[first][tie], self.deaths[first + tied - 1][tie] + 1
        # Efron: before the k-th of d tied deaths, a share k/d of each of them has left.
        self.left = (self.deaths - self.start) / tied[tie]

    def totals(self, values: Floats) -> Floats:
        """(deaths, columns): the sums of (patients, columns) over those at risk."""
        running = np.concatenate([np.zeros((1, values.shape[1])), values.cumsum(axis=0)])
        return running[self.end] - self.left[:, None] * (running[self.end] - running[self.start])

    def jumps(self, hazard: Floats) -> Floats:
        """What each death adds to the baseline's cumulative hazard."""
        return 1 / self.totals(hazard[:, None])[:, 0]

    def expected(self, hazard: Floats) -> Floats:
        """How many events the model expects of each patient."""
        jumps, places = self.jumps(hazard), len(hazard) + 1
        ending = np.bincount(self.end, jumps * (1 - self.left), places)
        ending += np.bincount(self.start, jumps * self.left, places)
        return hazard * ending[::-1].cumsum()[::-1][1:]


def risk_sets(y: np.ndarray) -> list[RiskSets]:
    strata = strata_of(y)
    return [RiskSets(y, np.flatnonzero(strata == code)) for code in np.unique(strata)]


class Likelihood(NamedTuple):
    value: float
    gradient: Floats
    information: Floats


def partial_likelihood(X: Floats, strata: list[RiskSets], weights: Floats) -> Likelihood:
    value, gradient, information = 0.0, np.zeros(len(weights)), np.zeros((len(weights), len(weights)))
    for sets in strata:
        values = X[sets.rows]
        risk = values @ weights
        risk -= risk.max()
        hazard = np.exp(risk)
        jumps, expected = sets.jumps(hazard), sets.expected(hazard)
        means = sets.totals(values * hazard[:, None]) * jumps[:, None]
        value += risk[sets.deaths].sum() + np.log(jumps).sum()
        gradient += (sets.event - expected) @ values
        information += (values.T * expected) @ values - means.T @ means
    return Likelihood(value, gradient, information)


class CoxFit(NamedTuple):
    weights: Floats  # log hazard ratios
    information: Floats  # with the penalty; its inverse is the weights' covariance


@np.errstate(all="ignore")
def fit_cox(X: Floats, y: np.ndarray, penalty: float | Floats = 0.0) -> CoxFit:
    """Maximise the log partial likelihood less penalty * weight**2 / 2, by Newton's method with step halving."""
    X, strata = X - X.mean(axis=0), risk_sets(y)
    ridge = np.eye(X.shape[1]) * penalty

    def penalised(weights: Floats) -> Likelihood:
        value, gradient, information = partial_likelihood(X, strata, weights)
        cost = float(weights @ ridge @ weights) / 2
        return Likelihood(value - cost, gradient - ridge @ weights, information + ridge)

    weights = np.zeros(X.shape[1])
    here, length = penalised(weights), 1.0
    for _ in range(_MOST_STEPS):
        step = np.linalg.lstsq(here.information, here.gradient, rcond=None)[0]
        if step @ here.gradient < _CONVERGED:
            return CoxFit(weights + step, here.information)
        there = penalised(weights + length * step)
        if np.isfinite(there.information).all() and there.value > here.value - 1e-9:
            weights, here, length = weights + length * step, there, 1.0
        else:
            length /= 2
    return CoxFit(weights, here.information)


def martingale_residuals(y: np.ndarray, risk: Floats) -> Floats:
    """Each patient's events less those expected, given these log hazard ratios."""
    residuals = np.zeros(len(y))
    for sets in risk_sets(y):
        residuals[sets.rows] = sets.event - sets.expected(np.exp(risk[sets.rows] - risk[sets.rows].max()))
    return residuals


def baseline_hazard(y: np.ndarray, risk: Floats) -> tuple[Floats, Floats]:
    """The times of events, and by each the cumulative hazard of a patient with a risk of 0. Strata are pooled."""
    sets = RiskSets(y, np.arange(len(y)))
    times, tie = np.unique(sets.time[sets.deaths], return_inverse=True)
    return times, np.bincount(tie, sets.jumps(np.exp(risk[sets.rows]))).cumsum()
