"""Transform, normalise, impute and scale, with every statistic taken from training samples."""

from dataclasses import replace
from typing import Literal

import numpy as np

from metafs.api import Field, Floats, Ints
from metafs.api.plugin import Parameters
from metafs.data.matrix import cells
from metafs.data.scale import UNLOGGED, excerpt
from metafs.errors import MetafsError
from metafs.search.coarsening import Coarsening
from metafs.search.dimming import Dimming, groups_of
from metafs.search.levels import Survey
from metafs.search.prepared import Prepared, Source, gene_scaling
from metafs.search.steps import FittedPreprocess, transformed

__all__ = ["FittedPreprocess", "Preprocess"]

REFERENCE_GENES = 5
_UNFITTED = np.zeros(0)


class Preprocess(Parameters):
    transform: Literal["auto", "none", "log", "asinh", "log_cpm"] = Field(
        "auto", description="auto puts counts, intensities and qPCR cycles on a log scale, and leaves the rest"
    )
    noise: float | None = Field(
        None, gt=0, description="intensities below about this are background; null estimates it from the data"
    )
    samples: Literal["auto", "none", "center", "standard"] = Field(
        "auto", description="auto removes whatever multiplies a whole sample; center and standard work over all genes"
    )
    genes: Literal["moderated", "standard", "range", "none"] = Field(
        "moderated", description="scale each gene; moderated is standard with quiet genes kept quiet; range is [0, 1]"
    )

    def prepare(
        self,
        X: Floats,
        scale: str,
        rows: Ints | None = None,
        target: np.ndarray | None = None,
        references: int | None = REFERENCE_GENES,
        banned: Ints | None = None,
    ) -> Prepared:
        """Fit the steps to the `rows` of X, which is not copied.

        Args:
            target: those samples' class codes, or a number for each. Levels that go with it are evened out.
            references: how many genes give a new sample's level; None for as many as help.
            banned: genes that a new sample will not have, and that therefore cannot be among those few.
        """
        rows = np.arange(len(X)) if rows is None else rows
        if self.transform in ("log", "log_cpm") and (excerpt(X) < 0).any():
            raise MetafsError(f"preprocess.transform={self.transform} cannot take negative values; use asinh or auto.")
        if not self.is_automatic(scale):
            return self._as_named(X[rows], scale)
        survey = Survey.of(X, rows, scale, None if references is None else banned)
        groups = groups_of(np.zeros(len(rows), dtype=np.int64) if target is None else target)
        dimming = Coarsening.of(X, rows, survey, groups) or Dimming.of(X, rows, survey, groups)
        if dimming:
            survey = survey.again(
                lambda samples, columns: dimming.logs(cells(X, rows[samples], columns), samples, columns)
            )
        reference = survey.reference(references)
        levels = survey.levels if references is None else survey.levels_by(reference)
        floor = self._floor(survey, scale) - float(np.median(levels))
        source = Source(X, rows, scale, levels, floor, dimming)
        transform = _usual_transform(scale)
        steps = FittedPreprocess(scale, transform, 1.0, "level", _UNFITTED, _UNFITTED, _UNFITTED, floor, reference)
        if self.genes == "range":
            return Prepared(source, self._with_genes(steps, source.levels(np.arange(X.shape[1]))), self.genes)
        return Prepared(source, steps, self.genes)

    def is_automatic(self, scale: str) -> bool:
        return self.samples == "auto" and self.transform in ("auto", _usual_transform(scale))

    def fit(self, X: Floats, scale: str) -> tuple[FittedPreprocess, Floats]:
        """The steps fitted to a whole matrix, and that matrix after them."""
        prepared = self.prepare(X, scale)
        return prepared.steps, prepared.values(np.arange(X.shape[1]))

    def _floor(self, survey: Survey, scale: str) -> float:
        """In log2, for a sample of the usual level."""
        if self.noise and scale in UNLOGGED:
            return float(np.log2(self.noise))
        if scale not in UNLOGGED and survey.limit == -np.inf:
            return -np.inf
        # Far below all that was measured, a floor would make an outlier of every zero.
        below_all = survey.lowest - 1 - np.ptp(survey.levels) if np.isfinite(survey.lowest) else 0.0
        return max(survey.limit, float(below_all))

    def _as_named(self, X: Floats, scale: str) -> Prepared:
        """The steps that papers name. They look at whole samples, so they work on a copy of the training matrix."""
        lowest = float(np.fmin.reduce(X, axis=None))
        transform, samples = self._transform(scale, lowest), "none" if self.samples == "auto" else self.samples
        level = 1.0
        if transform == "log":
            level = lowest if lowest > 0 else float(X.min(where=X > 0, initial=1.0))
        elif transform == "asinh":
            level = self.noise or _noise_level(X)
        values = transformed(X, transform, level, samples)
        steps = FittedPreprocess(scale, transform, level, samples, _UNFITTED, _UNFITTED, _UNFITTED)
        source = Source(values, np.arange(len(X)), "logged", np.zeros(len(X)))
        return Prepared(source, self._with_genes(steps, values), self.genes)

    def _transform(self, scale: str, lowest: float) -> str:
        if self.transform != "auto":
            return self.transform
        if scale in ("raw", "lfq"):
            return "log" if lowest > 0 else "asinh"
        return "log_cpm" if scale == "counts" else "none"

    def _with_genes(self, steps: FittedPreprocess, values: Floats) -> FittedPreprocess:
        """The steps with each gene's statistics. Missing `values` are filled in place."""
        missing = np.isnan(values)
        fill = values.sum(axis=0, where=~missing) / np.maximum(len(values) - missing.sum(axis=0), 1)
        np.copyto(values, fill, where=missing)
        low, high = values.min(axis=0), values.max(axis=0)
        center, spread = (low, high - low) if self.genes == "range" else (values.mean(axis=0), values.std(axis=0))
        # Rounding gives a constant gene a tiny spread, which scaling would blow up into noise.
        constant = high - low <= 1e-12 * np.abs(high)
        center, spread = gene_scaling(self.genes, np.where(constant, low, center), np.where(constant, 0.0, spread))
        return replace(steps, fill=fill, center=center, spread=spread)


def _usual_transform(scale: str) -> str:
    return "log" if scale in UNLOGGED else "none"


def _noise_level(X: Floats) -> float:
    """Intensities below zero are pure background noise, so their size shows where signal begins."""
    negative = X[X < 0]
    if len(negative):
        return float(np.sqrt(np.mean(negative**2)))
    return float(np.quantile(X[X > 0], 0.25)) if (X > 0).any() else 1.0
