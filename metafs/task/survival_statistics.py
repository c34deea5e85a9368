"""One variable against survival: Kaplan-Meier curves, the log-rank test and hazard ratios."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from metafs.api import Bools, Floats, fit_cox, survival_outcome
from metafs.api.cox import risk_sets


@dataclass(frozen=True)
class Hazard:
    ratio: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan


@dataclass(frozen=True)
class Association:
    time: Floats
    event: Bools
    high: Bools
    logrank_p: float
    high_against_low: Hazard
    per_deviation: Hazard


def associate(x: Floats, time: Floats, event: Bools, inflation: float = 1.0) -> Association:
    """The split is always at the median. `inflation` multiplies the variances, for scores that are out of fold."""
    known = ~np.isnan(x)
    x, time, event = x[known], time[known], event[known]
    if not event.any() or np.ptp(x) == 0:
        return Association(time, event, np.zeros(len(x), dtype=bool), np.nan, Hazard(), Hazard())
    median, y = np.median(x), survival_outcome(time, event)
    high = x > median if median < x.max() else x == median
    hazards = (hazard_ratio(values, y, inflation) for values in (high.astype(float), x / x.std(ddof=1)))
    return Association(time, event, high, two_sided(logrank(high, y) / np.sqrt(inflation)), *hazards)


def kaplan_meier(time: Floats, event: Bools) -> tuple[Floats, Floats]:
    """The distinct times, and the share that survives each."""
    times, place, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = leaving[::-1].cumsum()[::-1]
    return times, np.cumprod(1 - np.bincount(place, event) / at_risk)


def logrank(inside: Bools, y: np.ndarray) -> float:
    """The statistic as a z-score, summed over strata. It is positive if those `inside` have their events earlier."""
    excess = variance = 0.0
    for sets in risk_sets(y):
        members, at_risk, tied = inside[sets.rows], sets.end, sets.end - sets.start
        share = members.cumsum()[at_risk - 1] / at_risk
        excess += np.sum(members[sets.deaths] - share)
        variance += np.sum(share * (1 - share) * (at_risk - tied) / np.maximum(at_risk - 1, 1))
    return float(excess / np.sqrt(variance)) if variance else np.nan


def hazard_ratio(x: Floats, y: np.ndarray, inflation: float = 1.0) -> Hazard:
    """For a unit of x, with a Wald interval, as in R. Empty where the likelihood has no maximum."""
    fit = fit_cox(x[:, None], y)
    weight, information = float(fit.weights[0]), float(fit.information[0, 0])
    if information < 1e-4 or abs(weight) > 15:
        return Hazard()
    error = np.sqrt(inflation / information)
    ratio, low, high = np.exp(weight + ndtri(0.975) * error * np.array([0, -1, 1])).tolist()
    return Hazard(ratio, low, high, two_sided(weight / error))


def two_sided(z: float) -> float:
    return float(2 * ndtr(-abs(z)))
