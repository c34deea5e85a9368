"""`CoxRegression`: one fit on all samples, and from there a few cheap steps to each fold's own fit.

A fold's curvature is nearly that of all samples, so most steps need only a gradient. BFGS corrects the curvature as
they go, and a fold that does not converge is left to the estimator.
"""

from typing import Any, NamedTuple

import numpy as np

from metafs.api import UNSOLVED, Bools, Floats, Folds, Ints, Scorer, strata_of
from metafs.api.jit import kernel
from metafs_plugins.scorers._sizes import by_size

_MOST_STEPS = 200
_CONVERGED = 1e-13  # twice the gain in log likelihood that a further step would bring
_ROUGHLY = 1e-2  # the same, for the fit that the folds start from
_LONGEST_STEP = 25.0  # in the same units; Newton's method overshoots from afar
_SUMS_IN_ANY_ORDER = {"reassoc", "contract", "nsz"}


def accept(estimator: Any, X: Floats, y: np.ndarray, folds: Folds) -> Scorer | None:
    implemented = isinstance(estimator.alpha, int | float) and 0 < estimator.alpha < np.inf
    return CoxScorer(X, y, folds, float(estimator.alpha)) if implemented else None


class _Cohort(NamedTuple):
    """The training patients of one fit. All patients stand by stratum, and within it the latest first."""

    trains: Floats  # 1 or 0 for each patient
    dies: Floats  # 1 for a training patient with an event
    bounds: Ints  # of the strata
    # For each training death, the patients before `end` were at risk, and those from `start` on died with it.
    start: Ints
    end: Ints
    left: Floats  # Efron's share of those tied deaths that has already left
    death_bounds: Ints  # of the strata, among the deaths


def _cohort(y: np.ndarray, trains: Bools) -> _Cohort:
    strata, dies = strata_of(y), y["event"] & trains
    is_new = np.r_[True, (np.diff(strata) != 0) | (np.diff(y["time"]) != 0)]
    deaths = np.flatnonzero(dies)
    _, first, tie, tied = np.unique(is_new.cumsum()[deaths], return_index=True, return_inverse=True, return_counts=True)
    left = (np.arange(len(deaths)) - first[tie]) / tied[tie]
    bounds: Ints = np.r_[0, np.flatnonzero(np.diff(strata)) + 1, len(y)]
    start, end = deaths[first][tie], deaths[first + tied - 1][tie] + 1
    return _Cohort(trains.astype(float), dies.astype(float), bounds, start, end, left, deaths.searchsorted(bounds))


class CoxScorer:
    def __init__(self, X: Floats, y: np.ndarray, folds: Folds, alpha: float) -> None:
        order = np.lexsort((y["event"], -y["time"], strata_of(y)))
        self.genes = np.ascontiguousarray((X - X.mean(axis=0))[order].T)
        self.everyone = _cohort(y[order], np.ones(len(y), dtype=bool))
        self.cohorts = [_cohort(y[order], trains[order]) for trains in folds.train]
        self.tested, self.bounds, self.alpha = np.argsort(order)[folds.tested], folds.bounds, alpha

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats]:
        scores = np.empty((len(masks), len(self.tested)))
        for rows, columns in by_size(masks):
            weights, inverses = _fit_everyone(self.genes, columns, self.everyone, self.alpha)
            for cohort, low, high in zip(self.cohorts, self.bounds[:-1], self.bounds[1:], strict=True):
                tested = self.tested[low:high]
                scores[rows, low:high] = _fit_fold(self.genes, columns, cohort, self.alpha, weights, inverses, tested)
        return np.where(np.isfinite(scores), 0, UNSOLVED), scores[..., None]


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _risks(genes: Floats, columns: Ints, weights: Floats, risk: Floats) -> None:
    for i in range(len(risk)):
        risk[i] = 0.0
    for k in range(len(columns)):
        column, weight = columns[k], weights[k]
        for i in range(len(risk)):
            risk[i] += weight * genes[column, i]


@kernel(fastmath={"contract"})
def _exp(x: float) -> float:
    """As exp(x / 64) ** 64, which the compiler can vectorise, unlike the library's. Good to 1e-11 within +-16."""
    x /= 64
    series = 1.0
    for term in range(10, 0, -1):
        series = 1 + series * x * (1 / term)
    for _ in range(6):
        series *= series
    return series


