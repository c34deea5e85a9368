"""A sample's level: the log2 of whatever multiplies all its genes, such as depth, loading or the amount of template."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.matrix import cells
from metafs.data.scale import LAST_CYCLE, SCALES, UNLOGGED, floor_of, to_log2

_SURVEYED_SAMPLES, _SURVEYED_GENES = 120, 2000
_MOST_ANCHORS = 200
_FEWEST_GENES = 3
_CANDIDATE_REFERENCES = 30
_READS_TO_MEASURE = 5
_FEW_GENES = 100

Read = Callable[[Ints, Ints], Floats]  # from training samples and columns to their `to_log2` values


@dataclass(frozen=True)
class Reference:
    """Genes whose distance from their training centres gives one sample's level."""

    columns: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    centres: Floats = field(default_factory=lambda: np.zeros(0))  # log2, at level 0
    pooled: bool = False  # the genes have too few reads for a ratio each, so their reads are added up

    def levels(self, logs: Floats) -> Floats:
        """From these genes' `to_log2` values. NaN for a sample that has none of them."""
        if not len(self.columns):
            return np.zeros(len(logs))
        if not self.pooled:
            return trimmed_mean(logs - self.centres)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.nansum(np.exp2(logs), axis=1) / (~np.isnan(logs) @ np.exp2(self.centres))
            return np.where(ratio > 0, np.log2(ratio), np.nan)


