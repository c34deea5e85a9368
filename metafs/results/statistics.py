"""Tests that compare methods. The rank tests work from exact or permuted distributions, as datasets are few."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from metafs.api import Floats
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
    holm: float
    differs: bool
    interval: Estimate | None = None


def friedman(scores: Floats, shuffles: int = _SHUFFLES) -> Friedman:
    """`scores` is (datasets, methods). The chi-square table errs both ways on few datasets, so ranks are shuffled."""
    ranks = stats.rankdata(-scores.round(_DIGITS), axis=1)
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


def datasets_needed(methods: int) -> int:
    """With fewer, a method that won on every dataset would still not pass Wilcoxon's test after Holm's correction."""
    return math.floor(math.log2(2 * (methods - 1) / ALPHA)) + 1


def critical_difference(methods: int, datasets: int) -> float:
    """Nemenyi's: the least gap between two mean ranks that is significant among all pairs."""
    spread = math.sqrt(methods * (methods + 1) / (12 * datasets))
    return float(stats.studentized_range.ppf(1 - ALPHA, methods, np.inf)) * spread
