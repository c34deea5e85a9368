"""Where one class was measured more deeply than another, its training samples are dimmed until it was not.

Dividing by the level leaves traces of it: a shallow sample has more zeros, more missing values and more noise, and a
search finds the genes that show them. So each sample is measured again, as it were, at the level that the shallowest
class has at the same rank. Only training samples are dimmed. A model that learnt no depth cannot read it in new ones.
"""

import zlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.scale import UNLOGGED, to_log2
from metafs.search.levels import Survey, ceiling_of, spaced, trimmed_mean

# With less of the levels' variance explained by the outcome, the level itself would score under 0.6.
_EXPLAINED = 0.05
_STUDIED_GENES = 500
_BINS = 12
_MOST_LOST_TO_NOISE = 2  # in log2; a logged file has no value for an intensity of zero or less


@dataclass(frozen=True)
class Dimming:
    scale: str
    shifts: Floats  # log2 of each training sample's factor; 0 or less
    groups: Ints
    seed: int  # from the data, so that no two training sets share their luck
    stuck: Bools  # genes that are constant, saturated or at a floor of their own, and so do not follow the level
    pseudocount: float | None = None  # where the values are reads, or logs of reads plus this
    background: float = 0.0  # what the instrument adds to every intensity
    noise: float = 0.0  # and the variance of that
    lowest: float = -np.inf  # log2 of the faintest value that the file reports
    below_lowest: float = np.nan  # what it reports for anything fainter
    highest: float = np.inf  # log2 of the value at which the most dimmed sample saturates
    edges: Floats | None = None  # of bins of log2 values
    detected: Floats | None = None  # (groups, bins): the chance that a dimmed value is still reported

    @classmethod
    def of(cls, X: Floats, rows: Ints, survey: Survey, groups: Ints) -> Self | None:
        """None if the levels say little about the groups."""
        scale = survey.scale
        if not goes_with(survey.levels, groups):
            return None
        shifts = _matched(survey.levels, groups) - survey.levels
        seed = zlib.crc32(survey.levels.round(6).tobytes())
        whole_samples = to_log2(X[rows[spaced(len(rows), 40)]], scale)
        ceiling = ceiling_of(whole_samples)
        constant = (whole_samples == whole_samples[0]).all(axis=0) & (whole_samples[0] > survey.limit)
        dimming, columns = cls(scale, shifts, groups, seed, constant), spaced(X.shape[1], _STUDIED_GENES)
        values = X[np.ix_(rows, columns)]
        logs = to_log2(values, scale)
        if scale == "counts" or _are_logs_of_reads(logs):
            pseudocount = 0.0 if scale == "counts" else 1.0
            reads = np.nan_to_num(dimming._amounts(values) - pseudocount)
            return replace(dimming, shifts=_to_equal_reads(reads, shifts, groups), pseudocount=pseudocount)
        dimming = replace(
            dimming, stuck=constant | _stuck(whole_samples, survey.limit, ceiling), highest=ceiling + shifts.min()
        )
        if np.isfinite(survey.limit) and not (scale == "raw" and (values < 0).any()):
            below = -np.inf if np.isneginf(logs).any() else survey.limit
            dimming = replace(dimming, lowest=survey.lowest, below_lowest=below)
        elif np.isnan(logs).mean() > 0.01:
            dimming = replace(dimming, lowest=survey.lowest)
        else:
            dimming = dimming._with_background(dimming._amounts(values), survey.levels + shifts)
        if np.isnan(logs).any():
            return dimming._with_detection(dimming.logs(values, np.arange(len(rows)), columns))
        return dimming

    def logs(self, values: Floats, samples: Ints, columns: Ints) -> Floats:
        """`to_log2` of these training samples' values, dimmed. A cell gets the same draw however it is asked for."""
        from scipy.special import ndtri

        from metafs.search.kernels import thinned, uniforms

        shifts = self.shifts[samples, None]
        shares = np.exp2(shifts)
        if self.pseudocount is not None:
            reads = thinned(
                self._amounts(values) - self.pseudocount, shares[:, 0], uniforms(samples, columns, self.seed)
            )
            logs = to_log2(reads + self.pseudocount, "counts")
        elif self.background or self.noise:
            noise = np.sqrt(self.noise * (1 - shares**2)) * ndtri(uniforms(samples, columns, self.seed))
            logs = to_log2(self._amounts(values) * shares + self.background * (1 - shares) + noise, "raw")
            if self.scale not in UNLOGGED:
                logs = np.maximum(logs, to_log2(values, self.scale) + shifts - _MOST_LOST_TO_NOISE)
        else:
            logs = to_log2(values, self.scale) + shifts
            logs[(logs < self.lowest) & (shifts < 0)] = self.below_lowest
        if self.edges is not None and self.detected is not None:
            chance = self.detected[self.groups[samples, None], np.searchsorted(self.edges, logs)]
            logs[uniforms(samples, columns, self.seed + 1) > chance] = np.nan
        logs[:, self.stuck[columns]] = np.nan
        return np.minimum(logs, self.highest, out=logs)

    def _amounts(self, values: Floats) -> Floats:
        """The values before any logarithm."""
        if self.scale in UNLOGGED:
            return np.ascontiguousarray(values, dtype=np.float64)
        return np.ascontiguousarray(np.exp2(to_log2(values, self.scale)))

    def _with_background(self, amounts: Floats, levels: Floats) -> Self:
        """A background does not grow with the level. It shows as the intercept of one group's means on another's."""
        from scipy.stats import siegelslopes

        by_dimming = np.argsort(group_means(self.shifts, self.groups))
        deep, shallow = self.groups == by_dimming[0], self.groups == by_dimming[-1]
        amounts = amounts[:, np.isfinite(amounts).all(axis=0)]
        if amounts.shape[1] < 10 or self.shifts[deep].mean() > -0.1:
            return self
        faint = np.argsort(amounts.mean(axis=0))[: amounts.shape[1] // 3]
        shifts, dimmed = self.shifts, amounts * np.exp2(self.shifts)[:, None]
        deep_means, shallow_means = dimmed[deep].mean(axis=0), dimmed[shallow].mean(axis=0)
        slope = siegelslopes(shallow_means, deep_means).slope if np.ptp(deep_means) else 0
        intercept = _common_gap((shallow_means - slope * deep_means)[faint]) if slope > 0 else 0.0
        if intercept:
            # The background also made the levels look closer than they are.
            shifts = shifts * np.clip(1 + np.log2(slope) / shifts[deep].mean(), 0.5, 3)
        shares = np.exp2(shifts)
        background = intercept / (shares[shallow].mean() - shares[deep].mean())
        signals = (amounts[:, faint] - background) * shares[:, None]

        def variances(members: Bools) -> Floats:
            factors = np.exp2(levels[members, None])
            return np.mean((signals[members] - signals[members].mean(axis=0) * factors / factors.mean()) ** 2, axis=0)

        lost = np.mean(shares[shallow] ** 2) - np.mean(shares[deep] ** 2)
        noise = _common_gap(variances(shallow) - variances(deep)) / lost
        return replace(self, shifts=shifts, background=max(background, 0), noise=max(noise, 0))

    def _with_detection(self, logs: Floats) -> Self:
        """Faint values go missing more often. The groups now share their levels, so their histograms should agree."""
        from scipy.optimize import isotonic_regression

        finite = np.isfinite(logs)
        if not finite.any():
            return self
        edges = np.quantile(logs[finite], np.arange(1, _BINS) / _BINS)
        found = np.zeros((self.groups.max() + 1, _BINS))
        np.add.at(found, (self.groups[np.nonzero(finite)[0]], np.searchsorted(edges, logs[finite])), 1)
        sizes = np.bincount(self.groups)
        found = (found + 1) / sizes[:, None]
        least_dimmed = np.argmax(group_means(self.shifts, self.groups))
        chances = [isotonic_regression(found[least_dimmed] / own, weights=own).x for own in found]
        return replace(self, edges=edges, detected=np.array(chances))


def groups_of(target: np.ndarray) -> Ints:
    """Classes, or the thirds of a number."""
    if target.dtype.kind == "f":
        target = np.searchsorted(np.quantile(target, [1 / 3, 2 / 3]), target)
    return np.unique(target, return_inverse=True)[1]


def group_means(values: Floats, groups: Ints) -> Floats:
    return np.bincount(groups, values) / np.bincount(groups)


def goes_with(levels: Floats, groups: Ints) -> bool:
    from scipy.special import fdtrc

    sizes = np.bincount(groups)
    spare = len(levels) - len(sizes)
    if not levels.var() or len(sizes) < 2 or spare < 1:
        return False
    within = np.sum((levels - group_means(levels, groups)[groups]) ** 2) + 1e-300
    between = levels.var() * len(levels) - within
    explained = 1 - within / spare / levels.var(ddof=1)
    return bool(
        explained > _EXPLAINED and fdtrc(len(sizes) - 1, spare, between / (len(sizes) - 1) / (within / spare)) < 0.05
    )


def _matched(levels: Floats, groups: Ints) -> Floats:
    """For each sample, the lowest level that any group has at the sample's rank in its own group."""
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    ranks = np.empty(len(levels))
    for rows in members:
        ranks[rows[np.argsort(levels[rows], kind="stable")]] = (np.arange(len(rows)) + 0.5) / len(rows)
    # One or two failed samples in a class of their own must not dim all the others.
    telling = [rows for rows in members if len(rows) >= 3]
    return np.min([levels, *(np.quantile(levels[rows], ranks, method="hazen") for rows in telling)], axis=0)


def _to_equal_reads(reads: Floats, shifts: Floats, groups: Ints) -> Floats:
    """The shifts corrected so that the groups' mean reads agree. Logs of few reads misjudge a shallow level."""
    averaging = (groups == np.arange(groups.max() + 1)[:, None]) / np.bincount(groups)[:, None]
    means = averaging @ (reads * np.exp2(shifts)[:, None])
    means = means[:, np.argsort(-means.mean(axis=0), kind="stable")[: means.shape[1] // 2 + 1]]
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = trimmed_mean(np.log2(means / means[np.argmax(averaging @ shifts)]))
    return np.minimum(shifts - np.nan_to_num(excess)[groups], 0)


def _are_logs_of_reads(logs: Floats) -> bool:
    """log2(reads + 1), perhaps rounded."""
    small = np.exp2(logs[(logs > 0) & (logs < 4)])
    return len(small) > 10 and bool(np.nanmin(logs) >= 0 and np.mean(np.abs(small - np.rint(small)) < 0.06) > 0.6)


def _common_gap(gaps: Floats) -> float:
    """The genes' median gap, if more of them have one than chance would give."""
    return float(np.median(gaps)) if np.mean(gaps > 0) > 0.5 + 0.9 / np.sqrt(len(gaps)) else 0.0


def _stuck(logs: Floats, limit: float, ceiling: float) -> Bools:
    low, high = np.fmin.reduce(logs, axis=0), np.fmax.reduce(logs, axis=0)
    often = max(len(logs) // 10, 3)
    stuck = np.any([(limit < end) & (end < ceiling) & ((logs == end).sum(axis=0) >= often) for end in (low, high)], 0)
    # Where many genes repeat a value, the file is merely rounded.
    return stuck & (stuck.mean() < 0.25)
