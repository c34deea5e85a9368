"""The scale of a file's values, decided once and without labels, and how it becomes a log scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metafs.api import Bools, Floats
from metafs.data.messages import listing
from metafs.errors import MetafsError, unknown

Scale = Literal["counts", "raw", "lfq", "log2", "log10", "logged", "ct", "zscores", "fractions", "discrete"]

UNLOGGED = ("counts", "raw", "lfq")
LAST_CYCLE = 40.0  # a qPCR well that is still dark here is "not detected"
_HIGHEST_LOG = 50  # above any log2 intensity or PCR cycle
_HALF_A_READ = 0.5


@dataclass(frozen=True)
class ScaleKind:
    description: str
    unit: str  # of a difference between two of `log_values`; empty where that is no fold change
    is_logged: bool = False

    @property
    def portable(self) -> bool:
        """Whether the values are on a log scale or can be put on one."""
        return bool(self.unit)


SCALES: dict[str, ScaleKind] = {
    "counts": ScaleKind("read counts", "log2"),
    "raw": ScaleKind("raw intensities", "log2"),
    "lfq": ScaleKind("intensities whose zeros are missing", "log2"),
    "log2": ScaleKind("log2 values", "log2", is_logged=True),
    "log10": ScaleKind("log10 values", "log10", is_logged=True),
    "logged": ScaleKind("logged values of unknown base", "log", is_logged=True),
    "ct": ScaleKind("qPCR cycles", "log2", is_logged=True),
    "zscores": ScaleKind("z-scores", ""),
    "fractions": ScaleKind("fractions or rescaled values", ""),
    "discrete": ScaleKind("discretised values", ""),
}


@dataclass(frozen=True)
class FoundScale:
    scale: Scale
    strays: Bools  # samples that are logged where the rest are not, or the reverse
    notes: list[str]


def read_scale(X: Floats, samples: Sequence[str], asked: str | None = None, undetermined: bool = False) -> FoundScale:
    """The file's scale, unless one is `asked` for. Zeros that stand for missing values become NaN, in place.

    `undetermined` says that some cell of the file held qPCR's word for "not detected".
    """
    if asked not in (None, "auto", *SCALES):
        raise unknown("scale", asked, SCALES)
    strays, notes = _strays(X), []
    if strays.any():
        names = listing(np.array(samples)[strays].tolist())
        notes.append(f"Not on the scale of the other samples, as only one side is logged: {names}.")
    values = excerpt(X, ~strays)
    scale: Scale
    if asked in (None, "auto"):
        scale = "ct" if undetermined else _scale_of(values)
    else:
        scale = asked  # type: ignore[assignment]
        if scale in ("counts", "lfq") and (values < 0).any():
            raise MetafsError(f"scale={scale} does not fit, as some values are negative.")
    if scale == "lfq" or (SCALES[scale].is_logged and _zeros_stand_apart(values, gap=10)):
        zeros = X == 0
        if zeros.any() and isinstance(X, np.ndarray):
            X[zeros] = np.nan
            notes.append("Read zeros as missing values.")
    return FoundScale(scale, strays, notes)


def detect_scale(X: Floats) -> Scale:
    """The scale of a matrix that comes with no names."""
    return _scale_of(excerpt(X))


def to_log2(X: Floats, scale: str) -> Floats:
    """A new matrix of log2 abundances: -inf where nothing was detected, and NaN where a value is missing.

    Logs of unknown base, and scales that have no logarithm, are left as they are.
    """
    values = np.array(X, dtype=np.float64)
    if scale == "ct":
        return np.where(values >= LAST_CYCLE, -np.inf, -values)
    if scale == "log10":
        return values * np.log2(10)
    if scale not in UNLOGGED:
        return values
    if scale == "lfq":
        values[values == 0] = np.nan
    with np.errstate(divide="ignore"):
        return np.log2(np.maximum(values, 0, out=values), out=values)


def floor_of(X: Floats, scale: str) -> float | None:
    """The value, in the file's units, that stands for all that is too faint to measure."""
    if scale == "ct":
        return LAST_CYCLE
    if scale == "counts":
        return _HALF_A_READ
    if scale not in UNLOGGED:
        return None
    values = excerpt(X)
    background, positive = _background(values), values[values > 0]
    if not len(positive):
        return 1.0
    if len(background):
        # Intensities below zero are pure background noise, so their size shows where signal begins.
        return float(min(np.sqrt(np.mean(background**2)), np.quantile(positive, 0.9)))
    has_zeros = scale == "raw" and (values <= 0).any()
    return float(np.quantile(positive, 0.02) if has_zeros else positive.min())