@kernel(fastmath={"contract"})
def _residuals(cohort: _Cohort, risk: Floats, work: Floats) -> bool:
    """Fill `work` with each patient's hazard and martingale residual, and each death's jump in the baseline."""
    trains, dies, bounds, start, end, left, death_bounds = cohort
    hazard, residual, jumps, running, ending = work[0], work[1], work[2], work[3], work[4]
    extreme = False
    for i in range(len(risk)):
        hazard[i], ending[i + 1] = trains[i] * _exp(risk[i]), 0.0
        extreme |= not abs(risk[i]) < 16
    for stratum in range(len(bounds) - 1):
        low, high = bounds[stratum], bounds[stratum + 1]
        total = running[low] = 0.0
        for i in range(np.uint64(low), np.uint64(high)):
            total += hazard[i]
            running[i + np.uint64(1)] = total
        for death in range(death_bounds[stratum], death_bounds[stratum + 1]):
            first, last, share = start[death], end[death], left[death]
            jumps[death] = 1 / (running[last] - share * (running[last] - running[first]))
            ending[last] += jumps[death] * (1 - share)
            if first > low:
                ending[first] += jumps[death] * share
        total = 0.0
        for i in range(high - 1, low - 1, -1):
            total += ending[np.uint64(i + 1)]
            residual[np.uint64(i)] = total
    for i in range(len(risk)):
        residual[i] = dies[i] - hazard[i] * residual[i]
    return not extreme


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _information(genes: Floats, columns: Ints, cohort: _Cohort, work: Floats, alpha: float) -> Floats:
    """The penalised curvature, from what `_residuals` left in `work`."""
    _, dies, bounds, start, end, left, death_bounds = cohort
    hazard, residual, jumps, running, weighted = work[0], work[1], work[2], work[3], work[4]
    means, information = np.empty((len(columns), len(end))), np.empty((len(columns), len(columns)))
    for k in range(len(columns)):
        gene = genes[columns[k]]
        for stratum in range(len(bounds) - 1):
            total = running[bounds[stratum]] = 0.0
            for i in range(bounds[stratum], bounds[stratum + 1]):
                total += hazard[i] * gene[i]
                running[i + 1] = total
            for death in range(death_bounds[stratum], death_bounds[stratum + 1]):
                at_risk = running[end[death]]
                means[k, death] = jumps[death] * (at_risk - left[death] * (at_risk - running[start[death]]))
        for i in range(len(gene)):
            weighted[i] = (dies[i] - residual[i]) * gene[i]
        for other in range(k + 1):
            entry = _dot(genes[columns[other]], weighted) - _dot(means[k], means[other])
            information[k, other] = information[other, k] = entry
        information[k, k] += alpha
    return information


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _gradient(genes: Floats, columns: Ints, residual: Floats, weights: Floats, alpha: float, gradient: Floats) -> None:
    for k in range(len(columns)):
        gradient[k] = _dot(genes[columns[k]], residual) - alpha * weights[k]


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _advance(inverse: Floats, gradient: Floats, weights: Floats, step: Floats) -> float:
    """Take Newton's step, or a part of a long one. Returns twice the gain that the whole step promised."""
    for k in range(len(step)):
        step[k] = _dot(inverse[k], gradient)
    gain = _dot(step, gradient)
    length = np.sqrt(_LONGEST_STEP / max(gain, _LONGEST_STEP))
    for k in range(len(step)):
        step[k] *= length
        weights[k] += step[k]
    return gain


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _invert(matrix: Floats) -> None:
    """In place, by Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix."""
    for k in range(len(matrix)):
        pivot = 1 / matrix[k, k]
        matrix[k, k] = 1.0
        for column in range(len(matrix)):
            matrix[k, column] *= pivot
        for row in range(len(matrix)):
            if row != k:
                factor, matrix[row, k] = matrix[row, k], 0.0
                for column in range(len(matrix)):
                    matrix[row, column] -= factor * matrix[k, column]


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _fit_everyone(genes: Floats, subsets: Ints, cohort: _Cohort, alpha: float) -> tuple[Floats, Floats]:
    """Each subset's rough weights, and the inverse of its curvature there."""
    count, size = subsets.shape
    weights, inverses = np.zeros((count, size)), np.empty((count, size, size))
    risk, work = np.empty(genes.shape[1]), np.empty((5, genes.shape[1] + 1))
    gradient, step = np.empty(size), np.empty(size)
    for subset in range(count):
        columns = subsets[subset]
        for _ in range(_MOST_STEPS):
            _risks(genes, columns, weights[subset], risk)
            moderate = _residuals(cohort, risk, work)
            _gradient(genes, columns, work[1], weights[subset], alpha, gradient)
            inverse = _information(genes, columns, cohort, work, alpha)
            _invert(inverse)
            if not _advance(inverse, gradient, weights[subset], step) > _ROUGHLY or not moderate:
                break
        for row in range(size):
            for column in range(size):
                inverses[subset, row, column] = inverse[row, column]
    return weights, inverses


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _correct(inverse: Floats, step: Floats, fall: Floats, image: Floats) -> None:
    """The BFGS update: make `inverse` map the gradient's `fall` to the `step` that caused it."""
    for k in range(len(step)):
        image[k] = _dot(inverse[k], fall)
    scale = 1 / _dot(step, fall)
    stretch = 1 + scale * _dot(fall, image)
    for row in range(len(step)):
        along, across = scale * (stretch * step[row] - image[row]), scale * step[row]
        for column in range(len(step)):
            inverse[row, column] += along * step[column] - across * image[column]


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _fit_fold(
    genes: Floats, subsets: Ints, cohort: _Cohort, alpha: float, starts: Floats, inverses: Floats, tested: Ints
) -> Floats:
    """(subsets, tested) risks relative to the fold's mean patient; NaN where the fit did not converge."""
    count, size = subsets.shape
    scores = np.full((count, len(tested)), np.nan)
    risk, work = np.empty(genes.shape[1]), np.empty((5, genes.shape[1] + 1))
    gradient, fall, step, image = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    patients = _dot(cohort.trains, cohort.trains)
    for subset in range(count):
        columns, weights, inverse = subsets[subset], starts[subset].copy(), inverses[subset].copy()
        for steps in range(_MOST_STEPS):
            _risks(genes, columns, weights, risk)
            if not _residuals(cohort, risk, work):
                break
            _gradient(genes, columns, work[1], weights, alpha, gradient)
            if steps:
                for k in range(size):
                    fall[k] -= gradient[k]
                _correct(inverse, step, fall, image)
            for k in range(size):
                fall[k] = gradient[k]
            if _advance(inverse, gradient, weights, step) < _CONVERGED:
                _risks(genes, columns, weights, risk)
                mean = _dot(cohort.trains, risk) / patients
                for place in range(len(tested)):
                    scores[subset, place] = risk[tested[place]] - mean
                break
    return scores