@dataclass(frozen=True)
class Survey:
    """What a spread of the training samples and genes shows of their levels. No label is used."""

    scale: str
    read: Read
    samples: Ints  # those surveyed, among the training samples
    columns: Ints  # likewise
    limit: float  # log2 of the value that faint genes pile up at or vanish below; -inf if there is none
    lowest: float  # the lowest finite log2 value
    levels: Floats  # of every training sample; zeros where they do not differ
    anchors: Reference = field(default_factory=Reference)  # steady, well-measured genes
    residuals: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # what the level leaves of their values

    @classmethod
    def of(cls, X: Floats, rows: Ints, scale: str, banned: Ints | None = None) -> Self:
        def read(samples: Ints, columns: Ints) -> Floats:
            return to_log2(cells(X, rows[samples], columns), scale)

        columns = np.arange(X.shape[1]) if banned is None else np.delete(np.arange(X.shape[1]), banned)
        samples, columns = spaced(len(rows), _SURVEYED_SAMPLES), columns[spaced(len(columns), _SURVEYED_GENES)]
        survey = cls(scale, read, samples, columns, -np.inf, -np.inf, np.zeros(len(rows)))
        if not SCALES[scale].portable:
            return survey
        values = cells(X, rows[samples], columns)
        logs = to_log2(values, scale)
        lowest = float(logs.min(where=np.isfinite(logs), initial=np.inf))
        return replace(survey, limit=_limit(values, logs, lowest, scale), lowest=lowest)._anchored(logs)

    def again(self, read: Read) -> Self:
        """Of the same samples after dimming. Genes chosen before it would look steadier in the undimmed samples."""
        return replace(self, read=read)._anchored(read(self.samples, self.columns))

    def levels_by(self, reference: Reference) -> Floats:
        """Every training sample's level."""
        found = reference.levels(self.read(np.arange(len(self.levels)), reference.columns))
        return np.where(np.isnan(found), self.levels, found)

    def _anchored(self, logs: Floats) -> Self:
        places, pooled = _well_measured(logs, self.limit, self.scale)
        if len(places) < _FEWEST_GENES:
            return self
        levels_differ = self.levels.any() or _levels_differ(logs[:, places], pooled)
        # A second round on the steadier half keeps markers and dominant genes from moving the level.
        steadiest = np.argsort(_unsteadiness(_fit(logs[:, places], pooled)[1]), kind="stable")
        places = places[steadiest[: np.clip(len(places) // 2, _FEWEST_GENES, _MOST_ANCHORS)]]
        centres, residuals = _fit(logs[:, places], pooled)
        anchors = Reference(self.columns[places], centres, pooled)
        levels = self.levels_by(anchors) if levels_differ else self.levels
        return replace(self, anchors=anchors, residuals=residuals, levels=levels)

    def reference(self, count: int | None) -> Reference:
        """So many genes that together follow the level best; None for as many as it takes to know it well."""
        anchors = self.anchors
        if count is None or not len(anchors.columns):
            return anchors if self.levels.any() else Reference()
        free = np.argsort(_unsteadiness(self.residuals), kind="stable")[:_CANDIDATE_REFERENCES].tolist()
        residuals, chosen = np.nan_to_num(self.residuals), np.zeros(0, dtype=np.int64)
        while free and len(chosen) < count:
            errors = residuals[:, chosen].sum(axis=1, keepdims=True) + residuals[:, free]
            chosen = np.append(chosen, free.pop(int(np.argmin(errors.var(axis=0)))))
        return Reference(anchors.columns[chosen], anchors.centres[chosen], anchors.pooled)


def sample_levels(X: Floats, scale: str) -> Floats:
    """Each sample's level in log2 units. All are zero where they do not differ, or the scale has no logarithm."""
    return Survey.of(X, np.arange(len(X)), scale).levels


def level_may_be_biology(X: Floats, scale: str) -> bool:
    """A few genes that were chosen for a disease may well rise together, and a logged file is normalised as a rule."""
    return SCALES[scale].is_logged and X.shape[1] < _FEW_GENES


def spaced(count: int, most: int) -> Ints:
    """Places all over the range. Unlike a stride, the golden ratio never keeps step with alternating classes."""
    if count <= most:
        return np.arange(count)
    return np.unique((np.arange(most) * (np.sqrt(5) - 1) / 2 % 1 * count).astype(np.int64))


def trimmed_mean(values: Floats) -> Floats:
    """Of each row's finite values, without the lowest and the highest quarter."""
    ordered = np.sort(np.where(np.isfinite(values), values, np.nan), axis=1)
    counts = np.isfinite(ordered).sum(axis=1, keepdims=True)
    ranks = np.arange(values.shape[1])
    middle = (ranks >= counts // 4) & (ranks < counts - counts // 4)
    with np.errstate(invalid="ignore"):
        return ordered.sum(axis=1, where=middle) / middle.sum(axis=1)


def ceiling_of(logs: Floats) -> float:
    """The value that the brightest genes saturate at; inf if they do not."""
    highest = float(np.fmax.reduce(logs, axis=None))
    return highest if np.count_nonzero(logs == highest) > 2 else np.inf


def _limit(values: Floats, logs: Floats, lowest: float, scale: str) -> float:
    if scale == "counts" or (scale in UNLOGGED and np.isneginf(logs).any()):
        return float(np.log2(floor_of(values, scale) or 1))
    if scale == "ct" and np.isneginf(logs).any():
        return -LAST_CYCLE
    piled_up = np.count_nonzero(logs == lowest) > max(3, 0.002 * logs.size)
    return lowest if piled_up else -np.inf


def _well_measured(logs: Floats, limit: float, scale: str) -> tuple[Ints, bool]:
    """The genes that are clear of the limit in most samples, and whether so few are that reads must be pooled."""
    clear = logs >= np.log2(_READS_TO_MEASURE) if scale == "counts" else logs > limit
    if scale != "counts" and np.isfinite(ceiling := ceiling_of(logs)):
        clear &= (logs == ceiling).mean(axis=0) < 0.02  # a gene that saturates looks steadier than it is
    share = clear.mean(axis=0)
    varies = np.fmax.reduce(logs, axis=0) > np.fmin.reduce(logs, axis=0)
    enough = min(logs.shape[1] // 2, 10)
    if scale == "counts" and np.count_nonzero(share >= 0.9) < enough:
        reads = np.nansum(np.exp2(logs), axis=0)
        return _best(reads, varies, max(enough, int(np.count_nonzero(reads)) // 2)), True
    usable = varies & (share > 0) & (share >= min(0.9, np.sort(share)[-enough]))
    # Faint genes hold a background that does not grow with the level. A small panel has none to spare.
    brightness = np.sum(logs, axis=0, where=clear) / np.maximum(clear.sum(axis=0), 1)
    return _best(brightness, usable, max(_FEW_GENES, int(usable.sum()) // 2)), False


def _best(scores: Floats, allowed: Bools, count: int) -> Ints:
    places = np.flatnonzero(allowed)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _fit(logs: Floats, pooled: bool) -> tuple[Floats, Floats]:
    """Each gene's centre, and what is left of the values without it and the samples' levels."""
    if pooled:
        reads = np.nan_to_num(np.exp2(logs))
        means, totals = reads.mean(axis=0), reads.sum(axis=1, keepdims=True)
        expected = means * totals / totals.mean()
        return np.log2(means), np.where(np.isnan(logs) | (totals == 0), np.nan, reads / (expected + 1e-300) - 1)
    logs = np.where(np.isfinite(logs), logs, np.nan)
    levels = np.nan_to_num(trimmed_mean(logs - column_means(logs)))[:, None]
    centres = column_means(logs - levels)
    return centres, logs - levels - centres


def _unsteadiness(residuals: Floats) -> Floats:
    """A gene's variance, with a price on the samples that lack it."""
    return column_means(residuals**2) / np.maximum(np.isfinite(residuals).mean(axis=0), 1e-9) ** 2


def _levels_differ(logs: Floats, pooled: bool) -> bool:
    """They do if two halves of the genes agree, beyond chance, on which samples are high."""
    logs = np.log2(np.exp2(logs) + 1) if pooled else np.where(np.isfinite(logs), logs, np.nan)
    gaps = logs - column_means(logs)
    # Markers that rise together are no level, so the genes that vary most have no say.
    gaps = gaps[:, np.argsort(_unsteadiness(gaps), kind="stable")[: max(2 * gaps.shape[1] // 3, _FEWEST_GENES)]]
    one, other = (np.nan_to_num(trimmed_mean(gaps[:, start::2])) for start in (0, 1))
    if len(logs) < 3 or not (one.std() and other.std()):
        return False
    return bool(np.corrcoef(one, other)[0, 1] > np.tanh(2.3 / np.sqrt(max(len(logs) - 3, 1))))


def column_means(values: Floats) -> Floats:
    """Over the known values. A column with none has 0, so that it needs no special case."""
    known = ~np.isnan(values)
    return values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
