"""One variable against survival. The split is always at the median."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import stats

from metafs.api import Bools, Floats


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


def associate(x: Floats, time: Floats, event: Bools) -> Association:
    known = ~np.isnan(x)
    x, time, event = x[known], time[known], event[known]
    if not event.any() or np.ptp(x) == 0:
        return Association(time, event, np.zeros(len(x), dtype=bool), np.nan, Hazard(), Hazard())
    median = np.median(x)
    high = x > median if median < x.max() else x == median
    with np.errstate(invalid="ignore", divide="ignore"):
        p = stats.logrank(*(_censored(time[rows], event[rows]) for rows in (high, ~high))).pvalue
    deviations = (x - x.mean()) / x.std(ddof=1)
    return Association(
        time, event, high, float(p), _cox(high.astype(float), time, event), _cox(deviations, time, event)
    )


def kaplan_meier(time: Floats, event: Bools) -> tuple[Floats, Floats]:
    """The distinct times, and the share that survives each."""
    curve = stats.ecdf(_censored(time, event)).sf
    return curve.quantiles, curve.probabilities


def _censored(time: Floats, event: Bools) -> stats.CensoredData:
    return stats.CensoredData.right_censored(time, ~event)


def _cox(x: Floats, time: Floats, event: Bools) -> Hazard:
    """Efron's ties and a Wald interval, as in R. Empty where the likelihood has no maximum."""
    from statsmodels.duration.hazard_regression import PHReg

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            # Only the order of times matters, and PHReg does not count a time of 0 as at risk.
            fit = PHReg(time + 1, x[:, None], status=event.astype(int), ties="efron").fit()
        except np.linalg.LinAlgError:
            return Hazard()
        if not (fit.bse[0] < 50 and abs(fit.params[0]) < 15):
            return Hazard()
        low, high = np.exp(fit.conf_int()[0])
        return Hazard(float(np.exp(fit.params[0])), float(low), float(high), float(fit.pvalues[0]))
