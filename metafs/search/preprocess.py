"""Transform, normalise, impute and scale, with every statistic taken from training samples."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metafs.api import Field, Floats, Ints
from metafs.api.plugin import Parameters
from metafs.data.scale import Scale
from metafs.errors import MetafsError

# A gene that hardly varies is mostly measuring noise. Adding this share of the typical spread stops scaling from
# making it as loud as the rest.
_MODERATION = 0.5


class Preprocess(Parameters):
    transform: Literal["auto", "none", "log", "asinh", "log_cpm"] = Field(
        "auto", description="auto: log for raw intensities (asinh if some are 0 or less), log_cpm for counts, else none"
    )
    noise: float | None = Field(
        None, gt=0, description="asinh is linear up to about this intensity; null estimates it from the data"
    )
    samples: Literal["none", "center", "standard"] = Field("none", description="normalise each sample over all genes")
    genes: Literal["moderated", "standard", "range", "none"] = Field(
        "moderated", description="scale each gene; moderated is standard with quiet genes kept quiet; range is [0, 1]"
    )

    def fit(self, X: Floats, scale: Scale) -> tuple["FittedPreprocess", Floats]:
        """The steps fitted to the training matrix, and that matrix after them."""
        lowest = float(np.fmin.reduce(X, axis=None))
        transform = self._resolve(scale, lowest)
        level = 1.0
        if transform == "log":
            level = lowest if lowest > 0 else float(X.min(where=X > 0, initial=1.0))
        elif transform == "asinh":
            level = self.noise or _noise_level(X)
        values = _normalised(X, transform, level, self.samples)
        missing = np.isnan(values)
        fill = values.sum(axis=0, where=~missing) / np.maximum(len(X) - missing.sum(axis=0), 1)
        np.copyto(values, fill, where=missing)
        center, spread = self._gene_scaling(values)
        values -= center
        values /= spread
        return FittedPreprocess(scale, transform, level, self.samples, fill, center, spread), values

    def _resolve(self, scale: str, lowest: float) -> str:
        if self.transform in ("log", "log_cpm") and lowest < 0:
            raise MetafsError(f"preprocess.transform={self.transform} cannot take negative values; use asinh or auto.")
        if self.transform != "auto":
            return self.transform
        if scale == "raw":
            return "log" if lowest > 0 else "asinh"
        return "log_cpm" if scale == "counts" else "none"

    def _gene_scaling(self, values: Floats) -> tuple[Floats, Floats]:
        if self.genes == "none":
            return np.zeros(values.shape[1]), np.ones(values.shape[1])
        low, high = values.min(axis=0), values.max(axis=0)
        center, spread = (low, high - low) if self.genes == "range" else (values.mean(axis=0), values.std(axis=0))
        # Rounding gives a constant gene a tiny spread, which scaling would blow up into noise.
        constant = high - low <= 1e-12 * np.abs(high)
        if self.genes == "moderated" and not constant.all():
            spread = spread + _MODERATION * np.median(spread[~constant])
        return np.where(constant, low, center), np.where(constant, 1.0, spread)


@dataclass(frozen=True)
class FittedPreprocess:
    scale: str  # as decided for the file
    transform: str
    level: float  # the floor of log, or the noise level of asinh
    samples: str
    fill: Floats
    center: Floats
    spread: Floats

    @property
    def needs_all_genes(self) -> bool:
        return self.transform == "log_cpm" or self.samples != "none"

    def only(self, columns: Ints) -> "FittedPreprocess":
        """With the statistics of these genes alone."""
        return replace(self, fill=self.fill[columns], center=self.center[columns], spread=self.spread[columns])

    def apply(self, X: Floats, columns: Ints) -> Floats:
        """Preprocess the `columns` of X that hold this object's genes. Each sample is treated on its own."""
        return self.scaled(self.levels(X, columns))

    def levels(self, X: Floats, columns: Ints) -> Floats:
        """Any `columns` of X after the steps that treat each sample alone: not imputed, and not scaled by gene."""
        return _normalised(X, self.transform, self.level, self.samples)[:, columns]

    def scaled(self, levels: Floats) -> Floats:
        return (np.where(np.isnan(levels), self.fill, levels) - self.center) / self.spread


def _noise_level(X: Floats) -> float:
    """Intensities below zero are pure background noise, so their size shows where signal begins."""
    negative = X[X < 0]
    if len(negative):
        return float(np.sqrt(np.mean(negative**2)))
    return float(np.quantile(X[X > 0], 0.25)) if (X > 0).any() else 1.0


def _normalised(X: Floats, transform: str, level: float, samples: str) -> Floats:
    """A new matrix after the steps that look at one sample at a time."""
    values = np.array(X, dtype=np.float64, order="C")
    if transform == "log":
        np.log2(np.maximum(values, level, out=values), out=values)
    elif transform == "asinh":
        np.arcsinh(np.divide(values, level, out=values), out=values)
    elif transform == "log_cpm":
        np.maximum(values, 0, out=values)
        values *= 1e6 / np.maximum(np.nansum(values, axis=1, keepdims=True), 1)
        np.log2(np.add(values, 1, out=values), out=values)
    if samples != "none":
        known = ~np.isnan(values)
        counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
        values -= values.sum(axis=1, keepdims=True, where=known) / counts
        if samples == "standard":
            spread = np.sqrt(np.square(values).sum(axis=1, keepdims=True, where=known) / counts)
            values /= np.where(spread > 0, spread, 1.0)
    return values