def _background(values: Floats) -> Floats:
    """The negative values, without codes such as -9999. A mere few are no background either."""
    negative = values[values < 0]
    if len(negative) and np.count_nonzero(negative == negative.min()) > 3:
        negative = negative[negative > negative.min()]
    if len(negative) < max(0.002 * values.size, 5):
        return negative[:0]
    return negative[negative > 1000 * np.median(negative)]


def log_values(X: Floats, scale: str, floor: float | None = None) -> Floats:
    """A new matrix in which higher is more. A scale that has no logarithm is left as it is."""
    floor = floor_of(X, scale) if floor is None else floor
    if floor is None:
        return np.array(X, dtype=np.float64)
    return np.maximum(to_log2(X, scale), to_log2(np.array([floor]), scale) if scale != "ct" else -floor)


def excerpt(X: Floats, kept: Bools | None = None) -> Floats:
    """Evenly spaced samples and genes, which are enough to judge a file of any size."""
    rows = np.arange(len(X)) if kept is None else np.flatnonzero(kept)
    rows = rows[:: len(rows) // 1000 + 1]
    columns = np.arange(0, X.shape[1], X.shape[1] * len(rows) // 300_000 + 1)
    return np.asarray(X[np.ix_(rows, columns)], dtype=np.float64)


def _scale_of(values: Floats) -> Scale:
    values = values[:, np.isfinite(values).any(axis=0)]
    known = values[np.isfinite(values)]
    if not known.any():
        return "logged"
    lowest, highest = known.min(), known.max()
    are_percentages = 0 <= lowest < 10 and highest <= 100 and np.mean(known > 80) > 0.02
    if are_percentages:
        return "fractions"
    if lowest >= 0 and _are_counts(values, known):
        return "lfq" if _zeros_stand_apart(values, gap=30) else "counts"
    if len(np.unique(known)) <= min(10, len(known) // 10):
        return "discrete"
    if (lowest >= 0 and highest <= 1) or _are_rescaled(values, lowest, highest):
        return "fractions"
    if _are_z_scores(values):
        return "zscores"
    # Quantiles, so that neither a few outliers nor a matrix that is mostly zeros decides.
    middle, top = np.quantile(np.abs(known[known != 0]), [0.5, 0.999])
    if top > _HIGHEST_LOG or (lowest >= 0 and top > max(_HIGHEST_LOG / 2, 8 * middle)):
        return "lfq" if lowest == 0 and _zeros_stand_apart(values, gap=30) else "raw"
    return _base_of(values, known, top)


def _are_counts(values: Floats, known: Floats) -> bool:
    """Counts, whole or estimated, vary at least as much as a Poisson variable. Rounded logs and TPM vary less."""
    lowest, positive = known.min(), known[known > 0]
    floored = lowest > 1 and np.mean(known == lowest) > 0.005 and np.sum(known == lowest) > 3
    means, variances = np.nanmean(values, axis=0), np.nanvar(values, axis=0)
    dispersion = variances[means > 0] / means[means > 0]
    if np.mean(positive == np.rint(positive)) > 0.5:
        tapers = np.mean(known == known.max()) < 0.01
        return not floored and bool(known.max() > _HIGHEST_LOG or (tapers and np.median(dispersion) > 0.7))
    faint = dispersion[means[means > 0] < 5]
    in_reads = lowest == 0 and known.max() > _HIGHEST_LOG / 2 and np.mean(positive < _HALF_A_READ) < 0.03
    return bool(in_reads and len(faint) and np.median(faint) > 0.7)


def _zeros_stand_apart(values: Floats, gap: float) -> bool:
    """A zero that is a measurement has small values near it, or keeps to the few genes that are switched off."""
    zeros, positive = values == 0, values[values > 0]
    if not zeros.any() or not len(positive) or (values < 0).any():
        return False
    smallest = np.quantile(positive, 0.002)
    scattered = np.mean(zeros.any(axis=0) & ~zeros.all(axis=0)) > 0.1
    return bool(smallest > gap and (scattered or smallest > 30 * gap))


def _are_rescaled(values: Floats, lowest: float, highest: float) -> bool:
    spans_all = (np.nanmin(values, axis=0) == lowest) & (np.nanmax(values, axis=0) == highest)
    return values.shape[1] > 1 and bool(spans_all.mean() > 0.8)


def _are_z_scores(values: Floats) -> bool:
    """Every gene lies about zero with a spread of about one."""
    samples, genes = values.shape
    spreads = np.nanstd(values, axis=0)
    if samples < 4 or not spreads.any():
        return False
    narrow, typical, wide = np.quantile(spreads[spreads > 0], [0.1, 0.5, 0.9])
    if not (narrow > 0.6 and 0.8 < typical < 1.25):
        return False
    medians = np.nanmedian(values, axis=0)
    if np.quantile(np.abs(medians), 0.9) > 0.6 + 1.5 / np.sqrt(samples):
        return False
    exact = wide - narrow < 0.3 / np.sqrt(samples)
    of_unlogged_values = np.median(np.nanmean(values, axis=0) - medians) > 0.1
    # Short of those signs, samples that are shifted as wholes are taken for log ratios, so that the shift is removed.
    unshifted = np.std(np.nanmean(values[np.isfinite(values).any(axis=1)], axis=1)) < np.hypot(0.1, 1.4 / genes**0.5)
    return bool(exact or of_unlogged_values or unshifted)


def _base_of(values: Floats, known: Floats, top: float) -> Scale:
    """Expression spans about five powers of ten. Only that tells bases apart, so a narrow range leaves it open."""
    low, middle = np.quantile(known, [0.01, 0.5])
    if top > 10.5 or (top > 8 and top - low > 6):
        return "log2"
    quiet = np.median(np.nanstd(values, axis=0)) < 0.5
    return "log10" if values.shape[1] >= 100 and low > -1 and middle > 0.5 and 3 < top < 6 and quiet else "logged"


def _strays(X: Floats) -> Bools:
    """A logged sample differs from an unlogged one more at the top than in the middle, which no factor explains."""
    values = np.array(X[:, :: X.shape[1] // 200 + 1], dtype=np.float64)
    positive = values > 0
    judged = positive.sum(axis=1) >= 8
    strays = np.zeros(len(values), dtype=bool)
    if judged.sum() < 3:
        return strays
    ordered = np.sort(np.where(positive, values, np.inf)[judged], axis=1)
    places = ((positive[judged].sum(axis=1, keepdims=True) - 1) * [0.25, 0.95]).astype(int)
    own = np.take_along_axis(ordered, places, axis=1)
    usual = own[np.argsort(own[:, 1])[len(own) // 2]]
    whole = (ordered == np.rint(ordered)).all(axis=1)
    is_lower = own[:, 1] < usual[1]
    lower, higher = np.where(is_lower[:, None], own, usual).T, np.where(is_lower[:, None], usual, own).T
    stretched = higher[1] / lower[1] > 2 * higher[0] / lower[0]
    logs_of_it = (np.log2(higher[1]) > 0.7 * lower[1]) & (np.log10(higher[1]) < 1.3 * lower[1])
    # Whole numbers on the lower side are a shallow library.
    shallow = np.where(is_lower, whole, whole.mean() > 0.5)
    strays[judged] = (higher[1] > _HIGHEST_LOG) & (lower[1] < _HIGHEST_LOG) & stretched & logs_of_it & ~shallow
    return strays
