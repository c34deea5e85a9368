"""Tests that compare methods. The rank tests work from exact or permuted distributions, as datasets are few."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import stdtrit

from metafs.api import Bools, Floats
from metafs.task.intervals import Estimate, corrected_t

ALPHA = 0.05
_SHUFFLES = 9999
_DIGITS = 10  # scores that differ by rounding alone are ties


@dataclass(frozen=True)
class Friedman:
    ranks: Floats  # each method's mean, 1 for the best
    statistic: float
    p: float


@dataclass(frozen=True)
class Contrast:
    """One method against the control."""

    gain: float
    p: float
    adjusted: float  # p, corrected for the number of methods
    differs: bool
    interval: Estimate | None = None


def friedman(scores: Floats, shuffles: int = _SHUFFLES) -> Friedman:
    """`scores` is (datasets, methods). The chi-square table errs both ways on few datasets, so ranks are shuffled."""
    ranks = ranks_by_row(scores)
    centred = ranks - ranks.mean()
    if not centred.any():
        return Friedman(ranks.mean(axis=0), 0.0, 1.0)
    observed, rng = np.square(centred.sum(axis=0)).sum(), np.random.default_rng(0)
    sums = np.zeros((shuffles, scores.shape[1]))
    for row in centred:
        sums += rng.permuted(np.broadcast_to(row, sums.shape), axis=1)
    p = (1 + np.count_nonzero(np.square(sums).sum(axis=1) >= observed)) / (1 + shuffles)
    return Friedman(ranks.mean(axis=0), float((scores.shape[1] - 1) * observed / np.square(centred).sum()), float(p))


def wilcoxon(differences: Floats) -> float:
    """The exact two-sided p-value of the signed-rank test, ties included. Zeros are dropped."""
    differences = differences.round(_DIGITS)
    differences = differences[differences != 0]
    doubled = (2 * stats.rankdata(np.abs(differences))).astype(int)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    chance = np.zeros(smaller + 1)  # of each rank sum up to the observed one, under random signs
    chance[0] = 1
    for rank in doubled:
        chance[rank:] += chance[:-rank].copy()
        chance /= 2
    return min(1.0, 2 * float(chance.sum()))


def holm(p: Sequence[float]) -> list[float]:
    # statsmodels' version collects garbage as it goes: 60 ms a call, or 30 s in a report of 500 datasets.
    order = np.argsort(p, kind="stable")
    stepped = np.maximum.accumulate(np.asarray(p)[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()


def across_datasets(scores: Floats, shuffles: int = _SHUFFLES) -> tuple[Friedman, list[Contrast]]:
    """Each later column against the first. With three methods or more, none differs unless Friedman's test rejects."""
    overall = friedman(scores, shuffles)
    gains = (scores[:, 1:] - scores[:, :1]).T
    p = [wilcoxon(gain) for gain in gains]
    allowed = len(gains) == 1 or overall.p < ALPHA
    return overall, [
        Contrast(float(gain.mean()), raw, adjusted, allowed and adjusted < ALPHA)
        for gain, raw, adjusted in zip(gains, p, holm(p), strict=True)
    ]


def within_dataset(by_fold: Floats, folds: int) -> list[Contrast]:
    """Each later row of (methods, outer folds of all repeats) against the first, by the corrected resampled t-test."""
    tests = [corrected_t(row - by_fold[0], folds) for row in by_fold[1:]]
    return [
        Contrast(gain.value, p, adjusted, adjusted < ALPHA, gain)
        for (gain, p), adjusted in zip(tests, holm([p for _, p in tests]), strict=True)
    ]


def mean_interval(values: Floats) -> Estimate:
    """Student's 95% interval for the mean of independent values. One value has no width."""
    mean = float(values.mean())
    if len(values) < 2:
        return Estimate(mean, mean, mean)
    half = float(stdtrit(len(values) - 1, 1 - ALPHA / 2) * values.std(ddof=1)) / math.sqrt(len(values))
    return Estimate(mean, mean - half, mean + half)


def sign_flips(gains: Floats, shuffles: int = _SHUFFLES) -> list[Contrast]:
    """Whether each column of (independent units, methods) has a mean of zero, by Westfall and Young's step-down test.

    All columns share a control, and flipping a unit's signs in all at once takes that into account. Holm's correction
    does not, so with a hundred methods on twelve datasets it could never reject.
    """
    gains = gains.round(_DIGITS)
    scaled = gains / np.maximum(np.linalg.norm(gains, axis=0), 1e-300)  # its sums rise with Student's t
    observed = np.abs(scaled.sum(axis=0)) - 1e-9
    order = np.argsort(-observed, kind="stable")
    flipped = np.abs(np.random.default_rng(0).choice([-1.0, 1.0], (shuffles, len(gains))) @ scaled)
    largest_of_the_rest = np.maximum.accumulate(flipped[:, order[::-1]], axis=1)[:, ::-1]
    raw = (1 + (flipped >= observed).sum(axis=0)) / (1 + shuffles)
    stepped = (1 + (largest_of_the_rest >= observed[order]).sum(axis=0)) / (1 + shuffles)
    adjusted = np.maximum.accumulate(stepped)[np.argsort(order)]
    return [
        Contrast(float(column.mean()), p, corrected, corrected < ALPHA, mean_interval(column))
        for column, p, corrected in zip(gains.T, raw.tolist(), adjusted.tolist(), strict=True)
    ]


def ranks_by_row(scores: Floats) -> Floats:
    """1 for the highest of each row. Ties share their mean rank."""
    return stats.rankdata(-scores.round(_DIGITS), axis=-1)


def complete_block(has: Bools) -> tuple[Bools, Bools]:
    """The rows and columns of the largest gapless block that one row or one column of `has` marks out.

    Rows are datasets and columns are methods. Blocks of at least two by two come first.
    """
    columns_of_a_row = np.unique(has, axis=0)
    columns_beside_a_column = [has[rows].all(axis=0) for rows in np.unique(has.T, axis=0)]

    def size(chosen: Bools) -> tuple[bool, int, int]:
        columns, rows = int(chosen.sum()), int(has[:, chosen].all(axis=1).sum())
        return columns > 1 and rows > 1, columns * rows if columns > 1 else 0, rows

    columns = max([*columns_of_a_row, *columns_beside_a_column], key=size)
    return np.atleast_1d(has[:, columns].all(axis=1)), columns


def datasets_needed(methods: int) -> int:
    """With fewer, a method that won on every dataset would still not pass Wilcoxon's test after Holm's correction."""
    return math.floor(math.log2(2 * (methods - 1) / ALPHA)) + 1


def critical_difference(methods: int, datasets: int) -> float:
    """Nemenyi's: the least gap between two mean ranks that is significant among all pairs."""
    spread = math.sqrt(methods * (methods + 1) / (12 * datasets))
    return float(stats.studentized_range.ppf(1 - ALPHA, methods, np.inf)) * spread
